"""Trains and scores a study's rows, doing once whatever several of them have in common."""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from joblib import Parallel, delayed

from ukplink.features.registry import Features
from ukplink.linking.pipeline import Pipeline
from ukplink.linking.ranking import Ranking, name_columns
from ukplink.models.model import Model, untrained_model
from ukplink.training.ablation.costs import linking_ms, profile_groups, timed_documents
from ukplink.training.ablation.data import Data
from ukplink.training.ablation.outcomes import outcome_of
from ukplink.training.ablation.plan import Row
from ukplink.training.ablation.store import Run, Store
from ukplink.training.examples import Dataset, Part, prepare
from ukplink.training.fitting import Fitter, SecondPassInput
from ukplink.util.progress import Report

Value = TypeVar("Value")


def _by_key(rows: Iterable[Row], key: Callable[[Row], Hashable]) -> dict[Hashable, list[Row]]:
    alike = defaultdict(list)
    for row in rows:
        alike[key(row)].append(row)
    return alike


def _candidate_setting(row: Row) -> Hashable:
    """Rows that agree in this have the same examples, candidates and first-pass features."""
    own = row.configuration
    sources = frozenset(own.steps), frozenset(own.without_dictionaries), own.min_prior
    return sources, row.gold_types, own.own_pages, own.own_sentences, own.seed


class _Shared:
    """Values that the first thread to ask computes, while later ones wait."""

    def __init__(self) -> None:
        self._locks: dict[Hashable, threading.Lock] = {}
        self._values: dict[Hashable, Any] = {}

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._values:
                self._values[key] = compute()
            return self._values[key]


class _Setting:
    """The rows of one candidate setting. Threads share its features: trees and kernels run
    without the interpreter's lock.
    """

    def __init__(self, data: Data, rows: Sequence[Row], jobs: int) -> None:
        self.data, self.jobs = data, jobs
        self.shared = _Shared()
        self.columns = {r.name: r.configuration.columns(data.kb.dictionaries) for r in rows}
        self.by_first_pass = _by_key(rows, self._first_pass_key)
        self.by_pruning = _by_key(rows, self._pruning_key)
        self.name_columns = name_columns(
            Features(data.kb.dictionaries), self._union(rows, 0), self._union(rows, 1)
        )
        learns = any(row.configuration.needs_training for row in rows)
        training = data.training(rows[0].configuration) if learns else []
        datasets = {id(d): d for d in [*training, *(source.dataset for source in data.scored)]}

        def parts_of(dataset: Dataset) -> list[Part]:
            row = rows[0]
            return list(prepare(dataset, row.configuration, self.name_columns, row.gold_types))

        prepared = Parallel(jobs, backend="threading")(map(delayed(parts_of), datasets.values()))
        parts = dict(zip(datasets, prepared, strict=True))
        self.training = [part for dataset in training for part in parts[id(dataset)]]
        self.scored: list[list[Part]] = [parts[id(source.dataset)] for source in data.scored]

    def _union(self, rows: Iterable[Row], which: int) -> list[str]:
        return list(dict.fromkeys(c for row in rows for c in self.columns[row.name][which]))

    def _first_pass_key(self, row: Row) -> Hashable:
        return row.configuration.first, tuple(self.columns[row.name][0]), row.configuration.folds

    def _pruning_key(self, row: Row) -> Hashable:
        return self._first_pass_key(row), row.configuration.limit, row.configuration.prune

    def _second_pass_input(self, row: Row, fitter: Fitter) -> SecondPassInput:
        """Only what another row will need is kept, so memory does not grow with the rows."""
        first_key, key = self._first_pass_key(row), self._pruning_key(row)
        if len(self.by_first_pass[first_key]) == 1:
            first = fitter.fit_first_pass()
        else:
            first = self.shared.get(first_key, replace(fitter, jobs=self.jobs).fit_first_pass)
        columns = self._union(self.by_pruning[key], 1)
        if len(self.by_pruning[key]) == 1:
            return fitter.second_pass_input(first, columns)
        return self.shared.get(key, lambda: fitter.second_pass_input(first, columns))

    def _fit(self, row: Row, jobs: int) -> tuple[Model, dict[int, Ranking]]:
        """The model, and the out-of-fold rankings by the identity of their parts."""
        configuration = row.configuration
        if not configuration.needs_training:
            return untrained_model(configuration, self.data.kb.dictionaries), {}
        fitter = Fitter(self.training, self.name_columns, configuration, jobs)
        given = self._second_pass_input(row, fitter)
        fit = fitter.fit_rest(given, cross_validate=self.data.cross_validate)
        return fit.model, dict(zip(map(id, self.training), fit.rankings, strict=False))

    def run(self, row: Row, jobs: int, with_groups: bool) -> Run:
        model, held_out = self._fit(row, jobs)
        pipeline = Pipeline(self.data.kb, model)

        def rank(part: Part) -> Ranking:
            return held_out.get(id(part)) or pipeline.rank_candidates(
                part.candidates, part.columns(self.name_columns, pipeline.name_columns)
            )

        ranked = [(parts, list(map(rank, parts))) for parts in self.scored]
        outcomes = [outcome_of(*own, row.configuration.threshold) for own in ranked]
        documents, groups = timed_documents(self.data.scored[-1].dataset), None
        if with_groups:
            pairs = (pair for own in ranked for pair in zip(*own, strict=True))
            groups = profile_groups(pipeline, documents, pairs, self.name_columns)
        return Run(outcomes, linking_ms(pipeline, documents), groups)

    def in_order(self) -> list[Row]:
        """Rows that fit a first pass go first. The others are short, and fill the gaps."""
        alike = self.by_first_pass.values()
        return [rows[0] for rows in alike] + [row for rows in alike for row in rows[1:]]


def _run_setting(
    data: Data, rows: list[Row], base: Row, store: Store, jobs: int
) -> Iterator[tuple[str, Run]]:
    setting = _Setting(data, rows, jobs)

    def run(row: Row) -> tuple[str, Run]:
        finished = setting.run(row, -(-jobs // len(rows)), with_groups=row is base)
        store.save(row, finished)
        return store.key(row), finished

    parallel = Parallel(jobs, backend="threading", return_as="generator_unordered", batch_size=1)
    return parallel(map(delayed(run), setting.in_order()))


def run_rows(data: Data, rows: Sequence[Row], store: Store, jobs: int, report: Report) -> list[Run]:
    """A run for each row. Those that the store has are not made again."""
    base, keys = rows[0], [store.key(row) for row in rows]
    distinct = [own[0] for own in _by_key(rows, store.key).values()]
    runs = {store.key(row): run for row in distinct if (run := store.load(row))}
    if keys[0] in runs and runs[keys[0]].groups is None:
        del runs[keys[0]]
    waiting = [row for row in distinct if store.key(row) not in runs]
    kept = f", of which {len(runs)} are kept from before" if runs else ""
    step = f"Running {len(distinct)} configurations{kept}"
    report(step, len(runs), len(distinct))
    for own in _by_key(waiting, _candidate_setting).values():
        for key, run in _run_setting(data, own, base, store, jobs):
            runs[key] = run
            report(step, len(runs), len(distinct))
    return [runs[key] for key in keys]
