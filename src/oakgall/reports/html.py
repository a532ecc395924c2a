"""A report, dossier or catalogue: one HTML file that needs no network, no scripts and no other file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath
from typing import Self

from jinja2 import Environment, PackageLoader, StrictUndefined

from oakgall.errors import OakgallError
from oakgall.files import atomic_write
from oakgall.reports.thumbnails import data_address
from oakgall.reports.wording import count_of


@dataclass(frozen=True, kw_only=True)
class Document:
    """What every report says of its own making, and the pictures that it may show."""

    title: str
    version: str  # of oakgall
    methods: Mapping[str, str] = field(default_factory=dict)  # each step's name, and its version
    settings: Mapping[str, str] = field(default_factory=dict)
    synthetic: bool = False  # made from specimens, and not from real books
    pictures: Mapping[int, bytes] = field(default_factory=dict)  # a JPEG by impression id; each is read once

    def crediting(self, step: str, method: str, settings: Mapping[str, str] | None = None) -> Self:
        """Return the document with a further step among its methods."""
        return replace(
            self, methods={**self.methods, step: method}, settings={**self.settings, **(settings or {})}
        )


def write_html(
    template: str, path: Path, filters: Mapping[str, Callable[..., object]], **context: object
) -> None:
    """Write a page a piece at a time. An earlier one stays in place until this one is whole."""
    if path.exists() and not path.is_file():
        raise OakgallError(f"{path} is not a file. Name a file for the report, such as report.html.")
    pieces = _environment(filters).get_template(template).generate(context)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # A file name that is not valid Unicode must not cost the whole report.
        with (
            atomic_write(path) as draft,
            draft.open("w", encoding="utf-8", errors="replace", newline="\n") as file,
        ):
            file.writelines(pieces)
    except OSError as error:
        raise OakgallError(f"{path} cannot be written: {error.strerror}. Name another place.") from error


def _environment(filters: Mapping[str, Callable[..., object]]) -> Environment:
    environment = Environment(
        loader=PackageLoader("oakgall.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(filters, counted=count_of, data_address=data_address, file_name=_file_name)
    return environment


def _file_name(source: str) -> str:
    """Reports get passed on, so they keep the author's folders to themselves."""
    return PureWindowsPath(source).name  # which splits at either kind of slash
