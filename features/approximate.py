from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from ukplink.features.batch import Batch
from ukplink.features.contest import Contest
from ukplink.features.group import FeatureGroup
from ukplink.features.origin import origin_reason
from ukplink.linking.candidates.similar import POWER
from ukplink.util.arrays import places_of
from ukplink.util.compiled import Array

_MAX_EDITS = 4


class Approximate(FeatureGroup):
    """For an entity that a misspelling may stand for: the cosine of their trigrams, how many edits
    lead to its title, and how well known it is. Also its prior for a name that was replaced."""

    name = "approximate"
    tables = ("entities", "graph")
    columns = ("cosine", "edits", "popularity", "as_written")
    relative = ("cosine",)

    def compute(self, batch: Batch) -> Sequence[Array]:
        candidates, kb = batch.candidates, batch.kb
        cosines = candidates.step("similar")[batch.rows] ** (1 / POWER)
        rows = places_of((cosines > 0) | (candidates.step("did_you_mean")[batch.rows] > 0))
        edits, popularity = np.full((2, len(cosines)), np.nan)
        if len(rows):
            words, names = batch.analysed.name_words, batch.names[rows]
            titles, own = candidates.titles, batch.titles[rows]
            edits[rows] = cpdist(
                words.spellings(words.offsets[names], words.offsets[names + 1]),
                titles.words.spellings(titles.words.offsets[own], titles.name_stops[own]),
                scorer=OSA.distance,
                score_cutoff=_MAX_EDITS,
            )
            popularity[rows] = kb.fame(kb.popularity(batch.entities[rows]))
        return [cosines, edits, popularity, candidates.step("as_written")[batch.rows]]

    def reason(self, contest: Contest) -> str | None:
        is_loose = contest.column != "as_written"
        return origin_reason(contest, ["similar", "did_you_mean"] if is_loose else ["as_written"])
