"""Shares out a build's cores and memory."""

import math
import re
from dataclasses import dataclass

from joblib import cpu_count

from ukplink.errors import Interrupted, UkplinkError
from ukplink.util.workers import TASKS_PER_WORKER

MB = 10**6
DEFAULT_MEMORY = 4000 * MB
MIN_MEMORY = 1500 * MB

# Measured with benchmarks/build_scale.py and benchmarks/build_speed.py.
_LIBRARIES = 450 * MB
_WORKER = 400 * MB
_TASK = 15 * MB  # a chunk on its way out, and its tables on their way back
_STEPS = 450 * MB  # the vocabulary, the SVD and the batches: none grows with the input
_THREAD = 150 * MB
_PAGE_BYTES, _ENTITY_BYTES = 55, 200
_LEAST_FOR_SORTING = 400 * MB


def size_in_bytes(size: int | str, option: str) -> int:
    """A number of bytes, or a size such as 4GB, 1.5 GiB or 1500M."""
    if isinstance(size, int) and size > 0:
        return size
    found = re.fullmatch(r"(\d{1,15}(?:\.\d+)?) ?([kmgt])(i?)b?", str(size).strip().lower())
    if not found:
        raise UkplinkError(f"{option} takes a size such as 4GB or 40MB, not '{size}'")
    return int(float(found[1]) * (1024 if found[3] else 1000) ** ("kmgt".index(found[2]) + 1))


def memory_bytes(memory: int | str) -> int:
    size = size_in_bytes(memory, "--memory")
    if size < MIN_MEMORY:
        raise UkplinkError(
            f"--memory {memory} is too little; a build needs at least {_gigabytes(MIN_MEMORY)}"
        )
    return size


def _gigabytes(size: float) -> str:
    return f"{math.ceil(size / (100 * MB)) / 10:g}GB"


@dataclass(frozen=True)
class IndexShare:
    threads: int
    spare_memory: int


@dataclass(frozen=True)
class Resources:
    """What a build may use. None of it changes the KB's arrays."""

    jobs: int
    memory: int | None = None  # None is the default, raised for sources that need more
    scheduler: str | None = None

    @classmethod
    def of(
        cls, jobs: int | None = None, memory: int | str | None = None, scheduler: str | None = None
    ) -> "Resources":
        if jobs is not None and jobs < 1:
            raise UkplinkError("jobs must be at least 1")
        return cls(jobs or cpu_count(), None if memory is None else memory_bytes(memory), scheduler)

    @property
    def _spare(self) -> int:
        return (self.memory or DEFAULT_MEMORY) - _LIBRARIES

    @property
    def processes(self) -> int:
        """How many local workers may read the sources."""
        return max(1, min(self.jobs, self._spare // (_WORKER + TASKS_PER_WORKER * _TASK)))

    @property
    def tasks_in_flight(self) -> int:
        return self._spare // _TASK

    def for_index(self, pages: int, entities: int) -> IndexShare:
        """A few numbers for each page and entity stay in memory."""
        resident = _LIBRARIES + _STEPS + pages * _PAGE_BYTES + entities * _ENTITY_BYTES
        memory = self.memory or max(DEFAULT_MEMORY, resident + _LEAST_FOR_SORTING)
        spare = memory - resident
        if spare < _LEAST_FOR_SORTING:
            raise Interrupted(
                f"indexing these sources needs --memory {_gigabytes(resident + _LEAST_FOR_SORTING)}"
                " or more; with that, the same command goes on from here"
            )
        threads = min(self.jobs, max(2, spare // (4 * _THREAD)))
        return IndexShare(threads, spare - max(0, threads - 2) * _THREAD)
