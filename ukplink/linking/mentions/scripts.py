"""Names in scripts that attach other words to them, or that spell them in two ways.

A KB's keys stay as they are. It is the text that is rewritten, character for character, wherever
that makes it a name of the KB.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ukplink.kb import schema
from ukplink.kb.knowledge_base import KnowledgeBase
from ukplink.text.affixes import HANGUL, SEMITIC, affix_lengths, with_articles_restored
from ukplink.text.chinese import HAN, in_each_script
from ukplink.text.folding import folded
from ukplink.text.hashing import hash_spans, mix_all
from ukplink.text.words import CASELESS, COMMA, DROPPED, LINE, Words, name_keys, split_words
from ukplink.util.arrays import expand_ranges, offsets_of, places_of
from ukplink.util.compiled import Array
from ukplink.util.hashtable import factorize
from ukplink.util.lists import best_rows, sums_by

_IN_SCRIPTS = re.compile(f"[{HAN}{HANGUL}{SEMITIC}]+")
_HAN = re.compile(f"[{HAN}]")
_MAX_WORDS = 16
_MIN_LETTERS = 3  # of a name behind a prefix; shorter ones lie hidden in too many words
_STARTS_AT_ONCE = 10_000
_ANCHORS = sum(1 << kind for kind in (schema.TEXT_LINK, schema.OTHER_LINK, schema.COUNTED))
_KINDS = (1 << schema.SHAPE_BITS) - 1
_KATAKANA = ord("ァ"), ord("ヴ")


class _Cuts(NamedTuple):
    """The ways to begin or to end a name in each word. The first takes all of the word."""

    offsets: Array  # by word
    characters: Array  # how many are left out
    letters: Array


class _Matches(NamedTuple):
    firsts: Array
    stops: Array
    fronts: Array  # characters left out
    backs: Array
    spellings: Array  # 0 is the text as written
    keys: Array


def _spellings(kb: KnowledgeBase, text: str) -> list[str]:
    """Texts with the same words in the same places."""
    is_chinese = kb.language.code != "ja" and _HAN.search(text)
    others = in_each_script(text) if is_chinese else []
    return list(dict.fromkeys([text, *others, with_articles_restored(text)]))


def _cuts(text: str, words: Words, in_script: Array) -> tuple[_Cuts, _Cuts]:
    sides: tuple[list[tuple[int, int, int]], ...] = ([], [])
    for number in places_of(in_script & (words.ends - words.starts > 2)).tolist():
        word = text[words.starts[number] : words.ends[number]]
        for front, back in affix_lengths(word):
            affix = word[:front] if front else word[-back:]
            sides[back > 0].append((number, len(affix), len(folded(affix))))
    whole = np.zeros((len(in_script), 3), np.int64)
    whole[:, 0] = np.arange(len(whole))

    def in_order(rows: list[tuple[int, int, int]]) -> _Cuts:
        table = np.vstack([whole, np.array(rows, np.int64).reshape(-1, 3)])
        owners, characters, letters = table[np.argsort(table[:, 0], kind="stable")].T
        return _Cuts(offsets_of(owners, len(whole)), characters, letters)

    return in_order(sides[0]), in_order(sides[1])


def _matches(kb: KnowledgeBase, spellings: list[str]) -> tuple[Words, _Matches]:
    """The runs of words that are a name in some spelling, with or without their affixes."""
    words, *others = (split_words([spelling]) for spelling in spellings)
    count, marks = len(words.hashes), np.zeros(len(spellings[0]), bool)
    for run in _IN_SCRIPTS.finditer(spellings[0]):
        marks[run.start() : run.end()] = True
    in_script = marks[words.starts] | marks[words.ends - 1]
    fronts, backs = _cuts(spellings[0], words, in_script)
    breaks = np.append(places_of(words.gaps >= COMMA), count)

    found = [np.zeros((len(_Matches._fields), 0), np.int64)]
    for starts in np.split(np.arange(count), range(_STARTS_AT_ONCE, count, _STARTS_AT_ONCE)):
        limits = np.minimum(starts + _MAX_WORDS, breaks[np.searchsorted(breaks, starts, "right")])
        runs, lasts = expand_ranges(starts, limits)
        pairs = np.stack([starts[runs], lasts])
        firsts, lasts = pairs[:, in_script[pairs].any(0)]
        runs, front = expand_ranges(fronts.offsets[firsts], fronts.offsets[firsts + 1])
        more, back = expand_ranges(backs.offsets[lasts[runs]], backs.offsets[lasts[runs] + 1])
        firsts, stops, front = firsts[runs[more]], lasts[runs[more]] + 1, front[more]
        spans = np.stack([firsts, stops, fronts.characters[front], backs.characters[back]])
        begins = words.bounds[firsts] + fronts.letters[front]
        ends = words.bounds[stops] - backs.letters[back]
        for number, spelled in enumerate([words, *others]):
            if np.array_equal(spelled.bounds, words.bounds):
                keys = hash_spans(spelled.letters, begins, ends)
                known = kb.knows_names(keys) & ((spans[2] == 0) | (ends - begins >= _MIN_LETTERS))
                found.append(
                    np.vstack([spans[:, known], np.full(known.sum(), number), keys[known]])
                )
    return words, _Matches(*np.hstack(found))


def _is_anchor_with_affix(kb: KnowledgeBase, matches: _Matches) -> Array:
    """Writers often take an affix into a link's anchor. That does not make it part of the name."""
    owners, entities, counts, flags = kb.entries(matches.keys)
    usual = entities[best_rows(counts.sum(1), offsets_of(owners, len(matches.keys)))]
    _, meanings = factorize(mix_all(matches.firsts << 32 | matches.stops, 0) ^ usual)
    cut = matches.fronts + matches.backs
    deepest = np.zeros(len(cut), np.int64)
    np.maximum.at(deepest, meanings, cut)
    only_linked = sums_by(owners, flags & _KINDS & ~np.uint16(_ANCHORS) > 0, len(cut)) == 0
    return only_linked & (cut < deepest[meanings])


