"""A whole model: two rankers, a NIL model and a detector. It is JSON.

Those hold no entity or word, so they suit any KB. Labelled names are kept beside them.
"""

import json
import lzma
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from ukplink.errors import InputError, UkplinkError
from ukplink.features.registry import Features, group_classes
from ukplink.kb.knowledge_base import KnowledgeBase
from ukplink.kb.losses import model_losses
from ukplink.kb.name_index import TABLE as NAME_INDEX
from ukplink.kb.storage import (
    OWN_MODEL,
    read_manifest,
    stored_kind,
    write_manifest,
)
from ukplink.linking.candidates.memory import Label
from ukplink.linking.candidates.registry import step_classes
from ukplink.linking.mentions.evidence import COLUMNS as SPAN_COLUMNS
from ukplink.models.configuration import Configuration, named_configurations, read_configuration
from ukplink.models.detector import Detector, load_detector
from ukplink.models.nil import NilModel, load_nil_model
from ukplink.models.rankers import Ranker, fixed_ranker, load_ranker
from ukplink.util.replacing import output_folder

_PARTS = "parts.json"
# The model for a KB without links, and the file in which it ships.
LISTS, LISTS_FILE = "lists", "lists.json.xz"
# A model of format 1 records no steps: it has all of these that its configuration keeps.
_FORMAT_1_STEPS = (
    "dictionary", "parentheses", "article", "affixes", "did_you_mean", "parts", "state", "demonym",
    "suffix", "prefix", "acronym", "comma", "name_words", "initials", "given",
)  # fmt: skip
_FORMAT_1_SETTINGS = {"min_prior": 0}


@dataclass(frozen=True)
class FittedPass:
    columns: Sequence[str]
    ranker: Ranker


