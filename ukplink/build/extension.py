"""What the tables are given to write an overlay from."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ukplink.build.changes import Change
from ukplink.build.extract import THE_PAGE_ITSELF, Conventions, extract
from ukplink.build.sources.records import Page, PagesChunk
from ukplink.build.strings import ragged_strings
from ukplink.build.workspace import Columns, columns_of
from ukplink.kb import schema
from ukplink.kb.knowledge_base import KnowledgeBase
from ukplink.kb.segment import SegmentFiles
from ukplink.text.words import split_words
from ukplink.util.arrays import HashMap, Ragged, Rows, offsets_of, take
from ukplink.util.compiled import Array

ANCHORS = (schema.TEXT_LINK, schema.OTHER_LINK)
OWN_NAMES = (schema.TITLE, schema.ALIAS, schema.REDIRECT, schema.BARE_TITLE)


class Extension:
    """An overlay has a row for each entity that it touches, and these arrays are by that row.

    `base` is the KB without its overlay, and `changes` are by entity in ascending order.
    """

    def __init__(
        self, base: KnowledgeBase, changes: dict[int, Change], conventions: Conventions, out: Path
    ) -> None:
        self.base = base
        self.options = conventions.options  # those that the base was built with
        self.out = SegmentFiles(out, schema.OVERLAY_PREFIX)
        self.entities = np.array(list(changes), np.int64)
        self.is_new = self.entities >= len(base.base)
        self.old = np.where(self.is_new, -1, self.entities)
        self.pages = [change.whole_page(base) for change in changes.values()]
        self.titles = [page.title or "" for page in self.pages]
        self.removed = np.array([page.removed for page in self.pages])
        self.has_aliases = np.array([bool(change.page.aliases) for change in changes.values()])
        self.is_joined = np.array([change.joined is not None for change in changes.values()])
        old_titles = base.strings("title", self.old)
        self.retitled = np.array(self.titles, object) != np.array(old_titles, object)

        # A title that redirects to itself brings its form without the qualifier.
        redirects = [
            (row, title)
            for row, change in enumerate(changes.values())
            for title in [self.titles[row], *change.redirects]
        ]
        records = self.pages + [Page(title, self.titles[row]) for row, title in redirects]
        self._row_of_record = np.array([*range(len(self)), *(row for row, _ in redirects)])
        self.shard = extract(PagesChunk(records), conventions)
        self.extracted = self.shard["pages"].slice(0, len(self))
        self.title_index = self._index_titles()
        self.links = self._resolve_links(self.title_index)
        self.words = split_words(self.extracted["text"].to_pylist())
        self.terms = base.vocabulary.describe(self.words.hashes)
        with_terms = self.words.text_of_word()[self.terms.terms >= 0]
        self.has_terms = np.bincount(with_terms, minlength=len(self)) > 0

    def __len__(self) -> int:
        return len(self.entities)

    def is_gone(self, entities: Array) -> Array:
        return np.isin(entities, self.entities[self.removed])

    def _index_titles(self) -> HashMap:
        """A title stays with an entity of the base that still bears it."""
        base, rows = self.base, self._row_of_record
        hashes = self.shard["pages"]["hash"].to_numpy()
        holders = base.find_title_hashes(hashes).astype(np.int64)
        borne = schema.title_hashes(base.strings("title", holders), base.manifest["case_sensitive"])
        kept = (borne == hashes) & ~np.isin(holders, self.entities[self.retitled | self.removed])
        free = ~kept & ~self.removed[rows]
        return HashMap.of(hashes[free], self.entities[rows[free]].astype(np.int32))

    def _resolve_links(self, titles: HashMap) -> Columns:
        links = columns_of(self.shard["links"])
        rows = self._row_of_record[links["page"]]
        targets = titles.get(links["target"])
        targets = np.where(targets >= 0, targets, self.base.find_title_hashes(links["target"]))
        own = np.isin(links["kind"], OWN_NAMES) | (links["target"] == THE_PAGE_ITSELF)
        targets = np.where(own, self.entities[rows], targets)
        keep = (targets >= 0) & ~self.is_gone(targets)
        return {n: v[keep] for n, v in {**links, "row": rows, "entity": targets}.items()}

    def base_column(self, name: str, default: float) -> Array:
        """The base's values, and `default` for the new entities."""
        return take(self.base.base.array(f"entity.{name}"), self.old, default)

    def save_column(
        self, name: str, default: float, given: Array | None = None, where: Array | None = None
    ) -> None:
        """The `base_column`, with the values that are `given` in the rows `where` they count."""
        values = self.base_column(name, default)
        if given is not None:
            values[where] = given[where]
        self.out.save(f"entity.{name}", values)

    def save_strings(self, name: str, given: Sequence[str | None]) -> None:
        """These strings, and the base's for each row that has none."""
        pairs = zip(given, self.base.strings(name, self.old), strict=True)
        self.out.save_ragged(f"entity.{name}", ragged_strings([new or old for new, old in pairs]))

    def save_rows(self, name: str, rows: Array, values: Array, old: Rows) -> None:
        """These values, each in its row, and the `old` ones for each row that has none."""
        old_rows, positions = old.positions()
        kept = ~np.isin(old_rows, rows)
        rows = np.concatenate([rows, old_rows[kept]])
        values = np.concatenate([values.astype(old.values.dtype), old.values[positions[kept]]])
        offsets = offsets_of(rows, len(self))
        self.out.save_ragged(name, Ragged(offsets, values[np.argsort(rows, kind="stable")]))
