"""The base of all candidate steps, and what a step is given."""

from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import numpy as np

from ukplink.kb.name_index import TABLE as NAME_INDEX
from ukplink.kb.schema import HAS_PAGE
from ukplink.kb.segment import Segment
from ukplink.linking.candidates.dictionaries import Dictionaries, Listing
from ukplink.linking.candidates.memory import Memory
from ukplink.linking.mentions.analysed import AnalysedText
from ukplink.linking.mentions.completion import (
    KIND_NAMES,
    Completions,
    complete,
    ends_in_lower_case,
)
from ukplink.util.arrays import NO_NUMBERS, offsets_of, places_of, shifted
from ukplink.util.caching import computed_once
from ukplink.util.compiled import Array
from ukplink.util.lists import ranks, sums_by

WELL_KNOWN = 10  # links


class Proposals(NamedTuple):
    """Pairs of a name and an entity, each with how likely its step finds it, from 0 to 1."""

    names: Array  # positions in `analysed.surfaces`
    entities: Array
    scores: Array

    @classmethod
    def joined(cls, *pieces: "Proposals") -> "Proposals":
        """All of these in one; without any, it is empty."""
        return cls(*map(np.concatenate, zip(_NONE, *pieces, strict=True))) if pieces else _NONE

    def select(self, rows: Array) -> "Proposals":
        return Proposals(self.names[rows], self.entities[rows], self.scores[rows])

    def distinct(self) -> "Proposals":
        """Each pair once, with its highest score, in order of name and entity."""
        pairs = self.names << 32 | self.entities
        order = np.lexsort((-self.scores, pairs))
        return self.select(order[pairs[order] != shifted(pairs[order], -1, -1)])

    def best(self, limits: Array) -> "Proposals":
        """At most `limits[name]` for each name, in order of name."""
        order = self.names.argsort(kind="stable")
        places = ranks(self.scores[order], offsets_of(self.names, len(limits)), limits)
        return self.select(order[places < limits[self.names[order]]])


_NONE = Proposals(NO_NUMBERS, NO_NUMBERS, np.zeros(0))


@dataclass
class Search:
    """The search for a batch's candidates. Steps run in turn, and see what earlier ones found."""

    analysed: AnalysedText
    dictionaries: Dictionaries
    steps: dict[str, "CandidateStep"]  # all that take part
    memory: Memory | None = None
    # By step: each name that it has replaced in `analysed`, and how that was written.
    respelled: dict[str, dict[int, str]] = field(default_factory=dict)
    proposed: dict[str, Proposals] = field(default_factory=dict)  # by step

    @computed_once
    def listing(self) -> Listing:
        """What the dictionaries have for the names as they are written."""
        keys = self.analysed.name_keys
        return self.dictionaries.look_up(np.arange(len(keys)), keys)

    @computed_once
    def is_known(self) -> Array:
        """By name: whether a dictionary has it, in any spelling that has been tried so far.

        A name that leads only to rare red links does not count, since it may be a misspelling.
        """
        listing = self.listing
        has_page = self.analysed.kb.column("flags", listing.entities) & HAS_PAGE > 0
        counts = np.where(has_page, WELL_KNOWN, listing.counts)
        return sums_by(listing.owners, counts, len(self.analysed.surfaces)) >= WELL_KNOWN

    @computed_once
    def simplest(self) -> list[str]:
        """By name: its spelling once the steps so far have taken parts off it."""
        return list(self.analysed.surfaces)

    @computed_once
    def failed_spellings(self) -> list[tuple[int, str]]:
        """Each name and spelling of it that has been looked up in vain."""
        return [(n, self.analysed.surfaces[n]) for n in places_of(~self.is_known).tolist()]

    @computed_once
    def completions(self) -> Completions:
        kinds = places_of(np.array([name in self.steps for name in KIND_NAMES]))
        analysed, pairs = self.analysed, complete(self.analysed, kinds)
        if analysed.kb.has_anchors or NAME_INDEX not in analysed.kb.tables:
            return pairs
        # In a list of terms, "cancer" is not short for the "skin cancer" before it.
        return Completions._make(
            column[~ends_in_lower_case(analysed)[pairs.shorts]] for column in pairs
        )

    def current(self, found: Proposals, segment: Segment) -> Proposals:
        """Of what a segment's own index gave, all that is neither hidden nor out of date."""
        kb, kept = self.analysed.kb, self.dictionaries.is_visible(found.names, found.entities)
        if kb.overlay is not None and segment is kb.base:
            kept &= kb.overlay.rows_of(found.entities) < 0
        return found.select(kept)

    def listed(self, is_wanted: Array) -> Proposals:
        """The listing's entities for the names that the mask holds for."""
        listing = self.listing
        rows = places_of(is_wanted[listing.owners])
        return Proposals(listing.owners[rows], listing.entities[rows], listing.pooled[rows])

    def look_up(self, names: Array, keys: Array) -> Proposals:
        """The dictionaries' entities for these name keys, as candidates of `names`."""
        listing = self.dictionaries.look_up(names, keys)
        return Proposals(names[listing.owners], listing.entities, listing.pooled)


class CandidateStep:
    """One way in which an entity becomes a candidate. Its docstring is its entry in the manual.

    A package offers a subclass under the entry point `ukplink.candidates`.
    """

    name: ClassVar[str]
    # How much its scores count in `prior.belief`, where the dictionaries count 1.
    weight: ClassVar[float] = 0.1
    tables: ClassVar[tuple[str, ...]] = ("dictionaries",)  # those of the KB that it reads
    # Whether a name hands these candidates on to its shorter forms in the document.
    is_inherited: ClassVar[bool] = True
    # Whether its candidates are never pruned, since the first pass may not know their worth.
    survives_first_pass: ClassVar[bool] = False

    def respell(self, analysed: AnalysedText) -> dict[int, str]:
        """New spellings for some names. They replace the old ones before any step proposes."""
        return {}

    def kept(self, search: Search) -> int | None:
        """How many proposals are kept for a name. By default 15 to 60, as the passage allows."""
        return None

    def propose(self, search: Search) -> Proposals:
        raise NotImplementedError
