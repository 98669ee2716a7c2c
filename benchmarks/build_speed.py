"""Building from the sample dump and from one ten times its size, against wikipedia2vec.

The peer is the `wikipedia2vec` command on the PATH, or the one that $WIKIPEDIA2VEC names.
"""

import bz2
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import (
    BenchmarkError,
    Context,
    Row,
    Usage,
    at_most,
    measure_command,
    run_ukplink,
)
from ukplink.build.sources.multistream import stream_runs

SLOW = True
CORES = 2
MEMORY_GB = 4

# Where a title ends: in a page's own tags, and in a link that stays among the articles.
_TITLE_END = re.compile(rb'<title>[^<]+|<redirect title="[^"#]+|\[\[[^\[\]|#:<{\n]+(?=[\]|#])')
_PAGE_ID = re.compile(rb"(</ns>\s*<id>)(\d+)")
_DECOMPRESS = "import bz2, sys\nf = bz2.open(sys.argv[1])\nwhile f.read(1 << 20): pass"


def write_larger_dump(sample: Path, copies: int, out: Path) -> None:
    """Each copy's titles, link targets and page ids are its own."""
    head, *streams, tail = (
        content for run in stream_runs(sample) for _, content, _ in run.decompress()
    )
    with out.open("wb") as file:
        file.write(bz2.compress(head))
        for copy in range(copies):
            for stream in streams:
                if copy:
                    stream = _TITLE_END.sub(rb"\g<0> V%d" % copy, stream)
                    stream = _PAGE_ID.sub(rb"\g<1>%d0000\2" % copy, stream)
                file.write(bz2.compress(stream))
        file.write(bz2.compress(tail))


def peer_usages(dump: Path, folder: Path) -> list[Usage]:
    peer = shutil.which(os.environ.get("WIKIPEDIA2VEC", "wikipedia2vec"))
    if peer is None:
        raise BenchmarkError("install wikipedia2vec, or name its command in $WIKIPEDIA2VEC")
    database, dictionary = folder / "dump.db", folder / "dictionary"
    steps: list[list[str | Path]] = [
        ["build-dump-db", dump, database],
        ["build-dictionary", database, dictionary],
        ["build-link-graph", database, dictionary, folder / "links"],
        ["build-mention-db", database, dictionary, folder / "mentions"],
    ]
    return [measure_command([peer, *step, "--pool-size", CORES]) for step in steps]


def _build(dump: Path, out: Path, *options: str) -> Usage:
    # The peer makes entities of linked titles that have no page, too.
    limits = ("--jobs", str(CORES), "--memory", f"{MEMORY_GB}GB")
    return run_ukplink("build", "--dump", dump, "--keep-red-links", "--out", out, *limits, *options)


def _rows(name: str, dump: Path, folder: Path, speed_up: int) -> Iterator[Row]:
    ours = _build(dump, folder / "kb", "--no-train")
    seconds = ours.wall_seconds
    bare = measure_command([sys.executable, "-c", _DECOMPRESS, dump]).wall_seconds
    peer = peer_usages(dump, folder)
    peer_seconds = sum(step.wall_seconds for step in peer)
    peer_cpu = sum(step.cpu_seconds for step in peer)
    yield Row(f"{name}: build (s)", seconds, peer_seconds, note="wikipedia2vec's four steps")
    yield Row(f"{name}: CPU time (s)", ours.cpu_seconds, peer_cpu)
    yield Row(f"{name}: times as fast", peer_seconds / seconds, target=speed_up)
    yield Row(f"{name}: build / bare bz2", seconds / bare, note="Python's bz2, on one core")
    peer_peak = max(step.peak_bytes for step in peer) / 1e9
    yield Row(f"{name}: peak memory (GB)", ours.peak_bytes / 1e9, peer_peak, at_most(MEMORY_GB))
    trained = _build(dump, folder / "trained")
    yield Row(f"{name}: self-training (s)", trained.wall_seconds - seconds)
    yield Row(
        f"{name}: peak memory with self-training (GB)",
        trained.peak_bytes / 1e9,
        target=at_most(MEMORY_GB),
    )


def run(context: Context) -> Iterator[Row]:
    sample = context.data / "wikipedia" / "enwiki-sample-multistream.xml.bz2"
    with tempfile.TemporaryDirectory(dir=context.work) as scratch:
        _build(sample, Path(scratch, "warm"), "--no-train")  # fills Numba's cache
        larger = Path(scratch, "ten-times.xml.bz2")
        write_larger_dump(sample, 10, larger)
        for name, dump, speed_up in (
            ("sample dump", sample, 5),
            ("ten times the sample", larger, 8),
        ):
            folder = Path(scratch, name)
            folder.mkdir()
            yield from _rows(name, dump, folder, speed_up)
