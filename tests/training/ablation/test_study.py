import json
import shutil
from dataclasses import replace

import pytest
from typer.testing import CliRunner

import ukplink
from ukplink.cli.app import app
from ukplink.training.ablation import runner, store
from ukplink.training.ablation.results import holm


def command(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def assert_same(scores, by_hand):
    assert scores.calibration_error == pytest.approx(by_hand.calibration_error)
    rounded = {"calibration_error": None, "auroc": None, "by_type": {}, "by_genre": {}}
    assert replace(scores, **rounded) == replace(by_hand, **rounded)


@pytest.fixture
def calls(monkeypatch):
    """The names of the rows that are run, and the datasets whose features are computed."""
    seen = {"rows": [], "prepared": []}
    run, prepare = runner._Setting.run, runner.prepare

    def counted_run(setting, row, *arguments, **options):
        if seen.get("stop at") == row.name:
            raise KeyboardInterrupt
        seen["rows"].append(row.name)
        return run(setting, row, *arguments, **options)

    def counted_prepare(dataset, *arguments):
        seen["prepared"].append(dataset.name)
        return prepare(dataset, *arguments)

    monkeypatch.setattr(runner._Setting, "run", counted_run)
    monkeypatch.setattr(runner, "prepare", counted_prepare)
    return seen


def test_every_row_equals_train_predict_and_evaluate(study, example, example_kb, tmp_path):
    (tmp_path / "study.toml").write_text(
        'with_features = ["pagerank"]\n'
        '[study]\nover = ["prior", "pagerank", "suffix", "wikipedia", "limits"]\nlimits = [1]'
    )
    results = study(config=tmp_path / "study.toml", cross_validate=True)
    assert len({row.sets["test"].scores.calibration_error for row in results.rows}) > 3
    for row in results.rows:
        written = tmp_path / "out" / row.configuration_file
        model, run = tmp_path / "model", tmp_path / "run.tab"
        config = [written] if row.against else [tmp_path / "study.toml", "--folds", 2]
        kb = ("--kb", example_kb)
        command("train", *kb, "--tac", example / "train", "--out", model, "--config", *config)
        command("predict", example / "test", *kb, "--model", model, "--out", run)
        by_hand, own = ukplink.evaluate(example / "test", run), row.sets["test"]
        assert_same(own.scores, by_hand)
        assert own.accuracy.value == pytest.approx(by_hand.accuracy)
        assert own.b_cubed_plus.value == pytest.approx(by_hand.b_cubed_plus.f1)
        trained = json.loads((model / "manifest.json").read_text())["trained_with"]["data"][0]
        assert row.sets["train"].accuracy.value == trained["cross_validated_accuracy"]


def test_gold_titles_are_scored_as_evaluate_scores_them(planted, tmp_path):
    documents = list(map(json.loads, (planted / "types.jsonl").read_text().splitlines()))
    for number, document in enumerate(documents[:6]):  # NILs that cluster within documents
        document["text"] = f"Nobody knows of {number}."
        document["mentions"] = [{"start": 0, "end": 6, "title": None, "nil_id": "1"}]
    documents[6]["mentions"][0]["title"] = "No such page"
    test, linked, kb = tmp_path / "test.jsonl", tmp_path / "linked.jsonl", planted / "kb"
    test.write_text("\n".join(map(json.dumps, documents)))
    gold = [planted / "train.jsonl"]
    results = ukplink.ablate(kb, tmp_path / "out", gold=gold, test=[test], over=["pagerank"])
    ukplink.train(kb, tmp_path / "model", gold=gold, config="full")
    command("link", test, "--kb", kb, "--model", tmp_path / "model", "--out", linked)
    by_hand, own = ukplink.evaluate(test, linked, kb=kb), results.rows[0].sets["test.jsonl"]
    assert_same(own.scores, by_hand)
    assert own.accuracy.value == pytest.approx(by_hand.in_kb_accuracy)
    assert own.b_cubed_plus.value == pytest.approx(by_hand.b_cubed_plus.f1)
    assert all(shares[-1] == pytest.approx(33 / 34) for shares in list(own.recall.values())[:2])


def test_an_interrupted_study_resumes_with_the_same_scores(study, calls, tmp_path):
    over = ["prior", "types", "pagerank"]
    calls["stop at"] = "without types"
    with pytest.raises(KeyboardInterrupt):
        study(over=over, jobs=1)
    calls.update({"rows": [], "stop at": None})
    resumed = study(over=over)
    assert sorted(calls["rows"]) == ["without pagerank", "without types"]

    shutil.rmtree(tmp_path / "out")
    calls["prepared"].clear()
    assert [row.sets for row in study(over=over).rows] == [row.sets for row in resumed.rows]
    assert len(calls["prepared"]) == len(set(calls["prepared"]))


def test_the_cache_serves_only_the_same_data_settings_and_code(
    example, example_kb, calls, tmp_path, monkeypatch
):
    test = shutil.copytree(example / "test", tmp_path / "test")
    source = tmp_path / "code" / "module.py"
    source.parent.mkdir()
    source.write_text("one")
    monkeypatch.setattr(store.models, "__path__", [str(source.parent), *store.models.__path__])

    def runs(kb=example_kb, **options):
        calls["rows"].clear()
        given = {"test": [test], "config": "vinculum-types", "over": ["state"]}
        ukplink.ablate(kb, tmp_path / "out", **given | options)
        return len(calls["rows"])

    def edit(path, old, new):
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new, 1))

    assert (runs(), runs(), runs(over=["state", "demonym"]), runs(seed=1)) == (2, 0, 1, 2)
    edit(test / "links.tab", "NIL", "NIL9")
    assert runs() == 2
    edit(test / "source_documents" / "eng-WL-2012-7.xml", " the ", " one ")
    assert runs() == 2
    edit(source, "one", "two")
    assert runs() == 2
    for path in (tmp_path / "out" / "runs").glob("*.gz"):
        path.write_bytes(path.read_bytes()[:100])
    assert runs() == 2
    other = tmp_path / "kb"
    ukplink.build_kb(
        other, dumps=[example / "wiki.xml"], tac_kb=example / "tac-kb", train=False, jobs=1
    )
    assert runs(other) == 2


