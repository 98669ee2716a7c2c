"""Forward push against 30 power iterations in SciPy, on a generated graph of Erbs et al.'s size.

Both answer one document at a time on one core, and are timed in CPU seconds.
"""

import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from benchmarks.harness import Context, Row, at_least
from ukplink.features.kernels.forward_push import DAMPING, FINE_TOLERANCE, personalized_pagerank
from ukplink.util.arrays import Ragged
from ukplink.util.compiled import Array
from ukplink.util.lists import best_rows, owners_of, shares

VERTICES, EDGES = 2_325_876, 5_549_696
ITERATIONS = 30
TOPIC_SIZE = 200
# From posts to news reports.
MENTIONS_PER_DOCUMENT = (2, 3, 5, 8, 12, 16, 20, 25, 30, 40) * 4
SHORT = 3
MAX_CANDIDATES = 30


class Document(NamedTuple):
    offsets: Array  # of each mention's candidates
    candidates: Array
    priors: Array

    def teleport(self, weighted: bool) -> Array:
        weights = self.priors if weighted else np.ones(len(self.priors))
        return weights / weights.sum()


def generate_graph(chance: np.random.Generator) -> csr_array:
    """Degrees follow a power law, and half of the edges stay within a topic."""
    fame = chance.permutation((np.arange(VERTICES) + 10.0) ** -0.65)
    below = np.concatenate([[0], np.cumsum(fame)])

    def draw(firsts: Array, stops: Array) -> Array:
        return np.searchsorted(below, chance.uniform(below[firsts], below[stops])) - 1

    drawn = EDGES * 5 // 4
    sources = np.repeat(np.arange(VERTICES), chance.multinomial(drawn, fame / fame.sum()))
    is_local = chance.random(drawn) < 0.5
    topics = sources // TOPIC_SIZE * TOPIC_SIZE
    targets = draw(
        np.where(is_local, topics, 0),
        np.where(is_local, np.minimum(topics + TOPIC_SIZE, VERTICES), VERTICES),
    )
    pairs = np.minimum(sources, targets) << 32 | np.maximum(sources, targets)
    pairs = chance.choice(np.unique(pairs[sources != targets]), EDGES, replace=False)
    ends = np.array([pairs >> 32, pairs & 0xFFFFFFFF], np.int32)
    return csr_array((np.ones(2 * EDGES), (ends.ravel(), ends[::-1].ravel())), (VERTICES,) * 2)


def generate_document(graph: csr_array, mentions: int, chance: np.random.Generator) -> Document:
    """Most mentions have a candidate a few steps from one of two subjects. The others are
    anywhere, and half of them are drawn by degree, as the targets of links are.
    """

    def walk(vertex: int, steps: int) -> int:
        for _ in range(steps):
            vertex = chance.choice(graph.indices[graph.indptr[vertex] : graph.indptr[vertex + 1]])
        return vertex

    subjects = chance.choice(graph.indices, 2)
    sizes = np.minimum(chance.geometric(1 / 10, mentions), MAX_CANDIDATES)
    offsets = np.concatenate([[0], np.cumsum(sizes)])
    candidates = np.where(
        chance.random(offsets[-1]) < 0.5,
        chance.choice(graph.indices, offsets[-1]),
        chance.integers(VERTICES, size=offsets[-1]),
    )
    for first in offsets[:-1][chance.random(mentions) < 0.8]:
        candidates[first] = walk(chance.choice(subjects), chance.integers(1, 4))
    counts = chance.lognormal(0, 1.5, len(candidates))
    return Document(offsets, candidates, shares(counts, owners_of(offsets)))


def transitions_of(graph: csr_array) -> csr_array:
    degrees = np.diff(graph.indptr)
    return csr_array((DAMPING / degrees[graph.indices], graph.indices, graph.indptr), graph.shape)


def by_iteration(transitions: csr_array, document: Document, weighted: bool) -> Array:
    teleport = np.bincount(document.candidates, document.teleport(weighted), VERTICES)
    ranks, restart = teleport, (1 - DAMPING) * teleport
    for _ in range(ITERATIONS):
        ranks = transitions @ ranks
        ranks += restart
    return ranks[document.candidates]


def by_push(graph: Ragged, document: Document, weighted: bool) -> Array:
    """As the feature calls it: the weighted variant also keeps each mention's own mass apart."""
    mentions = owners_of(document.offsets)
    return personalized_pagerank(
        graph,
        np.zeros(0, bool),
        np.array([0, len(mentions)]),
        mentions if weighted else np.zeros_like(mentions),
        document.candidates,
        document.teleport(weighted),
        None if weighted else FINE_TOLERANCE,
    )[0]


def same_winners(document: Document, ranks: Array, reference: Array) -> Array:
    """For each mention with a choice. Either of two candidates that tie in the reference counts."""
    ours, best = (reference[best_rows(r, document.offsets)] for r in (ranks, reference))
    return np.isclose(ours, best, rtol=1e-9, atol=0)[np.diff(document.offsets) > 1]


def _timed(
    rank: Callable[[Any, Document, bool], Array],
    graph: Any,
    documents: list[Document],
    weighted: bool,
) -> tuple[list[Array], Array]:
    ranks, clock = [], [time.process_time()]
    for document in documents:
        ranks.append(rank(graph, document, weighted))
        clock.append(time.process_time())
    return ranks, 1000 * np.diff(clock)


def run(context: Context) -> Iterator[Row]:
    chance = np.random.default_rng(0)
    graph = generate_graph(chance)
    documents = [generate_document(graph, size, chance) for size in MENTIONS_PER_DOCUMENT]
    stored, transitions = (
        Ragged(graph.indptr.astype(np.uint32), graph.indices),
        transitions_of(graph),
    )
    is_short = np.array(MENTIONS_PER_DOCUMENT) <= SHORT
    by_push(stored, documents[0], True)  # compiles
    for variant, weighted in (("weighted", True), ("unweighted", False)):
        references, slow = _timed(by_iteration, transitions, documents, weighted)
        ranks, fast = _timed(by_push, stored, documents, weighted)
        same = np.concatenate(list(map(same_winners, documents, ranks, references)))
        error = np.mean(
            [abs(a - b).sum() / b.sum() for a, b in zip(ranks, references, strict=True)]
        )
        yield Row(f"{variant}: ms a document", fast.mean(), slow.mean())
        yield Row(
            f"{variant}: ms a document of up to {SHORT} mentions",
            fast[is_short].mean(),
            slow[is_short].mean(),
        )
        yield Row(f"{variant}: times as fast", slow.sum() / fast.sum(), target=at_least(100))
        yield Row(
            f"{variant}: same winner (%)",
            100 * same.mean(),
            target=at_least(98),
            note=f"{len(same)} mentions with a choice; relative error {error:.1%}",
        )
