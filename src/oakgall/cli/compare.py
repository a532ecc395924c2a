"""The command that compares two pictures."""

from pathlib import Path
from typing import Annotated

import typer

import oakgall
from oakgall.cli.options import DEFAULT_COLLECTION, CollectionOption, FormatOption, OutputOption
from oakgall.cli.output import show

app = typer.Typer()

PictureArgument = Annotated[str, typer.Argument(help="An image file, or the number of an impression.")]


def file_or_number(text: str) -> Path | int:
    return int(text) if text.isdecimal() and len(text) < 16 and not Path(text).exists() else Path(text)


@app.command()
def compare(
    a: PictureArgument,
    b: PictureArgument,
    collection: CollectionOption = DEFAULT_COLLECTION,
    figure: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw both and their overlay, as PNG, SVG or PDF.")
    ] = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Tell whether two pictures come from the same block, from a copy of it, or from different blocks."""
    found = oakgall.compare(file_or_number(a), file_or_number(b), collection=collection, figure=figure)
    parts = (str(part) if part else None for part in (found.part_a, found.part_b))
    row = (a, b, found.judgement.score, found.judgement.verdict, found.judgement.reason, *parts)
    show(("a", "b", "score", "verdict", "reason", "part_a", "part_b"), [row], format, output)
