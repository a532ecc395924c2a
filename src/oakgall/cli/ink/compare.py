"""The `ink compare` command."""

from pathlib import Path
from typing import Annotated, Any

import typer

import oakgall
from oakgall.cli.ink.options import CapturesArgument, RegionsOption, with_capture_options
from oakgall.cli.messages import exit_on, progress_bars, say
from oakgall.cli.options import DEFAULT_COLLECTION, CollectionOption, FormatOption, OutputOption
from oakgall.cli.output import show
from oakgall.records.captures import CaptureOptions
from oakgall.records.inks import InkMethod, Unit

app = typer.Typer()


def _for_texture(help: str, metavar: str | None = None, *flags: str) -> Any:
    return typer.Option(*flags, metavar=metavar, help=help, rich_help_panel="Texture")


@app.command()
@with_capture_options
def compare(
    options: CaptureOptions,
    captures: CapturesArgument = None,
    regions: RegionsOption = None,
    method: Annotated[
        InkMethod,
        typer.Option(help="How to measure. auto is spectrum, or texture if there is only one band."),
    ] = InkMethod.AUTO,
    by: Annotated[
        Unit | None, typer.Option(help="With capture, pool each page's regions, and compare the pages.")
    ] = None,
    figure: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Draw the curves behind the verdicts: PNG, SVG or PDF."),
    ] = None,
    clusters: Annotated[
        int | None, _for_texture("How many clusters. By default, chosen from the data.", "K")
    ] = None,
    band: Annotated[
        float | None, _for_texture("The wavelength. By default, the longest at which the ink shows.", "NM")
    ] = None,
    colour: Annotated[bool, _for_texture("Add the ink's hue to the features.", None, "--colour")] = False,
    figures: Annotated[
        Path | None, _for_texture("Write the method's figures and tables here.", "FOLDER")
    ] = None,
    collection: CollectionOption = DEFAULT_COLLECTION,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Say of each pair of regions whether their inks are different, and why.

    With no --regions, whole pages are compared, each by the ink that most of it is in.
    Images can tell two inks apart, but cannot prove them one.
    If the collection exists, the comparison is kept in it for the report.
    """
    from oakgall.reports.ink_listings import pairs_table

    with progress_bars() as progress:
        comparison = oakgall.compare_inks(
            captures or (),
            options,
            regions=regions,
            method=method,
            by=by,
            figure=figure,
            clusters=clusters,
            band=band,
            colour=colour,
            figures=figures,
            collection=collection,
            progress=progress,
        )
    show(*pairs_table(comparison.pairs, comparison.settings), format, output)
    if comparison.settings is not None:
        for reason in dict.fromkeys(pair.reason for pair in comparison.pairs if pair.similarity is not None):
            say(reason)
    exit_on(comparison.failures)
