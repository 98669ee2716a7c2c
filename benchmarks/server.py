"""The server under 32 clients against the Python API, and `link` on one core and on two.

UKPLINK_LOAD_SECONDS shortens the minute of load.
"""

import asyncio
import json
import os
import signal
import subprocess
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path

import psutil

from benchmarks.harness import UKPLINK, BenchmarkError, Context, Row, at_most, run_ukplink
from ukplink import Linker

CLIENTS = 32
SECONDS = float(os.environ.get("UKPLINK_LOAD_SECONDS", "60"))
MEGABYTE = 1e6
HUGE = 1_900_000  # characters; nearly the largest request


def _api_rate(linker: Linker, texts: Sequence[str], seconds: float) -> float:
    """Documents a second through `link_many`, the API's fastest way."""
    list(linker.link_many(texts))
    started, count = time.perf_counter(), 0
    while time.perf_counter() - started < seconds:
        count += sum(1 for _ in linker.link_many(texts))
    return count / (time.perf_counter() - started)


@contextmanager
def serving(context: Context, jobs: int = 1) -> Iterator[tuple[int, psutil.Process]]:
    options = ["--kb", str(context.sample_kb), "--model", str(context.news_model), "--port", "0"]
    options += ["--jobs", str(jobs)]
    with subprocess.Popen([*UKPLINK, "serve", *options], stderr=subprocess.PIPE, text=True) as run:
        try:
            assert run.stderr
            if not (greeting := run.stderr.readline()).startswith("Serving"):
                raise BenchmarkError(f"the server did not start: {greeting}")
            yield int(greeting.rpartition(":")[2]), psutil.Process(run.pid)
        finally:
            run.send_signal(signal.SIGINT)


def _request(text: str) -> bytes:
    body = json.dumps({"text": text}).encode()
    head = b"POST /api/link HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: %d\r\n\r\n"
    return head % len(body) + body


async def _load(port: int, texts: Sequence[str], seconds: float) -> Counter[int]:
    """Each client sends one document at a time. Bare sockets leave the processor to the server."""
    requests, statuses = cycle(list(map(_request, texts))), Counter[int]()
    deadline = time.perf_counter() + seconds

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while time.perf_counter() < deadline:
            writer.write(next(requests))
            head = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
            statuses[int(head.split()[1])] += 1
        writer.close()

    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    return statuses


def _rate(port: int, texts: Sequence[str], statuses: Counter[int]) -> float:
    """Documents a second. The replies are added to `statuses`."""
    started = time.perf_counter()
    replies = asyncio.run(_load(port, texts, SECONDS))
    statuses.update(replies)
    return replies[200] / (time.perf_counter() - started)


def _beside_a_huge_request(port: int, texts: Sequence[str]) -> tuple[float, list[float]]:
    """The seconds that it takes, and those of each small request that is sent meanwhile."""

    def seconds(text: str) -> float:
        started = time.perf_counter()
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            connection.request("POST", "/api/link", json.dumps({"text": text}))
            reply = connection.getresponse()
            if not reply.read() or reply.status != 200:
                raise BenchmarkError(f"the server answered {reply.status}")
        return time.perf_counter() - started

    joined, small = "\n".join(texts), []
    with ThreadPoolExecutor(1) as thread:
        huge = thread.submit(seconds, (joined * (HUGE // len(joined) + 1))[:HUGE])
        while not huge.done():
            small.append(seconds(joined[:200]))
            time.sleep(0.05)
    return huge.result(), small


def server_rows(context: Context, texts: Sequence[str]) -> Iterator[Row]:
    linker = Linker.load(context.sample_kb, context.news_model)
    api = _api_rate(linker, texts, SECONDS / 6)
    with serving(context) as (port, process):
        statuses = asyncio.run(_load(port, texts, SECONDS / 6))
        warm = process.memory_info().rss
        rate = _rate(port, texts, statuses)
        growth = process.memory_info().rss - warm
        huge, small = _beside_a_huge_request(port, texts)
    with serving(context, jobs=2) as (port, _):
        statuses += asyncio.run(_load(port, texts, SECONDS / 6))
        rate_of_two = _rate(port, texts, statuses)
    api = (api + _api_rate(linker, texts, SECONDS / 6)) / 2
    load = f"{CLIENTS} clients for {SECONDS:g} s, a raw document a request"
    yield Row("server, documents a second", rate, api, note=f"{load}; against link_many")
    yield Row("server, share of the API's throughput", rate / api, target=0.7)
    yield Row("server, speed-up with --jobs 2", rate_of_two / rate, target=1.7)
    note = (
        f"the slowest of {len(small)} took {max(small):.2f} s, and {HUGE:,} characters {huge:.1f} s"
    )
    yield Row(
        "server, a small request's time as a share of a huge one's beside it",
        max(small) / huge,
        target=at_most(0.1),
        note=note,
    )
    failures = sum(count for status, count in statuses.items() if status not in (200, 503))
    yield Row("server, replies other than 200 and 503", failures, target=at_most(0))
    yield Row("server, memory growth under load, MB", growth / MEGABYTE, target=at_most(25))


def command_rows(context: Context, texts: Sequence[str], copies: int) -> Iterator[Row]:
    lines = "".join(json.dumps({"text": text}) + "\n" for text in texts)

    def link(name: str, copies: int, jobs: int) -> tuple[float, float, Path]:
        source, out = context.work / "link-input.jsonl", context.work / f"link-{name}.jsonl"
        source.write_text(lines * copies)
        linker = ("--kb", context.sample_kb, "--model", context.news_model)
        usage = run_ukplink("link", source, *linker, "--jobs", jobs, "--out", out)
        return usage.wall_seconds, usage.peak_bytes / MEGABYTE, out

    _, small_memory, _ = link("small", copies // 8, 1)
    one, memory, first = link("one", copies, 1)
    two, shared_memory, second = link("two", copies, 2)
    note = f"{len(texts) * copies:,} raw documents, start-up included"
    yield Row("link, documents a second on one core", len(texts) * copies / one, note=note)
    yield Row("link, speed-up on two cores", one / two, target=1.8)
    differs = int(first.read_bytes() != second.read_bytes())
    yield Row("link, outputs that differ with --jobs", differs, target=at_most(0))
    yield Row("link, peak MB", memory, small_memory, note="against an eighth of the input")
    yield Row("link, peak MB with two workers", shared_memory, memory)


def run(context: Context) -> Iterable[Row]:
    with context.gold("aida-testa").open(encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    yield from server_rows(context, texts)
    yield from command_rows(context, texts, copies=max(16, round(SECONDS * 1.5)))
