from collections.abc import Sequence

import numpy as np

from ukplink.features.batch import Batch
from ukplink.features.contest import Contest, listed, weightiest
from ukplink.features.group import FeatureGroup
from ukplink.kb.vectors import STORED_LENGTH, row_dots, unit_rows
from ukplink.linking.mentions.analysed import AnalysedText
from ukplink.util.arrays import distinct, expand_ranges, places_of, take
from ukplink.util.compiled import Array
from ukplink.util.hashtable import positions_among
from ukplink.util.lists import owners_of, row_sums_by

WINDOW = 12  # words on each side of a mention
_OFF_TOPIC = 0.1  # a cosine


def _with_entities(batch: Batch, vectors: Array, rows: Array) -> Array:
    cosines = row_dots(*batch.kb.vectors(batch.entities), vectors, rows) / STORED_LENGTH
    return np.where(cosines == 0, np.nan, cosines)


def _name_topics(batch: Batch, rows: Array) -> Array:
    """For each name, the topic of its likely entities among these candidates."""
    candidates, rows = batch.candidates, rows[batch.beliefs[rows] > 0.01]
    table, places = batch.kb.vectors(candidates.entities[rows])
    # The best-known entities turn up under any topic.
    weights = batch.beliefs[rows] * (
        1.1 - batch.kb.fame(batch.kb.popularity(candidates.entities[rows])) ** 4
    )
    return row_sums_by(candidates.names[rows], weights, table, places, len(batch.analysed.surfaces))


def _other_names_topic(batch: Batch) -> Array:
    """For each name, the topic of the likely entities of the passage's other names."""
    analysed = batch.analysed
    names, passages = len(analysed.surfaces), analysed.passage_of_name
    own = _name_topics(batch, np.arange(len(batch.beliefs)))
    everyone = row_sums_by(
        passages, np.ones(names), own, np.arange(names), len(analysed.passages.firsts)
    )
    return _directions(everyone[passages] - own, 0.03)


def _rare_word_weights(analysed: AnalysedText) -> Array:
    """For each of the passages' terms. One telling word can outweigh a sentence of plain ones."""
    _, words, counts, _ = analysed.passage_terms
    lengths = take(analysed.kb.word_vector_lengths, analysed.terms.vectors[words], 1)
    return np.log1p(counts) * analysed.terms.idf[words] ** 2 / lengths


def _rare_words_topic(analysed: AnalysedText) -> Array:
    """For each name, the topic of its passage without its own words."""
    offsets, words, _, _ = analysed.passage_terms
    passages, weights = owners_of(offsets), _rare_word_weights(analysed)
    table, vectors = analysed.kb.word_vectors, analysed.terms.vectors[words]
    sums = row_sums_by(passages, weights, table, vectors, len(offsets) - 1)
    names = analysed.name_words.text_of_word()
    places = positions_among(
        passages << 32 | analysed.terms.terms[words],
        analysed.passage_of_name[names] << 32 | analysed.name_terms.terms,
    )
    pairs = distinct((names << 32 | places)[places >= 0])
    names, places = pairs >> 32, pairs & 0xFFFFFFFF
    own = row_sums_by(names, weights[places], table, vectors[places], len(analysed.surfaces))
    return _directions(sums[analysed.passage_of_name] - own, 1e-4)


def _directions(differences: Array, rounding: float) -> Array:
    """Unit vectors, or zeros where nothing but rounding is left."""
    return unit_rows(differences) * (np.vecdot(differences, differences) > rounding**2)[:, None]


def _topic_reason(
    contest: Contest, words: Array | None = None, weights: Array | int = 1
) -> str | None:
    """Names those of these words, or else of the other names, that add most to the lead."""
    if not contest.leads or not contest.values[0] > 0:
        return None
    batch, terms = contest.batch, contest.batch.analysed.terms
    table, places = batch.kb.vectors(contest.entities)
    directions = np.array([contest.lead(table[places]), table[places[0]]]).T
    if words is None:
        topics = _name_topics(batch, contest.passage_candidates)
    else:
        topics = row_sums_by(
            np.arange(len(words)), weights * terms.idf[words] * contest.is_telling(words),
            batch.kb.word_vectors, terms.vectors[words], len(words),
        )  # fmt: skip
    # A word that is only far from the rival is not about the candidate.
    if not len(best := weightiest((topics @ directions).min(1))):
        return None
    named = listed(map(contest.spelled, best)) if words is None else contest.text_words(words[best])
    kind = ("name" if words is None else "word") + ("s" if len(best) > 1 else "")
    verb = "fit" if len(best) > 1 else "fits"
    better = contest.versus(" better than that of ")
    return f"The {kind} {named} {verb} the topic of {contest.title}{better}."


