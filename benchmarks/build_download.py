"""A build from download to links: over 5 GB of XML from a loopback server, killed once.

It needs about 5 GB of disk. $UKPLINK_SCALE sets a share of that size, such as 0.05.
"""

import json
import os
import re
import signal
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import numpy as np
import psutil

import ukplink
from benchmarks.build_disk import FolderWatcher
from benchmarks.build_scale import CORES
from benchmarks.generated_dump import DATE, PARTS, WIKI, InventedDump
from benchmarks.harness import BenchmarkError, Context, Row, Target, at_most, run_ukplink
from ukplink.build.disk import bytes_in
from ukplink.kb.knowledge_base import KnowledgeBase

SLOW = True
ARTICLES, TEXTS, LINKS_PER_TEXT = 430_000, 300, 20
REAL_DUMP_BYTES = 24e9  # assumed for the English multistream dump
_UNITS = {"MB": 1e6, "GB": 1e9}


@contextmanager
def _serving(root: Path, out: Path) -> Iterator[tuple[str, list[str]]]:
    """The URL, and the parts that are asked for. The build of `out` is killed at the middle one."""
    asked: list[str] = []

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path.endswith(".bz2"):
                asked.append(self.path)
                if len(asked) == PARTS // 2:
                    children = psutil.Process().children()
                    return next(child for child in children if str(out) in child.cmdline()).kill()
            super().do_GET()

        def log_message(self, *_: Any) -> None:
            """Keeps the table readable."""

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=root)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()


def _linking_rows(wiki: InventedDump, kb: Path) -> Iterator[Row]:
    """New texts, whose links are drawn as the articles' are."""
    linker, right, seconds = ukplink.Linker.load(kb), [], []
    stored = KnowledgeBase.open(kb)
    for article in wiki.random.integers(wiki.articles, size=TEXTS):
        links = [link.decode().split("|") for link in wiki.links(article, LINKS_PER_TEXT)]
        text = " and ".join(link[-1] for link in links)
        spans = [found.span() for found in re.finditer(r"[A-Z]\w+(?: (?:of )?[A-Z]\w+)?", text)]
        started = time.perf_counter()
        found = linker.link(text, spans).links
        seconds.append(time.perf_counter() - started)
        titles = stored.canonical_titles([link[0] for link in links])
        right += [link.title == title for link, title in zip(found, titles, strict=True)]
    yield Row("new links that get their target or NIL", float(np.mean(right)))
    yield Row("mentions a second", LINKS_PER_TEXT / float(np.median(seconds)))


def rows_for(wiki: InventedDump, mirror: Path, scratch: Path) -> Iterator[Row]:
    kb = scratch / "kb"
    with _serving(mirror, kb) as (url, asked), FolderWatcher(scratch, seconds=1) as disk:
        build = partial(run_ukplink, "build", "--download", WIKI, "--mirror", url, "--out", kb)
        killed = build("--jobs", CORES, statuses=[-signal.SIGKILL])
        resumed = build("--jobs", CORES)
    training = time.time() - max(path.stat().st_mtime for path in kb.glob("*.npy"))
    seconds = killed.wall_seconds + resumed.wall_seconds - training
    if not (printed := re.search(r"Needs about ([\d.]+) (\w+)", killed.stderr)):
        raise BenchmarkError(f"the build printed no estimate:\n{killed.stderr}")

    status = json.loads((mirror / WIKI / DATE / "dumpstatus.json").read_bytes())
    size = sum(path.stat().st_size for path in mirror.rglob("*.bz2"))
    counts = KnowledgeBase.open(kb).counts
    held = ", ".join(f"{counts[name]:,} {name}" for name in ("entities", "names", "links"))
    yield Row("XML (GB)", status["xml_bytes"] / 1e9, note=f"{size / 1e9:.2f} GB in {PARTS} parts")
    yield Row("download, reading and indexing, both runs (s)", seconds, note=held)
    yield Row("self-training (s)", training)
    yield Row("CPU time (s)", killed.cpu_seconds + resumed.cpu_seconds)
    yield Row("parts asked for twice", len(asked) - PARTS, target=at_most(1))
    peak = max(killed.peak_bytes, resumed.peak_bytes)
    yield Row("peak memory (GB)", peak / 1e9, target=at_most(4))
    yield Row("peak disk (GB)", disk.peak / 1e9, note=f"the KB has {bytes_in(kb) / 1e9:.2f} GB")
    estimate = float(printed[1]) * _UNITS[printed[2]]
    yield Row("estimate / used", estimate / disk.peak, target=Target(1 / 1.5, 1.5))
    yield from _linking_rows(wiki, kb)
    times, english = REAL_DUMP_BYTES / size, f"PROJECTION: a {REAL_DUMP_BYTES / 1e9:g} GB dump"
    yield Row(f"{english}, time (h)", (seconds * times + training) / 3600, note="on loopback")
    yield Row(f"{english}, disk (GB)", disk.peak * times / 1e9, target=at_most(40))


def run(context: Context) -> Iterator[Row]:
    articles = int(ARTICLES * float(os.environ.get("UKPLINK_SCALE", "1")))
    wiki = InventedDump(context.data / "wikipedia" / "enwiki-sample-multistream.xml.bz2", articles)
    with tempfile.TemporaryDirectory(dir=context.work) as scratch:
        mirror, building = Path(scratch, "mirror"), Path(scratch, "building")
        wiki.write_mirror(mirror)
        building.mkdir()
        yield from rows_for(wiki, mirror, building)
