"""`ukplink explain`"""

import re
from pathlib import Path
from typing import Annotated

import typer

import ukplink
from ukplink.cli.options import Force, ModelName, OptionalKb, Threshold
from ukplink.cli.outputs import Problems
from ukplink.util.console import notices, stderr


def _span(value: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,12})[-:,]([0-9]{1,12})", value)
    if not match:
        raise typer.BadParameter("write --span as START-END, such as 4-12")
    return int(match[1]), int(match[2])


def explain(
    source: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="TAC queries or their folder, or JSONL documents."),
    ] = None,
    wanted: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="The id of a query or document in FILE.")
    ] = None,
    text: Annotated[str | None, typer.Option(help="A text, instead of FILE and ID.")] = None,
    name: Annotated[str | None, typer.Option(help="Explain only this name.")] = None,
    span: Annotated[
        str | None, typer.Option(metavar="START-END", help="Explain only this span.")
    ] = None,
    mention: Annotated[
        int | None, typer.Option(min=1, help="Explain only this mention, counting from 1.")
    ] = None,
    kb: OptionalKb = None,
    model: ModelName = None,
    docs: Annotated[
        Path | None, typer.Option(help="The TAC documents, if not beside the queries.")
    ] = None,
    concepts: Annotated[bool, typer.Option("--concepts", help="Find common nouns too.")] = False,
    threshold: Threshold = None,
    top: Annotated[int, typer.Option(min=1, help="Show so many candidates.")] = 5,
    figures: Annotated[
        bool, typer.Option("--figures", help="Show the scores by feature group too.")
    ] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print a line of JSON for each mention.")
    ] = False,
    graph: Annotated[
        Path | None, typer.Option(help="Write the document's entity graph here, as GraphML.")
    ] = None,
    force: Force = False,
) -> None:
    """Show how a query or a mention got its answer."""
    problems = Problems()
    text, found = ukplink.explain(
        source,
        wanted,
        text=text,
        name=name,
        span=None if span is None else _span(span),
        mention=mention,
        kb=kb,
        model=model,
        docs=docs,
        concepts=concepts,
        threshold=threshold,
        top=top,
        graph=graph,
        force=force,
        report=notices,
        warn=problems.warn,
    )
    from ukplink.formats.jsonl import json_line
    from ukplink.linking.explain.plain_text import format_explanation

    if not found:
        stderr.print("There is no name to explain; mark one with --name or --span.")
    elif as_json:
        typer.echo(b"".join(json_line(one.as_json()) for one in found), nl=False)
    else:
        parts = (format_explanation(one, text, figures) for one in found)
        typer.echo(f"\n\n{'-' * 72}\n".join(parts).encode())
    problems.finish("queries")
