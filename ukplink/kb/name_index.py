"""Finds the names that are most like a given one, by the TF-IDF cosine of their grams."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ukplink.text.hashing import hash_texts
from ukplink.text.language import Language
from ukplink.text.name_forms import MAX_GRAMS, MINOR, ROLE_WEIGHTS, name_forms, write_grams
from ukplink.text.names import without_parentheses
from ukplink.util.arrays import Ragged
from ukplink.util.compiled import Array, kernel, unchecked_kernel, unchecked_subroutine

TABLE = "name_index"
ALIAS_SEPARATOR = "\t"
_LEAST_BITS, _MOST_BITS = 12, 20  # of a gram's hash, which choose its bucket
_PRIOR_NAMES = 100  # so that no gram is common for being in half of a handful of names
_QUERY_SLOTS = 1024
_FILED_WEIGHT = 1.6 * ROLE_WEIGHTS[MINOR]  # the grams of lighter words lead to no name


class NameIndex(NamedTuple):
    # By name. An entity's names stand together, its title first, and the entities ascend.
    entities: Array
    offsets: Array  # of its form in `letters`
    written: Array  # see `written_hashes`
    norms: Array
    letters: Array
    # By bucket of grams:
    idf: Array  # 1 for a gram that no name has. An overlay's is its base's
    starts: Array  # of its names in `postings`
    postings: Array


class Names(NamedTuple):
    """A block of names to index."""

    entities: Array
    names: list[str]


class Query(NamedTuple):
    """Room for one name's grams, as a list and as a hash table, and for those of another name."""

    grams: Array
    weights: Array
    slots: Array  # a place in `grams`, or -1
    idf: Array
    taken: Array  # by place: the last comparison that matched the gram
    other_grams: Array
    other_weights: Array


def new_query() -> Query:
    grams, other_grams, taken = np.zeros((3, MAX_GRAMS), np.int64)
    weights, idf, other_weights = np.zeros((3, MAX_GRAMS), np.float32)
    slots = np.full(_QUERY_SLOTS, -1, np.int16)
    return Query(grams, weights, slots, idf, taken, other_grams, other_weights)


def written_hashes(names: Sequence[str]) -> Array:
    """For each name: a hash of it as it is written, in lower case, and also without brackets."""
    lower = [name.lower() for name in names]
    columns = (names, lower, list(map(without_parentheses, lower)))
    return np.column_stack(list(map(hash_texts, columns))).astype(np.uint32)


def names_of(entities: Array, titles: Sequence[str], aliases: Sequence[str]) -> Names:
    lists = [
        list(dict.fromkeys([title, *more.split(ALIAS_SEPARATOR)])) if more else [title]
        for title, more in zip(titles, aliases, strict=True)
    ]
    sizes = np.fromiter(map(len, lists), np.int64, len(lists))
    return Names(np.repeat(entities, sizes), [name for own in lists for name in own])


@unchecked_kernel
def _file(
    offsets: Array, letters: Array, idf: Array, ends: Array, postings: Array, norms: Array
) -> None:
    """Moves the `ends` of the grams' buckets on. Without `norms`, that only counts the grams."""
    grams, weights = np.empty(MAX_GRAMS, np.int64), np.empty(MAX_GRAMS, np.float32)
    for name in range(len(offsets) - 1):
        square = 0.0
        for place in range(write_grams(letters[offsets[name] : offsets[name + 1]], grams, weights)):
            bucket, is_filed = grams[place] & (len(ends) - 1), weights[place] > _FILED_WEIGHT
            if len(norms):
                square += (weights[place] * idf[grams[place] & (len(idf) - 1)]) ** 2
                if is_filed:
                    postings[ends[bucket]] = name
            ends[bucket] += is_filed
        if len(norms):
            norms[name] = np.sqrt(square) + 1e-6


def index_names(
    blocks: Iterable[Names],
    language: Language,
    idf: Array | None = None,
    allocate: Callable[[int], Array] = lambda size: np.empty(size, np.int32),
) -> NameIndex:
    """`allocate` makes room for the postings, which are most of the index."""
    pieces = [
        (block.entities.astype(np.int32), *_sized(name_forms(block.names, language)),
         written_hashes(block.names))
        for block in blocks
    ]  # fmt: skip
    entities, sizes, letters, written = map(np.concatenate, zip(*pieces, strict=True))
    del pieces
    offsets = np.concatenate([[0], np.cumsum(sizes)])
    counts = np.zeros(1 << min(max(len(letters).bit_length(), _LEAST_BITS), _MOST_BITS), np.int64)
    nothing = np.zeros(0, np.float32)
    _file(offsets, letters, nothing, counts, np.zeros(0, np.int32), nothing)
    if idf is None:
        total = len(entities) + _PRIOR_NAMES
        idf = np.maximum(np.log(total / (counts + 1)) / np.log(total), 0.05)
    idf, starts = idf.astype(np.float32), np.concatenate([[0], np.cumsum(counts)])
    postings, norms = allocate(int(starts[-1])), np.empty(len(entities), np.float32)
    _file(offsets, letters, idf, starts[:-1].copy(), postings, norms)
    index = NameIndex(entities, offsets, written, norms, letters, idf, starts, postings)
    for array in index:  # like a mapped one, so that kernels are compiled once
        array.flags.writeable = False
    return index


