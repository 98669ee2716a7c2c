"""The one way from documents to a result. Training and ablation run the same steps."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from ukplink.documents import Document
from ukplink.errors import UkplinkError
from ukplink.features.batch import first_pass_batch
from ukplink.kb.knowledge_base import KnowledgeBase
from ukplink.linking.candidates.generator import Candidates, generate
from ukplink.linking.candidates.memory import Memory
from ukplink.linking.corrections import corrected
from ukplink.linking.detection import confirmed_lists, with_concept_priors
from ukplink.linking.mentions.analysed import analyse
from ukplink.linking.ranking import (
    Ranking,
    name_columns,
    second_pass_batch,
    second_pass_matrix,
    winners_of,
)
from ukplink.linking.result import Result, decide
from ukplink.models.model import Model
from ukplink.models.nil import DEFAULT_THRESHOLD, winner_features
from ukplink.util.compiled import Array

# Large enough to spread each call's overhead, and small enough for the processor's cache.
BATCH_CHARACTERS = 100_000
BATCH_DOCUMENTS = 500

Item = TypeVar("Item")


def in_batches(items: Iterable[tuple[Item, Document]]) -> Iterator[list[tuple[Item, Document]]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += len(item[1].text)
        if size >= BATCH_CHARACTERS or len(batch) >= BATCH_DOCUMENTS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class Pipeline:
    def __init__(self, kb: KnowledgeBase, model: Model) -> None:
        model.check_usable(kb)
        self.kb = kb
        self.model = model
        self.features = model.features()
        self.memory = Memory.of(kb, model.labels) if model.labels else None
        self.name_columns = name_columns(self.features, model.first.columns, model.second.columns)

    def threshold(self, chosen: float | None = None, *, detected: bool = False) -> float:
        if chosen is None:
            return max(self.model.configuration.threshold, DEFAULT_THRESHOLD if detected else 0)
        if not 0 <= chosen <= 1:
            raise UkplinkError(f"the threshold must be between 0 and 1, not {chosen}")
        return chosen

    def link(
        self, documents: Sequence[Document], concepts: bool = False, threshold: float | None = None
    ) -> Result:
        """Answers each document's mentions, or where none are marked, those that are found."""
        for_marked, for_detected = (self.threshold(threshold, detected=d) for d in (False, True))
        ranking = with_concept_priors(self.rank(documents, concepts))
        lists = confirmed_lists(ranking, self.model.detector)
        analysed = ranking.batch.analysed
        detected = analysed.is_detected[analysed.mentions.asked[ranking.batch.mentions[lists]]]
        return decide(ranking, np.where(detected, for_detected, for_marked), lists)

    def candidates(self, documents: Sequence[Document], concepts: bool = False) -> Candidates:
        analysed = analyse(self.kb, documents, self.model.detector.score, concepts)
        own, steps = self.model.configuration, self.model.steps
        return generate(analysed, steps, own.without_dictionaries, None, self.memory, own.min_prior)

    def rank(self, documents: Sequence[Document], concepts: bool = False) -> Ranking:
        candidates = self.candidates(documents, concepts)
        name_features = self.features.compute(first_pass_batch(candidates), self.name_columns)
        return self.rank_candidates(candidates, name_features)

    def rank_candidates(self, candidates: Candidates, name_features: Array) -> Ranking:
        """`name_features` has a row for each candidate, and the columns `self.name_columns`."""
        first, second = self.model.first, self.model.second
        first_scores = first.ranker.scores(name_features[:, : len(first.columns)])
        first_beliefs = first.ranker.beliefs(first_scores, candidates.offsets)
        batch = second_pass_batch(candidates, first_beliefs, self.model.configuration)
        matrix = second_pass_matrix(
            self.features, batch, second.columns, self.name_columns, name_features
        )
        scores = second.ranker.scores(matrix)
        beliefs = second.ranker.beliefs(scores, batch.offsets)
        winners = winners_of(batch, scores)
        chances = self.model.nil_model.chances(
            winner_features(matrix, batch.offsets, winners, scores, beliefs), batch.support
        )
        return corrected(Ranking(batch, first_beliefs, matrix, scores, beliefs, winners, chances))
