"""Fits the detector to labelled documents and to the KB's own links."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ukplink.documents import Document
from ukplink.kb.knowledge_base import KnowledgeBase
from ukplink.linking.mentions.cues import CUE_SPACE, CUES, span_cues
from ukplink.linking.mentions.evidence import Evidence
from ukplink.linking.mentions.proposals import Spans, propose_names
from ukplink.linking.mentions.reading import ARTICLE, COMMON, Reading, knows_words, read
from ukplink.linking.pipeline import Pipeline, in_batches
from ukplink.models.detector import CUE_STEP, Detector, confirmation_features
from ukplink.models.model import Model
from ukplink.models.trees import Trees
from ukplink.starter.prepared import starter_detector
from ukplink.text.word_lists import word_lists
from ukplink.text.words import CAPITALISED, CAPITALS, LOWER, SPACE, STOP
from ukplink.training.examples import Dataset
from ukplink.training.excerpts import sentence_documents
from ukplink.training.span_labels import (
    NAME,
    NO_NAME,
    UNKNOWN,
    complete_labels,
    marked_spans,
    marks_all_names,
    partial_labels,
    taught_labels,
)
from ukplink.training.taught_pages import Teacher, detector_as_teacher, taught_pages
from ukplink.util.compiled import Array

MIN_NAMES = 1000  # with fewer, the rules do better
_MIN_CONFIRMED = 50  # of each kind
# How many characters are read of the datasets that are labelled in each way.
_CHARACTERS: dict[Callable[[Spans, Spans], Array], int] = {
    complete_labels: 2_000_000,
    taught_labels: 2_000_000,
    partial_labels: 800_000,
}
_SENTENCE_SHARE = 0.25  # of the documents are read a sentence at a time, as short texts
_DOUBTFUL_LOG_ODDS, _CUE_FREEDOM = 5, 0.6
_HELD_SHARE, _HELD_CHARACTERS = 1 / 8, 120_000
_LOWERED_SHARE, _REOPENED_SHARE, _HEADLINE_SHARE = 0.1, 0.04, 0.02
_COMMON_WORD_SHARE, _STRESSED_SHARE, _REOPENED_PAIRS = 0.6, 0.001, 0.2
_PARAMETERS = {
    "objective": "binary", "rounds": 160, "num_leaves": 31, "learning_rate": 0.13,
    "feature_fraction": 0.4, "num_threads": 1,
}  # fmt: skip


class _Source(NamedTuple):
    kb: KnowledgeBase
    documents: Sequence[Document]
    label: Callable[[Spans, Spans], Array]

    @property
    def is_complete(self) -> bool:
        return self.label is not partial_labels


class _Examples(NamedTuple):
    """Indexed by span."""

    matrix: Array
    cues: Array
    labels: Array
    caseless: Array  # whether it is in a script without capitals


def _within(documents: Sequence[Document], characters: float) -> Sequence[Document]:
    """The first documents. The one that passes the limit is cut off there."""
    ends = np.cumsum([len(document.text) for document in documents])
    whole = int(np.searchsorted(ends, characters, "right"))
    if whole == len(documents):
        return documents
    last = documents[whole]
    end = len(last.text) - int(ends[whole] - characters)
    cut = Document(last.text[:end], [m for m in last.mentions or () if m.end <= end])
    return [*documents[:whole], cut]


def _source(dataset: Dataset, teacher: Teacher | None, chance: np.random.Generator) -> _Source:
    kb = dataset.kb
    if kb.sample_is_hidden and not teacher and kb.language.code == "en":
        teacher = detector_as_teacher(kb, starter_detector())
    if kb.sample_is_hidden and teacher:
        pages = taught_pages(kb, teacher, _CHARACTERS[taught_labels], int(chance.integers(1 << 30)))
        return _Source(kb, pages, taught_labels)
    documents = [dataset.examples[n].document for n in chance.permutation(len(dataset.examples))]
    if not kb.sample_is_hidden and marks_all_names(kb, _within(documents, _HELD_CHARACTERS)):
        return _Source(kb, documents, complete_labels)
    return _Source(kb, documents, partial_labels)


def _sources(
    datasets: Sequence[Dataset], teacher: Teacher | None, chance: np.random.Generator
) -> list[_Source]:
    # TAC queries are few to a document, and often cut from a longer name.
    usable = [dataset for dataset in datasets if not dataset.is_tac and knows_words(dataset.kb)]
    sources = [_source(dataset, teacher, chance) for dataset in usable]
    kinds = [source.label for source in sources]
    return [
        _Source(kb, _within(documents, _CHARACTERS[kind] / kinds.count(kind)), kind)
        for kb, documents, kind in sources
    ]


def _held_out(source: _Source) -> int:
    """How many documents are kept from the trees, to weigh the linker's confidence on."""
    ends = np.cumsum([len(document.text) for document in source.documents])
    limit = min(ends[-1] * _HELD_SHARE, _HELD_CHARACTERS)
    return int(np.searchsorted(ends, limit, "right")) if source.is_complete else 0


