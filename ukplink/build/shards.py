"""Runs the extract tasks in parallel, and skips those that an earlier run finished."""

import json
import os
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq
from joblib import delayed

from ukplink.build.budget import Resources
from ukplink.build.extract import Conventions, extract
from ukplink.build.plan import Plan, Source
from ukplink.build.shard_files import QUICK, TIGHT, shard_files
from ukplink.build.sources import crosswikis, mediawiki
from ukplink.build.sources.page_props import Disambiguations
from ukplink.build.sources.records import Chunk
from ukplink.build.work_folder import discard
from ukplink.build.workspace import Shard, columns_of
from ukplink.errors import InputError, Interrupted
from ukplink.util.cache import code_digest
from ukplink.util.files import atomic_file
from ukplink.util.progress import Report
from ukplink.util.workers import TASKS_PER_WORKER, workers

_STEP = "Reading the sources"
_TALLY = "tally"
_FINISHED = "finished"  # marks a downloaded part whose shards are all there
_WORTH_WORKERS = 1 << 20  # bytes; a smaller input is read before a worker could start

# Given sources that are still to be fetched, it takes a step whenever the next has arrived.
Fetch = Callable[[Sequence[Source]], Generator[object, None, None]]


def nothing_to_fetch(sources: Sequence[Source]) -> Generator[object, None, None]:
    yield from sources


def _store(folder: Path, files: dict[str, bytes]) -> None:
    draft = folder.with_suffix(".draft")
    draft.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        with (draft / name).open("wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
    draft.rename(folder)


def _extract(chunk: Chunk, conventions: Conventions, level: int) -> dict[str, bytes]:
    """The files of a shard, by name."""
    files = shard_files(extract(chunk, conventions), level)
    if isinstance(chunk, crosswikis.DictionaryChunk):
        files[_TALLY] = json.dumps(chunk.tally()).encode()
    return files


def _extract_remotely(
    code: str, chunk: Chunk, conventions: Conventions, level: int
) -> dict[str, bytes]:
    if code != code_digest():
        raise Interrupted("a Dask worker has another version of ukplink; install this one there")
    return _extract(chunk, conventions, level)


def _disambiguations(folders: list[Path]) -> Disambiguations | None:
    """From the shards of a `page_props`. Old ones, and excerpts, do not have this property."""
    marked, newest = [np.zeros(0, np.int64)], 0
    for folder in folders:
        with pq.ParquetFile(folder / "pages.parquet") as file:
            rows = columns_of(file.read(["page_id", "disambiguation"]))
        marked.append(rows["page_id"][rows["disambiguation"]])
        newest = int(rows["page_id"].max(initial=newest))
    page_ids = np.unique(np.concatenate(marked))
    return Disambiguations(page_ids, newest) if len(page_ids) else None


def _props_for(plan: Plan, source: Source) -> list[Source]:
    """The `page_props` that say how a source's pages are to be read."""
    props = [each for each in plan.sources if each.kind == "page_props"]
    return [each for each in props if source.kind == "dump" and each.label == source.label]


def _source_folders(plan: Plan, root: Path) -> dict[Source, Path]:
    """Named after all that its shards depend on, so that mending one source spares the others."""
    folders = {}
    for number, source in enumerate(plan.sources):
        fingerprint = replace(plan, sources=[source, *_props_for(plan, source)]).fingerprint()
        folders[source] = root / f"source-{number}-{fingerprint[:24]}"
    for stale in set(root.glob("source-*")) - set(folders.values()):
        discard(root, stale.name)
    return folders


def extract_shards(
    plan: Plan,
    root: Path,
    resources: Resources,
    report: Report,
    meanwhile: Callable[[], None],
    fetch: Fetch,
) -> list[Shard]:
    """Turns each chunk of each source into a shard under `root`.

    `meanwhile` is called once all workers are busy, so that this process can use the wait.
    """
    processes = resources.processes if plan.size > _WORTH_WORKERS else 1
    task = partial(_extract_remotely, code_digest()) if resources.scheduler else _extract
    homes = _source_folders(plan, root)
    planned: dict[Source, list[Path]] = {source: [] for source in plan.sources}
    running: deque[tuple[Path, int]] = deque()
    read, started, total = 0, 0, plan.size

    @cache
    def disambiguations(*props: Source) -> Disambiguations | None:
        return _disambiguations([folder for source in props for folder in planned[source]])

    def chunks(source: Source) -> Iterator[Chunk]:
        if source.kind != "dump":
            return source.chunks()
        known = disambiguations(*_props_for(plan, source))
        return mediawiki.chunks(source.path, plan.conventions.language, known)

    def tasks(sources: list[Source]) -> Iterator[Any]:
        nonlocal read, started
        for source in sources:
            number = plan.sources.index(source)
            for chunk in chunks(source):
                # Tables name their scratch files after this folder.
                folder = homes[source] / f"{number:03}-{len(planned[source]):06}"
                planned[source].append(folder)
                read += chunk.size
                if not folder.exists():
                    running.append((folder, min(read, total)))
                    # A download is slower than the reading, which so has time to spare.
                    yield delayed(task)(chunk, plan.conventions, TIGHT if source.listed else QUICK)
                    if (started := started + 1) == TASKS_PER_WORKER * processes - 1:
                        meanwhile()

    def run(sources: list[Source]) -> None:
        for files in parallel(tasks(sources)):
            folder, done = running.popleft()
            _store(folder, files)
            report(_STEP, done, total)

    # The dumps have to wait for their `page_props`.
    rounds = [[s for s in plan.sources if (s.kind == "page_props") == p] for p in (True, False)]
    awaited = []
    for part in (source for sources in rounds for source in sources if source.listed):
        if (homes[part] / _FINISHED).exists():
            planned[part] = sorted(homes[part].glob("*[0-9]"))
            read += part.size
            part.path.unlink(missing_ok=True)
        else:
            awaited.append(part)

    report(_STEP, 0, total)
    with (
        workers(processes, resources.scheduler, resources.tasks_in_flight) as parallel,
        closing(fetch(awaited)) as arrivals,
    ):
        for sources in rounds:
            for part in filter(awaited.__contains__, sources):
                next(arrivals)
                run([part])
                homes[part].mkdir(exist_ok=True)
                with atomic_file(homes[part] / _FINISHED):
                    pass
                part.path.unlink()
            run([source for source in sources if not source.listed])
    report(_STEP, total, total)

    for source, folders in planned.items():
        if source.kind == "crosswikis":
            tallies = [crosswikis.Tally(*json.loads((f / _TALLY).read_bytes())) for f in folders]
            crosswikis.check_tallies(source.path, tallies, report)
    shards = [(source, folder) for source, folders in planned.items() for folder in folders]
    return describe_shards(shards, plan.dictionaries)


def describe_shards(planned: list[tuple[Source, Path]], labels: Sequence[str]) -> list[Shard]:
    """Gives each finished shard its range of rows among the pages of all shards."""
    shards, rows, is_empty = [], 0, True
    for source, folder in planned:
        pages, links = (
            pq.read_metadata(folder / f"{name}.parquet").num_rows for name in ("pages", "links")
        )
        pages *= source.kind != "page_props"
        shards.append(Shard(folder, source.kind, labels.index(source.label), rows, rows + pages))
        rows += pages
        is_empty &= not (pages or links)
    if is_empty:
        raise InputError(planned[0][0].path, "there is nothing in it to build a KB from")
    return shards