def _sized(forms: Ragged) -> tuple[Array, Array]:
    return np.diff(forms.offsets), forms.values


@unchecked_subroutine
def ask(query: Query, form: Array, idf: Array) -> int:
    """Makes `query` stand for this name, with weights of unit length. Returns its gram count."""
    query.slots[:] = -1
    count, square = write_grams(form, query.grams, query.weights), 1e-12
    for place in range(count):
        slot = query.grams[place] >> 21
        while query.slots[slot] >= 0:
            slot = (slot + 1) % _QUERY_SLOTS
        query.slots[slot], query.taken[place] = place, -1
        query.idf[place] = idf[query.grams[place] & (len(idf) - 1)]
        square += (query.weights[place] * query.idf[place]) ** 2
    for place in range(count):
        query.weights[place] *= query.idf[place] ** 2 / np.sqrt(square)
    return count


@unchecked_subroutine
def shared_weight(query: Query, form: Array, comparison: int) -> float:
    """The cosine with the query, times the form's norm. Each comparison needs its own number."""
    grams, weights, slots, _, taken, other_grams, other_weights = query
    total = 0.0
    for other in range(write_grams(form, other_grams, other_weights)):
        slot = other_grams[other] >> 21
        while slots[slot] >= 0:
            place = slots[slot]
            if grams[place] == other_grams[other] and taken[place] != comparison:
                taken[place] = comparison
                total += weights[place] * other_weights[other]
                break
            slot = (slot + 1) % _QUERY_SLOTS
    return total


@unchecked_subroutine
def _offer(scores: Array, items: Array, score: float, item: int) -> None:
    """Keeps the best in descending order, the earlier of equals first."""
    place = len(scores) - 1
    while place > 0 and scores[place - 1] < score:
        scores[place], items[place] = scores[place - 1], items[place - 1]
        place -= 1
    scores[place], items[place] = score, item


@unchecked_subroutine
def _tally(
    postings: Array, weight: float, table: Array, names: Array, sums: Array, met: int
) -> int:
    """Adds to the sum of each name. `table` has its place among the `met` names, or -1."""
    mask = len(table) - 1
    for name in postings:
        slot = np.int64(name) * 0x61C88647 >> 15 & mask
        while table[slot] >= 0 and names[table[slot]] != name:
            slot = (slot + 1) & mask
        if table[slot] < 0:
            table[slot], names[met], sums[met] = met, name, 0
            met += 1
        sums[table[slot]] += weight
    return met


@kernel
def _nearest(
    index: NameIndex, query: Query, offsets: Array, letters: Array, budget: int, compared: int
) -> tuple[Array, Array]:
    found = np.full((len(offsets) - 1, compared), -1, np.int32)
    cosines = np.zeros(found.shape, np.float32)
    table = np.empty(4 * budget, np.int16)
    names, sums = np.empty(budget, np.int32), np.empty(budget, np.float32)
    starts, postings, norms = index.starts, index.postings, index.norms
    sizes = np.empty(MAX_GRAMS, np.int64)
    for asked in range(len(found)):
        count = ask(query, letters[offsets[asked] : offsets[asked + 1]], index.idf)
        for place in range(count):
            bucket = query.grams[place] & (len(starts) - 2)
            sizes[place] = starts[bucket + 1] - starts[bucket]
        table[:] = -1
        left, met = budget, 0
        for _ in range(count):
            rarest = 0
            for place in range(count):
                rarest = place if sizes[place] < sizes[rarest] else rarest
            size, sizes[rarest] = min(sizes[rarest], left), 1 << 40
            first = starts[query.grams[rarest] & (len(starts) - 2)]
            met = _tally(
                postings[first : first + size], query.weights[rarest], table, names, sums, met
            )
            left -= size
            if not left:
                break
        floor, best, scores = 0.0, found[asked], cosines[asked]
        for place in range(met):
            floor = max(floor, 0.3 * sums[place])
        for place in range(met):
            if sums[place] >= floor and sums[place] > scores[-1] * norms[names[place]]:
                _offer(scores, best, sums[place] / norms[names[place]], names[place])
        for place, name in enumerate(best):
            if name >= 0:
                form = index.letters[index.offsets[name] : index.offsets[name + 1]]
                scores[place] = shared_weight(query, form, place) / norms[name]
    return found, cosines


def nearest(
    index: NameIndex, forms: Ragged, budget: int, compared: int
) -> tuple[Array, Array, Array]:
    """Triples of a form, a name of the index and their cosine, in order of form.

    Only the rarest grams are looked up, until `budget` names have been met, so the time does not
    grow with the index. That is a power of two, at most 16,384. The `compared` names that share
    most of those grams are then compared in full.
    """
    found, cosines = _nearest(index, new_query(), forms.offsets, forms.values, budget, compared)
    return np.nonzero(found >= 0)[0], found[found >= 0], np.minimum(cosines[found >= 0], 1)
