"""Finds the entity of a wiki that each of the user's rows plainly is.

The same name is never enough, since a ferry may be called Mercury. What the row says of itself has
to fit the entity, or else the list as a whole has to be one of well-known things of its type.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile, takewhile

import numpy as np

from ukplink.build.sources.records import Page
from ukplink.build.type_rules import type_rules
from ukplink.kb import schema
from ukplink.kb.knowledge_base import KnowledgeBase
from ukplink.text.language import Language
from ukplink.text.names import LEGAL_FORMS, split_qualifier, without_article, without_parentheses
from ukplink.text.words import name_keys, split_words
from ukplink.util.compiled import Array

DOMINANT = 0.8  # an entity with this share of a name's links is what the name usually means
MIN_LINKS = 5  # for such a share to count, where the title is another name
MIN_VOTES = 3  # rows with a typed entity, for a list to have a type
MAJORITY = 0.6  # of those rows
WELL_KNOWN = 0.3  # a list with fewer rows named in the wiki has its namesakes by chance
_BLOCK = 5000
_REGISTRY_TAG = re.compile(r"\s*[/\\]\s*[A-Z]{2,3}\b[/\\]?$")  # as in "DANAHER CORP /DE/"
_PLC = re.compile(r"(?i)\bpublic (limited|ltd\.?) co(mpany|\.)?$")
_GENERAL = ("person", "organisation")
_OTHER_NAME = 1 << schema.REDIRECT | 1 << schema.ALIAS
_COARSE = schema.FINE_TYPES


def everyday_name(name: str, language: Language) -> tuple[str, set[str]]:
    """A name without its article, brackets and legal forms, and the initials of those forms."""
    plain = without_parentheses(_REGISTRY_TAG.sub("", name))
    plain = _PLC.sub("plc", plain)
    words, forms = without_article(plain, language.articles).split(), set[str]()
    while len(words) > 1:
        last = words[-1].replace(".", "").strip(",").lower()
        is_form = last in LEGAL_FORMS or last in language.designators
        if not is_form and not (forms and last in ("&", *language.connectors)):
            break
        forms.add(last[0])
        del words[-1]
    return " ".join(words).rstrip(","), forms


def is_own(kb: KnowledgeBase, entities: Array) -> Array:
    """Whether each is the user's, as every entity of a KB without links is."""
    ids, columns = (np.array(kb.strings(n, entities), object) != "" for n in ("id", "columns"))
    is_joined = kb.column("flags", entities) & schema.JOINED > 0
    return ids | (columns & ~is_joined) | (entities >= len(kb.base)) | (not kb.counts["links"])


@dataclass
class _Candidate:
    entity: int
    title: str
    type: str | None
    is_exact: bool  # its title is the row's whole name
    is_titled: bool  # its title is the row's name, apart from legal forms and a qualifier
    is_spelled_alike: bool  # that name has letters, and the title has its spaces and marks too
    is_qualified: bool
    is_common_noun: bool
    has_page: bool
    links: float
    share: float  # of the links with that name
    terms: set[int]  # of its description and qualifier


@dataclass
class _Row:
    type: str | None
    has_legal_form: bool
    head: set[int]  # the noun that says what it is: "ferry" in "a car ferry to Kiel"
    details: set[int]  # the terms beyond that noun's phrase
    candidates: list[_Candidate]

    def agrees(self, candidate: _Candidate) -> bool:
        if self.type and candidate.type:
            return _fit(self.type, candidate.type)
        return bool(self.head & candidate.terms)


def _fit(first: str, second: str) -> bool:
    is_loose = first in _GENERAL or second in _GENERAL or _COARSE[first] == "LOC"
    return first == second or (is_loose and _COARSE[first] == _COARSE[second])


def _spelling(name: str) -> str:
    return re.sub(r"[’',]|(?<=\.) ", "", name.casefold()).replace("-", " ")


def _pool_twins(candidates: list[_Candidate]) -> list[_Candidate]:
    """A partial wiki lacks redirects, so one firm may be both "ORLIA" and "Orlia"."""
    by_title = defaultdict(list)
    for each in candidates:
        by_title[each.title.casefold()].append(each)
    for twins in by_title.values():
        types, share = {each.type for each in twins}, sum(each.share for each in twins)
        if types <= {None, "company", "product"}:
            for each in twins:
                each.share, each.type = share, "company" if "company" in types else each.type
    return candidates


def _term_sets(kb: KnowledgeBase, texts: Sequence[str]) -> list[set[int]]:
    empty = kb.language.phrase_ends | kb.language.articles | kb.language.connectors | {"a", "an"}
    words = split_words([" ".join(w for w in t.split() if w.lower() not in empty) for t in texts])
    terms = kb.vocabulary.describe(words.hashes).terms
    return [set(part.tolist()) - {-1} for part in np.split(terms, words.offsets[1:-1])]


