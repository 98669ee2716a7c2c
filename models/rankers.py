"""The rankers, behind one interface."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from ukplink.models.configuration import Pass
from ukplink.models.trees import Trees
from ukplink.util.compiled import Array
from ukplink.util.lists import best_rows, owners_of, ranks, shares, softmax, sums_by

RIGHT, WRONG, UNLABELLED = 1, 0, -1
_TREES: dict[str, dict[str, Any]] = {
    "lambdarank": {
        "objective": "lambdarank",
        "rounds": 400,
        "learning_rate": 0.07,
        "lambdarank_truncation_level": 5,
        # Few columns and random cuts keep the trees from leaning on the first pass alone.
        "feature_fraction": 0.2,
        "extra_trees": True,
    },
    "pointwise": {
        "objective": "binary",
        "rounds": 160,
        "learning_rate": 0.11,
        "feature_fraction": 0.25,
    },
}
# Nearly all candidates are plainly wrong, so a pointwise ranker learns from a sample of those.
EASY_SHARE = 1 / 5
HARD_RIVALS = 4
_RISING = (
    "prior.belief",
    "prior.pooled",
    "prior.in_",
    "prior.count",
    "prior.popularity",
    "completion.comma",
    "determiner.prior",
)
MAX_LIST = 10_000  # LightGBM's limit


class Examples(NamedTuple):
    """Lists of candidates with their features and labels."""

    matrix: Array
    offsets: Array
    labels: Array

    def rows(self, keep: Array) -> "Examples":
        """These rows, without the lists that are left empty."""
        sizes = np.bincount(owners_of(self.offsets)[keep])
        offsets = np.concatenate([[0], np.cumsum(sizes[sizes > 0])])
        return Examples(self.matrix[keep], offsets, self.labels[keep])

    def contested(self) -> "Examples":
        """The labelled rows of the lists that have both a right and a wrong candidate."""
        lists, count = owners_of(self.offsets), len(self.offsets) - 1
        labelled = self.labels != UNLABELLED
        right, sizes = sums_by(lists, self.labels == RIGHT, count), sums_by(lists, labelled, count)
        return self.rows(labelled & ((right > 0) & (right < sizes) & (sizes <= MAX_LIST))[lists])


class Ranker(Protocol):
    def scores(self, matrix: Array) -> Array: ...

    def beliefs(self, scores: Array, offsets: Array) -> Array:
        """Scores as shares of their list, which sum to one at most."""

    def contributions(self, matrix: Array) -> Array:
        """Each column's part of each score, and last the part that all rows share."""

    def stored(self) -> dict[str, Any]: ...


@dataclass(frozen=True)
class TreeRanker:
    trees: Trees
    pointwise: bool

    def scores(self, matrix: Array) -> Array:
        return self.trees.scores(matrix)[:, 0]

    def beliefs(self, scores: Array, offsets: Array) -> Array:
        if self.pointwise:  # each score is a probability already, so all may be low
            return shares(1 / (1 + np.exp(-scores)), owners_of(offsets), floor=1)
        return softmax(scores, offsets)

    def contributions(self, matrix: Array) -> Array:
        return self.trees.contributions(matrix)

    def stored(self) -> dict[str, Any]:
        return {"trees": self.trees.text, "pointwise": self.pointwise}


@dataclass(frozen=True)
class LinearRanker:
    weights: Array
    fill: Array  # stands in for a missing value
    learned: bool

    def contributions(self, matrix: Array) -> Array:
        parts = np.where(np.isnan(matrix), self.fill, matrix) * self.weights
        return np.column_stack([parts, np.zeros(len(parts))])

    def scores(self, matrix: Array) -> Array:
        return self.contributions(matrix).sum(1)

    def beliefs(self, scores: Array, offsets: Array) -> Array:
        if self.learned:
            return softmax(scores, offsets)
        return shares(np.maximum(scores, 0) + 1e-9, owners_of(offsets))

    def stored(self) -> dict[str, Any]:
        return {
            "weights": self.weights.tolist(),
            "fill": self.fill.tolist(),
            "learned": self.learned,
        }


