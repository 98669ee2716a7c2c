"""The titles that pages link to, with how often they are linked."""

from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa

from ukplink.build.partitions import append_table, load_table, sorted_runs
from ukplink.build.strings import ragged_strings
from ukplink.build.workspace import Result, Workspace


def _merged(rows: pa.Table) -> pa.Table:
    """Titles with one hash differ at most in their first letter's case. The capital is kept."""
    keys, titles = rows["key"].to_numpy(), ragged_strings(rows["title"])
    starts = np.append(titles.values, np.zeros(4, np.uint8))[
        titles.offsets[:-1, None] + np.arange(4)
    ]
    order, offsets = sorted_runs(keys, starts.view(">u4").ravel())
    counts = np.add.reduceat(rows["count"].to_numpy()[order], offsets[:-1], dtype=np.float64)
    firsts = order[offsets[:-1]]
    return pa.table({"hash": keys[firsts], "title": rows["title"].take(firsts), "count": counts})


def merge_linked_titles(work: Workspace) -> int:
    """For red links, whose titles are needed several times. Returns how many titles there are."""
    for targets in work.each_shard(lambda shard: shard.table("targets")):
        work.file("targets", targets.rename_columns({"hash": "key"}))
    count = 0
    for titles in work.each_partition("targets", _merged):
        append_table(work.scratch.path / f"linked-{count}", titles)
        count += len(titles)
    return count


def each_linked(work: Workspace, read: Callable[[pa.Table], Result]) -> Iterator[Result]:
    """Reads blocks of "hash", "title" and "count". Unless they were merged, titles repeat."""
    if merged := sorted(work.scratch.path.glob("linked-*")):
        return work.each(lambda path: read(load_table(path)), merged)
    return work.each_shard(lambda shard: read(shard.table("targets")))
