"""The `ink mask` command."""

from pathlib import Path
from typing import Annotated

import typer

import oakgall
from oakgall.cli.ink.options import CaptureArgument, with_capture_options
from oakgall.cli.messages import exit_on, say
from oakgall.records.captures import CaptureOptions

app = typer.Typer()


@app.command()
@with_capture_options
def mask(
    options: CaptureOptions,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="A PNG or TIFF file.", dir_okay=False)
    ],
    capture: CaptureArgument = None,
) -> None:
    """Write the writing black on white, without stains, show-through or the backing."""
    found = oakgall.mask_ink(capture, options, output=output)
    if found.ink.any():
        say(
            f"{output} shows the writing as seen in {', '.join(found.bands)}. "
            f"Its strokes are about {found.stroke_width:.0f} pixels wide."
        )
    else:
        say(f"{output} is blank: nothing in {found.capture} stands out from its support as writing does.")
    exit_on(found.failures)
