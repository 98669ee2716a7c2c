"""Progress for a command that runs for hours, often with its output going to a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from ukplink.util.console import progress_bars, stderr
from ukplink.util.progress import Report

LINE_SECONDS = 60


@contextmanager
def long_progress(clock: Callable[[], float] = time.monotonic) -> Iterator[Report]:
    """Bars on a terminal; elsewhere a line a minute with the time left."""
    began: dict[str, tuple[float, float]] = {}
    last_line = clock()

    def report(step: str, done: float, total: float | None) -> None:
        nonlocal last_line
        bars(step, done, total)
        if stderr.is_terminal or not total or not 0 < done < total:
            return
        now = clock()
        # The pace is measured from the first advance, which may be an earlier run's work.
        since, first = began.setdefault(step, (now, done))
        if done > first and now - last_line >= LINE_SECONDS:
            last_line = now
            left = timedelta(seconds=round((now - since) * (total - done) / (done - first)))
            stderr.print(f"{step}: {done / total:.0%}, about {left} left")

    with progress_bars() as bars:
        yield report
