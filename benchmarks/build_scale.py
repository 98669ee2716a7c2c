"""Indexing generated shards of English Wikipedia's size, and then opening that KB.

It needs about 25 GB of disk. $UKPLINK_SCALE sets a share of that size, such as 0.05.
"""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.build_disk import FolderWatcher
from benchmarks.generated_shards import CONVENTIONS, InventedWikipedia
from benchmarks.harness import BenchmarkError, Context, Row, at_most, measure_command
from ukplink.build.budget import Resources
from ukplink.build.builder import index_shards
from ukplink.build.disk import bytes_in
from ukplink.build.plan import Plan, Source
from ukplink.build.shards import describe_shards
from ukplink.build.sources.records import Site
from ukplink.kb.knowledge_base import KnowledgeBase

SLOW = True
ENTITIES, NAMES, LINKS = 7_000_000, 20_000_000, 150_000_000
CORES, MEMORY_GB = 2, 4
REPEATS = 5

_LINK = """
import sys, ukplink
kb, model, *names = sys.argv[1:]
text = "{} met {} in {} on Friday.".format(*names)
spans = [(text.index(name), text.index(name) + len(name)) for name in names]
linked = ukplink.Linker.load(kb, model).link(text, spans)
print(sum(link.title is not None for link in linked.links))
"""


def index(shards: Path, out: Path) -> None:
    source = Source("dump", shards, "wikipedia")
    planned = [(source, folder) for folder in sorted(shards.glob("[0-9]*"))]
    plan = Plan([], [source.label], Site(), CONVENTIONS)
    resources = Resources.of(CORES, f"{MEMORY_GB}GB")
    index_shards(plan, describe_shards(planned, plan.dictionaries), out, resources)


def opening_rows(context: Context, kb: Path, names: list[str]) -> Iterator[Row]:
    def link(kb: Path, names: list[str]) -> tuple[float, float]:
        usage = measure_command([sys.executable, "-c", _LINK, kb, context.news_model, *names])
        if not int(usage.stdout):
            raise BenchmarkError(f"none of {names} was linked in {kb}")
        return usage.wall_seconds, usage.cpu_seconds

    real = ["Bill Clinton", "Boris Yeltsin", "New York"]
    runs = [(*link(kb, names), *link(context.sample_kb, real)) for _ in range(REPEATS)]
    wall, cpu, sample_wall, sample_cpu = map(min, zip(*runs, strict=True))
    yield Row("start, open and link a sentence (s)", wall, sample_wall, note="the sample KB")
    yield Row("the same, CPU time (s)", cpu, sample_cpu)
    yield Row("the same, over the sample KB's", wall / sample_wall, target=at_most(1.5))


def run(context: Context) -> Iterator[Row]:
    scale = float(os.environ.get("UKPLINK_SCALE", "1"))
    wiki = InventedWikipedia(*(int(scale * size) for size in (ENTITIES, NAMES, LINKS)))
    with tempfile.TemporaryDirectory(dir=context.work) as scratch:
        shards, kb = Path(scratch, "shards"), Path(scratch, "kb")
        wiki.write(shards)
        with FolderWatcher(Path(scratch), seconds=max(0.1, 5 * scale)) as disk:
            usage = measure_command(
                [sys.executable, "-m", __name__, shards, kb], cwd=Path(__file__).parents[1]
            )
        counts = KnowledgeBase.open(kb).counts
        size = ", ".join(f"{counts[name]:,} {name}" for name in ("entities", "names", "links"))
        yield Row("indexing (s)", usage.wall_seconds, note=size)
        yield Row("indexing, CPU time (s)", usage.cpu_seconds)
        yield Row("peak memory (GB)", usage.peak_bytes / 1e9, target=at_most(MEMORY_GB))
        yield Row(
            "peak disk (GB)", disk.peak / 1e9, note=f"{bytes_in(shards) / 1e9:.1f} GB are shards"
        )
        yield Row("size of the KB (GB)", bytes_in(kb) / 1e9)
        yield from opening_rows(context, kb, wiki.best_known(3))


if __name__ == "__main__":
    index(*map(Path, sys.argv[1:]))
