from collections.abc import Sequence

import numpy as np

from ukplink.features.batch import Batch
from ukplink.features.contest import Contest, quoted
from ukplink.features.group import FeatureGroup
from ukplink.linking.candidates.registry import plugin_steps, step_classes
from ukplink.linking.mentions.completion import KIND_NAMES
from ukplink.util.arrays import take
from ukplink.util.compiled import Array
from ukplink.util.lists import sums_by

# How each candidate step came upon an entity.
_ORIGINS = {
    "parentheses": "Without its brackets, {name} is a name of {title}.",
    "article": "Without its article, {name} is a name of {title}.",
    "affixes": "Without a possessive or a word such as “Mr” or “Inc”, {name} is a name of {title}.",
    "did_you_mean": "{name} is one letter away from a name of {title}.",
    "similar": "{name} is spelled much like a name of {title}.",
    "remembered": "Your labels have {name}, or a name like it, as {title}.",
    "as_written": "Before it was spelled out as {name}, this was a name of {title}.",
    "name_words": "{title} stands high among the titles that have the words of {name}.",
    "initials": "{name} may be the initials of {title}.",
    "parts": "A part of {name} matches {title}.",
    "state": "After a comma, {name} is short for {title}.",
    "demonym": "{name} is a word for the people or things of {title}.",
    "comma": "Together with the name after its comma, {name} is a name of {title}.",
}
_SHORT_FOR = "{name} may be short for {longer} in this text, which points to {title}."


def origin_reason(contest: Contest, steps: Sequence[str]) -> str | None:
    """The sentence of the step among these that puts the candidate furthest ahead."""
    candidates, classes = contest.batch.candidates, step_classes()
    leads = {
        step: contest.lead(candidates.step(step)[contest.candidates]) * classes[step].weight
        for step in steps
        if step in candidates.steps
    }
    step = max(leads, key=lambda step: leads[step], default=None)
    if step is None or leads[step] <= 0:
        return None
    if step in KIND_NAMES:
        return _longer_form_reason(contest, KIND_NAMES.index(step))
    sentence = _ORIGINS.get(step, "The step {step} proposes {title} for {name}.")
    return sentence.format(name=contest.surface, title=contest.title, step=quoted(step))


def _longer_form_reason(contest: Contest, kind: int) -> str | None:
    """Names the longer form that handed the candidate on."""
    candidates, pairs = contest.batch.candidates, contest.batch.candidates.completions
    own = np.arange(*np.searchsorted(pairs.shorts, [contest.name, contest.name + 1]))
    own = own[pairs.kinds[own] == kind]
    rows = candidates.rows_of(pairs.longs[own], np.full(len(own), contest.entities[0]))
    shares = take(candidates.beliefs, rows, 0) * pairs.weights[own]
    if not shares.any():
        return None
    longer = contest.spelled(pairs.longs[own[shares.argmax()]])
    return _SHORT_FOR.format(name=contest.surface, longer=longer, title=contest.title)


class Expansion(FeatureGroup):
    """The prior that the entity has under another spelling of the name, and its standing among
    the titles that hold the name's words."""

    name = "expansion"
    columns = ("did_you_mean", "parts", "place", "name_words", "initials")
    relative = ("name_words",)

    def column_names(self) -> Sequence[str]:
        return [*self.columns, *(f"by_{step.name}" for step in plugin_steps())]

    def compute(self, batch: Batch) -> Sequence[Array]:
        scores = batch.candidates.step
        columns = (
            scores("did_you_mean"),
            scores("parts"),
            np.maximum(scores("state"), scores("demonym")),
            scores("name_words"),
            scores("initials"),
            *(scores(step.name) for step in plugin_steps()),
        )
        return [column[batch.rows] for column in columns]

    def reason(self, contest: Contest) -> str | None:
        column = contest.column.removeprefix("by_")
        if (
            column == "name_words"
            and contest.batch.candidates.listed_rows[contest.candidates[0]] >= 0
        ):
            return None  # that the dictionaries have the name says more
        return origin_reason(contest, ("state", "demonym") if column == "place" else (column,))


class Completion(FeatureGroup):
    """The prior that the entity has for a longer form of the name in the document, and whether
    there is such a form that no dictionary knows."""

    name = "completion"
    columns = (
        "suffix",
        "prefix",
        "acronym",
        "comma",
        "longer_form",
        "longer_kind",
        "longer_known",
        "has_shorter",
    )

    def compute(self, batch: Batch) -> Sequence[Array]:
        candidates, count = batch.candidates, len(batch.analysed.surfaces)
        completions = candidates.completions
        weights, kinds = np.zeros(count), np.full(count, np.nan)
        order = completions.weights.argsort(kind="stable")  # the last one written stays
        weights[completions.shorts[order]] = completions.weights[order]
        kinds[completions.shorts[order]] = completions.kinds[order]
        known = candidates.name_totals(candidates.step("dictionary"))[candidates.longer_names]
        by_name = [
            weights,
            kinds,
            np.where(weights > 0, known > 0, np.nan),
            sums_by(completions.longs, completions.weights, count) > 0,
        ]
        return [
            *(candidates.step(step)[batch.rows] for step in self.columns[:4]),
            *(values[batch.names] for values in by_name),
        ]

    def reason(self, contest: Contest) -> str | None:
        return origin_reason(contest, self.columns[:4])

    def doubt(self, contest: Contest) -> str | None:
        longer, row = _longer_form(contest)
        if longer == contest.name or (row >= 0 and contest.batch.beliefs[row] >= 0.05):
            return None
        return (
            f"{contest.surface} may be short for {contest.spelled(longer)} in this text, "
            f"which is not known as a name of {contest.title}."
        )


def _longer_form(contest: Contest) -> tuple[int, int]:
    """The name's likeliest longer form, or itself; and the entity's row for that, or -1."""
    candidates = contest.batch.candidates
    longer = candidates.longer_names[[contest.name]]
    return int(longer[0]), int(candidates.rows_of(longer, contest.entities[:1])[0])


class CompletionAgreement(FeatureGroup):
    """The probability that the first pass gives the entity for the name's longer form."""

    name = "completion"
    columns = ("longer_belief",)
    second_pass = True

    def compute(self, batch: Batch) -> Sequence[Array]:
        candidates = batch.candidates
        if not len(candidates.completions.shorts):
            return [np.full(len(batch.rows), np.nan)]
        longer = candidates.longer_names[batch.names]
        rows = candidates.rows_of(longer, batch.entities)
        return [
            np.where(longer == batch.names, np.nan, np.where(rows >= 0, batch.beliefs[rows], 0))
        ]

    def reason(self, contest: Contest) -> str | None:
        if not contest.leads:
            return None
        longer, _ = _longer_form(contest)
        return _SHORT_FOR.format(
            name=contest.surface, longer=contest.spelled(longer), title=contest.title
        )
