"""What a model is made of. Users write these as TOML; the papers' systems ship under names."""

import difflib
import tomllib
from collections.abc import Iterable, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import msgspec

from ukplink.errors import InputError, UkplinkError
from ukplink.features.registry import MARGIN, Features, group_classes, group_of
from ukplink.kb.knowledge_base import KnowledgeBase
from ukplink.linking.candidates.registry import REQUIRED_STEPS, optional_steps, step_classes
from ukplink.models.nil import DEFAULT_THRESHOLD

RankerKind = Literal["lambdarank", "pointwise", "ranksvm", "linear", "feature"]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
# Columns that restate another, and so go when it goes. Each comes after its own source.
DERIVED = {
    "prior.pooled": ("prior.belief",),
    "prior.belief": (
        "types.fine_prior",
        "types.coarse_prior",
        "pagerank.weighted",
        "determiner.prior",
        "vinculum.fine",
        "vinculum.coarse",
    ),
    "vinculum.ngd": ("vinculum.both",),
    "vinculum.relational": ("vinculum.both",),
    "coherence.ngd": ("coherence.both",),
    "coherence.relational": ("coherence.both",),
}
STUDY = "study"  # the table of a configuration file that only `ablate` reads


class Pass(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One ranking pass. `features` names groups or columns, in place of the default ones."""

    ranker: RankerKind = "lambdarank"
    features: tuple[str, ...] | None = None
    weights: tuple[float, ...] | None = None  # of a linear ranker's columns; learned without them

    @property
    def needs_training(self) -> bool:
        return self.ranker != "feature" and self.weights is None


class Configuration(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str = "default"
    first: Pass = Pass("pointwise")
    second: Pass = Pass()
    only_features: tuple[str, ...] | None = None
    with_features: tuple[str, ...] = ()  # beside the default ones; "all" stands for every group
    without_features: tuple[str, ...] = ()
    only_steps: tuple[str, ...] | None = None
    without_steps: tuple[str, ...] = ()
    without_dictionaries: tuple[str, ...] = ()
    min_prior: Share = 0.0003  # of its name's pooled prior, that a candidate needs to be ranked
    # The second pass gets at most `limit` candidates, each `prune` times as likely as the best.
    limit: Annotated[int, msgspec.Meta(ge=1)] = 30
    prune: Share = 0.002
    learn_nil: bool = True
    threshold: Share = DEFAULT_THRESHOLD
    # How many of the KB's own pages are mixed with labelled data; None leaves it to `train`.
    own_pages: Annotated[int, msgspec.Meta(ge=0)] | None = None
    own_sentences: Annotated[int, msgspec.Meta(ge=0)] = 3  # of each such page, as short texts
    folds: Annotated[int, msgspec.Meta(ge=2, le=100)] = 3
    seed: Annotated[int, msgspec.Meta(ge=0, lt=2**31)] = 0

    @property
    def needs_training(self) -> bool:
        return self.first.needs_training or self.second.needs_training or self.learn_nil

    @property
    def steps(self) -> list[str]:
        chosen = optional_steps() if self.only_steps is None else self.only_steps
        kept = {*REQUIRED_STEPS, *chosen} - set(self.without_steps)
        return [step for step in step_classes() if step in kept]

    def suited_to(self, kb: KnowledgeBase) -> "Configuration":
        """Without the steps and feature groups that read a table which the KB lacks."""
        steps = [n for n, step in step_classes().items() if not kb.tables.keys() >= {*step.tables}]
        groups = [g.name for g in group_classes() if not kb.tables.keys() >= {*g.tables}]
        return self.changed(
            without_steps=tuple(dict.fromkeys([*self.without_steps, *steps])),
            without_features=tuple(dict.fromkeys([*self.without_features, *groups])),
        )

    def changed(self, **settings: object) -> "Configuration":
        """With these settings, apart from those that are None."""
        return msgspec.structs.replace(self, **{k: v for k, v in settings.items() if v is not None})

    def with_ranker(self, ranker: str) -> "Configuration":
        """With another second pass: a kind of ranker, or the column to rank by."""
        if "." in ranker:
            return self.changed(second=Pass("feature", (ranker,)))
        check_known(
            "ranker", [ranker], [kind for kind in get_args(RankerKind) if kind != "feature"]
        )
        return self.changed(
            second=msgspec.structs.replace(self.second, ranker=ranker, weights=None)
        )

    def columns(self, dictionaries: Sequence[str]) -> tuple[list[str], list[str]]:
        """The columns of the first pass and of the second."""
        check_known("step", [*self.without_steps, *(self.only_steps or ())], optional_steps())
        check_known("dictionary", self.without_dictionaries, dictionaries)
        if dictionaries and set(dictionaries) <= set(self.without_dictionaries):
            raise UkplinkError(f"'{self.name}' leaves out every dictionary that the KB has")
        features = Features(dictionaries)
        of_names = features.columns(second_pass=False)
        everything = of_names + features.columns(second_pass=True)
        removed = _with_derived(_expand(self.without_features, everything))
        if self.only_features is not None:
            others = set(everything) - set(_expand(self.only_features, everything))
            by_name = [name for name in self.only_features if name in everything]
            removed |= _with_derived(others) - set(_expand(by_name, everything))
        removed |= {f"expansion.by_{step}" for step in optional_steps() if step not in self.steps}
        removed |= {f"prior.in_{label}" for label in self.without_dictionaries}
        asked = [*self.with_features, *(self.only_features or ())]
        usual = {column for column in everything if features.groups_of([column])[0].by_default}
        usual |= set(everything if "all" in asked else _expand(asked, everything))

        def chosen(own: Pass, available: list[str]) -> list[str]:
            fixed = not own.needs_training
            named = (
                [column for column in available if column in usual]
                if own.features is None
                else _expand(own.features, available, not fixed)
            )
            if own.ranker == "feature" and len(named) != 1:
                raise UkplinkError("the ranker 'feature' takes one column, such as prior.pooled")
            if own.weights is not None and (
                own.ranker != "linear" or len(own.weights) != len(named)
            ):
                raise UkplinkError(
                    "weights are for the ranker 'linear', one for each of its columns"
                )
            return [column for column in named if column not in removed]

        return chosen(self.first, of_names), chosen(self.second, everything)


def check_known(kind: str, names: Iterable[str], known: Sequence[str]) -> None:
    for name in names:
        if name not in known:
            close = difflib.get_close_matches(name, known, 1)
            hint = f"did you mean '{close[0]}'?" if close else f"there are: {', '.join(known)}"
            raise UkplinkError(f"there is no {kind} '{name}' here; {hint}")


def _expand(names: Sequence[str], columns: Sequence[str], with_margins: bool = True) -> list[str]:
    """A group stands for its columns, and a column brings its margin along."""
    check_known("feature", names, [*dict.fromkeys(map(group_of, columns)), *columns])
    return list(
        dict.fromkeys(
            column
            for name in names
            for column in columns
            if name in (column, group_of(column)) or (with_margins and column == name + MARGIN)
        )
    )


def _with_derived(columns: Iterable[str]) -> set[str]:
    closed = set(columns)
    for source, derived in DERIVED.items():
        if source in closed:
            closed.update(column + suffix for column in derived for suffix in ("", MARGIN))
    return closed


def named_configurations() -> list[str]:
    folder = files(__package__).joinpath("configurations")
    return sorted(path.name.removesuffix(".toml") for path in folder.iterdir())


def read_configuration(source: str | Path) -> Configuration:
    """A named configuration, or a TOML file."""
    return read_with_study(source)[0]


def read_with_study(source: str | Path) -> tuple[Configuration, Any]:
    """The configuration, and its table for `ablate` as it stands."""
    path = Path(source)
    if str(source) in named_configurations():
        content = files(__package__).joinpath("configurations", f"{source}.toml").read_bytes()
    elif path.is_file():
        content = path.read_bytes()
    else:
        raise InputError(path, f"no such file, nor one of {', '.join(named_configurations())}")
    try:
        if b"\0" in content:  # UTF-16 without its mark would decode
            raise UnicodeError
        table = tomllib.loads(content.decode("utf-8-sig"))
        study = table.pop(STUDY, {})
        return msgspec.convert({"name": path.stem, **table}, Configuration), study
    except UnicodeError as error:
        raise InputError(path, "this is not UTF-8 text; save the file as UTF-8") from error
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        raise InputError(path, str(error)) from error
