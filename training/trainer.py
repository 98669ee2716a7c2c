"""Trains a model on labelled sets, on the KB's own links, or on both."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from joblib import cpu_count

from ukplink.documents import Answer
from ukplink.errors import UkplinkError
from ukplink.features.registry import Features
from ukplink.formats.labelled import read_labelled
from ukplink.formats.labelled_jsonl import holds_across_documents
from ukplink.formats.tac.documents import QueryProblem
from ukplink.formats.tac.sets import TacSet, read_tac_set
from ukplink.kb.knowledge_base import KnowledgeBase
from ukplink.linking.links import linked_documents
from ukplink.linking.ranking import Ranking, name_columns
from ukplink.linking.result import decide
from ukplink.linking.tac import tac_answers
from ukplink.models.configuration import Configuration, read_configuration
from ukplink.models.model import LISTS, Model, is_list, load_model
from ukplink.training.detector_training import fit_detector
from ukplink.training.evaluation import Scores, score
from ukplink.training.examples import Dataset, Part, dataset_of, prepare
from ukplink.training.excerpts import NAME as EXCERPTS
from ukplink.training.excerpts import excerpts_of
from ukplink.training.fitting import Fitter
from ukplink.training.labels import MIN_TO_REFIT, Fitted, improve, labels_of
from ukplink.training.self_labelled import self_labelled
from ukplink.util.progress import Report, silent

OWN_PAGES = 1500  # mixed with labelled documents
ENOUGH_QUERIES = 1000
DENSE_EDGES = 5  # for each entity; a taxonomy or a gazetteer has fewer


@dataclass(frozen=True)
class Training:
    model: Model
    cross_validated: dict[str, Scores]  # by dataset


def read_datasets(
    kb: KnowledgeBase, tac_sets: Iterable[TacSet] = (), gold_files: Iterable[Path] = ()
) -> tuple[list[Dataset], list[QueryProblem]]:
    datasets, problems = [], []
    for tac_set in tac_sets:
        documents, found = read_tac_set(tac_set)
        problems += found
        datasets.append(dataset_of(str(tac_set.queries), kb, documents, is_tac=True))
    datasets += [dataset_of(str(path), kb, read_labelled(path)) for path in gold_files]
    return datasets, problems


def with_own_links(
    kb: KnowledgeBase, datasets: Sequence[Dataset], configuration: Configuration
) -> list[Dataset]:
    """Adds examples from the KB's links, all there are if nothing is labelled, and excerpts."""
    pages = configuration.own_pages if datasets else None
    if datasets and pages is None:
        # The KB's pages mostly teach short texts, which TAC does not ask about.
        only_tac = all(dataset.is_tac for dataset in datasets)
        enough = sum(len(dataset.answers) for dataset in datasets) >= ENOUGH_QUERIES
        pages = 0 if only_tac and enough else OWN_PAGES
    own = []
    if pages != 0:
        seed, sentences = configuration.seed, configuration.own_sentences
        own.append(
            self_labelled(kb, seed, pages, mostly_excerpts=bool(datasets), sentences=sentences)
        )
    documents = [dataset for dataset in datasets if not dataset.is_tac]
    if documents and pages != 0:
        own.append(excerpts_of(documents, configuration.seed))
    everything = [dataset for dataset in [*datasets, *own] if dataset.examples]
    if not everything:
        raise UkplinkError(
            f"{kb.path} has too few links to learn from; give labelled data with --tac or --gold, "
            "or link with --model vinculum, which needs no training"
        )
    return everything


def _clustered_like_gold(dataset: Dataset, system: list[Answer]) -> list[Answer]:
    """As in `evaluate`, gold that clusters within documents cannot judge wider clusters."""
    clusters = (answer.cluster for answer in dataset.answers if answer.cluster)
    if any(map(holds_across_documents, clusters)):
        return system
    documents = (number for number, own in enumerate(dataset.examples) for _ in own.answers)
    return [
        answer if answer.target else replace(answer, cluster=f"{document}/{answer.cluster}")
        for document, answer in zip(documents, system, strict=True)
    ]


def system_answers(dataset: Dataset, rankings: Iterable[Ranking], threshold: float) -> list[Answer]:
    """What `predict` or `link` would answer, in the order of the dataset's own answers."""
    if dataset.is_tac:
        return [
            answer for ranking in rankings for answer in tac_answers(decide(ranking, threshold))
        ]
    system = [
        Answer(
            link.title,
            link.nil_id,
            confidence=link.confidence,
            entity_id=link.entity.entity_id if link.entity else None,
            qid=link.entity.qid if link.entity else None,
        )
        for ranking in rankings
        for document in linked_documents(decide(ranking, threshold))
        for link in document.links
    ]
    return _clustered_like_gold(dataset, system)


