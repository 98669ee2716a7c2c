"""What the detector's trees see of a span. Nothing here is the id of a word or an entity."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ukplink.kb.schema import COARSE_OF_FINE
from ukplink.linking.mentions.proposals import Spans
from ukplink.linking.mentions.reading import HONORIFIC, Reading
from ukplink.text.hashing import mix_all
from ukplink.text.words import APOSTROPHE, LINE, LOWER, NUMBER, QUOTE, STOP
from ukplink.util.arrays import expand_ranges, places_of, shifted
from ukplink.util.caching import computed_once
from ukplink.util.compiled import Array
from ukplink.util.hashtable import factorize
from ukplink.util.lists import sizes_of

_OF_WORD = ("shape", "gap", "lower", "frequency", "role", "capital_elsewhere", "lower_elsewhere")
_PLACES = ("before", "first", "last", "after")
_OF_SPAN = (
    "words", "letters", "widest_gap", "has_lower", "has_number", "most_lower", "least_lower",
    "rarest", "fame", "link_probability", "prior", "is_title", "entity_fame", "entity_lower",
    "entity_type", "care", "line_lower", "run_before", "run_after", "ends_name_elsewhere",
    "known_before", "known_after", "known_within", "named_fame", "named_share",
    "written_as_title", "repeats", "starts_name_elsewhere", "text_words", "is_quoted",
    "second_after",
)  # fmt: skip
# These describe a name's commonest meaning, which for "Shell" is no name. They would keep such a
# word from ever opening a sentence, so there they are withheld, and the context has to decide.
_OF_MEANING = ("fame", "prior", "entity_fame", "entity_lower", "entity_type", "named_share")
_PLAIN = (*(f"{place}.{name}" for place in _PLACES for name in _OF_WORD), *_OF_SPAN)
COLUMNS = (*_PLAIN, *(f"{name}.inside" for name in _OF_MEANING))
TRAINED_COLUMNS = tuple(column for column in COLUMNS if column not in _OF_MEANING)
_BEYOND = np.array([[-1], [LINE], [-1], [0], [-1], [-1], [-1]], np.float32)
_MEANING = np.array([_OF_SPAN.index(name) for name in _OF_MEANING])
_COARSE = np.array([*COARSE_OF_FINE, -1], np.float32)  # the last is for an entity without a type


def _word_table(reading: Reading) -> Array:
    """`_OF_WORD` by word, and last for what is beyond a line's ends."""
    words, terms = reading.words, reading.terms
    columns = (
        words.shapes,
        words.gaps,
        np.where(reading.unseen, -0.5, terms.lower),
        np.where(reading.unseen, -20, np.log(terms.background)),
        reading.roles,
        reading.capital_elsewhere,
        reading.anywhere(words.shapes == LOWER),
    )
    return np.concatenate([np.array(columns, np.float32), _BEYOND], 1)


@lru_cache(maxsize=4)
def _places(columns: tuple[str, ...]) -> Array:
    return np.array([COLUMNS.index(column) for column in columns], np.int64)


