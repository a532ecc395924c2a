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
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Tell whether two pictures come from the same block, from a copy of it, or from different blocks."""
    judgement = oakgall.compare(file_or_number(a), file_or_number(b), collection=collection)
    row = (a, b, judgement.score, judgement.verdict, judgement.reason)
    show(("a", "b", "score", "verdict", "reason"), [row], format, output)
