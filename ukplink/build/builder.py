"""Builds a KB's arrays from its sources."""

import gc
import shutil
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path

from threadpoolctl import threadpool_limits

from ukplink.build.budget import Resources
from ukplink.build.freeing import release_memory
from ukplink.build.index import write_tables
from ukplink.build.linked_titles import merge_linked_titles
from ukplink.build.plan import Plan
from ukplink.build.shards import Fetch, extract_shards, nothing_to_fetch
from ukplink.build.work_folder import discard
from ukplink.build.workspace import Shard
from ukplink.errors import UkplinkError
from ukplink.kb.storage import MANIFEST, write_manifest
from ukplink.kb.tables.registry import all_tables
from ukplink.kb.tables.table import Indexing
from ukplink.kb.tables.vocabulary import stem_keys
from ukplink.util.progress import Notice, Report, silent


def _load_libraries(language: str) -> None:
    """Indexing's slow imports. They cost least while this process waits for its workers."""
    import_module("sklearn.neural_network")
    stem_keys(["a"], language)


def draft_kb(
    plan: Plan,
    folder: Path,
    resources: Resources,
    report: Report = silent,
    fetch: Fetch = nothing_to_fetch,
) -> Path:
    """Makes a whole KB within the work `folder`, reusing what an earlier run finished there."""
    plan = replace(plan, conventions=replace(plan.conventions, tables=all_tables()))
    fingerprint = plan.fingerprint()
    finished = folder / f"kb-{fingerprint[:24]}-{plan.index_fingerprint()[:24]}"
    if finished.exists():
        return finished
    discard(folder, "kb-*")
    draft = folder / "kb-draft"
    try:
        meanwhile = partial(_load_libraries, plan.conventions.language)
        shards = extract_shards(plan, folder, resources, report, meanwhile, fetch)
        if plan.fingerprint() != fingerprint:
            raise UkplinkError("a source changed while it was being read; build again")
        index_shards(plan, shards, draft, resources, report)
    except UkplinkError:
        if any(folder.glob("source-*")):
            kept = f"What was read is kept in {folder}, for the next build of this KB."
            report(Notice(kept), 0, 0)
        raise
    finally:
        if not (draft / MANIFEST).exists():
            shutil.rmtree(draft, ignore_errors=True)
    gc.collect()
    release_memory()  # self-training counts on all of it
    return draft.rename(finished)


def _articles(shard: Shard) -> int:
    return int((shard.table("pages", ["redirect"])[0].to_numpy() < 0).sum())


def index_shards(
    plan: Plan, shards: Sequence[Shard], out: Path, resources: Resources, report: Report = silent
) -> None:
    with Indexing(shards, plan.dictionaries, plan.conventions, out, out / "scratch") as work:
        work.keep_red_links, articles = plan.keep_red_links, sum(map(_articles, work.shards))
        work.limit(resources.for_index(work.page_count, articles))
        if plan.keep_red_links:
            work.limit(resources.for_index(work.page_count, articles + merge_linked_titles(work)))
        _load_libraries(plan.conventions.language)  # two threads cannot import one package safely
        with threadpool_limits(1):  # the last bits depend on how BLAS divides its sums
            written = write_tables(work, all_tables(), lambda t, own: t.build(own), report)
    write_manifest(
        out,
        "KB",
        {
            "language": plan.conventions.language,
            "case_sensitive": plan.conventions.case_sensitive,
            "base_url": plan.site.base_url,
            "dictionaries": list(plan.dictionaries),
            "keep_red_links": plan.keep_red_links,
            "sources": [source.describe() for source in plan.sources],
            **written,
        },
    )
