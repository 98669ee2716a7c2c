"""The spans that might be mentions: dictionary matches, and runs of name-shaped words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ukplink.kb import schema
from ukplink.linking.mentions.reading import ARTICLE, COMMON, CONNECTOR, HONORIFIC, Reading
from ukplink.text.word_lists import IS_ABBREVIATION
from ukplink.text.words import COMMA, NUMBER, SPACE, STOP, Words, name_keys, split_words
from ukplink.util.arrays import (
    distinct,
    expand_ranges,
    marked,
    offsets_of,
    places_of,
    shifted,
    take,
)
from ukplink.util.caching import computed_once
from ukplink.util.compiled import Array, kernel
from ukplink.util.hashtable import factorize
from ukplink.util.lists import best_rows, sums_by

MAX_NAME_WORDS = 8
# In a script without spaces, every character is a word.
MAX_CASELESS_WORDS = 16
_MAX_SHAPED_WORDS = 7
_WORDS_PER_LINK = 15  # as in Wikipedia's running text
_INDEPENDENCE, _MOST_RARITY = 0.3, 15
_STARTS_AT_ONCE = 20_000
_NAMING = sum(
    1 << kind for kind in (schema.TITLE, schema.BARE_TITLE, schema.REDIRECT, schema.ALIAS)
)


_TITLES = 1 << schema.TITLE | 1 << schema.BARE_TITLE
# By fine type, and last for an entity without one.
_IS_PERSON = np.array([*schema.COARSE_OF_FINE, -1]) == schema.COARSE_TYPES.index("PER")


class Listed(NamedTuple):
    """What the dictionaries say of each span."""

    counts: Array  # 0 if they lack it
    entities: Array  # the commonest one, or -1
    priors: Array  # of that entity
    is_title: Array  # of any entity; also as a redirect or an alias
    named_counts: Array  # the part of `counts` for entities that are written with a capital
    titled: Array  # the commonest entity that has the span as its title, or -1


@dataclass(frozen=True)
class Spans:
    """Runs of words, which may overlap. Span `s` is the words `firsts[s]` to `stops[s]`."""

    reading: Reading
    firsts: Array
    stops: Array

    def __len__(self) -> int:
        return len(self.firsts)

    def __getitem__(self, rows: Array | slice) -> "Spans":
        return Spans(self.reading, self.firsts[rows], self.stops[rows])

    @computed_once
    def sizes(self) -> Array:
        return self.stops - self.firsts

    @computed_once
    def letters(self) -> Array:
        return self.reading.words.bounds[self.stops] - self.reading.words.bounds[self.firsts]

    def highest(self, values: Array, skip: int = 0) -> Array:
        """Of the words of each span, after its first `skip`."""
        return _highest(values.astype(np.float32, copy=False), self.firsts + skip, self.stops)

    def any(self, holds: Array) -> Array:
        return self.highest(holds) > 0

    def overlap(self, others: "Spans") -> Array:
        """Whether each span shares a word with any of `others`."""
        words = expand_ranges(others.firsts, others.stops)[1]
        return self.any(marked(words, len(self.reading.texts)))

    @computed_once
    def is_opening_word(self) -> Array:
        """Whether the span is one word with a capital that opens a sentence."""
        opens = self.reading.words.gaps[self.firsts] >= STOP
        return (self.sizes == 1) & opens & self.reading.capital[self.firsts]

    @computed_once
    def opens_list(self) -> Array:
        """Whether it is such a word, and a conjunction and a name follow: "Shell and BP"."""
        return self.is_opening_word & self.reading.before_list[self.firsts]

    @computed_once
    def has_comma(self) -> Array:
        """As in "Oslo, Norway", which is two names even if it is one anchor."""
        return self.highest(self.reading.words.gaps == COMMA, skip=1) > 0

    @computed_once
    def listed(self) -> Listed:
        keys = self.reading.words.keys(self.firsts, self.stops)
        firsts, names = factorize(keys)
        entries = self.reading.kb.entries(keys[firsts])
        counts = entries.counts.sum(1)
        totals = sums_by(entries.owners, counts, len(firsts))
        offsets = offsets_of(entries.owners, len(firsts))
        is_named = self.reading.kb.column("lower_share", entries.entities) < COMMON
        has_title = entries.flags & _TITLES > 0
        titled = best_rows(counts * has_title, offsets)
        columns = (
            totals,
            take(entries.entities, best := best_rows(counts, offsets), -1),
            take(counts, best, 0) / np.maximum(totals, 1e-9),
            sums_by(entries.owners, entries.flags & _NAMING > 0, len(firsts)) > 0,
            sums_by(entries.owners, counts * is_named, len(firsts)),
            take(np.where(has_title, entries.entities, -1), titled, -1),
        )
        return Listed(*(column[names] for column in columns))

    @computed_once
    def is_written_as_title(self) -> Array:
        """Whether the span has several words, and a title has just these, with the same capitals
        and punctuation. So "Macy's" is, and "Obama's" is not.
        """
        words, found = self.reading.words, np.zeros(len(self), bool)
        rows = places_of((self.listed.titled >= 0) & (self.sizes > 1))
        if len(rows):
            titles = split_words(self.reading.kb.strings("title", self.listed.titled[rows]))
            found[rows] = _written_alike(words, self.firsts[rows], self.stops[rows], titles)
        return found

    @computed_once
    def link_probability(self) -> Array:
        """A KB counts a name's links but not its occurrences. Those are estimated: fewer than
        its rarest word's, and more than if its words met by chance.
        """
        counts, rarity = self.reading.kb.counts, -np.log(self.reading.terms.background)
        rarest = self.highest(rarity)
        spans, words = expand_ranges(self.firsts, self.stops)
        others = np.minimum(sums_by(spans, rarity[words], len(self)) - rarest, _MOST_RARITY)
        share = self.listed.counts / max(counts["links"] + counts["names"], 1)
        return share * np.exp(rarest + _INDEPENDENCE * others) / _WORDS_PER_LINK

    def in_characters(self, texts: Sequence[str]) -> tuple[Array, Array, Array]:
        """For each span, the number of its text among `texts`, and its start and end there."""
        reading, words, lasts = self.reading, self.reading.words, self.stops - 1
        numbers = reading.texts[self.firsts]
        starts = words.starts[self.firsts] - words.origins[numbers]
        ends = words.ends[lasts] - words.origins[numbers]
        # "U.S." and "Inc." own the full stop that follows them.
        shortened = (words.gaps[lasts] == STOP) & (words.ends[lasts] - words.starts[lasts] == 1)
        shortened |= reading.kinds[lasts] & IS_ABBREVIATION > 0
        for span in places_of(shortened & (self.sizes > 1)).tolist():
            ends[span] += texts[numbers[span]].startswith(".", ends[span])
        return numbers, starts, ends

    def without_overlaps(self, scores: Array) -> Array:
        """The rows that win, in order of position: the best first, then the longer, the earlier."""
        order = np.lexsort((self.firsts, -self.sizes, -scores))
        taken = np.zeros(len(self.reading.texts), bool)
        won = order[_claim(self.firsts[order], self.stops[order], taken)]
        return won[self.firsts[won].argsort()]


@kernel
def _highest(values: Array, firsts: Array, stops: Array) -> Array:
    highest = np.empty(len(firsts), np.float32)
    for span in range(len(firsts)):
        highest[span] = -np.inf
        for word in range(firsts[span], stops[span]):
            highest[span] = max(highest[span], values[word])
    return highest


@kernel
def _written_alike(words: Words, firsts: Array, stops: Array, titles: Words) -> Array:
    """Span `s` is compared with the beginning of title `s`."""
    alike = np.empty(len(firsts), np.bool_)
    for span in range(len(firsts)):
        alike[span] = titles.offsets[span + 1] - titles.offsets[span] >= stops[span] - firsts[span]
        for step in range((stops[span] - firsts[span]) * alike[span]):
            word, own = firsts[span] + step, titles.offsets[span] + step
            alike[span] &= words.hashes[word] == titles.hashes[own]
            alike[span] &= words.shapes[word] == titles.shapes[own]
            alike[span] &= step == 0 or (words.gaps[word] == SPACE) == (titles.gaps[own] == SPACE)
    return alike


@kernel
def _claim(firsts: Array, stops: Array, taken: Array) -> Array:
    won = np.empty(len(firsts), np.bool_)
    for span in range(len(firsts)):
        won[span] = True
        for word in range(firsts[span], stops[span]):
            won[span] &= not taken[word]
        for word in range(firsts[span], stops[span]):
            taken[word] |= won[span]
    return won


@kernel
def _reach(inside: Array, joined: Array, firsts: Array, most: int) -> Array:
    """Where the run of words that starts at each of `firsts` ends. The masks are by word."""
    stops = np.empty(len(firsts), np.int64)
    for run in range(len(firsts)):
        stops[run], limit = firsts[run] + 1, min(len(inside), firsts[run] + most)
        while stops[run] < limit and inside[stops[run]] and joined[stops[run]]:
            stops[run] += 1
    return stops


def _beginnings(firsts: Array, stops: Array, closes: Array) -> tuple[Array, Array]:
    """The first word and stop of each beginning of these runs whose last word may close a name."""
    runs, lasts = expand_ranges(firsts, stops)
    plausible = closes[lasts]
    return firsts[runs[plausible]], lasts[plausible] + 1


def matches(reading: Reading, opens: Array, closes: Array) -> Spans:
    """The dictionaries' names within sentences, between words that may open and close one."""
    words = reading.words
    opens, closes = opens & reading.is_boundary[:-1], closes & reading.is_boundary[1:]
    continues = reading.joined | (words.gaps < STOP)
    found = [(np.zeros(0, np.int64), np.zeros(0, np.int64))]
    for caseless, most in ((False, MAX_NAME_WORDS), (True, MAX_CASELESS_WORDS)):
        starts = places_of(opens & (reading.caseless == caseless))
        for done in range(0, len(starts), _STARTS_AT_ONCE):
            firsts = starts[done : done + _STARTS_AT_ONCE]
            firsts, stops = _beginnings(firsts, _reach(continues, continues, firsts, most), closes)
            known = reading.kb.knows_names(words.keys(firsts, stops))
            found.append((firsts[known], stops[known]))
    return Spans(reading, *map(np.concatenate, zip(*found, strict=True)))