def _as_common_words(reading: Reading, names: Spans, chance: np.random.Generator) -> Array:
    """The words' hashes, with some one-word names given those of common words.

    Names such as "Shell" and "WHO" are rare, yet only they need the context and the dictionaries.
    """
    words, hashes = reading.words, reading.words.hashes.copy()
    common = np.flatnonzero((words.shapes == LOWER) & (reading.terms.lower > COMMON))
    nouns = common[reading.content[common]]
    singles = names.firsts[names.sizes == 1]
    is_acronym, opens = words.shapes[singles] == CAPITALS, words.gaps[singles] >= STOP
    for chosen, pool in ((singles[is_acronym], common), (singles[opens & ~is_acronym], nouns)):
        chosen = chosen[chance.random(len(chosen)) < _COMMON_WORD_SHARE * bool(len(pool))]
        hashes[chosen] = words.hashes[chance.choice(pool, len(chosen))]
    return hashes


def _disguised(reading: Reading, names: Spans, chance: np.random.Generator) -> Reading:
    """Some texts and names lose their capitals, and others are set as headlines.

    Some words are made to open a sentence, since too few names do so in the texts as they are.
    """
    words = reading.words
    shapes, gaps = words.shapes.copy(), words.gaps.copy()
    hashes = _as_common_words(reading, names, chance)
    follows_capital = np.roll(reading.capital, 1)
    # The first of two common words is the one most like a name when it has a capital: "Visa fees".
    is_common = reading.content & (shapes == LOWER) & (gaps == SPACE)
    is_pair = is_common & np.roll(is_common, -1) & np.roll(reading.roles != ARTICLE, 1)
    opens = chance.random(len(gaps)) < np.where(is_pair, _REOPENED_PAIRS, _REOPENED_SHARE)
    opens &= (gaps == SPACE) & ~follows_capital
    gaps[opens] = STOP
    shapes[opens & (shapes == LOWER)] = CAPITALISED
    lots = chance.random(len(gaps) + 1)
    of_sentence = lots[np.cumsum(words.gaps >= STOP)]
    of_name = lots[np.cumsum(~(reading.capital & follows_capital))]
    shapes[(of_sentence > 1 - _HEADLINE_SHARE) & reading.content & (shapes == LOWER)] = CAPITALISED
    shouted = (of_sentence < _HEADLINE_SHARE) | (reading.capital & (of_name < _HEADLINE_SHARE))
    shouted |= chance.random(len(gaps)) < _STRESSED_SHARE
    shapes[shouted & np.isin(shapes, (LOWER, CAPITALISED)) & (np.diff(words.bounds) > 1)] = CAPITALS
    lowered = (chance.random(len(words.offsets)) < _LOWERED_SHARE)[reading.texts]
    lowered |= of_name > 1 - _HEADLINE_SHARE
    shapes[lowered & np.isin(shapes, (CAPITALISED, CAPITALS))] = LOWER
    kinds = word_lists(reading.kb.language).kinds(hashes)
    return Reading(reading.kb, words._replace(shapes=shapes, gaps=gaps, hashes=hashes), kinds)


