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
    images: Annotated[list[Path], typer.Argument(help="Pictures of ornaments.")],
    collection: CollectionOption = DEFAULT_COLLECTION,
    region: Annotated[
        Box | None, typer.Option(parser=parse_box, metavar="X,Y,W,H", help="Search for this part only.")
    ] = None,
    page: Annotated[bool, typer.Option("--page", help="Search for each ornament on a whole page.")] = False,
    top: Annotated[int, typer.Option(min=1, max=1000, help="The most matches to give for each.")] = 10,
    method: Annotated[
        Method, typer.Option(help="How to rank. mst and pgh are those of Uttama et al. (2005).")
    ] = Method.AUTO,
    jobs: JobsOption = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Find the impressions that are most like each picture."""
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
    rows = []
    for match in results.matches:
        found, judgement = match.impression, match.judgement
        place = (found.id, found.page.source, found.block)
        rows.append(
            (match.query, str(match.query_box), match.rank, *place, judgement.score, judgement.verdict)
        )
    columns = ("query", "query_box", "rank", "impression", "file", "block", "score", "verdict")
    show(columns, rows, format, output)
    exit_on(results.failures)
