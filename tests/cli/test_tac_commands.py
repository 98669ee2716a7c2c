"""build, train, predict, evaluate and info, as a user runs them."""

import json
import re
import runpy
import shutil
import subprocess
import sys

import pytest
from miniature import command, read_jsonl

from ukplink.cli.outputs import PARTIAL

ROW = re.compile(r"EL_ENG_\d+\t(E\d{7}|NIL\d{4})\t[01]\.\d+")


@pytest.fixture
def predict(example, example_kb, example_model):
    def run(*arguments, queries=example / "test" / "queries.xml"):
        return command("predict", queries, "--kb", example_kb, "--model", example_model, *arguments)

    return run


@pytest.fixture
def train(example_kb, tmp_path):
    def run(*arguments):
        return command(
            "train", "--kb", example_kb, "--out", tmp_path / "m", "--folds", 2, *arguments
        )

    return run


@pytest.fixture
def queries(example, tmp_path):
    """A copy of the test set, to be spoiled."""
    return shutil.copytree(example / "test", tmp_path / "set") / "queries.xml"


def spoil(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def assert_refused(outcome, *words):
    assert (outcome.status, outcome.stdout) == (1, "")
    assert all(str(word) in outcome.stderr for word in ("error:", *words)), outcome.stderr


def test_the_demos_four_commands_work_and_can_be_repeated(example, tmp_path, monkeypatch):
    demo = runpy.run_path(str(example.parents[1] / "run.py"))["DEMO"]
    shutil.copytree(example, tmp_path / "examples" / "harbour")
    monkeypatch.chdir(tmp_path)
    build, train, predict, evaluate = outcomes = [command(*line.split()) for line in demo]
    assert [outcome.status for outcome in outcomes] == [0] * 4
    assert build.stdout == train.stdout == predict.stdout == ""
    assert "48 entities" in build.stderr
    assert re.search(r"70 mentions\): accuracy 0\.\d+.*B³\+", train.stderr)
    assert "24 queries" in predict.stderr
    assert json.loads(command(*demo[-1].split(), "--json").stdout)["accuracy"] > 0.7
    again = [command(*line.split()) for line in demo]
    assert [(o.status, o.stdout) for o in again] == [(0, "")] * 3 + [(0, evaluate.stdout)]
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"kb", "model", "run.tab"}


def test_a_run_has_a_row_for_each_query_on_standard_output_or_in_a_file(predict, queries, tmp_path):
    printed = predict().stdout
    assert all(map(ROW.fullmatch, printed.splitlines()))
    assert re.findall(r"EL_ENG_\d+", printed) == re.findall(r"EL_ENG_\d+", queries.read_text())
    assert predict("--out", tmp_path / "run.tab", queries=queries.parent).status == 0
    assert (tmp_path / "run.tab").read_text() == printed


def test_documents_may_be_elsewhere_and_gold_is_not_needed(predict, queries, tmp_path):
    docs = queries.with_name("source_documents").rename(tmp_path / "corpus")
    queries.with_name("links.tab").unlink()
    assert_refused(predict(queries=queries), "source_documents")
    assert predict("--docs", docs, queries=queries).stdout == predict().stdout
    assert predict("--docs", docs, queries=queries.parent).stdout == predict().stdout


def test_a_trace_matches_the_run_and_gives_candidate_recall(predict, example, tmp_path):
    run, trace = tmp_path / "run.tab", tmp_path / "trace.jsonl"
    predict("--out", run, "--trace", trace)
    rows = [line.split("\t") for line in run.read_text().splitlines()]
    expected = {query: None if label.startswith("NIL") else label for query, label, _ in rows}
    assert {record["query"]: record["tac_id"] for record in read_jsonl(trace)} == expected
    scores = command("evaluate", example / "test", run, "--trace", trace, "--json")
    assert json.loads(scores.stdout)["candidate_recall"] > 0.9


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<docid>eng-WL-2012-8</docid><beg>191", "<docid>absent</docid><beg>191"),
        ("<name>Fennimarsh</name>", "<name>Zyx Qwv</name>"),
        ("<beg>191</beg><end>200</end>", "<beg>9191</beg><end>9200</end>"),
    ],
    ids=["missing document", "absent name", "wrong offsets"],
)
def test_a_bad_query_is_named_gets_a_row_and_costs_no_other(predict, queries, old, new):
    spoil(queries, old, new)
    outcome = predict(queries=queries)
    assert outcome.status == PARTIAL
    assert "EL_ENG_00094" in outcome.stderr and "1 of the queries" in outcome.stderr
    rows, clean = outcome.stdout.splitlines(), predict().stdout.splitlines()
    assert rows[:-3] == clean[:-3]  # the last three share a document
    assert len(rows) == len(clean) and ROW.fullmatch(rows[-1])


