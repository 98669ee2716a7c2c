"""Personalized PageRank on an undirected graph by forward push (Andersen, Chung and Lang 2006).

It visits only the vertices that get noticeable mass, so its time grows with the number of seeds
and not with the graph. Mass that reaches a vertex without edges is dropped, as in
r <- d M r + (1 - d) v.

A vertex holds the mass that it has received as its *residual*, and pushes that on to its neighbours
once it is large enough. When the pushing stops, small residuals are left everywhere, and those can
decide between seeds of equal weight. Estimating each seed's share of them is far cheaper than
pushing on.

The kernels check each number that comes from the graph, so they need no other checks.
"""

import numpy as np

from ukplink.util.arrays import Ragged
from ukplink.util.compiled import Array, int64, unchecked_kernel, unchecked_subroutine
from ukplink.util.hashtable import EMPTY, slot_of
from ukplink.util.processor import AHEAD, prefetch

DAMPING = 0.85
# A vertex passes its mass on once it holds, for each edge, this share of the mean seed's weight.
# Seeds of equal weight differ less, and need the finer one. On a small graph it costs little more.
TOLERANCE, FINE_TOLERANCE = 0.01, 0.003
SMALL_GRAPH = 1_000_000  # edges
# The assumed share of the mass sent along an edge that comes straight back.
_TYPICAL_ECHO = 0.25 * DAMPING
_SAMPLED = 0.6  # over the tolerance: how many of a seed's neighbours that estimate looks at
_FIRST_ROOM = 1024  # vertices; a power of two
# Visited vertices are in a hash table, and have places in the order of their first visit.
# Rows of `records`: each slot's place, each place's slot, and the places that are due to push.
_PLACE, _SLOT, _QUEUE = range(3)
# Columns of `masses`, by place. A vertex pushes once its residual is what it needs.
_RESIDUAL, _NEEDED, _ARRIVED = range(3)


@unchecked_subroutine
def _degree(edges: Array, closed: Array, vertex: int) -> int:
    """`edges` has where each vertex's targets begin."""
    if vertex + 1 >= len(edges) or (vertex < len(closed) and closed[vertex]):
        return 0
    return int64(edges[vertex + 1]) - int64(edges[vertex])


@unchecked_subroutine
def _spread(
    edges: Array, targets: Array, closed: Array, visited: Array, records: Array, masses: Array,
    seeds: Array, weights: Array, least: float, kept: int,
) -> int:  # fmt: skip
    """The seeds have the first `kept` places. Returns how many are used; -1 if they run out."""
    count, wrap = kept, len(masses) - 1
    head = tail = seed = position = limit = 0
    amount = 0.0
    # One loop delivers the seeds' mass and then that of each vertex in the queue.
    while True:
        if position < limit:
            prefetch(edges, targets[min(position + AHEAD, limit - 1)])
            vertex = abs(int64(targets[position]))
            position += 1
        elif seed < len(seeds):
            vertex, amount = seeds[seed], weights[seed]
            seed += 1
        elif head < tail:
            place = records[_QUEUE, head & wrap]
            head += 1
            vertex = visited[records[_SLOT, place]]
            position, limit = abs(int64(edges[vertex])), int64(edges[vertex + 1])
            amount = DAMPING * masses[place, _RESIDUAL] / (limit - position)
            masses[place, _RESIDUAL], limit = 0.0, min(limit, len(targets))
            continue
        else:
            return count
        slot = slot_of(visited, vertex)
        if visited[slot] == EMPTY:
            if count == len(masses):
                return -1
            visited[slot], records[_PLACE, slot], records[_SLOT, count] = vertex, count, slot
            degree = _degree(edges, closed, vertex)
            masses[count, _RESIDUAL] = 0.0
            masses[count, _NEEDED] = least * degree if degree > 0 else np.inf
            count += 1
        place = records[_PLACE, slot]
        before = masses[place, _RESIDUAL]
        masses[place, _RESIDUAL] = before + amount
        masses[place, _ARRIVED] += amount
        if before < masses[place, _NEEDED] <= before + amount:
            records[_QUEUE, tail & wrap] = place
            tail += 1
            prefetch(targets, edges[vertex])


