"""The `ink view` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import oakgall
from oakgall.cli.ink.options import CaptureArgument, with_capture_options
from oakgall.cli.messages import exit_on, say
from oakgall.cli.options import FormatOption
from oakgall.cli.output import show
from oakgall.records.captures import CaptureOptions

if TYPE_CHECKING:
    from oakgall.workflows.inks.view import ViewedBand

app = typer.Typer()

_COLUMNS = ("band", "file", "alignment", "x", "y", "turn", "scale", "tiles", "residual", "clipped")


@app.command()
@with_capture_options
def view(
    options: CaptureOptions,
    capture: CaptureArgument = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FOLDER", help="Where to write. By default, NAME-view.", file_okay=False
        ),
    ] = None,
    format: FormatOption = None,
) -> None:
    """Write the registered bands and the false-colour infrared picture, and say how each band was moved."""
    viewed = oakgall.view_capture(capture, options, output=output)
    show(_COLUMNS, map(_row, viewed.bands), format)
    if viewed.false_colour:
        red, green, blue = viewed.shown
        say(f"{viewed.false_colour} shows {red} as red, {green} as green and {blue} as blue.")
        say("Ink that fades in infrared is red there. What stays dark is black, grey or blue-green.")
    else:
        say("There is no false-colour picture: it takes a visible and an infrared image.")
    exit_on(viewed.failures)


def _row(viewed: "ViewedBand") -> tuple[object, ...]:
    at = viewed.placement
    alignment = "registered" if at.resampled else "in place" if at.tiles else "as given"
    move = round(at.x, 1), round(at.y, 1), round(at.turn, 2), round(at.scale, 4)
    check = (at.tiles, round(at.residual, 2)) if at.tiles else (None, None)
    return str(viewed.band.light), str(viewed.file), alignment, *move, *check, round(viewed.clipped, 4)
