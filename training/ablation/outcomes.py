"""How one configuration did on one set, mention by mention."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
import numpy as np

from ukplink.documents import CONFIDENCE_DIGITS
from ukplink.linking.ranking import Ranking
from ukplink.training.evaluation import Scores, cluster_of, pair_answers
from ukplink.training.examples import Part
from ukplink.training.metrics import b_cubed_credits
from ukplink.training.trainer import score_dataset, system_answers
from ukplink.util.compiled import Array
from ukplink.util.lists import ranks

RECALL_AT = (1, 2, 3, 5, 10, 20, 30, 50, 100)
CALIBRATION_BINS = 10


class Bin(msgspec.Struct):
    confidence: float
    accuracy: float
    mentions: int


class Outcome(msgspec.Struct):
    scores: Scores
    right: list[bool]  # indexed by mention
    credits: list[tuple[float, float]] | None  # B-cubed+ precision and recall, by mention
    recall: dict[str, list[float]]  # for the prior and each pass, indexed like RECALL_AT
    calibration: list[Bin]


def gold_rows(part: Part, ranking: Ranking) -> Array:
    """The second pass's rows that are their mention's gold entity."""
    batch = ranking.batch
    return np.flatnonzero(batch.entities == part.gold[batch.mentions][batch.lists])


def _gold_ranks(part: Part, ranking: Ranking) -> dict[str, Array]:
    """The ranks, from 0, that the prior and each pass give the gold entities that they see."""
    candidates, analysed, offsets = part.candidates, part.candidates.analysed, ranking.batch.offsets
    rows = candidates.rows_of(analysed.name_of_mention[analysed.asked], part.gold[analysed.asked])
    rows = rows[rows >= 0]
    gold_ranks = np.argsort(ranking.order) - offsets[ranking.batch.lists]
    return {
        "prior": ranks(candidates.beliefs, candidates.offsets)[rows],
        "first pass": ranks(ranking.first_beliefs, candidates.offsets)[rows],
        "second pass": gold_ranks[gold_rows(part, ranking)],
    }


def _recall(parts: Sequence[Part], rankings: Sequence[Ranking]) -> dict[str, list[float]]:
    linked = max(1, sum(bool(answer.target) for answer in parts[0].dataset.answers))
    found = list(map(_gold_ranks, parts, rankings))
    pooled = {ranker: np.concatenate([own[ranker] for own in found]) for ranker in found[0]}
    return {by: [int((own < k).sum()) / linked for k in RECALL_AT] for by, own in pooled.items()}


def _calibration(confidences: Array, right: Array) -> list[Bin]:
    """Bins of about equally many answers; equal confidences stay together."""
    edges = np.quantile(confidences, np.arange(1, CALIBRATION_BINS) / CALIBRATION_BINS)
    bins = np.searchsorted(edges, confidences)
    return [
        Bin(float(confidences[own].mean()), float(right[own].mean()), int(own.sum()))
        for own in (bins == number for number in np.unique(bins))
    ]


def outcome_of(parts: Sequence[Part], rankings: Sequence[Ranking], threshold: float) -> Outcome:
    """`parts` are all those of one dataset."""
    dataset = parts[0].dataset
    gold = dataset.answers
    system = [
        replace(answer, confidence=round(answer.confidence or 0, CONFIDENCE_DIGITS))
        for answer in system_answers(dataset, rankings, threshold)
    ]
    scores = score_dataset(dataset, system)
    resolve = None if dataset.is_tac else dataset.kb.canonical_titles
    pairs = pair_answers(gold, system, resolve)
    right = [pair.agrees for pair in pairs]
    expected, given = [cluster_of(p.gold) for p in pairs], [cluster_of(p.system) for p in pairs]
    credits = b_cubed_credits(expected, given, right) if scores.b_cubed_plus else None
    confidences = np.array([answer.confidence for answer in system])
    bins = _calibration(confidences, np.array([pair.is_best_possible for pair in pairs]))
    return Outcome(scores, right, credits, _recall(parts, rankings), bins)
