"""What a feature group is given: lists of candidates to rank, as columns."""

from dataclasses import dataclass

import numpy as np

from ukplink.features.kernels.context_entities import ContextEntities, choose_context_entities
from ukplink.features.kernels.relatedness import Relatedness, relate
from ukplink.kb.knowledge_base import KnowledgeBase
from ukplink.linking.candidates.generator import Candidates
from ukplink.linking.mentions.analysed import AnalysedText
from ukplink.util.caching import computed_once
from ukplink.util.compiled import Array
from ukplink.util.lists import owners_of


@dataclass(frozen=True)
class Batch:
    """Lists of candidates. A *row* is one candidate in one list.

    The first pass has a list for each name, and the second one for each mention to answer.
    """

    candidates: Candidates
    beliefs: Array  # by candidate: its probability, from the prior or else from the first pass
    mentions: Array  # by list
    offsets: Array  # list `l` has the rows `offsets[l]` to `offsets[l + 1]`
    rows: Array  # by row: its place in `candidates`

    @computed_once
    def analysed(self) -> AnalysedText:
        return self.candidates.analysed

    @computed_once
    def kb(self) -> KnowledgeBase:
        return self.analysed.kb

    @computed_once
    def lists(self) -> Array:
        """Each row's list. `entities`, `names`, `passages` and `titles` are by row too."""
        return owners_of(self.offsets)

    @computed_once
    def entities(self) -> Array:
        return self.candidates.entities[self.rows]

    @computed_once
    def names(self) -> Array:
        return self.candidates.names[self.rows]

    @computed_once
    def passages(self) -> Array:
        return self.analysed.passage_of_name[self.names]

    @computed_once
    def titles(self) -> Array:
        """Each row's entity among `candidates.titles`."""
        return self.candidates.titles.of_row[self.rows]

    @computed_once
    def support(self) -> Array:
        """By list: 1 if its name is known in some form, and less if it only matches loosely."""
        totals = self.candidates.name_totals(self.candidates.beliefs)
        return totals[self.analysed.name_of_mention[self.mentions]]

    @computed_once
    def popularity(self) -> Array:
        return self.kb.popularity(self.entities)

    @computed_once
    def context(self) -> ContextEntities:
        return choose_context_entities(self.candidates, self.beliefs)

    @computed_once
    def relatedness(self) -> Relatedness:
        return relate(
            self.kb, self.context, self.analysed.passage_of_name, self.names, self.entities
        )


def first_pass_batch(candidates: Candidates) -> Batch:
    rows = np.arange(len(candidates.entities))
    return Batch(
        candidates,
        candidates.beliefs,
        candidates.analysed.representatives,
        candidates.offsets,
        rows,
    )
