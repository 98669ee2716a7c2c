"""`ukplink info`"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

import ukplink
from ukplink.api.arguments import note_starter
from ukplink.util.console import notices


def _outline(facts: dict[str, Any], indent: str = "") -> Iterator[str]:
    def show(value: Any) -> str:
        if isinstance(value, dict):
            return ", ".join(
                f"{key} {show(inner)}" for key, inner in value.items() if key != "sha256"
            )
        if isinstance(value, list):
            return ", ".join(map(show, value)) or "none"
        if isinstance(value, float):
            return f"{value:.4g}"
        return f"{value:,}" if type(value) is int else "none" if value is None else str(value)

    for key, value in facts.items():
        label = f"{indent}{key.replace('_', ' ')}:"
        if isinstance(value, dict):
            yield label
            yield from _outline(value, indent + "  ")
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            yield label
            yield from (f"{indent}  {show(item)}" for item in value)
        else:
            yield f"{label} {show(value)}"


def info(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[KB_OR_MODEL]", help="[default: the starter KB]")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Say what a KB, a pack or a model holds, and what it was made from."""
    note_starter(folder, notices)
    facts = ukplink.info(folder)
    typer.echo(json.dumps(facts, indent=2) if as_json else "\n".join(_outline(facts)))
