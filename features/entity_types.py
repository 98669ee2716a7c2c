from collections.abc import Sequence

import numpy as np

from ukplink.features.batch import Batch
from ukplink.features.contest import Contest
from ukplink.features.group import FeatureGroup
from ukplink.features.type_reasons import around_reason, name_doubt, name_reason
from ukplink.kb.schema import COARSE_TYPES, FINE_TYPE_NAMES
from ukplink.kb.type_model import TO_COARSE
from ukplink.kb.vectors import row_dots
from ukplink.util.arrays import take
from ukplink.util.compiled import Array
from ukplink.util.lists import row_sums_by, shares

_COARSE = tuple(name.lower() for name in COARSE_TYPES)
# The fine types that one name most often stands for side by side.
_TELLING = ("athlete", "team", "company", "country", "settlement", "competition", "culture", "work")
_TELLING_COLUMNS = np.array([FINE_TYPE_NAMES.index(name) for name in _TELLING])
_TEAM = FINE_TYPE_NAMES.index("team")
_NEARBY = np.array([-3, -2, -1, 1, 2, 3])


def renormalised(
    priors: Array, lists: Array, entity_types: Array, of_row: Array, mention_types: Array
) -> Array:
    """Ling et al.'s p(c|m,s) = sum over t of p(c|m,t) p(t|m,s), with soft entity types.

    A type that next to no candidate has is skipped, and the prior stays if all are.
    """
    totals = row_sums_by(lists, priors, entity_types, of_row, len(mention_types))
    floor = 0.05 * totals.sum(1, keepdims=True) + 1e-9
    return shares(
        priors
        * (row_dots(entity_types, of_row, mention_types / np.maximum(totals, floor), lists) + 1e-4),
        lists,
    )


class Types(FeatureGroup):
    """The entity's type, the name's predicted type, their agreement, and the prior renormalised
    by coarse and by fine types."""

    name = "types"
    tables = ("types",)
    columns = (
        "fine_prior", "coarse_prior", "fine_match", "coarse_match",
        *(f"entity_{name}" for name in _COARSE + _TELLING),
        *(f"name_{name}" for name in _COARSE),
    )  # fmt: skip
    relative = ("fine_prior",)

    def compute(self, batch: Batch) -> Sequence[Array]:
        fine, name_fine = batch.candidates.titles.types, batch.analysed.name_types
        coarse, name_coarse = fine @ TO_COARSE, name_fine @ TO_COARSE
        priors = batch.candidates.beliefs[batch.rows]
        return [
            renormalised(priors, batch.names, fine, batch.titles, name_fine),
            renormalised(priors, batch.names, coarse, batch.titles, name_coarse),
            row_dots(fine, batch.titles, name_fine, batch.names),
            row_dots(coarse, batch.titles, name_coarse, batch.names),
            *np.concatenate([coarse.T, fine.T[_TELLING_COLUMNS]]).take(batch.titles, 1),
            *name_coarse.T.take(batch.names, 1),
        ]

    def reason(self, contest: Contest) -> str | None:
        return name_reason(contest)

    def doubt(self, contest: Contest) -> str | None:
        return name_doubt(contest)


def _nearby(batch: Batch, likely: Array) -> Array:
    """For each list, the likely types of the other names that stand close to its mention."""
    analysed = batch.analysed
    own, others = batch.mentions.repeat(len(_NEARBY)), (batch.mentions[:, None] + _NEARBY).ravel()
    others = np.where((others >= 0) & (others < len(analysed.name_of_mention)), others, own)
    names, passages, firsts = (
        analysed.name_of_mention,
        analysed.passages.of_mention,
        analysed.mentions.firsts,
    )
    weights = (passages[others] == passages[own]) & (names[others] != names[own])
    weights = weights / (1 + np.abs(firsts[others] - firsts[own]) / 4)
    lists = np.arange(len(batch.mentions)).repeat(len(_NEARBY))
    return row_sums_by(
        lists, shares(weights, lists, floor=0.3), likely, names[others], len(batch.mentions)
    )


class TypesAround(FeatureGroup):
    """How the entity's type fits this mention's neighbouring words, the
    mentions before and after it, and the passage's other names."""

    name = "types"
    tables = ("types",)
    columns = (
        "sentence_match",
        "passage_match",
        "previous_match",
        "next_match",
        *(f"passage_{name}" for name in _TELLING[:4]),
        "previous_person",
        "sentence_team",
        "sentence_place",
        "nearby_match",
        "nearby_team",
        "name_team",
    )
    relative = ("sentence_match", "passage_match", "nearby_match")
    second_pass = True

    def compute(self, batch: Batch) -> Sequence[Array]:
        analysed, candidates = batch.analysed, batch.candidates
        fine, count, passages = (
            candidates.titles.types,
            len(analysed.surfaces),
            analysed.passage_of_name,
        )
        likely = row_sums_by(candidates.names, batch.beliefs, fine, candidates.titles.of_row, count)
        likely += np.maximum(0, 1 - likely.sum(1, keepdims=True)) * analysed.name_types
        everyone = row_sums_by(
            passages, np.ones(count), likely, np.arange(count), len(analysed.passages.firsts)
        )
        others = everyone[passages] - likely
        others /= others.sum(1, keepdims=True) + 1
        previous, following = (names[batch.lists] for names in analysed.neighbours(batch.mentions))

        sentence = analysed.sentence_types(batch.mentions)
        nearby = _nearby(batch, likely)

        def match(names: Array) -> Array:
            return np.where(
                names >= 0, row_dots(fine, batch.titles, likely, np.maximum(names, 0)), np.nan
            )

        return [
            row_dots(fine, batch.titles, sentence, batch.lists),
            row_dots(fine, batch.titles, others, batch.names),
            match(previous),
            match(following),
            *others[:, _TELLING_COLUMNS[:4]].T.take(batch.names, 1),
            take(likely @ TO_COARSE[:, 0], previous, np.nan),
            sentence[batch.lists, _TEAM],
            (sentence @ TO_COARSE[:, COARSE_TYPES.index("LOC")])[batch.lists],
            row_dots(fine, batch.titles, nearby, batch.lists),
            nearby[batch.lists, _TEAM],
            likely[batch.names, _TEAM],
        ]

    def reason(self, contest: Contest) -> str | None:
        return around_reason(contest)
