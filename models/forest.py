"""Scores LightGBM's trees on many rows at once, after QuickScorer (Lucchese et al. 2015).

Each row keeps a bit for every leaf of a tree, left to right. Every split that sends the row
right clears the leaves on its left, and the lowest bit left is the row's leaf. That has no
branches, so the processor takes many rows in each instruction.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from ukplink.util.compiled import Array, unchecked_kernel
from ukplink.util.processor import instruction, lowest_bit, prefetch

MAX_LEAVES = 32
_BLOCK = 32  # rows
_DEFAULT_LEFT, _MISSING_IS_NAN = 2, 8
# A row goes right if its value times the sign is above the threshold, so NaN always goes left.
# A split that sends NaN the other way has its sides swapped, and the sign -1. The mask has the
# leaves that stay possible for a row that goes right.
_SPLIT = np.dtype([("column", "i4"), ("sign", "f4"), ("threshold", "f4"), ("mask", "u4")])


class Forest(NamedTuple):
    offsets: Array  # of each tree's splits
    splits: Array  # each `_SPLIT` as four integers
    leaves: Array  # by tree, from left to right
    classes: int
    width: int


def _fields(block: str) -> dict[str, str]:
    return dict(line.split("=", 1) for line in block.splitlines() if "=" in line)


def _lay_out(tree: dict[str, str], is_swapped: list[bool], leaves: Array) -> list[int]:
    """Fills in the tree's leaves, and returns its splits' masks."""
    lefts, rights, values = (
        tree[key].split() for key in ("left_child", "right_child", "leaf_value")
    )
    if len(values) > MAX_LEAVES:
        raise ValueError(f"a tree has more than {MAX_LEAVES} leaves")
    masks = [0] * len(lefts)

    def visit(node: int, bit: int) -> int:
        if node < 0:
            leaves[bit] = float(values[~node])
            return bit + 1
        sides = (rights[node], lefts[node]) if is_swapped[node] else (lefts[node], rights[node])
        middle = visit(int(sides[0]), bit)
        masks[node] = 2**32 - 1 - (2**middle - 2**bit)
        return visit(int(sides[1]), middle)

    visit(0 if lefts else -1, 0)
    return masks


def parse_forest(text: str) -> Forest:
    """From LightGBM's model text."""
    header, *trees = map(_fields, text.partition("end of trees")[0].split("\nTree="))
    offsets = np.cumsum([0, *(len(tree["left_child"].split()) for tree in trees)])
    columns, exact, decisions = (
        np.array(" ".join(tree[key] for tree in trees).split(), float)
        for key in ("split_feature", "threshold", "decision_type")
    )
    width = int(header["max_feature_idx"]) + 1
    if not offsets[-1] == len(columns) == len(exact) == len(decisions):
        raise ValueError("the trees are incomplete")
    if ((columns < 0) | (columns >= width)).any():
        raise ValueError("a tree splits on a column that the model lacks")
    # Rounding down keeps each comparison as LightGBM makes it in double precision.
    thresholds = exact.clip(-3e38, 3e38).astype(np.float32)
    thresholds = np.where(thresholds > exact, np.nextafter(thresholds, -np.inf), thresholds)
    flags = decisions.astype(np.int64)
    # A column that had no missing values in training reads one as zero.
    swapped = np.where(flags & _MISSING_IS_NAN, flags & _DEFAULT_LEFT == 0, exact < 0)
    splits, leaves = np.zeros(len(columns), _SPLIT), np.zeros((len(trees), MAX_LEAVES))
    splits["column"], splits["sign"] = columns, np.where(swapped, -1, 1)
    splits["threshold"] = np.where(swapped, -np.nextafter(thresholds, np.inf), thresholds)
    for tree, first, stop, own in zip(trees, offsets, offsets[1:], leaves, strict=False):
        splits["mask"][first:stop] = _lay_out(tree, swapped[first:stop].tolist(), own)
    classes = max(1, int(header["num_tree_per_iteration"]))
    return Forest(offsets, splits.view(np.int32), leaves, classes, width)


@instruction
def _descend(_: Any, block: Any, splits: Any, bits: Any, first: Any, stop: Any) -> Any:
    """Fills `bits` with the leaves that the splits `first` to `stop` leave each row of `block`.

    A plain loop would store the bits after each split. Here they stay in vector registers.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        of_block, of_splits, of_bits = (
            context.make_array(kind)(context, builder, array).data
            for kind, array in zip((block, splits, bits), arguments, strict=False)
        )
        number = ir.IntType(32)
        numbers, values = ir.VectorType(number, _BLOCK), ir.VectorType(ir.FloatType(), _BLOCK)

        def for_all_rows(field: Any, kind: Any) -> Any:
            one = builder.insert_element(numbers(None), field, number(0))
            return builder.bitcast(builder.shuffle_vector(one, one, numbers([0] * _BLOCK)), kind)

        left = cgutils.alloca_once_value(builder, numbers([-1] * _BLOCK))
        of_splits = builder.bitcast(of_splits, ir.ArrayType(number, 4).as_pointer())
        with cgutils.for_range(builder, arguments[4], start=arguments[3]) as loop:
            split = builder.load(builder.gep(of_splits, [loop.index]))
            column, sign, threshold, mask = (builder.extract_value(split, n) for n in range(4))
            address = builder.gep(builder.bitcast(of_block, values.as_pointer()), [column])
            signed = builder.fmul(builder.load(address, align=4), for_all_rows(sign, values))
            go_right = builder.fcmp_ordered(">", signed, for_all_rows(threshold, values))
            before = builder.load(left)
            after = builder.and_(before, for_all_rows(mask, numbers))
            builder.store(builder.select(go_right, after, before), left)
        builder.store(builder.load(left), builder.bitcast(of_bits, numbers.as_pointer()), align=4)

    return types.void(block, splits, bits, types.int64, types.int64), emit


@unchecked_kernel
def _score(
    offsets: Array, splits: Array, leaves: Array, columns: Array, block: Array, scores: Array
) -> None:
    bits, rows = np.empty(_BLOCK, np.uint32), columns.shape[1]
    for first in range(0, rows, _BLOCK):
        size = min(_BLOCK, rows - first)
        for column in range(len(columns)):
            values = columns[column, first:]
            prefetch(values, 2 * _BLOCK)
            prefetch(values, 2 * _BLOCK + 16)
            for row in range(size):
                block[column, row] = values[row]
        for outcome in range(len(scores)):
            sums = scores[outcome, first:]
            for tree in range(outcome, len(leaves), len(scores)):
                _descend(block, splits, bits, offsets[tree], offsets[tree + 1])
                for row in range(size):
                    sums[row] += leaves[tree, lowest_bit(bits[row]) & (MAX_LEAVES - 1)]


def forest_scores(forest: Forest, matrix: Array) -> Array:
    """A row of raw scores for each row, with a column for each class.

    A matrix that is stored column by column is read in place.
    """
    if matrix.shape[1] != forest.width:
        raise ValueError(f"the trees take {forest.width} columns, not {matrix.shape[1]}")
    block = np.zeros((forest.width, _BLOCK), np.float32)
    scores = np.zeros((forest.classes, len(matrix)))
    _score(*forest[:3], np.ascontiguousarray(matrix.T, np.float32), block, scores)
    return scores.T
