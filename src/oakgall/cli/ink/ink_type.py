"""The `ink type` command."""

from pathlib import Path
from typing import Annotated

import typer

import oakgall
from oakgall.cli.ink.options import CapturesArgument, RegionsOption, with_capture_options
from oakgall.cli.messages import exit_on, progress_bars
from oakgall.cli.options import DEFAULT_COLLECTION, CollectionOption, FormatOption, OutputOption
from oakgall.cli.output import show
from oakgall.records.captures import CaptureOptions
from oakgall.records.ink_types import InkType

app = typer.Typer()

_COLUMNS = ("name", "seen", "band", "low", "high", "fits", "reason", "curve")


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

    With no regions, all the writing of each capture is judged together. Images prove no recipe.
    """
    with progress_bars() as progress:
        typing = oakgall.type_inks(
            captures or (), options, regions=regions, figure=figure, collection=collection, progress=progress
        )
    show(_COLUMNS, map(_row, typing.types), format, output)
    exit_on(typing.failures)


def _row(one: InkType) -> tuple[object, ...]:
    left = (None if share is None else round(share, 2) for share in (one.low, one.high))
    curve = "; ".join(f"{band.band}: {band.density:.2f}" for band in one.curve.bands)
    return one.name, one.seen.value, one.band, *left, "; ".join(one.fits), one.reason, curve
