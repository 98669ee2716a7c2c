"""The NIL decision: how likely a mention's winner is right, a rival is, or nothing is.

A ranker's scores mean nothing across mentions, so this is a model of its own.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ukplink.models.trees import Trees
from ukplink.util.compiled import Array
from ukplink.util.lists import margins, owners_of, sizes_of, sums_by

WINNER_RIGHT, OTHER_RIGHT, NONE_RIGHT = range(3)
OWN_COLUMNS = ("score", "margin", "belief", "entropy", "candidates")
# A link adds to F1, with NIL counted, if its chance of being right is about this or more.
DEFAULT_THRESHOLD = 0.3
MIN_EXAMPLES = 200  # with fewer, the ranker's own beliefs are the better guess
_PARAMETERS = {
    "objective": "multiclass", "num_class": 3, "rounds": 200, "num_leaves": 24,
    "learning_rate": 0.06, "min_data_in_leaf": 60, "lambda_l2": 20, "extra_trees": True,
    "feature_fraction": 0.25,
}  # fmt: skip


def winner_features(
    matrix: Array, offsets: Array, winners: Array, scores: Array, beliefs: Array
) -> Array:
    """For each list, its winner's features and how clearly it won; NaN for an empty list."""
    entropy = sums_by(owners_of(offsets), -beliefs * np.log(beliefs + 1e-12), len(winners))
    table = np.empty((matrix.shape[1] + len(OWN_COLUMNS), len(winners)), np.float32)
    if len(matrix):
        table[:-5] = matrix.T.take(winners, 1)
        table[-5], table[-3] = scores[winners], beliefs[winners]
        table[-4] = margins(scores, offsets)[winners]
    table[:-2, winners < 0] = np.nan
    table[-2], table[-1] = entropy, sizes_of(offsets)
    return table.T


@dataclass(frozen=True)
class NilModel:
    trees: Trees | None = None
    nil_without_candidates: float = 0.8

    def chances(self, features: Array, support: Array | float = 1) -> Array:
        """For each mention, the probabilities of WINNER_RIGHT, OTHER_RIGHT and NONE_RIGHT.

        Without trees, `support` is taken for the chance that any candidate is right.
        """
        if self.trees is None:
            belief = features[:, OWN_COLUMNS.index("belief") - len(OWN_COLUMNS)]
            right, other = belief * support, (1 - belief) * support
            chances = np.column_stack([right, other, 1 - right - other]).clip(0, 1).astype(float)
        else:
            odds = np.exp(self.trees.scores(features))
            chances = odds / odds.sum(1, keepdims=True)
        is_empty = features[:, -1] == 0
        chances[is_empty] = 0, 1 - self.nil_without_candidates, self.nil_without_candidates
        return chances

    def stored(self) -> dict[str, Any]:
        return {
            "trees": self.trees and self.trees.text,
            "nil_without_candidates": self.nil_without_candidates,
        }


def load_nil_model(stored: dict[str, Any]) -> NilModel:
    return NilModel(
        Trees(stored["trees"]) if stored["trees"] else None, stored["nil_without_candidates"]
    )


def fit_nil_model(features: Array, outcomes: Array, seed: int, threads: int) -> NilModel:
    """An outcome of -1 is unknown."""
    some = features[:, -1] > 0
    empty = outcomes[~some & (outcomes >= 0)]
    nil_without_candidates = float(((empty == NONE_RIGHT).sum() + 4) / (len(empty) + 5))
    usable = some & (outcomes >= 0)
    if usable.sum() < MIN_EXAMPLES:
        return NilModel(None, nil_without_candidates)
    parameters = {**_PARAMETERS, "seed": seed, "num_threads": threads}
    return NilModel(
        Trees.fit(features[usable], outcomes[usable], parameters), nil_without_candidates
    )
