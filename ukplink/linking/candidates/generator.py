"""Gathers what every step proposes into one table of candidates for each name."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ukplink.errors import UkplinkError
from ukplink.linking.candidates.dictionaries import Dictionaries, Listing
from ukplink.linking.candidates.exact import Given
from ukplink.linking.candidates.memory import Memory
from ukplink.linking.candidates.registry import plugin_steps, step_classes
from ukplink.linking.candidates.step import CandidateStep, Proposals, Search
from ukplink.linking.candidates.titles import Titles
from ukplink.linking.mentions.analysed import AnalysedText
from ukplink.linking.mentions.completion import Completions
from ukplink.text.name_forms import name_forms
from ukplink.text.words import split_words
from ukplink.util.arrays import Ragged, offsets_of, places_of
from ukplink.util.caching import computed_once
from ukplink.util.compiled import Array
from ukplink.util.hashtable import factorize, positions_among
from ukplink.util.lists import owners_of, shares, sums_by

KEPT_PER_STEP = (15, 60)


@dataclass(frozen=True)
class Candidates:
    """A row for each candidate of each name; within a name, the best known come first."""

    analysed: AnalysedText
    offsets: Array  # by name
    entities: Array
    steps: Sequence[str]
    evidence: Array  # candidates by steps: the score that each step gave it
    pooled: Array  # those scores, added up by the steps' weights
    listing: Listing  # of the names as they are written
    completions: Completions
    memory: Memory | None = None

    @computed_once
    def name_forms(self) -> Ragged:
        return name_forms(self.analysed.surfaces, self.analysed.kb.language)

    @computed_once
    def names(self) -> Array:
        return owners_of(self.offsets)

    @computed_once
    def beliefs(self) -> Array:
        """The prior, pooled over dictionaries and steps. Weak evidence sums to less than one."""
        return shares(self.pooled, self.names, floor=0.5)

    @computed_once
    def titles(self) -> Titles:
        return Titles(self.analysed, self.names, self.entities)

    @computed_once
    def listed_rows(self) -> Array:
        """Each candidate's row of the listing, or -1."""
        listed = self.listing.owners << 32 | self.listing.entities
        return positions_among(listed, self._pairs)

    @computed_once
    def _pairs(self) -> Array:
        return self.names << 32 | self.entities

    @computed_once
    def longer_names(self) -> Array:
        """By name: its likeliest longer form in the document, or itself."""
        return self.completions.best(len(self.offsets) - 1)

    def rows_of(self, names: Array, entities: Array) -> Array:
        """The row of each pair, or -1."""
        return positions_among(self._pairs, names << 32 | entities)

    def step(self, name: str) -> Array:
        """The score that this step gave each candidate; 0 if it gave none, or did not run."""
        if name not in self.steps:
            return np.zeros(len(self.entities), np.float32)
        return self.evidence[:, self.steps.index(name)]

    def name_totals(self, values: Array) -> Array:
        return sums_by(self.names, values, len(self.offsets) - 1)


def _check(proposals: Proposals, step: str, analysed: AnalysedText) -> None:
    """Kernels trust these numbers, and a plug-in's may be wrong."""
    for numbers, stop in ((proposals[0], len(analysed.surfaces)), (proposals[1], len(analysed.kb))):
        if len(numbers) and not 0 <= numbers.min() <= numbers.max() < stop:
            raise UkplinkError(
                f"the step '{step}' proposed a name or an entity that does not exist"
            )


def respell(
    analysed: AnalysedText, steps: Mapping[str, CandidateStep]
) -> tuple[AnalysedText, dict[str, dict[int, str]]]:
    """The first step that changes a name has its way."""
    written, surfaces = analysed.surfaces, list(analysed.surfaces)
    respelled: dict[str, dict[int, str]] = {}
    for label, step in steps.items():
        for name, spelling in step.respell(analysed).items():
            if surfaces[name] == written[name] != spelling:
                surfaces[name], respelled.setdefault(label, {})[name] = spelling, written[name]
    if respelled:
        analysed = replace(analysed, surfaces=surfaces, name_words=split_words(surfaces))
    return analysed, respelled


