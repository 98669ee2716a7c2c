"""The dictionaries from names to entities, with a count for each dictionary."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ukplink.build.extension import ANCHORS, OWN_NAMES, Extension
from ukplink.build.extract import MAX_NAME, describe_names
from ukplink.build.partitions import run_offsets, sorted_runs
from ukplink.build.strings import hashes_of, words_of
from ukplink.build.workspace import Workspace, blocks_of, columns_of, pair_keys, rank_in_run
from ukplink.build.writers import ArrayWriter, index_keys, row_sizes
from ukplink.kb import schema
from ukplink.kb.overlay import merge_entries
from ukplink.kb.tables.packing import Cut, Numbers, Strings, require
from ukplink.kb.tables.table import Indexing, Packed, Table
from ukplink.text.names import split_qualifier
from ukplink.text.words import LOWER, name_keys
from ukplink.util.arrays import Ragged, hash_index, offsets_of
from ukplink.util.compiled import Array
from ukplink.util.lists import owners_of, row_sums_by

MAX_ENTRIES = 200  # entities kept for one name
# Nothing links to an entity that an overlay adds, and rankers learn that such entities are wrong.
# So each of its names counts this often for each time that it meant something else. So do those of
# an entity that a row has joined, since the user's texts are likely to be about the user's list.
NAME_ODDS = 0.25
MIN_NAME_COUNT = 10  # for a name that meant nothing before
# Where a pack takes the name of an entry from.
_TITLE, _BARE_TITLE, _SPELLED = range(3)
_ROOM_PER_NAME = 60


def _title_entries(first: int, titles: pa.Array) -> tuple[pa.Table, pa.Table]:
    """Each title names its entity, with and without its qualifier. Also gives the spellings."""
    marked = np.flatnonzero(pc.match_substring_regex(titles, "[,(]"))
    bare = {
        number: name
        for number, title in zip(marked.tolist(), titles.take(marked).to_pylist(), strict=True)
        if (name := split_qualifier(title)[0]) != title
    }
    names = pa.concat_arrays([titles, pa.array(bare.values(), titles.type)])
    keys, _, spellings = describe_names(names)
    numbers = np.concatenate([np.arange(len(titles)), np.array(list(bare), np.int64)])
    kinds = np.repeat([schema.TITLE, schema.BARE_TITLE], [len(titles), len(bare)])
    entries = {
        "key": keys,
        "entity": (numbers + first).astype(np.int32),
        "dictionary": np.zeros(len(keys), np.uint8),
        "tenths": np.where(kinds == schema.TITLE, 10, 5),
        "held": np.zeros(len(keys), bool),
        "flags": (1 << kinds).astype(np.uint16),
    }
    return pa.table(entries).filter(keys >= 0), spellings


def _summed(filed: pa.Table, dictionaries: int) -> tuple[Array, Array, Array, Array, Array]:
    """Keys and their numbers of entries; and the entries' entities, flags and counts.

    The last column of counts is the held-out part of the first.
    """
    rows = columns_of(filed)
    order, name_offsets = sorted_runs(rows["key"], rows["entity"])
    keys = rows.pop("key")[order[name_offsets[:-1]]]
    rows = {name: values[order] for name, values in rows.items()}
    names = owners_of(name_offsets)
    firsts = run_offsets(pair_keys(names, rows["entity"]))[:-1]
    flags = np.bitwise_or.reduceat(rows["flags"] * ~rows["held"], firsts)
    masks = [*(rows["dictionary"] == number for number in range(dictionaries)), rows["held"]]
    tenths = np.column_stack([np.add.reduceat(rows["tenths"] * mask, firsts) for mask in masks])

    names, order = names[firsts], np.arange(len(firsts))
    offsets = run_offsets(names)
    rivals = np.flatnonzero(np.diff(offsets)[names] > 1)
    order[rivals] = rivals[np.lexsort((-tenths[rivals, :-1].sum(1), names[rivals]))]
    order, sizes = order[rank_in_run(offsets) < MAX_ENTRIES], np.diff(offsets).clip(0, MAX_ENTRIES)
    return keys, sizes, rows["entity"][firsts[order]], flags[order], tenths[order] / 10


def _write_entries(work: Workspace) -> dict[str, int]:
    dictionaries = len(work.dictionaries)
    with (
        index_keys(work.out, "names") as keys,
        row_sizes(work.out, "entries") as sizes,
        ArrayWriter(work.out.file("entries"), np.int32) as entities,
        ArrayWriter(work.out.file("entries.flags"), np.uint16) as flags,
        ArrayWriter(work.out.file("entries.counts"), np.float32, dictionaries + 1) as counts,
    ):
        for columns in work.each_partition("entries", partial(_summed, dictionaries=dictionaries)):
            for writer, values in zip((keys, sizes, entities, flags, counts), columns, strict=True):
                writer.append(values)
    return {"names": keys.rows}


def _entries_of_cut(cut: Cut) -> Iterator[tuple[Array, Array, Array, Array]]:
    """Blocks of the keys, entity numbers in the pack, counts and flags of the kept entities."""
    for keys in blocks_of(cut.kb.name_keys()):
        owners, entities, counts, flags = cut.kb.stored_entries(keys)
        numbers = cut.numbers[entities]
        kept = numbers >= 0
        yield keys[owners[kept]], numbers[kept], counts[kept], flags[kept]


def _file_packed(work: Indexing, packed: Packed, rows: Array, spellings: pa.Array) -> None:
    keys, tenths = hashes_of(spellings), packed["tenths"][rows]
    work.file("names", pa.table({"key": keys, "spelling": spellings}))
    for column, is_held in enumerate([False] * len(work.dictionaries) + [True]):
        kept = np.flatnonzero((tenths[:, column] > 0) | (column == 0))
        entries = {
            "key": keys[kept],
            "entity": packed["entity"][rows[kept]],
            "dictionary": np.full(len(kept), 0 if is_held else column, np.uint8),
            "tenths": tenths[kept, column].astype(np.int64),
            "held": np.full(len(kept), is_held),
            "flags": packed["flags"][rows[kept]],
        }
        work.file("entries", pa.table(entries))


def _packed_titles(packed: Packed, first: int, titles: pa.Array) -> tuple[Array, pa.Array]:
    """The entries whose names come from these titles, and their spellings."""
    entities = packed["entity"]
    inside = np.arange(*entities.searchsorted(np.array([first, first + len(titles)], np.int32)))
    whole, bare = (inside[packed["form"][inside] == form] for form in (_TITLE, _BARE_TITLE))
    for rows in (whole, bare):
        require(np.diff(entities[rows]).all(), "an entity has its title twice")
    names = [split_qualifier(title)[0] for title in titles.take(entities[bare] - first).to_pylist()]
    words = words_of(
        pa.concat_arrays([titles.take(entities[whole] - first), pa.array(names, titles.type)])
    )
    return np.concatenate([whole, bare]), pa.array(words.text_spellings(), pa.string())


class Dictionaries(Table):
    name = "dictionaries"
    optional = False
    needs = ("graph",)  # whose pass over the links files the entries
    frees_disk = True
    effort = 5
    packed = {
        "entity": Numbers("entries", np.int32, below="entities", ascending=True),
        "form": Numbers("entries", np.uint8, below=_SPELLED + 1),
        "spelling": Strings("spelled entries", 20 * MAX_NAME),  # folding can lengthen a name
        # Counts for each dictionary without the held-out pages, and then those pages' count.
        "tenths": Numbers("entries", np.uint32, width="counts of an entry"),
        "flags": Numbers("entries", np.uint16),
    }

    def build(self, work: Indexing) -> dict[str, int]:
        for entries, spellings in work.each_title_block(_title_entries):
            work.file("entries", entries)
            work.file("names", spellings)
        return _write_entries(work)

    def extend(self, overlay: Extension) -> None:
        links = overlay.links
        named = np.isin(links["kind"], ANCHORS + OWN_NAMES) & (links["key"] >= 0)
        links = {name: values[named] for name, values in links.items()}
        keys, owners = np.unique(links["key"], return_inverse=True)
        kinds, is_anchor = links["kind"].astype(np.int64), np.isin(links["kind"], ANCHORS)
        flags = 1 << kinds | is_anchor << (schema.SHAPE_BITS + links["shape"].astype(np.int64))
        owners, entities, anchors, flags = merge_entries(
            owners, links["entity"], is_anchor.astype(np.float32), flags.astype(np.uint16)
        )

        old_owners, old_entities, old_counts, old_flags = overlay.base.base.entries(keys)
        with_aliases = overlay.entities[overlay.has_aliases]
        stays = (old_flags != 1 << schema.ALIAS) | ~np.isin(old_entities, with_aliases)
        stays &= ~overlay.is_gone(old_entities)
        totals = row_sums_by(old_owners, stays, old_counts, np.arange(len(stays)), len(keys))
        is_new = ~np.isin(owners << 32 | entities, (old_owners << 32 | old_entities)[stays])
        is_own = flags & sum(1 << kind for kind in OWN_NAMES) > 0
        is_bare = flags == 1 << schema.BARE_TITLE
        odds, least = (NAME_ODDS, MIN_NAME_COUNT) if overlay.base.counts["edges"] else (0, 1)
        counts = totals[owners] * np.float32(odds)
        unknown = totals[owners].sum(1) == 0
        counts[:, 0] = np.maximum(counts[:, 0], np.where(unknown, least, 1) / (1 + is_bare))
        is_joined = np.isin(entities, overlay.entities[overlay.is_joined])
        counts *= ((is_new | is_joined) & is_own)[:, None]
        counts[:, 0] += anchors
        counts[:, -1] = 0  # the self-training sample's share

        overlay.out.save_index("names", hash_index(keys))
        overlay.out.save_ragged(
            "entries", Ragged(offsets_of(owners, len(keys)), entities.astype(np.int32))
        )
        overlay.out.save("entries.counts", counts)
        overlay.out.save("entries.flags", flags)

    def pack(self, cut: Cut) -> Packed:
        """Keeps every title and all names of the user's entities, and then the most used names."""
        keys, entities, counts, flags = map(np.concatenate, zip(*_entries_of_cut(cut), strict=True))
        bare_titles = [split_qualifier(title)[0] for title in cut.titles]
        implied = [keys == name_keys(titles)[entities] for titles in (cut.titles, bare_titles)]
        forms = np.select(implied, [_TITLE, _BARE_TITLE], _SPELLED)
        counts[:, 0] -= counts[:, -1]

        optional = np.flatnonzero((forms == _SPELLED) & ~cut.is_own[entities])
        blocks = map(cut.kb.spellings, blocks_of(keys[optional]))
        lengths = np.fromiter((len(name) for block in blocks for name in block), np.int64)
        # Of names that are used equally often, short ones with a capital are likelier in a text.
        worth = counts[optional].sum(1) / (4 + lengths)
        worth[flags[optional] >> schema.SHAPE_BITS == 1 << LOWER] /= 2
        kept = np.ones(len(keys), bool)
        kept[optional[np.argsort(-worth, kind="stable")[cut.room // _ROOM_PER_NAME :]]] = False

        rows = np.flatnonzero(kept)
        spellings = np.full(len(rows), "", object)
        is_spelled = forms[rows] == _SPELLED
        spellings[is_spelled] = cut.kb.spellings(keys[rows[is_spelled]])
        letters = pa.array(spellings, pa.large_string())
        table = pa.table({"entity": entities[rows], "form": forms[rows], "spelling": letters})
        order = pc.sort_indices(table, [(name, "ascending") for name in table.column_names])
        rows, spellings = rows[order], spellings[order]
        return {
            "entity": entities[rows],
            "form": forms[rows],
            "spelling": spellings[forms[rows] == _SPELLED].tolist(),
            "tenths": np.rint(counts[rows] * 10).clip(0, 4e9),
            "flags": flags[rows],
        }

    def unpack(self, work: Indexing, packed: Packed) -> dict[str, int]:
        spelled, spellings = np.flatnonzero(packed["form"] == _SPELLED), packed["spelling"]
        require(len(spelled) == len(spellings), "the names and their spellings differ in number")
        _file_packed(work, packed, spelled, pa.array(spellings, pa.string()))
        for rows, spellings in work.each_title_block(partial(_packed_titles, packed)):
            _file_packed(work, packed, rows, spellings)
        return _write_entries(work)
