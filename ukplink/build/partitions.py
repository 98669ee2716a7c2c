"""Sorts and groups more rows than memory holds, by filing them under ranges of their keys."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from ukplink.util.compiled import Array

BUFFER_BYTES = 32 << 20
_COMPRESSED = pa.ipc.IpcWriteOptions(compression=pa.Codec("zstd", 1), use_threads=False)
_ONE_THREAD = pa.ipc.IpcReadOptions(use_threads=False)
LOW_BITS = (1 << 32) - 1


def append_table(path: Path, table: pa.Table) -> None:
    with (
        pa.OSFile(str(path), "a") as file,
        pa.ipc.new_stream(file, table.schema, options=_COMPRESSED) as stream,
    ):
        stream.write_table(table)


def load_table(path: Path) -> pa.Table:
    """All that was appended to the file."""
    pieces = []
    with pa.OSFile(str(path)) as file:
        while file.tell() < file.size():
            pieces.append(pa.ipc.open_stream(file, options=_ONE_THREAD).read_all())
    return pa.concat_tables(pieces)


def _take_file(path: Path) -> pa.Table:
    table = load_table(path).combine_chunks()
    path.unlink()
    return table


class Partitions:
    """Rows with an integer "key". `bounds` are the keys at which a new partition begins."""

    def __init__(self, stem: Path, bounds: Array) -> None:
        self._files = [Path(f"{stem}-{number}") for number in range(len(bounds) + 1)]
        self._bounds, self._buffer, self._bytes = bounds, list[pa.Table](), 0

    def add(self, rows: pa.Table) -> None:
        if len(rows):
            self._buffer.append(rows)
            self._bytes += rows.nbytes
        if self._bytes > BUFFER_BYTES:
            self._spill()

    def _buffered(self) -> pa.Table:
        rows, self._buffer, self._bytes = pa.concat_tables(self._buffer), [], 0
        return rows.combine_chunks()

    def _spill(self) -> None:
        rows = self._buffered()
        numbers = np.searchsorted(self._bounds, rows["key"].to_numpy(), "right").astype(np.uint16)
        order = np.argsort(numbers, kind="stable")
        pieces = np.split(order, np.cumsum(np.bincount(numbers))[:-1])
        for path, piece in zip(self._files, pieces, strict=False):
            if len(piece):
                append_table(path, rows.take(piece))

    def readers(self) -> list[Callable[[], pa.Table]]:
        """Each gives a partition's rows in the order in which they came, and frees their disk."""
        if not any(map(Path.exists, self._files)):
            return [self._buffered] if self._buffer else []
        if self._buffer:
            self._spill()
        return [partial(_take_file, path) for path in self._files if path.exists()]


def run_offsets(values: Array) -> Array:
    """Where each run of equal values begins, and where the last ends."""
    changes = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=changes[1:-1])
    return np.flatnonzero(changes)


def sorted_runs(keys: Array, ties: Array | None = None) -> tuple[Array, Array]:
    """The order that sorts the keys, and the offsets of its runs of equal ones.

    Those are ordered by `ties` (32 bits), or else stay as they came. Two of NumPy's vectorised
    sorts are several times as fast as its stable one.
    """
    order = np.argsort(keys)
    offsets = run_offsets(keys[order])
    if len(offsets) <= len(keys):
        runs = np.repeat(np.arange(len(offsets) - 1) << 32, np.diff(offsets))
        if ties is None:
            return np.sort(runs | order) & LOW_BITS, offsets
        order = order[np.argsort(runs | ties[order])]
    return order, offsets
