from collections.abc import Sequence

import numpy as np

from ukplink.features.batch import Batch
from ukplink.features.contest import Contest
from ukplink.features.group import FeatureGroup
from ukplink.text.words import CAPITALS, CLOSE, LINE, LOWER, NUMBER, OPEN
from ukplink.util.arrays import places_of, take
from ukplink.util.compiled import Array
from ukplink.util.lists import sizes_of, sums_by


def _share(holds: Array, firsts: Array, stops: Array) -> Array:
    places = places_of(holds)
    return (places.searchsorted(stops) - places.searchsorted(firsts)) / np.maximum(
        stops - firsts, 1
    )


class Shape(FeatureGroup):
    """What the name and its passage look like: length, case, rarity, and the share of numbers."""

    name = "shape"
    tables = ("vocabulary",)
    columns = (
        "words",
        "letters",
        "capitals",
        "common",
        "rarity",
        "passage_numbers",
        "passage_lower",
        "beside_number",
        "in_brackets",
        "passage_names",
    )

    def compute(self, batch: Batch) -> Sequence[Array]:
        analysed = batch.analysed
        words, terms, passages = analysed.name_words, analysed.name_terms, analysed.passages
        owners, sizes = words.text_of_word(), sizes_of(words.offsets)

        def mean(values: Array) -> Array:
            return sums_by(owners, values, len(sizes)) / np.maximum(sizes, 1)

        def over_mentions(values: Array) -> Array:
            return np.bincount(analysed.name_of_mention, values) / np.bincount(
                analysed.name_of_mention
            )

        gap_before, gap_after, _, shape_after = _surroundings(
            batch, np.arange(len(analysed.name_of_mention))
        )
        by_name = [
            sizes,
            analysed.name_letters,
            mean(words.shapes == CAPITALS) - mean(words.shapes == LOWER),
            mean(terms.lower),
            mean(terms.idf),
            *(
                _share(analysed.words.shapes == shape, passages.firsts, passages.stops)[
                    analysed.passage_of_name
                ]
                for shape in (NUMBER, LOWER)
            ),
            over_mentions(shape_after == NUMBER),
            over_mentions((gap_before == OPEN) & (gap_after >= CLOSE)),
            np.minimum(np.bincount(analysed.passage_of_name), 30)[analysed.passage_of_name],
        ]
        return list(np.array(by_name, np.float32).take(batch.names, 1))

    def reason(self, contest: Contest) -> str | None:
        return None  # all of a name's candidates have the same values

    def doubt(self, contest: Contest) -> str | None:
        if contest.column == "common" and contest.values[0] > 0.5:
            return f"{contest.surface} is made of words that are mostly written in lower case."
        return None


def _surroundings(batch: Batch, mentions: Array) -> tuple[Array, Array, Array, Array]:
    """The gaps before and after each mention, and the shapes of the words beyond them."""
    words, spans = batch.analysed.words, batch.analysed.mentions
    firsts, stops = spans.firsts[mentions], spans.stops[mentions]
    gaps, shapes = np.concatenate([words.gaps, [LINE]]), np.concatenate([words.shapes, [-1]])
    before, after = gaps[firsts], gaps[stops]
    return (
        before,
        after,
        np.where(before < LINE, shapes[firsts - 1], -1),
        np.where(after < LINE, shapes[stops], -1),
    )


class Layout(FeatureGroup):
    """The marks and word shapes around this mention, and its line's."""

    name = "shape"
    tables = ("vocabulary",)
    columns = (
        "gap_before",
        "gap_after",
        "shape_before",
        "shape_after",
        "line_words",
        "line_numbers",
        "line_capitals",
        "line_number",
        "stop_word_before",
    )
    second_pass = True

    def compute(self, batch: Batch) -> Sequence[Array]:
        analysed, words = batch.analysed, batch.analysed.words
        firsts = analysed.mentions.firsts[batch.mentions]
        line_starts = np.concatenate([[0], places_of(words.gaps == LINE), [len(words.gaps)]])
        lines = np.minimum(line_starts.searchsorted(firsts, "right"), len(line_starts) - 1)
        begins, ends = line_starts[lines - 1], line_starts[lines]
        opening = line_starts.searchsorted(
            words.offsets[analysed.mentions.documents[batch.mentions]], "right"
        )
        surroundings = _surroundings(batch, batch.mentions)
        by_mention = [
            *surroundings,
            np.minimum(ends - begins, 40),
            _share(words.shapes == NUMBER, begins, ends),
            _share(words.shapes == CAPITALS, begins, ends),
            np.minimum(lines - opening, 5),
            take(analysed.terms.terms, np.where(surroundings[0] < LINE, firsts - 1, -1), 0) < 0,
        ]
        return list(np.array(by_mention, np.float32).take(batch.lists, 1))

    def reason(self, contest: Contest) -> str | None:
        return None  # all of a mention's candidates have the same values
