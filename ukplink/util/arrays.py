"""The three shapes that everything in a KB has: rows of numbers, strings, and a hash index."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ukplink.util.compiled import Array, kernel
from ukplink.util.processor import AHEAD, lowest_bit, prefetch

NO_NUMBERS = np.zeros(0, np.int64)


class Rows(NamedTuple):
    """Chosen rows of a table: row `i` is `values[starts[i]:ends[i]]`."""

    starts: Array
    ends: Array
    values: Array

    def positions(self) -> tuple[Array, Array]:
        """For all rows end to end: which row each value is from, and where it is in `values`."""
        return expand_ranges(self.starts, self.ends)


@kernel
def expand_ranges(starts: Array, ends: Array) -> tuple[Array, Array]:
    size = 0
    for row in range(len(starts)):
        size += max(ends[row] - starts[row], 0)
    owners, positions = np.empty(size, np.int64), np.empty(size, np.int64)
    filled = 0
    for row in range(len(starts)):
        for position in range(starts[row], ends[row]):
            owners[filled], positions[filled] = row, position
            filled += 1
    return owners, positions


def offsets_of(owners: Array, rows: int) -> Array:
    """Where each row begins, given the row of each value in ascending order."""
    offsets = np.zeros(rows + 1, np.int64)
    np.add.accumulate(np.bincount(owners, minlength=rows), out=offsets[1:])
    return offsets


@dataclass(frozen=True)
class Ragged:
    """Rows of different lengths, in compressed sparse row form."""

    offsets: Array
    values: Array

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def rows(self, ids: Array) -> Rows:
        """An id that the table does not have, such as -1, gives an empty row."""
        starts, ends = _bounds(self.offsets, ids.astype(np.int64, copy=False))
        return Rows(starts, ends, self.values)


@kernel
def _bounds(offsets: Array, ids: Array) -> tuple[Array, Array]:
    starts, ends = np.empty(len(ids), np.int64), np.empty(len(ids), np.int64)
    for place in range(len(ids)):
        known = 0 <= ids[place] < len(offsets) - 1
        row = ids[place] if known else 0
        starts[place], ends[place] = offsets[row], offsets[row + known]
    return starts, ends


@kernel
def _join_rows(starts: Array, ends: Array, values: Array) -> Array:
    """With a zero behind each row, and a space in place of a zero within one."""
    size = len(starts)
    for row in range(len(starts)):
        size += max(ends[row] - starts[row], 0)
    joined, size = np.empty(size, values.dtype), 0
    for row in range(len(starts)):
        prefetch(values, starts[min(row + AHEAD, len(starts) - 1)])
        for position in range(starts[row], ends[row]):
            joined[size] = values[position] if values[position] else 0x20
            size += 1
        joined[size] = 0
        size += 1
    return joined


def decode_rows(rows: Rows, encoding: str = "utf-8") -> list[str]:
    return _join_rows(*rows).tobytes().decode(encoding).split("\0")[:-1]


class HashIndex(NamedTuple):
    """Sorted 63-bit hashes. Their top bits lead to a small bucket, so a look-up is O(1)."""

    keys: Array
    buckets: Array

    def find(self, keys: Array) -> Array:
        """The position of each key, or -1."""
        return _find_all(self.keys, self.buckets, keys)


def bucket_bits(keys: int) -> int:
    return max(1, keys.bit_length() - 2)


def hash_index(sorted_keys: Array) -> HashIndex:
    bits = bucket_bits(len(sorted_keys))
    buckets = offsets_of(sorted_keys >> (63 - bits), 1 << bits)
    return HashIndex(sorted_keys, buckets.astype(np.uint32))


@kernel
def _find_all(known: Array, buckets: Array, keys: Array) -> Array:
    shift = 63 - lowest_bit(len(buckets) - 1)
    found = np.empty(len(keys), np.int64)
    for place in range(len(keys)):
        prefetch(buckets, keys[min(place + 2 * AHEAD, len(keys) - 1)] >> shift)
        prefetch(known, buckets[max(keys[min(place + AHEAD, len(keys) - 1)], 0) >> shift])
        bucket, found[place] = max(keys[place], 0) >> shift, -1
        for position in range(np.int64(buckets[bucket]), np.int64(buckets[bucket + 1])):
            if known[position] == keys[place]:
                found[place] = position
                break
    return found


def take(values: Array, positions: Array, missing: float) -> Array:
    """`values[positions]`, with `missing` where the position is -1."""
    if not len(values):
        return np.full((len(positions), *values.shape[1:]), missing, values.dtype)
    taken = values[positions]
    taken[positions < 0] = missing
    return taken


# NumPy's own functions for the rest take many times longer than a short text's arrays need.


def places_of(holds: Array) -> Array:
    return holds.nonzero()[0]


def marked(places: Array, size: int) -> Array:
    """A mask that holds at these places."""
    mask = np.zeros(size, bool)
    mask[places] = True
    return mask


def shifted(values: Array, steps: int, beyond: float = 0) -> Array:
    """For each place, the value so many steps further on, or `beyond` where there is none."""
    result, kept = np.empty_like(values), max(len(values) - abs(steps), 0)
    if steps > 0:
        result[:kept], result[kept:] = values[steps:], beyond
    else:
        result[-steps:], result[:-steps] = values[:kept], beyond
    return result


def distinct(values: Array) -> Array:
    """In ascending order. No value may be negative."""
    values = values.copy()
    values.sort()
    return values[values != shifted(values, -1, -1)]


def known_or(values: Array, unknown: float) -> Array:
    """With `unknown` in place of NaN."""
    return np.where(values == values, values, unknown)


@dataclass(frozen=True)
class HashMap:
    """Hashes to numbers."""

    index: HashIndex
    values: Array

    @classmethod
    def of(cls, keys: Array, values: Array) -> "HashMap":
        """Where a key repeats, its first value counts."""
        distinct, first = np.unique(keys, return_index=True)
        return cls(hash_index(distinct), values[first])

    def get(self, keys: Array) -> Array:
        """The value of each key, or -1."""
        return take(self.values, self.index.find(keys), -1)
