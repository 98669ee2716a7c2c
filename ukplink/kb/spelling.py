"""The "did you mean" index.

One edit leaves either the first or the second half of a name as it was. So each name is filed
under both halves, and a misspelling looks up the halves of each length that it could stem from.
"""

import numpy as np

from ukplink.text.hashing import hash_letters, mix
from ukplink.util.arrays import Ragged, Rows, expand_ranges
from ukplink.util.compiled import Array, kernel, subroutine
from ukplink.util.processor import AHEAD, prefetch

MIN_LETTERS, MAX_LETTERS = 5, 40
MAX_FILED = 300  # names compared for one half of a spelling
_PROBES = 7
NAME_BITS = 32
NAME_MASK = (1 << NAME_BITS) - 1


@subroutine
def _half_key(half: Array, length: int, side: int) -> int:
    return mix(hash_letters(half), 2 * length + side) >> NAME_BITS << NAME_BITS


@kernel
def filing_keys(letters: Array, offsets: Array, first_name: int) -> Array:
    """Index entries for consecutive names: a half's hash above, the name's number below."""
    keys = np.empty(2 * len(offsets), np.int64)
    count = 0
    for index in range(len(offsets) - 1):
        name = letters[offsets[index] : offsets[index + 1]]
        if MIN_LETTERS <= len(name) <= MAX_LETTERS:
            middle = len(name) // 2
            keys[count] = _half_key(name[:middle], len(name), 0) | (first_name + index)
            keys[count + 1] = _half_key(name[middle:], len(name), 1) | (first_name + index)
            count += 2
    return keys[:count]


@subroutine
def _first_from(filed: Array, key: int) -> int:
    """Hashes are spread evenly, so a few guesses come closer than many halvings would."""
    low, high, guess, distance = 0, len(filed), 0, key
    for _ in range(4 * (len(filed) > 0)):
        guess = min(max(guess + int(distance / 2.0**63 * len(filed)), 0), len(filed) - 1)
        distance = key - filed[guess]
    reach = 4
    while low < high:
        if filed[guess] < key:
            low, guess = guess + 1, min(guess + reach, (guess + 1 + high) // 2)
        else:
            high, guess = guess, max(guess - reach, (low + guess) // 2)
        reach = min(2 * reach, len(filed))
    return low


@kernel
def _filed_ranges(filed: Array, offsets: Array, letters: Array) -> tuple[Array, Array]:
    """For each spelling, the seven halves that a name one edit away must be filed under."""
    size = _PROBES * (len(offsets) - 1)
    starts, ends = np.empty(size, np.int64), np.empty(size, np.int64)
    for probe in range(size):
        name, kind = (
            letters[offsets[probe // _PROBES] : offsets[probe // _PROBES + 1]],
            probe % _PROBES,
        )
        starts[probe] = ends[probe] = 0
        if not MIN_LETTERS <= len(name) <= MAX_LETTERS:
            continue
        length, side = len(name) - 1 + (kind // 2 if kind < 6 else 1), kind % 2
        middle = length // 2
        half = name[len(name) - (length - middle) :] if side else name[:middle]
        if kind == 6:  # swapping the two middle letters is the one edit that touches both halves
            half = np.empty(middle, letters.dtype)
            for place in range(middle):
                half[place] = name[place + (place == middle - 1)]
        key = _half_key(half, length, side)
        start = end = _first_from(filed, key)
        while end < min(start + MAX_FILED, len(filed)) and filed[end] <= key | NAME_MASK:
            end += 1
        starts[probe], ends[probe] = start, end
    return starts, ends


@kernel
def _may_be_near(known: Rows, owners: Array, offsets: Array, letters: Array) -> Array:
    """Whether two spellings agree but for two letters in a row. Only ASCII is looked into."""
    starts, ends, octets = known
    is_near = np.empty(len(owners), np.bool_)
    for pair in range(len(owners)):
        prefetch(octets, starts[min(pair + AHEAD, len(starts) - 1)])
        start, end = starts[pair], ends[pair]
        first, stop = offsets[owners[pair]], offsets[owners[pair] + 1]
        while start < end and first < stop and octets[start] == letters[first] < 128:
            start, first = start + 1, first + 1
        while start < end and first < stop and octets[end - 1] == letters[stop - 1] < 128:
            end, stop = end - 1, stop - 1
        is_near[pair] = stop - first <= 2 or max(letters[first], letters[stop - 1]) >= 128
    return is_near


def near_names(filed: Array, known: Ragged, spellings: Ragged) -> tuple[Array, Array]:
    """Pairs of a spelling and the number of a name, among which are all that are one edit apart."""
    probes, positions = expand_ranges(*_filed_ranges(filed, spellings.offsets, spellings.values))
    owners, names = probes // _PROBES, filed[positions] & NAME_MASK
    is_near = _may_be_near(known.rows(names), owners, spellings.offsets, spellings.values)
    return owners[is_near], names[is_near]
