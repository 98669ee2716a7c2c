"""Steps that replace a name by what it plainly stands for, which all else then sees."""

import re
from collections import defaultdict

import numpy as np
from rapidfuzz.distance import OSA

from ukplink.kb import schema
from ukplink.kb.knowledge_base import KnowledgeBase
from ukplink.kb.name_index import TABLE, names_of, nearest
from ukplink.linking.candidates.step import CandidateStep, Proposals, Search
from ukplink.linking.mentions.abbreviations import definitions
from ukplink.linking.mentions.analysed import AnalysedText
from ukplink.text.name_forms import name_forms
from ukplink.text.names import LEGAL_FORMS, in_natural_order, split_qualifier, without_life_dates
from ukplink.text.word_lists import word_lists
from ukplink.text.words import COMMA, LINE, name_keys
from ukplink.util.arrays import marked, places_of, take
from ukplink.util.compiled import Array

_OWN_NAME = sum(1 << kind for kind in (schema.TITLE, schema.REDIRECT, schema.ALIAS))
_NAME = _OWN_NAME | 1 << schema.BARE_TITLE | 1 << schema.LISTED
_ANYTHING = 0xFFFF


def _are_listed(kb: KnowledgeBase, names: list[str], flags: int) -> Array:
    entries = kb.entries(name_keys(names))
    return marked(entries.owners[entries.flags & flags > 0], len(names))


def _first_listed(kb: KnowledgeBase, options: list[tuple[int, str]], flags: int) -> dict[int, str]:
    """For each name, the first of its spellings that a dictionary has with one of the flags."""
    if not options:
        return {}
    listed = _are_listed(kb, [spelling for _, spelling in options], flags)
    return dict(reversed([option for option, is_so in zip(options, listed, strict=True) if is_so]))


class Respelling(CandidateStep):
    weight, is_inherited = 0.0, False

    def propose(self, search: Search) -> Proposals:
        """Only so that a trace names the step: the dictionaries propose these too."""
        if not (names := list(search.respelled.get(self.name, ()))):
            return Proposals.joined()
        return search.listed(marked(np.array(names), len(search.analysed.surfaces)))


class Catalogue(Respelling):
    """Reads "Einstein, Albert, 1879-1955" as "Albert Einstein", if only the latter is a name."""

    name = "catalogue"

    def respell(self, analysed: AnalysedText) -> dict[int, str]:
        options = []
        for name, surface in enumerate(analysed.surfaces):
            if "," in surface or "(" in surface:
                bare = without_life_dates(surface)
                options += [(name, form) for form in (surface, bare, *in_natural_order(bare))]
        # An anchor is less sure than a name: "Bush, George" has been linked to either president.
        found = _first_listed(analysed.kb, options, _ANYTHING)
        return found | _first_listed(analysed.kb, options, _NAME)


class Abbreviation(Respelling):
    """Spells out an abbreviation that the document defines: "myotonic dystrophy (DM)". Beside
    anchors, only if the long form is a known name."""

    name = "abbreviation"

    def respell(self, analysed: AnalysedText) -> dict[int, str]:
        mentions, kb = analysed.mentions, analysed.kb
        if not any(has_brackets := ["(" in document.text for document in analysed.documents]):
            return {}
        chosen = places_of(np.array(has_brackets)[mentions.documents])
        starts: dict[int, dict[int, int]] = defaultdict(dict)
        chosen = chosen[np.argsort(mentions.asked[chosen] >= 0, kind="stable")]  # the last stays
        for number, start, end in zip(*(c[chosen].tolist() for c in mentions[:3]), strict=True):
            starts[number][end] = start
        defined = {n: definitions(analysed.documents[n].text, own) for n, own in starts.items()}
        options = []
        for name, number in enumerate(mentions.documents[analysed.representatives].tolist()):
            surface, long_forms = analysed.surfaces[name], defined.get(number, {})
            is_short = long_forms and any(s.removesuffix("s") in surface for s in long_forms)
            if is_short and (spelled := _spelled_out(surface, long_forms)) != surface:
                options += [(name, surface)] * (" " in surface) + [(name, spelled)]
        found = _first_listed(kb, options, _NAME)
        return found if kb.has_anchors else dict(options) | found


