"""Accuracy, candidate recall, NIL and confidence on the sample KB.

Accuracy on gold titles is at threshold 0, and all else at the default. The baseline is the
name's most frequent target. All of these sets are development data.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import ukplink
from benchmarks.harness import Context, Row, at_least, at_most
from benchmarks.scoring import percent, score_run
from ukplink.formats.tac.links import write_run
from ukplink.formats.tac.queries import read_queries

NEWS_TARGETS = {"aida-testa": 83, "msnbc": 84, "gum-dev": 60, "kore50": 65, "tweeki": 71}
F1_TARGETS = {"aida-testa": 86, "msnbc": 87, "gum-dev": 71, "kore50": None, "tweeki": 75}
NEWSWIRE = ("aida-testa", "msnbc")


def ranking_by(context: Context, column: str) -> Path:
    """A configuration that only looks the name up, and takes the best by one column."""
    text = f"""
        only_steps = []
        learn_nil = false
        threshold = 0
        min_prior = 0
        prune = 0
        first = {{ ranker = "feature", features = ["{column}"] }}
        second = {{ ranker = "feature", features = ["{column}"] }}
    """

    def write(folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        (folder / "baseline.toml").write_text(text)

    return context.artefact("baseline", write, text) / "baseline.toml"


def _news(context: Context, prior: Path) -> Iterator[Row]:
    kb, scores = context.sample_kb, {}
    for name, target in NEWS_TARGETS.items():
        ours, base = [
            score_run(context, kb, model, context.gold(name))
            for model in (context.news_model, prior)
        ]
        yield Row(
            f"{name}: accuracy (%)",
            percent(ours.in_kb_accuracy),
            percent(base.in_kb_accuracy),
            at_least(target),
            "trained on aida-train and gum-train",
        )
        scores[name] = score_run(context, kb, context.news_model, context.gold(name), None), base
        f1s = (percent(run.ner and run.ner.f1) for run in scores[name])
        yield Row(f"{name}: F1", *f1s, F1_TARGETS[name])
    for name in NEWSWIRE:
        recalls = (percent(run.candidate_recall) for run in scores[name])
        yield Row(f"{name}: candidate recall (%)", *recalls, at_least(89), "after pruning to 30")
    ours, base = scores["aida-testa"]
    yield Row("aida-testa: F1 on NIL", ours.nil.f1, base.nil.f1, at_least(0.72))
    yield Row(
        "aida-testa: calibration error",
        ours.calibration_error,
        base.calibration_error,
        at_most(0.03),
    )
    yield Row("aida-testa: AUROC for being right", ours.auroc, base.auroc, at_least(0.9))


def _tac_baseline(context: Context, prior: Path, gold: Path) -> Path:
    """The prior's run, with its NILs clustered by name."""
    queries, path = gold / "queries.xml", context.work / "prior.tab"
    run = ukplink.Linker.load(context.sample_kb, prior).predict(queries)
    clusters: dict[str, int] = defaultdict(lambda: len(clusters) + 1)
    answers = [
        replace(answer, label=f"NIL{clusters[query.name.lower()]:04}")
        if answer.label.startswith("NIL")
        else answer
        for query, answer in zip(read_queries(queries), run.answers, strict=True)
    ]
    with path.open("wb") as stream:
        write_run(stream, ((row.query, row.label, row.confidence) for row in answers))
    return path


def _tac(context: Context, prior: Path) -> Iterator[Row]:
    gold, note = context.data / "tac" / "2012-style", "trained on 2009-style to 2011-style"
    ours = score_run(context, context.sample_kb, context.tac_model, gold, None)
    base = ukplink.evaluate(gold, _tac_baseline(context, prior, gold))
    accuracies = percent(ours.accuracy), percent(base.accuracy)
    yield Row("2012-style: accuracy (%)", *accuracies, at_least(84), note)
    yield Row(
        "2012-style: B³+ F1", ours.b_cubed_plus.f1, base.b_cubed_plus.f1, at_least(0.901), note
    )


def _given_candidates(context: Context) -> Iterator[Row]:
    folder = context.data / "gold" / "pprforned"
    kb = context.output_of("pprforned-kb", "build", "--pages", folder / "entities.jsonl.xz")
    model = context.output_of(
        "pprforned-model", "train", "--kb", kb, "--gold", folder / "train.jsonl.xz"
    )
    accuracies = (
        percent(score_run(context, kb, ranker, folder / "testa.jsonl.xz").in_kb_accuracy)
        for ranker in (model, ranking_by(context, "prior.popularity"))
    )
    note = "its own KB and candidates; the baseline is most in-links"
    yield Row("pprforned/testa: accuracy (%)", *accuracies, at_least(96.2), note)


def _without_labels(context: Context, prior: Path) -> Iterator[Row]:
    kb = context.sample_kb
    model = context.output_of("links-model", "train", "--kb", kb)
    for name in NEWS_TARGETS:
        ours, base = (score_run(context, kb, m, context.gold(name)) for m in (model, prior))
        accuracy, baseline = percent(ours.in_kb_accuracy), percent(base.in_kb_accuracy)
        margin, note = (12, "12 points over the prior") if name in NEWSWIRE else (0.01, "over it")
        measure = f"{name}, trained on the KB's links"
        yield Row(f"{measure}: accuracy (%)", accuracy, baseline, round(baseline + margin, 2), note)
        if name == "aida-testa":
            ours = score_run(context, kb, model, context.gold(name), None)
            yield Row(f"{measure}: F1 on NIL", ours.nil.f1, base.nil.f1, at_least(0.6))


def run(context: Context) -> Iterator[Row]:
    prior = ranking_by(context, "prior.pooled")
    yield from _news(context, prior)
    yield from _tac(context, prior)
    yield from _given_candidates(context)
    yield from _without_labels(context, prior)