def test_the_papers_tables(study):
    ling = study(config="vinculum", tac=[])
    accuracy = {row.name: row.sets["test"].accuracy for row in ling.rows}
    assert accuracy["dictionary"].value < accuracy["fine types"].value
    assert accuracy["fine types"].value < accuracy["gold fine types"].value
    assert accuracy["both kinds of coherence"].value == accuracy["vinculum"].value
    gain = accuracy["vinculum"].value - accuracy["coreference"].value
    assert accuracy["both kinds of coherence"].effect.difference == pytest.approx(gain)
    assert ling.row("gold fine types").configuration_file is None

    erbs = study(config="erbs-run1")
    assert [row.name for row in erbs.rows] == ["erbs-run1", "erbs-run7"]
    assert [(s.name, s.cross_validated) for s in erbs.sets] == [("train", True), ("test", False)]


def test_one_alone_and_cumulative(study):
    results = study(
        modes=["alone", "cumulative"], over=["coherence", "string.levenshtein", "prior"]
    )
    assert results.row("adding prior").against == "starting with coherence"
    assert results.row("only prior").sets["test"].accuracy.value > 0.5
    assert results.row("only prior").cost_ms > 0


def test_a_test_set_may_not_repeat_training_texts(planted, tmp_path):
    lines = (planted / "train.jsonl").read_text().splitlines()
    copy = json.loads(lines[0])
    copy |= {"id": "another", "text": copy["text"].upper()}
    (test := tmp_path / "test.jsonl").write_text(json.dumps(copy))
    options = {"gold": [planted / "train.jsonl"], "test": [test], "over": ["state"]}
    options["config"] = "vinculum-dictionary"
    with pytest.raises(ukplink.UkplinkError, match="1 of the 160 training documents"):
        ukplink.ablate(planted / "kb", tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()
    results = ukplink.ablate(planted / "kb", tmp_path / "out", drop_overlap=True, **options)
    assert results.provenance["data"][0]["documents"] == 159


def test_sets_that_cannot_be_scored_are_refused(study, example):
    with pytest.raises(ukplink.UkplinkError, match=r"training documents in .*, such as"):
        study(test=[example / "train" / "queries.xml"], drop_overlap=True)
    with pytest.raises(ukplink.UkplinkError, match="named twice"):
        study(test=[example / "test"] * 2)


def test_the_command_keeps_to_its_own_folder(example, example_kb, tmp_path):
    words = ("ablate", "--kb", example_kb, "--test", example / "test", "--config", "vinculum")
    result = command(*words, "--out", tmp_path / "out")
    assert result.stdout == (tmp_path / "out" / "tables.md").read_text()
    assert "gold fine types (oracle)" in result.stdout
    (tmp_path / "results.json").write_text("mine")
    with pytest.raises(ukplink.UkplinkError, match="is not a study"):
        command(*words, "--out", tmp_path)
    assert (tmp_path / "results.json").read_text() == "mine"


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])
