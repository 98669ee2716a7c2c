"""Numbers the entities, best known first, and writes their titles and identifiers."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ukplink.build.identity import Identities, add_other_scripts, read_pages, resolve_identities
from ukplink.build.linked_titles import each_linked
from ukplink.build.rows import check_own_ids, separate_rows, take_supplements
from ukplink.build.strings import ragged_strings
from ukplink.build.tac_mapping import map_tac_entries
from ukplink.build.twins import red_twins
from ukplink.build.type_rules import type_rules
from ukplink.build.workspace import Columns, Workspace, blocks_of
from ukplink.errors import UkplinkError
from ukplink.kb import schema
from ukplink.text.hashing import mix_all
from ukplink.util.arrays import HashMap, hash_index, take
from ukplink.util.compiled import Array
from ukplink.util.hashtable import factorize

MAX_SAMPLE_PAGES = 2000
SAMPLE_SHARE = 1 / 4
MIN_SAMPLE_LINKS = 3


@dataclass
class Entities:
    titles: pa.ChunkedArray
    fine_types: Array
    # By row of the pages: its "entity", its number among the pages that have links ("citing"),
    # and whether it is held out for self-training ("held").
    pages: Columns
    identities: Identities
    of_identity: HashMap
    of_tac_id: HashMap
    first_held: int  # citing pages from this number on are the self-training sample
    row_counts: dict[str, int]  # how many rows lists had, and how many entities those gave

    def __len__(self) -> int:
        return len(self.titles)

    def of_titles(self, titles: Array, version: int) -> Array:
        """Entity numbers; -1 for a red link and -2 for a disambiguation page."""
        identities = self.identities.of_titles(titles, version)
        return np.where(identities < 0, identities, self.of_identity.get(identities))

    def first_rows(self, rows: Array) -> Array:
        """For each entity, the first of these rows that is about it, or -1."""
        rows = rows[self.pages["entity"][rows] >= 0]
        firsts, _ = factorize(self.pages["entity"][rows])
        chosen = np.full(len(self), -1, np.int64)
        chosen[self.pages["entity"][rows[firsts]]] = rows[firsts]
        return chosen

    @cached_property
    def is_article(self) -> Array:
        """By row of the pages: whether it is its entity's text, the first version's longest."""
        pages = self.pages
        rows = np.flatnonzero(pages["length"] > 0)
        order = np.lexsort((-pages["length"][rows], pages["version"][rows], pages["tac"][rows]))
        chosen, is_article = self.first_rows(rows[order]), np.zeros(len(pages["length"]), bool)
        is_article[chosen[chosen >= 0]] = True
        return is_article


def _page_strings(work: Workspace, column: str, rows: Array) -> pa.ChunkedArray:
    """The strings of these rows, null for -1. No other row's is ever held."""
    wanted = np.zeros(work.page_count, bool)
    wanted[rows[rows >= 0]] = True
    pieces = [
        piece.cast(pa.large_string())
        for shard in work.shards
        if (mask := wanted[shard.first_row : shard.stop_row]).any()
        for piece in shard.table("pages", [column])[column].filter(mask).chunks
    ]
    places = take(np.cumsum(wanted, dtype=np.int32), rows, 0) - 1
    return pa.chunked_array(pieces, pa.large_string()).take(pa.array(places, mask=rows < 0))


def _titles(work: Workspace, entities: Entities, identities: Array, rows: Array) -> pa.ChunkedArray:
    """A page's own title, or for a red link the title that was linked."""
    pages, of_identity = entities.pages, entities.of_identity
    titles = _page_strings(work, "title", rows)
    # Another page has this title now, so say which version it is from.
    displaced = (rows >= 0) & (take(pages["hash"], rows, -1) != identities)
    displaced &= take(pages["version"], rows, 0) > 0
    if displaced.any():
        labels = pa.array([f" ({label})" for label in work.dictionaries], pa.large_string())
        suffixes = labels.take(take(pages["version"], rows, 0))
        labelled = pc.binary_join_element_wise(titles, suffixes, pa.scalar("", pa.large_string()))
        titles = pc.if_else(displaced, labelled, titles)
    if (rows < 0).any():

        def read(linked: pa.Table) -> pa.Table:
            entities = of_identity.get(linked["hash"].to_numpy())
            found = pa.table({"entity": entities, "title": linked["title"].cast(pa.large_string())})
            return found.filter(take(rows, entities, 0) < 0)

        red = pa.concat_tables(each_linked(work, read))
        places = np.full(len(rows), -1)
        places[red["entity"].to_numpy()] = len(titles) + np.arange(len(red))
        places[rows >= 0] = np.flatnonzero(rows >= 0)
        titles = pa.chunked_array([*titles.chunks, *red["title"].chunks]).take(places)
    return titles


