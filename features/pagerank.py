from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from ukplink.features.batch import Batch
from ukplink.features.contest import Contest
from ukplink.features.group import FeatureGroup
from ukplink.features.kernels.forward_push import FINE_TOLERANCE, personalized_pagerank
from ukplink.util.arrays import offsets_of, places_of
from ukplink.util.compiled import Array
from ukplink.util.lists import shares


def _ranks(batch: Batch, weighted: bool) -> tuple[Array, Array]:
    """By row: the rank, and the part of it that came from the row's own name if `weighted`."""
    candidates, analysed = batch.candidates, batch.analysed
    kept = places_of(batch.beliefs > 0)
    names, entities = candidates.names[kept], candidates.entities[kept]
    passages = analysed.passage_of_name[names]
    ranks, own = personalized_pagerank(
        *batch.kb.reciprocal_graph(),
        offsets_of(passages, len(analysed.passages.firsts)),
        names if weighted else passages,
        entities,
        shares(candidates.beliefs[kept] if weighted else np.ones(len(kept)), passages),
        None if weighted else FINE_TOLERANCE,
    )
    # Mass is scaled so that a name brings one unit, however many the passage has.
    scale = np.bincount(analysed.passage_of_name)[batch.passages]
    rows = kept.searchsorted(batch.rows)
    return ranks[rows] * scale, own[rows] * scale


class PageRank(FeatureGroup):
    """Personalized PageRank on the reciprocal graph, teleporting to all names' candidates by
    their prior; and the mass that arrives from the other names alone."""

    name = "pagerank"
    tables = ("graph",)
    columns: ClassVar[tuple[str, ...]] = ("weighted", "from_others")
    relative: ClassVar[tuple[str, ...]] = ("from_others",)
    second_pass = True

    def compute(self, batch: Batch) -> Sequence[Array]:
        ranks, own = _ranks(batch, weighted=True)
        return [ranks, np.maximum(ranks - own, 0)]

    def reason(self, contest: Contest) -> str | None:
        if not (contest.leads and contest.rival and len(contest.passage_candidates)):
            return None
        return (
            f"In the KB's graph of links, {contest.title} is more central among the text's "
            f"candidates than {contest.rival}."
        )


class EvenPageRank(PageRank):
    """The same, teleporting to all candidates evenly."""

    columns = ("unweighted",)
    relative = ()
    by_default = False

    @classmethod
    def label(cls) -> str:
        return "pagerank, evenly"

    def compute(self, batch: Batch) -> Sequence[Array]:
        return _ranks(batch, weighted=False)[:1]
