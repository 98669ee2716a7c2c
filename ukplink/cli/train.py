"""`ukplink train`"""

from pathlib import Path
from typing import Annotated

import typer

import ukplink
from ukplink.cli.options import Force, GoldFiles, Jobs, OptionalKb, TacFolders
from ukplink.cli.outputs import Problems
from ukplink.util.console import progress_bars, stderr


def train(
    out: Annotated[Path, typer.Option(help="The model's folder.")],
    kb: OptionalKb = None,
    tac: TacFolders = None,
    gold: GoldFiles = None,
    queries: Annotated[
        Path | None, typer.Option(help="TAC queries, to name a set's parts one by one.")
    ] = None,
    links: Annotated[Path | None, typer.Option(help="The gold links of --queries.")] = None,
    docs: Annotated[
        Path | None, typer.Option(help="The TAC documents, if not beside the queries.")
    ] = None,
    config: Annotated[str, typer.Option(help="A named configuration, or a TOML file.")] = "default",
    ranker: Annotated[
        str | None,
        typer.Option(
            help="lambdarank, ranksvm, linear, pointwise, or a feature such as prior.pooled."
        ),
    ] = None,
    own_pages: Annotated[
        int | None,
        typer.Option(
            min=0, help="How many of the KB's own pages to mix in. [default: 1500, or 0 for TAC]"
        ),
    ] = None,
    folds: Annotated[int | None, typer.Option(min=2, max=100, help="For cross-validation.")] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, max=2**31 - 1, help="The same seed gives the same model.")
    ] = None,
    jobs: Jobs = None,
    force: Force = False,
) -> None:
    """Train a model. Without --tac or --gold, it learns from the KB's own links."""
    problems = Problems()
    with progress_bars() as report:
        training = ukplink.train(
            kb,
            out,
            tac=tac or (),
            gold=gold or (),
            queries=queries,
            links=links,
            docs=docs,
            config=config,
            ranker=ranker,
            own_pages=own_pages,
            folds=folds,
            seed=seed,
            jobs=jobs,
            force=force,
            report=report,
            warn=problems.warn,
        )

    stderr.print(f"Cross-validated in {training.model.configuration.folds} folds by document:")
    for data, scores in zip(
        training.model.trained_with["data"], training.cross_validated.values(), strict=True
    ):
        figures = {
            "accuracy": data["cross_validated_accuracy"],
            "NIL F1": scores.nil and scores.nil.f1,
            "B³+ F1": scores.b_cubed_plus and scores.b_cubed_plus.f1,
        }
        shown = ", ".join(
            f"{name} {value:.3f}" for name, value in figures.items() if value is not None
        )
        stderr.print(f"  {data['name']} ({scores.mentions:,} mentions): {shown}")
    stderr.print(f"Saved {out}.")
    problems.finish("queries")
