"""The aliases as they are written, and an index of the grams of titles and aliases."""

from collections.abc import Iterator

import numpy as np

from ukplink.build.extension import Extension
from ukplink.build.extract import MAX_NAME
from ukplink.build.sources.records import Page
from ukplink.build.workspace import blocks_of
from ukplink.kb import schema
from ukplink.kb.knowledge_base import has_anchors
from ukplink.kb.name_index import ALIAS_SEPARATOR, TABLE, NameIndex, Names, index_names, names_of
from ukplink.kb.storage import ArrayFolder
from ukplink.kb.tables.packing import Cut
from ukplink.kb.tables.per_entity import EntityStrings
from ukplink.kb.tables.table import Indexing, Packed, Table
from ukplink.text.language import load_language
from ukplink.util.arrays import decode_rows
from ukplink.util.compiled import Array

MAX_ALIASES = 400  # of one entity; any more are found only by their exact spelling
# Of a KB with anchors. Hardly anyone misspells the name of an entity that is less known.
BEST_KNOWN = 500_000
_BLOCK = 20_000


class Aliases(EntityStrings):
    """The dictionaries keep neither the spaces nor the case of a name."""

    name = "aliases"

    def of_page(self, page: Page) -> str | None:
        aliases = [" ".join(alias.split()) for alias in page.aliases if len(alias) <= MAX_NAME]
        return ALIAS_SEPARATOR.join(aliases[:MAX_ALIASES]) or None

    def pack(self, cut: Cut) -> Packed:
        return {"values": cut.kb.strings(self.name, np.where(cut.is_own, cut.entities, -1))}


def name_blocks(folder: ArrayFolder, entities: Array, rows: Array) -> Iterator[Names]:
    titles, aliases = folder.ragged("entity.title"), folder.ragged("entity.aliases")
    for own, block in zip(blocks_of(entities, _BLOCK), blocks_of(rows, _BLOCK), strict=True):
        names, more = decode_rows(titles.rows(block)), decode_rows(aliases.rows(block))
        yield names_of(own, names, more) if any(more) else Names(own, names)


def _save(folder: ArrayFolder, index: NameIndex, but: str) -> None:
    for field, array in index._asdict().items():
        if field != but:
            folder.save(f"{TABLE}.{field}", array)


class NameIndexTable(Table):
    name = TABLE
    needs = ("aliases", "dictionaries")
    effort = 3

    def build(self, work: Indexing) -> None:
        out, entities = work.out, np.arange(work.entity_count)
        if has_anchors(out):
            is_own = np.diff(out.array("entity.id.offsets")) > 0
            is_own |= out.array("entity.flags") & schema.OWN > 0
            entities = entities[is_own | (entities < BEST_KNOWN)]

        def mapped(size: int) -> Array:
            path = out.file(f"{TABLE}.postings")
            out.save(f"{TABLE}.postings", np.zeros(size, np.int32))  # a full disk fails here
            return np.asarray(np.load(path, mmap_mode="r+"))

        language = load_language(work.conventions.language)
        _save(
            out,
            index_names(name_blocks(out, entities, entities), language, None, mapped),
            "postings",
        )

    def extend(self, overlay: Extension) -> None:
        rows, base = np.flatnonzero(~overlay.removed), overlay.base
        names = name_blocks(overlay.out, overlay.entities[rows], rows)
        _save(
            overlay.out, index_names(names, base.language, base.base.array(f"{TABLE}.idf")), "idf"
        )