def _examples(source: _Source, chance: np.random.Generator) -> Iterator[_Examples]:
    alone = chance.random(len(source.documents)) < _SENTENCE_SHARE
    texts = (
        (None, text)
        for document, is_cut in zip(source.documents, alone, strict=True)
        for text in (sentence_documents(document) if is_cut else [document])
    )
    for batch in in_batches(texts):
        documents = [document for _, document in batch]
        written = read(source.kb, [document.text for document in documents])
        marked = marked_spans(written, documents)
        spans = propose_names(_disguised(written, marked, chance))
        labels = source.label(Spans(written, spans.firsts, spans.stops), marked)
        rows = np.flatnonzero(labels != UNKNOWN)
        yield _Examples(
            Evidence(spans).matrix(rows),
            span_cues(spans.reading.words, spans.firsts[rows], spans.stops[rows]),
            labels[rows],
            written.caseless[spans.firsts[rows]],
        )


def _cue_weights(log_odds: Array, cues: Array, labels: Array) -> Array:
    """A logistic regression on what the trees have left in doubt, with their log odds as given."""
    from scipy.optimize import minimize
    from scipy.special import expit

    doubtful = np.abs(log_odds) < _DOUBTFUL_LOG_ODDS
    log_odds, labels = log_odds[doubtful], labels[doubtful]
    used, columns = np.unique(cues[doubtful], return_inverse=True)

    def loss(weights: Array) -> tuple[float, Array]:
        odds = log_odds + (weights * (used > 0))[columns].sum(1)
        errors = np.bincount(columns.ravel(), np.repeat(expit(odds) - labels, CUES), len(used))
        fit = (np.logaddexp(0, odds) - labels * odds).sum()
        return fit + (weights**2).sum() / (2 * _CUE_FREEDOM), errors * (
            used > 0
        ) + weights / _CUE_FREEDOM

    weights = np.zeros(CUE_SPACE, np.float32)
    if len(used):
        fitted = minimize(
            loss, np.zeros(len(used)), jac=True, method="L-BFGS-B", options={"maxiter": 40}
        )
        weights[used] = np.rint(fitted.x / CUE_STEP) * CUE_STEP * (np.abs(fitted.x) > 3 * CUE_STEP)
    return weights


def _confirmation_weights(model: Model, held: Sequence[_Source]) -> list[float]:
    from sklearn.linear_model import LogisticRegression  # slow to import

    pieces = []
    for kb, documents, label in held:
        ranking = Pipeline(kb, model).rank([Document(document.text) for document in documents])
        spans, scores, _ = ranking.batch.analysed.detected
        features = confirmation_features(scores, ranking.chances[ranking.asked_order])
        pieces.append((features, label(spans, marked_spans(spans.reading, documents))))
    features, labels = map(np.concatenate, zip(*pieces, strict=True))
    if min((labels == NAME).sum(), (labels == NO_NAME).sum()) < _MIN_CONFIRMED:
        return []
    fitted = LogisticRegression().fit(features[labels != UNKNOWN], labels[labels != UNKNOWN])
    return [*fitted.coef_[0].tolist(), float(fitted.intercept_[0])]


def fit_detector(
    model: Model, datasets: Sequence[Dataset], teacher: Teacher | None = None
) -> Detector:
    """Reads a bounded amount of text, so it takes seconds however much there is.

    `teacher` marks the names of the KB's own pages. For English, the starter's detector does.
    """
    chance = np.random.default_rng(model.configuration.seed)
    held: list[_Source] = []
    pieces: list[_Examples] = []
    for source in _sources(datasets, teacher, chance):
        if count := _held_out(source):
            held.append(source._replace(documents=source.documents[:count]))
        pieces += _examples(source._replace(documents=source.documents[count:]), chance)
    if sum(piece.labels.sum() for piece in pieces) < MIN_NAMES:
        return Detector()
    matrix, cues, labels, caseless = map(np.concatenate, zip(*pieces, strict=True))
    trees = Trees.fit(matrix, labels, {**_PARAMETERS, "seed": model.configuration.seed})
    detector = Detector(
        trees,
        knows_caseless=bool(labels[caseless].sum() >= MIN_NAMES),
        cue_weights=_cue_weights(trees.scores(matrix)[:, 0], cues, labels),
    )
    if not held:
        return detector
    return replace(detector, weights=_confirmation_weights(replace(model, detector=detector), held))
