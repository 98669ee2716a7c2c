"""Builds a wiki and the user's lists in one go. Only as an overlay can rows join its entities."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from ukplink.build.changes import MAX_CHANGES
from ukplink.build.overlay import build_overlay
from ukplink.build.plan import WIKIPEDIA, Inputs, Source
from ukplink.build.sources.records import Page
from ukplink.build.sources.registry import sources_of
from ukplink.errors import UkplinkError
from ukplink.kb.losses import kb_losses
from ukplink.kb.storage import read_manifest
from ukplink.util.progress import Report
from ukplink.util.replacing import check_apart, check_folder

_SAMPLED = 1000


def _list_records(source: Source, join: bool) -> list[Page] | None:
    """None for part of a wiki: linked text and redirects, which the model learns from."""
    is_list = source.type != sources_of("pages")[0]
    if source.label != WIKIPEDIA or not (is_list or join):
        return None
    pages = (page for chunk in source.chunks() for page in chunk.read() if isinstance(page, Page))
    records = list(islice(pages, _SAMPLED))
    own = sum(bool(page.id and not page.links and not page.other_links) for page in records)
    if not is_list and 2 * own <= len(records):
        return None
    records += islice(pages, MAX_CHANGES)
    return records if is_list or all(page.title for page in records) else None


def lists_for_overlay(inputs: Inputs, join: bool) -> dict[Source, bytes]:
    """Their records, packed. They are read now, so that a fault shows before the wiki's hours."""
    lists, count = {}, 0
    for source in inputs.page_sources():
        if (records := _list_records(source, join)) is not None:
            if (count := count + len(records)) > MAX_CHANGES:
                return {}
            lists[source] = msgspec.msgpack.encode(records)
    return lists


def build_in_layers(
    inputs: Inputs,
    lists: dict[Source, bytes],
    out: Path,
    assemble: Callable[[Inputs, Path], dict[str, Any]],
    *,
    join: bool,
    force: bool,
    report: Report,
) -> dict[str, Any]:
    paths, out = [source.path for source in lists], out.resolve()
    check_apart([out], inputs.paths())
    check_folder(out, partial(kb_losses, pages=paths), force)
    pairs = zip(inputs.pages, inputs.page_sources(), strict=True)
    wiki = out.with_name(f".{out.name}.ukplink-wiki")
    counts = assemble(replace(inputs, pages=[given for given, s in pairs if s not in lists]), wiki)
    first = {s: msgspec.msgpack.decode(packed, type=list[Page]) for s, packed in lists.items()}
    try:
        added = build_overlay(
            wiki,
            paths,
            out,
            columns=inputs.columns,
            first=first,
            join=join,
            force=force,
            report=report,
        )
    except UkplinkError as error:
        raise UkplinkError(
            f"{error}\nThe wiki is built; add the lists with --base {wiki}"
        ) from error
    shutil.rmtree(wiki)
    return counts | read_manifest(out, "KB")["counts"] | added
