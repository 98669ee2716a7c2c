from collections.abc import Sequence

import numpy as np

from ukplink.features.batch import Batch
from ukplink.features.contest import Contest
from ukplink.features.group import FeatureGroup
from ukplink.text.word_lists import IS_ARTICLE
from ukplink.text.words import SPACE
from ukplink.util.arrays import known_or, shifted, take
from ukplink.util.compiled import Array
from ukplink.util.lists import shares

_USUAL_SHARE = 0.25  # of an entity without links in running text


class Determiner(FeatureGroup):
    """Whether the name follows an article as often as the entity's links do, which tells "the
    Amazon" from "Amazon"; and the prior weighted by that."""

    name = "determiner"
    tables = ("determiners",)
    columns = ("of_entity", "fit", "prior")
    relative = ("fit", "prior")

    def compute(self, batch: Batch) -> Sequence[Array]:
        analysed = batch.analysed
        words, firsts, names = analysed.words, analysed.mentions.firsts, analysed.name_of_mention
        is_article = analysed.kinds & IS_ARTICLE > 0
        has_article = is_article | (shifted(is_article, -1) & (words.gaps == SPACE))
        follows = take(has_article, np.where(analysed.mentions.stops > firsts, firsts, -1), False)
        of_name = (np.bincount(names, follows) / np.bincount(names))[batch.names]
        of_entity = batch.kb.column("determiners", batch.entities)
        expected = np.minimum(np.maximum(known_or(of_entity, _USUAL_SHARE), 0.03), 0.9)
        fit = of_name * expected + (1 - of_name) * (1 - expected)
        return [of_entity, fit, shares(batch.candidates.beliefs[batch.rows] * fit, batch.lists)]

    def reason(self, contest: Contest) -> str | None:
        if contest.column == "fit" and contest.leads and contest.rival:
            return (
                f"Whether the name has an article here is more like the links to {contest.title} "
                f"than those to {contest.rival}."
            )
        return None
