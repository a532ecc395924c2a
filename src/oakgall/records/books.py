"""Books and their pages."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Book:
    """One copy, printed or written, with its catalogue data as the cataloguer wrote it."""

    name: str
    title: str = ""
    printer: str = ""
    publisher: str = ""
    place: str = ""
    date: str = ""
    shelfmark: str = ""
    edition: str = ""
    other: Mapping[str, str] = field(default_factory=dict, hash=False)  # kept, and never evidence


@dataclass(frozen=True, slots=True)
class Page:
    """A place in a book. The width and height are those of its upright, full-size image."""

    book: str
    label: str
    source: str  # a file's absolute path, or an address
    frame: int  # which image of that source, from 0
    width: int
    height: int


@dataclass(frozen=True, slots=True)
class Failure:
    """An input that could not be used, while the rest was."""

    source: str
    cause: str
