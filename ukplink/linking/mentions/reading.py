"""The words of some texts, split once, with what the KB and the language say about each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ukplink.kb.knowledge_base import KnowledgeBase
from ukplink.kb.schema import TITLE
from ukplink.kb.vocabulary import Terms
from ukplink.linking.mentions.layout import running_text
from ukplink.linking.mentions.scripts import may_start_name, with_names_as_known
from ukplink.text.hashing import mix_all
from ukplink.text.word_lists import (
    IS_ARTICLE,
    IS_CALENDAR,
    IS_CONJUNCTION,
    IS_CONNECTOR,
    IS_DEMONYM,
    IS_DESIGNATOR,
    IS_HONORIFIC,
    IS_PHRASE_END,
    word_lists,
)
from ukplink.text.words import (
    APOSTROPHE,
    CAPITALISED,
    CAPITALS,
    CASELESS,
    JOINED,
    LINE,
    LOWER,
    NUMBER,
    SPACE,
    STOP,
    Words,
    split_words,
)
from ukplink.util.arrays import marked, places_of, shifted
from ukplink.util.caching import computed_once
from ukplink.util.compiled import Array
from ukplink.util.hashtable import factorize
from ukplink.util.lists import sums_by

# What the language's tables say of a word.
PLAIN, ARTICLE, CONNECTOR, HONORIFIC, DESIGNATOR, CALENDAR, DEMONYM = range(7)
# A word that is lower-case less often than this shows whether a writer cares for capitals.
NEARLY_ALWAYS_CAPITAL = 0.1
# A word that is lower-case more often than this is no name just for opening a sentence.
COMMON = 0.5
_LONGEST_ABBREVIATION = 3
# The numbers of words on either side of a line break that are tried as one name.
_BEFORE, _AFTER = (1, 2, 1, 3, 2), (1, 1, 2, 1, 2)
_MIN_VOCABULARY = 3000
_ROLES = {
    IS_DEMONYM: DEMONYM,
    IS_CONNECTOR: CONNECTOR,
    IS_ARTICLE: ARTICLE,
    IS_HONORIFIC: HONORIFIC,
    IS_DESIGNATOR: DESIGNATOR,
    IS_CALENDAR: CALENDAR,
}
# By a word's bits for those tables. Of several, the last counts.
_ROLE_OF_KINDS = np.array(
    [_ROLES.get(1 << kinds.bit_length() >> 1, PLAIN) for kinds in range(sum(_ROLES) + 1)]
)


def knows_words(kb: KnowledgeBase) -> bool:
    """Whether the KB has text enough to tell a rare word from a common one."""
    return kb.counts["words"] >= _MIN_VOCABULARY


@dataclass(frozen=True)
class Reading:
    """Every array is indexed by word, and depends on no text but the word's own."""

    kb: KnowledgeBase
    words: Words
    kinds: Array  # its bits for the language's tables

    @computed_once
    def terms(self) -> Terms:
        return self.kb.vocabulary.describe(self.words.hashes)

    @computed_once
    def texts(self) -> Array:
        """The number of the text that each word is in."""
        return self.words.text_of_word()

    @computed_once
    def capital(self) -> Array:
        return (self.words.shapes == CAPITALISED) | (self.words.shapes == CAPITALS)

    @computed_once
    def caseless(self) -> Array:
        return self.words.shapes == CASELESS

    @computed_once
    def name_like(self) -> Array:
        """Words whose capital is not explained by opening a sentence or standing in a headline."""
        unreliable = (self.words.gaps >= STOP) | (self.words.shapes == CAPITALS)
        common = (self.terms.lower > COMMON) | (self.terms.terms < 0)
        if not knows_words(self.kb):  # too little text to have shown "From" to be a stop word
            common |= (self.words.gaps >= STOP) & (self.kinds & IS_PHRASE_END > 0)
        return self.capital & ~(unreliable & common)

    @computed_once
    def joined(self) -> Array:
        """Whether each word may belong to one name with the word before it."""
        words = self.words
        # The full stop of "J. Smith" or "St. Louis" does not end the name.
        short = shifted((words.ends - words.starts <= 2) & (words.shapes == CAPITALISED), -1)
        # A hyphen joins, and a dash between spaces does not.
        close = words.starts - shifted(words.ends, -1) + (words.gaps == JOINED) <= 3
        return close & ((words.gaps <= APOSTROPHE) | (short & (words.gaps == STOP)))

    @computed_once
    def before_list(self) -> Array:
        """Whether a conjunction and a name follow the word in its sentence."""
        inside = self.words.gaps < STOP
        conjunction = inside & (self.kinds & IS_CONJUNCTION > 0)
        return shifted(conjunction, 1) & shifted(inside & self.name_like, 2)

    @computed_once
    def is_boundary(self) -> Array:
        """Whether a name may begin or end just before the word. One more stands for the end."""
        return may_start_name(self.words)

    @computed_once
    def unseen(self) -> Array:
        """Words that the KB's texts lack, so that their habits of case are unknown."""
        return self.terms.idf >= 1

    @computed_once
    def content(self) -> Array:
        return (self.terms.terms >= 0) & (self.words.shapes != NUMBER)

    @computed_once
    def usually_capital(self) -> Array:
        return self.content & (self.terms.lower < COMMON) & ~self.caseless

    @computed_once
    def roles(self) -> Array:
        return _ROLE_OF_KINDS[self.kinds & sum(_ROLES)]

    @computed_once
    def care(self) -> Array:
        """Of the words in this word's text that are due a capital, the share that have one."""
        expected = self.content & ~self.unseen & (self.terms.lower < NEARLY_ALWAYS_CAPITAL)
        inside = self.words.gaps < STOP
        due = (np.where(inside, expected, self.words.gaps == LINE) & ~self.caseless) | (
            inside & self.capital
        )
        return _share(self.texts, due & self.capital, due, empty=1)

    @computed_once
    def careless(self) -> Array:
        if knows_words(self.kb):
            return self.care <= 0.5
        # Which words are due a capital is unknown, so any capital within a sentence shows care.
        return sums_by(self.texts, self.capital & (self.words.gaps < STOP), 0)[self.texts] == 0

    @computed_once
    def line_lower(self) -> Array:
        """The share of lower-case words in the line, which is low in headlines and tables."""
        lines = (self.words.gaps == LINE).cumsum()
        return _share(lines, self.words.shapes == LOWER, self.words.shapes != NUMBER)

    @computed_once
    def _occurrences(self) -> Array:
        """The same number for each occurrence of a word in one text."""
        return factorize(mix_all(self.words.hashes, 0) ^ self.texts)[1]

    def anywhere(self, holds: Array) -> Array:
        """Whether this holds for any other occurrence of the word in its text."""
        return sums_by(self._occurrences, holds, 0)[self._occurrences] > holds

    @computed_once
    def capital_elsewhere(self) -> Array:
        return self.anywhere(self.capital & (self.words.gaps < STOP) & (self.line_lower > 0.3))