def _number_citing_pages(pages: Columns) -> int:
    """Put the pages that link in a random order, with the self-training sample last."""
    primary = (pages["version"] == 0) & ~pages["tac"] & ~pages["disambiguation"]
    rows = np.flatnonzero(primary & pages["cites"] & (pages["redirect"] < 0))
    # Two files may hold the same article; it counts once.
    titled = pages["entity"][rows] >= 0
    lots = mix_all(np.where(titled, pages["hash"][rows] ^ pages["id_hash"][rows], rows), 2)
    firsts, codes = factorize(lots)
    eligible = _distinct(codes[pages["text_links"][rows] >= MIN_SAMPLE_LINKS])
    size = min(MAX_SAMPLE_PAGES, int(len(eligible) * SAMPLE_SHARE))
    held = np.zeros(len(firsts), bool)
    held[eligible[np.argsort(mix_all(lots[firsts[eligible]], 3))[:size]]] = True
    numbers = np.argsort(np.lexsort((lots[firsts], held)))
    pages["citing"] = np.full(len(primary), -1, np.int32)
    pages["citing"][rows] = numbers[codes]
    pages["held"] = pages["citing"] >= len(firsts) - size
    return len(firsts) - size


def _write_identifiers(work: Workspace, entities: Entities, tac_rows: Array, steps: Array) -> None:
    pages, out = entities.pages, work.out
    wiki = ~pages["tac"]
    primary = wiki & (pages["version"] == 0)
    for column, allowed in (("page_id", primary), ("qid", wiki)):
        rows = entities.first_rows(np.flatnonzero(allowed & (pages[column] >= 0)))
        out.save(f"entity.{column}", take(pages[column], rows, -1))
    rows = entities.first_rows(np.flatnonzero(wiki & (pages["id_hash"] >= 0)))
    out.save_ragged("entity.id", ragged_strings(_page_strings(work, "id", rows)))
    rows = entities.first_rows(np.flatnonzero(wiki & pages["has_type"]))
    out.save_ragged("entity.label", ragged_strings(_page_strings(work, "type", rows)))

    # Where two TAC entries lead to one page, the one that bears its title stands for it.
    rows = entities.first_rows(tac_rows[np.argsort(steps, kind="stable")])
    out.save_ragged("entity.tac_id", ragged_strings(_page_strings(work, "id", rows)))
    positions = np.where(rows >= 0, np.searchsorted(tac_rows, rows), -1)
    out.save("entity.tac_step", take(steps, positions, schema.NOT_IN_TAC))
    out.save_map("tac_ids", entities.of_tac_id)

    flags = np.zeros(len(entities), np.uint8)
    flags[entities.first_rows(np.flatnonzero(wiki)) >= 0] |= schema.HAS_PAGE
    flags[entities.first_rows(np.flatnonzero(pages["held"])) >= 0] |= schema.IN_SAMPLE
    out.save("entity.flags", flags)


def _write_title_index(work: Workspace, entities: Entities, identities: Array) -> None:
    """Every title that leads to an entity. The primary version's meaning of a title wins."""
    pages, of_row = entities.pages, entities.identities.of_row
    own_titles = identities.copy()
    renamed = np.flatnonzero(np.isin(identities, of_row[(of_row >= 0) & (of_row != pages["hash"])]))
    own_titles[renamed] = schema.title_hashes(
        entities.titles.take(renamed).to_pylist(), work.conventions.case_sensitive
    )

    def claims() -> Iterator[HashMap]:
        twins = entities.identities.twins
        for table in [*entities.identities.versions.values(), *([twins] if twins else [])]:
            numbers = work.each(
                lambda some: entities.of_titles(some, 0).astype(np.int32),
                blocks_of(table.index.keys),
            )
            yield HashMap(table.index, np.concatenate(list(numbers)))
        yield HashMap.of(own_titles, np.arange(len(entities), dtype=np.int32))
        in_tac = pages["tac"] & (pages["entity"] >= 0)
        yield HashMap.of(pages["hash"][in_tac], pages["entity"][in_tac])

    found = HashMap.of(np.zeros(0, np.int64), np.zeros(0, np.int32))
    for claim in claims():
        free = np.concatenate(
            [found.index.find(block) < 0 for block in blocks_of(claim.index.keys)]
        )
        if (free := free & (claim.values >= 0)).any():
            found = _merged(found, claim.index.keys[free], claim.values[free])
    work.out.save_map("titles", found)


def _merged(table: HashMap, keys: Array, values: Array) -> HashMap:
    """The keys are new, and ascend."""
    if len(table.values):
        places = np.searchsorted(table.index.keys, keys)
        keys = np.insert(table.index.keys, places, keys)
        values = np.insert(table.values, places, values)
    return HashMap(hash_index(keys), values)


