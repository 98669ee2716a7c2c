"""63-bit hashes of text. They are stored in KBs, so they may never change."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from ukplink.util.compiled import Array, kernel, unchecked_subroutine

NO_LETTERS = np.uint64(0xCBF29CE484222325)  # the state in which `hash_letters` begins


def codepoints(texts: Sequence[str]) -> tuple[Array, Array]:
    """The characters of all texts end to end, and where each text begins."""
    offsets = np.fromiter(accumulate(map(len, texts), initial=0), np.int64, len(texts) + 1)
    encoded = "".join(texts).encode("utf-32-le", "surrogatepass")
    return np.frombuffer(bytearray(encoded), np.uint32), offsets  # writable, like other letters


@unchecked_subroutine
def mix(value: int, salt: int | np.int64) -> int:
    """Scramble two numbers into one (MurmurHash3's finaliser)."""
    state = np.uint64(value) ^ (np.uint64(salt) * np.uint64(0x9E3779B97F4A7C15))
    state = (state ^ (state >> np.uint64(33))) * np.uint64(0xFF51AFD7ED558CCD)
    state = (state ^ (state >> np.uint64(33))) * np.uint64(0xC4CEB9FE1A85EC53)
    return np.int64((state ^ (state >> np.uint64(33))) >> np.uint64(1))  # type: ignore[return-value]


@kernel
def mix_all(values: Array, salt: int) -> Array:
    mixed = np.empty(len(values), np.int64)
    for index in range(len(values)):
        mixed[index] = mix(values[index], salt)
    return mixed


@unchecked_subroutine
def with_letter(state: np.uint64, letter: int) -> np.uint64:
    return (state ^ np.uint64(letter)) * np.uint64(0x100000001B3)


@unchecked_subroutine
def hash_letters(letters: Array) -> int:
    """FNV-1a over code points, scrambled so that its top bits are uniform."""
    state = NO_LETTERS
    for place in range(len(letters)):
        state = with_letter(state, letters[place])
    return mix(state, 0)  # type: ignore[arg-type]


@kernel
def hash_spans(letters: Array, starts: Array, ends: Array) -> Array:
    hashes = np.empty(len(starts), np.int64)
    for index in range(len(starts)):
        hashes[index] = hash_letters(letters[starts[index] : ends[index]])
    return hashes


def hash_texts(texts: Sequence[str]) -> Array:
    """A hash of each text exactly as it is written."""
    characters, offsets = codepoints(texts)
    return hash_spans(characters, offsets[:-1], offsets[1:])
