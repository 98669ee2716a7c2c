"""Operations on a column whose rows are divided into lists.

List `l` is the rows `offsets[l]` to `offsets[l + 1]`, and `owners` gives each row's list.
"""

import numpy as np

from ukplink.util.compiled import (
    Array,
    floats,
    int64,
    kernel,
    unchecked_kernel,
    unchecked_subroutine,
)
from ukplink.util.processor import AHEAD, prefetch


def sizes_of(offsets: Array) -> Array:
    return offsets[1:] - offsets[:-1]


def owners_of(offsets: Array) -> Array:
    return np.arange(len(offsets) - 1).repeat(offsets[1:] - offsets[:-1])


def sums_by(owners: Array, values: Array, lists: int) -> Array:
    return np.bincount(owners, values, lists).astype(np.float64, copy=False)


def shares(values: Array, owners: Array, floor: float = 1e-12) -> Array:
    """Each value over its list's sum, or over `floor` if that is larger."""
    return values / np.maximum(np.bincount(owners, values), floor)[owners]


@kernel
def _best_rows(values: Array, offsets: Array) -> Array:
    best = np.empty(len(offsets) - 1, np.int64)
    for owner in range(len(best)):
        best[owner] = -1
        for row in range(offsets[owner], offsets[owner + 1]):
            if best[owner] < 0 or values[row] > values[best[owner]]:
                best[owner] = row
    return best


def best_rows(values: Array, offsets: Array) -> Array:
    """Each list's highest row, the first of equals; -1 for an empty list."""
    return _best_rows(floats(values), offsets)


@kernel
def turn_into_margins(table: Array, columns: Array, offsets: Array) -> None:
    """Does what `margins` does to each of these `table[column]`, in place."""
    for place in range(len(columns)):
        column = columns[place]
        for owner in range(len(offsets) - 1):
            best = second = np.float32(-np.inf)
            for row in range(offsets[owner], offsets[owner + 1]):
                value = table[column, row]
                lesser = best if value > best else value
                second = lesser if lesser > second else second
                best = value if value > best else best
            for row in range(offsets[owner], offsets[owner + 1]):
                other = second if table[column, row] == best else best
                table[column, row] -= other if other > -np.inf else np.float32(np.nan)


def margins(values: Array, offsets: Array) -> Array:
    """Each value less the best other value of its list; NaN where there is none."""
    table = values.astype(np.float32)[None]
    turn_into_margins(table, np.zeros(1, np.int64), offsets)
    return table[0]


@unchecked_kernel
def _ranks(values: Array, offsets: Array, limits: Array) -> Array:
    """A heap holds a list's best rows so far, with the worst of them on top."""
    result, heap = np.empty(len(values), np.int64), np.empty(len(values), np.int64)
    for owner in range(len(offsets) - 1):
        first, stop = offsets[owner], offsets[owner + 1]
        limit = size = min(limits[owner], stop - first)
        for place in range(size - 1, -1, -1):
            _sink(values, heap, size, place, first + place)
        for row in range(first + size, stop):
            result[row] = limit
            if size and values[row] > values[heap[0]]:
                result[heap[0]] = limit
                _sink(values, heap, size, int64(0), row)
        while size:
            size -= 1
            result[heap[0]] = size
            _sink(values, heap, size, int64(0), heap[size])
    return result


@unchecked_subroutine
def _sink(values: Array, heap: Array, size: int, place: int, row: int) -> None:
    while 2 * place + 1 < size:
        child = 2 * place + 1
        left, right = heap[child], heap[child + (child + 1 < size)]
        child += (values[right] < values[left]) | ((values[right] == values[left]) & (right > left))
        worst = heap[child]
        if values[row] < values[worst] or (values[row] == values[worst] and row > worst):
            break
        heap[place], place = worst, child
    heap[place] = row


def ranks(values: Array, offsets: Array, limits: Array | None = None) -> Array:
    """0 for each list's highest value, 1 for the next, and so on; equals keep their order.

    With `limits`, by list, the ranks count only up to those, which is quicker.
    """
    offsets = offsets.astype(np.int64, copy=False)
    return _ranks(floats(values), offsets, sizes_of(offsets) if limits is None else limits)


def order_within(values: Array, offsets: Array) -> Array:
    """The rows with each list's sorted from high to low, equals keeping their order."""
    order = np.empty(len(values), np.int64)
    order[ranks(values, offsets) + offsets[:-1].repeat(sizes_of(offsets))] = np.arange(len(values))
    return order


def softmax(scores: Array, offsets: Array) -> Array:
    owners = owners_of(offsets)
    return shares(np.exp(scores - scores[best_rows(scores, offsets)[owners]]), owners)


@kernel
def _row_sums_by(owners: Array, weights: Array, table: Array, rows: Array, sums: Array) -> None:
    for index in range(len(owners)):
        prefetch(table, rows[min(index + AHEAD, len(rows) - 1)])
        if rows[index] >= 0:
            _add_scaled(sums[owners[index]], table[rows[index]], np.float32(weights[index]))


@unchecked_subroutine
def _add_scaled(total: Array, row: Array, weight: np.float32) -> None:
    for column in range(len(total)):
        total[column] += weight * row[column]


def row_sums_by(owners: Array, weights: Array, table: Array, rows: Array, lists: int) -> Array:
    """For each list, the weighted sum of its `rows` of `table`. A row of -1 adds nothing."""
    sums = np.zeros((lists, table.shape[1]), np.float32)
    _row_sums_by(owners, floats(weights), table, rows.astype(np.int64, copy=False), sums)
    return sums
