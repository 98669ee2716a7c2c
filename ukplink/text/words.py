"""Splits texts into words, as columns. Building and linking share this one tokeniser."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ukplink.text import folding
from ukplink.text.hashing import NO_LETTERS, codepoints, hash_spans, mix, with_letter
from ukplink.util.arrays import Rows, decode_rows
from ukplink.util.compiled import Array, unchecked_kernel
from ukplink.util.lists import owners_of

# Word shapes.
LOWER, CAPITALISED, CAPITALS, NUMBER, CASELESS = range(5)
# What stands before a word; of several marks, the last in this list counts.
SPACE, JOINED, APOSTROPHE, OTHER, QUOTE, COMMA, CLOSE, OPEN, STOP, LINE = range(10)

DROPPED = "\ufdd0"  # no character of any text; it blanks out what no name may reach across

_GAPS = np.full(0xFF70, OTHER, np.uint8)
for _gap, _marks in {
    SPACE: " \t\xa0_",
    JOINED: "-‐‑",
    APOSTROPHE: "'’ʼ",
    QUOTE: '"“”«»„「」',
    COMMA: ",、，،" + DROPPED,
    CLOSE: ")]）",
    OPEN: "([（",
    STOP: ".!?。।！？؟",
    LINE: "\n\r\u2028\u2029",
}.items():
    _GAPS[[ord(mark) for mark in _marks]] = _gap


class Words(NamedTuple):
    """The words of several texts. Text `t` has the words `offsets[t]` to `offsets[t + 1]`."""

    offsets: Array
    origins: Array  # where each text begins when all stand end to end
    starts: Array  # of each word, in those joined characters
    ends: Array
    shapes: Array
    gaps: Array
    hashes: Array
    letters: Array  # all words' folded letters, with nothing between them
    bounds: Array  # word `w` has the letters `bounds[w]` to `bounds[w + 1]`

    def keys(self, first: Array, stop: Array) -> Array:
        """The name key of each run of words. Case, accents, spaces and punctuation are ignored."""
        return hash_spans(self.letters, self.bounds[first], self.bounds[stop])

    def text_keys(self) -> Array:
        return self.keys(self.offsets[:-1], self.offsets[1:])

    def spellings(self, first: Array, stop: Array) -> list[str]:
        """The folded letters of each run of words: what its key is the hash of."""
        return decode_rows(Rows(self.bounds[first], self.bounds[stop], self.letters), "utf-32-le")

    def text_spellings(self) -> list[str]:
        return self.spellings(self.offsets[:-1], self.offsets[1:])

    def text_of_word(self) -> Array:
        return owners_of(self.offsets)

    def covering(self, texts: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
        """The runs of words that overlap spans of characters, each within its own text."""
        first = self.ends.searchsorted(self.origins[texts] + starts, "right")
        stop = self.starts.searchsorted(self.origins[texts] + ends, "left")
        return first, np.maximum(first, stop)


@unchecked_kernel
def _split(
    characters: Array, origins: Array, table: Array, gap_of: Array,
    offsets: Array, places: Array, marks: Array, letters: Array,
) -> int:  # fmt: skip
    """Fills the last four, and returns the number of words."""
    count = size = offsets[0] = 0
    for text in range(len(origins) - 1):
        position, end = origins[text], origins[text + 1]
        gap = LINE
        while position < end:
            character = characters[position]
            opening = table[character, 0]
            if opening <= folding.SILENT:
                gap = max(gap, gap_of[character] if character < len(gap_of) else OTHER)
                position += 1
                continue
            start = position
            places[0, count], places[2, count], marks[1, count] = start, size, gap
            upper, lower, state = 0, 0, NO_LETTERS
            while position < end:
                character = characters[position]
                kind = table[character, 0]
                if kind == folding.SEPARATOR:
                    # A last sign makes "C++" or "C#" another name than "C".
                    if character != ord("+") and character != ord("#"):
                        break
                    if position + 1 < end and table[characters[position + 1], 0] != kind:
                        break
                    letters[size], state = character, with_letter(state, character)
                    size += 1
                elif position > start and (
                    kind == folding.SOLITARY
                    or (
                        opening == folding.SOLITARY
                        and kind not in (folding.CASELESS, folding.SILENT)
                    )
                ):
                    break
                for column in range(1, 4):
                    if table[character, column] == 0:
                        break
                    letters[size] = table[character, column]
                    state = with_letter(state, table[character, column])
                    size += 1
                upper += kind == folding.UPPER
                lower += kind == folding.LOWER
                position += 1
                while opening != folding.SOLITARY and position < end:  # most letters are these
                    character = characters[np.uint64(position)]
                    if np.uint32(character - ord("a")) >= 26:
                        break
                    letters[np.uint64(size)], state = character, with_letter(state, character)
                    position, size, lower = position + 1, size + 1, 1
            if upper > 1 and lower == 0:
                marks[0, count] = CAPITALS
            elif upper > 0:
                marks[0, count] = CAPITALISED
            elif opening == folding.DIGIT:
                marks[0, count] = NUMBER
            else:
                marks[0, count] = LOWER if lower > 0 else CASELESS
            places[1, count], places[3, count] = position, mix(state, 0)  # type: ignore[arg-type]
            count += 1
            gap = SPACE
        offsets[text + 1] = count
    places[2, count] = size
    return count


def split_words(texts: Sequence[str]) -> Words:
    return split_characters(*codepoints(texts))


def split_characters(characters: Array, origins: Array) -> Words:
    """Of texts as `codepoints` gives them."""
    table, most_letters = folding.fold_table(characters)
    offsets, letters = np.empty(len(origins), np.int64), np.empty(most_letters, np.uint32)
    room = len(characters) + 1
    places, marks = np.empty((4, room), np.int64), np.empty((2, room), np.uint8)
    count = _split(characters, origins, table, _GAPS, offsets, places, marks, letters)
    places, marks = places[:, : count + 1].copy(), marks[:, :count].copy()
    (starts, ends, _, hashes), bounds = places[:, :count], places[2]
    letters = letters[: bounds[count]]
    return Words(offsets, origins, starts, ends, marks[0], marks[1], hashes, letters, bounds)


def name_keys(names: Sequence[str]) -> Array:
    return split_words(names).text_keys()
