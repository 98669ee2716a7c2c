"""The one result of linking. Links, TAC runs, traces, explanations and graphs are views of it."""

from dataclasses import dataclass

import numpy as np

from ukplink.features.batch import Batch
from ukplink.linking.ranking import Ranking
from ukplink.models.nil import NONE_RIGHT, WINNER_RIGHT
from ukplink.util.arrays import offsets_of, take
from ukplink.util.caching import computed_once
from ukplink.util.compiled import Array


@dataclass(frozen=True)
class Result:
    """Every array is indexed by answer: by document, and then in the order of its mentions."""

    ranking: Ranking
    lists: Array  # the ranking's list of candidates for the mention
    thresholds: Array
    rows: Array  # the chosen candidate's row in the ranking, or -1 for NIL

    @property
    def batch(self) -> Batch:
        return self.ranking.batch

    @computed_once
    def mentions(self) -> Array:
        """Among the mentions of the analysed text."""
        return self.batch.mentions[self.lists]

    @computed_once
    def names(self) -> Array:
        return self.batch.analysed.name_of_mention[self.mentions]

    @computed_once
    def entities(self) -> Array:
        """-1 for NIL."""
        return take(self.batch.entities, self.rows, -1)

    @computed_once
    def confidences(self) -> Array:
        """The probability that the answer is right, be it an entity or NIL."""
        of_entity = take(self.ranking.candidate_chances, self.rows, 0)
        return np.where(self.rows >= 0, of_entity, self.ranking.chances[self.lists, NONE_RIGHT])

    @computed_once
    def spans(self) -> list[tuple[int, int, int]]:
        """The number of the document, and the start and end in its text."""
        columns = (column[self.mentions].tolist() for column in self.batch.analysed.mentions[:3])
        return list(zip(*columns, strict=True))

    @computed_once
    def document_offsets(self) -> list[int]:
        """Document `d` has the answers from the `d`th of these up to the next."""
        analysed = self.batch.analysed
        documents = analysed.mentions.documents[self.mentions]
        return offsets_of(documents, len(analysed.documents)).tolist()

    def select(self, answers: Array | list[int]) -> "Result":
        """Only these answers, in ascending order."""
        return Result(
            self.ranking, self.lists[answers], self.thresholds[answers], self.rows[answers]
        )


def decide(ranking: Ranking, threshold: float | Array, lists: Array | None = None) -> Result:
    """Answers with each list's winner if it is likely enough, and otherwise with NIL."""
    lists = ranking.asked_order if lists is None else lists
    thresholds = np.zeros(len(lists)) + threshold
    likely = ranking.chances[lists, WINNER_RIGHT] >= thresholds
    return Result(ranking, lists, thresholds, np.where(likely, ranking.winners[lists], -1))