def _join_broken_names(kb: KnowledgeBase, words: Words, texts: Sequence[str]) -> None:
    """A line break within a title ends no sentence, if a small word on either side shows prose."""
    is_near = words.starts[1:] - words.ends[:-1] <= 2
    breaks = 1 + places_of((words.gaps[1:] == LINE) & is_near)
    breaks = breaks[~marked(words.offsets, len(words.gaps) + 1)[breaks]]
    if not len(breaks):
        return
    breaks, numbers = (
        np.repeat(own, len(_BEFORE)) for own in (breaks, words.text_of_word()[breaks])
    )
    firsts, stops = (
        breaks - np.resize(_BEFORE, len(breaks)),
        breaks + np.resize(_AFTER, len(breaks)),
    )
    gaps, shapes = np.append(words.gaps, [LINE] * 3), np.append(words.shapes, [NUMBER] * 3)
    goes_on = (gaps < STOP) & (shapes == LOWER)
    rows = places_of(
        (firsts >= words.offsets[numbers])
        & (stops <= words.offsets[numbers + 1])
        & (shapes[firsts] == CAPITALISED)
        & (shapes[stops - 1] == CAPITALISED)
        & (goes_on[stops] | ((gaps[firsts] < STOP) & (shapes[firsts - 1] == LOWER)))
    )
    entries = kb.entries(words.keys(firsts[rows], stops[rows]))
    for row in rows[entries.owners[entries.flags & 1 << TITLE > 0]].tolist():
        word, origin = breaks[row], words.origins[numbers[row]]
        if (
            texts[numbers[row]][words.ends[word - 1] - origin : words.starts[word] - origin].strip(
                " \r"
            )
            == "\n"
        ):
            words.gaps[word] = SPACE


def read(kb: KnowledgeBase, texts: Sequence[str]) -> Reading:
    words = split_words([with_names_as_known(kb, running_text(text)) for text in texts])
    kinds, stops = word_lists(kb.language).kinds(words.hashes), places_of(words.gaps == STOP)
    lengths = words.ends[stops - 1] - words.starts[stops - 1]
    # "Dr." ends no sentence, and neither does the dot of "Node.js" or "ASP.NET".
    titled = kinds[stops - 1] & IS_HONORIFIC > 0
    words.gaps[stops[titled & (lengths <= _LONGEST_ABBREVIATION)]] = SPACE
    inner = (words.starts[stops] - words.ends[stops - 1] == 1) & (lengths > 1)
    shapes = words.shapes[stops]
    words.gaps[stops[inner & ((shapes == LOWER) | (shapes == CAPITALS))]] = JOINED
    if any("\n" in text for text in texts):
        _join_broken_names(kb, words, texts)
    return Reading(kb, words, kinds)


def _share(groups: Array, part: Array, whole: Array, empty: float = 0) -> Array:
    parts, wholes = sums_by(groups, part, 0), sums_by(groups, whole, 0)
    return np.where(wholes > 0, parts / np.maximum(wholes, 1), empty)[groups]
