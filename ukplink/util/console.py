"""Summaries, warnings and progress, all on standard error."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from rich.console import Console

from ukplink.util.progress import Notice, Report, silent

# Users' text passes through here, so nothing in it may be read as markup.
stderr = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def notices(step: str, done: float, total: float | None) -> None:
    """A `report` that shows no progress, for commands whose results share the terminal."""
    if isinstance(step, Notice):
        stderr.print(step)


@contextmanager
def progress_bars(console: Console = stderr) -> Iterator[Report]:
    """Yields `report(step, done, total)`: a bar for each step, or a line when not on a terminal."""
    from rich.markup import escape
    from rich.progress import Progress, TaskID, TimeElapsedColumn

    tasks: dict[str, TaskID] = {}
    columns = (*Progress.get_default_columns(), TimeElapsedColumn())
    with Progress(
        *columns, console=console, disable=not console.is_terminal, redirect_stdout=False
    ) as bars:

        def report(step: str, done: float, total: float | None) -> None:
            if isinstance(step, Notice):
                console.print(step)
                return
            if step not in tasks:
                tasks[step] = bars.add_task(escape(step), total=total)
                if not console.is_terminal:
                    console.print(f"{step} ...")
            bars.update(tasks[step], completed=done, total=total)

        yield report


def bars_on_a_terminal() -> AbstractContextManager[Report]:
    """For work that any call may start. A console of its own lets it run within other bars."""
    console = Console(stderr=True)
    return progress_bars(console) if console.is_terminal else nullcontext(silent)
