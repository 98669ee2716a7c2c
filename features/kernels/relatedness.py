"""How each candidate is linked with each of its passage's context entities.

The kernels reach a KB's values only through slices and hash tables, so they need no checks.
"""

import math
from dataclasses import dataclass

import numpy as np

from ukplink.features.kernels.context_entities import (
    MAX_CONTEXT_ENTITIES,
    ContextEntities,
    context_weights,
)
from ukplink.kb.knowledge_base import KnowledgeBase
from ukplink.util.arrays import Rows, offsets_of
from ukplink.util.compiled import Array, int64, unchecked_kernel, unchecked_subroutine
from ukplink.util.hashtable import EMPTY, factorize, new_table, slot_of
from ukplink.util.processor import lowest_bit, prefetch

MAX_CANDIDATE_LINKS = 128  # few enough to count in a byte
MAX_CONTEXT_LINKS = 2048
LINKS_TO, LINKED_FROM, FACT = 1, 2, 4
# Few values of a long list are wanted. A *sieve* drops most others without a look-up: it has the
# passage's stamp at the low bits of each wanted value.
_SIEVE = 1 << 16
_LOW_BITS = 0x0101010101010101


@unchecked_subroutine
def _sift(links: Rows, row: int, sieve: Array, stamp: int, shift: int, kept: Array) -> int:
    """Copies to `kept` the values of a row that pass, and returns how many."""
    starts, ends, values = links
    prefetch(values, starts[min(row + 1, len(starts) - 1)])
    own, count = values[starts[row] : min(ends[row], starts[row] + MAX_CONTEXT_LINKS)], 0
    for place in range(len(own)):
        kept[np.uint64(count)] = abs(own[place])
        count += sieve[np.uint64(own[place] >> shift & _SIEVE - 1)] == stamp
    return count


@unchecked_subroutine
def _file_context(
    links: Rows, first: int, stop: int, sieve: Array, stamp: int, shift: int, kept: Array
) -> tuple[Array, Array]:
    """A hash table from each of these rows' values that passes to a mask of the rows with it."""
    ends = np.empty(stop - first + 1, np.int64)
    ends[0] = 0
    for member in range(stop - first):
        passed = _sift(links, first + member, sieve, stamp, shift, kept[ends[member] :])
        ends[member + 1] = ends[member] + passed
    table = new_table(ends[-1])
    masks = np.empty(len(table), np.int64)
    for member in range(stop - first):
        for place in range(ends[member], ends[member + 1]):
            slot = slot_of(table, kept[place])
            masks[slot] = (0 if table[slot] == EMPTY else masks[slot]) | 1 << member
            table[slot] = kept[place]
    return table, masks


@unchecked_kernel
def _share_inlinks(
    context_offsets: Array, context_links: Rows, context_degrees: Array,
    row_offsets: Array, links: Rows, degrees: Array, pages: int,
    sieve: Array, kept: Array, shared: Array, ngd: Array,
) -> None:  # fmt: skip
    starts, ends, values = links
    counts = np.empty(8, np.int64)  # a byte for each member, so that eight are counted at once
    for passage in range(len(row_offsets) - 1):
        if row_offsets[passage] == row_offsets[passage + 1]:
            continue
        first, stop, stamp = context_offsets[passage], context_offsets[passage + 1], ~passage & 255
        for row in range(row_offsets[passage], row_offsets[passage + 1]):
            prefetch(values, starts[min(row + 2, len(starts) - 1)])
            own = values[starts[row] : min(ends[row], starts[row] + MAX_CANDIDATE_LINKS)]
            for place in range(len(own)):
                sieve[own[place] & _SIEVE - 1] = stamp
        table, masks = _file_context(context_links, first, stop, sieve, stamp, int64(0), kept)
        for row in range(row_offsets[passage], row_offsets[passage + 1]):
            own = values[starts[row] : min(ends[row], starts[row] + MAX_CANDIDATE_LINKS)]
            met = 0
            for octet in range(8):
                counts[octet] = 0
            for place in range(len(own)):
                slot = slot_of(table, int64(own[place]))
                mask = 0 if table[slot] == EMPTY else masks[slot]
                met |= mask
                for octet in range(8):
                    counts[octet] += mask >> octet & _LOW_BITS
            while met:
                member = lowest_bit(met)
                met &= met - 1
                one, other = degrees[row], context_degrees[first + member]
                # Both lists are samples in one random order. Scale up by the sparser of them.
                scale = max(1.0, max(one / MAX_CANDIDATE_LINKS, other / MAX_CONTEXT_LINKS))
                count = counts[member & 7] >> (member & 56) & 255
                shared[row, member] = min(count * scale, min(one, other))
                apart = math.log(max(one, other) / shared[row, member])
                room = math.log(np.float32(pages + 1) / min(one, other))
                ngd[row, member] = max(0.0, 1 - apart / room)


