"""An open-addressing table of non-negative keys, for use inside kernels.

Numba's own dictionaries are several times slower. Values live in arrays beside the table.
"""

import numpy as np

from ukplink.util.compiled import Array, unchecked_kernel, unchecked_subroutine

EMPTY = -1


@unchecked_subroutine
def new_table(keys: int) -> Array:
    size = 16
    while size < 2 * keys + 2:
        size *= 2
    table = np.empty(size, np.int64)
    for slot in range(size):
        table[slot] = EMPTY
    return table


@unchecked_subroutine
def slot_of(table: Array, key: int) -> int:
    """Where `key` is, or the empty slot where it belongs."""
    mask = len(table) - 1
    slot = np.int64((np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(33)) & mask
    while table[slot] != key and table[slot] != EMPTY:
        slot = (slot + 1) & mask
    return slot  # type: ignore[return-value]


@unchecked_kernel
def factorize(keys: Array) -> tuple[Array, Array]:
    """Where each distinct key first occurs, and each key's number in that order."""
    table = new_table(len(keys))
    numbers = np.empty(len(table), np.int32)
    firsts, codes = np.empty(len(keys), np.int64), np.empty(len(keys), np.int64)
    count = 0
    for position in range(len(keys)):
        key = np.int64(keys[position]) & 0x7FFFFFFFFFFFFFFF
        slot = slot_of(table, key)  # type: ignore[arg-type]
        if table[slot] == EMPTY:
            table[slot], numbers[slot], firsts[count] = key, count, position
            count += 1
        codes[position] = numbers[slot]
    return firsts[:count], codes


@unchecked_kernel
def positions_among(known: Array, wanted: Array) -> Array:
    """Where each wanted key is among the known ones, or -1."""
    table = new_table(len(wanted))
    found, positions = new_table(len(wanted)), np.empty(len(wanted), np.int64)
    for place in range(len(wanted)):
        positions[place] = slot = slot_of(table, wanted[place])
        table[slot] = wanted[place] if wanted[place] >= 0 else table[slot]
    for position in range(len(known)):
        slot = slot_of(table, known[position])
        found[slot] = found[slot] if table[slot] == EMPTY else position
    for place in range(len(wanted)):
        positions[place] = found[positions[place]] if wanted[place] >= 0 else -1
    return positions
