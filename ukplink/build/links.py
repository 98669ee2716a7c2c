"""Resolves every link to an entity, and files it under the graph and the dictionaries."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from ukplink.build.entities import Entities
from ukplink.build.extract import THE_PAGE_ITSELF
from ukplink.build.partitions import append_table, load_table
from ukplink.build.workspace import Columns, Shard, Workspace, columns_of, pair_keys
from ukplink.kb import schema
from ukplink.text.words import LOWER
from ukplink.util.arrays import take
from ukplink.util.compiled import Array

_KINDS = np.arange(schema.SHAPE_BITS)
_IS_ANCHOR = np.isin(_KINDS, (schema.TEXT_LINK, schema.OTHER_LINK, schema.COUNTED))
_IS_EDGE = np.isin(_KINDS, (schema.TEXT_LINK, schema.OTHER_LINK, schema.RELATED, schema.FACT))


def _read_links(shard: Shard, columns: Sequence[str]) -> Columns:
    links = columns_of(shard.table("links", ["page", "kind", *columns]))
    rows = np.where(links["page"] >= 0, links["page"].astype(np.int64) + shard.first_row, -1)
    return {**links, "row": rows}


def _resolved_file(work: Workspace, shard: Shard) -> Path:
    return work.scratch.path / f"graph-{shard.folder.name}"


def resolved_links(work: Workspace, shard: Shard) -> Columns:
    """A shard's links with their "entity" and the "row" of their page (-1 for none).

    A table that uses them names "graph" among its `needs`.
    """
    resolved = columns_of(load_table(_resolved_file(work, shard)))
    return _read_links(shard, ("start", "end")) | resolved


def _targets(shard: Shard, links: Columns, entities: Entities) -> Array:
    if shard.kind == "tac":
        targets = entities.of_tac_id.get(links["target"])
    else:
        targets = entities.of_titles(links["target"], shard.dictionary)
    own = links["target"] == THE_PAGE_ITSELF
    targets[own] = take(entities.pages["entity"], links["row"][own], -1)
    return targets.astype(np.int32)


@dataclass
class LinkTotals:
    links: float = 0
    red: float = 0


def _entries(shard: Shard, links: Columns, entities: Entities) -> pa.Table:
    pages, kinds = entities.pages, links["kind"]
    keep = (links["entity"] >= 0) & (links["key"] >= 0)
    if shard.kind == "tac":  # an entry adds a name only if its page has another title now
        keep &= take(entities.identities.of_row != pages["hash"], links["row"], False)
    elif shard.is_primary:
        keep &= kinds != schema.TITLE  # these come from the entities' titles
    is_anchor = _IS_ANCHOR[kinds]
    counts = np.where(kinds == schema.CATEGORY, np.float32(0.1), links["count"])
    shape_bits = np.where(is_anchor, 1 << (schema.SHAPE_BITS + links["shape"].astype(np.int32)), 0)
    columns = {
        "key": links["key"],
        "entity": links["entity"],
        "dictionary": np.full(len(keep), shard.dictionary, np.uint8),
        # Whole tenths add up to the same sum in any order.
        "tenths": np.round(counts * 10).astype(np.int64),
        "held": links["held"] & is_anchor,
        "flags": ((1 << kinds.astype(np.int32)) | shape_bits).astype(np.uint16),
    }
    return pa.table({name: values[keep] for name, values in columns.items()})


def edge_rows(citing: Array, sources: Array, targets: Array, is_fact: Array) -> tuple[Array, Array]:
    """The keys of the in-links and of the out-links. A citing page or a source may be -1."""
    inlinks, outlinks = pair_keys(targets, citing), pair_keys(sources, 2 * targets + is_fact)
    return inlinks[citing >= 0], outlinks[sources >= 0]


def file_edges(work: Workspace, inlinks: Array, outlinks: Array) -> None:
    work.file("inlinks", pa.table({"key": inlinks}), by_entity=True)
    work.file("outlinks", pa.table({"key": outlinks}), by_entity=True)


def _edges(shard: Shard, links: Columns, entities: Entities) -> tuple[Array, Array]:
    sources = take(entities.pages["entity"], links["row"], -1)
    keep = (links["entity"] >= 0) & _IS_EDGE[links["kind"]] & (sources != links["entity"])
    keep &= shard.is_primary or shard.kind == "tac"
    citing = take(entities.pages["citing"], links["row"][keep], -1)
    is_fact = links["kind"][keep] == schema.FACT
    return edge_rows(citing, sources[keep], links["entity"][keep], is_fact)


def file_links(work: Workspace, entities: Entities) -> LinkTotals:
    """Files the entries and the edges, and writes the entities' counts of anchors."""
    totals = LinkTotals()
    anchors, lower, counted = np.zeros((3, len(entities)), np.float64)

    def resolve(shard: Shard) -> tuple[Columns, pa.Table, tuple[Array, Array]]:
        links = _read_links(shard, ("target", "key", "shape", "count"))
        links["entity"] = _targets(shard, links, entities)
        links["held"] = take(entities.pages["held"], links["row"], False)
        append_table(_resolved_file(work, shard), pa.table({"entity": links["entity"]}))
        is_anchor = _IS_ANCHOR[links["kind"]]
        named = {key: links[key][is_anchor] for key in ("entity", "count", "shape", "kind", "held")}
        return named, _entries(shard, links, entities), _edges(shard, links, entities)

    for links, entries, edges in work.each_shard(resolve):
        work.file("entries", entries)
        file_edges(work, *edges)
        # In self-training, a held-out link must not have shaped its entity's `lower_share`.
        found = (links["entity"] >= 0) & ~links["held"]
        totals.links += float(links["count"].sum())
        totals.red += float(links["count"][links["entity"] == -1].sum())
        targets, counts = links["entity"][found], links["count"][found].astype(np.float64)
        np.add.at(anchors, targets, counts)
        for sums, column, value in ((lower, "shape", LOWER), (counted, "kind", schema.COUNTED)):
            chosen = links[column][found] == value
            np.add.at(sums, targets[chosen], counts[chosen])
    work.out.save("entity.lower_share", (lower / (anchors + 0.5)).astype(np.float32))
    work.scratch.save("counted", counted.astype(np.float32))
    return totals
