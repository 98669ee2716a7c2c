from collections.abc import Sequence

import numpy as np

from ukplink.features.batch import Batch
from ukplink.features.contest import Contest, percent
from ukplink.features.group import FeatureGroup
from ukplink.features.origin import origin_reason
from ukplink.kb import schema
from ukplink.util.arrays import take
from ukplink.util.compiled import Array
from ukplink.util.lists import sizes_of

_FROM_LINKS = 1 << schema.TEXT_LINK | 1 << schema.OTHER_LINK | 1 << schema.COUNTED
_ENOUGH_LINKS = 10  # titles and redirects count too, so a share of fewer is no share of links
_LISTED_AS = {
    schema.TITLE: "{name} matches the title {title}.",
    schema.REDIRECT: "The KB has {name} as another name of {title}.",
    schema.ALIAS: "The KB has {name} as another name of {title}.",
    schema.BARE_TITLE: "{name} is a name of {title} without its qualifier.",
    schema.LISTED: "A disambiguation page lists {title} under {name}.",
}

_SOURCE_OF_KIND = {
    schema.TITLE: 4,
    schema.REDIRECT: 3,
    schema.ALIAS: 3,
    schema.BARE_TITLE: 2,
    schema.LISTED: 2,
}
# By an entry's flags: the best source that its name has. Any other is 1.
_SOURCES = np.max(
    [
        np.maximum(1, (np.arange(1 << schema.SHAPE_BITS) >> k & 1) * s)
        for k, s in _SOURCE_OF_KIND.items()
    ],
    0,
)


class Prior(FeatureGroup):
    """How often the name stands for the entity, in each dictionary and pooled; how well known
    both are; and whether the name is its title, a redirect or an anchor."""

    name = "prior"
    tables = ("dictionaries", "graph")
    columns = (
        "pooled",
        "belief",
        "count",
        "name_count",
        "popularity",
        "source",
        "same_case",
        "lower_case",
        "rivals",
        "of_entity",
    )
    relative = ("belief", "popularity")

    def column_names(self) -> Sequence[str]:
        return [*self.columns, *(f"in_{label}" for label in self.dictionaries)]

    def compute(self, batch: Batch) -> Sequence[Array]:
        kb, candidates = batch.kb, batch.candidates
        listing, listed = candidates.listing, candidates.listed_rows[batch.rows]
        names = len(batch.analysed.surfaces)
        pooled, flags = take(listing.pooled, listed, 0), take(listing.flags, listed, 0)
        counts, own = np.add.reduce(listing.own_totals), take(listing.counts, listed, 0)
        source = _SOURCES[flags & len(_SOURCES) - 1] * (listed >= 0)
        words = batch.analysed.name_words
        shapes = take(
            words.shapes, np.where(sizes_of(words.offsets) > 0, words.offsets[:-1], -1), 0
        )
        seen_shapes = flags >> schema.SHAPE_BITS
        same_case = np.where(seen_shapes > 0, seen_shapes >> shapes[batch.names] & 1, np.nan)

        def prior_in(label: str) -> Array:
            if label not in kb.dictionaries:  # the model came from another KB
                return np.where(counts[batch.names] > 0, pooled, np.nan)
            number = kb.dictionaries.index(label)
            totals = listing.own_totals[number]
            totals = np.where(totals > 0, totals, np.nan)
            return take(listing.own_counts[number], listed, 0) / totals[batch.names]

        return [
            pooled,
            candidates.beliefs[batch.rows],
            np.where(listed >= 0, kb.fame(own), 0),
            np.where(counts > 0, kb.fame(counts), 0)[batch.names],
            kb.fame(batch.popularity),
            source,
            same_case,
            kb.column("lower_share", batch.entities),
            np.bincount(listing.owners, minlength=names)[batch.names],
            own / (batch.popularity + 1),
            *map(prior_in, self.dictionaries),
        ]

    def reason(self, contest: Contest) -> str | None:
        if contest.column == "popularity" and contest.leads:
            if contest.rival:
                return f"{contest.title} is better known than {contest.rival} in the KB."
            return f"{contest.title} is well known in the KB." if contest.values[0] > 0.5 else None
        candidates = contest.batch.candidates
        if contest.column == "belief" and contest.leads:
            pooled, by_name = (
                contest.lead(values[contest.candidates])
                for values in (candidates.pooled, candidates.step("dictionary"))
            )
            if by_name < pooled / 2:  # most of the lead is from other steps
                return origin_reason(contest, [s for s in candidates.steps if s != "dictionary"])
        shares, flags, are_links = _listed(contest)
        name, title = contest.surface, contest.title
        is_ahead = contest.lead(shares) > 0
        if are_links and is_ahead and contest.column != "source":
            rest = f" in {percent(shares[-1])}" if shares[-1] else " in none"
            rest = contest.versus(", and ", rest)
            return f"{name} means {title} in {percent(shares[0])} of links{rest}."
        for kind, sentence in _LISTED_AS.items():
            if contest.lead(flags >> kind & 1) > 0:
                return sentence.format(name=name, title=title)
        if is_ahead and contest.rival:
            return (
                f"The KB has {name} more often as a name of {title} than of {contest.rival}."
                if shares[1]
                else f"The KB has {name} as a name of {title}, and not of {contest.rival}."
            )
        return f"The KB has {name} as a name of {title}." if is_ahead else None

    def doubt(self, contest: Contest) -> str | None:
        (share,), _, are_links = _listed(contest)
        name, title, batch = contest.surface, contest.title, contest.batch
        if contest.name not in batch.candidates.listing.owners:
            return f"No entity in the KB has the exact name {name}."
        if not share:
            return f"The KB does not have {name} as a name of {title}."
        if are_links and share < 0.3:
            return f"{name} means {title} in only {percent(share)} of links."
        if batch.kb.popularity(contest.entities)[0] < _ENOUGH_LINKS and batch.kb.counts["edges"]:
            return f"{title} is little known in the KB."
        return None


def _listed(contest: Contest) -> tuple[Array, Array, bool]:
    """Each side's pooled prior and flags, and whether that prior is a share of links."""
    candidates = contest.batch.candidates
    listing, rows = candidates.listing, candidates.listed_rows[contest.candidates]
    flags = take(listing.flags, rows, 0)
    total = listing.counts[
        slice(*np.searchsorted(listing.owners, [contest.name, contest.name + 1]))
    ].sum()
    are_links = bool(flags[0] & _FROM_LINKS and total >= _ENOUGH_LINKS)
    return take(listing.pooled, rows, 0), flags, are_links
