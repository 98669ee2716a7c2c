"""The passage's words against three descriptions of an entity (Han and Sun 2011)."""

import math
from collections.abc import Sequence

import numpy as np

from ukplink.features.batch import Batch
from ukplink.features.contest import Contest, weightiest
from ukplink.features.group import FeatureGroup
from ukplink.kb.schema import COUNT_BITS
from ukplink.kb.vocabulary import MAX_COUNT
from ukplink.util.arrays import Rows, expand_ranges, known_or, offsets_of
from ukplink.util.compiled import Array, int64, unchecked_kernel
from ukplink.util.hashtable import EMPTY, new_table, slot_of
from ukplink.util.processor import prefetch

# Jelinek-Mercer: P(word | entity) = SMOOTHING * description + (1 - SMOOTHING) * background.
SMOOTHING = 0.2
# The passage's terms leave its stamp at their low bits, which spares most look-ups.
_SIEVE = 1 << 14


@unchecked_kernel
def _compare(
    term_offsets: Array, terms: Array, counts: Array, backgrounds: Array, idfs: Array,
    in_name: Array, row_offsets: Array, bags: Rows, name_offsets: Array, name_terms: Array,
    names: Array,
) -> Array:  # fmt: skip
    starts, ends, values = bags
    sieve = np.zeros(_SIEVE, np.uint8)
    result = np.empty((4, len(names)), np.float32)
    for passage in range(len(row_offsets) - 1):
        first, stop, stamp = term_offsets[passage], term_offsets[passage + 1], ~passage & 255
        table = new_table(4 * (stop - first))
        places, length, mass, name_mass = np.empty(len(table), np.int64), 1, 1.0, 1.0
        for place in range(first, stop):
            slot = slot_of(table, int64(terms[place]))
            table[slot], places[slot] = terms[place], place
            length, mass = length + counts[place], mass + idfs[place]
            name_mass += idfs[place] * in_name[place]
            sieve[terms[place] & _SIEVE - 1] = stamp
        for row in range(row_offsets[passage], row_offsets[passage + 1]):
            coming = min(row + 4, len(starts) - 1)
            for position in range(starts[coming], min(ends[coming], starts[coming] + 256), 16):
                prefetch(values, position)
            bag, size = values[starts[row] : ends[row]], 0
            for position in range(len(bag)):
                size += bag[position] & MAX_COUNT
            likelihood = overlap = named = 0.0 if len(bag) else np.nan
            for position in range(len(bag)):
                packed = int64(bag[position])
                if sieve[packed >> COUNT_BITS & _SIEVE - 1] != stamp:
                    continue
                slot = slot_of(table, packed >> COUNT_BITS)
                if table[slot] == EMPTY:
                    continue
                is_own = False  # every candidate has the name's own words, so they tell nothing
                for word in range(name_offsets[names[row]], name_offsets[names[row] + 1]):
                    is_own |= name_terms[word] == table[slot]
                if is_own:
                    continue
                place = places[slot]
                ratio = (packed & MAX_COUNT) / size / backgrounds[place]
                likelihood += counts[place] * math.log(1 + SMOOTHING / (1 - SMOOTHING) * ratio)
                overlap += idfs[place]
                named += idfs[place] * in_name[place]
            result[0, row] = likelihood / length
            result[1, row] = overlap / math.sqrt(mass * len(bag))
            result[2, row] = overlap / len(bag)
            result[3, row] = named / name_mass
    return result


def _against_passages(batch: Batch, bags: Rows) -> list[Array]:
    """The log-likelihood of a word, less what all entities share; the overlap; the share of the
    description that is matched; and the share of the passage's names' words that is.
    """
    analysed = batch.analysed
    offsets, words, counts, in_name = analysed.passage_terms
    terms = analysed.terms
    return list(
        _compare(
            offsets, terms.terms[words], counts, terms.background[words], terms.idf[words], in_name,
            offsets_of(batch.passages, len(offsets) - 1), bags,
            analysed.name_words.offsets, analysed.name_terms.terms, batch.names,
        )
    )  # fmt: skip


