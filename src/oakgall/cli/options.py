"""The options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from oakgall.geometry import Box
from oakgall.workflows.paths import DEFAULT_COLLECTION as DEFAULT_COLLECTION


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


CollectionOption = Annotated[
    Path,
    typer.Option(
        "--collection", "-c", envvar="OAKGALL_COLLECTION", metavar="FOLDER", help="The collection's folder."
    ),
]
FormatOption = Annotated[
    Format | None,
    typer.Option("--format", help="How to write the rows. By default a table, or what -o's ending names."),
]
OutputOption = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write to this file.", dir_okay=False)
]
JobsOption = Annotated[
    int | None,
    typer.Option("--jobs", "-j", min=1, metavar="N", help="How many cores to use. By default, all."),
]


def parse_box(text: str) -> Box:
    try:
        return Box.parse(text)
    except ValueError:
        raise typer.BadParameter(f"{text} is not four whole numbers, such as 120,80,300,300.") from None
