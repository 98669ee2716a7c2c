"""An entity's fine type, read off what its page or title says it is."""

import re
from collections import Counter
from functools import cache, lru_cache, partial
from itertools import takewhile

from ukplink.build.sources.records import Page
from ukplink.kb.schema import FINE_TYPE_NAMES, FINE_TYPES
from ukplink.text.language import load_language
from ukplink.text.names import split_qualifier, without_parentheses

_GENERAL = {"PER": "person", "ORG": "organisation", "GPE": "settlement", "LOC": "settlement"}
# A full stop ends a phrase unless it follows a capital, as in "U.S. state".
_PHRASE = re.compile(r"(?:[^;:.\n]|(?<=[A-Z])\.|\.(?=\w))*")
_WORD = re.compile(r"[,/]|[^\s,/\"“”]+")
_LIFE_DATES = re.compile(r"\bborn\b|\d{4} ?[-–] ?(?:\w+,? ){0,2}\d{4}\)")
# The types that "Noun of Name" is sure to have, as in "Bank of Orlia" but not "Song of Orlia".
_OWNED = ("company", "government", "school", "region", "event")
_OPENING_LENGTH, _PHRASE_LENGTH, _CATEGORIES = 400, 140, 20
# The votes of each kind of evidence. The categories share theirs.
_LABEL_VOTES, _DESCRIPTION_VOTES, _INFOBOX_VOTES, _OPENING_VOTES, _CATEGORY_VOTES = 100, 12, 8, 6, 5


