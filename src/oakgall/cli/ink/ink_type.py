"""The `ink type` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import oakgall
from oakgall.cli.ink.options import CapturesArgument, RegionsOption, with_capture_options
from oakgall.cli.messages import exit_on, progress_bars, say
from oakgall.cli.options import DEFAULT_COLLECTION, CollectionOption, FormatOption, OutputOption
from oakgall.cli.output import show
from oakgall.records.captures import CaptureOptions

if TYPE_CHECKING:
    from oakgall.records.ink_types import InkType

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
    The answer is in sentences, unless --format or -o asks for rows.
    """
    from oakgall.reports.ink_listings import types_table

    with progress_bars() as progress:
        typing = oakgall.type_inks(
            captures or (), options, regions=regions, figure=figure, collection=collection, progress=progress
        )
    if format is None and output is None:
        typer.echo("\n\n".join(map(_in_words, typing.types)))
    else:
        show(*types_table(typing), format, output)
    if len(captures or ()) > 1 and not options.bands and not any(one.band for one in typing.types):
        say("Each image was taken for a page. Give two of one page as --visible and --infrared.")
    exit_on(typing.failures)


def _in_words(found: "InkType") -> str:
    """As a row of a table, this would be several screens wide."""
    lines = [f"{found.name}: {found.seen}", f"  {found.reason}"]
    if found.fits:
        lines.append(f"  That fits: {'; '.join(found.fits)}.")
    return "\n".join(lines)
