"""A linear classifier of a name's fine type, from its words and its neighbours.

A cue is one of its hashed features, such as the name's last word or the word before it.
"""

from dataclasses import dataclass

import numpy as np

from ukplink.kb.schema import COARSE_OF_FINE, COARSE_TYPES
from ukplink.kb.title_words import name_stops
from ukplink.text.hashing import hash_letters, mix
from ukplink.text.words import LINE, LOWER, NUMBER, STOP, Words
from ukplink.util.compiled import Array, kernel, unchecked_kernel, unchecked_subroutine
from ukplink.util.processor import prefetch

NAME_CUES, CONTEXT_CUES = 10, 8
# Cues are hashed to this many weights. Cue 0 is padding, and its row holds the intercepts.
CUE_SPACE = 1 << 18
WEIGHT_STEP = 1 / 16
# The logistic function of each sum of weights from minus to plus `_MOST_WEIGHT`.
_MOST_WEIGHT = 1000
_CHANCES = 1 / (1 + np.exp(-WEIGHT_STEP * np.arange(-_MOST_WEIGHT, _MOST_WEIGHT + 1, dtype="f4")))
TO_COARSE = np.eye(len(COARSE_TYPES), dtype=np.float32)[list(COARSE_OF_FINE)]


def likeliest_types(beliefs: Array) -> Array:
    """For each row of beliefs by fine type, the likeliest within the likeliest coarse type."""
    return (beliefs * TO_COARSE.T[(beliefs @ TO_COARSE).argmax(1)]).argmax(1)


@unchecked_subroutine
def _cue(value: int, role: int) -> int:
    return 1 + mix(value, role) % (CUE_SPACE - 1)


@unchecked_subroutine
def _token(words: Words, word: int) -> int:
    return 0 if words.shapes[word] == NUMBER else words.hashes[word]


@unchecked_kernel
def name_cues(words: Words, firsts: Array, stops: Array, ends: Array) -> Array:
    """Cues from the names `first` to `stop`, whose qualifiers run on to `end`."""
    cues = np.zeros((len(firsts), NAME_CUES), np.int32)
    for name in range(len(firsts)):
        first, last = firsts[name], stops[name] - 1
        if last < first:
            continue
        letters = words.letters[words.bounds[last] : words.bounds[last + 1]]
        alone = first == last
        cues[name, 0] = _cue(_token(words, last), 1 + alone)
        cues[name, 1] = _cue(hash_letters(letters[-3:]), 3)
        cues[name, 2] = _cue(min(last - first, 4) * 2 + (words.shapes[last] == LOWER), 4)
        if not alone:
            cues[name, 3] = _cue(_token(words, first), 5)
        for word in range(max(first, last - 3), last + 1):
            cues[name, 4 + last - word] = _cue(_token(words, word), 6)
        if ends[name] > stops[name]:
            cues[name, 8] = _cue(words.gaps[stops[name]], 7)
            cues[name, 9] = _cue(_token(words, ends[name] - 1), 8 + words.gaps[stops[name]])
    return cues


def title_cues(words: Words) -> Array:
    return name_cues(words, words.offsets[:-1], name_stops(words), words.offsets[1:])


@unchecked_kernel
def context_cues(words: Words, firsts: Array, stops: Array) -> Array:
    """Cues from the two words on each side, within the sentence."""
    cues = np.zeros((len(firsts), CONTEXT_CUES), np.int32)
    for name in range(len(firsts)):
        first, stop = firsts[name], stops[name]
        if stop <= first:
            continue
        before = words.gaps[first]
        after = words.gaps[stop] if stop < len(words.gaps) else LINE
        cues[name, 0] = _cue(min(before, STOP) * 16 + min(after, STOP), 20)
        if before < STOP:
            previous = _token(words, first - 1)
            cues[name, 1] = _cue(previous, 30 + before)
            if words.gaps[first - 1] < STOP:
                cues[name, 2] = _cue(_token(words, first - 2), 21)
                cues[name, 3] = _cue(mix(previous, _token(words, first - 2)), 22)
        if after < STOP:
            following = _token(words, stop)
            cues[name, 4] = _cue(following, 40 + after)
            cues[name, 5] = _cue(words.shapes[stop] * 16 + after, 23)
            if stop + 1 < len(words.gaps) and words.gaps[stop + 1] < STOP:
                cues[name, 6] = _cue(_token(words, stop + 1), 24)
                cues[name, 7] = _cue(mix(following, _token(words, stop + 1)), 25)
    return cues


@kernel
def _probabilities(weights: Array, cues: Array, chances: Array) -> Array:
    result = np.empty((len(cues), weights.shape[1]), np.float32)
    sums = np.empty(weights.shape[1], np.int32)
    for row in range(len(cues)):
        for column in range(len(sums)):
            sums[column] = _MOST_WEIGHT + weights[0, column]
        for place in range(cues.shape[1]):
            prefetch(weights, cues[min(row + 2, len(cues) - 1), place])
            if cues[row, place]:
                _add(sums, weights[cues[row, place]])
        _normalise(sums, chances, result[row])
    return result


@unchecked_subroutine
def _add(sums: Array, weights: Array) -> None:
    for column in range(len(sums)):
        sums[column] += weights[column]


@unchecked_subroutine
def _normalise(sums: Array, chances: Array, result: Array) -> None:
    total = np.float32(0)
    for column in range(len(sums)):
        result[column] = chances[min(max(sums[column], 0), len(chances) - 1)]
        total += result[column]
    for column in range(len(sums)):
        result[column] /= total


@dataclass(frozen=True)
class TypeModel:
    weights: Array  # int8, in steps of WEIGHT_STEP; a single row when there was nothing to learn

    @property
    def is_trained(self) -> bool:
        return len(self.weights) > 1

    def probabilities(self, cues: Array) -> Array:
        return _probabilities(self.weights, cues * self.is_trained, _CHANCES)
