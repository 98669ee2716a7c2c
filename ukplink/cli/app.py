"""Gathers the commands, and turns errors into messages."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import typer
from typer.core import TyperGroup

from ukplink.cli.ablate import ablate
from ukplink.cli.analyze import analyze
from ukplink.cli.build import build
from ukplink.cli.download import download
from ukplink.cli.evaluate import evaluate
from ukplink.cli.explain import explain
from ukplink.cli.info import info
from ukplink.cli.link import link
from ukplink.cli.map import map_versions
from ukplink.cli.pack import pack
from ukplink.cli.predict import predict
from ukplink.cli.serve import serve
from ukplink.cli.train import train
from ukplink.errors import UkplinkError, UsageError
from ukplink.formats.terminal import printable
from ukplink.util.console import stderr


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            # With its error number, Typer would take it for a failure before `main` sees it.
            raise BrokenPipeError from None


app = typer.Typer(
    cls=_Commands,
    help="Link names in text to Wikipedia pages, TAC KBP ids or NIL.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@contextmanager
def _usage_errors() -> Iterator[None]:
    """Shows a function's `UsageError` as a wrong command line, with status 2."""
    try:
        yield
    except UsageError as error:
        raise typer.BadParameter(str(error)) from error


for command in (
    download,
    build,
    pack,
    train,
    predict,
    link,
    serve,
    evaluate,
    ablate,
    analyze,
    explain,
    info,
):
    app.command()(_usage_errors()(command))
app.command("map")(map_versions)


def _describe(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)


def _finish_standard_output() -> None:
    """Python flushes it on exit, which after a failed write would fail a second time."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def main() -> None:
    try:
        app(prog_name="ukplink")
    except BrokenPipeError:
        _finish_standard_output()
        sys.exit(141)
    except (UkplinkError, OSError, MemoryError) as error:
        _finish_standard_output()
        # A message may quote the input.
        stderr.print("error:", "\n".join(map(printable, _describe(error).split("\n"))))
        sys.exit(1)
