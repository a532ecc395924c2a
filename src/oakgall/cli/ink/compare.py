"""The `ink compare` command."""

from pathlib import Path
from typing import Annotated

import typer

from oakgall.cli.messages import exit_on, progress_bars, say
from oakgall.cli.options import DEFAULT_COLLECTION, CollectionOption, FormatOption, OutputOption
from oakgall.cli.output import show
from oakgall.records.inks import InkComparison, InkMethod, InkPair, Unit

app = typer.Typer()

_COLUMNS = ("a", "b", "similarity", "verdict", "method", "band", "window", "levels", "clusters", "cause")


@app.command()
def compare(
    bands: Annotated[
        Path, typer.Option(metavar="FILE", help="The images: a table of capture, file, wavelength_nm.")
    ],
    regions: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The writing: a table of name, capture, x, y, width, height."),
    ] = None,
    method: Annotated[InkMethod, typer.Option(help="How to measure. auto is texture.")] = InkMethod.AUTO,
    by: Annotated[
        Unit, typer.Option(help="Compare regions, or whole pages. Pages need no --regions.")
    ] = Unit.REGION,
    clusters: Annotated[
        int | None, typer.Option(metavar="K", help="How many clusters. By default, chosen from the data.")
    ] = None,
    band: Annotated[
        float | None,
        typer.Option(metavar="NM", help="The wavelength. By default, the longest at which the ink shows."),
    ] = None,
    collection: CollectionOption = DEFAULT_COLLECTION,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Score how alike the writing looks, from 0 to 1, for every pair of regions or pages.

    If the collection exists, the comparison is kept in it for the report.
    """
    from oakgall.workflows.inks.compare import compare_inks

    with progress_bars() as progress:
        comparison = compare_inks(
            bands,
            regions,
            method=method,
            by=by,
            clusters=clusters,
            band=band,
            collection=collection,
            progress=progress,
        )
    show(_COLUMNS, (_row(pair, comparison) for pair in comparison.pairs), format, output)
    for reason in dict.fromkeys(pair.reason for pair in comparison.pairs if pair.similarity is not None):
        say(reason)
    exit_on(comparison.failures)


def _row(pair: InkPair, comparison: InkComparison) -> tuple[object, ...]:
    used = comparison.settings
    settings = (comparison.method.value, str(used.band), used.window, used.levels, used.clusters)
    if pair.similarity is None:
        return pair.a, pair.b, None, pair.verdict.value, *settings, pair.reason
    return pair.a, pair.b, round(pair.similarity, 3), pair.verdict.value, *settings, None
