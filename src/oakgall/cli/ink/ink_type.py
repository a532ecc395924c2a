"""The `ink type` command."""

from pathlib import Path
from typing import Annotated

import typer

import oakgall
from oakgall.cli.ink.options import CapturesArgument, RegionsOption, with_capture_options
from oakgall.cli.messages import exit_on, progress_bars, say
from oakgall.cli.options import DEFAULT_COLLECTION, CollectionOption, FormatOption, OutputOption
from oakgall.cli.output import show
from oakgall.records.captures import CaptureOptions

app = typer.Typer()


@app.command("type")
@with_capture_options
def ink_type(
    options: CaptureOptions,
    captures: CapturesArgument = None,
    regions: RegionsOption = None,
    figure: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the curves: PNG, SVG or PDF.")
    ] = None,
    collection: CollectionOption = DEFAULT_COLLECTION,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """See whether writing fades in infrared, and list the kinds of ink that fit.

    It takes a visible and an infrared image of each page.
    With no regions, all the writing of each capture is judged together. Images prove no recipe.
    """
    from oakgall.reports.ink_listings import types_table

    with progress_bars() as progress:
        typing = oakgall.type_inks(
            captures or (), options, regions=regions, figure=figure, collection=collection, progress=progress
        )
    show(*types_table(typing), format, output)
    if len(captures or ()) > 1 and not options.bands and not any(one.band for one in typing.types):
        say("Each image was taken for a page. Give two of one page as --visible and --infrared.")
    exit_on(typing.failures)