class Evidence:
    """Gives the features of any part of `spans`, so that a book's need not be held at once."""

    def __init__(self, spans: Spans) -> None:
        self.spans = spans
        self.reading = spans.reading
        self._table = _word_table(spans.reading)
        self.heed_only(np.ones(len(spans), bool))

    @computed_once
    def _runs_on(self) -> Array:
        """Whether each word continues a run of capitalised words."""
        capital = self.reading.capital
        part = capital & (self.reading.roles != HONORIFIC)
        return np.concatenate([self.reading.joined & capital & shifted(part, -1), [False]])

    @computed_once
    def _ends_name_elsewhere(self) -> Array:
        return self.reading.anywhere(self._runs_on[:-1] & ~self._runs_on[1:])

    @computed_once
    def _starts_name_elsewhere(self) -> Array:
        return self.reading.anywhere(self.reading.capital & ~self._runs_on[:-1] & self._runs_on[1:])

    @computed_once
    def _repeats(self) -> Array:
        """By span: how many others in its text have the same words, the first in the same case."""
        words, firsts = self.reading.words, self.spans.firsts
        kinds = self.reading.texts[firsts] << 1 | self.reading.capital[firsts]
        codes = factorize(mix_all(words.keys(firsts, self.spans.stops), 0) ^ kinds)[1]
        return np.minimum(np.bincount(codes)[codes] - 1, 4)

    def possessive_titles(self) -> tuple[Array, Array]:
        """Of the spans that are a title ending in 's, those that are better known with it than
        without, as "Macy's" is; and those whose word is somebody's surname in the text.
        """
        spans = self.spans
        has_apostrophe = self.reading.words.gaps[spans.stops - 1] == APOSTROPHE
        rows = places_of(has_apostrophe & spans.is_written_as_title)
        if not len(rows):
            return rows, rows
        bare = Spans(self.reading, spans.firsts[rows], spans.stops[rows] - 1)
        is_surname = (bare.sizes == 1) & self._ends_name_elsewhere[bare.firsts]
        is_known = ~self._runs_on[bare.firsts] & (spans.listed.counts[rows] > bare.listed.counts)
        return rows[is_known & ~is_surname], rows[is_surname]

    def heed_only(self, heeded: Array) -> None:
        """Of the known names, only these spans count as reaching across their neighbours' ends."""
        spans, bridges = self.spans, np.zeros(self._table.shape[1], np.float32)
        known = places_of(heeded & (spans.listed.counts > 0) & (spans.sizes > 1))
        fame = self.reading.kb.fame(spans.listed.counts[known]).astype(np.float32) + 0.1
        owners, words = expand_ranges(spans.firsts[known] + 1, spans.stops[known])
        np.maximum.at(bridges, words, fame[owners])
        self._bridges = bridges  # by word: the fame of the best-known name across the gap before it

    def matrix(self, rows: Array, columns: Sequence[str] = TRAINED_COLUMNS) -> Array:
        reading, spans = self.reading, self.spans[rows]
        kb, words, firsts, stops = reading.kb, reading.words, spans.firsts, spans.stops
        shapes, gaps, lower, frequency = self._table[:4]
        before = np.where(gaps[firsts] == LINE, -1, firsts - 1)
        after = np.where(gaps[stops] == LINE, -1, stops)
        second = np.where(after >= 0, after + 1, -1)
        counts, entities, priors, is_title, named, _ = (own[rows] for own in self.spans.listed)
        known, some = entities >= 0, np.maximum(entities, 0)
        of_span = (
            spans.sizes,
            spans.letters,
            np.maximum(spans.highest(np.where(gaps == STOP, 1.5, gaps), skip=1), -1),
            spans.any(words.shapes == LOWER),
            spans.any(words.shapes == NUMBER),
            spans.highest(lower),
            -spans.highest(-lower),
            -spans.highest(-frequency),
            np.where(known, kb.fame(counts), -1),
            np.log(self.spans.link_probability[rows] + 1e-9),
            priors,
            is_title,
            np.where(known, kb.fame(kb.popularity(some)), -1),
            np.where(known, kb.column("lower_share", some), -1),
            np.where(known, _COARSE[kb.column("type", some)], -1),
            reading.care[firsts],
            reading.line_lower[firsts],
            self._runs_on[firsts],
            self._runs_on[stops],
            self._ends_name_elsewhere[stops - 1],
            self._bridges[firsts],
            self._bridges[stops],
            np.maximum(spans.highest(self._bridges, skip=1), -1),
            np.where(named > 0, kb.fame(named), -1),
            named / np.maximum(counts, 1e-9),
            self.spans.is_written_as_title[rows],
            self._repeats[rows],
            self._starts_name_elsewhere[firsts],
            np.minimum(sizes_of(words.offsets), 200)[reading.texts[firsts]],
            (gaps[firsts] == QUOTE) & (gaps[after] >= QUOTE),
            np.where(gaps[second] < STOP, shapes[second], -1),  # "Shell and BP"
        )
        own = np.array(of_span, np.float32)
        of_words = [self._table.take(at, 1) for at in (before, firsts, stops - 1, after)]
        inside = np.where(spans.is_opening_word, np.nan, own[_MEANING])
        return np.concatenate([*of_words, own, inside])[_places(tuple(columns))].T
