"""A passage's context entities: its 64 likeliest candidates, with which all are compared."""

from typing import NamedTuple

import numpy as np

from ukplink.linking.candidates.generator import Candidates
from ukplink.util.arrays import offsets_of, places_of
from ukplink.util.compiled import Array, unchecked_kernel
from ukplink.util.lists import best_rows, order_within

MAX_CONTEXT_ENTITIES = 64  # so that a set of them fits in one 64-bit mask
MIN_BELIEF = 0.0005


class ContextEntities(NamedTuple):
    """Passage `p` has the members `offsets[p]` to `offsets[p + 1]`, the likeliest first.

    A name must not count as evidence for itself. So each member notes the name that gives it its
    highest probability, and the probability that it has without that name.
    """

    offsets: Array
    # By member:
    entities: Array
    owners: Array  # that name
    beliefs: Array
    other_beliefs: Array
    wins: Array  # of how many names it is the best candidate
    # By name: the place of its best candidate among its passage's members, or -1.
    winner_of_name: Array


@unchecked_kernel
def _choose(
    offsets: Array, rows: Array, names: Array, titles: Array, beliefs: Array, winners: Array,
    winner_of_name: Array,
) -> tuple[Array, Array, Array, Array]:  # fmt: skip
    context_offsets = np.zeros(len(offsets), np.int64)
    context_rows, wins = np.empty(len(rows), np.int64), np.zeros(len(rows), np.int64)
    other_beliefs, count = np.zeros(len(rows), np.float32), 0
    for passage in range(len(offsets) - 1):
        first = count
        for row in rows[offsets[passage] : offsets[passage + 1]]:
            member = first
            while member < count and titles[context_rows[member]] != titles[row]:
                member += 1
            if member < count:
                other_beliefs[member] = max(other_beliefs[member], beliefs[row])
            elif count - first < MAX_CONTEXT_ENTITIES:
                context_rows[count] = row
                count += 1
            else:
                continue
            if winners[names[row]] == row:
                wins[member] += 1
                winner_of_name[names[row]] = member - first
        context_offsets[passage + 1] = count
    return context_offsets, context_rows[:count], other_beliefs[:count], wins[:count]


def choose_context_entities(candidates: Candidates, beliefs: Array) -> ContextEntities:
    analysed, titles = candidates.analysed, candidates.titles.of_row
    beliefs = beliefs.astype(np.float32)
    rows = places_of(beliefs >= MIN_BELIEF)
    offsets = offsets_of(
        analysed.passage_of_name[candidates.names[rows]], len(analysed.passages.firsts)
    )
    rows = rows[order_within(beliefs[rows], offsets)]
    winners = best_rows(beliefs, candidates.offsets)
    winner_of_name = np.full(len(winners), -1)
    offsets, rows, others, wins = _choose(
        offsets, rows, candidates.names, titles, beliefs, winners, winner_of_name
    )
    return ContextEntities(
        offsets,
        candidates.entities[rows],
        candidates.names[rows],
        beliefs[rows],
        others,
        wins,
        winner_of_name,
    )


@unchecked_kernel
def context_weights(context: ContextEntities, passage_of_name: Array) -> tuple[Array, Array]:
    """Two matrices of names by context entities.

    The first has the entity's probability for the passage's other names, and the second whether it
    is the best candidate of one of them.
    """
    weights = np.zeros((len(passage_of_name), MAX_CONTEXT_ENTITIES), np.float32)
    won = np.zeros(weights.shape, np.float32)
    for name in range(len(passage_of_name)):
        passage = passage_of_name[name]
        first = context.offsets[passage]
        for member in range(first, context.offsets[passage + 1]):
            place, is_own = member - first, context.owners[member] == name
            weights[name, place] = (
                context.other_beliefs[member] if is_own else context.beliefs[member]
            )
            won[name, place] = context.wins[member] > (context.winner_of_name[name] == place)
    return weights, won
