"""The one name finder: it proposes spans, scores them, and keeps the best that do not overlap."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ukplink.linking.mentions.own_terms import with_own_terms
from ukplink.linking.mentions.proposals import Spans, propose_concepts, propose_names
from ukplink.linking.mentions.reading import Reading
from ukplink.linking.mentions.rules import are_concepts, name_scores
from ukplink.text.words import LOWER
from ukplink.util.compiled import Array
from ukplink.util.lists import sums_by

# A span with the first score is linked, and with the second after linking it is reported.
WORTH_LINKING, IS_NAME = 0.25, 0.45
_WORTH_ASKING = 0.15  # for the "Shell" of "Shell and BP", where a likely entity may vouch for it
# An encyclopedia seldom speaks of everyday things, so even a small share shows a common meaning.
_SOMETIMES_LOWER = 0.005

# Gives each span its probability of being a name with exactly those ends.
SpanScorer = Callable[[Spans], Array]


class FoundSpans(NamedTuple):
    """Spans in order of position. The arrays are indexed by span."""

    spans: Spans
    scores: Array  # the probability of being a name
    is_concept: Array  # a common noun, not a name

    def select(self, rows: Array) -> "FoundSpans":
        return FoundSpans(self.spans[rows], self.scores[rows], self.is_concept[rows])


def _are_everyday_words(spans: Spans) -> Array:
    """Lower-case words with a common meaning, such as "turkey", from a writer who uses capitals."""
    reading, firsts = spans.reading, spans.firsts
    has_capitals = sums_by(reading.texts, reading.capital, 0)[reading.texts[firsts]] > 0
    is_lower_word = (spans.sizes == 1) & (reading.words.shapes[firsts] == LOWER)
    return is_lower_word & has_capitals & (reading.terms.lower[firsts] > _SOMETIMES_LOWER)


def find_names(
    reading: Reading, is_raw: Array, scorer: SpanScorer = name_scores, concepts: bool = False
) -> FoundSpans:
    """`is_raw` says of each text whether the names found in it are to be answered.

    Only those texts get `scorer` and `concepts`. In the others a name is just context for the
    caller's mentions, and the rules score it, so that training and linking see the same context.
    """
    spans = propose_names(reading)
    scores, answered = np.zeros(len(spans)), is_raw[reading.texts[spans.firsts]]
    for rows, score in ((answered, scorer), (~answered, name_scores)):
        if count := np.count_nonzero(rows):
            scores[rows] = score(spans if count == len(spans) else spans[rows])
    scores[answered & _are_everyday_words(spans)] = 0
    spans, scores = with_own_terms(spans, scores)
    found = FoundSpans(spans, scores, np.zeros(len(spans), bool))
    found = found.select(scores >= np.where(spans.opens_list, _WORTH_ASKING, WORTH_LINKING))
    if concepts:
        nouns = propose_concepts(reading)
        found = _with_concepts(
            found, nouns[are_concepts(nouns) & is_raw[reading.texts[nouns.firsts]]]
        )
    # Only a doubtful name gives way to a concept.
    return found.select(
        found.spans.without_overlaps(np.where(found.is_concept, IS_NAME, found.scores))
    )


def _with_concepts(found: FoundSpans, nouns: Spans) -> FoundSpans:
    names = found.spans
    return FoundSpans(
        Spans(
            names.reading,
            np.append(names.firsts, nouns.firsts),
            np.append(names.stops, nouns.stops),
        ),
        np.append(found.scores, np.zeros(len(nouns))),
        np.arange(len(names) + len(nouns)) >= len(names),
    )
