"""Warnings about the input, and the exit status."""

import typer

from ukplink.formats.terminal import printable
from ukplink.util.console import stderr

# The output is whole, but some of the input could not be used as it was.
PARTIAL = 3
SHOWN_PROBLEMS = 20


class Problems:
    """Warns of what is wrong with the input as it is met, and lets the exit status say so."""

    def __init__(self) -> None:
        self.count = 0

    def warn(self, problem: str) -> None:
        self.count += 1
        if self.count <= SHOWN_PROBLEMS:
            stderr.print(f"warning: {printable(problem)}")

    def finish(self, things: str) -> None:
        if self.count:
            more = f"; the first {SHOWN_PROBLEMS} are above" if self.count > SHOWN_PROBLEMS else ""
            stderr.print(f"{self.count:,} of the {things} had problems{more}.")
            raise typer.Exit(PARTIAL)