def score_dataset(dataset: Dataset, system: Sequence[Answer]) -> Scores:
    documents = [number for number, example in enumerate(dataset.examples) for _ in example.answers]
    resolve = None if dataset.is_tac else dataset.kb.canonical_titles
    return score(dataset.answers, system, resolve, documents=documents)


def describe_dataset(dataset: Dataset) -> dict[str, Any]:
    gold = np.concatenate([example.gold for example in dataset.examples])
    return {
        "name": "/".join(Path(dataset.name).parts[-2:])
        if dataset.is_tac
        else Path(dataset.name).name,
        "documents": len(dataset.examples),
        "mentions": len(gold),
        "sha256": hashlib.sha256(dataset.text_keys.tobytes() + gold.tobytes()).hexdigest(),
    }


def _fit_anew(
    kb: KnowledgeBase,
    datasets: Sequence[Dataset],
    configuration: Configuration,
    jobs: int,
    report: Report,
) -> Fitted:
    columns = name_columns(Features(kb.dictionaries), *configuration.columns(kb.dictionaries))
    labelled, datasets = datasets, with_own_links(kb, datasets, configuration)
    parts: list[Part] = []
    total = sum(len(dataset.examples) for dataset in datasets)
    for dataset in datasets:
        for part in prepare(dataset, configuration, columns, jobs=jobs):
            parts.append(part)
            report("Computing features", sum(len(done.text_keys) for done in parts), total)
    fit = Fitter(parts, columns, configuration, jobs, report).fit()
    report("Training the detector", 0, 1)
    detector = fit_detector(fit.model, [d for d in datasets if d.name != EXCERPTS])
    report("Training the detector", 1, 1)
    model = replace(fit.model, detector=detector)
    # Beside anchors, a large set is a corpus to learn from, and its names are not corrections.
    corrections = [d for d in labelled if not d.is_tac and 0 < len(d.answers) < ENOUGH_QUERIES]
    if corrections := [d for d in corrections if d.kb is kb and "remembered" in model.steps]:
        model = model.with_labels(labels_of(corrections, model.steps))
    return Fitted(model, parts, fit.rankings)


def _fit(
    kb: KnowledgeBase,
    datasets: Sequence[Dataset],
    configuration: Configuration,
    jobs: int,
    report: Report,
) -> Fitted:
    """By default, builds on the KB's model if that is `lists` or if the labels are few."""
    settings = {"folds": configuration.folds, "seed": configuration.seed}
    is_default = configuration == Configuration().changed(**settings)
    if datasets and not any(dataset.is_tac or dataset.kb is not kb for dataset in datasets):
        are_few = sum(len(dataset.answers) for dataset in datasets) < MIN_TO_REFIT
        # `lists` has no graph features, so with labels enough a dense graph is learned anew.
        has_graph = kb.counts["edges"] >= DENSE_EDGES * len(kb)
        suits_lists = is_list(kb) and (are_few or not has_graph)
        if configuration.name == LISTS or (is_default and suits_lists):
            chosen = read_configuration(LISTS).changed(**settings) if is_default else configuration
            return improve(load_model(LISTS, kb), datasets, chosen, jobs, report)
        if is_default and are_few:
            own = load_model(None, kb)
            if own.configuration.needs_training:
                return improve(own, datasets, None, jobs, report)
    return _fit_anew(kb, datasets, configuration.suited_to(kb), jobs, report)


def train(
    kb: KnowledgeBase,
    datasets: Sequence[Dataset] = (),
    configuration: Configuration | None = None,
    *,
    jobs: int | None = None,
    report: Report = silent,
) -> Training:
    """Without datasets, learns from the KB's own links. The result depends only on the seed."""
    fit = _fit(kb, datasets, configuration or Configuration(), jobs or cpu_count(), report)
    scores, described = {}, []
    for dataset in {id(part.dataset): part.dataset for part in fit.parts}.values():
        rankings = [
            r for part, r in zip(fit.parts, fit.rankings, strict=True) if part.dataset is dataset
        ]
        own = scores[dataset.name] = score_dataset(
            dataset, system_answers(dataset, rankings, fit.model.configuration.threshold)
        )
        accuracy = own.accuracy if dataset.is_tac else own.in_kb_accuracy
        described.append({**describe_dataset(dataset), "cross_validated_accuracy": accuracy})
    trained_with = {
        "kb": {name: kb.manifest[name] for name in ("language", "sources", "counts")},
        "data": described,
        "versions": {name: version(name) for name in ("ukplink", "lightgbm", "scikit-learn")},
    }
    return Training(replace(fit.model, trained_with=trained_with), scores)
