"""All candidate steps, in the order in which they run."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from ukplink.errors import UkplinkError
from ukplink.linking.candidates import (
    expansion,
    inheritance,
    name_words,
    places,
    plain_readings,
    respelling,
)
from ukplink.linking.candidates.did_you_mean import DidYouMean
from ukplink.linking.candidates.encoder import Encoded
from ukplink.linking.candidates.exact import Dictionary, Given
from ukplink.linking.candidates.similar import Namesakes, NearLabels, Remembered, Similar
from ukplink.linking.candidates.step import CandidateStep
from ukplink.util.plugins import plugin_classes

# These two are how candidates come about at all; dictionaries are removed by their labels.
REQUIRED_STEPS = (Dictionary.name, Given.name)

_BY_THE_NAME: tuple[type[CandidateStep], ...] = (
    Dictionary,
    respelling.Catalogue,
    respelling.Abbreviation,
    respelling.PlaceName,
    respelling.OwnName,
    plain_readings.Region,
    plain_readings.Misspelling,
    respelling.AsWritten,
    Namesakes,
    expansion.Parentheses,
    expansion.Article,
    expansion.Affixes,
    DidYouMean,
    Similar,
    Remembered,
    NearLabels,
    Encoded,
    name_words.NameWords,
    name_words.Initials,
    name_words.Parts,
    Given,
)
_BY_THE_CONTEXT: tuple[type[CandidateStep], ...] = (
    inheritance.Suffix,
    inheritance.Prefix,
    inheritance.Acronym,
    places.State,
    places.Demonym,
    places.Comma,
)


def plugin_steps() -> list[type[CandidateStep]]:
    return plugin_classes("ukplink.candidates", CandidateStep)


def step_classes() -> Mapping[str, type[CandidateStep]]:
    """By name. Plug-ins run before shorter names inherit from longer ones."""
    plugins: Any = tuple(plugin_steps())
    return _classes_with(plugins)


@cache
def _classes_with(plugins: Iterable[type[CandidateStep]]) -> Mapping[str, type[CandidateStep]]:
    classes: dict[str, type[CandidateStep]] = {}
    for step in (*_BY_THE_NAME, *plugins, *_BY_THE_CONTEXT):
        if classes.setdefault(step.name, step) is not step:
            raise UkplinkError(f"two candidate steps are called '{step.name}'")
    return classes


def optional_steps() -> list[str]:
    return [name for name in step_classes() if name not in REQUIRED_STEPS]


def markdown_table() -> str:
    rows = ["| step | weight | proposes |", "|---|--:|---|"]
    for name, step in step_classes().items():
        rows.append(f"| `{name}` | {step.weight:g} | {' '.join((step.__doc__ or '').split())} |")
    return "\n".join(rows)
