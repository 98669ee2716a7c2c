"""`ukplink serve`"""

from typing import Annotated

import typer

import ukplink
from ukplink.cli.options import ModelName, OptionalKb
from ukplink.server.settings import MAX_BYTES, QUEUE
from ukplink.util.console import notices


def serve(
    kb: OptionalKb = None,
    model: ModelName = None,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 2222,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", help="A web page that may call the server. Repeatable."),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A host name of this server. Repeatable."),
    ] = None,
    max_bytes: Annotated[int, typer.Option(min=1, help="The largest request.")] = MAX_BYTES,
    queue: Annotated[int, typer.Option(min=1, help="The most requests at one time.")] = QUEUE,
    utf16_offsets: Annotated[
        bool, typer.Option("--utf16-offsets", help="Count Spotlight's offsets as Java does.")
    ] = False,
    jobs: Annotated[int, typer.Option(min=1, help="How many processes answer.")] = 1,
) -> None:
    """Serve a page, a JSON API, and the protocols of Spotlight, GERBIL, REL and OpenRefine."""
    ukplink.serve(
        kb,
        model,
        host=host,
        port=port,
        allow_origins=allow_origin or (),
        allow_hosts=allow_host or (),
        max_bytes=max_bytes,
        queue=queue,
        utf16_offsets=utf16_offsets,
        jobs=jobs,
        report=notices,
    )
