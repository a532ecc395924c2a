"""The command that measures the search methods against a user's labels."""

from pathlib import Path
from typing import Annotated

import typer

import oakgall
from oakgall.cli.messages import progress_bars
from oakgall.cli.options import DEFAULT_COLLECTION, CollectionOption, FormatOption, JobsOption, OutputOption
from oakgall.cli.output import Rows, show
from oakgall.records.evaluation import Retrieval
from oakgall.records.lettrine import Method

app = typer.Typer()

SUMMARY = ("method", "queries", "map", "top1", "recall")
CURVES = ("method", "rank", "recall", "precision")


@app.command()
def evaluate(
    labels: Annotated[Path, typer.Argument(help="A table with the columns block, and impression or file.")],
    collection: CollectionOption = DEFAULT_COLLECTION,
    method: Annotated[
        list[Method] | None, typer.Option(help="A method to measure; repeat for more. By default, all.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, max=1000, help="How many results of each search count.")] = 20,
    curves: Annotated[bool, typer.Option("--curves", help="List recall and precision at each rank.")] = False,
    figure: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the curves in this PNG, SVG or PDF file.")
    ] = None,
    jobs: JobsOption = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Measure how well each search method finds the impressions that you have labelled as one block."""
    with progress_bars() as progress:
        results = oakgall.evaluate(
            labels,
            collection=collection,
            methods=method or Method,
            top=top,
            figure=figure,
            jobs=jobs,
            progress=progress,
        )
    show(CURVES if curves else SUMMARY, _curves(results) if curves else _summary(results), format, output)


def _summary(results: list[Retrieval]) -> Rows:
    for one in results:
        figures = (one.mean_average_precision, one.top1, one.recall[-1])
        yield one.method, one.queries, *(round(figure, 4) for figure in figures)


def _curves(results: list[Retrieval]) -> Rows:
    for one in results:
        for rank, (recall, precision) in enumerate(zip(one.recall, one.precision, strict=True), start=1):
            yield one.method, rank, round(recall, 4), round(precision, 4)
