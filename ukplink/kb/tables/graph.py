"""The link graph: in-links, out-links with their facts, reciprocal links, and popularity."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from ukplink.build.extension import ANCHORS, Extension
from ukplink.build.links import edge_rows, file_edges, file_links
from ukplink.build.partitions import run_offsets
from ukplink.build.workspace import Workspace, blocks_of, offsets_from_sizes, rank_in_run
from ukplink.build.writers import ArrayWriter
from ukplink.kb import schema
from ukplink.kb.tables.packing import Cut, Lists, Numbers, require
from ukplink.kb.tables.table import Indexing, Packed, Table
from ukplink.text.hashing import mix_all
from ukplink.text.names import split_qualifier
from ukplink.text.words import name_keys
from ukplink.util.arrays import HashMap, Ragged, Rows, offsets_of, take
from ukplink.util.compiled import Array, kernel
from ukplink.util.lists import best_rows, owners_of

# An entity that an overlay adds counts as this share of its best-known namesake, or else as this.
POPULARITY_SHARE, POPULARITY = 0.3, 5.0
_ROOM_PER_LINK = 4
_SOURCES = 20_000  # whose reciprocal links are one task
_SHARE_STEPS = 10  # in which a pack stores `lower_share`


def _distinct_edges(rows: pa.Table, ignored_bits: int) -> tuple[Array, Array, Array]:
    """The entities, where their values begin, and those. Of values alike, the highest stays."""
    keys = np.sort(rows["key"].to_numpy())
    keys = keys[run_offsets(keys >> ignored_bits)[1:] - 1]
    offsets = run_offsets(keys >> 32)
    return keys[offsets[:-1]] >> 32, offsets, keys.astype(np.int32)


def _write_inlinks(work: Indexing, first_held: int) -> tuple[Array, Array]:
    """Returns, by entity, how many pages link to it and how many of those are held out."""
    degrees, held = np.zeros((2, work.entity_count), np.int32)
    read = partial(_distinct_edges, ignored_bits=0)
    with ArrayWriter(work.out.file("inlinks"), np.int32) as writer:
        for targets, offsets, citing in work.each_partition("inlinks", read):
            degrees[targets] = np.diff(offsets)
            held[targets] = np.add.reduceat(citing >= first_held, offsets[:-1], dtype=np.int32)
            writer.append(citing[rank_in_run(offsets) < schema.MAX_INLINKS])
    work.out.save_offsets("inlinks", offsets_from_sizes(np.minimum(degrees, schema.MAX_INLINKS)))
    return degrees, held


def _write_outlinks(work: Indexing) -> None:
    """Each value is twice the target, plus one if the link is a fact."""
    sizes = np.zeros(work.entity_count, np.int32)
    read = partial(_distinct_edges, ignored_bits=1)
    with ArrayWriter(work.out.file("outlinks"), np.int32) as writer:
        for sources, offsets, values in work.each_partition("outlinks", read):
            sizes[sources] = np.diff(offsets)
            writer.append(values)
    work.out.save_offsets("outlinks", offsets_from_sizes(sizes))


@kernel
def _reciprocal(offsets: Array, values: Array, first: int, sizes: Array, neighbours: Array) -> int:
    """Fills the last two for the sources from `first` on, and returns how many neighbours."""
    count = 0
    for source in range(first, first + len(sizes)):
        for place in range(offsets[source], offsets[source + 1]):
            target = values[place] >> 1
            low, high = offsets[target], offsets[target + 1]
            while high - low > 1:
                middle = (low + high) >> 1
                low, high = (low, middle) if values[middle] >> 1 > source else (middle, high)
            if low < high and values[low] >> 1 == source:
                neighbours[count] = target
                count += 1
                sizes[source - first] += 1
    return count


def _write_reciprocal(work: Workspace, count: int) -> int:
    sizes, outlinks = [], work.out.ragged("outlinks")
    offsets = outlinks.offsets.astype(np.int64)

    def find(first: int) -> tuple[Array, Array]:
        stop = min(first + _SOURCES, count)
        sizes = np.zeros(stop - first, np.int32)
        neighbours = np.empty(offsets[stop] - offsets[first], np.int32)
        return sizes, neighbours[: _reciprocal(offsets, outlinks.values, first, sizes, neighbours)]

    with ArrayWriter(work.out.file("reciprocal"), np.int32) as writer:
        for block in work.each(find, range(0, count, _SOURCES)):
            sizes.append(block[0])
            writer.append(block[1])
    work.out.save_offsets("reciprocal", offsets_from_sizes(np.concatenate(sizes)))
    return writer.rows // 2


def _write_popularity(work: Indexing) -> None:
    """Also `fame`, which turns a popularity into a quantile, so that models suit any size of KB."""
    entities, degrees = work.entities, work.out.array("entity.degree")
    pages = entities.pages
    given = np.zeros(len(entities), np.float32)
    about = pages["entity"] >= 0
    np.maximum.at(given, pages["entity"][about], pages["popularity"][about])
    popularity = np.where(given > 0, given, degrees + work.scratch.array("counted"))
    work.out.save("entity.popularity", popularity.astype(np.float32))
    levels, entities_at = np.unique(np.round(popularity), return_counts=True)
    mass = (levels + 0.1) * entities_at
    work.out.save("fame", np.stack([levels, (np.cumsum(mass) - mass / 2) / mass.sum()]))


def _write_edges(work: Indexing, pages: int, first_held: int, more: Array) -> dict[str, int]:
    """From the filed edges. `more` is added to the degrees and to their held-out parts."""
    degrees, held = np.stack(_write_inlinks(work, first_held)) + more
    work.out.save("entity.degree", degrees)
    work.out.save("entity.held_degree", held)
    _write_outlinks(work)
    return {
        "edges": int(degrees.sum()),
        "reciprocal_edges": _write_reciprocal(work, len(degrees)),
        "citing_pages": pages,
        "citing_pages_before_sample": first_held,
    }


def _assumed_popularity(overlay: Extension) -> Array:
    """Less than that of the entity that the name usually means, but enough to contend."""
    base = overlay.base
    names = name_keys([split_qualifier(title)[0] for title in overlay.titles])
    owners, entities, counts, _ = base.entries(names)
    usual = best_rows(counts.sum(1), offsets_of(owners, len(names)))
    unrivalled = POPULARITY if base.counts["edges"] else 0
    return take(base.popularity(entities) * POPULARITY_SHARE, usual, unrivalled)


def _pairs(rows: Rows) -> Iterator[tuple[Array, Array]]:
    """Each value with the number of its row, a block at a time."""
    for block in blocks_of(np.arange(len(rows.starts)), 5000):
        owners, places = Rows(rows.starts[block], rows.ends[block], rows.values).positions()
        yield block[owners], rows.values[places]


def _packed_inlinks(cut: Cut) -> Packed:
    """If not all links fit, those of the first citing pages stay: their order is random."""
    kb, count = cut.kb, len(cut.entities)
    first_held, rows = kb.counts["citing_pages_before_sample"], kb.inlinks(cut.entities)
    degrees, held = kb.degree(cut.entities), kb.column("held_degree", cut.entities)
    share = min(1, cut.room / _ROOM_PER_LINK / max(1, degrees.sum()))
    stop = int(first_held * share)
    pieces = [np.stack(p)[:, (p[1] < stop) | (p[1] >= first_held)] for p in _pairs(rows)]
    targets, pages = np.concatenate(pieces, 1)
    is_held = pages >= first_held
    # A long list is cut off in the KB, so the rest of its length has to be stored as a number.
    seen = [np.bincount(targets[part], minlength=count) for part in (~is_held, is_held)]
    more = np.column_stack([np.rint((degrees - held) * share) - seen[0], held - seen[1]]).clip(0)
    return {
        "first_held": np.array([stop]),
        "inlinks": Ragged(offsets_of(targets, count), pages - is_held * (first_held - stop)),
        "more_inlinks": more * (degrees > rows.ends - rows.starts)[:, None],
    }


def _packed_outlinks(cut: Cut, inlinks: Ragged, is_whole: Array, page_count: int) -> Packed:
    """Most out-links follow from the in-links, given the entity of each citing page.

    A KB does not store that, so a page is matched to the entity that has the same targets, among
    those whose list of in-links `is_whole`. Only the out-links that this misses are stored.
    """
    count, rows = len(cut.entities), cut.kb.outlinks(cut.entities)
    marks = (mix_all(np.arange(count), 7) >> 20) * is_whole
    of_pages, of_entities = np.zeros(page_count, np.int64), np.zeros(count, np.int64)
    np.add.at(of_pages, inlinks.values, marks[owners_of(inlinks.offsets)])
    for sources, values in _pairs(rows):
        np.add.at(of_entities, sources, take(marks, cut.numbers[values >> 1], 0))
    linking = np.flatnonzero(of_entities)
    owners = HashMap.of(mix_all(of_entities[linking], 0), linking).get(mix_all(of_pages, 0))

    is_matched = np.isin(np.arange(count), owners)
    sizes = (rows.ends - rows.starts) * ~is_matched
    is_kept = is_matched | cut.is_own | (np.cumsum(sizes) < cut.room // (4 * _ROOM_PER_LINK))
    pieces = []
    for sources, values in _pairs(rows._replace(ends=np.where(is_kept, rows.ends, rows.starts))):
        targets, is_fact = cut.numbers[values >> 1], values & 1
        missed = (targets >= 0) & ~(is_matched[sources] & is_whole[targets] & (is_fact == 0))
        pieces.append((sources << 32 | 2 * targets + is_fact)[missed])
    pairs = np.sort(np.concatenate(pieces))
    further = Ragged(offsets_of(pairs >> 32, count), (pairs & 0xFFFFFFFF) >> 1)
    return {"page_entities": owners, "outlinks": further, "is_fact": pairs & 1}


class Graph(Table):
    name = "graph"
    optional = False
    effort = 18
    packed = {
        "links": Numbers("one", np.int64),
        "first_held": Numbers("one", np.int32),
        "page_entities": Numbers("citing pages", np.int32, -1, "entities"),
        "inlinks": Lists("entities", below="citing pages", values="in-links"),
        # Those that the list lacks: of other pages, and of held-out pages.
        "more_inlinks": Numbers("entities", np.int32, below=1 << 29, width=2),
        "outlinks": Lists("entities", below="entities", values="further out-links"),
        "is_fact": Numbers("further out-links", np.uint8, below=2),
        "popularity": Numbers("entities", np.float32),
        "lower_share": Numbers("entities", np.uint8, below=_SHARE_STEPS + 1),
        "fame.levels": Numbers("levels of fame", np.float64),
        "fame.shares": Numbers("levels of fame", np.float64, below=1),
    }

    def build(self, work: Indexing) -> dict[str, int]:
        entities = work.entities
        totals = file_links(work, entities)
        del entities.identities, entities.of_identity, entities.pages["hash"]  # the most memory
        pages = int(entities.pages["citing"].max(initial=-1)) + 1
        counts = _write_edges(work, pages, entities.first_held, np.zeros(1, np.int32))
        _write_popularity(work)
        return {"links": round(totals.links), "red_links_dropped": round(totals.red), **counts}

    def extend(self, overlay: Extension) -> None:
        links = overlay.links
        edges = np.isin(links["kind"], (*ANCHORS, schema.RELATED))
        edges &= links["entity"] != overlay.entities[links["row"]]
        pairs = np.unique((links["row"] << 32 | 2 * links["entity"])[edges])
        old = overlay.base.outlinks(overlay.old)
        overlay.save_rows("outlinks", pairs >> 32, pairs & 0xFFFFFFFF, old)
        for name in ("degree", "held_degree", "lower_share"):
            overlay.save_column(name, 0)
        given = overlay.extracted["popularity"].to_numpy()
        popularity = np.where(given > 0, given, _assumed_popularity(overlay))
        is_raised = overlay.is_joined & (popularity > overlay.base_column("popularity", 0))
        overlay.save_column("popularity", 0, popularity, (given > 0) | overlay.is_new | is_raised)

    def pack(self, cut: Cut) -> Packed:
        kb, packed = cut.kb, _packed_inlinks(cut)
        held_pages = kb.counts["citing_pages"] - kb.counts["citing_pages_before_sample"]
        is_whole, pages = ~packed["more_inlinks"].any(1), packed["first_held"][0] + held_pages
        levels, shares = kb.base.array("fame")
        return {
            **packed,
            **_packed_outlinks(cut, packed["inlinks"], is_whole, pages),
            "links": np.array([kb.counts["links"]]),
            "popularity": kb.popularity(cut.entities),
            "lower_share": np.rint(kb.column("lower_share", cut.entities) * _SHARE_STEPS),
            "fame.levels": levels,
            "fame.shares": shares,
        }

    def unpack(self, work: Indexing, packed: Packed) -> dict[str, int]:
        owners, first_held = packed["page_entities"], int(packed["first_held"][0])
        inlinks, outlinks, more = packed["inlinks"], packed["outlinks"], packed["more_inlinks"]
        total = more.sum(1, dtype=np.int32)
        require(first_held <= len(owners), "it has fewer citing pages than it says")
        require((total <= len(owners)).all(), "an entity has more in-links than there are pages")
        require(len(packed["fame.levels"]), "it has no levels of fame")
        targets = owners_of(inlinks.offsets)
        sources = np.where(total[targets] == 0, owners[inlinks.values], -1)
        file_edges(work, *edge_rows(inlinks.values, sources, targets, np.zeros(1, bool)))
        no_page, sources = np.full(len(outlinks.values), -1), owners_of(outlinks.offsets)
        file_edges(work, *edge_rows(no_page, sources, outlinks.values, packed["is_fact"]))
        work.scratch.save("page_entities", owners[:first_held])
        work.out.save("entity.popularity", packed["popularity"])
        work.out.save("entity.lower_share", packed["lower_share"] / np.float32(_SHARE_STEPS))
        work.out.save("fame", np.stack([packed["fame.levels"], packed["fame.shares"]]))
        counts = _write_edges(work, len(owners), first_held, np.stack([total, more[:, 1]]))
        return {"links": int(packed["links"][0]), "red_links_dropped": 0, **counts}
