"""The kinds of file that a KB is built from. `--pages` takes any whose `kind` is "pages".

Readers are named as "module:function" and imported at first use, so help stays instant.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal

from ukplink.build.sources.records import PLAIN, Chunk, Reading
from ukplink.errors import InputError
from ukplink.formats.sniffing import FileType, Input, by_suffix, sniff, suffix_of
from ukplink.formats.workbook import WORKBOOKS


@dataclass(frozen=True, kw_only=True)
class SourceType(FileType):
    reader: str  # function(path) that yields `Chunk`s
    takes_reading: bool = False  # the function is also given a `Reading`
    # What the build does with its records. "pages" are entities, redirects and linked text.
    kind: Literal["dump", "pages", "page_props", "crosswikis", "tac"] = "pages"
    # The build's peak use of disk, for each byte of the uncompressed file, unless it is probed.
    disk_per_byte: float = 1.6

    def chunks(self, path: Path, reading: Reading = PLAIN) -> Iterator[Chunk]:
        read = resolve_name(self.reader)
        return iter(read(path, reading) if self.takes_reading else read(path))


def _list(name: str, label: str, **more: Any) -> SourceType:
    reader = f"ukplink.build.sources.{name}:chunks"
    return SourceType(name=name, label=label, reader=reader, takes_reading=True, **more)


TABLE = _list(
    "entity_table", "a CSV or TSV table", suffixes=(".csv", ".tsv", ".tab"), disk_per_byte=4
)
BINARY_TABLE = _list(
    "entity_table",
    "an Excel or Parquet table",
    suffixes=(*WORKBOOKS, ".parquet"),
    binary=True,
    disk_per_byte=8,
)
WIKIDATA = _list(
    "wikidata",
    "Wikidata's JSON dump",
    opening=r'\{(?=.{0,300}"id": ?"[QP]\d+")(?=.{0,300}"type": ?"(item|property)").{0,400}"labels"',
    disk_per_byte=0.05,
)


# The first of each kind is that kind's default.
SOURCES = [
    SourceType(name="pages", label="JSON", reader="ukplink.build.sources.pages:chunks"),
    TABLE,
    BINARY_TABLE,
    _list("obo", "an OBO ontology", suffixes=(".obo",), opening=r"format-version:|\[Term\]$"),
    _list("skos", "a SKOS thesaurus", suffixes=(".ttl", ".nt", ".rdf", ".skos", ".owl")),
    _list(
        "geonames",
        "a GeoNames table",
        opening=r"\d+(\t[^\t]*){3}(\t-?[\d.]+){2}(\t[^\t]*){12}\t\d{4}-\d\d-\d\d$",
    ),
    WIKIDATA,
    SourceType(
        name="dump",
        label="a MediaWiki XML dump",
        reader="ukplink.build.sources.mediawiki:chunks",
        kind="dump",
        disk_per_byte=0.4,
    ),
    SourceType(
        name="page_props",
        label="a dump's page_props SQL",
        reader="ukplink.build.sources.page_props:chunks",
        kind="page_props",
        disk_per_byte=0.2,
    ),
    SourceType(
        name="crosswikis",
        label="a CrossWikis dictionary",
        reader="ukplink.build.sources.crosswikis:chunks",
        kind="crosswikis",
        disk_per_byte=3.5,
    ),
    SourceType(
        name="tac",
        label="the TAC KB",
        reader="ukplink.build.sources.tac_kb:chunks",
        kind="tac",
        disk_per_byte=0.5,
    ),
]


def sources_of(kind: str) -> list[SourceType]:
    return [each for each in SOURCES if each.kind == kind]


def source_type(path: Path, kind: str = "pages", reading: Reading = PLAIN) -> SourceType:
    """The type of this `kind` that the file's content or name points to."""
    among = sources_of(kind)
    found = by_suffix(path, among)
    if any(each.opening for each in among):
        with suppress(InputError):  # the reader will say more exactly what is wrong
            found = sniff(Input(path), among, lines=2)
    if found or kind != "pages":
        return found or among[0]
    from ukplink.build.sources.pages import is_list

    if suffix_of(path) in (".json", ".jsonl", ".ndjson"):
        return TABLE if is_list(path, bool(reading.columns)) else among[0]
    return TABLE if reading.columns else among[0]


def chunks(path: Path, reading: Reading = PLAIN) -> Iterator[Chunk]:
    """The pages of any file that `--pages` takes."""
    return source_type(path, reading=reading).chunks(path, reading)
