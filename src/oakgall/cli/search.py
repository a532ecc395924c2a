"""The command that searches a collection."""

from pathlib import Path
from typing import Annotated

import typer

import oakgall
from oakgall.cli.messages import exit_on, progress_bars
from oakgall.cli.options import (
    DEFAULT_COLLECTION,
    CollectionOption,
    FormatOption,
    JobsOption,
    OutputOption,
    parse_box,
)
from oakgall.cli.output import show
from oakgall.geometry import Box
from oakgall.records.lettrine import Method

app = typer.Typer()


@app.command()
def search(
    images: Annotated[list[Path], typer.Argument(help="Pictures of ornaments, or whole pages.")],
    collection: CollectionOption = DEFAULT_COLLECTION,
    region: Annotated[
        Box | None, typer.Option(parser=parse_box, metavar="X,Y,W,H", help="Search for this part only.")
    ] = None,
    page: Annotated[
        bool, typer.Option("--page", help="Take each picture for a page, even if it has little text.")
    ] = False,
    top: Annotated[
        int, typer.Option(min=1, max=1000, metavar="N", help="The most matches to give for each.")
    ] = 10,
    method: Annotated[
        Method, typer.Option(help="How to rank. mst and pgh are those of Uttama et al. (2005).")
    ] = Method.AUTO,
    jobs: JobsOption = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Find the impressions that are most like each picture."""
    from oakgall.reports.listings import matches_table

    with progress_bars() as progress:
        results = oakgall.search(
            images,
            collection=collection,
            region=region,
            page=page,
            top=top,
            method=method,
            jobs=jobs,
            progress=progress,
        )
    show(*matches_table(results.matches), format, output)
    exit_on(results.failures)
