"""Ordinary sentences on the shipped starter. Each stands for a kind of fault."""

import pytest

import ukplink

LINKED = [
    ("Shares of McDonald's rose on Monday.", {"McDonald's": "McDonald's"}),
    ("Standard & Poor's downgraded France.", {"Standard & Poor's": "Standard & Poor's"}),
    ("The backend uses Node.js and PostgreSQL.", {"Node.js": "Node.js"}),
    ("Ian McDonald scored. McDonald's goal won it.", {"McDonald": None}),
    ("Shares of JD.com fell.", {"JD.com": "JD.com"}),
    ("The US-China trade war hurt farmers.", {"US": "United States", "China": "China"}),
    ("We sailed to San\nFrancisco.", {"San\nFrancisco": "San Francisco"}),
    ("Shell and BP reported lower profits.", {"Shell": "Royal Dutch Shell", "BP": "BP"}),
    ("Visa and Mastercard said that spending held up.", {"Visa": "Visa Inc."}),
    ("Meta fired 11,000 staff, Mark Zuckerberg said.", {"Meta": "Meta Platforms"}),
    ("The Fed raised interest rates.", {"Fed": "Federal Reserve System"}),
    ("The WHO declared an end to the emergency.", {"WHO": "World Health Organization"}),
    ("Macron spoke in Paris.", {"Macron": "Emmanuel Macron", "Paris": "Paris"}),
    ("Dr Maria Holm of Acme Widgets spoke.", {"Maria Holm": None, "Acme Widgets": None}),
    (
        "We read Harry Poter and visited Los Angelas.",
        {"Harry Poter": "Harry Potter", "Los Angelas": "Los Angeles"},
    ),
    ("Volodymyr Zelensky spoke.", {"Volodymyr Zelensky": "Volodymyr Zelenskyy"}),
]


@pytest.fixture(scope="module")
def linker():
    return ukplink.Linker.load()


def titles(linker, text):
    return [link.title for link in linker.link(text).links]


@pytest.mark.parametrize(("text", "expected"), LINKED)
def test_names_are_found_and_linked(linker, text, expected):
    assert (
        expected.items() <= {link.surface: link.title for link in linker.link(text).links}.items()
    )


@pytest.mark.parametrize("text", ["Visa applications rose.", "Meta comments are removed."])
def test_a_common_word_that_opens_a_sentence_is_no_name(linker, text):
    assert titles(linker, text) == []


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("The president of France spoke.", "France"),
        ("The governor of Texas signed the bill.", "Texas"),
        ("The Kremlin said Putin was open to talks.", "Kremlin"),
    ],
)
def test_the_place_or_what_is_named_after_it_is_found(linker, text, place):
    assert titles(linker, text)[0].endswith(place)


def test_a_region_tells_namesakes_apart_but_not_in_a_list(linker):
    found = titles(linker, "Paris, Texas is a long way from Paris, France.")
    assert found == ["Paris, Texas", "Texas", "Paris", "France"]
    assert titles(linker, "It has offices in Madrid, New York and London.")[0] == "Madrid"


def test_an_everyday_word_is_no_name_where_the_writer_uses_capitals(linker):
    assert not linker.link("We roasted a turkey for three hours.").links
    assert not linker.link("I saw a python at the zoo.").links
    assert titles(linker, "We flew to oslo last week.") == ["Oslo"]
    assert titles(linker, "cheap flights to turkey") == ["Turkey"]


def test_the_sentence_decides(linker):
    (place,) = linker.link("Deforestation in the Amazon fell by a third.").links
    assert place.title.startswith("Amazon") and place.type == "LOC"
    assert titles(linker, "Shares of Amazon fell by a third.") == ["Amazon (company)"]


def test_a_link_has_its_entitys_type_qid_and_description(linker):
    texts = ["Nvidia and Spotify rose.", "Credit Suisse collapsed.", "Kamala Harris conceded."]
    *firms, harris = [link for linked in linker.link_many(texts) for link in linked.links]
    assert [link.type for link in firms] == ["ORG"] * 3
    assert (harris.fine_type, harris.entity.qid) == ("politician", "Q10853588")
    assert "United States" in harris.entity.description


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("Einstein, Albert, 1879-1955", "Albert Einstein"),
        ("Austen, Jane (1775-1817)", "Jane Austen"),
        ("Bush, George W.", "George W. Bush"),
    ],
)
def test_catalogue_forms(linker, name, title):
    assert linker.link(name, [(0, len(name))]).links[0].title == title


def test_html(linker):
    html = '<p style="font-family: Georgia">New&nbsp;York and Texas A&amp;M</p>'
    links = linker.link(html, markup="html").links
    assert [html[link.start : link.end] for link in links] == ["New&nbsp;York", "Texas A&amp;M"]
    assert links[0].title.startswith("New York") and links[1].title.startswith("Texas A&M")
