"""Compares a name with all names of an entity, and word by word with the nearest of them."""

import numpy as np

from ukplink.kb.name_index import NameIndex, Query, ask, new_query, shared_weight, written_hashes
from ukplink.text.hashing import mix
from ukplink.text.name_forms import (
    AFTER_COMMA,
    BRACKETED,
    LEGAL,
    MAX_FORM,
    MINOR,
    PLAIN,
    ROLE_WEIGHTS,
    STEM_LETTERS,
)
from ukplink.util.arrays import Ragged
from ukplink.util.compiled import Array, kernel, unchecked_subroutine

OVER_ALL_NAMES = (
    "cosine",
    "title_cosine",
    "mean_cosine",
    "covered_by_any",
    "exact",
    "title_exact",
    "names",
)
# Each of these comes for the name in the text, and then for the entity's.
_OF_A_SIDE = (
    "covered", "main_covered", "qualifier_covered", "legal_covered", "unmatched",
    "rarest_unmatched", "first_word", "last_word", "numbers_unmatched", "words",
)  # fmt: skip
OF_NEAREST_NAME = (
    *(f"{side}_{column}" for side in ("name", "entry") for column in _OF_A_SIDE),
    *("spelling", "initials", "in_order", "rarest_shared", "replaced", "numbers_differ"),
    *("both_covered", "edits"),
)
COLUMNS = (*OVER_ALL_NAMES, *OF_NEAREST_NAME)
# The values of `exact`: the same letters but for the legal form and brackets; the same spelling
# but for brackets and case; but for case; and the very same.
SAME_LETTERS, SAME_BUT_BRACKETS, SAME_BUT_CASE, SAME = 1, 2, 3, 4

# The columns of a table of words.
_START, _END, _ROLE, _IDF, _NUMBER, _MATCH, _PARTNER = range(7)
_INITIAL, _MATCHED = 0.55, 0.5
_SIDE, _FIRST = len(_OF_A_SIDE), len(OVER_ALL_NAMES)


@unchecked_subroutine
def _read_words(form: Array, idf: Array, words: Array, main: Array) -> tuple[int, int]:
    """Fills `words`, and `main` with the letters that are no qualifier. Returns both counts."""
    size, count, letters, start = min(len(form), MAX_FORM), 0, 0, 0
    while start + 1 < size:
        role, end, stem, number, roman, digit = form[start], start + 1, 0, -1, 0, 0
        while end < size and form[end] > LEGAL:
            letter: int = np.int64(form[end])  # type: ignore[assignment]
            if end - start <= STEM_LETTERS:
                stem = stem << 11 ^ letter
            if 0x30 <= letter <= 0x39:
                number = (max(number, 0) * 10 + letter - 0x30) % 1_000_003
            value = 1 if letter == 0x69 else 5 if letter == 0x76 else 10 if letter == 0x78 else -999
            roman, digit = roman + value - 2 * digit * (0 < digit < value), value
            if role < BRACKETED or (role == MINOR and start > 0 and form[start + 1] == 0x73):
                main[letters] = letter
                letters += 1
            end += 1
        words[count, _START], words[count, _END], words[count, _ROLE] = start + 1, end, role
        words[count, _IDF] = idf[mix(stem, 1) >> 32 & (len(idf) - 1)]
        words[count, _NUMBER] = roman if roman > 0 and start > 0 else number
        words[count, _MATCH], words[count, _PARTNER] = 0, -1
        count, start = count + 1, end
    return count, letters


@unchecked_subroutine
def _edit_similarity(left: Array, right: Array, table: Array) -> float:
    """One less the share of letters that must be changed, added, dropped or swapped."""
    for j in range(len(right) + 1):
        table[0, j] = j
    for i in range(1, len(left) + 1):
        table[i, 0] = i
        for j in range(1, len(right) + 1):
            cost = table[i - 1, j - 1] + (left[i - 1] != right[j - 1])
            cost = min(cost, table[i - 1, j] + 1, table[i, j - 1] + 1)
            if i > 1 and j > 1 and left[i - 1] == right[j - 2] and left[i - 2] == right[j - 1]:
                cost = min(cost, table[i - 2, j - 2] + 1)
            table[i, j] = cost
    return 1 - table[len(left), len(right)] / max(len(left), len(right), 1)


