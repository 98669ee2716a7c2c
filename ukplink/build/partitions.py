"""Sorts and groups more rows than memory holds, by filing them under ranges of their keys."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from ukplink.util.compiled import Array

BUFFER_BYTES = 16 << 20
_SPILLED_BYTES = 48 << 20  # at a time, once it is plain that not all rows fit in memory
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


class Partitions:
    """Rows with an integer "key". They go to disk once they take more than `room` bytes.

    `shares` maps keys, in their order and about evenly, to numbers from 0 to below 1.
    """

    def __init__(self, stem: Path, count: int, shares: Callable[[Array], Array], room: int) -> None:
        self._files = [Path(f"{stem}-{number}") for number in range(count)]
        self._pieces: list[list[pa.Table]] = [[] for _ in self._files]
        self._buffer: list[pa.Table] = []
        self._shares, self._room, self._buffered, self._held = shares, room, 0, 0

    def add(self, rows: pa.Table) -> None:
        if len(rows):
            self._buffer.append(rows)
            self._buffered += rows.get_total_buffer_size()
        if self._buffered > BUFFER_BYTES:
            self._divide()
        if self._held > self._room:
            self._spill()

    def _divide(self) -> None:
        rows = pa.concat_tables(self._buffer).combine_chunks()
        self._buffer, self._buffered, self._held = [], 0, self._held + rows.nbytes
        numbers = (self._shares(rows["key"].to_numpy()) * len(self._files)).astype(np.uint16)
        order = np.argsort(numbers, kind="stable")
        stops = np.cumsum(np.bincount(numbers))
        for pieces, chosen in zip(self._pieces, np.split(order, stops[:-1]), strict=False):
            if len(chosen):
                pieces.append(rows.take(chosen))

    def _spill(self) -> None:
        for path, pieces in zip(self._files, self._pieces, strict=True):
            if pieces:
                append_table(path, pa.concat_tables(pieces).combine_chunks())
                pieces.clear()
        self._held, self._room = 0, min(self._room, _SPILLED_BYTES)

    def readers(self) -> list[Callable[[], pa.Table]]:
        """Each gives a partition's rows in the order in which they came, and frees their room."""
        if self._buffer and (self._held or any(map(Path.exists, self._files))):
            self._divide()
        self._pieces[0] += self._buffer  # so few rows need no dividing
        parts = zip(self._files, self._pieces, strict=True)
        return [partial(_take, path, pieces) for path, pieces in parts if pieces or path.exists()]


def _take(path: Path, pieces: list[pa.Table]) -> pa.Table:
    rows = pa.concat_tables([load_table(path), *pieces] if path.exists() else pieces)
    pieces.clear()
    path.unlink(missing_ok=True)
    return rows.combine_chunks()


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
