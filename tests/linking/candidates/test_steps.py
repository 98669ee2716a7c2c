import numpy as np
import pytest
from miniature import kb_of_pages, marked

from ukplink import Mention
from ukplink.linking.candidates.generator import generate
from ukplink.linking.candidates.registry import step_classes
from ukplink.linking.mentions.analysed import analyse

TITLES = [
    *("Velmar", "Velmar (band)", "Ana Velmar", "Gary Collins", "Collins (river)", "Zoë O'Tarn"),
    *("Tide Kids on the Quay", "Harbour Tide Board", "Ohio", "Indiana", "Poland", "Norway"),
    *("Springfield, Ohio", "Springfield, Illinois", "Georgia (U.S. state)"),
]
MANY = [f"Berth {number}" for number in range(60)]


def with_links(*links):
    return {"title": None, "other_links": links}


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    pages = [{"title": title} for title in TITLES + MANY]
    old = with_links(*[["Skipper", "Ana Velmar"]] * 3, ["Skipper", "Gary Collins"])
    new = with_links(*[["Skipper", "Gary Collins"]] * 4, ["Bosun", "Ana Velmar"])
    berths = with_links(*([berth, berth] for berth in MANY[:9]))
    redirect = {"title": "Velmar Town", "redirect": "Velmar"}
    versions = {"old": [*pages, old, berths, redirect], "new": [*pages, new]}
    return kb_of_pages(tmp_path_factory.mktemp("steps"), versions)


def proposed(kb, document, **options):
    """For the first mention: each candidate's title, and the steps that proposed it."""
    analysed = analyse(kb, [marked(document) if isinstance(document, str) else document])
    candidates = generate(analysed, **options)
    rows = np.flatnonzero(candidates.names == analysed.name_of_mention[analysed.asked[0]])
    titles = kb.strings("title", candidates.entities[rows])
    return {
        title: {candidates.steps[step] for step in np.flatnonzero(evidence)}
        for title, evidence in zip(titles, candidates.evidence[rows], strict=True)
    }


@pytest.mark.parametrize(
    ("step", "text", "title"),
    [
        ("parentheses", "[Velmar (the port)]", "Velmar"),
        ("article", "[the Velmar]", "Velmar"),
        ("article", "[The Velmar (port)]", "Velmar"),
        ("affixes", "[Mr. Gary Collins]", "Gary Collins"),
        ("affixes", "[Velmar Inc.]", "Velmar"),
        ("affixes", "[Gary Collins's]", "Gary Collins"),
        ("affixes", "[GARY COLLINS’S]", "Gary Collins"),
        ("did_you_mean", "[Gary Colins]", "Gary Collins"),
        ("did_you_mean", "[Gary Colins (actor)]", "Gary Collins"),
        ("did_you_mean", "[the Velmra (port)]", "Velmar"),
        ("similar", "[Garry Colins]", "Gary Collins"),
        ("similar", "[Tide Harbour Board]", "Harbour Tide Board"),
        ("catalogue", "[Collins, Gary, 1938-2012]", "Gary Collins"),
        ("catalogue", "[Velmar, Ana (b. 1971)]", "Ana Velmar"),
        ("catalogue", "[Velmar, Ana (Ana Maria), 1971-]", "Ana Velmar"),
        ("abbreviation", "[HaTB] met. The Harbour Tide Board (HaTB) rules.", "Harbour Tide Board"),
        ("parts", "[Norway-based]", "Norway"),
        ("state", "He left Dayton, [OH] today.", "Ohio"),
        ("state", "He left Gary, [Ind.] today.", "Indiana"),
        ("state", "He left Macon, [Ga.] today.", "Georgia (U.S. state)"),
        ("demonym", "A [Norwegian] trawler sank.", "Norway"),
        ("demonym", "He met the [Poles].", "Poland"),
        ("suffix", "We met Gary Collins. Then [Collins] left.", "Gary Collins"),
        ("prefix", "We saw Harbour Tide Board. Then [Harbour Tide] left.", "Harbour Tide Board"),
        ("acronym", "We saw Harbour Tide Board. Then [HTB] left.", "Harbour Tide Board"),
        ("comma", "He left [Springfield], OH today.", "Springfield, Ohio"),
        ("comma", "He left [Springfield], Illinois and Ohio today.", "Springfield, Illinois"),
        ("name_words", "[Tide Kids]", "Tide Kids on the Quay"),
        ("name_words", "[Collins]", "Gary Collins"),
        ("initials", "[HTB]", "Harbour Tide Board"),
    ],
)
def test_each_step_proposes_its_candidate_unless_it_is_switched_off(kb, step, text, title):
    assert step in proposed(kb, text).get(title, ())
    others = [other for other in step_classes() if other != step]
    assert step not in proposed(kb, text, steps=others).get(title, ())


