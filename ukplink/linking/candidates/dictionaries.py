"""Looks names up in all dictionaries at once."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ukplink.kb.knowledge_base import KnowledgeBase
from ukplink.util.compiled import Array
from ukplink.util.lists import sums_by

# Given names and entities, says which of those pairs may be proposed.
Visibility = Callable[[Array, Array], Array]


class Listing(NamedTuple):
    """A row for each entity that a name has."""

    owners: Array  # which of the keys that were looked up
    entities: Array
    pooled: Array  # the prior over all dictionaries
    own_counts: Array  # for each dictionary, by row
    own_totals: Array  # for each dictionary, by key
    counts: Array
    flags: Array

    def priors(self, rows: Array) -> Array:
        """These rows by dictionary; NaN where that dictionary lacks the name."""
        totals = self.own_totals[:, self.owners[rows]]
        return (self.own_counts[:, rows] / np.where(totals > 0, totals, np.nan)).T


@dataclass(frozen=True)
class Dictionaries:
    kb: KnowledgeBase
    switched_off: Collection[str]
    is_visible: Visibility

    def look_up(self, names: Array, keys: Array) -> Listing:
        owners, entities, counts, flags = self.kb.entries(keys)
        is_used = np.array([label not in self.switched_off for label in self.kb.dictionaries])
        counts = np.ascontiguousarray(counts.T) * is_used[:, None]
        sums = np.add.reduce(counts)
        # Priors are shares of what is left, so they do not betray that something is hidden.
        listed = (sums > 0) & self.is_visible(names[owners], entities)
        if np.count_nonzero(listed) < len(listed):
            owners, entities, sums, flags = (c[listed] for c in (owners, entities, sums, flags))
            counts = counts[:, listed]
        totals = np.array([sums_by(owners, own, len(keys)) for own in counts], float)
        # A dictionary that has seen a name more often has more say, but cannot drown the rest.
        say = np.sqrt(totals)
        weights = 1 / np.maximum(say * np.add.reduce(say), 1e-12)
        pooled = np.add.reduce(counts * weights.take(owners, 1))
        return Listing(owners, entities, pooled, counts, totals, sums, flags)
