"""The starter that is in the package."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pytest

from scripts import list_kernels
from scripts.make_starter import MAX_BYTES, stored_bytes
from ukplink import Linker, UkplinkError
from ukplink.models.model import read_model
from ukplink.starter.compiling import KERNELS
from ukplink.starter.prepared import MODEL, PACKAGE, decompress_model

TEXT = "Angela Merkel met Barack Obama in Berlin. Later, Obama flew on to Paris."
TITLES = ["Angela Merkel", "Barack Obama", "Berlin", "Barack Obama", "Paris"]


@pytest.fixture(scope="module")
def linker():
    return Linker.load()


def test_it_keeps_to_its_size():
    assert stored_bytes(PACKAGE) <= MAX_BYTES


def test_the_model_needs_only_features_that_exist_and_knows_no_news_corpus(tmp_path):
    decompress_model(PACKAGE / MODEL, tmp_path / "model")
    try:
        model = read_model(tmp_path / "model")
    except UkplinkError as error:
        pytest.fail(f"{error}; run `python -m scripts.make_starter --only model`", pytrace=False)
    names = [data["name"] for data in model.trained_with["data"]]
    assert names == ["gum-train.jsonl", "the KB's links", "single sentences"]


def test_it_links_a_text_in_this_process_and_in_another(linker):
    assert [link.title for link in linker.link(TEXT).links] == TITLES
    assert pickle.loads(pickle.dumps(linker)).link(TEXT) == linker.link(TEXT)
    assert linker.search("Oslo")[0].entity.url == "https://en.wikipedia.org/wiki/Oslo"


def test_it_has_no_text_no_page_id_and_nothing_of_tac(linker):
    kb = linker.kb
    lines = kb.strings("description", np.arange(0, len(kb), 50))
    assert not any(" is a " in line or len(line) > 100 for line in lines)  # composed, not quoted
    assert kb.column("page_id", np.arange(len(kb))).max() == -1
    assert not kb.base.array("entity.tac_id").size
    assert "tac" not in {source["kind"] for source in kb.manifest["sources"]}
    assert not (kb.path / "sample.jsonl").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["link", "--text", TEXT], lambda out: "wiki/Barack_Obama" in json.dumps(out)),
        (
            ["explain", "--json", "--text", TEXT, "--name", "Berlin"],
            lambda out: "Berlin" in str(out),
        ),
        (["info", "--json"], lambda out: out["counts"]["entities"] > 100_000),
    ],
    ids=["link", "explain", "info"],
)
def test_commands_use_it_and_point_to_a_full_kb(linker, arguments, expected):
    command = [sys.executable, "-m", "ukplink", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert expected(json.loads(done.stdout))
    assert "ukplink build --download en --out kb" in done.stderr and "Preparing" not in done.stderr


@pytest.mark.parametrize("gap", [" ", "\n", "\r\n"])
def test_a_name_survives_a_sentence_break_after_its_abbreviation(gap):
    [link] = Linker.load().link(f"We saw St.{gap}Louis today.").links
    assert (link.start, link.surface) == (7, f"St.{gap}Louis")


def test_the_kernels_that_are_compiled_ahead_are_those_that_linking_calls(linker):
    linker.link(list_kernels.TEXT)
    listed, called = json.loads(KERNELS.read_bytes()), list(list_kernels.called_kernels())
    stale = [kernel for kernel in listed if kernel not in called]
    assert len(listed) > 20 and not stale, "run python -m scripts.list_kernels"