def _shared_words(contest: Contest, bags: Rows) -> str | None:
    """The words that add most to the candidate's lead, as `_compare` counts them.

    `bags` are like the contest's rows. Words that the rival's bag has too are left out.
    """
    analysed = contest.batch.analysed
    offsets, words, counts, in_name = analysed.passage_terms
    own = slice(*offsets[contest.passage : contest.passage + 2])
    words, terms = words[own], analysed.terms.terms[words[own]]
    bag, *rival = (
        bags.values[start:end] for start, end in zip(bags.starts, bags.ends, strict=True)
    )
    count_of = dict(zip((bag >> COUNT_BITS).tolist(), (bag & MAX_COUNT).tolist(), strict=True))
    shares = np.array([count_of.get(term, 0) for term in terms.tolist()]) / max(
        1, sum(count_of.values())
    )
    if contest.column == "likelihood":
        ratios = shares / analysed.terms.background[words]
        gains = counts[own] * np.log1p(SMOOTHING / (1 - SMOOTHING) * ratios)
    else:
        gains = (
            analysed.terms.idf[words] * (shares > 0) * (in_name[own] | (contest.column != "names"))
        )
    if rival:
        gains *= ~np.isin(terms, rival[0] >> COUNT_BITS)
    best = words[weightiest(gains * contest.is_telling(words))]
    return contest.text_words(best) if len(best) else None


class ArticleContext(FeatureGroup):
    """The Jelinek-Mercer model and word overlap, over the entity's article and categories."""

    name = "article_context"
    tables = ("articles", "vocabulary")
    columns = ("likelihood", "overlap", "matched", "names")
    relative = ("likelihood",)

    def compute(self, batch: Batch) -> Sequence[Array]:
        return _against_passages(batch, batch.kb.articles(batch.entities))

    def reason(self, contest: Contest) -> str | None:
        words = _shared_words(contest, contest.batch.kb.articles(contest.entities))
        return words and f"The text shares {words} with the page of {contest.title}."


class LinkContext(FeatureGroup):
    """The Jelinek-Mercer model and word overlap, over the words around links to the entity."""

    name = "link_context"
    tables = ("contexts", "vocabulary")
    columns = ("likelihood", "overlap", "matched", "names")
    relative = ("likelihood",)

    def compute(self, batch: Batch) -> Sequence[Array]:
        return _against_passages(batch, batch.kb.link_contexts(batch.entities))

    def reason(self, contest: Contest) -> str | None:
        words = _shared_words(contest, contest.batch.kb.link_contexts(contest.entities))
        return words and f"The text shares {words} with passages that link to {contest.title}."


class TitleContext(FeatureGroup):
    """The Jelinek-Mercer model and word overlap, over the words that the title adds to the name."""

    name = "title_context"
    tables = ("vocabulary",)
    columns = ("likelihood", "overlap", "matched")
    relative = ("overlap",)

    def compute(self, batch: Batch) -> Sequence[Array]:
        likelihood, overlap, matched, _ = _against_passages(batch, _title_bags(batch, batch.rows))
        return [known_or(likelihood, 0), known_or(overlap, 0), matched]

    def reason(self, contest: Contest) -> str | None:
        words = _shared_words(contest, _title_bags(contest.batch, contest.candidates))
        return words and f"The text also shares {words} with the title {contest.title}."


def _title_bags(batch: Batch, candidates: Array) -> Rows:
    titles = batch.candidates.titles
    offsets, words = titles.extra_words
    starts, ends = offsets[candidates], offsets[candidates + 1]
    sizes, words = ends - starts, words[expand_ranges(starts, ends)[1]]
    packed = titles.terms.terms[words].astype(np.uint32) << COUNT_BITS | 1
    packed.flags.writeable = False  # as a KB's bags are, so that one compiled kernel serves both
    return Rows(sizes.cumsum() - sizes, sizes.cumsum(), packed)
