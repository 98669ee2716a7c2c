"""`ukplink link`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

import ukplink
from ukplink.cli.options import (
    Force,
    Jobs,
    ModelName,
    OptionalKb,
    Out,
    Scheduler,
    Threshold,
    TraceFile,
)
from ukplink.cli.outputs import Problems
from ukplink.formats.registry import Role, formats_with
from ukplink.util.console import counted, notices, stderr


def _choices(*roles: Role) -> str:
    return f"[{'|'.join(each.name for each in formats_with(*roles))}]"


def link(
    inputs: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[INPUT]...",
            help="Text, HTML, JSONL or Parquet files, or folders. [default: - for standard input]",
        ),
    ] = None,
    text: Annotated[list[str] | None, typer.Option(help="A text to link. Repeatable.")] = None,
    column: Annotated[
        str | None, typer.Option(help="The input is CSV, TSV, Excel or Parquet; link this column.")
    ] = None,
    read_as: Annotated[
        str | None,
        typer.Option(
            metavar=_choices("documents", "labelled"),
            help="text is one text a file, and lines one a line. [default: by the content]",
        ),
    ] = None,
    kb: OptionalKb = None,
    model: ModelName = None,
    out: Out = None,
    output_format: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar=_choices("writer"),
            help="[default: by --out; table on a terminal; else jsonl]",
        ),
    ] = None,
    concepts: Annotated[bool, typer.Option("--concepts", help="Find common nouns too.")] = False,
    whole: Annotated[bool, typer.Option("--whole", help="Each text is one name.")] = False,
    threshold: Threshold = None,
    top: Annotated[int, typer.Option(min=0, help="List so many candidates for each mention.")] = 0,
    trace: TraceFile = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    force: Force = False,
) -> None:
    """Link the names in texts. Where none are marked, find them first."""
    if not inputs and not text and sys.stdin.isatty():
        raise typer.BadParameter('give --text "...", a file or a folder, or - to type lines')
    if output_format is None and out is None and sys.stdout.isatty():
        output_format = "table"
    problems = Problems()
    counts = ukplink.link_files(
        inputs or ([] if text else ["-"]),
        out,
        texts=text or (),
        column=column,
        read_as=read_as,
        kb=kb,
        model=model,
        format=output_format,
        concepts=concepts,
        whole=whole,
        threshold=threshold,
        top=top,
        trace=trace,
        jobs=jobs,
        scheduler=scheduler,
        force=force,
        report=notices,
        warn=problems.warn,
    )
    stderr.print(
        f"Answered {counted(counts.mentions, 'mention')} "
        f"in {counted(counts.documents, 'document')}; "
        f"{counts.nils:,} {'is' if counts.nils == 1 else 'are'} NIL."
    )
    if counts.passed_over:
        stderr.print(
            f"Passed over {counts.passed_over:,} of the files, which are not named as text, "
            "HTML, JSONL or Parquet; --read-as reads them all."
        )
    problems.finish("documents")