def test_a_duplicate_id_is_named(predict, queries):
    spoil(queries, "EL_ENG_00094", "EL_ENG_00093")
    outcome = predict(queries=queries)
    assert outcome.status != 0 and "EL_ENG_00093" in outcome.stderr


def test_cut_off_queries_are_refused_and_an_earlier_run_stays(predict, queries, tmp_path):
    run = tmp_path / "run.tab"
    predict("--out", run)
    before = run.read_bytes()
    queries.write_bytes(queries.read_bytes()[:-200])
    assert_refused(predict("--out", run, queries=queries), queries, "line")
    assert run.read_bytes() == before


def test_no_output_takes_the_place_of_something_else(predict, example, example_kb, queries):
    folder, gold = queries.parent, queries.with_name("links.tab")
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    for path in (gold, queries, folder):
        assert_refused(predict("--out", path, queries=queries), path)
        assert_refused(predict("--trace", path, queries=queries), path)
        assert_refused(command("train", "--kb", example_kb, "--out", path), path)
        assert_refused(command("build", "--dump", example / "wiki.xml", "--out", path), path)
    assert_refused(predict("--out", folder / "both", "--trace", folder / "both"), "twice")
    assert_refused(command("train", "--kb", example_kb, "--out", example_kb), "twice")
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == before


def test_a_cut_off_dump_leaves_no_kb(example, tmp_path):
    dump = tmp_path / "wiki.xml"
    dump.write_bytes((example / "wiki.xml").read_bytes()[:-500])
    assert_refused(command("build", "--dump", dump, "--out", tmp_path / "kb", "--jobs", 1), dump)
    assert not (tmp_path / "kb").exists()


@pytest.mark.parametrize(
    "choice",
    ["--ranker=ranksvm", "--ranker=linear", "--ranker=prior.pooled", "--config=erbs-run1"],
)
def test_each_ranker_trains_and_predicts(train, predict, example, tmp_path, choice):
    assert train("--tac", example / "train", choice).status == 0
    assert choice.partition("=")[2] in command("info", tmp_path / "m").stdout
    assert predict("--model", tmp_path / "m", "--out", tmp_path / "run.tab").status == 0
    scores = command("evaluate", example / "test", tmp_path / "run.tab", "--json")
    assert json.loads(scores.stdout)["accuracy"] > 0.5


def test_labelled_sets_and_the_kbs_links_can_be_mixed(train, example):
    assert "the KB's links" in train().stderr
    report = train("--tac", example / "train", "--gold", example / "news.jsonl").stderr
    assert all(name in report for name in ("queries.xml", "news.jsonl", "the KB's links"))


def test_a_sets_parts_can_be_named_and_a_bad_query_is_reported(train, queries, tmp_path):
    links = queries.with_name("links.tab").rename(tmp_path / "answers")
    docs = queries.with_name("source_documents").rename(tmp_path / "corpus")
    spoil(queries, "<docid>eng-WL-2012-8", "<docid>absent")
    outcome = train("--queries", queries, "--links", links, "--docs", docs, "--ranker=linear")
    assert outcome.status == PARTIAL and "absent" in outcome.stderr
    assert command("info", tmp_path / "m").status == 0


def test_training_refuses_what_it_would_have_to_guess_or_ignore(train, example, tmp_path):
    assert_refused(train("--tac", example), "train", "test")
    assert_refused(train("--ranker", "ranksvn"), "ranksvm")
    assert_refused(train("--tac", example / "train", "--tac", example / "train"), "twice")
    assert_refused(
        train("--gold", example / "news.jsonl", "--gold", example / "news.jsonl"), "twice"
    )
    assert train("--docs", example / "train" / "source_documents").status == 2
    assert train("--links", example / "train" / "links.tab").status == 2
    assert not (tmp_path / "m").exists()


def test_info_describes_a_kb_and_a_model_and_nothing_else(example, example_kb, example_model):
    facts = json.loads(command("info", example_kb, "--json").stdout)
    assert (facts["kind"], facts["counts"]["entities"]) == ("KB", 48)
    assert "wiki.xml" in command("info", example_kb).stdout
    assert "train/queries.xml" in command("info", example_model).stdout
    assert_refused(command("info", example), "neither")
    assert_refused(command("info", example / "absent"), "no such")


def test_help_loads_no_numeric_library():
    arguments = [sys.executable, "-X", "importtime", "-m", "ukplink", "--help"]
    shown = subprocess.run(arguments, capture_output=True, text=True, check=True)
    imported = set(re.findall(r"\| +(\w+)", shown.stderr))
    assert "predict" in shown.stdout and "typer" in imported
    assert not imported & {"numpy", "numba", "scipy", "lightgbm", "sklearn", "pyarrow"}