@unchecked_subroutine
def _unpushed_mass(
    edges: Array, targets: Array, closed: Array, visited: Array, records: Array, masses: Array,
    seed: int, most: int,
) -> tuple[float, float]:  # fmt: skip
    """Estimates the mass that a seed would still receive if the pushing went on.

    That is its share of the residuals at itself and at its neighbours, with the mass that goes back
    and forth between them. Also returns the number of its neighbours that push.
    """
    near = echo = inlets = 0.0
    if seed + 1 >= len(edges):
        return near, inlets
    neighbours = targets[edges[seed] : edges[seed + 1]]
    sampled = min(len(neighbours), most)
    step = len(neighbours) / max(sampled, 1)
    for number in range(sampled):
        prefetch(edges, neighbours[int((number + 0.5) * step)])
    for number in range(sampled):
        neighbour = abs(int64(neighbours[int((number + 0.5) * step)]))
        degree = _degree(edges, closed, neighbour)
        if degree > 0:
            share = step * DAMPING / (degree - DAMPING * _TYPICAL_ECHO * (degree - 1))
            echo, inlets, slot = echo + share, inlets + step, slot_of(visited, neighbour)
            if visited[slot] != EMPTY:
                near += share * masses[records[_PLACE, slot], _RESIDUAL]
    degree = _degree(edges, closed, seed)
    echo = DAMPING * echo / degree if degree > 0 else 0.0
    own = masses[records[_PLACE, slot_of(visited, seed)], _RESIDUAL]
    return (near + echo * own) / (1 - echo), inlets


@unchecked_kernel
def _rank_passages(
    edges: Array, targets: Array, closed: Array, offsets: Array, sources: Array, seeds: Array,
    weights: Array, tolerance: float, visited: Array, records: Array, masses: Array, ranks: Array,
) -> int:  # fmt: skip
    """Fills `ranks`. Returns how many passages are done: all, unless one source lacks room."""
    totals, own, inlets, own_per_edge = ranks[0], ranks[1], ranks[2], ranks[3]
    place_of_seed, most = np.empty(len(seeds), np.int64), int(_SAMPLED / tolerance)
    for passage in range(len(offsets) - 1):
        first, stop, kept = offsets[passage], offsets[passage + 1], 0
        least, per_edge = tolerance / (stop - first), 0.0
        if stop - first > len(masses):
            return passage
        for number in range(first, stop):
            slot, degree = slot_of(visited, seeds[number]), _degree(edges, closed, seeds[number])
            if visited[slot] == EMPTY:
                visited[slot], records[_PLACE, slot] = seeds[number], kept
                records[_SLOT, kept], masses[kept, _RESIDUAL], masses[kept, _ARRIVED] = slot, 0, 0
                masses[kept, _NEEDED] = least * degree if degree > 0 else np.inf
                kept += 1
            place_of_seed[number] = records[_PLACE, slot]
        end = first
        while end < stop:
            begin, afloat = end, 0.0
            while end < stop and sources[end] == sources[begin]:
                totals[end] = masses[place_of_seed[end], _ARRIVED]
                end += 1
            count = _spread(
                edges, targets, closed, visited, records, masses,
                seeds[begin:end], weights[begin:end], least, int64(kept),
            )  # fmt: skip
            if count < 0:
                return passage
            for number in range(begin, end):
                coming, inlets[number] = _unpushed_mass(
                    edges, targets, closed, visited, records, masses, seeds[number], most
                )
                own[number] = masses[place_of_seed[number], _ARRIVED] - totals[number] + coming
            for place in range(count):
                afloat += masses[place, _RESIDUAL] if masses[place, _NEEDED] < np.inf else 0.0
                masses[place, _RESIDUAL] = 0.0
                if place >= kept:
                    visited[records[_SLOT, place]] = EMPTY
            for number in range(begin, end):  # assigned, not added: a source may repeat a seed
                masses[place_of_seed[number], _ARRIVED] = totals[number] + own[number]
                # A residual further away spreads evenly over the graph's edges in the end.
                own_per_edge[number] = DAMPING * afloat / max(1, len(targets))
            per_edge += own_per_edge[begin]
        for number in range(first, stop):
            arrived = masses[place_of_seed[number], _ARRIVED]
            totals[number] = (1 - DAMPING) * arrived + per_edge * inlets[number]
            own[number] = (1 - DAMPING) * own[number] + own_per_edge[number] * inlets[number]
        for place in range(kept):
            visited[records[_SLOT, place]] = EMPTY
    return len(offsets) - 1


def personalized_pagerank(
    graph: Ragged,
    closed: Array,
    offsets: Array,
    sources: Array,
    seeds: Array,
    weights: Array,
    tolerance: float | None = None,
) -> tuple[Array, Array]:
    """Each seed's rank within its passage, and the part of it that came from its own source.

    A passage's weights sum to one, and the seeds of one source are adjacent. `closed` marks
    vertices that pass nothing on.
    """
    tolerance = tolerance or (FINE_TOLERANCE if len(graph.values) < SMALL_GRAPH else TOLERANCE)
    ranks, room = np.empty((4, len(seeds))), _FIRST_ROOM
    while len(offsets) > 1:
        visited, records = np.full(4 * room, EMPTY), np.empty((3, 4 * room), np.int32)
        done = _rank_passages(
            graph.offsets, graph.values, closed, offsets, sources, seeds, weights, tolerance,
            visited, records, np.zeros((room, 3)), ranks,
        )  # fmt: skip
        offsets, room = offsets[done:], 4 * room
    return ranks[0], ranks[1]
