"""What the two passes make of a batch's candidates, and the step from the first to the second."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ukplink.features.batch import Batch
from ukplink.features.registry import Features
from ukplink.linking.candidates.generator import Candidates
from ukplink.linking.candidates.registry import step_classes
from ukplink.models.configuration import Configuration
from ukplink.models.nil import OTHER_RIGHT, WINNER_RIGHT
from ukplink.util.arrays import Ragged, offsets_of, places_of, take
from ukplink.util.caching import computed_once
from ukplink.util.compiled import Array
from ukplink.util.lists import best_rows, order_within, ranks, shares, sizes_of


def second_pass_batch(
    candidates: Candidates, beliefs: Array, configuration: Configuration
) -> Batch:
    """Prunes each name's candidates, and lists those left for each mention that was asked about.

    A pruned candidate's belief becomes zero.
    """
    analysed, names = candidates.analysed, candidates.names
    best = beliefs[best_rows(beliefs, candidates.offsets)[names]]
    likely = np.where(beliefs >= configuration.prune * best, beliefs, -1)
    limits = np.minimum(sizes_of(candidates.offsets), configuration.limit)
    keep = (ranks(likely, candidates.offsets, limits) < limits[names]) & (likely >= 0)
    classes = step_classes()
    spared = [classes[step].survives_first_pass for step in candidates.steps]
    keep |= candidates.evidence @ np.array(spared, np.float32) > 0
    kept = Ragged(offsets_of(names[keep], len(analysed.surfaces)), places_of(keep))
    mentions = places_of(analysed.mentions.asked >= 0)
    lists, positions = kept.rows(analysed.name_of_mention[mentions]).positions()
    beliefs = np.maximum(beliefs, 1e-12) * keep
    return Batch(
        candidates, beliefs, mentions, offsets_of(lists, len(mentions)), kept.values[positions]
    )


@lru_cache(maxsize=16)
def _sources(columns: tuple[str, ...], known: tuple[str, ...]) -> tuple[Array, Array, list[str]]:
    """Of each column its place among `known`, and the places and names of those that have none."""
    places = np.array([known.index(c) if c in known else -1 for c in columns], np.int64)
    return places, places_of(places < 0), [column for column in columns if column not in known]


def second_pass_matrix(
    features: Features,
    batch: Batch,
    columns: Sequence[str],
    name_columns: Sequence[str],
    name_features: Array,
) -> Array:
    """The batch's rows by `columns`. Those among `name_columns` are copied, not computed again."""
    places, new_places, new = _sources(tuple(columns), tuple(name_columns))
    table = np.empty((len(columns), len(batch.rows)), np.float32)
    table[places >= 0] = name_features.T.take(batch.rows, 1)[places[places >= 0]]
    table[new_places] = features.compute(batch, new).T
    return table.T


def name_columns(features: Features, first: Sequence[str], second: Sequence[str]) -> list[str]:
    """The columns that are computed once for each name: the first pass's, then the second's."""
    available = set(features.columns(second_pass=False))
    return list(dict.fromkeys([*first, *(column for column in second if column in available)]))


@dataclass(frozen=True)
class Ranking:
    """The second pass's lists, in order of position, with what the model made of them."""

    batch: Batch
    first_beliefs: Array  # by candidate, before pruning
    matrix: Array  # the batch's rows by the second pass's columns
    scores: Array  # by row
    beliefs: Array  # by row: the scores as shares of their list
    winners: Array  # by list: a row, or -1
    chances: Array  # by list: the NIL model's three probabilities

    @property
    def entities(self) -> Array:
        return take(self.batch.entities, self.winners, -1)

    @computed_once
    def order(self) -> Array:
        """The rows, with each list's best first."""
        return order_within(_without_ties(self.batch, self.scores), self.batch.offsets)

    @computed_once
    def asked_order(self) -> Array:
        """The lists, in the order of the documents' mentions."""
        return self.batch.analysed.mentions.asked[self.batch.mentions].argsort()

    @computed_once
    def candidate_chances(self) -> Array:
        """By row, the probability of being right. No rival gets more than its list's winner."""
        lists = self.batch.lists
        won = self.winners[lists] == np.arange(len(lists))
        best = self.chances[lists, WINNER_RIGHT]
        rivals = shares(self.beliefs * ~won, lists) * self.chances[lists, OTHER_RIGHT]
        return np.where(won, best, np.minimum(rivals, best))


def _without_ties(batch: Batch, scores: Array) -> Array:
    """Of equals, the one that the first pass preferred comes first."""
    return scores + 1e-9 * batch.beliefs[batch.rows]


def winners_of(batch: Batch, scores: Array) -> Array:
    return best_rows(_without_ties(batch, scores), batch.offsets)
