"""`ukplink analyze`"""

from pathlib import Path
from typing import Annotated

import typer

import ukplink
from ukplink.cli.options import Force, OptionalKb
from ukplink.cli.outputs import Problems
from ukplink.util.console import notices, stderr


def analyze(
    gold: Annotated[
        Path, typer.Argument(metavar="GOLD", help="Gold answers, as for `ukplink evaluate`.")
    ],
    system: Annotated[
        Path, typer.Argument(metavar="SYSTEM", help="Any system's TAC run, or linked documents.")
    ],
    out: Annotated[Path, typer.Option(help="The folder for the page, the JSON and the CSV.")],
    kb: OptionalKb = None,
    trace: Annotated[
        Path | None, typer.Option(help="The run's trace, which tells the exact causes.")
    ] = None,
    against: Annotated[Path | None, typer.Option(help="A second run to compare with.")] = None,
    against_trace: Annotated[Path | None, typer.Option(help="The second run's trace.")] = None,
    queries: Annotated[
        Path | None, typer.Option(help="The TAC queries, if not beside the gold links.")
    ] = None,
    docs: Annotated[
        Path | None, typer.Option(help="The TAC documents, if not beside the queries.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1, help="For the significance test.")] = 0,
    force: Force = False,
) -> None:
    """Find where a run's errors arose, and compare it with another."""
    problems = Problems()
    content = ukplink.analyze(
        gold,
        system,
        out,
        kb=kb,
        trace=trace,
        against=against,
        against_trace=against_trace,
        queries=queries,
        docs=docs,
        seed=seed,
        force=force,
        report=notices,
        warn=problems.warn,
    )
    from ukplink.training.analysis import report

    typer.echo("\n".join(report.summary_lines(content)).encode())
    stderr.print(f"Listed {len(content['errors']):,} mentions in {out / report.PAGE}.")
    problems.finish("queries")
