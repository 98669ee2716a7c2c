"""How often an entity is written with an article, as "the Amazon" is and "Amazon" is not."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ukplink.build.extension import Extension
from ukplink.build.extract import MAX_TEXT
from ukplink.build.links import resolved_links
from ukplink.build.sources.records import Page
from ukplink.build.strings import characters_of
from ukplink.build.workspace import Shard
from ukplink.kb.schema import TEXT_LINK
from ukplink.kb.tables.per_entity import EntityNumbers
from ukplink.kb.tables.table import Indexing
from ukplink.text.hashing import codepoints
from ukplink.text.language import load_language
from ukplink.util.compiled import Array

_STEPS = 16  # so few values pack well


def _follow(characters: Array, starts: Array, articles: frozenset[str]) -> Array:
    """Whether one of the articles and a space stand before each of `starts`, or begin there."""
    found = np.zeros(len(starts), bool)
    for article in articles:
        letters = codepoints([f"{article} "])[0]
        for firsts in (starts - len(letters), starts):
            rows = np.flatnonzero(characters.take(firsts, mode="clip") | 0x20 == letters[0])
            window = characters.take(firsts[rows, None] + np.arange(-1, len(letters)), mode="clip")
            is_whole = (window[:, 0] < ord("A")) | (firsts[rows] == 0)
            found[rows] |= is_whole & (window[:, 1:] | 0x20 == letters).all(1)  # in either case
    return found


class Determiners(EntityNumbers):
    """The share of an entity's links in running text that follow an article; NaN without any."""

    name = "determiners"
    needs = ("graph",)
    frees_disk = True

    def page_columns(self, pages: Sequence[Page], language: str) -> dict[str, pa.Array]:
        return {}

    def build(self, work: Indexing) -> None:
        articles = load_language(work.conventions.language).articles
        links, after_article = np.zeros((2, work.entity_count), np.float32)

        def read(shard: Shard) -> tuple[Array, Array]:
            own = resolved_links(work, shard)
            rows = (own["kind"] == TEXT_LINK) & (own["entity"] >= 0) & (own["end"] <= MAX_TEXT)
            rows[rows] = ~work.entities.pages["held"][own["row"][rows]]
            if not rows.any():
                return np.zeros(0, np.int64), np.zeros(0, bool)
            characters, origins = characters_of(shard.table("pages", ["text"])["text"])
            starts = origins[own["page"][rows]] + own["start"][rows]
            return own["entity"][rows], _follow(characters, starts, articles)

        for entities, follows in work.each_shard(read) if articles else ():
            np.add.at(links, entities, np.float32(1))
            np.add.at(after_article, entities[follows], np.float32(1))
        # One link proves little, so each share is drawn toward a quarter.
        shares = np.rint((after_article + 0.25) / (links + 1) * _STEPS) / _STEPS
        work.out.save(f"entity.{self.name}", np.where(links > 0, shares, np.nan))

    def extend(self, overlay: Extension) -> None:
        nothing = np.zeros(len(overlay.entities), bool)
        overlay.save_column(self.name, np.nan, nothing.astype(np.float32), nothing)