def _shaped(reading: Reading) -> Spans:
    """Every part of a run of capitalised words, or of words that should have been."""
    forgotten = reading.careless & reading.usually_capital & ~reading.unseen
    edge = reading.capital | forgotten
    inside = edge | (reading.roles == CONNECTOR) | (reading.roles == ARTICLE)
    firsts = places_of(edge)
    stops = _reach(inside, reading.joined, firsts, _MAX_SHAPED_WORDS)
    return Spans(reading, *_beginnings(firsts, stops, edge))


def _is_titled_person(spans: Spans) -> Array:
    """Of "President Velmar", only "Velmar" is the name; but "Lady Gaga" is a title."""
    kb, found = spans.reading.kb, np.zeros(len(spans), bool)
    rows = places_of((spans.reading.roles[spans.firsts] == HONORIFIC) & (spans.sizes > 1))
    if len(rows):
        titled = spans[rows]
        entities = titled.listed.entities
        is_person = _IS_PERSON[kb.column("type", np.maximum(entities, 0))]
        keys = spans.reading.words.keys(titled.firsts, titled.stops)
        found[rows] = (
            (entities >= 0) & is_person & (name_keys(kb.strings("title", entities)) != keys)
        )
    return found


def propose_names(reading: Reading) -> Spans:
    telling = reading.capital | reading.caseless | reading.usually_capital
    telling |= reading.careless & reading.content
    # "1860 Munich" and "Boeing 747", but also "Nile delta" and "McDonald's".
    opens = telling | ((reading.words.shapes == NUMBER) & shifted(telling, 1))
    closes = telling | shifted(reading.capital, -1)
    # "England national football team" ends further from its capital.
    closes |= reading.content & (shifted(reading.capital, -2) | shifted(reading.capital, -3))
    known, shaped = matches(reading, opens, closes), _shaped(reading)
    pairs = distinct(np.concatenate([s.firsts << 32 | s.stops for s in (known, shaped)]))
    spans = Spans(reading, pairs >> 32, pairs & 0xFFFFFFFF)
    meaningful = spans.any(telling & (reading.content | reading.name_like | ~reading.caseless))
    meaningful &= (spans.letters > 1) | reading.caseless[spans.firsts]
    return spans[meaningful & ~_is_titled_person(spans)]


def propose_concepts(reading: Reading) -> Spans:
    spans = matches(reading, reading.content, reading.content)
    return spans[(spans.letters > 2) | reading.caseless[spans.firsts]]
