"""What each character counts as in a word: its class, and its form without case or accent."""

import sys
import unicodedata
from functools import cache

import numpy as np

from ukplink.util.compiled import Array, unchecked_kernel

UNSEEN, SEPARATOR, SILENT, LOWER, UPPER, DIGIT, CASELESS, SOLITARY = range(8)

# Scripts written without spaces, where each character is taken as a word.
_UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
# Letters with a stroke or ligature, which Unicode does not decompose.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)
# A row is the class and up to three folded letters. Rows are filled as characters turn up,
# since classifying all of Unicode would take longer than linking a document.
_TABLE = np.zeros((sys.maxunicode + 1, 4), np.uint32)


def _is_accent(character: str) -> bool:
    """Marks that writers leave out freely: Latin accents, Hebrew and Arabic vowel points."""
    return unicodedata.category(character) == "Mn" and ord(character) < 0x0700


@cache
def _classify(character: str) -> tuple[int, str]:
    category = unicodedata.category(character)
    if _is_accent(character) or (category == "Cf" and character != "\u200b"):
        return SILENT, ""
    if category[0] not in "LNM" or character in "ʻʼʾʿ\ufe0f":
        return SEPARATOR, ""
    parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    folded = "".join(part for part in parts if not _is_accent(part)).translate(_PLAIN)
    if not folded or len(folded) > 3:
        folded = character
    if unicodedata.name(folded[0], "").startswith(_UNSPACED):
        return (CASELESS if category[0] == "M" else SOLITARY), folded
    if category[0] == "N":
        return DIGIT, folded
    return {"Lu": UPPER, "Lt": UPPER, "Ll": LOWER}.get(category, CASELESS), folded


def folded(word: str) -> str:
    """The letters that a word, or a part of one, adds to a key."""
    return "".join(_classify(character)[1] for character in word)


@unchecked_kernel
def _survey(codepoints: Array, table: Array) -> tuple[int, int]:
    unseen = letters = 0
    for place in range(len(codepoints)):
        unseen += table[codepoints[place], 0] == UNSEEN
        letters += 1 if codepoints[place] < 128 else 3
    return unseen, letters


def fold_table(codepoints: Array) -> tuple[Array, int]:
    """The table, filled for these characters, and a bound on how many letters they fold to."""
    unseen, letters = _survey(codepoints, _TABLE)
    if unseen:
        for codepoint in np.unique(codepoints[_TABLE[codepoints, 0] == UNSEEN]).tolist():
            kind, folded = _classify(chr(codepoint))
            _TABLE[codepoint, 1 : 1 + len(folded)] = [ord(letter) for letter in folded]
            _TABLE[codepoint, 0] = kind  # last, so that other threads never see half a row
    return _TABLE, letters
