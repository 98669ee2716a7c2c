"""The words in and around a span, hashed. A linear model of them corrects the detector's trees.

The trees know only statistics of words, which cannot tell "Shell said" from "Shell fragments".
"""

import numpy as np

from ukplink.text.hashing import hash_letters, mix
from ukplink.text.words import LINE, NUMBER, STOP, Words
from ukplink.util.compiled import Array, kernel, subroutine

CUES, CUE_SPACE = 10, 1 << 20


@subroutine
def _word(words: Words, word: int) -> int:
    return 0 if words.shapes[word] == NUMBER else words.hashes[word]


@subroutine
def _ending(words: Words, word: int, letters: int) -> int:
    return hash_letters(words.letters[words.bounds[word] : words.bounds[word + 1]][-letters:])


@kernel
def span_cues(words: Words, firsts: Array, stops: Array) -> Array:
    """Spans by CUES. Each is a number below CUE_SPACE; 0 is a cue that the span lacks."""
    cues = np.zeros((len(firsts), CUES), np.int64)
    for span in range(len(firsts)):
        first, stop, own = firsts[span], stops[span], cues[span]
        last = stop - 1
        before = np.int64(words.gaps[first])
        after = np.int64(words.gaps[stop]) if stop < len(words.gaps) else LINE
        # A cue matters most where a capital says least: for one word that opens a sentence.
        kind = (first == last) + 2 * (before >= STOP) + 4 * np.int64(words.shapes[first])
        own[0] = mix(_word(words, first), kind)
        own[1] = mix(_word(words, last), (first == last) + 2 * np.int64(words.shapes[last]))
        own[2] = mix(_ending(words, last, 3), kind)
        if before < STOP:
            own[3] = mix(_word(words, first - 1), before + 16 * np.int64(words.shapes[first]))
        if after < STOP:
            following = after + 16 * np.int64(words.shapes[stop])
            own[4] = mix(_word(words, stop), following + 128 * np.int64(words.shapes[last]))
            own[5] = mix(_word(words, stop), following + 128 * kind)
            own[6] = mix(_ending(words, stop, 2), following + 128 * kind)
            own[7] = mix(_ending(words, stop, 1), following + 128 * kind)
            own[9] = mix(_ending(words, stop, 3), following + 128 * kind)
            if stop + 1 < len(words.gaps) and words.gaps[stop + 1] < STOP:
                own[8] = mix(_word(words, stop + 1), following + 128 * kind)
        for place in range(CUES):
            if own[place]:
                own[place] = 1 + mix(own[place], place) % (CUE_SPACE - 1)
    return cues
