"""Checks a pack, and indexes it into an ordinary KB."""

from pathlib import Path

import msgspec
from joblib import cpu_count

from ukplink.build.budget import MB, IndexShare
from ukplink.build.extract import Conventions
from ukplink.build.index import write_tables
from ukplink.errors import InputError
from ukplink.kb.storage import write_manifest
from ukplink.kb.tables.packing import MalformedPack, require
from ukplink.kb.tables.registry import all_tables
from ukplink.kb.tables.table import Indexing, Packed, Table
from ukplink.packs.archive import Archive
from ukplink.packs.columns import decode_all
from ukplink.packs.model import unpack_model
from ukplink.util.progress import Report, silent


def read_tables(archive: Archive) -> dict[Table, Packed]:
    """The tables that the KB will have, with their checked columns.

    Those are the pack's, as far as they are installed, and all that are derived from others.
    """
    versions, tables = archive.manifest.tables, dict[str, Table]()
    for table in all_tables():
        is_there = not table.packed or versions.get(table.name) == table.version
        if is_there and set(table.needs) <= set(tables):
            tables[table.name] = table
        else:
            require(table.optional, f"it lacks version {table.version} of the table '{table.name}'")
    columns = {f"{t.name}/{n}": column for t in tables.values() for n, column in t.packed.items()}
    values = decode_all(columns, archive.read, len(archive.manifest.facts.dictionaries))
    return {t: {name: values[f"{t.name}/{name}"] for name in t.packed} for t in tables.values()}


def index_pack(path: Path, out: Path, report: Report = silent) -> None:
    """Fills the empty folder `out`."""
    try:
        archive = Archive(path, path.read_bytes())
        facts, tables = archive.manifest.facts, read_tables(archive)
        require(len(set(facts.dictionaries)) == len(facts.dictionaries), "a dictionary repeats")
        unpack_model(archive, out)
        conventions = Conventions(facts.language, facts.case_sensitive)
        with Indexing([], facts.dictionaries, conventions, out, out / "scratch") as work:
            work.limit(IndexShare(min(2, cpu_count()), 1000 * MB))
            written = write_tables(
                work, list(tables), lambda table, own: table.unpack(own, tables.pop(table)), report
            )
    except MalformedPack as error:
        raise InputError(path, f"this pack cannot be used: {error}") from error
    write_manifest(out, "KB", {**msgspec.structs.asdict(facts), **written})
