"""What the KB knows about words: their stems, frequencies and how often they are in lower case."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ukplink.kb.schema import COUNT_BITS, TERM_BITS
from ukplink.kb.storage import ArrayFolder
from ukplink.util.arrays import HashIndex
from ukplink.util.compiled import Array, kernel
from ukplink.util.hashtable import EMPTY, new_table, slot_of

MAX_COUNT = (1 << COUNT_BITS) - 1
WORD_RECORD = np.dtype(
    [("term", "i4"), ("vector", "i4"), ("background", "f4"), ("idf", "f4"), ("lower", "f4")]
)


class Terms(NamedTuple):
    """A value for each word."""

    terms: Array  # the hash of its stem, or -1 for a stop word
    vectors: Array  # its row among the word vectors, or -1
    background: Array  # its stem's share of all text
    idf: Array  # from 0 for a word of every page to 1 for an unseen one
    lower: Array  # how often it is lower-case inside a sentence


def term_of(hashes: Array) -> Array:
    return (hashes >> (63 - TERM_BITS)).astype(np.int32)


@dataclass(frozen=True)
class Vocabulary:
    index: HashIndex
    records: Array  # the last one stands for every unknown word

    @classmethod
    def open(cls, folder: ArrayFolder) -> "Vocabulary":
        return cls(folder.index("words"), folder.array("words"))

    def vector_idf(self, vectors: int = 0) -> Array:
        """By row of the word vectors, of which there are at least `vectors`: its term's idf."""
        words = self.records[self.records["vector"] >= 0]
        idf = np.zeros(max(vectors, words["vector"].max(initial=-1) + 1), np.float32)
        idf[words["vector"]] = words["idf"]
        return idf

    def describe(self, hashes: Array) -> Terms:
        positions = self.index.find(hashes)
        fields = self._fields.take(positions, 0).T.copy()
        measures = fields.view(np.float32)
        terms = np.where(positions < 0, term_of(hashes), fields[0])
        return Terms(terms, fields[1], measures[2], measures[3], measures[4])

    @cached_property
    def _fields(self) -> Array:
        """The records as rows of integers, which NumPy copies much faster."""
        return self.records.view(np.int32).reshape(len(self.records), -1)


@kernel
def bags_of(terms: Array, offsets: Array, limit: int) -> tuple[Array, Array]:
    """Each run of terms as a bag of its `limit` most frequent, the earliest first among equals."""
    bag_offsets = np.zeros(len(offsets), np.int64)
    packed = np.empty(len(terms), np.uint32)
    size = 0
    for bag in range(len(offsets) - 1):
        run = terms[offsets[bag] : offsets[bag + 1]]
        table = new_table(len(run))
        places = np.empty(len(table), np.int64)
        first = size
        for term in run:
            if term < 0:
                continue
            slot = slot_of(table, term)
            if table[slot] == EMPTY:
                table[slot], places[slot], packed[size] = term, size, term << COUNT_BITS
                size += 1
            if packed[places[slot]] & MAX_COUNT < MAX_COUNT:
                packed[places[slot]] += 1
        if size - first > limit:
            entries = packed[first:size]
            order = np.argsort(MAX_COUNT - (entries & MAX_COUNT), kind="mergesort")
            packed[first : first + limit] = entries[order[:limit]]
            size = first + limit
        bag_offsets[bag + 1] = size
    return bag_offsets, packed[:size]