def _candidates(kb: KnowledgeBase, titles: Sequence[str]) -> list[list[_Candidate]]:
    language = kb.language
    names = [everyday_name(title, language) for title in titles]
    starts, endings = ["", *sorted(language.articles)], ["", *sorted(language.designators)]
    spellings = [
        spelling
        for title, (name, _) in zip(titles, names, strict=True)
        for spelling in (title, *(f"{start} {name} {end}" for start in starts for end in endings))
    ]
    keys, width = name_keys(spellings), 1 + len(starts) * len(endings)
    owners, entities, counts, flags = kb.entries(keys)
    links = counts.sum(1)
    shares = links / np.maximum(np.bincount(owners, links)[owners], 1e-6)
    theirs = kb.strings("title", entities)
    # A comma may come before a legal form, or before a qualifier.
    bare = [everyday_name(title, language) for title in theirs]
    cut = [split_qualifier(name) for name, _ in bare]
    whole_keys, bare_keys = name_keys(theirs), name_keys([name for name, _ in cut])
    qualifiers = [
        split_qualifier(t)[1] if t.endswith(")") else c[1] for t, c in zip(theirs, cut, strict=True)
    ]
    described = zip(qualifiers, kb.strings("description", entities), strict=True)
    terms = _term_sets(kb, list(map(" ".join, described)))
    types, lower = kb.column("type", entities), kb.column("lower_share", entities)
    popularity, has_page = kb.popularity(entities), kb.column("flags", entities) & schema.HAS_PAGE
    found: list[dict[int, _Candidate]] = [{} for _ in titles]
    for at in np.flatnonzero(~is_own(kb, entities)).tolist():
        row, spelling = divmod(int(owners[at]), width)
        (name, forms), their_forms = names[row], bare[at][1]
        is_exact = whole_keys[at] == keys[row * width]
        is_exact &= not qualifiers[at] or bool(split_qualifier(titles[row])[1])
        is_titled = is_exact or bare_keys[at] == keys[row * width + 1]
        # "Fox" may usually mean another firm than "Fox Corp" does.
        is_whole = spelling == 0 or (spelling == 1 and " " in name)
        is_attested = links[at] >= MIN_LINKS or flags[at] & _OTHER_NAME
        is_usual = is_whole and shares[at] >= DOMINANT and is_attested
        if not (is_titled or is_usual) or (forms and their_forms and not forms & their_forms):
            continue
        stated = schema.FINE_TYPE_NAMES[types[at]] if types[at] >= 0 else None
        # The firm "Orlia Ltd" may be "Orlia (company)", but hardly "Orlia (bus company)".
        is_narrow = qualifiers[at] and qualifiers[at] not in language.designators
        if forms and is_narrow and not is_exact and shares[at] < 0.5:
            continue
        candidate = _Candidate(
            int(entities[at]),
            theirs[at],
            "company" if their_forms and (forms or not stated) else stated,
            bool(is_exact),
            bool(is_titled),
            _spelling(cut[at][0]) == _spelling(name) and any(map(str.isalpha, name)),
            bool(qualifiers[at]),
            bool(lower[at] > 0.5),
            bool(has_page[at]),
            float(popularity[at]),
            float(shares[at]) if spelling < 2 else 0,
            terms[at],
        )
        found[row].setdefault(candidate.entity, candidate)
    return [_pool_twins(list(each.values())) for each in found]


def _rows(kb: KnowledgeBase, pages: Sequence[Page]) -> list[_Row]:
    language, rules = kb.language, type_rules(kb.manifest["language"])
    titles, heads, rests = [page.title or "" for page in pages], [], []
    for title, page in zip(titles, pages, strict=True):
        qualifier = split_qualifier(title)[1] if title.endswith(")") else ""
        own_text = "" if page.row else page.text  # a row's is made of its other cells
        opening = page.description or own_text[:200]
        # A name's own words do not say what it is: "Gannet Works is a film".
        opening = rules.definition(opening) or opening.removeprefix("The ").removeprefix(title)
        definition = page.type or qualifier or opening
        words = re.split(r"[,;.]", definition)[0].lower().split()
        words = list(dropwhile(language.phrase_ends.__contains__, words))  # an article
        heads.append(" ".join(takewhile(lambda word: word not in language.phrase_ends, words)))
        rests.append(f"{page.description or ''} {page.text[:500]}")
    rows = []
    nouns = [phrase.rpartition(" ")[2] for phrase in heads]
    terms = (_term_sets(kb, texts) for texts in (titles, heads, nouns, rests))
    for page, phrase, candidates, name, head, noun, rest in zip(
        pages, heads, _candidates(kb, titles), *terms, strict=True
    ):
        has_form = bool(everyday_name(page.title or "", language)[1])
        number = rules.of_page(Page(page.title, type=page.type, infobox=phrase))
        kind = "company" if has_form else schema.FINE_TYPE_NAMES[number] if number >= 0 else None
        rows.append(_Row(kind, has_form, noun - name, rest - head - name, candidates))
    return rows


