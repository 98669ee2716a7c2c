"""The titles of a batch's candidates, each analysed once."""

from typing import NamedTuple

import numpy as np

from ukplink.kb.title_words import name_stops
from ukplink.kb.type_model import name_cues
from ukplink.kb.vocabulary import Terms
from ukplink.linking.mentions.analysed import AnalysedText
from ukplink.text.words import Words, split_words
from ukplink.util.arrays import places_of
from ukplink.util.caching import computed_once
from ukplink.util.compiled import Array, unchecked_kernel
from ukplink.util.hashtable import factorize

# How far a type that the entity's page states is trusted over the one that its title suggests.
_STATED = 0.8


class ExtraWords(NamedTuple):
    """For each candidate, the content words of its title that its name lacks."""

    offsets: Array
    words: Array  # among the titles' words


@unchecked_kernel
def _extra_words(
    titles: Words, terms: Array, of_row: Array, names: Words, name_of_row: Array
) -> tuple[Array, Array]:
    offsets = np.zeros(len(of_row) + 1, np.int64)
    room = count = 0
    for row in range(len(of_row)):
        room += titles.offsets[of_row[row] + 1] - titles.offsets[of_row[row]]
    extra = np.empty(room, np.int64)
    for row in range(len(of_row)):
        first, stop = names.offsets[name_of_row[row]], names.offsets[name_of_row[row] + 1]
        for word in range(titles.offsets[of_row[row]], titles.offsets[of_row[row] + 1]):
            for own in range(first, min(stop, first + 50)):
                if names.hashes[own] == titles.hashes[word]:
                    break
            else:
                if terms[word] >= 0:
                    extra[count] = word
                    count += 1
        offsets[row + 1] = count
    return offsets, extra[:count]


class Titles:
    def __init__(self, analysed: AnalysedText, names: Array, entities: Array) -> None:
        firsts, self.of_row = factorize(entities)
        self.analysed = analysed
        self.name_of_row = names
        self.entities = entities[firsts]
        self.strings = analysed.kb.strings("title", self.entities)
        self.words = split_words(self.strings)
        self.name_stops = name_stops(self.words)

    @computed_once
    def terms(self) -> Terms:
        return self.analysed.kb.vocabulary.describe(self.words.hashes)

    @computed_once
    def extra_words(self) -> ExtraWords:
        own = self.analysed.name_words
        return ExtraWords(
            *_extra_words(self.words, self.terms.terms, self.of_row, own, self.name_of_row)
        )

    @computed_once
    def types(self) -> Array:
        """Each entity's probability of each fine type."""
        kb, offsets = self.analysed.kb, self.words.offsets
        cues = name_cues(self.words, offsets[:-1], self.name_stops, offsets[1:])
        types = kb.type_model.probabilities(cues)
        stated = kb.column("type", self.entities)
        known = places_of(stated >= 0)
        types[known] *= 1 - _STATED
        types[known, stated[known]] += _STATED
        return types
