"""The options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import fields
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from oakgall.cli.terminal import say
from oakgall.geometry import Box
from oakgall.paths import COLLECTION_FILE, DEFAULT_COLLECTION, refuse_to_overwrite
from oakgall.sources.captures import CaptureOptions

CollectionOption = Annotated[
    Path,
    typer.Option(
        "--collection", "-c", envvar="OAKGALL_COLLECTION", metavar="FOLDER", help="The collection's folder."
    ),
]
OutputOption = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write to this file.", dir_okay=False)
]
JobsOption = Annotated[
    int | None,
    typer.Option("--jobs", "-j", min=1, metavar="N", help="How many cores to use. By default, all."),
]

_CAPTURE = "An image, a cube, a folder of bands, a IIIF manifest, or a name in --bands."
CaptureArgument = Annotated[str | None, typer.Argument(metavar="CAPTURE", help=_CAPTURE)]
CapturesArgument = Annotated[list[str] | None, typer.Argument(metavar="CAPTURE", help=_CAPTURE)]
RegionsOption = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="The writing: a table of name, capture, and x, y, width, height or polygon."
    ),
]

WHOLE_SENTENCE = 200  # characters; the default cuts a summary off at the terminal's edge


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


FormatOption = Annotated[
    Format | None,
    typer.Option("--format", help="How to write the rows. By default a table, or what -o's ending names."),
]


class Summaries(TyperGroup):
    """Commands, each with the whole first sentence of its help."""

    def sections(self) -> dict[str, tuple[str, ...]]:
        return {"Commands": tuple(self.commands)}

    # Typer has kept the types of these two in a private module since it stopped using Click's.
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for heading, names in self.sections().items():
            with formatter.section(heading):
                formatter.write_dl(
                    [
                        (name.ljust(width), self.commands[name].get_short_help_str(WHOLE_SENTENCE))
                        for name in names
                    ]
                )


def parse_box(text: str) -> Box:
    try:
        return Box.parse(text)
    except ValueError:
        raise typer.BadParameter(f"{text} is not four whole numbers, such as 120,80,300,300.") from None


def _option(kind: object, metavar: str | None, help: str, *flags: str) -> object:
    return Annotated[kind, typer.Option(*flags, metavar=metavar, help=help)]


_OPTIONS = {
    "bands": _option(Path | None, "FILE", "The images: a table of capture, file, wavelength_nm."),
    "visible": _option(Path | None, "FILE", "A photograph in visible light, to go with --infrared."),
    "infrared": _option(Path | None, "FILE", "An infrared photograph of the same page."),
    "leave_out": _option(
        list[str], "BAND", "Ignore a wavelength, a range such as 1000-, uv or a file. It may be repeated."
    ),
    "white": _option(Path | None, "PATH", "A photograph of a blank card, or a folder with one per band."),
    "dark": _option(Path | None, "PATH", "A photograph with the lens capped, or a folder of them."),
    "linear": _option(bool, None, "The files' values are proportional to light.", "--linear"),
    "aligned": _option(bool, None, "Nothing moved between the bands: do not register them.", "--aligned"),
    "book": _option(str, "NAME", "The book that the captures belong to in the collection."),
    "page": _option(str, "LABEL", "The page that the capture shows."),
    "leaf": Annotated[
        Box | None,
        typer.Option(
            parser=parse_box, metavar="X,Y,W,H", help="Where the leaf lies. By default, it is found."
        ),
    ],
}


def with_capture_options(command: Callable[..., None]) -> Callable[..., None]:
    """Offer the capture options in place of a command's first parameter, `options: CaptureOptions`."""

    @functools.wraps(command)
    def gathered(**given: Any) -> None:
        chosen = {name: given.pop(name) for name in _OPTIONS}
        chosen["leave_out"] = chosen["leave_out"] or ()
        if output := given.get("output"):
            refuse_to_overwrite(output, filter(None, (chosen["bands"], given.get("regions"))))
        command(CaptureOptions(**chosen), **given)
        folder = given.get("collection", DEFAULT_COLLECTION)
        if folder != DEFAULT_COLLECTION and not (folder / COLLECTION_FILE).exists():
            say(f"There is no collection in {folder}, so this result was not kept.")

    own = list(inspect.signature(command).parameters.values())[1:]
    shared = [
        inspect.Parameter(
            option.name,
            inspect.Parameter.KEYWORD_ONLY,
            default=option.default,
            annotation=_OPTIONS[option.name],
        )
        for option in fields(CaptureOptions)
    ]
    gathered.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *shared)}
    return gathered