def _as_known(kb: KnowledgeBase, text: str) -> str:
    spellings = _spellings(kb, text)
    words, matches = _matches(kb, spellings)
    if not (matches.fronts | matches.backs | matches.spellings).any():
        return text
    # The longest name wins, and then the one that changes least.
    changes = matches.fronts + matches.backs, matches.spellings, _is_anchor_with_affix(kb, matches)
    order = np.lexsort((*changes, matches.firsts, matches.firsts - matches.stops))
    characters, taken = list(text), bytearray(len(words.hashes))
    for first, stop, front, back, spelling in np.stack(matches[:5], 1)[order].tolist():
        if not any(taken[first:stop]):
            taken[first:stop] = b"\1" * (stop - first)
            start, end = words.starts[first], words.ends[stop - 1]
            name = spellings[spelling][start + front : end - back]
            characters[start:end] = DROPPED * front + name + DROPPED * back
    return "".join(characters)


def _may_change(text: str) -> bool:
    return not text.isascii() and _IN_SCRIPTS.search(text) is not None


def with_names_as_known(kb: KnowledgeBase, text: str) -> str:
    """The text at the same length, with names in the KB's spelling and their affixes blanked."""
    return _as_known(kb, text) if _may_change(text) else text


def names_as_known(kb: KnowledgeBase, names: Sequence[str]) -> list[str]:
    """Each name in the KB's spelling and without affixes, if the KB knows it so."""
    asked = [name for name in dict.fromkeys(names) if _may_change(name)]
    if not asked:
        return list(names)
    joined = _as_known(kb, "\n".join(name.replace("\n", " ") for name in asked))
    forms = joined.replace(DROPPED, "").split("\n")
    known = kb.knows_names(name_keys(forms)).tolist()
    form_of = {
        name: form for name, form, is_known in zip(asked, forms, known, strict=True) if is_known
    }
    return [form_of.get(name, name) for name in names]


def may_start_name(words: Words) -> Array:
    """By word, and one more for the end: whether a name may begin or end just before it.

    Each katakana is a word to the tokeniser, but an unbroken run of them is one word to a reader.
    """
    inside = np.zeros(len(words.bounds), bool)
    if np.count_nonzero(words.shapes == CASELESS):
        letters = words.letters[words.bounds[:-1]]
        katakana = ((letters >= _KATAKANA[0]) & (letters <= _KATAKANA[1])) | (letters == ord("ー"))
        touching = (words.starts[1:] == words.ends[:-1]) & (words.gaps[1:] != LINE)
        inside[1:-1] = katakana[1:] & katakana[:-1] & touching
    return ~inside
