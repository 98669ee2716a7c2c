from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import JaroWinkler, Levenshtein
from rapidfuzz.process import cpdist

from ukplink.features.batch import Batch
from ukplink.features.contest import MAX_NAMED, Contest, listed, quoted
from ukplink.features.group import FeatureGroup
from ukplink.text.words import LOWER, Words
from ukplink.util.compiled import Array, unchecked_kernel, unchecked_subroutine

MAX_COMPARED = 200  # letters


@unchecked_subroutine
def _openings(letters: Array, bounds: Array) -> tuple[Array, Array]:
    """Each word's first four letters in one number, and the mask of those that it has."""
    packed, masks = np.zeros(len(bounds) - 1, np.int64), np.zeros(len(bounds) - 1, np.int64)
    for word in range(len(packed)):
        for place in range(min(bounds[word + 1] - bounds[word], 4)):
            packed[word] |= (letters[bounds[word] + place] & 0x7FFF) << 15 * place
            masks[word] |= 0x7FFF << 15 * place
    return packed, masks


@unchecked_kernel
def _compare_words(
    titles: Words, stops: Array, of_row: Array, names: Words, name_of_row: Array
) -> Array:
    result = np.zeros((7, len(of_row)), np.float32)
    openings, masks = _openings(titles.letters, titles.bounds)
    own_openings, own_masks = _openings(names.letters, names.bounds)
    for row in range(len(of_row)):
        first, stop, end = (
            titles.offsets[of_row[row]],
            stops[of_row[row]],
            titles.offsets[of_row[row] + 1],
        )
        own_first, own_stop = names.offsets[name_of_row[row]], names.offsets[name_of_row[row] + 1]
        own_stop = min(own_stop, own_first + 50)
        if first == stop or own_first == own_stop:
            continue
        shared = similar = lower = 0
        for word in range(first, stop):
            matched = alike = False
            for own in range(own_first, own_stop):
                matched |= names.hashes[own] == titles.hashes[word]
                # One is the other's initial or beginning: "S.", "Phil" and "Philip".
                alike |= (own_openings[own] ^ openings[word]) & own_masks[own] & masks[word] == 0
            shared += matched
            similar += alike
            lower += not matched and titles.shapes[word] == LOWER
        result[0, row] = titles.hashes[first] == names.hashes[own_first]
        result[1, row] = titles.hashes[stop - 1] == names.hashes[own_stop - 1]
        result[2, row] = min(1, shared / (own_stop - own_first))
        result[3, row] = stop - first - shared
        result[4, row] = lower
        result[5, row] = titles.gaps[stop] if stop < end else 0
        result[6, row] = min(1, similar / (own_stop - own_first))
    return result


class Strings(FeatureGroup):
    """Levenshtein and Jaro-Winkler similarity of the name to the title, without its qualifier;
    and which of their words agree."""

    name = "string"
    tables = ("entities",)
    columns = (
        "levenshtein", "jaro_winkler", "first_word", "last_word", "name_covered", "extra_words",
        "extra_lower", "qualifier", "nearly_covered",
    )  # fmt: skip
    relative = ("jaro_winkler",)

    def compute(self, batch: Batch) -> Sequence[Array]:
        titles, names = batch.candidates.titles, batch.analysed.name_words
        spellings = titles.words.spellings(titles.words.offsets[:-1], titles.name_stops)
        left = np.array([name[:MAX_COMPARED] for name in names.text_spellings()], object)[
            batch.names
        ].tolist()
        right = np.array(spellings, object)[batch.titles].tolist()
        return [
            cpdist(left, right, scorer=Levenshtein.normalized_similarity),
            cpdist(left, right, scorer=JaroWinkler.normalized_similarity),
            *_compare_words(titles.words, titles.name_stops, batch.titles, names, batch.names),
        ]

    def reason(self, contest: Contest) -> str | None:
        name, title = contest.surface, contest.title
        lacking, added = _unshared_words(contest, 0)
        if not contest.rival:
            return None if lacking or added else f"The title {title} has just the words of {name}."
        rival_lacks, rival_adds = _unshared_words(contest, 1)
        if only_own := [word for word in rival_lacks if word not in lacking]:
            return f"The title {title} has {listed(only_own)}, which {contest.rival} lacks."
        if rival_adds and not lacking and not added:
            return f"The title {title} matches {name}, while {contest.rival} adds other words."
        if contest.leads and contest.column in ("levenshtein", "jaro_winkler"):
            return f"{name} is spelled more like {title} than like {contest.rival}."
        return None

    def doubt(self, contest: Contest) -> str | None:
        lacking, added = _unshared_words(contest, 0)
        if lacking:
            return f"The title {contest.title} lacks {listed(lacking)}."
        return f"{contest.surface} is only a part of the title {contest.title}." if added else None


def _unshared_words(contest: Contest, side: int) -> tuple[list[str], bool]:
    """The name's words that this side's title lacks, and whether it adds any but a qualifier."""
    batch, name = contest.batch, contest.name
    titles, names = batch.candidates.titles, batch.analysed.name_words
    title, surface = batch.titles[contest.rows[side]], batch.analysed.surfaces[name]
    first, stop = titles.words.offsets[title : title + 2]
    own = np.arange(*names.offsets[name : name + 2])
    if titles.words.spellings(np.array([first]), titles.name_stops[[title]]) == names.spellings(
        *names.offsets[[[name], [name + 1]]]
    ):  # "Mc Donald" lacks nothing of "McDonald"
        return [], False
    lacking = own[~np.isin(names.hashes[own], titles.words.hashes[first:stop])][:MAX_NAMED]
    spans = np.array([names.starts[lacking], names.ends[lacking]]).T - names.origins[name]
    added = ~np.isin(titles.words.hashes[first : titles.name_stops[title]], names.hashes[own])
    return [quoted(surface[start:end]) for start, end in spans], bool(added.any())
