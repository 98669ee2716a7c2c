"""Cutting a KB down to a pack, and indexing it again."""

import json
import pickle
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pytest
from building import write_pages
from hypothesis import given
from hypothesis import strategies as st
from wikis import answer, build, write_lines

import ukplink
from ukplink import Linker, UkplinkError
from ukplink.build.overlay import build_overlay
from ukplink.kb import schema
from ukplink.kb.tables import topics
from ukplink.kb.tables.packing import Lists, Numbers, Strings
from ukplink.kb.vectors import unit_rows
from ukplink.opening import open_kb
from ukplink.packs.columns import decode_all, encode
from ukplink.packs.writing import pack
from ukplink.util.arrays import Ragged

OWN = [
    {"id": "ship-1", "title": "Gannet Star", "text": "A trawler.", "aliases": ["the Gannet"]},
    {"id": "ship-2", "title": "Gannet Star", "description": "A racing yacht"},
]


@pytest.fixture(scope="module")
def whole(example, tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(schema, "MAX_INLINKS", 12)  # so that some lists are cut off
        return build(
            folder / "kb",
            dumps=[example / "wiki.xml"],
            pages=[example / "pages.jsonl", *write_pages(folder, files=4, pages=120)],
            crosswikis=[example / "dictionary.txt"],
            tac_kb=example / "tac-kb",
            keep_red_links=True,
            join=False,
        )


@pytest.fixture(scope="module")
def both(whole):
    """The KB of a pack with room for all, the whole one, and each entity's number in that."""
    assert pack(whole.path, whole.path.with_name("all.pack"))["left_out"] == 0
    kb = open_kb(whole.path.with_name("all.pack"))
    return kb, whole, whole.find_titles(kb.strings("title", np.arange(len(kb))))


def lists(rows):
    return [rows.values[start:end].tolist() for start, end in zip(*rows[:2], strict=True)]


def test_entities_keep_their_columns_and_identifiers(both):
    kb, full, numbers = both
    own = np.arange(len(kb))
    assert sorted(numbers) == own.tolist() and (np.diff(kb.popularity(own)) <= 0).all()
    for name in ("type", "qid", "page_id", "tac_step", "popularity", "degree", "held_degree"):
        assert kb.column(name, own).tolist() == full.column(name, numbers).tolist()
    for name in ("id", "label", "tac_id", "description"):
        assert kb.strings(name, own) == full.strings(name, numbers)
    for name in ("titles", "tac_ids"):
        ours, theirs = kb.base.map(name), full.base.map(name)
        assert np.array_equal(ours.index.keys, theirs.index.keys)
        assert np.array_equal(numbers[ours.values], theirs.values)
    assert kb.tables == full.tables and kb.counts == full.counts


def test_the_graph_and_the_bags_come_back(both):
    kb, full, numbers = both
    own = np.arange(len(kb))
    assert full.column("held_degree", numbers).any() and full.degree(numbers).max() > 12
    assert lists(kb.inlinks(own)) == lists(full.inlinks(numbers))
    linked = [sorted(2 * numbers[v >> 1] + v % 2 for v in row) for row in lists(kb.outlinks(own))]
    assert linked == lists(full.outlinks(numbers))
    for read in ("articles", "link_contexts"):
        ours, theirs = getattr(kb, read)(own), getattr(full, read)(numbers)
        assert list(map(sorted, lists(ours))) == list(map(sorted, lists(theirs)))


def test_names_keep_their_counts_with_and_without_the_held_out_pages(both):
    kb, full, numbers = both
    keys = full.name_keys()
    assert np.array_equal(kb.name_keys(), keys) and kb.spellings(keys) == full.spellings(keys)

    def rows(owners, entities, counts, flags):
        return sorted(zip(owners, entities, counts.round(2).tolist(), flags, strict=True))

    owners, entities, *rest = kb.stored_entries(keys)
    assert rows(owners, numbers[entities], *rest) == rows(*full.stored_entries(keys))


def test_words_survive_rounding_and_a_model_trains_on_the_sample(both, tmp_path):
    kb, full, _ = both
    hashes = full.vocabulary.index.keys
    ours, theirs = kb.vocabulary.describe(hashes), full.vocabulary.describe(hashes)
    assert np.array_equal(ours.terms, theirs.terms) and np.array_equal(ours.vectors, theirs.vectors)
    assert ours.background == pytest.approx(theirs.background, rel=1e-4)
    assert ours.idf == pytest.approx(theirs.idf, abs=0.006)
    assert kb.word_vectors == pytest.approx(full.word_vectors, abs=0.01)
    assert np.array_equal(kb.type_model.weights, full.type_model.weights)
    training = ukplink.train(full.path.with_name("all.pack"), tmp_path / "model", jobs=1)
    unpacked = ukplink.train(full.path, tmp_path / "other", jobs=1)
    ours, theirs = (t.model.trained_with["data"][0] for t in (training, unpacked))
    assert ours["cross_validated_accuracy"] == pytest.approx(
        theirs["cross_validated_accuracy"], abs=0.1
    )


def test_a_small_one_keeps_the_best_known_and_all_of_the_users_own(whole, tmp_path):
    changes = [*OWN, {"title": "Dunmarrow Copper", "removed": True}]
    build_overlay(whole.path, [write_lines(tmp_path / "own.jsonl", changes)], tmp_path / "kb")
    counts = pack(tmp_path / "kb", tmp_path / "small.pack", model="vinculum", max_size="20kB")
    assert counts["bytes"] == (tmp_path / "small.pack").stat().st_size <= 20_000
    linker = Linker.load(tmp_path / "small.pack")
    kb, everyone = linker.kb, whole.popularity(np.arange(len(whole)))
    assert counts["left_out"] > 0 and len(kb) == counts["entities"] > 50
    assert kb.popularity(np.arange(len(kb))).mean() > everyone.mean()
    assert answer(linker, "[the Gannet] sailed.").entity_id == "ship-1"
    ids, lines = (kb.strings(name, np.arange(len(kb))) for name in ("id", "description"))
    assert lines[ids.index("ship-2")] == "A racing yacht"
    assert kb.find_titles(["Dunmarrow Copper"]).tolist() == [-1]


def test_topic_vectors_that_are_derived_again_resemble_the_stored_ones(both, tmp_path, monkeypatch):
    _, full, numbers = both
    monkeypatch.setattr(topics, "_ROOM_PER_ENTITY_VECTOR", 10**12)
    pack(full.path, tmp_path / "derived.pack")
    ours = open_kb(tmp_path / "derived.pack").column("vector", np.arange(len(full)))
    cosines = (unit_rows(ours) * unit_rows(full.column("vector", numbers))).sum(1)
    assert np.median(cosines) > 0.9 and cosines.min() < 0.99


def test_a_large_model_leaves_the_rest_of_the_room_to_entities(example_kb, example_model, tmp_path):
    size = pack(example_kb, tmp_path / "a.pack", model=example_model)["bytes"]
    counts = pack(example_kb, tmp_path / "a.pack", model=example_model, max_size=size - 2000)
    assert counts["entities"] == 48 and 0.9 * size - 2000 < counts["bytes"] <= size - 2000


def test_it_is_a_kb_to_python_pickles_commands_and_overlays(example_kb, example_model, tmp_path):
    path, text = tmp_path / "kb.pack", "Ilse Quillfeather sailed to Skerrow."
    command = [sys.executable, "-m", "ukplink", "pack", example_kb, "--model", example_model]
    subprocess.run([*command, "--out", path], check=True)
    linker = Linker.load(path)
    expected = [link.entity for link in Linker.load(example_kb, example_model).link(text).links]
    assert expected and [link.entity for link in linker.link(text).links] == expected
    assert pickle.loads(pickle.dumps(linker)).link(text) == linker.link(text)
    assert ukplink.info(path)["counts"]["entities"] == 48
    build_overlay(path, [write_lines(tmp_path / "own.jsonl", OWN)], tmp_path / "more")
    assert len(Linker.load(tmp_path / "more").kb) == 50

    script = f"import sys, ukplink; ukplink.Linker.load(sys.argv[1]).link({text!r}); print(*sys.modules)"  # fmt: skip  # noqa: E501
    loaded = subprocess.check_output([sys.executable, "-c", script, path], text=True).split()
    assert not {"pyarrow", "scipy.sparse", "sklearn"} & set(loaded)


def test_format_1_packs_with_its_overlay_and_gains_descriptions_from_a_new_one(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "faults" / "format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    assert "description" not in open_kb(tmp_path / "kb").tables
    own = write_lines(tmp_path / "own.jsonl", [{"id": "7", "title": "Tern", "description": "Tug"}])
    build_overlay(tmp_path / "kb", [own], tmp_path / "more")
    assert json.loads((tmp_path / "more" / "manifest.json").read_bytes())["format"] == 2
    for name in ("kb", "more"):
        pack(tmp_path / name, tmp_path / f"{name}.pack")
        linker = Linker.load(tmp_path / f"{name}.pack")
        assert answer(linker, "[Gannet Star]").entity_id == "ship-001"
        ostrey = answer(linker, "[Oystertown]")
        assert (ostrey.title, ostrey.description) == ("Ostrey", None)
    assert answer(linker, "[Tern]").description == "Tug"


def test_a_list_without_links_is_kept_whole_or_refused(tmp_path):
    names = [{"title": f"Widget {number * 7919 % 10007}"} for number in range(3000)]
    kb = build(tmp_path / "kb", pages=[write_lines(tmp_path / "list.jsonl", names)])
    assert pack(kb.path, tmp_path / "list.pack", max_size="30kB")["left_out"] == 0
    assert len(open_kb(tmp_path / "list.pack")) == 3000
    before = (tmp_path / "list.pack").read_bytes()
    with pytest.raises(UkplinkError, match=r"3,000 own entities alone take .* raise --max-size"):
        pack(kb.path, tmp_path / "list.pack", max_size="5kB")
    assert (tmp_path / "list.pack").read_bytes() == before


def test_the_same_kb_gives_the_same_bytes_and_only_a_pack_is_replaced(both, tmp_path):
    source = both[1].path
    pack(source, tmp_path / "again.pack")
    assert (tmp_path / "again.pack").read_bytes() == source.with_name("all.pack").read_bytes()
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(UkplinkError, match="exists and is not a pack"):
        pack(source, tmp_path / "notes.txt")
    with pytest.raises(UkplinkError, match="--max-size takes a size"):
        pack(source, tmp_path / "new.pack", max_size="forty")


@given(st.lists(st.tuples(st.lists(st.integers(0, 5)), st.integers(0, 2**63 - 1), st.text())))
def test_columns_come_back_as_they_were(rows):
    rows = [(sorted(some), key, text.replace("\0", "")) for some, key, text in rows]
    columns = {
        "six": Numbers("six", np.float32, width=2),
        "lists": Lists("rows", below="six", values="cells"),
        "keys": Numbers("rows", np.int64, ascending=True),
        "texts": Strings("rows"),
    }
    cells = np.array([cell for row in rows for cell in row[0]], np.int64)
    values = {
        "six": np.arange(12.0).reshape(6, 2),
        "lists": Ragged(np.cumsum([0, *(len(row[0]) for row in rows)]), cells),
        "keys": np.sort(np.array([row[1] for row in rows], np.int64)),
        "texts": [row[2] for row in rows],
    }
    members = dict(pair for n, c in columns.items() for pair in encode(n, c, values[n]))
    back = decode_all(columns, members.__getitem__, 1)
    assert lists(back["lists"].rows(np.arange(len(rows)))) == [row[0] for row in rows]
    assert np.array_equal(back["keys"], values["keys"]) and back["texts"] == values["texts"]
    assert np.array_equal(back["six"], values["six"])
