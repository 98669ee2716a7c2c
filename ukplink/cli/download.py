"""`ukplink download`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import ukplink
from ukplink.util.console import progress_bars, stderr


class LayoutChoice(StrEnum):
    ANY = "any"
    CLASSIC = "classic"
    EXPORT = "export"


def download(
    language: Annotated[
        str,
        typer.Argument(
            metavar="LANG", help="A Wikipedia language code, such as en, or 'crosswikis'."
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to download to.")] = Path(
        "downloads"
    ),
    date: Annotated[
        str | None,
        typer.Option(
            metavar="YYYYMMDD",
            help="The dump's date, or 'latest'. By default that of an interrupted download, "
            "or else the newest complete one.",
        ),
    ] = None,
    mirror: Annotated[
        str | None, typer.Option(metavar="URL", help="Another server with the same layout.")
    ] = None,
    contact: Annotated[
        str | None,
        typer.Option(help="Your e-mail address or web page, which Wikimedia asks to be sent."),
    ] = None,
    layout: Annotated[
        LayoutChoice, typer.Option(help="Take only classic dumps, or only content exports.")
    ] = LayoutChoice.ANY,
) -> None:
    """Fetch a Wikipedia dump, or CrossWikis, and print the files' paths.

    Run the same command again to resume.
    """
    with progress_bars() as report:
        downloaded = ukplink.download_source(
            language,
            out,
            date=date,
            mirror=mirror,
            contact=contact,
            layout=layout.value,
            report=report,
        )
    subject = f"The dump of {downloaded.date}" if downloaded.date else "CrossWikis"
    stderr.print(f"{subject} is in {out}")
    print(*downloaded.dumps, sep="\n")
    if downloaded.page_props:
        print(downloaded.page_props)
    elif downloaded.date:
        stderr.print("warning: the server has no page_props for it, and so no Wikidata ids")