def _spelled_out(name: str, long_forms: dict[str, str]) -> str:
    def long_form(short: str) -> str | None:
        forms = (short, short.removesuffix("s"), f"{short}s")
        return next((long_forms[form] for form in forms if form in long_forms), None)

    if whole := long_form(name):
        return whole
    name = re.sub(r" ?\(([^()]+)\)", lambda match: "" if long_form(match[1]) else match[0], name)
    return re.sub(r"\w{2,}", lambda match: long_form(match[0]) or match[0], name)


class PlaceName(Respelling):
    """In a KB without anchors, reads "Russians" as "Russia" and "Ky." as "Kentucky", unless the
    word is a title itself."""

    name = "place_name"

    def respell(self, analysed: AnalysedText) -> dict[int, str]:
        if analysed.kb.has_anchors:
            return {}
        lists, mentions = word_lists(analysed.kb.language), analysed.mentions
        firsts = np.where(mentions.stops > mentions.firsts, mentions.firsts, -1)
        after_comma = analysed.name_of_mention[take(analysed.words.gaps, firsts, LINE) == COMMA]
        options, written = [], []
        for name, key in enumerate(analysed.name_keys.tolist()):
            surface, place = analysed.surfaces[name], lists.demonyms.get(key)
            if key in lists.states and ("." in surface or name in after_comma):
                options.append((name, split_qualifier(lists.states[key])[0]))
            elif place:
                options.append((name, split_qualifier(place)[0]))
                written.append((name, surface))
        found = _first_listed(analysed.kb, options, _NAME)
        return found | _first_listed(analysed.kb, written, 1 << schema.TITLE)


class OwnName(Respelling):
    """Beside anchors, reads an unknown name as that of an overlay's entity if they differ only in
    legal form, order of words, or one letter of eight or more."""

    name, tables = "own_name", ("dictionaries", TABLE)

    def respell(self, analysed: AnalysedText) -> dict[int, str]:
        kb = analysed.kb
        if kb.overlay is None or not kb.has_anchors:
            return {}
        names = places_of(~kb.knows_names(analysed.name_keys))
        surfaces, index = [analysed.surfaces[name] for name in names], kb.name_indexes[1]
        owners, rows, cosines = nearest(index, name_forms(surfaces, kb.language), 256, 3)
        owners, rows, cosines = (column[cosines > 0.5] for column in (owners, rows, cosines))
        entities = np.unique(index.entities[rows]).astype(np.int64)
        own = names_of(entities, kb.strings("title", entities), kb.strings("aliases", entities))
        places = own.entities.searchsorted(index.entities[rows])
        places += rows - index.entities.searchsorted(index.entities[rows])
        found = {}
        for row in np.argsort(cosines, kind="stable"):  # the nearest stays
            surface, spelling = surfaces[owners[row]], own.names[places[row]]
            if _is_variant(surface, spelling):
                found[int(names[owners[row]])] = spelling
        return found


def _is_variant(name: str, other: str) -> bool:
    left, right = (re.findall(r"\w+", each.lower()) for each in (name, other))
    for words in (left, right):
        while len(words) > 1 and words[-1] in LEGAL_FORMS:
            words.pop()
    if re.findall(r"\d+", name) != re.findall(r"\d+", other):
        return False
    # A single letter may be all that tells two apart, as in "Vitamin B".
    may_be_typo = len("".join(left)) >= 8 and all(len(word) > 3 for word in {*left} ^ {*right})
    return sorted(left) == sorted(right) or (
        may_be_typo and OSA.distance(" ".join(left), " ".join(right)) == 1
    )


class AsWritten(CandidateStep):
    """For a name that one of those steps has replaced, the entities of the name as written."""

    name, weight, is_inherited = "as_written", 0.1, False

    def propose(self, search: Search) -> Proposals:
        written = {name: old for own in search.respelled.values() for name, old in own.items()}
        if not written:
            return Proposals.joined()
        return search.look_up(np.array(list(written)), name_keys(list(written.values())))
