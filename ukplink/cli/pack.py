"""`ukplink pack`"""

from pathlib import Path
from typing import Annotated

import typer

import ukplink
from ukplink.cli.options import Force, ModelName
from ukplink.util.console import progress_bars, stderr


def pack(
    kb: Annotated[Path, typer.Argument(metavar="KB", help="A KB's folder, or a larger pack.")],
    out: Annotated[Path, typer.Option("--out", help="The file to write.")],
    model: ModelName = None,
    max_size: Annotated[str, typer.Option(metavar="SIZE", help="The file's limit.")] = "40MB",
    no_text: Annotated[
        bool,
        typer.Option("--no-text", help="Leave out descriptions and the pages for self-training."),
    ] = False,
    force: Force = False,
) -> None:
    """Write a KB's best-known entities, all of your own, and its model as one small file."""
    with progress_bars() as report:
        counts = ukplink.pack(
            kb, out, model=model, max_size=max_size, text=not no_text, force=force, report=report
        )
    stderr.print(
        f"Wrote {out}: {counts['bytes']:,} bytes, {counts['entities']:,} entities; "
        f"{counts['left_out']:,} are left out."
    )
