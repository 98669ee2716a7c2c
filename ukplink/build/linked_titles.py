"""The titles that pages link to, with how often they are linked."""

from collections.abc import Callable, Iterator

import pyarrow as pa

from ukplink.build.partitions import append_table, load_table
from ukplink.build.workspace import Result, Workspace

_COLUMNS = ["hash", "title", "count"]


def _merged(rows: pa.Table) -> pa.Table:
    groups = rows.group_by("key", use_threads=False).aggregate([("title", "min"), ("count", "sum")])
    return groups.select(["key", "title_min", "count_sum"]).rename_columns(_COLUMNS)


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