@unchecked_subroutine
def _word_similarity(short: Array, long: Array, table: Array) -> float:
    opening = found = 0
    while opening < len(short) and short[opening] == long[opening]:
        opening += 1
    if opening == len(long):
        return 1.0
    if len(short) == 1:
        return _INITIAL * opening
    if not opening and short[-1] != long[-1]:
        return 0.0
    for letter in long:
        found += found < len(short) and letter == short[found]
    # "Univ" and "cardiac", beside "University" and "cardial"; and "St", "Twp" and "Intl".
    similarity = 0.5 + 0.45 * opening / len(long) if opening >= min(max(len(short), 3), 5) else 0.0
    if opening and found == len(short) <= 4 and short[-1] == long[-1]:
        similarity = max(similarity, 0.65)
    if 2 * len(short) > len(long) > 3:
        similarity = max(similarity, _edit_similarity(short, long, table))
    return similarity if similarity >= 0.6 else 0.0


@unchecked_subroutine
def _pair_words(name: Array, own: Array, entry: Array, other: Array, table: Array) -> None:
    """Pairs equal words first, then similar ones, and last a word with its initial."""
    for least in (1.0, 0.6, _MATCHED):
        for i in range(len(own)):
            if own[i, _MATCH]:
                continue
            word, best, partner = name[int(own[i, _START]) : int(own[i, _END])], 0.0, -1
            for j in range(len(other)):
                if other[j, _MATCH]:
                    continue
                rival = entry[int(other[j, _START]) : int(other[j, _END])]
                shortest = min(len(word), len(rival))
                if own[i, _NUMBER] != other[j, _NUMBER] and shortest > 1:
                    continue
                if own[i, _NUMBER] >= 0 and own[i, _NUMBER] == other[j, _NUMBER] and shortest < 3:
                    similarity = 0.9 + 0.1 * (len(word) == len(rival) and word[0] == rival[0])
                elif (
                    (least == 1 and (len(word) != len(rival) or word[0] != rival[0]))
                    or (least == _MATCHED and shortest > 1)
                    or (shortest == 1 and word[0] <= 0x39)
                ):
                    continue
                elif len(word) <= len(rival):
                    similarity = _word_similarity(word, rival, table)
                else:
                    similarity = _word_similarity(rival, word, table)
                if similarity > best:
                    best, partner = similarity, j
            if best >= least:
                own[i, _MATCH], own[i, _PARTNER], other[partner, _MATCH] = best, partner, best


@unchecked_subroutine
def _describe_side(words: Array, others: Array, sums: Array, out: Array) -> None:
    """The columns `_OF_A_SIDE`."""
    sums[:], out[:], out[6] = 0, 0, -1
    for i in range(len(words)):
        role, match = int(words[i, _ROLE]), words[i, _MATCH]
        weight = words[i, _IDF] * ROLE_WEIGHTS[role]
        sums[0, role] += weight * match
        sums[1, role] += weight
        if role <= AFTER_COMMA:
            out[4] += match == 0
            out[5] = max(out[5], words[i, _IDF] * (match == 0))
            out[6] = match if out[6] < 0 else out[6]
            out[7] = match
            out[9] += 1
        is_unmatched = words[i, _NUMBER] >= 0 and match == 0
        for j in range(len(others)):
            is_unmatched &= others[j, _NUMBER] != words[i, _NUMBER]
        out[8] += is_unmatched * (0.5 if role == BRACKETED else 1)
    out[0] = sums[0].sum() / sums[1].sum()
    out[1] = sums[0, PLAIN] / sums[1, PLAIN]  # NaN without such words
    out[2] = (sums[0, AFTER_COMMA] + sums[0, BRACKETED]) / (
        sums[1, AFTER_COMMA] + sums[1, BRACKETED]
    )
    out[3] = sums[0, LEGAL] / sums[1, LEGAL]


