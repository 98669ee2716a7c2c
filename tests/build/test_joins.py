import pytest
from wikis import answer, build, listed, write_dump

import ukplink
from ukplink import Linker
from ukplink.build.overlay import JOINS
from ukplink.build.plan import Source
from ukplink.errors import InputError
from ukplink.kb.entities import describe_entities
from ukplink.kb.identifiers import Identifiers

ARTICLES = {
    "Tidewright": "Tidewright is a company in Orlia.",
    "Keelson (company)": "Keelson is a company that builds boats.",
    "Keelson": "Keelson is a town in Orlia.",
    "Gannet Works": "Gannet Works is a company that makes drills.",
    "Ostrey": "Ostrey is a town in Orlia.",
    "Skerrow": "Skerrow is a town in Orlia.",
    "Mercury": "Mercury is a planet.",
    "Orlia Football Club": "Orlia Football Club is a football club.",
    "Ana Velmar": "Ana Velmar is a footballer from Orlia.",
    "BrightSail": "It began in Orlia.",
    "Brightsail": "",
    "1847": "It began on a Friday.",
    "Red Quay": "It was there.",
}


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wiki")
    links = " and ".join(f"[[{title}]]" for title in ARTICLES)
    pages = ARTICLES | {f"Trip {n}": f"We saw {links}." for n in range(6)}
    dump = write_dump(folder / "wiki.xml", [(n, *page) for n, page in enumerate(pages.items(), 1)])
    return build(folder / "kb", dumps=[dump]).path


@pytest.fixture
def add(wiki, tmp_path):
    """Each call builds on the one before."""

    def add(table, **options):
        out = tmp_path / "kb"
        (tmp_path / "own.csv").write_text(table, "utf-8")
        return build(
            out, base=out if out.exists() else wiki, pages=[tmp_path / "own.csv"], **options
        )

    return add


def entity(kb, id):
    [found] = describe_entities(kb, Identifiers(kb).find([id])).values()
    return found


def joins(kb):
    path = kb.path / JOINS
    return path.read_text("utf-8-sig").splitlines()[1:] if path.exists() else []


def test_a_firm_joins_under_its_legal_name_and_stays_as_it_is(add):
    table = "id,name,Seat\n1,TIDEWRIGHT CORP /DE/,Oslo\n2,Keelson Ltd,\n3,Ostrey Ltd,\n"
    for kb in (add(table), add(table)):
        assert sorted(joins(kb)) == [
            "1,TIDEWRIGHT CORP /DE/,Tidewright",
            "2,Keelson Ltd,Keelson (company)",
        ]
        found = answer(Linker.load(kb.path, "vinculum"), "Shares of [Tidewright] fell.")
        assert (found.entity_id, found.title, found.columns) == (
            "1",
            "Tidewright",
            {"Seat": "Oslo"},
        )
        assert found.page_id == 1


@pytest.mark.parametrize(
    ("table", "count"),
    [
        ("id,name,description\n1,Mercury,A ferry.\n", 0),
        ("name,description\nMercury,A ferry.\n", 0),
        ("id,name,description\n1,Ostrey,A ferry in Orlia\n2,Skerrow,A ferry\n3,Keelson,A ferry", 0),
        ("id,name,Country\n1,Ostrey,Chile\n", 0),
        ("id,name,Country\n1,Ostrey,Chile\n2,Ostrey,Orlia\n", 1),
        ("id,name,description\n1,Orlia Football Club,Orlia Football Club is a film.\n", 0),
        ("id,name,description\n1,Orlia Football Club,Orlia Football Club is a team.\n", 1),
        ("id,name\n1,Ana Velmar\n", 0),
        ("id,name,description\n1,Ana Velmar,Accountant\n", 0),
        ("id,name,description\n1,Ana Velmar,Footballer\n", 1),
        ("id,name\n1,Tidewright\n2,Gannet Works\n", 2),
    ],
)
def test_a_name_alone_is_not_enough(add, table, count):
    kb = add(table)
    assert len(joins(kb)) == count
    assert len(kb) - len(kb.base) == len(table.splitlines()) - 1 - count


def test_a_join_can_be_undone_moved_and_removed(add):
    add("id,name,Seat\n1,Tidewright Ltd,Oslo\n")
    kb = add("id,same_as\n1,none\n")
    assert (joins(kb), entity(kb, "1").page_id) == ([], None)
    assert (entity(kb, "1").title, entity(kb, "1").columns) == ("Tidewright Ltd", {"Seat": "Oslo"})
    kb = add("id,same_as\n1,Gannet Works\n")
    assert (entity(kb, "1").title, entity(kb, "1").columns) == ("Gannet Works", {"Seat": "Oslo"})
    assert list(listed(kb, "Tidewright Ltd")) == ["Gannet Works"]
    kb = add("id,removed\n1,yes\n")
    assert (Identifiers(kb).find(["1"])[0], kb.counts["entities"]) == (-1, len(kb.base))
    with pytest.raises(InputError, match=r"own\.csv, line 2: the base has no 'Zorbia'"):
        add("id,name,same_as\n2,Z,Zorbia\n")


def test_joining_can_be_turned_off(add):
    assert joins(add("id,name\n1,Tidewright Ltd\n", join=False)) == []


def test_namesakes_without_ids_stay_apart_when_added_twice(add):
    table = "name,Country\nZorbia,Chile\nZorbia,Peru\n"
    assert [len(kb) - len(kb.base) for kb in (add(table), add(table))] == [2, 2]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("own.csv", "id,name\n1,Tidewright Ltd\n"),
        ("own.jsonl", '{"id": "1", "title": "Tidewright Ltd", "text": "It builds turbines."}'),
    ],
)
def test_a_list_beside_a_dump_joins_too(wiki, tmp_path, monkeypatch, name, content):
    (tmp_path / name).write_text(content)
    read, chunks = [], Source.chunks
    monkeypatch.setattr(Source, "chunks", lambda self: read.append(self.path.name) or chunks(self))
    for _ in range(2):
        kb = build(tmp_path / "kb", dumps=[wiki.with_name("wiki.xml")], pages=[tmp_path / name])
        assert entity(kb, "1").page_id == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["kb", name]
    assert read.count(name) == 2


def test_a_pack_keeps_joins_and_columns(add, tmp_path):
    ukplink.pack(add("id,name,Seat\n1,Tidewright Ltd,Oslo\n").path, tmp_path / "own.pack")
    found = entity(Linker.load(tmp_path / "own.pack", "vinculum").kb, "1")
    assert (found.title, found.columns) == ("Tidewright", {"Seat": "Oslo"})


FIRMS = "id,name\n1,Tidewright\n2,Gannet Works\n3,Keelson Ltd\n"


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("id,name,Sector\n9,Tidewright,Industrials", "Tidewright"),
        ("id,name\n9,TIDEWRIGHT PUBLIC LTD CO \\DE\\", "Tidewright"),
        (FIRMS + "9,Brightsail Inc", "Brightsail"),  # its links are split between two spellings
        ("id,name\n9,1847 Holdings LLC", None),
        ("id,name\n9,Redquay Ltd", None),
    ],
)
def test_how_firms_are_written(add, table, expected):
    found = entity(add(table), "9")
    assert (found.title if found.page_id else None) == expected