class TypeRules:
    def __init__(self, language: str) -> None:
        self.language = words = load_language(language)
        self.copula = re.compile(words.copula) if words.copula else None
        self._clause_endings = tuple(words.clause_endings)
        self._vouching = words.vouching | {name.lower() for name in words.place_of_demonym}
        self._separators = words.conjunctions | {",", "/"}
        self._singulars = {
            noun.removesuffix(singular) + plural: noun
            for plural, singular in words.plural_endings.items()
            for noun in words.type_of_word
            if noun.endswith(singular)
        }
        self._nouns = self._singulars | {noun: noun for noun in words.type_of_word}
        self._last_words = {noun.split("_")[-1] for noun in words.type_of_word}
        self._qualifying_noun = lru_cache(1 << 16)(partial(self.head_noun, is_vouched=True))
        self._type_of_label = lru_cache(1 << 16)(self._type_of_phrase)
        self._type_of_category = lru_cache(1 << 16)(self._type_of_plural)

    def _heads(self, words: list[str]) -> list[tuple[str, int]]:
        """The known head noun of each conjunct, with its place, up to the first preposition."""
        heads: list[tuple[str, int]] = []
        head = None
        for place, word in enumerate(words):
            noun = self._nouns.get(f"{words[place - 1]}_{word}" if place else "")
            # A hyphen joins two nouns in "singer-songwriter".
            noun = noun or self._nouns.get(word) or self._nouns.get(word.rpartition("-")[2])
            if noun:
                head = (noun, place)
            elif word in self._separators:
                heads += [head] if head else []
                head = None
            elif word in self.language.phrase_ends:
                is_compound = head is not None and "_" in head[0]
                if (
                    word == "of"
                    and words[place - 1] in self.language.collectives
                    and not is_compound
                ):
                    head = None
                elif place:  # an article may open the phrase
                    break
            elif head and self._clause_endings:
                # In "a bank holding company" the noun goes on.
                goes_on = place + 1 == len(words) or words[place + 1] in self._nouns
                if word[0].isdigit() or (word.endswith(self._clause_endings) and not goes_on):
                    break
                head = None
        return [*heads, head] if head else heads

    def _head(self, words: list[str], is_vouched: bool = False) -> tuple[str, int]:
        types = self.language.type_of_word
        heads = [
            (noun, place)
            for noun, place in self._heads(words)
            if noun not in self.language.ambiguous_nouns
            or place == 0
            or (is_vouched and FINE_TYPES[types[noun]] == "PER")
            or not self._vouching.isdisjoint(words[:place])
        ]
        coarse = [FINE_TYPES[types[noun]] for noun, _ in heads]
        if coarse[:1] == ["PER"] and coarse[-1] == "ORG" and not is_vouched:
            return heads[-1]  # "a militant and political organization"
        # The first nouns of "film and television actor" only qualify the last.
        named = (head for head in heads if FINE_TYPES[types[head[0]]] != "MISC")
        return next(named, heads[0] if heads else ("", -1))

    def head_noun(self, phrase: str, is_vouched: bool = False) -> str:
        """The noun of our tables that a phrase is about: "club" in "football club in Orlia"."""
        words = _WORD.findall(without_parentheses(phrase[:_PHRASE_LENGTH]).lower().rstrip("."))
        return self._head(words, is_vouched)[0]

    def _type_of_phrase(self, phrase: str, is_vouched: bool = False) -> str | None:
        return self.language.type_of_word.get(self.head_noun(phrase, is_vouched))

    def _type_of_plural(self, category: str) -> str | None:
        """ "Rivers of Orlia" holds rivers, but "Government of Orlia" all sorts of things."""
        words = _WORD.findall(without_parentheses(category).lower())
        noun, place = self._head(words)
        if noun and self._singulars and not words[place].endswith("s"):
            noun = self._singulars.get(words[place], "")
        return self.language.type_of_word.get(noun)

    def definition(self, text: str) -> str:
        """What follows "is a" in an opening."""
        copula = self.copula and self.copula.search(text, 0, _OPENING_LENGTH)
        phrase = copula and _PHRASE.match(text, copula.end(), copula.end() + _PHRASE_LENGTH)
        return phrase.group() if phrase else ""

    def head_phrase(self, text: str) -> str:
        """What an opening says that its subject is, up to the first preposition."""
        words = re.split(r"[,(]", self.definition(text))[0].lower().split()
        return " ".join(takewhile(lambda word: word not in self.language.phrase_ends, words))

    def title_noun(self, title: str) -> str:
        """As in "Orlia (band)", "Orlia national football team" and "University of Orlia"."""
        types = self.language.type_of_word
        name, qualifier = split_qualifier(title)
        # A qualifier may also be a place, as in "(United States)", or a field: "(rugby union)".
        if title.endswith(")") and not (self._clause_endings and qualifier.istitle()):
            noun = self._qualifying_noun(qualifier)
            if noun and types[noun] != "concept":
                return noun
        words = name.lower().split()
        if not self._clause_endings or " " not in name or self._last_words.isdisjoint(words):
            return ""
        written = name.split()
        noun, place = self._head(words)
        if not noun or FINE_TYPES[types[noun]] == "PER" or words[place] != noun.split("_")[-1]:
            return ""
        # With a capital, the noun may be a surname, or part of the title of a work.
        is_common = written[place].islower() or "." in words[place]
        has_owner = place == 0 and words[1] == "of" and not written[-1].islower()
        has_owner &= len(words) <= 4 and noun not in self.language.ambiguous_nouns
        return noun if is_common or (has_owner and types[noun] in _OWNED) else ""

    def of_title(self, title: str) -> int:
        return _number(self.language.type_of_word.get(self.title_noun(title)))

    def of_page(self, page: Page) -> int:
        votes: Counter[str | None] = Counter()
        described = None
        if page.description:
            phrase = self.definition(page.description) or page.description
            is_dated = bool(_LIFE_DATES.search(page.description))
            described = self._type_of_label(phrase, is_dated)
            votes[described] += _DESCRIPTION_VOTES
        if page.infobox:
            votes[self._type_of_label(page.infobox, True)] += _INFOBOX_VOTES
        if page.text:
            is_dated = bool(_LIFE_DATES.search(page.text, 0, _PHRASE_LENGTH))
            votes[self._type_of_phrase(self.definition(page.text), is_dated)] += _OPENING_VOTES
        if page.categories:
            stated = [*filter(None, map(self._type_of_category, page.categories[:_CATEGORIES]))]
            for fine, count in Counter(stated).items():
                votes[fine] += -(-count * _CATEGORY_VOTES // len(stated))
        allowed = None
        if page.type and (general := _GENERAL.get(page.type.upper())):
            allowed = FINE_TYPES[general]
            votes[general] += 1
        elif page.type:
            label = page.type.lower()
            votes[label if label in FINE_TYPES else self._type_of_label(label, True)] += (
                _LABEL_VOTES
            )
        ranked = [
            fine for fine, _ in votes.most_common() if fine and allowed in (None, FINE_TYPES[fine])
        ]
        if ranked and ranked[0] == "person" != described:  # a profession says more
            ranked = [fine for fine in ranked[1:] if FINE_TYPES[fine] == "PER"] or ranked
        return _number(ranked[0] if ranked else None)


def _number(fine: str | None) -> int:
    return FINE_TYPE_NAMES.index(fine) if fine else -1


@cache
def type_rules(language: str) -> TypeRules:
    return TypeRules(language)