def _merged(search: Search) -> tuple[Array, Array]:
    """Each `name << 32 | entity` that a step keeps, in order; and for each step, its scores."""
    analysed, steps = search.analysed, list(search.steps.values())
    active = [column for column, own in enumerate(search.proposed.values()) if len(own.names)]
    pieces = [search.proposed[steps[column].name] for column in active]
    names, entities, scores = Proposals.joined(*pieces)
    limits = analysed.allowances(*KEPT_PER_STEP)[None].repeat(len(active), 0)
    if analysed.given:  # the caller's lists are never cut
        limits[:, list(analysed.given)] = np.iinfo(np.int32).max
    for place, column in enumerate(active):
        if kept := steps[column].kept(search):
            limits[place] = kept
    places = np.arange(len(active)).repeat([len(own.names) for own in pieces])
    lists = places * len(analysed.surfaces) + names
    lists, entities, scores = Proposals(lists, entities, scores).best(limits.ravel())
    places, names = np.divmod(lists, max(len(analysed.surfaces), 1))
    columns, pairs = np.array(active, np.int64)[places], names << 32 | entities
    keep = search.dictionaries.is_visible(names, entities)
    if analysed.given:
        given = pairs[columns == list(search.steps).index(Given.name)]
        keep &= ~np.isin(names, list(analysed.given)) | np.isin(pairs, given)
    pairs, columns, scores = pairs[keep], columns[keep], scores[keep].astype(np.float32)
    firsts, codes = factorize(pairs)
    order = pairs[firsts].argsort()
    rows, evidence = np.empty_like(order), np.zeros((len(steps), len(order)), np.float32)
    rows[order] = np.arange(len(order))
    np.maximum.at(evidence.reshape(-1), columns * len(order) + rows[codes], scores)
    return pairs[firsts[order]], evidence


def generate(
    analysed: AnalysedText,
    steps: Collection[str] | None = None,
    without_dictionaries: Collection[str] = (),
    hidden: Array | None = None,
    memory: Memory | None = None,
    min_prior: float = 0,
) -> Candidates:
    """Runs these steps, or all, as far as the KB has their tables.

    `hidden` holds `document << 32 | entity` for entities that a document must not be offered.
    """
    count = len(analysed.surfaces)
    documents = analysed.mentions.documents[analysed.representatives]

    def is_visible(names: Array, entities: Array) -> Array:
        visible = ~analysed.kb.is_hidden(entities)
        return (
            visible
            if hidden is None
            else visible & ~np.isin(documents[names] << 32 | entities, hidden)
        )

    wanted, tables = set(step_classes() if steps is None else steps), set(analysed.kb.tables)
    chosen = {
        name: step()
        for name, step in step_classes().items()
        if name in wanted and tables.issuperset(step.tables)
    }
    plugins = plugin_steps()
    analysed, respelled = respell(analysed, chosen)
    dictionaries = Dictionaries(analysed.kb, without_dictionaries, is_visible)
    search = Search(analysed, dictionaries, chosen, memory, respelled)
    for name, step in chosen.items():
        search.proposed[name] = own = step.propose(search)
        if type(step) in plugins:
            _check(own, name, analysed)

    pairs, evidence = _merged(search)
    pooled = np.array([step.weight for step in chosen.values()], np.float32) @ evidence
    if min_prior and analysed.kb.has_anchors:
        # A step that sets its own number has chosen already, and so has the caller.
        is_kept = shares(pooled, pairs >> 32) >= min_prior
        for column, (name, step) in enumerate(chosen.items()):
            if len(search.proposed[name].names) and (
                step.survives_first_pass or step.kept(search) or name == Given.name
            ):
                is_kept |= evidence[column] > 0
        rows = places_of(is_kept)
        pairs, evidence, pooled = pairs[rows], evidence.take(rows, 1), pooled[rows]
    return Candidates(
        analysed,
        offsets_of(pairs >> 32, count),
        pairs & 0xFFFFFFFF,
        list(chosen),
        evidence.T,
        pooled,
        search.listing,
        search.completions,
        memory,
    )
