"""Finds the longer names in a document that a short one may stand for."""

from typing import NamedTuple

import numpy as np

from ukplink.kb.title_words import initials_key
from ukplink.linking.mentions.analysed import AnalysedText
from ukplink.linking.mentions.proposals import MAX_NAME_WORDS
from ukplink.text.hashing import hash_letters, mix_all
from ukplink.text.words import LOWER, NUMBER, Words, name_keys
from ukplink.util.arrays import NO_NUMBERS, marked, offsets_of, take
from ukplink.util.compiled import Array, unchecked_kernel
from ukplink.util.hashtable import factorize
from ukplink.util.lists import best_rows, sizes_of

SUFFIX, PREFIX, ACRONYM = range(3)
KIND_NAMES = ("suffix", "prefix", "acronym")  # also those of the candidate steps
# Of a short name's longer forms, those that occur this near it in their order are kept.
_NEAREST = np.array([-1, 0, -2, 1])


class Completions(NamedTuple):
    """Pairs of names, by short name. The nearest longer form before it has the most weight."""

    shorts: Array
    longs: Array
    kinds: Array
    weights: Array

    def best(self, names: int) -> Array:
        """Each name's representative: its likeliest longer form, or itself."""
        representatives = np.arange(names)
        if len(self.shorts):
            best = best_rows(self.weights, offsets_of(self.shorts, names))
            representatives[best >= 0] = self.longs[best[best >= 0]]
        return representatives


_NONE = Completions(NO_NUMBERS, NO_NUMBERS, NO_NUMBERS, np.zeros(0))


@unchecked_kernel
def _short_forms(words: Words, keys: Array, spare: Array) -> None:
    """For each word, the keys of its name's SUFFIX from it and PREFIX before it. The name's first
    word has that of "S. Velmar" instead, and of the capitals as an ACRONYM; the second word also
    has that of all initials. The rest stays -1.
    """
    offsets, letters, bounds = words.offsets, words.letters, words.bounds
    for name in range(len(offsets) - 1):
        first, stop = offsets[name], offsets[name + 1]
        if not 2 <= stop - first <= MAX_NAME_WORDS:
            continue
        begin, last, end = bounds[first], bounds[stop - 1], bounds[stop]
        for word in range(first + 1, stop):
            keys[word, SUFFIX] = hash_letters(letters[bounds[word] : end])
            keys[word, PREFIX] = hash_letters(letters[begin : bounds[word]])
        if last - begin > 1:
            spare[last - 1] = letters[begin]
            keys[first, SUFFIX] = hash_letters(spare[last - 1 : end])
        for every_word in range(2):
            key = initials_key(words, first, stop, every_word > 0)
            keys[first + every_word, ACRONYM] = -1 if key == keys[first, ACRONYM] else key


def ends_in_lower_case(analysed: AnalysedText) -> Array:
    """By name: whether it is written as a common noun is."""
    words = analysed.name_words
    lasts = np.where(sizes_of(words.offsets) > 0, words.offsets[1:] - 1, -1)
    return take(words.shapes, lasts, NUMBER) == LOWER


def complete(analysed: AnalysedText, kinds: Array) -> Completions:
    words, names = analysed.name_words, len(analysed.surfaces)
    forms = np.full((len(words.hashes), len(KIND_NAMES)), -1)
    _short_forms(words, forms, words.letters.copy())
    rows, form_kinds = ((forms >= 0) & marked(kinds, len(KIND_NAMES))).nonzero()
    longs, keys = words.text_of_word()[rows], forms[rows, form_kinds]
    documents, bare = analysed.mentions.documents[analysed.representatives], analysed.bare_surfaces
    bare_keys = analysed.name_keys if bare == analysed.surfaces else name_keys(bare)
    # Names are numbered in order of appearance, so sorting puts the nearest side by side.
    everything = np.concatenate([keys ^ documents[longs], bare_keys ^ documents])
    firsts, codes = factorize(mix_all(everything, 0))
    if len(firsts) == len(codes):
        return _NONE
    filed = codes[: len(longs)] * names + longs
    order = filed.argsort(kind="stable")
    own_codes = codes[len(longs) :]
    places = filed[order].searchsorted(own_codes * names + np.arange(names))[:, None] + _NEAREST
    shorts, nearness = ((places >= 0) & (places < len(order))).nonzero()
    found = order[places[shorts, nearness]]
    keep = (codes[found] == own_codes[shorts]) & (longs[found] != shorts)
    keep &= (form_kinds[found] != ACRONYM) | analysed.is_acronym[shorts]
    shorts, nearness, found = shorts[keep], nearness[keep], found[keep]

    weights = np.array([1.0, 0.7, 0.6, 0.5])[nearness] * np.where(
        form_kinds[found] == PREFIX, 0.8, 1
    )
    weights[bare_keys[longs[found]] == bare_keys[shorts]] *= 0.4  # "Mr Velmar" adds nothing
    # A name cut out of a longer one, as TAC's queries are, stands for that one above all.
    mentions, around = analysed.mentions, analysed.representatives[longs[found]]
    own = analysed.representatives[shorts]
    enclosed = (mentions.firsts[around] <= mentions.firsts[own]) & (
        mentions.stops[own] <= mentions.stops[around]
    )
    return Completions(shorts, longs[found], form_kinds[found], weights + 0.5 * enclosed)
