"""Decides which spans are names: cheaply before linking, and again with the linker's confidence."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ukplink.kb.knowledge_base import KnowledgeBase
from ukplink.linking.mentions.cues import CUE_SPACE, span_cues
from ukplink.linking.mentions.evidence import TRAINED_COLUMNS, Evidence
from ukplink.linking.mentions.finder import IS_NAME
from ukplink.linking.mentions.proposals import Spans
from ukplink.linking.mentions.reading import knows_words
from ukplink.linking.mentions.rules import name_scores
from ukplink.models.nil import WINNER_RIGHT
from ukplink.models.trees import Trees
from ukplink.util.arrays import expand_ranges, places_of
from ukplink.util.compiled import Array
from ukplink.util.lists import sums_by

CUE_STEP = 1 / 32  # cue weights are multiples of this
_RIVALS_PART, _LIKELY, _POSSIBLE, _SURE = 0.8, 0.6, 0.05, 0.995
_ROWS_AT_ONCE = 50_000


def _probability(log_odds: Array) -> Array:
    return 1 / (1 + np.exp(-log_odds))


def _with_rivals(spans: Spans, scores: Array) -> Array:
    """A name whose ends are in doubt is a name all the same.

    Spans that share a word exclude each other, so their probabilities add up to that of some name
    being there. The best of them gets most of the rest, and the others grow in proportion.
    """
    owners, words = expand_ranges(spans.firsts, spans.stops)
    total = sums_by(words, scores[owners], len(spans.reading.texts))
    best = np.zeros(len(total))
    np.maximum.at(best, words, scores[owners])
    gain = np.minimum(spans.highest(total), 1) / np.maximum(spans.highest(best), 1e-9)
    return scores * np.maximum(gain, 1) ** _RIVALS_PART


def _orphaned_parts(spans: Spans, scores: Array, dropped: Array) -> Array:
    is_covered = spans.overlap(spans[scores >= IS_NAME])
    return places_of(~dropped & spans.overlap(spans[dropped]) & ~is_covered)


def confirmation_features(scores: Array, chances: Array) -> Array:
    """The trees' log odds, and the chance that the link is right."""
    scores = np.minimum(np.maximum(scores, 0.01), 0.99)
    return np.array([np.log(scores / (1 - scores)), chances[:, WINNER_RIGHT]]).T


@dataclass(frozen=True)
class Detector:
    """Without trees, rules score the spans."""

    trees: Trees | None = None
    columns: Sequence[str] = TRAINED_COLUMNS
    knows_caseless: bool = False  # whether the trees have seen a script without capitals
    cue_weights: Array | None = field(default=None, compare=False)  # by cue; added to the log odds
    weights: Sequence[float] = ()  # of `confirmation_features`, and last the intercept

    def score(self, spans: Spans) -> Array:
        """How likely each span is to be a name, with exactly these ends."""
        if self.trees is None or not knows_words(spans.reading.kb) or not len(spans):
            return name_scores(spans)
        evidence = Evidence(spans)
        scores = self._scores(self.trees, evidence, np.arange(len(spans)))
        known, surnames = evidence.possessive_titles()
        scores[surnames] = 0
        # A known name that is dropped must not take its parts along: "president of France".
        dropped = (scores < IS_NAME) & (spans.sizes > 1) & (spans.listed.counts > 0)
        if np.count_nonzero(dropped) and len(parts := _orphaned_parts(spans, scores, dropped)):
            evidence.heed_only(~dropped)
            again = self._scores(self.trees, evidence, parts)
            scores[parts] = np.maximum(scores[parts], again)
        scores = _with_rivals(spans, scores)
        # A likely name that is a title goes before its parts: "Standard & Poor's".
        scores[spans.is_written_as_title & (scores >= _LIKELY)] = _SURE
        scores[known[scores[known] >= _POSSIBLE]] = _SURE
        if not self.knows_caseless and np.count_nonzero(spans.reading.caseless):
            foreign = spans.any(spans.reading.caseless)
            scores[foreign] = name_scores(spans[foreign])
        return scores

    def _scores(self, trees: Trees, evidence: Evidence, rows: Array) -> Array:
        pieces = (rows[done : done + _ROWS_AT_ONCE] for done in range(0, len(rows), _ROWS_AT_ONCE))
        log_odds = np.concatenate(
            [trees.scores(evidence.matrix(own, self.columns))[:, 0] for own in pieces]
        )
        if self.cue_weights is not None:
            spans = evidence.spans[rows]
            log_odds += self.cue_weights[
                span_cues(spans.reading.words, spans.firsts, spans.stops)
            ].sum(1)
        return _probability(log_odds)

    def confirm(self, kb: KnowledgeBase, scores: Array, chances: Array) -> Array:
        """The same after linking, given those `scores` and the NIL model's `chances`."""
        if not self.weights or not knows_words(kb):
            return scores
        return _probability(
            confirmation_features(scores, chances) @ self.weights[:-1] + self.weights[-1]
        )

    def stored(self) -> dict[str, Any] | None:
        if self.trees is None:
            return None
        cue_weights = np.zeros(0) if self.cue_weights is None else self.cue_weights
        cues = np.flatnonzero(cue_weights)
        return {
            "cue_gaps": np.diff(cues, prepend=0).tolist(),  # small numbers take less room
            "cue_steps": np.rint(cue_weights[cues] / CUE_STEP).astype(int).tolist(),
            "trees": self.trees.text,
            "columns": list(self.columns),
            "knows_caseless": self.knows_caseless,
            "weights": list(self.weights),
        }


def load_detector(stored: dict[str, Any] | None) -> Detector:
    if stored is None:
        return Detector()
    cue_weights = None
    if stored.get("cue_gaps"):
        cue_weights = np.zeros(CUE_SPACE, np.float32)
        cue_weights[np.cumsum(stored["cue_gaps"])] = np.array(stored["cue_steps"]) * CUE_STEP
    trees = Trees(stored["trees"])
    return Detector(
        trees, stored["columns"], stored["knows_caseless"], cue_weights, stored["weights"]
    )
