"""`ukplink build`"""

import gc
from pathlib import Path
from typing import Annotated, Any

import typer

import ukplink
from ukplink.build.sources.registry import sources_of
from ukplink.cli.long_progress import long_progress
from ukplink.cli.options import Force, Jobs
from ukplink.formats.registry import labels_of
from ukplink.util.console import counted, stderr


def _source(description: str) -> Any:
    return typer.Option(metavar="[LABEL=]FILE", help=f"{description} Repeatable.")


def build(
    out: Annotated[Path, typer.Option(help="The folder to make.")],
    download: Annotated[
        str | None, typer.Option(metavar="LANG", help="Fetch this language's Wikipedia.")
    ] = None,
    date: Annotated[
        str | None,
        typer.Option(
            metavar="YYYYMMDD",
            help="The dump to fetch, or 'latest'. [default: a stopped build's, or the newest]",
        ),
    ] = None,
    mirror: Annotated[
        str | None, typer.Option(metavar="URL", help="Fetch from this server.")
    ] = None,
    contact: Annotated[
        str | None, typer.Option(help="Your e-mail address or web page, which Wikimedia asks for.")
    ] = None,
    downloads: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Keep the fetched files here. [default: delete each once read]"
        ),
    ] = None,
    dump: Annotated[list[str] | None, _source("A MediaWiki XML dump.")] = None,
    pages: Annotated[
        list[str] | None,
        _source(f"Pages or your own entities, as {labels_of(sources_of('pages'))}."),
    ] = None,
    columns: Annotated[
        str | None,
        typer.Option(
            metavar="FIELD=HEADING,...",
            help="A table's columns, such as id=Symbol,name=Security. [default: by their headings]",
        ),
    ] = None,
    wikidata: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Add QIDs, descriptions, aliases and types to a Wikipedia from this JSON dump.",
        ),
    ] = None,
    page_props: Annotated[
        list[str] | None, _source("A dump's page_props SQL, for QIDs and descriptions.")
    ] = None,
    crosswikis: Annotated[list[str] | None, _source("A CrossWikis dictionary.")] = None,
    tac_kb: Annotated[Path | None, typer.Option(help="The TAC KB's folder.")] = None,
    keep_red_links: Annotated[
        bool,
        typer.Option("--keep-red-links", help="Make entities of linked titles that have no page."),
    ] = False,
    primary: Annotated[
        str | None,
        typer.Option(metavar="LABEL", help="The version that owns titles, text and graph."),
    ] = None,
    language: Annotated[
        str | None, typer.Option(help="A code such as en. [default: the dump's]")
    ] = None,
    encoder: Annotated[
        str | None,
        typer.Option(
            metavar="MODEL",
            help="Store the names' vectors from this ONNX encoder: a Hugging Face name or folder.",
        ),
    ] = None,
    base: Annotated[
        Path | None,
        typer.Option(metavar="KB", help="Add, change or remove the --pages' entities in this KB."),
    ] = None,
    no_join: Annotated[
        bool, typer.Option("--no-join", help="Take no row for an entity of the base or wiki.")
    ] = False,
    no_train: Annotated[
        bool, typer.Option("--no-train", help="Leave the KB without a model of its own.")
    ] = False,
    jobs: Jobs = None,
    memory: Annotated[
        str | None,
        typer.Option(
            metavar="SIZE",
            help="The most that all processes may use. [default: 4GB, or what the sources need]",
        ),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Read the sources on this Dask cluster.")
    ] = None,
    force: Force = False,
) -> None:
    """Build a KB, and train its own model. Files with one label form one dictionary.

    Run the same command again to resume.
    """
    gc.set_threshold(50_000)  # imports make many objects but little garbage, so collect seldom
    with long_progress() as report:
        counts = ukplink.build_kb(
            out,
            download=download,
            date=date,
            mirror=mirror,
            contact=contact,
            downloads=downloads,
            dumps=dump or (),
            pages=pages or (),
            columns=columns,
            wikidata=wikidata,
            page_props=page_props or (),
            crosswikis=crosswikis or (),
            tac_kb=tac_kb,
            primary=primary,
            language=language,
            keep_red_links=keep_red_links,
            encoder=encoder,
            base=base,
            join=not no_join,
            train=not no_train,
            jobs=jobs,
            memory=memory,
            scheduler=scheduler,
            force=force,
            report=report,
        )
    _summarise(out, counts)
    if base is None:
        _note_links(counts)
    gc.freeze()  # so that Python exits without a last collection


def _summarise(out: Path, counts: dict[str, Any]) -> None:
    def entities(key: str) -> str:
        return counted(counts[key], "entity", "entities")

    if "entities_from_rows" in counts:
        rows, given = counts["rows"], "entities_from_rows"
        why = " Rows that are alike in every cell count once." if counts[given] < rows else ""
        stderr.print(f"Read {counted(rows, 'row')}, which gave {entities(given)}.{why}")
    if "added" in counts:
        read = f"Read {counted(counts['rows'], 'row')}. " if "rows" in counts else ""
        others = (f", {k} {counts[k]:,}" for k in ("joined", "changed", "removed") if counts.get(k))
        stderr.print(f"{read}Added {entities('added')}{''.join(others)}.")
    if "supplemented" in counts:
        stderr.print(f"Wikidata added to {entities('supplemented')}.")
    sizes = (f", {counted(counts[k], k[:-1])}" for k in ("names", "edges") if counts.get(k))
    stderr.print(f"Built {out}: {entities('entities')}{''.join(sizes)}.")


def _note_links(counts: dict[str, Any]) -> None:
    if counts["red_links_dropped"]:
        share = counts["red_links_dropped"] / counts["links"]
        stderr.print(
            f"Dropped {share:.1%} of the links, whose pages the sources lack; "
            "--keep-red-links keeps them."
        )
    if counts["model"] not in (None, "default") and counts["links"]:
        stderr.print(
            f"There are too few links to learn from, so the KB's model is '{counts['model']}', "
            "which needs no training."
        )
