"""Adds, changes and removes entities without touching the base's files.

A KB keeps one overlay, and the records that it was made from. The next extension merges its
records with those, so linking costs the same however often the KB has been extended.
"""

import csv
import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec

from ukplink.build.changes import MAX_CHANGES, Change, Editor, read_records
from ukplink.build.extension import Extension
from ukplink.build.extract import Conventions
from ukplink.build.plan import WIKIPEDIA, Source, report_columns
from ukplink.build.sources.records import Page, Reading
from ukplink.build.work_folder import claim_work_folder
from ukplink.errors import UkplinkError
from ukplink.formats.spreadsheet import as_text
from ukplink.formats.terminal import printable
from ukplink.kb.knowledge_base import KnowledgeBase
from ukplink.kb.losses import additions, kb_losses, model_digest
from ukplink.kb.schema import OVERLAY_PREFIX
from ukplink.kb.storage import MANIFEST, amend_manifest, write_manifest
from ukplink.kb.tables.registry import all_tables, check_tables_known
from ukplink.opening import open_kb
from ukplink.util.progress import Notice, Report, silent
from ukplink.util.replacing import check_apart, check_folder, output_folder

_CHANGES = f"{OVERLAY_PREFIX}changes.json"
JOINS = f"{OVERLAY_PREFIX}joins.csv"
_SHOWN_JOINS = 10
_STEP = "Extending the KB"


def _share_base(base: Path, draft: Path) -> None:
    """Everything but the overlay and the manifest, which are written anew."""
    for path in sorted(base.rglob("*")):
        name = path.relative_to(base)
        if path.is_dir():
            (draft / name).mkdir()
        elif path.parent != base or not path.name.startswith((MANIFEST, OVERLAY_PREFIX)):
            try:
                os.link(path, draft / name)
            except OSError:  # another file system, or one without hard links
                shutil.copyfile(path, draft / name)


def _joins(changes: dict[int, Change]) -> list[tuple[str, str, str]]:
    """The id and name of each row that has joined an entity, and that entity's title."""
    return [
        (row.id or "", row.title or "", change.page.title or "")
        for change in changes.values()
        if (row := change.joined)
    ]


def _write_joins(changes: dict[int, Change], draft: Path) -> None:
    """A copy of this table, corrected, can be given to `--pages`."""
    if joins := _joins(changes):
        with (draft / JOINS).open("w", encoding="utf-8-sig", newline="") as file:
            rows = (map(as_text, row) for row in joins)
            csv.writer(file).writerows([("id", "name", "same_as"), *rows])


def _report_joins(changes: dict[int, Change], out: Path, report: Report) -> None:
    # The joins of unlike names most need a look.
    joins = sorted(_joins(changes), key=lambda join: join[1].casefold() == join[2].casefold())
    lines = [f"  {name} = {title}" for _, name, title in joins[:_SHOWN_JOINS]]
    if lines:
        listed = "\n".join(map(printable, lines + ["  ..."] * (len(joins) > len(lines))))
        undo = "To undo one, give its row a column same_as with 'none', or with the right title."
        notice = (
            f"Rows that joined entities of the base:\n{listed}\nAll are in {out / JOINS}. {undo}"
        )
        report(Notice(notice), 0, 0)


def _earlier_changes(kb: KnowledgeBase) -> dict[int, Change]:
    if kb.overlay is None:
        return {}
    return msgspec.json.decode((kb.path / _CHANGES).read_bytes(), type=dict[int, Change])


def _write(
    kb: KnowledgeBase,
    changes: dict[int, Change],
    sources: Sequence[Source],
    is_first: bool,
    draft: Path,
) -> int:
    """Returns how many entities there are now."""
    manifest = {k: v for k, v in kb.manifest.items() if k not in ("format", "files", "digest")}
    earlier = manifest.pop("overlay", {"names": 0})
    (draft / _CHANGES).write_bytes(msgspec.json.encode(changes))
    _write_joins(changes, draft)
    base = KnowledgeBase(draft, manifest)
    tables = tuple(t for t in all_tables() if t.name in kb.tables or t.starts_in_overlay)
    options = manifest.get("options", {})
    tables = tuple(table for table in tables if table.is_wanted(options))
    conventions = Conventions(manifest["language"], manifest["case_sensitive"], tables, options)
    extension = Extension(base, changes, conventions, draft)
    for table in tables:
        table.extend(extension)
    overlay = {"names": int((~base.knows_names(extension.out.array("names.keys"))).sum())}
    removed = sum(change.page.removed for change in changes.values())
    added = sum(entity >= len(kb.base) for entity in changes)
    entities = len(kb.base) + added - removed
    manifest |= {
        "tables": {table.name: table.version for table in tables},
        "sources": [
            *manifest["sources"],
            *(source.describe() for source in sources),
        ],
        "counts": {
            **kb.counts,
            "entities": entities,
            "removed_entities": removed,
            "names": kb.counts["names"] - earlier["names"] + overlay["names"],
        },
        "overlay": {"entities": len(changes), **overlay},
    }
    if is_first:
        manifest["first_additions"] = dict(additions(manifest))
    write_manifest(draft, "KB", manifest)
    return entities


def build_overlay(
    base: Path,
    pages: Sequence[Path],
    out: Path,
    *,
    columns: Mapping[str, str] | None = None,
    wikidata: Path | None = None,
    first: Mapping[Source, list[Page]] | None = None,
    join: bool = True,
    force: bool = False,
    report: Report = silent,
) -> dict[str, int]:
    """Returns how many entities were added, joined, changed and removed. `out` may be `base`.

    `first` is given by the base's own build, with the records that it has read. They are read
    again only if the base has turned out to have another language.
    """
    pages = [*filter(None, [wikidata]), *pages]
    if not pages:
        raise UkplinkError("name the entities to add, change or remove with --pages")
    if base.resolve() in out.resolve().parents or out.resolve() in base.resolve().parents:
        raise UkplinkError(f"one of {out} and {base} is inside the other; choose another --out")
    check_apart([out], pages)
    report(_STEP, 0, 2)
    with claim_work_folder(out):
        kb = open_kb(base)
        check_tables_known(kb)
        losses = partial(kb_losses, base=kb.path, pages=pages)
        check_folder(out, losses, force)
        changes = _earlier_changes(kb)
        language = kb.manifest["language"]
        sources = [
            Source("pages", path, "overlay", Reading(language, columns or {}, path == wikidata))
            for path in pages
        ]
        report_columns(sources, report)
        files = [
            (first or {}).get(replace(source, label=WIKIPEDIA)) or read_records(source, kb)
            for source in sources
        ]
        outcomes = Editor(kb, changes).apply(files, join)
        if not changes:
            raise UkplinkError("the files change nothing")
        if len(changes) > MAX_CHANGES:
            raise UkplinkError(f"an overlay holds at most {MAX_CHANGES:,} entities; build a new KB")
        report(_STEP, 1, 2)
        with output_folder(out, losses, force) as draft:
            _share_base(kb.path, draft)
            entities = _write(kb, dict(sorted(changes.items())), sources, bool(first), draft)
            if kb.path.resolve() != out.resolve():  # the model is a copy, and safe to replace
                amend_manifest(draft, "KB", model=model_digest(draft))
    report(_STEP, 2, 2)
    counts = {outcome: outcomes[outcome] for outcome in ("added", "changed", "removed")}
    if rows := sum(bool(page.row) for file in files for page in file):
        counts = {"rows": rows, **counts}
    if outcomes["joined"]:
        counts["joined"] = outcomes["joined"]
        _report_joins(changes, out, report)
    return {**counts, "entities": entities}
