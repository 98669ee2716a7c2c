"""The form in which names are compared loosely, and its grams. KBs store both."""

import numpy as np

from ukplink.text.hashing import codepoints, mix
from ukplink.text.language import Language
from ukplink.text.word_lists import (
    IS_ARTICLE,
    IS_CONNECTOR,
    IS_LEGAL_FORM,
    IS_POSSESSIVE,
    word_lists,
)
from ukplink.text.words import APOSTROPHE, NUMBER, Words, split_words
from ukplink.util.arrays import Ragged, places_of
from ukplink.util.compiled import Array, unchecked_kernel, unchecked_subroutine
from ukplink.util.lists import sizes_of

# A form is a name's folded letters, with one of these roles in front of each word.
PLAIN, AFTER_COMMA, BRACKETED, MINOR, LEGAL = range(5)
ROLE_WEIGHTS = np.array([1, 0.9, 0.35, 0.15, 0.1], np.float32)
MAX_FORM = 160  # letters and roles; the rest of a longer name is not compared
MAX_GRAMS = MAX_FORM
STEM_LETTERS, STEM_WEIGHT = 5, 1.5
_OPEN, _CLOSE, _COMMA = map(ord, "(),")


@unchecked_kernel
def _write_forms(
    characters: Array, words: Words, is_form: Array, kinds: Array, values: Array
) -> None:
    offsets, origins, starts, _, shapes, gaps, _, letters, bounds = words
    for name in range(len(offsets) - 1):
        first, stop, position = offsets[name], offsets[name + 1], origins[name]
        depth, role, last_telling = 0, PLAIN, first
        for word in range(first, stop):
            while position < starts[word]:
                depth += (characters[position] == _OPEN) - (characters[position] == _CLOSE)
                role = AFTER_COMMA if characters[position] == _COMMA else role
                position += 1
            bracketed = depth > 0 and word > first
            values[bounds[word] + word] = BRACKETED if bracketed else role
            for place in range(bounds[word], bounds[word + 1]):
                values[place + word + 1] = max(letters[place] & 0xFFFF, LEGAL + 1)
            is_long = bounds[word + 1] - bounds[word] > 3 or shapes[word] == NUMBER
            if is_long and not is_form[word] and not bracketed:
                last_telling = word
        # Registers put a state or a kind of share behind the legal form: "CLOROX CO /DE/".
        is_legal = False
        for word in range(first, stop):
            is_legal |= is_form[word] and word > last_telling
            minor = IS_ARTICLE | IS_CONNECTOR * (word > first)
            if is_legal and values[bounds[word] + word] != BRACKETED:
                values[bounds[word] + word] = LEGAL
            elif kinds[word] & (minor | IS_POSSESSIVE * (gaps[word] == APOSTROPHE)):
                values[bounds[word] + word] = MINOR


def name_forms(names: list[str], language: Language) -> Ragged:
    words, lists = split_words(names), word_lists(language)
    kinds = lists.kinds(words.hashes)
    is_form = kinds & IS_LEGAL_FORM > 0
    if len(letters := places_of(sizes_of(words.bounds) == 1)):
        stops = words.offsets[words.text_of_word()[letters] + 1]
        for length in (2, 3):  # "S.A." and "L.L.C."
            keys = words.keys(letters, np.minimum(letters + length, stops))
            is_form[letters] |= lists.kinds(keys) & IS_LEGAL_FORM > 0
    values = np.empty(len(words.letters) + len(words.hashes), np.uint16)
    _write_forms(codepoints(names)[0], words, is_form, kinds, values)
    return Ragged(words.bounds[words.offsets] + words.offsets, values)


@unchecked_subroutine
def write_grams(form: Array, grams: Array, weights: Array) -> int:
    """Writes the hash and weight of each word's trigrams and then its stem; returns how many.

    The trigrams include the word's edges. A stem is the first five letters, in any language.
    """
    size, count, length = min(len(form), MAX_FORM), 0, 0
    window, stem, weight = 0, 0, np.float32(0)
    for place in range(size + 1):
        letter: int = np.int64(form[place]) if place < size else 0  # type: ignore[assignment]
        is_role = letter <= LEGAL
        window = (window & 0xFFFFFFFF) << 16 | (0 if is_role else letter)
        if length:
            grams[count], weights[count] = mix(window, 0) >> 32, weight
            count += 1
        if not is_role:
            length += 1
            stem = stem << 11 ^ letter if length <= STEM_LETTERS else stem
            continue
        if length:
            grams[count] = mix(stem, 1) >> 32
            weights[count] = weight * STEM_WEIGHT
            count += 1
        window, stem, length, weight = 0, 0, 0, ROLE_WEIGHTS[letter]
    return count
