"""Gathers concurrent requests, because each call of the pipeline has a fixed cost."""

import asyncio
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from ukplink.documents import Document
from ukplink.linker import Linker
from ukplink.linking.pipeline import BATCH_CHARACTERS, BATCH_DOCUMENTS, in_batches
from ukplink.results import LinkedDocument
from ukplink.server.messages import check_count, check_spans
from ukplink.util.isolation import results_or_errors

LANE_LIMITS = (20_000, 200_000)  # the largest size of a request in each lane but the last
_REPLY_SECONDS = 0.0003
_NAME_CHARACTERS = 100  # a marked name, or a document without any, costs as much as these

Result = TypeVar("Result")
# Gives a result for each document. Requests whose work is equal may share a call.
Work = Callable[[Linker, Sequence[Document]], Sequence[Result]]


@dataclass(frozen=True)
class Linking:
    concepts: bool = False
    threshold: float | None = None
    top: int = 0

    def __call__(self, linker: Linker, documents: Sequence[Document]) -> list[LinkedDocument]:
        return list(
            linker.link_many(
                documents, concepts=self.concepts, threshold=self.threshold, top=self.top
            )
        )


@dataclass(frozen=True, eq=False)
class _Waiting:
    work: Work[Any]
    documents: Sequence[Document]
    size: int
    answer: asyncio.Future[Any]


def _size(document: Document) -> int:
    """What it costs, in characters of plain text."""
    return len(document.text) + _NAME_CHARACTERS * max(1, len(document.mentions or ()))


def _pieces(documents: Sequence[Document]) -> Iterator[list[Document]]:
    for batch in in_batches((None, document) for document in documents):
        yield [document for _, document in batch]


class Batcher:
    """Requests of unlike size have threads of their own, so no small one waits for a huge one."""

    def __init__(self, linker: Linker) -> None:
        self.linker = linker
        self._lanes = [_Lane(linker) for _ in range(len(LANE_LIMITS) + 1)]

    async def run(self, work: Work[Result], documents: Sequence[Document]) -> list[Result]:
        """Many documents take turns with other requests. Cancelling drops what has not begun."""
        check_count(documents, "documents")
        for document in documents:
            check_spans(document)
        lane = self._lanes[bisect_left(LANE_LIMITS, sum(map(_size, documents)))]
        return [result for piece in _pieces(documents) for result in await lane.run(work, piece)]

    async def one(self, work: Work[Result], document: Document) -> Result:
        return (await self.run(work, [document]))[0]


class _Lane:
    """Links in one thread. Requests that arrive while it is busy are linked in one batch."""

    def __init__(self, linker: Linker) -> None:
        self._linker = linker
        self._waiting: deque[_Waiting] = deque()
        self._thread = ThreadPoolExecutor(1, "linker")
        self._draining: asyncio.Task[None] | None = None

    async def run(self, work: Work[Result], documents: Sequence[Document]) -> list[Result]:
        answer = asyncio.get_running_loop().create_future()
        request = _Waiting(work, documents, sum(map(_size, documents)), answer)
        self._waiting.append(request)
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        try:
            return await answer
        except asyncio.CancelledError:
            if request in self._waiting:
                self._waiting.remove(request)
            raise

    def _next_batch(self) -> list[_Waiting]:
        """The oldest request, and as many more of its kind as fit."""
        batch = [self._waiting.popleft()]
        size, count = batch[0].size, len(batch[0].documents)
        for _ in range(len(self._waiting)):
            other = self._waiting.popleft()
            more, many = size + other.size, count + len(other.documents)
            if other.work == batch[0].work and more <= BATCH_CHARACTERS and many <= BATCH_DOCUMENTS:
                batch.append(other)
                size, count = more, many
            else:
                self._waiting.append(other)
        return batch

    def _answers(self, batch: Sequence[_Waiting]) -> list[list[Any]]:
        documents = [document for request in batch for document in request.documents]
        results = iter(batch[0].work(self._linker, documents))
        return [[next(results) for _ in request.documents] for request in batch]

    async def _drain(self) -> None:
        while self._waiting:
            batch = self._next_batch()
            outcomes = await asyncio.get_running_loop().run_in_executor(
                self._thread, partial(results_or_errors, self._answers, batch, Exception)
            )
            for request, outcome in zip(batch, outcomes, strict=True):
                if request.answer.cancelled():
                    continue
                if isinstance(outcome, Exception):
                    request.answer.set_exception(outcome)
                else:
                    request.answer.set_result(outcome)
            # The replies need the interpreter anyway. Meanwhile the next batch grows.
            await asyncio.sleep(_REPLY_SECONDS * (len(batch) - 1))
