"""Ready-made tables with one number or one string for each entity, taken from its page."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from ukplink.build.extension import Extension
from ukplink.build.partitions import run_offsets, sorted_runs
from ukplink.build.sources.records import Page
from ukplink.build.strings import ragged_strings
from ukplink.build.workspace import Shard, offsets_from_sizes, pair_keys
from ukplink.build.writers import ArrayWriter
from ukplink.kb.tables.packing import Cut, Numbers, Strings
from ukplink.kb.tables.table import Indexing, Packed, Table
from ukplink.text.hashing import mix_all
from ukplink.util.arrays import HashMap, Ragged, take
from ukplink.util.compiled import Array


class EntityNumbers(Table):
    """Read it with `kb.column(name, entities)`. It is NaN for an entity whose pages give none."""

    packed = {
        "values": Numbers("entities", np.float32, least=-np.inf),
        "known": Numbers("entities", np.uint8),
    }

    def of_page(self, page: Page) -> float | None:
        raise NotImplementedError

    def page_columns(self, pages: Sequence[Page], language: str) -> dict[str, pa.Array]:
        return {self.name: pa.array(map(self.of_page, pages), pa.float32())}

    def build(self, work: Indexing) -> None:
        values = np.concatenate([s.table("pages", [self.name])[0].to_numpy() for s in work.shards])
        rows = work.entities.first_rows(np.flatnonzero(np.isfinite(values)))
        work.out.save(f"entity.{self.name}", take(values, rows, np.nan))

    def extend(self, overlay: Extension) -> None:
        given = overlay.extracted[self.name].to_numpy()
        overlay.save_column(self.name, np.nan, given, np.isfinite(given))

    def pack(self, cut: Cut) -> Packed:
        values = cut.kb.column(self.name, cut.entities)
        return {"values": np.nan_to_num(values), "known": np.isfinite(values)}

    def unpack(self, work: Indexing, packed: Packed) -> None:
        work.out.save(f"entity.{self.name}", np.where(packed["known"], packed["values"], np.nan))


def _first_strings(rows: pa.Table) -> tuple[Array, Ragged]:
    keys = rows["key"].to_numpy()
    order, _ = sorted_runs(keys)
    firsts = order[run_offsets(keys[order] >> 32)[:-1]]
    return keys[firsts] >> 32, ragged_strings(rows["value"].take(firsts))


class EntityStrings(Table):
    """Read it with `kb.strings(name, entities)`. It is "" for an entity whose pages give none."""

    packed = {"values": Strings("entities")}
    starts_in_overlay = True

    def of_page(self, page: Page) -> str | None:
        raise NotImplementedError

    def page_columns(self, pages: Sequence[Page], language: str) -> dict[str, pa.Array]:
        return {self.name: pa.array(map(self.of_page, pages), pa.string())}

    def _column_names(self) -> list[str]:
        """Of several columns, an entity's string comes from the first that has one."""
        return list(self.page_columns([], "en"))

    def _file_strings(self, work: Indexing) -> None:
        names, by_page_id = self._column_names(), None
        # The stored page ids are the primary version's.
        props = [shard for shard in work.page_props if shard.dictionary == 0]
        if props:
            page_ids = work.out.array("entity.page_id")
            known = np.flatnonzero(page_ids >= 0).astype(np.int32)
            by_page_id = HashMap.of(mix_all(page_ids[known], 0), known)

        def read(shard: Shard) -> list[pa.Table]:
            pages, found = shard.table("pages", names), []
            entities = work.entities.pages["entity"][shard.first_row : shard.stop_row]
            if by_page_id and shard.kind == "page_props":
                page_ids = shard.table("pages", ["page_id"])[0].to_numpy()
                entities = by_page_id.get(mix_all(page_ids, 0))
            for place, name in enumerate(names):
                has_string = np.diff(ragged_strings(pages[name]).offsets) > 0
                if len(rows := np.flatnonzero(has_string & (entities >= 0))):
                    keys = pair_keys(entities[rows], place)
                    found.append(pa.table({"key": keys, "value": pages[name].take(rows)}))
            return found

        # The sources' order decides. A shard of `page_props` stands between rows.
        in_order = sorted([*work.shards, *props], key=lambda s: (s.first_row, s.stop_row))
        for strings in chain.from_iterable(work.each(read, in_order)):
            work.file(f"{self.name}.strings", strings, by_entity=True)

    def build(self, work: Indexing) -> dict[str, int]:
        self._file_strings(work)
        sizes = np.zeros(work.entity_count, np.int64)
        with ArrayWriter(work.out.file(f"entity.{self.name}"), np.uint8) as writer:
            for entities, strings in work.each_partition(f"{self.name}.strings", _first_strings):
                sizes[entities] = np.diff(strings.offsets)
                writer.append(strings.values)
        work.out.save_offsets(f"entity.{self.name}", offsets_from_sizes(sizes))
        return {f"entities_with_{self.name}": int(np.count_nonzero(sizes))}

    def extend(self, overlay: Extension) -> None:
        columns = [overlay.extracted[name].to_pylist() for name in self._column_names()]
        if self.name not in overlay.base.tables:
            overlay.base.base.save_ragged(f"entity.{self.name}", ragged_strings([]))
        given: list[Any] = [next(filter(None, row), None) for row in zip(*columns, strict=True)]
        overlay.save_strings(self.name, given)

    def pack(self, cut: Cut) -> Packed | None:
        return {"values": cut.kb.strings(self.name, cut.entities)}

    def unpack(self, work: Indexing, packed: Packed) -> dict[str, int]:
        work.out.save_ragged(f"entity.{self.name}", ragged_strings(packed["values"]))
        return {f"entities_with_{self.name}": sum(map(bool, packed["values"]))}
