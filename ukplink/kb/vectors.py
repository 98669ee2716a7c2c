"""Topic vectors. Entities' are stored as unit vectors in signed bytes."""

import math

import numpy as np

from ukplink.util.compiled import Array, kernel, unchecked_kernel, unchecked_subroutine
from ukplink.util.processor import AHEAD, prefetch

# A stored vector is scaled to this length. That fits in bytes, since no single component of a
# real vector makes up most of its length.
STORED_LENGTH = 200


@unchecked_subroutine
def dot(left: Array, right: Array) -> float:
    total = np.float32(0)
    for column in range(min(len(left), len(right))):
        total += np.float32(left[column]) * np.float32(right[column])
    return total  # type: ignore[return-value]


@unchecked_kernel
def unit_rows(vectors: Array) -> Array:
    """Rows scaled to length one; a row of zeros stays as it is."""
    units = np.empty(vectors.shape, np.float32)
    for row in range(len(vectors)):
        scale = np.float32(1 / (math.sqrt(dot(vectors[row], vectors[row])) + 1e-12))
        for column in range(vectors.shape[1]):
            units[row, column] = vectors[row, column] * scale
    return units


@kernel
def row_dots(left: Array, left_rows: Array, right: Array, right_rows: Array) -> Array:
    dots = np.empty(len(left_rows), np.float32)
    for index in range(len(dots)):
        coming = left[left_rows[min(index + AHEAD, len(dots) - 1)]]
        prefetch(coming, 0)
        prefetch(coming, len(coming) - 1)
        dots[index] = dot(left[left_rows[index]], right[right_rows[index]])
    return dots


def quantise(vectors: Array) -> Array:
    units = unit_rows(vectors)
    units *= STORED_LENGTH
    return np.rint(units, out=units).clip(-127, 127, out=units).astype(np.int8)
