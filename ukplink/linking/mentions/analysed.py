"""A batch of documents, analysed once: words, mentions, passages and distinct names.

A *mention* is one span. A *passage* is a document, or a stretch of a long one, within which
mentions inform each other. A *name* is all of a passage's mentions that are spelled alike.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ukplink.documents import Document
from ukplink.errors import UkplinkError
from ukplink.kb.knowledge_base import KnowledgeBase
from ukplink.kb.type_model import context_cues, name_cues
from ukplink.kb.vectors import unit_rows
from ukplink.kb.vocabulary import Terms
from ukplink.linking.mentions.finder import FoundSpans, SpanScorer, find_names
from ukplink.linking.mentions.reading import read
from ukplink.linking.mentions.rules import name_scores
from ukplink.linking.mentions.scripts import names_as_known
from ukplink.text.hashing import hash_texts, mix_all
from ukplink.text.names import without_affixes
from ukplink.text.words import COMMA, Words, split_words
from ukplink.util.arrays import expand_ranges, marked, offsets_of, places_of
from ukplink.util.caching import computed_once
from ukplink.util.compiled import Array
from ukplink.util.hashtable import factorize
from ukplink.util.lists import owners_of, row_sums_by, sizes_of

PASSAGE_WORDS, PASSAGE_MENTIONS = 2500, 300
PASSAGE_MARGIN = 400  # words of context before a passage's first mention and after its last
PASSAGE_BUDGET, CONTEXT_CANDIDATES = 200, 3


class Mentions(NamedTuple):
    """Indexed by mention, in order of document and position."""

    documents: Array
    starts: Array
    ends: Array
    firsts: Array  # its words are `firsts` to `stops`
    stops: Array
    asked: Array  # its number among the mentions to answer, or -1 if it is only context


class Passages(NamedTuple):
    of_mention: Array
    firsts: Array  # by passage: its words are `firsts` to `stops`
    stops: Array


class PassageTerms(NamedTuple):
    """Each passage's distinct terms, as a word that stands for each and its count."""

    offsets: Array
    words: Array
    counts: Array
    in_name: Array


@dataclass(frozen=True)
class AnalysedText:
    kb: KnowledgeBase
    documents: Sequence[Document]
    words: Words
    terms: Terms  # by word
    kinds: Array  # by word: its bits for the language's tables
    mentions: Mentions
    detected: FoundSpans  # the mentions to answer that nobody had marked, in their order
    passages: Passages
    name_of_mention: Array
    # By name:
    representatives: Array  # a mention
    surfaces: list[str]
    name_words: Words
    given: dict[int, Sequence[str]]  # the caller's own candidates
    # For experiments with an oracle: by mention asked about, its true fine types, or zeros.
    oracle_types: Array | None = None

    @computed_once
    def passage_of_name(self) -> Array:
        return self.passages.of_mention[self.representatives]

    @computed_once
    def asked(self) -> Array:
        """The mentions to answer, in the caller's order."""
        mentions = places_of(self.mentions.asked >= 0)
        return mentions[self.mentions.asked[mentions].argsort()]

    @computed_once
    def is_detected(self) -> Array:
        """For each mention to answer, whether it was found and not marked by the caller."""
        return _is_raw(self.documents)[self.mentions.documents[self.asked]]

    def allowances(self, least: int, most: int) -> Array:
        """How many candidates each name may have from one step.

        A passage's names share a budget, so a short text can afford more for each. A name that
        is only context needs only its likeliest.
        """
        shared = np.minimum(np.maximum(self._budgets, least), most)
        return np.where(self.is_asked, shared, min(least, CONTEXT_CANDIDATES))

    @computed_once
    def _budgets(self) -> Array:
        return PASSAGE_BUDGET // np.bincount(self.passage_of_name)[self.passage_of_name]

    @computed_once
    def is_asked(self) -> Array:
        """By name: whether any of its mentions is to be answered."""
        return marked(self.name_of_mention[self.asked], len(self.surfaces))

    @computed_once
    def name_keys(self) -> Array:
        return self.name_words.text_keys()

    @computed_once
    def name_letters(self) -> Array:
        """How many each name has."""
        return sizes_of(self.name_words.bounds[self.name_words.offsets])

    @computed_once
    def bare_surfaces(self) -> list[str]:
        """Without a possessive, an honorific or a word such as "Inc"."""
        return [without_affixes(name, self.kb.language) for name in self.surfaces]

    @computed_once
    def is_acronym(self) -> Array:
        """By name: whether it is like "NATO", "U.N." or "DoJ"."""
        return np.array(list(map(_is_acronym, self.surfaces)), bool)

    @computed_once
    def comma_pairs(self) -> Array:
        return _comma_pairs(self.words, self.mentions)

    @computed_once
    def name_terms(self) -> Terms:
        return self.kb.vocabulary.describe(self.name_words.hashes)

    @computed_once
    def passage_terms(self) -> PassageTerms:
        passages, words = expand_ranges(self.passages.firsts, self.passages.stops)
        content = self.terms.terms[words] >= 0
        passages, words = passages[content], words[content]
        firsts, codes = factorize(passages << 32 | self.terms.terms[words])
        offsets = offsets_of(passages[firsts], len(self.passages.firsts))
        named = marked(
            expand_ranges(self.mentions.firsts, self.mentions.stops)[1], len(self.words.hashes)
        )
        counts = np.bincount(codes, minlength=len(firsts))
        in_name = np.bincount(codes[named[words]], minlength=len(firsts)) > 0
        return PassageTerms(offsets, words[firsts], counts, in_name)

    @computed_once
    def passage_vectors(self) -> Array:
        offsets, words, counts, _ = self.passage_terms
        weights, vectors = np.log1p(counts) * self.terms.idf[words], self.terms.vectors[words]
        table, count = self.kb.word_vectors, len(offsets) - 1
        return unit_rows(row_sums_by(owners_of(offsets), weights, table, vectors, count))

    @computed_once
    def _context_cues(self) -> Array:
        return context_cues(self.words, self.mentions.firsts, self.mentions.stops)

    @computed_once
    def mention_types(self) -> Array:
        """Each mention's probability of each fine type, from its words and its neighbours."""
        firsts, stops = self.mentions.firsts, self.mentions.stops
        cues = [name_cues(self.words, firsts, stops, stops), self._context_cues]
        types = self.kb.type_model.probabilities(np.concatenate(cues, 1))
        if self.oracle_types is not None:
            known = self.oracle_types.any(1)
            types[self.asked[known]] = self.oracle_types[known]
        return types

    @computed_once
    def name_types(self) -> Array:
        names, count = self.name_of_mention, len(self.surfaces)
        weights = 1 / np.bincount(names, minlength=count)[names]
        return row_sums_by(names, weights, self.mention_types, np.arange(len(names)), count)

    def sentence_types(self, mentions: Array) -> Array:
        """Fine types from the neighbouring words alone."""
        return self.kb.type_model.probabilities(self._context_cues[mentions])

    def neighbours(self, mentions: Array) -> tuple[Array, Array]:
        """The names before and after these mentions in their passage; -1 if none or the same."""
        before, after = self._neighbours
        return before[mentions], after[mentions]

    @computed_once
    def _neighbours(self) -> tuple[Array, Array]:
        names, passages = self.name_of_mention, self.passages.of_mention
        differ = (passages[1:] == passages[:-1]) & (names[1:] != names[:-1])
        before, after = np.full((2, len(names)), -1)
        before[1:][differ], after[:-1][differ] = names[:-1][differ], names[1:][differ]
        return before, after


