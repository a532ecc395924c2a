"""The command that measures the methods against a user's labels."""

from pathlib import Path
from typing import Annotated

import typer

import oakgall
from oakgall.cli.ink.evaluate import show_evaluation
from oakgall.cli.ink.options import with_capture_options
from oakgall.cli.messages import progress_bars
from oakgall.cli.options import DEFAULT_COLLECTION, CollectionOption, FormatOption, JobsOption, OutputOption
from oakgall.cli.output import Rows, show
from oakgall.errors import UsageError
from oakgall.records.captures import CaptureOptions
from oakgall.records.evaluation import Retrieval
from oakgall.records.inks import InkMethod
from oakgall.records.lettrine import Method
from oakgall.workflows.paths import refuse_to_overwrite

app = typer.Typer()

SUMMARY = ("method", "queries", "map", "top1", "recall")
CURVES = ("method", "rank", "recall", "precision")


@app.command()
@with_capture_options
def evaluate(
    options: CaptureOptions,
    labels: Annotated[
        Path | None, typer.Argument(help="A table with the columns block, and impression or file.")
    ] = None,
    regions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="In place of LABELS: regions with a column named ink.")
    ] = None,
    collection: CollectionOption = DEFAULT_COLLECTION,
    method: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="For blocks auto, mst or pgh; repeat for more. By default, all. "
            "For inks, one of auto, spectrum and texture.",
        ),
    ] = None,
    top: Annotated[int, typer.Option(min=1, max=1000, help="How many results of each search count.")] = 20,
    curves: Annotated[bool, typer.Option("--curves", help="List recall and precision at each rank.")] = False,
    figure: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the curves or matrices: PNG, SVG or PDF.")
    ] = None,
    jobs: JobsOption = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Measure the methods against your labels: impressions of one block, or regions of known ink.

    For inks, `oakgall ink evaluate` has more options.
    """
    if output:
        refuse_to_overwrite(output, filter(None, (labels, regions, options.bands)))
    if regions is not None and labels is None:
        if curves or len(method or ()) > 1:
            raise UsageError("Inks are evaluated by one --method at a time, and have no --curves.")
        with progress_bars() as progress:
            evaluation = oakgall.evaluate_inks(
                options=options,
                regions=regions,
                method=method[0] if method else InkMethod.AUTO,
                figure=figure,
                progress=progress,
            )
        show_evaluation(evaluation, format, output)
        return
    if labels is None or regions is not None or options != CaptureOptions():
        raise UsageError("Give either a table of blocks as LABELS, or inks with --bands and --regions.")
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
