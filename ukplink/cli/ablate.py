"""`ukplink ablate`"""

from pathlib import Path
from typing import Annotated

import typer

import ukplink
from ukplink.cli.options import Force, GoldFiles, Jobs, OptionalKb, TacFolders
from ukplink.cli.outputs import Problems
from ukplink.util.console import progress_bars, stderr
from ukplink.util.files import atomic_file


def ablate(
    out: Annotated[Path, typer.Option(help="The study's folder. Name it again to resume.")],
    kb: OptionalKb = None,
    tac: TacFolders = None,
    gold: GoldFiles = None,
    test: Annotated[
        list[Path] | None,
        typer.Option(help="A held-out TAC folder, queries file or gold file. Repeatable."),
    ] = None,
    docs: Annotated[
        Path | None, typer.Option(help="The documents of all TAC sets, if not beside the queries.")
    ] = None,
    config: Annotated[
        str,
        typer.Option(help="A TOML file, or a named configuration: default, erbs-run1, vinculum."),
    ] = "full",
    mode: Annotated[
        list[str] | None,
        typer.Option(help="without, alone or cumulative. Repeatable. [default: without]"),
    ] = None,
    over: Annotated[
        list[str] | None,
        typer.Option(
            help="groups, features, dictionaries, steps, limits, rankers, all, or the name of one "
            "group, feature, dictionary or step. Repeatable. [default: groups]"
        ),
    ] = None,
    cross_validate: Annotated[
        bool, typer.Option("--cross-validate", help="Score the training sets too, beside --test.")
    ] = False,
    drop_overlap: Annotated[
        bool, typer.Option("--drop-overlap", help="Train without documents that a test set has.")
    ] = False,
    own_pages: Annotated[int | None, typer.Option(min=0, help="As for train.")] = None,
    folds: Annotated[int | None, typer.Option(min=2, max=100, help="As for train.")] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, max=2**31 - 1, help="Of training and of the bootstrap.")
    ] = None,
    jobs: Jobs = None,
    force: Force = False,
) -> None:
    """Measure what each feature, dictionary or step is worth. Without --test, cross-validate."""
    problems = Problems()
    with progress_bars() as report:
        ukplink.ablate(
            kb,
            out,
            tac=tac or (),
            gold=gold or (),
            test=test or (),
            docs=docs,
            config=config,
            modes=mode or (),
            over=over or (),
            cross_validate=cross_validate,
            drop_overlap=drop_overlap,
            own_pages=own_pages,
            folds=folds,
            seed=seed,
            jobs=jobs,
            force=force,
            report=report,
            warn=problems.warn,
        )
    with atomic_file(None) as stream:
        stream.write((out / "tables.md").read_bytes())
    stderr.print(f"Wrote {out / 'report.html'}, and the tables beside it.")
    problems.finish("queries")
