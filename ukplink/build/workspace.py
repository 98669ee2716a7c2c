"""What the indexing steps share: the shards, scratch space, and the KB being written."""

import shutil
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal, Self, TypeVar

import numpy as np
import pyarrow as pa

from ukplink.build.budget import MB, IndexShare
from ukplink.build.extract import Conventions
from ukplink.build.partitions import Partitions
from ukplink.build.shard_files import read_table
from ukplink.kb.storage import ArrayFolder
from ukplink.util.compiled import Array
from ukplink.util.workers import in_order

Kind = Literal["dump", "pages", "page_props", "crosswikis", "tac"]
Columns = dict[str, Array]
Item = TypeVar("Item")
Result = TypeVar("Result")
BATCH_ROWS = 1 << 17
_SHARDS_PER_PARTITION, _PARTITIONS = 12, (16, 1024)
_FILED_AT_ONCE, _MOST_FILED = 12, 200 * MB


def columns_of(table: pa.Table | pa.RecordBatch) -> Columns:
    return {name: table[name].to_numpy(zero_copy_only=False) for name in table.column_names}


def blocks_of(values: Array, size: int | None = None) -> list[Array]:
    """Consecutive pieces of an array; at least one, which may be empty."""
    return np.split(values, range(size or BATCH_ROWS, len(values), size or BATCH_ROWS))


def _hash_shares(keys: Array) -> Array:
    return (keys >> 47) / 2**16


def _entity_shares(entities: int, keys: Array) -> Array:
    """The first entities are the best known, and have the most rows."""
    return np.sqrt((keys >> 32) / entities)


@dataclass(frozen=True)
class Shard:
    """The tables of one chunk. Its pages are the rows `first_row` to `stop_row` of all pages."""

    folder: Path
    kind: Kind
    dictionary: int
    first_row: int
    stop_row: int

    @property
    def is_primary(self) -> bool:
        return self.dictionary == 0 and self.kind in ("dump", "pages")

    def table(self, name: str, columns: Sequence[str] | None = None) -> pa.Table:
        return read_table(self.folder, name, columns)


class Workspace:
    def __init__(
        self,
        shards: Sequence[Shard],
        dictionaries: Sequence[str],
        conventions: Conventions,
        out: Path,
        scratch: Path,
    ) -> None:
        scratch.mkdir(parents=True)
        # The rows of `page_props` only describe pages, and have no place among them.
        self.shards = [shard for shard in shards if shard.kind != "page_props"]
        self.page_props = [shard for shard in shards if shard.kind == "page_props"]
        self.dictionaries = dictionaries
        self.conventions = conventions
        self.options = conventions.options
        self.out = ArrayFolder(out)
        self.scratch = ArrayFolder(scratch)
        self.limit(IndexShare(1, 0))
        self.of_thread = threading.local()  # its `shard_done` moves the progress bar on
        self.stopped = threading.Event()  # ends the work of other threads
        self._filed: dict[str, Partitions] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self.scratch.path)

    def limit(self, share: IndexShare) -> None:
        self.jobs, self.spare_memory = share.threads, share.spare_memory

    @property
    def entity_count(self) -> int:
        return len(self.out.array("entity.flags"))

    @property
    def page_count(self) -> int:
        return self.shards[-1].stop_row

    def discard(self, name: str) -> None:
        """Frees the disk of the scratch files called NAME-anything."""
        for path in self.scratch.path.glob(f"{name}-*"):
            path.unlink()

    def each(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Results in order. Threads suffice: Arrow, NumPy and our kernels release the GIL."""
        with ThreadPoolExecutor(self.jobs) as pool:
            tasks = ((work, (item,), dict[str, object]()) for item in items)
            for result in in_order(pool.submit, lambda: 2 * self.jobs - 1, tasks):
                if self.stopped.is_set():
                    raise CancelledError
                yield result

    def each_shard(self, work: Callable[[Shard], Result]) -> Iterator[Result]:
        for result in self.each(work, self.shards):
            getattr(self.of_thread, "shard_done", lambda: None)()
            yield result

    def file(self, name: str, rows: pa.Table, *, by_entity: bool = False) -> None:
        """Adds rows for `each_partition`, from one thread at a time.

        Their "key" is a hash or, `by_entity`, has an entity's number above its low 32 bits.
        """
        if name not in self._filed:
            count = int(np.clip(len(self.shards) // _SHARDS_PER_PARTITION, *_PARTITIONS))
            shares = partial(_entity_shares, self.entity_count) if by_entity else _hash_shares
            room = min(self.spare_memory // _FILED_AT_ONCE, _MOST_FILED)
            self._filed[name] = Partitions(self.scratch.path / name, count, shares, room)
        self._filed[name].add(rows)

    def each_partition(self, name: str, work: Callable[[pa.Table], Result]) -> Iterator[Result]:
        """Uses up the filed rows, by ascending ranges of keys. No entity is in two ranges."""
        readers = self._filed.pop(name).readers() if name in self._filed else []
        return self.each(lambda read: work(read()), readers)


def rank_in_run(offsets: Array) -> Array:
    """By row: its place within its run."""
    return np.arange(offsets[-1]) - np.repeat(offsets[:-1], np.diff(offsets))


def pair_keys(high: Array, low: Array | int) -> Array:
    """Numbers that sort by `high`, and then by `low`."""
    return high.astype(np.int64) << 32 | low


def offsets_from_sizes(sizes: Array) -> Array:
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])