@kernel
def _compare(
    index: NameIndex, query: Query, offsets: Array, letters: Array, written: Array,
    names: Array, firsts: Array, stops: Array, is_hidden: Array, result: Array,
) -> None:  # fmt: skip
    own, other = np.empty((MAX_FORM, 7)), np.empty((MAX_FORM, 7))
    own_main, other_main = np.empty(MAX_FORM, np.uint16), np.empty(MAX_FORM, np.uint16)
    table, sums = np.empty((MAX_FORM + 1, MAX_FORM + 1), np.int16), np.empty((2, LEGAL + 1))
    asked, grams, comparison = -1, 0, 0
    for row in range(len(names)):
        name, out = letters[offsets[names[row]] : offsets[names[row] + 1]], result[row]
        if names[row] != asked:
            asked, grams = names[row], ask(query, name, index.idf)
        nearest, best, total, exact, begun = -1, -1.0, 0.0, 0, comparison
        for known in range(firsts[row], stops[row]):
            if is_hidden[known % len(is_hidden)] == written[asked, 3]:
                continue
            entry = index.letters[index.offsets[known] : index.offsets[known + 1]]
            cosine, level = (
                min(1.0, shared_weight(query, entry, comparison) / index.norms[known]),
                0,
            )
            for column in (2, 1, 0):
                level = (
                    SAME - column
                    if index.written[known, column] == written[asked, column]
                    else level
                )
            if known == firsts[row]:
                out[1], out[5] = cosine, level
            if cosine + 0.02 * level > best:
                nearest, best, out[0] = known, cosine + 0.02 * level, cosine
            comparison, total, exact = comparison + 1, total + cosine, max(exact, level)
        if nearest < 0:
            continue
        covered = weight = 0.0
        for place in range(grams):
            covered += query.weights[place] * (query.taken[place] >= begun)
            weight += query.weights[place]
        entry = index.letters[index.offsets[nearest] : index.offsets[nearest + 1]]
        count, size = _read_words(name, index.idf, own, own_main)
        other_count, other_size = _read_words(entry, index.idf, other, other_main)
        _pair_words(name, own[:count], entry, other[:other_count], table)
        _describe_side(own[:count], other[:other_count], sums, out[_FIRST : _FIRST + _SIDE])
        rest = out[_FIRST + 2 * _SIDE :]
        _describe_side(other[:other_count], own[:count], sums, out[_FIRST + _SIDE : -len(rest)])
        spelling = _edit_similarity(own_main[:size], other_main[:other_size], table)
        out[2], out[3] = total / (comparison - begun), covered / weight
        out[6] = np.log(comparison - begun)
        out[4] = max(exact, SAME_LETTERS * (spelling == 1 and size > 0))
        rest[0], rest[1], rest[2], rest[3], previous = spelling, 0, 1, 0, -1.0
        for i in range(count):
            if own[i, _MATCH] and own[i, _ROLE] < MINOR:
                rest[1] += own[i, _MATCH] == _INITIAL
                rest[2] *= own[i, _PARTNER] > previous
                rest[3], previous = max(rest[3], own[i, _IDF] * own[i, _MATCH]), own[i, _PARTNER]
        rest[4] = min(out[_FIRST + 5], out[_FIRST + _SIDE + 5])
        rest[5] = min(out[_FIRST + 8], out[_FIRST + _SIDE + 8])
        rest[6], rest[7] = out[_FIRST] * out[_FIRST + _SIDE], table[size, other_size]


def compare_names(
    index: NameIndex,
    surfaces: list[str],
    forms: Ragged,
    names: Array,
    entities: Array,
    hidden: tuple[Array, Array] | None = None,
) -> Array:
    """Pairs of a name and an entity by `COLUMNS`; NaN for an entity that the index lacks.

    `hidden` has a mark for each name of the index and each of `surfaces`. Those with the same
    mark are not compared.
    """
    marks, own_marks = hidden or (np.ones(1, np.int64), np.zeros(len(surfaces), np.int64))
    wanted = entities.astype(index.entities.dtype)
    firsts, stops = (np.searchsorted(index.entities, wanted, side) for side in ("left", "right"))
    written = np.column_stack([written_hashes(surfaces), own_marks])
    result = np.full((len(names), len(COLUMNS)), np.nan, np.float32)
    _compare(
        index,
        new_query(),
        forms.offsets,
        forms.values,
        written,
        names,
        firsts,
        stops,
        marks,
        result,
    )
    return result
