"""Learning from the user's labels without doing worse than the model that the KB has already."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import msgspec
import numpy as np

from ukplink.features.group import FeatureGroup
from ukplink.kb.knowledge_base import KnowledgeBase
from ukplink.linking.candidates.generator import respell
from ukplink.linking.candidates.memory import Label, Memory, text_keys
from ukplink.linking.candidates.registry import optional_steps, plugin_steps, step_classes
from ukplink.linking.corrections import corrected
from ukplink.linking.mentions.analysed import analyse
from ukplink.linking.pipeline import Pipeline, in_batches
from ukplink.linking.ranking import Ranking, name_columns
from ukplink.linking.result import decide
from ukplink.models.configuration import Configuration
from ukplink.models.model import Model
from ukplink.training.examples import Dataset, Part, prepare
from ukplink.training.fitting import FirstPassFit, Fitter
from ukplink.util.plugins import plugin_classes
from ukplink.util.progress import Report

# With fewer, cross-validation cannot tell a better ranker from a lucky one.
MIN_TO_REFIT = 300


class Fitted(NamedTuple):
    model: Model
    parts: list[Part]
    rankings: list[Ranking]  # of each part, by a model that has not seen its labels


def labels_of(datasets: Sequence[Dataset], steps: Sequence[str]) -> list[Label]:
    """Of each name as it is written and as the steps spell it out. An answer that the KB lacks
    is left out, since that is not to say that it is NIL."""
    labels, chosen = [], {name: step_classes()[name]() for name in steps}
    for dataset in datasets:
        for batch in in_batches((example, example.document) for example in dataset.examples):
            written = analyse(dataset.kb, [document for _, document in batch])
            gold = np.concatenate([example.gold for example, _ in batch])
            answers = [answer for example, _ in batch for answer in example.answers]
            ids, titles = (dataset.kb.strings(name, gold) for name in ("id", "title"))
            spelled, texts = respell(written, chosen)[0], text_keys(written).tolist()
            names = written.name_of_mention[written.asked].tolist()
            labels += [
                Label(analysed.surfaces[name], id, title, texts[name])
                for name, id, title, answer in zip(names, ids, titles, answers, strict=True)
                if title or not answer.target
                for analysed in (spelled, written)
            ]
    return list(dict.fromkeys(labels))


def _merits(parts: Sequence[Part], rankings: Sequence[Ranking], threshold: float) -> list[int]:
    """How many winners are right, and how many answers are at the threshold."""
    winners = answers = 0
    for part, ranking in zip(parts, rankings, strict=True):
        result = decide(ranking, threshold)
        gold = part.gold[result.mentions]
        winners += int(((ranking.entities[result.lists] == gold) & (gold >= 0)).sum())
        answers += int((result.entities == gold).sum())
    return [winners, answers]


def _with_more_evidence(configuration: Configuration, kb: KnowledgeBase) -> Configuration:
    """Adds what the shipped rankers cannot know: the labels, an encoder, and any plug-ins."""
    groups = [
        "remembered",
        "encoder",
        *(g.name for g in plugin_classes("ukplink.features", FeatureGroup)),
    ]
    steps = [
        *configuration.steps,
        "near_labels",
        "encoder",
        *(step.name for step in plugin_steps()),
    ]
    features = (*(configuration.second.features or ()), *groups)
    return configuration.changed(
        second=msgspec.structs.replace(configuration.second, features=features),
        only_steps=tuple(step for step in optional_steps() if step in steps),
    ).suited_to(kb)


def improve(
    start: Model,
    datasets: Sequence[Dataset],
    refitted: Configuration | None,
    jobs: int,
    report: Report,
) -> Fitted:
    """`start` with the labelled names.

    Given labels enough, a second pass and a NIL model are fitted on top of its first pass, as
    `refitted` says. They are kept only if cross-validation finds them better.
    """
    kb = datasets[0].kb
    model = start.with_labels(labels_of(datasets, start.steps))
    pipeline, memory = (
        Pipeline(kb, model),
        replace(Memory.of(kb, model.labels), hides_own_text=True),
    )
    if sum(len(dataset.answers) for dataset in datasets) < MIN_TO_REFIT:
        refitted = None
    refitted = refitted and _with_more_evidence(refitted, kb)
    wanted = refitted.columns(kb.dictionaries)[1] if refitted else []
    columns = name_columns(pipeline.features, pipeline.name_columns, wanted)
    steps = tuple(model.steps)
    configuration = refitted or model.configuration.changed(only_steps=steps, without_steps=())
    report("Computing features", 0, 1)
    parts = [
        part
        for dataset in datasets
        for part in prepare(
            dataset, configuration, columns, jobs=jobs, memory=memory, features=pipeline.features
        )
    ]
    report("Computing features", 1, 1)
    rankings = [
        pipeline.rank_candidates(part.candidates, part.columns(columns, pipeline.name_columns))
        for part in parts
    ]
    if refitted is None:
        return Fitted(model, parts, rankings)

    fitter = Fitter(parts, columns, refitted, jobs, report)
    first = FirstPassFit(model.first, [ranking.first_beliefs for ranking in rankings])
    fit = fitter.fit_rest(fitter.second_pass_input(first, wanted))
    learned = list(map(corrected, fit.rankings))
    before, after = (_merits(parts, own, refitted.threshold) for own in (rankings, learned))
    if sum(after) > sum(before) and min(np.subtract(after, before)) >= 0:
        return Fitted(fit.model.with_labels(model.labels), parts, learned)
    return Fitted(model, parts, rankings)
