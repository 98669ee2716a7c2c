"""`ukplink predict`"""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

import ukplink
from ukplink.cli.options import Force, Kb, ModelName, Out, Threshold, TraceFile
from ukplink.cli.outputs import Problems
from ukplink.util.console import notices, progress_bars, stderr


def predict(
    queries: Annotated[
        Path, typer.Argument(metavar="QUERIES", help="TAC queries, or their folder.")
    ],
    kb: Kb,
    model: ModelName = None,
    docs: Annotated[
        Path | None,
        typer.Option(help="The documents. [default: source_documents beside the queries]"),
    ] = None,
    out: Out = None,
    trace: TraceFile = None,
    threshold: Threshold = None,
    force: Force = False,
) -> None:
    """Answer TAC queries with KB ids and NIL clusters."""
    problems = Problems()
    # Bars would be drawn over a run that is written to the same terminal.
    with progress_bars() if out or not sys.stdout.isatty() else nullcontext(notices) as report:
        run = ukplink.predict(
            queries,
            out,
            kb=kb,
            model=model,
            docs=docs,
            trace=trace,
            threshold=threshold,
            force=force,
            report=report,
            warn=problems.warn,
        )
    nils = [row.label for row in run.answers if row.label.startswith("NIL")]
    stderr.print(
        f"Answered {len(run.answers):,} queries; "
        f"{len(nils):,} are NIL, in {len(set(nils)):,} clusters."
    )
    problems.finish("queries")
