"""The groups by which an entity is judged where no anchors say what a name means."""

from collections.abc import Sequence

import numpy as np

from ukplink.features.batch import Batch
from ukplink.features.contest import Contest, listed, weightiest
from ukplink.features.context import ArticleContext, TitleContext
from ukplink.features.group import FeatureGroup
from ukplink.features.kernels.name_comparison import COLUMNS, SAME_BUT_BRACKETS, compare_names
from ukplink.kb.name_index import TABLE
from ukplink.linking.mentions.completion import KIND_NAMES, ends_in_lower_case
from ukplink.util.arrays import Rows, offsets_of, places_of, take
from ukplink.util.compiled import Array
from ukplink.util.hashtable import factorize
from ukplink.util.lists import best_rows, margins, shares, sums_by

_TIED = 0.03  # a difference in the cosine that says nothing
_INHERITED = 0.15  # the least share of a longer form's candidates that counts
_MAX_RELATED = 16  # of one candidate


def _compared(batch: Batch) -> dict[str, Array]:
    kb, analysed = batch.kb, batch.analysed
    matrix = np.empty((len(batch.rows), len(COLUMNS)), np.float32)
    segments = (
        np.zeros(len(matrix)) if kb.overlay is None else kb.overlay.rows_of(batch.entities) >= 0
    )
    for segment, index in enumerate(kb.name_indexes):
        rows = segments == segment
        matrix[rows] = compare_names(
            index,
            analysed.surfaces,
            batch.candidates.name_forms,
            batch.names[rows],
            batch.entities[rows],
        )
    return dict(zip(COLUMNS, np.ascontiguousarray(matrix.T), strict=True))


def _below_best(values: Array, batch: Batch) -> Array:
    return values[best_rows(values, batch.offsets)[batch.lists]] - values


class Match(FeatureGroup):
    """How the name compares with the entity's title and aliases: the cosine of their trigrams,
    how exactly they agree, how many there are, and for each side how much of its words, qualifier,
    legal form and numbers the other has. Among entities that match equally well, its lead in
    popularity, in in-links, and in the words that its text and qualifier share with the passage."""

    name = "match"
    tables = (TABLE, "graph", "articles", "vocabulary")
    by_default = False
    columns = (
        *COLUMNS, "ties", "is_tied", "popularity_lead", "inlink_lead", "inlinks", "overlap",
        "overlap_share", "lower_case", "as_written",
    )  # fmt: skip
    relative = (
        "cosine", "title_cosine", "mean_cosine", "covered_by_any", "exact", "title_exact",
        "name_covered", "entry_covered", "name_main_covered", "spelling", "names",
        "both_covered", "edits",
    )  # fmt: skip

    def compute(self, batch: Batch) -> Sequence[Array]:
        columns, lists = _compared(batch), batch.lists
        is_exact = columns["exact"] >= SAME_BUT_BRACKETS
        for step in KIND_NAMES:  # a short name ties among the namesakes of its longer form
            is_exact |= batch.candidates.step(step)[batch.rows] > _INHERITED
        is_tied = (
            _below_best(np.where(is_exact, 1, np.nan_to_num(columns["cosine"])), batch) < _TIED
        )
        inlinks = np.log1p(batch.kb.degree(batch.entities))

        def lead(values: Array) -> Array:
            return margins(np.where(is_tied, values, -np.inf), batch.offsets).clip(-30, 30)

        overlap = np.nan_to_num(ArticleContext(()).compute(batch)[1])
        overlap += TitleContext(()).compute(batch)[1] * is_exact  # the qualifier
        return [
            *columns.values(),
            sums_by(lists, is_tied, 0)[lists],
            is_tied,
            np.where(is_tied, lead(np.log1p(batch.kb.popularity(batch.entities))), np.nan),
            np.where(is_tied, lead(inlinks), np.nan),
            inlinks / np.log(len(batch.kb) + 1000),
            overlap,
            shares(overlap**2 * is_tied, lists),
            ends_in_lower_case(batch.analysed)[batch.names],
            batch.candidates.step("as_written")[batch.rows],
        ]

    def reason(self, contest: Contest) -> str | None:
        name, title, column = contest.surface, contest.title, contest.column
        if not contest.leads:
            return None
        if column in ("exact", "title_exact"):
            if contest.values[0] >= SAME_BUT_BRACKETS:
                return f"{name} is spelled like a name of {title}."
            return f"{name} is a name of {title} but for punctuation or a word such as “Inc”."
        if column.endswith(("cosine", "spelling")):
            closer = contest.versus(", more so than to any of ")
            return f"{name} is close in spelling to a name of {title}{closer}."
        if column.startswith("name_") and column.endswith("covered"):
            return f"A name of {title} has words of {name}{contest.versus(' that ', ' lacks')}."
        if column.startswith("overlap"):
            return f"The text shares words with what the KB says of {title}."
        if column.endswith("lead") and contest.rival:
            return f"{title} is better known than {contest.rival} in the KB."
        return None

    def doubt(self, contest: Contest) -> str | None:
        name, title, value = contest.surface, contest.title, contest.values[0]
        sentences = {
            "numbers_differ": (value > 0, f"{name} and {title} have different numbers."),
            "replaced": (value > 0, f"{name} and {title} each have a word that the other lacks."),
            "name_unmatched": (value > 0, f"{name} has a word that {title} lacks."),
            "cosine": (value < 0.8, f"{name} is only loosely like any name of {title}."),
            "ties": (value > 1, f"{value:.0f} entities match {name} equally well."),
        }
        holds, sentence = sentences.get(contest.column, (False, ""))
        return sentence if holds else None


