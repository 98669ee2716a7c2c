from collections.abc import Sequence

import numpy as np

from ukplink.features.batch import Batch
from ukplink.features.contest import Contest, listed, weightiest
from ukplink.features.group import FeatureGroup
from ukplink.features.kernels.relatedness import FACT, LINKED_FROM, LINKS_TO
from ukplink.util.arrays import expand_ranges, take
from ukplink.util.compiled import Array
from ukplink.util.hashtable import factorize
from ukplink.util.lists import sizes_of, sums_by

_LIKELY = 0.5  # from this probability on, the text is said to name a context entity


def _context_titles(contest: Contest, places: Array) -> list[str]:
    context = contest.batch.context
    return contest.batch.kb.strings(
        "title", context.entities[context.offsets[contest.passage] + places]
    )


def related_reason(contest: Contest, direction: int = 0) -> str | None:
    """Names the context entities that add most to the candidate's lead.

    They count by NGD, or by their links with it that have a bit of `direction`.
    """
    batch, related = contest.batch, contest.batch.relatedness
    own_place, beliefs = related.own_places[contest.rows[0]], related.beliefs[contest.name]
    if contest.column == "elsewhere":
        others = contest.passage_candidates
        others = others[batch.candidates.entities[others] == contest.entities[0]]
        if not (contest.leads and len(others)) or batch.beliefs[others].max() < 0.1:
            return None
        best = others[batch.beliefs[others].argmax()]
        verb = "seems to" if batch.beliefs[best] >= _LIKELY else "may"
        name = contest.spelled(batch.candidates.names[best])
        return f"Elsewhere in the text, {name} {verb} mean {contest.title} too."
    links = related.links[contest.rows]
    gains = beliefs * contest.lead(
        links & direction > 0 if direction else related.ngd[contest.rows]
    )
    places = weightiest(gains * (np.arange(len(gains)) != own_place) * (beliefs >= 0.1))
    if not len(places):
        return None
    if (likely := beliefs[places] >= _LIKELY).any():
        places = places[likely]
    several, shared_links = len(places) > 1, np.bitwise_and.reduce(links[0, places])
    opening = "The text also names" if likely.any() else "The text may also name"
    if direction & shared_links & LINKED_FROM:
        relation = f"which {'link' if several else 'links'} to {contest.title}"
    elif direction & shared_links & LINKS_TO:
        relation = f"to which {contest.title} links"
    elif direction:
        relation = f"which {'are' if several else 'is'} linked with {contest.title}"
    else:
        relation = (
            f"which {'appear' if several else 'appears'} on the same pages as {contest.title}"
        )
    return f"{opening} {listed(_context_titles(contest, places))}, {relation}."


def unrelated_doubt(contest: Contest) -> str | None:
    related, row = contest.batch.relatedness, contest.rows[0]
    likely = related.beliefs[contest.name] >= _LIKELY
    if not likely.any() or (likely & (related.shared[row] + related.links[row] > 0)).any():
        return None
    return f"No link was found between {contest.title} and the text's other likely entities."


class Coherence(FeatureGroup):
    """Vinculum's NGD, relational evidence and their average, over the first pass's winners; and
    NGD and direct links with the context entities, weighted by their probabilities."""

    name = "coherence"
    tables = ("graph",)
    columns = (
        "ngd",
        "relational",
        "both",
        "mean",
        "sum",
        "best",
        "links_to",
        "linked_from",
        "elsewhere",
    )
    relative = ("mean", "sum", "best")
    second_pass = True

    def compute(self, batch: Batch) -> Sequence[Array]:
        related = batch.relatedness
        ngd = related.over_winners(related.ngd)
        relational = related.over_winners(related.links & FACT > 0)
        return [
            ngd,
            relational,
            (ngd + relational) / 2,
            *related.over_context(related.ngd),
            related.over_context(related.links & LINKS_TO > 0)[1],
            related.over_context(related.links & LINKED_FROM > 0)[1],
            related.elsewhere,
        ]

    def reason(self, contest: Contest) -> str | None:
        by_link = {"relational": FACT, "links_to": LINKS_TO, "linked_from": LINKED_FROM}
        direction = by_link.get(contest.column, 0)
        reason = related_reason(contest, direction)
        return reason or (related_reason(contest, FACT) if contest.column == "both" else None)

    def doubt(self, contest: Contest) -> str | None:
        return unrelated_doubt(contest)


class Neighbours(FeatureGroup):
    """For lists and tables: NGD with the winners just before and after the mention, and how many
    other names have likely titles with the same added words, such as "national cricket team"."""

    name = "neighbours"
    tables = ("graph", "vocabulary")
    columns = ("previous", "next", "pattern")
    relative = ("previous", "next", "pattern")
    second_pass = True

    def compute(self, batch: Batch) -> Sequence[Array]:
        def ngd_with(names: Array) -> Array:
            context = take(batch.context.winner_of_name, names, -1)[batch.lists]
            return np.where(
                context >= 0, batch.relatedness.ngd[np.arange(len(context)), context], np.nan
            )

        previous, following = batch.analysed.neighbours(batch.mentions)
        return [ngd_with(previous), ngd_with(following), _title_patterns(batch)]

    def reason(self, contest: Contest) -> str | None:
        if not contest.leads:
            return None
        batch, candidates = contest.batch, contest.batch.candidates
        if contest.column == "pattern":
            offsets, words = candidates.titles.extra_words
            others, terms = contest.passage_candidates, candidates.titles.terms.terms
            rows, places = expand_ranges(offsets[others], offsets[others + 1])
            own = words[offsets[contest.candidates[0]] : offsets[contest.candidates[0] + 1]]
            support = (terms[own, None] == terms[words[places]]) @ batch.beliefs[others[rows]]
            if not len(shared := np.sort(own[weightiest(support * (support >= _LIKELY))])):
                return None
            return (
                f"Other names in the text seem to mean entities that, like {contest.title}, have "
                f"{contest.title_words(shared)} in their titles."
            )
        side = ("previous", "next").index(contest.column)
        name = batch.analysed.neighbours(batch.mentions[batch.lists[contest.rows[:1]]])[side]
        (title,) = _context_titles(contest, batch.context.winner_of_name[name])
        if title == contest.title:
            return None
        return (
            f"The name {('before', 'after')[side]} it may mean "
            f"{title}, which appears on the same pages as {contest.title}."
        )


def _title_patterns(batch: Batch) -> Array:
    candidates, passages = batch.candidates, batch.analysed.passage_of_name
    offsets, words = candidates.titles.extra_words
    rows, _ = expand_ranges(offsets[:-1], offsets[1:])
    terms, names = candidates.titles.terms.terms[words], candidates.names[rows]

    def belief_in_word(owners: Array) -> Array:
        firsts, codes = factorize(owners << 32 | terms)
        return sums_by(codes, batch.beliefs[rows], len(firsts))[codes]

    support = belief_in_word(passages[names]) - belief_in_word(names)
    sizes = sizes_of(offsets)
    means = sums_by(rows, np.log1p(np.maximum(support, 0)), len(sizes)) / np.maximum(sizes, 1)
    return means[batch.rows]