def load_ranker(stored: dict[str, Any]) -> Ranker:
    if "trees" in stored:
        return TreeRanker(Trees(stored["trees"]), stored["pointwise"])
    return LinearRanker(np.array(stored["weights"]), np.array(stored["fill"]), stored["learned"])


def fixed_ranker(own: Pass, columns: Sequence[str]) -> Ranker:
    given = dict(zip(own.features or (), own.weights or (), strict=False))
    weights = np.array([given.get(column, 1.0) for column in columns])
    return LinearRanker(weights, np.zeros(len(columns)), learned=False)


def _fit_linear(examples: Examples, kind: str, seed: int) -> LinearRanker:
    """Both learn from the differences between a right candidate and its rivals."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.svm import LinearSVC

    known = ~np.isnan(examples.matrix)
    fill = np.nansum(examples.matrix, 0, np.float64) / np.maximum(known.sum(0), 1)
    matrix = np.where(known, examples.matrix, fill)
    scale = matrix.std(0) + 1e-6
    rights = best_rows(examples.labels, examples.offsets)[owners_of(examples.offsets)]
    differences = ((matrix[rights] - matrix) / scale)[examples.labels == WRONG]
    if len(differences) == 1:
        differences = np.repeat(differences, 2, 0)
    signs = np.resize([1, -1], len(differences))  # a classifier needs two classes
    learner = (
        LinearSVC(C=0.1, dual=False, fit_intercept=False, random_state=seed)
        if kind == "ranksvm"
        else LogisticRegression(fit_intercept=False, max_iter=500)
    )
    learner.fit(differences * signs[:, None], signs)
    return LinearRanker(learner.coef_[0] / scale, fill, learned=True)


def _sampled(examples: Examples, columns: Sequence[str], seed: int) -> tuple[Examples, Array]:
    """The labelled rows to learn from, and how many each stands for."""
    keep = examples.labels != UNLABELLED
    weights = np.ones(keep.sum())
    if "prior.belief" in columns:
        priors = examples._replace(matrix=examples.matrix[:, columns.index("prior.belief")]).rows(
            keep
        )
        easy = (priors.labels == WRONG) & (ranks(priors.matrix, priors.offsets) >= HARD_RIVALS)
        drawn = np.random.default_rng(seed).random(len(easy)) < EASY_SHARE
        weights = np.where(easy, drawn / EASY_SHARE, 1)
    keep[np.flatnonzero(keep)] = weights > 0
    return examples.rows(keep), weights[weights > 0]


def fit_ranker(
    own: Pass, columns: Sequence[str], examples: Examples, seed: int, threads: int
) -> Ranker:
    if not own.needs_training:
        return fixed_ranker(own, columns)
    pointwise, weights = own.ranker == "pointwise", None
    if pointwise:
        labelled, weights = _sampled(examples, columns, seed)
    else:
        labelled = examples.contested()
    if not columns or len(np.unique(labelled.labels)) < 2:  # nothing to learn: trust the beliefs
        weights = np.array([column.endswith(".belief") for column in columns], float)
        return LinearRanker(weights, np.zeros(len(columns)), learned=False)
    if own.ranker not in _TREES:
        return _fit_linear(labelled, own.ranker, seed)
    parameters = {**_TREES[own.ranker], "seed": seed, "num_threads": threads}
    # A better known meaning is never the worse for it, whatever one corpus suggests.
    parameters["monotone_constraints"] = [int(column.startswith(_RISING)) for column in columns]
    sizes = None if pointwise else np.diff(labelled.offsets)
    trees = Trees.fit(labelled.matrix, labelled.labels, parameters, sizes=sizes, weights=weights)
    return TreeRanker(trees, pointwise)