def _types_of_list(rows: Sequence[_Row]) -> set[str]:
    """The types of a list of well-known things of one kind, and none for any other list."""
    named = [row for row in rows if row.candidates]
    best = [max(row.candidates, key=lambda candidate: candidate.links) for row in named]
    votes = Counter(candidate.type for candidate in best if candidate.type)
    if votes.total() < MIN_VOTES or len(named) < WELL_KNOWN * len(rows):
        return set()
    coarse, count = Counter(_COARSE[kind] for kind in votes.elements()).most_common(1)[0]
    # Ships and rooms are named after well-known places and people, but seldom after firms.
    checks = [row.agrees(each) for row, each in zip(named, best, strict=True) if row.head]
    is_borrowed = coarse != "ORG" and sum(checks) < WELL_KNOWN * len(checks)
    if count < MAJORITY * votes.total() or is_borrowed:
        return set()
    return {kind for kind, n in votes.items() if _COARSE[kind] == coarse and n >= count / 10}


def _is_plain(row: _Row, candidate: _Candidate, list_types: set[str], is_short: bool) -> bool:
    expected = {row.type} if row.type else list_types
    coarse = {_COARSE[kind] for kind in expected or filter(None, [candidate.type])}
    is_firm = "company" in expected and expected <= list_types  # in a list of well-known ones
    is_usual = candidate.share >= (MAJORITY if is_firm else DOMINANT)
    if candidate.is_exact and candidate.is_qualified:
        return True
    if candidate.is_common_noun and coarse - {"MISC"}:
        return False
    is_unrivalled = candidate.is_spelled_alike and is_usual and not candidate.is_qualified
    if candidate.type and expected and not any(_fit(kind, candidate.type) for kind in expected):
        # The type of a barely known entity is a guess, and a broadcaster is a firm too.
        is_guess = not candidate.has_page or not (candidate.terms or candidate.links >= MIN_LINKS)
        return is_firm and is_unrivalled and (is_guess or candidate.type == "media")
    # A description that gives no type does not describe a firm.
    is_open = is_unrivalled and not (row.has_legal_form and candidate.terms)
    if not candidate.type and not is_open and not row.agrees(candidate):
        return False
    is_singled_out = row.details & candidate.terms if row.details else is_usual
    if (not coarse or coarse & {"PER", "LOC"}) and not is_singled_out:
        return False  # people and places have namesakes of their own type
    if list_types or row.agrees(candidate) or (row.has_legal_form and is_unrivalled):
        return True
    # A few rows are too few to say what they are a list of.
    is_unlike = row.details and not row.details & candidate.terms
    is_denied = row.head or (is_unlike and candidate.type != "company")  # a sector, or a ticker
    return is_short and is_unrivalled and not is_denied and bool(coarse - {"PER"})


def _precedence(candidate: _Candidate) -> tuple[bool, float, bool]:
    """A title without a page is often an older one of the same thing."""
    weight = (1 + candidate.links) * (4 if candidate.has_page else 1)
    return candidate.is_titled, weight, candidate.is_exact


def find_joins(kb: KnowledgeBase, pages: Sequence[Page]) -> list[int]:
    """For each page of one list, the entity that it plainly is, or -1."""
    joins = [-1] * len(pages)
    if not kb.counts["links"]:
        return joins
    rows = [
        row for at in range(0, len(pages), _BLOCK) for row in _rows(kb, pages[at : at + _BLOCK])
    ]
    list_types, is_short = _types_of_list(rows), len(rows) < MIN_VOTES / WELL_KNOWN
    claims = defaultdict(list)
    for number, row in enumerate(rows):
        plain = [each for each in row.candidates if _is_plain(row, each, list_types, is_short)]
        if plain:
            # A holding company may have an article beside its better-known subsidiary's.
            exact = [each for each in plain if each.is_exact and each.terms and row.has_legal_form]
            best = max(exact or plain, key=_precedence)
            evidence = (best.is_titled, len(row.details & best.terms), best.is_exact)
            claims[best.entity].append((evidence, -number, row.has_legal_form))
    for entity, claimants in claims.items():
        (evidence, number, is_firm), *rivals = sorted(claimants, reverse=True)
        # Rows that claim an entity equally are namesakes, or else one firm's classes of shares.
        if is_firm or not rivals or evidence > rivals[0][0]:
            joins[-number] = entity
    return joins
