"""A language's word tables as name keys."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ukplink.text.language import Language
from ukplink.text.names import LEGAL_FORMS
from ukplink.text.words import name_keys
from ukplink.util.arrays import HashIndex, hash_index
from ukplink.util.compiled import Array

# A word has a bit for each table that lists it.
(
    IS_DEMONYM,
    IS_CONNECTOR,
    IS_ARTICLE,
    IS_HONORIFIC,
    IS_DESIGNATOR,
    IS_CALENDAR,
    IS_CONJUNCTION,
    IS_ABBREVIATION,
    IS_PHRASE_END,  # a preposition, or another word that stands between phrases
    IS_LEGAL_FORM,
    IS_POSSESSIVE,
) = (1 << bit for bit in range(11))


@dataclass(frozen=True)
class WordLists:
    index: HashIndex
    bits: Array  # by position in the index, and last those of any other word
    states: dict[int, str]
    demonyms: dict[int, str]

    def kinds(self, keys: Array) -> Array:
        return self.bits[self.index.find(keys)]


_LISTS: dict[str, WordLists] = {}


def _by_key(table: Iterable[tuple[str, str]]) -> dict[int, str]:
    values = dict(table)
    return dict(zip(name_keys(list(values)).tolist(), values.values(), strict=True))


def word_lists(language: Language) -> WordLists:
    if language.code not in _LISTS:
        plurals = [(f"{word}s", place) for word, place in language.place_of_demonym.items()]
        demonyms = [*plurals, *language.place_of_demonym.items()]
        tables = {
            IS_DEMONYM: dict(demonyms).keys(),
            IS_CONNECTOR: language.connectors,
            IS_ARTICLE: language.articles,
            IS_HONORIFIC: language.honorifics,
            IS_DESIGNATOR: language.designators,
            IS_CALENDAR: language.calendar,
            IS_CONJUNCTION: language.conjunctions,
            IS_ABBREVIATION: language.abbreviations,
            IS_PHRASE_END: language.phrase_ends,
            IS_LEGAL_FORM: LEGAL_FORMS,
            IS_POSSESSIVE: {"s"},
        }
        words = [word for table in tables.values() for word in table]
        keys, places = np.unique(name_keys(words), return_inverse=True)
        bits = np.zeros(len(keys) + 1, np.int64)
        np.bitwise_or.at(bits, places, [bit for bit, table in tables.items() for _ in table])
        states = _by_key(language.state_of_abbreviation.items())
        _LISTS[language.code] = WordLists(hash_index(keys), bits, states, _by_key(demonyms))
    return _LISTS[language.code]