@dataclass(frozen=True)
class Model:
    configuration: Configuration
    dictionaries: Sequence[str]
    first: FittedPass
    second: FittedPass
    nil_model: NilModel
    steps: Sequence[str]  # a step that is installed later changes nothing
    feature_versions: Mapping[str, int]  # by the label of each group that it uses
    trained_with: dict[str, Any] = field(default_factory=dict)
    detector: Detector = field(default_factory=Detector)
    labels: Sequence[Label] = ()

    @classmethod
    def of(
        cls,
        configuration: Configuration,
        dictionaries: Sequence[str],
        first: FittedPass,
        second: FittedPass,
        nil_model: NilModel,
    ) -> "Model":
        """A new model, which records the steps and the feature versions of today."""
        groups = Features(dictionaries).groups_of([*first.columns, *second.columns])
        versions = {group.label(): group.version for group in groups}
        return cls(
            configuration, dictionaries, first, second, nil_model, configuration.steps, versions
        )

    def with_labels(self, labels: Sequence[Label]) -> "Model":
        """Beside those that it has."""
        steps = [step for step in step_classes() if step in (*self.steps, "remembered")]
        return replace(self, labels=list(dict.fromkeys([*self.labels, *labels])), steps=steps)

    def features(self) -> Features:
        return Features(self.dictionaries, self.feature_versions)

    def stored(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The content of the manifest, and the parts."""
        parts = {
            "first": {"columns": self.first.columns, **self.first.ranker.stored()},
            "second": {"columns": self.second.columns, **self.second.ranker.stored()},
            "judge": self.nil_model.stored(),
            "detector": self.detector.stored(),
            "labels": self.labels,
        }
        content = {
            "configuration": json.loads(msgspec.json.encode(self.configuration)),
            "dictionaries": list(self.dictionaries),
            "steps": list(self.steps),
            "feature_versions": dict(self.feature_versions),
            "trained_with": self.trained_with,
        }
        return content, parts

    def save(self, path: str | PathLike[str], *, force: bool = False) -> None:
        content, parts = self.stored()
        with output_folder(Path(path), model_losses, force) as draft:
            (draft / _PARTS).write_text(json.dumps(parts), encoding="utf-8")
            write_manifest(draft, "model", content)

    def check_usable(self, kb: KnowledgeBase) -> None:
        """A dictionary that the KB lacks gives way to the pooled prior, unless it was asked for."""
        steps, groups = (
            step_classes(),
            self.features().groups_of([*self.first.columns, *self.second.columns]),
        )
        needed = {table for step in self.steps for table in steps[step].tables}
        needed |= {table for group in groups for table in group.tables}
        if lacking := sorted(needed - kb.tables.keys()):
            raise UkplinkError(
                f"the model reads the table '{lacking[0]}', which {kb.path} lacks; "
                "build that KB again, or train a model on it"
            )
        asked = {
            *(self.configuration.first.features or ()),
            *(self.configuration.second.features or ()),
        }
        for label in self.dictionaries:
            if label not in kb.dictionaries and f"prior.in_{label}" in asked:
                raise UkplinkError(
                    f"the model ranks by the dictionary '{label}', which {kb.path} lacks; "
                    f"it has: {', '.join(kb.dictionaries)}"
                )
        if set(kb.dictionaries) <= set(self.configuration.without_dictionaries):
            raise UkplinkError(f"the model leaves out every dictionary that {kb.path} has")


def untrained_model(configuration: Configuration, dictionaries: Sequence[str]) -> Model:
    if configuration.needs_training:
        raise UkplinkError(
            f"'{configuration.name}' has to be trained: ukplink train --config {configuration.name}"
        )
    first, second = (
        FittedPass(columns, fixed_ranker(own, columns))
        for own, columns in zip(
            (configuration.first, configuration.second),
            configuration.columns(dictionaries),
            strict=True,
        )
    )
    return Model.of(configuration, dictionaries, first, second, NilModel())


def read_model(path: Path) -> Model:
    return _model_of(read_manifest(path, "model"), json.loads((path / _PARTS).read_bytes()), path)


def _lists_model() -> Model:
    packed = files(__package__).joinpath(LISTS_FILE).read_bytes()
    manifest, parts = json.loads(lzma.decompress(packed))
    return _model_of(manifest, parts, Path(LISTS))


def is_list(kb: KnowledgeBase) -> bool:
    """Whether the model `lists` suits the KB."""
    return NAME_INDEX in kb.tables and _lacks_priors(kb)


def _lacks_priors(kb: KnowledgeBase) -> bool:
    return not kb.has_anchors or kb.counts["links"] < len(kb)


def ready_model(kb: KnowledgeBase) -> Model:
    """The best for this KB that needs no training."""
    if is_list(kb):
        return _lists_model()
    configuration = read_configuration("descriptions" if _lacks_priors(kb) else "vinculum")
    return untrained_model(configuration.suited_to(kb), kb.dictionaries)


def _model_of(manifest: dict[str, Any], parts: dict[str, Any], path: Path) -> Model:
    first, second = (
        FittedPass(parts[name]["columns"], load_ranker(parts[name])) for name in ("first", "second")
    )
    configuration = msgspec.convert(_FORMAT_1_SETTINGS | manifest["configuration"], Configuration)
    steps = [step for step in _FORMAT_1_STEPS if step not in configuration.without_steps]
    first_versions = {group.label(): 1 for group in group_classes()}
    model = Model(
        configuration,
        manifest["dictionaries"],
        first,
        second,
        load_nil_model(parts["judge"]),
        manifest.get("steps", steps),
        manifest.get("feature_versions", first_versions),
        manifest["trained_with"],
        load_detector(parts.get("detector")),
        msgspec.convert(parts.get("labels", ()), list[Label]),
    )
    if missing := next(_missing_parts(model), None):
        raise InputError(
            path,
            f"the model needs {missing}, which this ukplink lacks; "
            "upgrade it, or install the plug-in that the model was trained with",
        )
    return model


def _missing_parts(model: Model) -> Iterator[str]:
    features = model.features()
    known = {*features.columns(second_pass=False), *features.columns(second_pass=True)}
    columns = [*model.first.columns, *model.second.columns]
    yield from (f"the step '{step}'" for step in model.steps if step not in step_classes())
    yield from (f"the feature '{column}'" for column in columns if column not in known)
    yield from (f"the feature '{c}'" for c in model.detector.columns if c not in SPAN_COLUMNS)
    for group in features.groups_of(columns):
        if (version := model.feature_versions.get(group.label())) != group.version:
            yield f"version {version} of the feature group '{group.name}'"


def is_model_path(source: str | PathLike[str]) -> bool:
    """A stored model goes before a configuration of the same name."""
    return str(source) not in named_configurations() or bool(stored_kind(Path(source)))


def load_model(source: str | PathLike[str] | None, kb: KnowledgeBase) -> Model:
    """A stored model, a configuration that needs no training, or for None the KB's own model."""
    if source is None:
        own = kb.path / OWN_MODEL
        return read_model(own) if own.exists() else ready_model(kb)
    if source == LISTS and not is_model_path(source):
        return _lists_model()
    path = Path(source)
    if path.suffix == ".toml" or not is_model_path(source):
        return untrained_model(read_configuration(str(source)).suited_to(kb), kb.dictionaries)
    return read_model(path)