def _is_acronym(name: str) -> bool:
    is_short = 1 < len(name) <= 12 and " " not in name
    return is_short and name[0].isupper() and name.rstrip(".")[-1].isupper()


def _comma_pairs(words: Words, mentions: Mentions) -> Array:
    """The mentions that a comma and the next mention follow."""
    firsts, stops = mentions.firsts[1:], mentions.stops
    pairs = places_of((firsts == stops[:-1]) & (stops[1:] > firsts))
    return pairs[words.gaps[stops[pairs]] == COMMA]


def _asked_spans(documents: Sequence[Document]) -> Array:
    spans = []
    for number, document in enumerate(documents):
        for mention in document.mentions or ():
            if not 0 <= mention.start < mention.end <= len(document.text):
                raise UkplinkError(
                    f"document '{document.id}': the mention from {mention.start} to {mention.end} "
                    f"is empty or not within its text of {len(document.text)} characters"
                )
            spans.append((number, mention.start, mention.end))
    return np.array(spans, np.int64).reshape(-1, 3).T.copy()


def _is_raw(documents: Sequence[Document]) -> Array:
    return np.array([document.mentions is None for document in documents], bool)


def _mentions(documents: Sequence[Document], found: FoundSpans) -> tuple[Mentions, FoundSpans]:
    """The caller's mentions and the names that were found; and those of the names to answer."""
    spans, words = found.spans, found.spans.reading.words
    in_characters = spans.in_characters([document.text for document in documents])
    if (is_raw := _is_raw(documents)).all():
        return Mentions(*in_characters, spans.firsts, spans.stops, np.arange(len(spans))), found

    numbers, starts, ends = _asked_spans(documents)
    firsts, stops = words.covering(numbers, starts, ends)
    given = Mentions(numbers, starts, ends, firsts, stops, np.ones(len(numbers), bool))
    answered = is_raw[in_characters[0]]
    unmarked = ~marked(expand_ranges(firsts, stops)[1], len(words.hashes))
    # A name that overlaps a marked one counts if it is longer: the query may be cut from it.
    keep = answered | (spans.any(unmarked) & marked(numbers, len(documents))[in_characters[0]])
    others = (column[keep] for column in (*in_characters, spans.firsts, spans.stops, answered))

    both = Mentions(*map(np.concatenate, zip(given, others, strict=True)))
    asked = places_of(both.asked)
    places = np.full(len(both.asked), -1)
    places[asked[np.argsort(both.documents[asked], kind="stable")]] = np.arange(len(asked))
    order = np.lexsort((-both.ends, both.starts, both.documents))
    mentions = Mentions(*(column[order] for column in both._replace(asked=places)))
    return mentions, found.select(answered)


