"""A KB and a model that were saved in a released format still open, and give their answers."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest

from ukplink import Linker
from ukplink.kb.losses import kb_losses, model_losses


@pytest.fixture(scope="module", params=[1, 2])
def version(request):
    return request.param


@pytest.fixture(scope="module")
def saved(version, tmp_path_factory):
    folder = tmp_path_factory.mktemp("format")
    with tarfile.open(Path(__file__).with_name(f"format-{version}.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.mark.parametrize("model", ["model", "kb/model"])
def test_the_answers_are_those_of_the_release_that_saved_them(version, saved, model):
    linker = Linker.load(saved / "kb", saved / model)
    assert linker.kb.manifest["format"] == version and linker.kb.overlay is not None
    answers = json.loads((saved / "answers.json").read_bytes())
    documents = [document for document in answers if document["model"] == model]
    titles = []
    for document in documents:
        spans = [(link["start"], link["end"]) for link in document["links"]]
        links = linker.link(document["text"], spans).links
        for link, expected in zip(links, document["links"], strict=True):
            found = {key: link.as_json().get(key) for key in expected}
            assert found == pytest.approx(expected, abs=0.02)
            titles.append(link.title)
    # The overlay has added the first, given the second a name, and removed the third.
    assert titles[-3:-1] == ["Gannet Star", "Ostrey"] and titles[-1] != "Dunmarrow Copper"


def test_what_a_new_build_would_drop_is_known(saved, tmp_path):
    assert not list(model_losses(saved / "model"))
    kb = shutil.copytree(saved / "kb", tmp_path / "kb")
    (lost,) = kb_losses(kb)
    assert "--base" in lost
    shutil.rmtree(kb / "model")
    shutil.copytree(saved / "model", kb / "model")
    assert "trained after the build" in list(kb_losses(kb))[-1]