def _hubs(batch: Batch) -> tuple[Array, Array, Array]:
    """Triples of a candidate that was kept, itself or an entity that it is related to, and how
    much it says to have that in common: more for a county than for a country."""
    kb, kept = batch.kb, places_of(batch.beliefs > 0)
    links = kb.outlinks(batch.candidates.entities[kept])
    ends = np.minimum(links.ends, links.starts + _MAX_RELATED)
    owners, places = Rows(links.starts, ends, links.values).positions()
    hubs = np.concatenate([batch.candidates.entities[kept], links.values[places] >> 1])
    weights = 1 - np.log1p(kb.degree(hubs)) / np.log(len(kb) + 1000)
    return np.concatenate([kept, kept[owners]]), hubs, weights


class Related(FeatureGroup):
    """Whether the passage's other names may mean the entity, one in its `related`, one that has it
    there, or one with the same: a town's state, a state's town, or another town in that state."""

    name = "related"
    tables = ("graph",)
    by_default = False
    second_pass = True
    columns = ("same", "parent", "next_parent", "child", "sibling", "possible_sibling", "all")
    relative = columns

    def compute(self, batch: Batch) -> Sequence[Array]:
        candidates, analysed = batch.candidates, batch.analysed
        rows, hubs, weights = _hubs(batch)
        names, is_itself = candidates.names[rows], hubs == candidates.entities[rows]
        beliefs = batch.beliefs[rows]
        of_name = factorize(names << 32 | hubs)[1]
        of_passage = factorize(analysed.passage_of_name[names] << 32 | hubs)[1]

        def of_others(values: Array) -> Array:
            totals = sums_by(of_passage, values, 0)[of_passage]
            return (totals - sums_by(of_name, values, 0)[of_name]).clip(0).round(6)

        def by_row(values: Array) -> Array:
            return sums_by(rows, values, len(candidates.entities))[batch.rows]

        named, shared = of_others(beliefs * is_itself), of_others(beliefs * ~is_itself)
        # Each other name counts once if it has any fair candidate there, however obscure.
        is_fair = ~is_itself & (candidates.step("dictionary")[rows] > 0)
        possible = of_others(is_fair / np.maximum(sums_by(of_name, is_fair, 0), 1)[of_name])
        sharp = weights**2 * ~is_itself
        parent, sibling = by_row(np.sqrt(named) * sharp), by_row(np.sqrt(shared) * sharp)
        possible = by_row(possible * sharp * weights**2)

        order = places_of(~is_itself)
        parents = Rows(
            *_bounds(offsets_of(rows[order], len(candidates.entities)), batch), hubs[order]
        )
        owners, places = parents.positions()
        following = analysed.neighbours(batch.mentions)[1]
        gaps = take(analysed.mentions.firsts, np.where(following < 0, -1, batch.mentions + 1), -1)
        following[gaps - analysed.mentions.stops[batch.mentions] > 1] = -1
        found = candidates.rows_of(following[batch.lists[owners]], parents.values[places])
        next_parent = sums_by(owners, take(batch.beliefs, found, 0), len(batch.rows))
        child = by_row(shared * is_itself)
        return [
            by_row(named * is_itself), parent, next_parent, child, sibling, possible,
            parent + sibling + possible + np.sqrt(child) / 4,
        ]  # fmt: skip

    def reason(self, contest: Contest) -> str | None:
        if not contest.leads or contest.column == "same":
            return None
        rows, hubs, weights = _hubs(contest.batch)
        own = places_of(rows == contest.candidates[0])
        own = own[~np.isin(hubs[own], hubs[np.isin(rows, contest.candidates[1:])])]
        others = np.isin(rows, contest.passage_candidates)
        support = (hubs[own, None] == hubs[others]) @ contest.batch.beliefs[rows[others]]
        if not len(chosen := own[weightiest(support * weights[own])]):
            return None
        titles = listed(contest.batch.kb.strings("title", hubs[chosen]))
        return f"Like {contest.title}, other names in the text may have to do with {titles}."


def _bounds(offsets: Array, batch: Batch) -> tuple[Array, Array]:
    return offsets[batch.rows], offsets[batch.rows + 1]