@pytest.mark.parametrize(
    ("step", "text"),
    [
        ("state", "[OH] what a day."),
        ("state", "He was [IN] trouble."),
        ("state", "Well, [oh] dear."),
        ("demonym", "We met Reginald [Pole]."),
        ("did_you_mean", "[Gary Collins]"),
        ("did_you_mean", "[Gery Colins]"),
        ("initials", "[htb]"),
        ("similar", "[Gary Collins]"),
        ("catalogue", "[Springfield, Ohio]"),
        ("abbreviation", "[AP] wrote it in Norway (AP)."),
    ],
)
def test_a_step_keeps_to_its_conditions(kb, step, text):
    assert not any(step in steps for steps in proposed(kb, text).values())


@pytest.mark.parametrize("name", ["zoë o'tarn", "ZOE O’TARN", "Zoe\u0308 O-Tarn", "Zoe\nO'Tarn."])
def test_case_accents_and_punctuation_cost_no_recall(kb, name):
    assert "dictionary" in proposed(kb, f"[{name}]")["Zoë O'Tarn"]


def test_a_name_finds_its_title_its_namesakes_and_its_redirect(kb):
    assert proposed(kb, "[Velmar]", steps=["dictionary"]).keys() == {"Velmar", "Velmar (band)"}
    assert proposed(kb, "[Velmar Town]", steps=["dictionary"]).keys() == {"Velmar"}


def test_completion_adds_to_a_names_own_candidates(kb):
    found = proposed(kb, "We met Gary Collins. Then [Collins] left.")
    assert found.keys() >= {"Gary Collins", "Collins (river)"}


def test_min_prior_drops_unlikely_candidates_but_not_chosen_ones(kb, monkeypatch):
    assert proposed(kb, "[Skipper]", min_prior=0.5).keys() == {"Gary Collins"}
    both = ["Ana Velmar", "Gary Collins"]
    assert sorted(proposed(kb, marked("[Skipper]", both), min_prior=0.5)) == both
    monkeypatch.setattr(step_classes()["dictionary"], "survives_first_pass", True)
    assert sorted(proposed(kb, "[Skipper]", min_prior=0.5)) == both


def test_dictionaries_stand_side_by_side_with_a_prior_each(kb):
    listing = generate(analyse(kb, [marked("[Skipper]")])).listing
    priors = dict(
        zip(
            kb.strings("title", listing.entities), listing.priors(slice(None)).tolist(), strict=True
        )
    )
    assert kb.dictionaries == ["old", "new"]
    assert priors == {"Ana Velmar": [0.75, 0], "Gary Collins": [0.25, 1]}
    assert sorted(listing.pooled) == pytest.approx([3 / 8, 5 / 8])
    assert "Ana Velmar" in proposed(kb, "[Bosun]")
    assert not proposed(kb, "[Bosun]", without_dictionaries=["new"])


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (["Ohio", "Velmar_(band)", "No such page"], {"Ohio", "Velmar (band)"}),
        (["Velmar Town"], {"Velmar"}),
        ([], set()),
        (MANY, set(MANY)),
    ],
)
def test_a_mentions_own_list_is_all_that_counts_and_is_never_cut(kb, given, expected):
    assert proposed(kb, marked("[Velmar]", given)).keys() == expected


def test_one_name_can_have_two_lists_in_a_document(example_linker):
    lists = (["Brannock (band)"], ["Brannock F.C."])
    mentions = [Mention(0, 8, lists[0]), Mention(12, 20, lists[1])]
    links = example_linker.link("Brannock or Brannock", mentions, threshold=0).links
    assert tuple([link.title] for link in links) == lists


def test_a_hidden_entity_is_proposed_by_no_step(kb):
    hidden = kb.find_titles(["Gary Collins"])
    found = proposed(kb, "We met Gary Collins. Then [Collins] left.", hidden=hidden)
    assert found.keys() == {"Collins (river)"}


def test_english_tables_do_not_apply_to_another_language(tmp_path):
    kb = kb_of_pages(tmp_path, [{"title": title} for title in TITLES], language="ltg")
    assert proposed(kb, "A [Norwegian] trawler sank.") == {"Norway": {"similar"}}
    assert proposed(kb, "He left Dayton, [OH] today.") == {"Ohio": {"similar"}}
