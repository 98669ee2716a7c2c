"""How titles are filed in the index of name words."""

import numpy as np

from ukplink.text.hashing import hash_letters, mix
from ukplink.text.words import CAPITALISED, CAPITALS, COMMA, OPEN, Words
from ukplink.util.compiled import Array, kernel, subroutine

ACRONYM_SALT = 7
MAX_ACRONYM = 8


@kernel
def name_stops(words: Words) -> Array:
    """The first word of each title's qualifier, or its end."""
    stops = np.empty(len(words.offsets) - 1, np.int64)
    for title in range(len(stops)):
        stops[title] = words.offsets[title + 1]
        for word in range(words.offsets[title] + 1, words.offsets[title + 1]):
            if words.gaps[word] == OPEN or words.gaps[word] == COMMA:
                stops[title] = word
                break
    return stops


@subroutine
def initials_key(words: Words, first: int, stop: int, every_word: bool) -> int:
    """The name key of a run of words' initials, or -1 if they make no acronym."""
    initials = np.empty(MAX_ACRONYM, np.uint32)
    count = 0
    for word in range(first, stop):
        if every_word or words.shapes[word] == CAPITALISED or words.shapes[word] == CAPITALS:
            if count == MAX_ACRONYM:
                return -1
            initials[count] = words.letters[words.bounds[word]]
            count += 1
    return hash_letters(initials[:count]) if count >= 2 else -1


@kernel
def _postings(words: Words, stops: Array) -> tuple[Array, Array]:
    room = len(words.hashes) + len(words.offsets)
    keys, titles = np.empty(room, np.int64), np.empty(room, np.int32)
    count = 0
    for title in range(len(stops)):
        first, begun = words.offsets[title], count
        for word in range(first, stops[title]):
            keys[count], titles[count], earlier = words.hashes[word], title, begun
            while keys[earlier] != keys[count]:
                earlier += 1
            count += earlier == count
        acronym = initials_key(words, first, stops[title], False)
        if acronym >= 0:
            keys[count], titles[count] = mix(acronym, ACRONYM_SALT), title
            count += 1
    return keys[:count], titles[:count]


def postings(words: Words) -> tuple[Array, Array]:
    """(key, title) for each word of each title before its qualifier, and for its acronym."""
    return _postings(words, name_stops(words))
