"""For each entity, a bag of the terms around links to it."""

from functools import partial

import numpy as np
import pyarrow as pa

from ukplink.build.extension import Extension
from ukplink.build.partitions import run_offsets, sorted_runs
from ukplink.build.workspace import offsets_from_sizes, pair_keys
from ukplink.build.writers import ArrayWriter
from ukplink.kb.schema import TERM_BITS
from ukplink.kb.tables.bags import MAX_TERMS, bag_columns, pack_bags, unpack_bags
from ukplink.kb.tables.packing import Cut
from ukplink.kb.tables.table import Indexing, Packed, Table
from ukplink.kb.vocabulary import bags_of
from ukplink.text.words import Words
from ukplink.util.compiled import Array, kernel

WINDOW = 8  # terms on each side of a link
_ROOM_PER_TERM = 60
_BY_VECTOR = 1 << TERM_BITS


@kernel
def link_windows(
    words: Words, terms: Array, vectors: Array, texts: Array, firsts: Array, stops: Array
) -> Array:
    """By link: the terms on both sides of the words `firsts` to `stops`, padded with -1.

    A term with a word vector is written as that vector's number, which compresses better.
    """
    windows = np.full((len(firsts), 2 * WINDOW), -1, np.int32)
    for link in range(len(firsts)):
        begin, end = words.offsets[texts[link]], words.offsets[texts[link] + 1]
        size = 0
        for word, step in ((firsts[link] - 1, -1), (stops[link], 1)):
            full = size + WINDOW
            while begin <= word < end and size < full:
                if terms[word] >= 0:
                    vector = vectors[word]
                    windows[link, size] = _BY_VECTOR + vector if vector >= 0 else terms[word]
                    size += 1
                word += step
    return windows


def window_rows(targets: Array, lots: Array, windows: Array) -> pa.Table:
    """All are by link. `lots` are random, and give an entity's windows a fixed order."""
    kind = pa.binary(windows.itemsize * 2 * WINDOW)
    terms = pa.Array.from_buffers(kind, len(windows), [None, pa.py_buffer(windows)])
    return pa.table({"key": pair_keys(targets, lots >> 31), "terms": terms})


@kernel
def _terms(windows: Array, order: Array, term_of_vector: Array) -> Array:
    terms = np.empty((len(order), 2 * WINDOW), np.int32)
    for row in range(len(order)):
        for place in range(2 * WINDOW):
            term = windows[order[row], place]
            terms[row, place] = term if term < _BY_VECTOR else term_of_vector[term - _BY_VECTOR]
    return terms


def _bags(term_of_vector: Array, rows: pa.Table) -> tuple[Array, Array, Array]:
    """The entities, and the sizes and values of their bags."""
    keys = rows["key"].to_numpy()
    order, _ = sorted_runs(keys)
    windows = np.frombuffer(rows["terms"].chunk(0).buffers()[1], np.int32)
    terms = _terms(windows[: len(keys) * 2 * WINDOW].reshape(len(keys), -1), order, term_of_vector)
    entities = keys[order] >> 32
    offsets = run_offsets(entities)
    bag_offsets, bags = bags_of(terms.ravel(), offsets * 2 * WINDOW, MAX_TERMS)
    return entities[offsets[:-1]], np.diff(bag_offsets), bags


class Contexts(Table):
    name = "contexts"
    optional = False
    needs = ("articles",)  # whose pass over the text files the windows
    effort = 7
    packed = bag_columns(name)

    def build(self, work: Indexing) -> None:
        sizes, words = np.zeros(work.entity_count, np.int64), work.out.array("words")
        words = words[words["vector"] >= 0]
        read = partial(_bags, words["term"][np.unique(words["vector"], return_index=True)[1]])
        with ArrayWriter(work.out.file("contexts"), np.uint32) as writer:
            for entities, bag_sizes, bags in work.each_partition("contexts", read):
                sizes[entities] = bag_sizes
                writer.append(bags)
        work.out.save_offsets("contexts", offsets_from_sizes(sizes))

    def extend(self, overlay: Extension) -> None:
        """Nothing links to a new entity, so its own text stands in."""
        rows, places = overlay.out.ragged("articles").rows(np.arange(len(overlay))).positions()
        new = overlay.is_new[rows]
        bags = overlay.out.array("articles")[places[new]]
        overlay.save_rows("contexts", rows[new], bags, overlay.base.link_contexts(overlay.old))

    def pack(self, cut: Cut) -> Packed:
        shares = np.sqrt(np.minimum(cut.kb.degree(cut.entities), 1000) + 0.1)
        bags = cut.kb.link_contexts(cut.entities)
        return pack_bags(cut, bags, shares, cut.room // _ROOM_PER_TERM)

    def unpack(self, work: Indexing, packed: Packed) -> None:
        work.out.save_ragged("contexts", unpack_bags(packed))
