"""The dense KB and the first run against the last release, and how time grows with a KB.

The versions take turns on one core, and the quickest of each job's turns counts.
"""

import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from benchmarks import linking_clock
from benchmarks.dense_kb import dense_sources
from benchmarks.harness import ROOT, BenchmarkError, Context, Row, at_most, measure_command
from benchmarks.last_release import COMMIT, Version, last_release
from benchmarks.server import server_rows
from benchmarks.starter import SENTENCE
from ukplink.opening import open_kb

SLOW = True
JOBS = ("given", "raw", "short")
TURNS = ("given", "short", "raw", "short") * 8
TENTH = "7MB"  # a pack of this size has about a tenth of the entities of a pack of 40 MB
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def _seconds(gold: Path, linkers: Sequence[tuple[Version, Path, Path]]) -> list[dict[str, float]]:
    """For each version with its KB and model, by job."""
    best = [dict.fromkeys(JOBS, float("inf")) for _ in linkers]
    with ExitStack() as stack:
        clocks = [
            stack.enter_context(
                subprocess.Popen(
                    [sys.executable, "-P", linking_clock.__file__, gold, kb, model],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    text=True,
                    env=os.environ | version.environment | _ONE_THREAD,
                )
            )
            for version, kb, model in linkers
        ]
        for job in TURNS:
            for clock, own in zip(clocks, best, strict=True):
                assert clock.stdin and clock.stdout
                print(job, file=clock.stdin, flush=True)
                if not (line := clock.stdout.readline()):
                    raise BenchmarkError(f"{clock.args!r} failed")
                own[job] = min(own[job], float(line))
    return best


def linking_rows(context: Context, dense: Path, present: Version, old: Version) -> Iterator[Row]:
    old_kb = old.output_of("dense-kb", "build", *dense_sources(context))
    old_model = old.output_of("news-model", "train", "--kb", old_kb, *context.news_training)
    model = context.output_of("dense-model", "train", "--kb", dense, *context.news_training)
    packing = ("pack", context.sample_kb, "--model", context.news_model, "--max-size")
    small, large = (context.output_of(f"pack-{size}", *packing, size) for size in (TENTH, "40MB"))
    others = [(present, kb, context.news_model) for kb in (context.sample_kb, small, large)]
    gold = context.data / "gold"
    before, now, thin, few, many = _seconds(
        gold, [(old, old_kb, old_model), (present, dense, model), *others]
    )

    documents = linking_clock.mixed_documents(gold)
    mentions = sum(len(document.mentions or ()) for document in documents)
    words = sum(len(document.text.split()) for document in documents)
    for job, measure, amount in (
        ("given", "given mentions", mentions),
        ("raw", "words of raw text", words),
        ("short", "tweets, one a call,", linking_clock.TWEETS),
    ):
        yield Row(f"{measure} a second", amount / now[job], amount / before[job], note=COMMIT)
        yield Row("times as fast", before[job] / now[job], target=2)
    for counted, kbs, (more, fewer) in (
        ("edges", (dense, context.sample_kb), (now, thin)),
        ("entities", (large, small), (many, few)),
    ):
        sizes = [open_kb(kb).counts[counted] for kb in kbs]
        measure = f"time a given mention with {sizes[0] / sizes[1]:.1f} times the {counted}"
        yield Row(measure, more["given"] / fewer["given"], target=at_most(1.5))


def first_run_rows(present: Version, old: Version) -> Iterator[Row]:
    usages = []
    for version in (present, old):
        with tempfile.TemporaryDirectory(dir=present.work) as empty:
            caches = {name: f"{empty}/{name}" for name in ("UKPLINK_CACHE", "NUMBA_CACHE_DIR")}
            command = version.command("link", "--text", SENTENCE)
            usages.append(measure_command(command, env=version.environment | caches))
    now, before = usages
    yield Row("the first ever run (s)", now.wall_seconds, before.wall_seconds, note=COMMIT)
    yield Row("the same (CPU s)", now.cpu_seconds, before.cpu_seconds, note=COMMIT)
    yield Row("times as fast", before.wall_seconds / now.wall_seconds, target=2)


def dense_server_rows(context: Context, dense: Path) -> Iterator[Row]:
    texts = [document.text for document in linking_clock.mixed_documents(context.data / "gold")]
    random.Random(0).shuffle(texts)
    return server_rows(replace(context, kb=dense), texts)


def run(context: Context) -> Iterator[Row]:
    present, old = Version(ROOT, context.work), last_release(context)
    dense = context.output_of("dense-kb", "build", *dense_sources(context))
    yield from linking_rows(context, dense, present, old)
    yield from first_run_rows(present, old)
    yield from dense_server_rows(context, dense)