def _fine_types(work: Workspace, entities: Entities) -> Array:
    pages = entities.pages
    types = take(
        pages["fine_type"], entities.first_rows(np.flatnonzero(pages["fine_type"] >= 0)), -1
    )
    qualified = np.flatnonzero((types < 0) & pc.ends_with(entities.titles, ")").to_numpy())
    rules = type_rules(work.conventions.language)
    for block in blocks_of(qualified):
        types[block] = list(map(rules.of_title, entities.titles.take(block).to_pylist()))
    return types


def _linked(work: Workspace, identities: Identities) -> Iterator[tuple[Array, Array]]:
    """The identity behind each linked title, and its count of links in tenths."""

    def read(linked: pa.Table) -> tuple[Array, Array]:
        counts = linked["count"].to_numpy().astype(np.float64)
        return identities.of_titles(linked["hash"].to_numpy()), np.round(counts * 10)

    return each_linked(work, read)


def _number_entities(
    work: Workspace, pages: Columns, identities: Identities, known: Array
) -> tuple[HashMap, Array]:
    """Identity to entity, and each entity's identity."""
    distinct = hash_index(_distinct(known))
    weights = np.zeros(len(distinct.keys) + 1)  # the last is for links to no entity
    for linked, tenths in _linked(work, identities):
        np.add.at(weights, distinct.find(linked), tenths)  # exact, whatever the order
    weights /= 10
    popular = pages["popularity"] != 0
    np.add.at(weights, distinct.find(identities.of_row[popular]), pages["popularity"][popular])
    order = np.argsort(-np.round(weights[:-1]), kind="stable")
    numbers = np.empty(len(order), np.int32)
    numbers[order] = np.arange(len(order))
    return HashMap(distinct, numbers), distinct.keys[order]


def _distinct(hashes: Array) -> Array:
    """Sorted. `np.unique` hashes first, which takes several times the time and memory."""
    hashes = np.sort(hashes)
    return hashes[np.diff(hashes, prepend=-1) != 0]


def write_entities(work: Workspace, keep_red_links: bool) -> Entities:
    check_own_ids(work)
    pages = read_pages(work)
    list_rows = separate_rows(pages)
    supplements, supplemented = take_supplements(pages)
    pa.default_memory_pool().release_unused()
    identities = resolve_identities(pages)
    add_other_scripts(work, identities)
    known = identities.of_row[identities.of_row >= 0]
    if keep_red_links:
        identities.twins = red_twins(work, pages, identities)
        linked = np.concatenate([known[:0], *(found for found, _ in _linked(work, identities))])
        # TAC facts name their targets by id, and such an id is no title.
        real = (linked >= 0) & ~np.isin(linked, pages["id_hash"][pages["tac"]])
        known = np.concatenate([known, linked[real]])
        del linked, real
    tac_rows, steps = map_tac_entries(work, pages, identities, known)
    known = np.concatenate([known, identities.of_row[tac_rows]])
    if not len(known):
        raise UkplinkError(
            "the sources hold no articles, so the KB would be empty; "
            "--keep-red-links makes entities of the titles that they link to"
        )

    of_identity, by_entity = _number_entities(work, pages, identities, known)
    del known
    pages["entity"] = of_identity.get(identities.of_row)
    # An article's identity is its title. A redirect may be about something else, and gets none.
    pages["entity"][supplements] = of_identity.get(supplemented)
    row_counts = {}
    if len(list_rows):
        from_rows = int((_distinct(pages["entity"][list_rows]) >= 0).sum())
        row_counts = {"rows": len(list_rows), "entities_from_rows": from_rows}
    if len(supplements):
        row_counts["supplemented"] = int((pages["entity"][supplements] >= 0).sum())

    entities = Entities(
        titles=pa.chunked_array([pa.nulls(len(by_entity))]),
        fine_types=np.zeros(0, np.int8),
        pages=pages,
        identities=identities,
        of_identity=of_identity,
        of_tac_id=HashMap.of(pages["id_hash"][tac_rows], pages["entity"][tac_rows]),
        first_held=_number_citing_pages(pages),
        row_counts=row_counts,
    )
    del pages["redirect"]  # here and below, to free the memory
    rows = entities.first_rows(np.flatnonzero(~pages["tac"]))
    only_tac = entities.first_rows(tac_rows[steps == schema.TAC_ONLY])
    entities.titles = _titles(work, entities, by_entity, np.where(rows >= 0, rows, only_tac))
    work.discard("linked")
    entities.fine_types = _fine_types(work, entities)
    work.out.save_ragged("entity.title", ragged_strings(entities.titles))
    work.out.save("entity.type", entities.fine_types)
    _write_identifiers(work, entities, tac_rows, steps)
    for column in ("page_id", "qid", "id_hash", "fine_type", "has_type", "removed"):
        del pages[column]
    _write_title_index(work, entities, by_entity)
    return entities