class Topic(FeatureGroup):
    """The cosine of the entity's topic vector, and of its title's added words, with the
    passage's words and with its other names. `rare_words` weighs rare words most, and leaves out
    the name's own."""

    name = "topic"
    tables = ("topics", "vocabulary", "graph")
    columns = ("passage", "rare_words", "names", "title")
    relative = columns

    def compute(self, batch: Batch) -> Sequence[Array]:
        analysed, titles = batch.analysed, batch.candidates.titles
        offsets, words = titles.extra_words
        title = np.zeros(len(batch.rows), np.float32)
        starts, ends = offsets[batch.rows], offsets[batch.rows + 1]
        some = places_of(ends > starts)
        rows, places = expand_ranges(starts[some], ends[some])
        idf, vectors = titles.terms.idf[words[places]], titles.terms.vectors[words[places]]
        added = row_sums_by(rows, idf, batch.kb.word_vectors, vectors, len(some))
        title[some] = row_dots(
            added, np.arange(len(some)), analysed.passage_vectors, batch.passages[some]
        ) / (np.sqrt(np.vecdot(added, added)) + 1e-12)
        return [
            _with_entities(batch, analysed.passage_vectors, batch.passages),
            _with_entities(batch, _rare_words_topic(analysed), batch.names),
            _with_entities(batch, _other_names_topic(batch), batch.names),
            title,
        ]

    def reason(self, contest: Contest) -> str | None:
        if contest.column == "names":
            return _topic_reason(contest)
        if contest.column in ("passage", "rare_words"):
            offsets, words, counts, _ = contest.batch.analysed.passage_terms
            own = slice(*offsets[contest.passage : contest.passage + 2])
            analysed, weights = contest.batch.analysed, np.log1p(counts)
            if contest.column == "rare_words":
                weights = _rare_word_weights(analysed) / (analysed.terms.idf[words] + 1e-9)
            return _topic_reason(contest, words[own], weights[own])
        offsets, words = contest.batch.candidates.titles.extra_words
        added = words[offsets[contest.candidates[0]] : offsets[contest.candidates[0] + 1]]
        if not contest.leads or contest.values[0] <= 0:
            return None
        return f"The text's topic suits {contest.title_words(added)} in the title {contest.title}."

    def doubt(self, contest: Contest) -> str | None:
        if contest.column == "passage" and contest.values[0] < _OFF_TOPIC:
            return f"The text's words are far from the topic of {contest.title}."
        return None


class CloserTopic(FeatureGroup):
    """The topic's cosine with the words around the mention and with the first pass's winners."""

    name = "topic"
    tables = ("topics", "vocabulary", "graph")
    columns = ("window", "winners")
    relative = columns
    second_pass = True
    by_default = False

    def compute(self, batch: Batch) -> Sequence[Array]:
        analysed = batch.analysed
        lists, words = _windows(batch, batch.mentions)
        windows = row_sums_by(
            lists,
            analysed.terms.idf[words],
            batch.kb.word_vectors,
            analysed.terms.vectors[words],
            len(batch.mentions),
        )
        return [
            _with_entities(batch, unit_rows(windows), batch.lists),
            _with_entities(batch, _other_names_topic(batch), batch.names),
        ]

    def reason(self, contest: Contest) -> str | None:
        if contest.column == "winners":
            return _topic_reason(contest)
        batch = contest.batch
        _, words = _windows(batch, batch.mentions[batch.lists[contest.rows[:1]]])
        _, firsts, counts = np.unique(
            batch.analysed.terms.terms[words], return_index=True, return_counts=True
        )
        return _topic_reason(contest, words[firsts], counts)


def _windows(batch: Batch, mentions: Array) -> tuple[Array, Array]:
    """Pairs of a place in `mentions` and a word near that mention."""
    offsets, all_mentions = batch.analysed.words.offsets, batch.analysed.mentions
    firsts, stops = all_mentions.firsts[mentions], all_mentions.stops[mentions]
    documents = all_mentions.documents[mentions]
    begins = np.maximum(firsts - WINDOW, offsets[documents])
    ends = np.minimum(stops + WINDOW, offsets[documents + 1])
    sides, words = expand_ranges(np.concatenate([begins, stops]), np.concatenate([firsts, ends]))
    return sides % len(mentions), words
