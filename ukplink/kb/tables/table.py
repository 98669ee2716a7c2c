"""The base of all tables."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, ClassVar

import pyarrow as pa

from ukplink.build.entities import Entities
from ukplink.build.extension import Extension
from ukplink.build.sources.records import Page
from ukplink.build.strings import arrow_strings
from ukplink.build.workspace import Result, Workspace
from ukplink.kb.tables.packing import Column, Cut

Counts = dict[str, int] | None  # figures for the KB's manifest
Packed = dict[str, Any]  # a table's part of a pack, by the names in `Table.packed`
_TITLE_BATCH = 50_000


class Indexing(Workspace):
    """The workspace that tables are written in, from shards or from a pack."""

    # A build sets these. A pack has no pages, so `Table.unpack` cannot use them.
    keep_red_links: bool
    entities: Entities

    def each_title_block(self, work: Callable[[int, pa.Array], Result]) -> Iterator[Result]:
        """`work` gets the titles in entity order, with the number of a block's first entity."""
        titles = arrow_strings(self.out.ragged("entity.title"))
        firsts = range(0, len(titles), _TITLE_BATCH)
        return self.each(lambda first: work(first, titles.slice(first, _TITLE_BATCH)), firsts)


class Table:
    """Subclass this in a module of this package, or offer it as a `ukplink.tables` entry point."""

    name: ClassVar[str]
    # Raise it when the stored arrays or the packed columns change their meaning.
    version: ClassVar[int] = 1
    # Whether a KB may lack it. Any table that is added later is optional.
    optional: ClassVar[bool] = True
    # The tables that must be written before this one.
    needs: ClassVar[tuple[str, ...]] = ("entities",)
    # The build option without which it is not written. Its value is `work.options[option]`.
    option: ClassVar[str | None] = None
    # What a pack keeps. A table that keeps nothing is derived from the others by `build`.
    packed: ClassVar[Mapping[str, Column]] = {}
    # Whether `extend` also works on a base that lacks the table.
    starts_in_overlay: ClassVar[bool] = False
    # Whether scratch files of another table wait for it, so that it should follow at once.
    frees_disk: ClassVar[bool] = False
    # Roughly its percentage of the indexing time, for the progress bar and the order of work.
    effort: ClassVar[int] = 1

    def __repr__(self) -> str:
        return f"<table {self.name}, version {self.version}>"

    def is_wanted(self, options: Mapping[str, str]) -> bool:
        return self.option is None or self.option in options

    def page_columns(self, pages: Sequence[Page], language: str) -> dict[str, pa.Array]:
        """Further columns for the `pages` table of a shard, with a value for each page."""
        return {}

    def build(self, work: Indexing) -> Counts:
        """Writes the table's arrays to `work.out`."""
        raise NotImplementedError

    def extend(self, overlay: Extension) -> None:
        """Writes an overlay's arrays to `overlay.out`. By default the base's stay in force."""

    def pack(self, cut: Cut) -> Packed | None:
        """The values of the `packed` columns, or None to leave an optional table out."""
        return {}

    def unpack(self, work: Indexing, packed: Packed) -> Counts:
        """Writes the table's arrays from columns that have passed their declared checks."""
        return self.build(work)