@unchecked_kernel
def _direct_links(
    context_offsets: Array, context_entities: Array, context_links: Rows,
    row_offsets: Array, entities: Array, links: Rows, sieve: Array, kept: Array, flags: Array,
) -> Array:  # fmt: skip
    """Fills in `flags`. Returns each row's own place among the context entities, or -1."""
    own_places, shift = np.empty(len(entities), np.int64), int64(1)
    for passage in range(len(row_offsets) - 1):
        if row_offsets[passage] == row_offsets[passage + 1]:
            continue
        first, stop, stamp = context_offsets[passage], context_offsets[passage + 1], ~passage & 255
        table = new_table(4 * (stop - first))
        places = np.empty(len(table), np.int64)
        for member in range(first, stop):
            slot = slot_of(table, context_entities[member])
            table[slot], places[slot] = context_entities[member], member - first
            sieve[context_entities[member] & _SIEVE - 1] = stamp
        for row in range(row_offsets[passage], row_offsets[passage + 1]):
            sieve[entities[row] & _SIEVE - 1] = stamp
        linked, masks = _file_context(context_links, first, stop, sieve, stamp, shift, kept)
        for row in range(row_offsets[passage], row_offsets[passage + 1]):
            slot = slot_of(table, entities[row])
            own_places[row] = -1 if table[slot] == EMPTY else places[slot]
            for is_fact in range(2):
                slot = slot_of(linked, 2 * entities[row] + is_fact)
                mask = 0 if linked[slot] == EMPTY else masks[slot]
                while mask:
                    flags[row, lowest_bit(mask)] |= LINKED_FROM | FACT * is_fact
                    mask &= mask - 1
            for place in range(_sift(links, row, sieve, stamp, shift, kept)):
                slot = slot_of(table, kept[place] >> 1)
                if table[slot] != EMPTY:
                    flags[row, places[slot]] |= LINKS_TO | FACT * (kept[place] & 1)
    return own_places


@unchecked_kernel
def _summarise(values: Array, weights: Array, names: Array, skipped: Array) -> Array:
    result = np.empty((3, len(values)), np.float32)
    for row in range(len(values)):
        name, skip = names[row], skipped[row]
        total = weight = np.float32(0)
        largest = np.int32(0)
        for member in range(MAX_CONTEXT_ENTITIES):
            own = np.float32(0) if member == skip else weights[name, member]
            total += values[row, member] * own
            weight += own
            # Non-negative floats order as their bits do, and a maximum of integers vectorises.
            largest = max(largest, np.float32(values[row, member] * own).view(np.int32))
        result[0, row], result[1, row] = total / max(weight, np.float32(1e-6)), total
        result[2, row] = np.int32(largest).view(np.float32)
    return result


@dataclass(frozen=True)
class Relatedness:
    names: Array  # by row
    own_places: Array  # each row's place among the context entities, or -1
    # Names by context entities:
    beliefs: Array
    won: Array
    # Rows by context entities:
    shared: Array  # in-links in common
    ngd: Array
    links: Array  # LINKS_TO | LINKED_FROM | FACT

    @property
    def elsewhere(self) -> Array:
        """For each row, the probability that its entity has for the passage's other names."""
        return np.where(self.own_places >= 0, self.beliefs[self.names, self.own_places], 0)

    def over_context(self, values: Array, power: float = 1) -> Array:
        """For each row, the mean, sum and largest of `values` over the context entities.

        Each is weighted by its probability to this `power`. The row's own entity is left out.
        """
        weights = self.beliefs if power == 1 else self.beliefs ** np.float32(power)
        return _summarise(np.asarray(values, np.float32), weights, self.names, self.own_places)

    def over_winners(self, values: Array) -> Array:
        """The mean over the other names' winners, which may include the candidate."""
        nothing = np.full(len(values), -1)
        return _summarise(np.asarray(values, np.float32), self.won, self.names, nothing)[0]


def relate(
    kb: KnowledgeBase,
    context: ContextEntities,
    passage_of_name: Array,
    names: Array,
    entities: Array,
) -> Relatedness:
    """The rows must be in order of passage."""
    passages = passage_of_name[names]
    firsts, of_row = factorize(passages << 32 | entities)
    passages, entities = passages[firsts], entities[firsts]
    shape = (len(entities), MAX_CONTEXT_ENTITIES)
    (shared, ngd), links = np.zeros((2, *shape), np.float32), np.zeros(shape, np.uint8)
    row_offsets = offsets_of(passages, len(context.offsets) - 1)
    sieve = np.zeros(_SIEVE, np.uint8)
    kept = np.empty(MAX_CONTEXT_ENTITIES * MAX_CONTEXT_LINKS, np.int64)
    degrees, context_degrees = (
        kb.degree(own).astype(np.float32) for own in (entities, context.entities)
    )
    _share_inlinks(
        context.offsets, kb.inlinks(context.entities), context_degrees,
        row_offsets, kb.inlinks(entities), degrees, kb.counts["citing_pages"],
        sieve, kept, shared, ngd,
    )  # fmt: skip
    own_places = _direct_links(
        context.offsets, context.entities, kb.outlinks(context.entities),
        row_offsets, entities, kb.outlinks(entities), sieve, kept, links,
    )  # fmt: skip
    return Relatedness(
        names,
        own_places[of_row],
        *context_weights(context, passage_of_name),
        *(values.take(of_row, 0) for values in (shared, ngd, links)),
    )
