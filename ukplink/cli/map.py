"""`ukplink map`"""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

import ukplink
from ukplink.cli.options import Force, Out
from ukplink.util.console import stderr

_CHANGES = ("unchanged", "renamed", "merged", "redirected", "lost")


def map_versions(
    file: Annotated[
        Path, typer.Argument(help="Titles, one a line, or a gold file; - for standard input.")
    ],
    to: Annotated[Path, typer.Option("--to", metavar="KB", help="The KB to carry them to.")],
    source: Annotated[
        Path | None,
        typer.Option(
            "--from", metavar="KB", help="The KB that they are from, for its page ids and QIDs."
        ),
    ] = None,
    out: Out = None,
    force: Force = False,
) -> None:
    """Carry titles or a gold file to another Wikipedia version."""
    moves = ukplink.map_file(file, out, to=to, source=source, force=force)
    counts: Counter[str] = Counter(move.change for move in moves)
    stderr.print(f"{len(moves):,} titles: {', '.join(f'{counts[c]:,} {c}' for c in _CHANGES)}.")
