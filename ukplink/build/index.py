"""Index: writes a KB's tables in turn, from shards or from a pack."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any

import pyarrow as pa

from ukplink.build.budget import MB
from ukplink.kb.tables.table import Counts, Indexing, Table
from ukplink.util.progress import Report

# No table keeps all cores busy throughout, so two are written at once. For large sources that
# gains little, and their scratch files would lie on disk together.
_MEMORY_FOR_TWO, _SHARDS_FOR_TWO = 1000 * MB, 500
_REPORT_SECONDS = 0.2


def write_tables(
    work: Indexing,
    tables: Sequence[Table],
    write: Callable[[Table, Indexing], Counts],
    report: Report,
) -> dict[str, Any]:
    """Calls `write` for each table once those that it needs are done. Returns manifest entries.

    Scratch files that are named after a table go once no other table needs that one.
    """
    waiting = [table for table in tables if table.is_wanted(work.options)]
    has_room = work.spare_memory >= _MEMORY_FOR_TWO and len(work.shards) <= _SHARDS_FOR_TWO
    tables, lanes = list(waiting), min(work.jobs, 1 + has_room)
    running: dict[Future[Counts], Table] = {}
    results: dict[str, Counts] = {}
    shares = dict.fromkeys(tables, 0.0)  # of each table's work, what is done

    def run(table: Table) -> Counts:
        def advance() -> None:
            shares[table] += (1 - shares[table]) / len(work.shards)  # some pass over them often

        work.of_thread.shard_done = advance
        return write(table, work)

    with ThreadPoolExecutor(lanes) as pool:
        try:
            while waiting or running:
                ready = [table for table in waiting if results.keys() >= set(table.needs)]
                for table in ready[: lanes - len(running)]:
                    waiting.remove(table)
                    running[pool.submit(run, table)] = table
                for finished in wait(running, _REPORT_SECONDS, FIRST_COMPLETED).done:
                    table = running.pop(finished)
                    results[table.name], shares[table] = finished.result(), 1
                    needed = {name for left in (*waiting, *running.values()) for name in left.needs}
                    for name in results.keys() - needed:
                        work.discard(name)
                    pa.default_memory_pool().release_unused()
                done = sum(table.effort * share for table, share in shares.items())
                report("Indexing", 100 * done / sum(table.effort for table in tables), 100)
        except BaseException:
            work.stopped.set()
            raise
    counts = {k: v for table in tables for k, v in (results[table.name] or {}).items()}
    return {
        "tables": {table.name: table.version for table in tables},
        "counts": dict(sorted(counts.items())),
        **({"options": dict(work.options)} if work.options else {}),
    }