def _passages(words: Words, mentions: Mentions) -> Passages:
    """Cuts long documents into equal parts, so that time grows only with their length."""
    documents, count = mentions.documents, len(mentions.documents)
    is_short = len(words.hashes) / PASSAGE_WORDS + count / PASSAGE_MENTIONS < 1
    if is_short and count and len(words.offsets) == 2:  # one text, with nothing to cut
        return Passages(np.zeros(count, np.int64), words.offsets[:1], words.offsets[1:])
    mention_offsets = offsets_of(documents, len(words.offsets) - 1)
    lengths = sizes_of(words.offsets) / PASSAGE_WORDS + sizes_of(mention_offsets) / PASSAGE_MENTIONS
    places = (mentions.firsts - words.offsets[documents]) / PASSAGE_WORDS
    places += (np.arange(len(documents)) - mention_offsets[documents]) / PASSAGE_MENTIONS
    parts = (places / lengths[documents] * np.ceil(lengths[documents])).astype(np.int64)
    openers, of_mention = factorize(documents << 32 | parts)
    closers = offsets_of(of_mention, len(openers))[1:] - 1
    own = documents[openers]
    margin = np.where(lengths[own] > 1, PASSAGE_MARGIN, PASSAGE_WORDS)
    return Passages(
        of_mention,
        np.maximum(mentions.firsts[openers] - margin, words.offsets[own]),
        np.minimum(mentions.stops[closers] + margin, words.offsets[own + 1]),
    )


def _told_apart(
    kb: KnowledgeBase, words: Words, mentions: Mentions, spellings: Sequence[str]
) -> dict[int, int]:
    """Mentions that are spelled alike and yet differ, as in "Paris, Texas" and "Paris, France".

    Each comes with the key of its whole name.
    """
    firsts, stops = mentions.firsts, mentions.stops
    if len(pairs := _comma_pairs(words, mentions)) < 2:
        return {}
    keys = words.keys(firsts[pairs], stops[pairs + 1])
    known = kb.knows_names(keys)
    alike: dict[tuple[int, str], dict[int, int]] = defaultdict(dict)
    for mention, key in zip(pairs[known].tolist(), keys[known].tolist(), strict=True):
        alike[mentions.documents[mention], spellings[mention]][mention] = key
    return {m: key for own in alike.values() if len({*own.values()}) > 1 for m, key in own.items()}


def analyse(
    kb: KnowledgeBase,
    documents: Sequence[Document],
    scorer: SpanScorer = name_scores,
    concepts: bool = False,
) -> AnalysedText:
    """`scorer` and `concepts` are for finding the mentions of documents that have none marked."""
    texts = [document.text for document in documents]
    reading = read(kb, texts)
    words = reading.words
    mentions, detected = _mentions(
        documents, find_names(reading, _is_raw(documents), scorer, concepts)
    )
    passages = _passages(words, mentions)

    spans = zip(
        mentions.documents.tolist(), mentions.starts.tolist(), mentions.ends.tolist(), strict=True
    )
    surfaces = [texts[number][start:end] for number, start, end in spans]
    lists = {
        (number, place): mention.candidates
        for number, document in enumerate(documents)
        for place, mention in enumerate(document.mentions or ())
        if mention.candidates is not None
    }
    given = {}
    if lists:
        asked = np.argsort(mentions.asked)[(mentions.asked < 0).sum() :]
        offsets = offsets_of(mentions.documents[asked], len(documents))
        given = {int(asked[offsets[number] + place]): own for (number, place), own in lists.items()}
    # A headline's "OSLO" is the text's "Oslo", but "US" is not "us".
    spellings = [surface.lower() if len(surface) > 3 else surface for surface in surfaces]
    for mention, titles in given.items():
        spellings[mention] += "\0" + "\0".join(sorted(titles))
    for mention, region in _told_apart(kb, words, mentions, spellings).items():
        spellings[mention] += f"\0{region}"
    firsts, names = factorize(mix_all(hash_texts(spellings) ^ passages.of_mention, 0))
    # A mention in ordinary case represents its name best.
    plain = places_of(~np.array(list(map(str.isupper, surfaces)), bool))[::-1]
    firsts[names[plain]] = plain
    surfaces = names_as_known(kb, [surfaces[mention] for mention in firsts.tolist()])
    return AnalysedText(
        kb,
        documents,
        words,
        reading.terms,
        reading.kinds,
        mentions,
        detected,
        passages,
        names,
        firsts,
        surfaces,
        split_words(surfaces),
        {int(names[mention]): titles for mention, titles in given.items()},
    )
