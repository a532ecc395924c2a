"""Books and their pages."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from oakgall.records.iiif import Canvas

COLLECTION_FILE = "oakgall.sqlite"  # a folder that holds it is a collection, and no book
MM_PER_INCH = 25.4  # a scan's scale is in pixels an inch, and books are measured in millimetres
SYNTHETIC = "synthetic"  # the catalogue column that marks a specimen


@dataclass(frozen=True, slots=True)
class Book:
    """One copy, printed or written, with its catalogue data as the cataloguer wrote it."""

    name: str
    title: str = field(default="", repr=False)
    printer: str = ""
    publisher: str = field(default="", repr=False)
    place: str = field(default="", repr=False)
    date: str = ""
    shelfmark: str = field(default="", repr=False)
    edition: str = ""
    other: Mapping[str, str] = field(repr=False, default_factory=dict, hash=False)  # kept, and never evidence

    @property
    def is_synthetic(self) -> bool:
        return self.other.get(SYNTHETIC) == "yes"


@dataclass(frozen=True, slots=True)
class Page:
    """A place in a book. The width and height are those of its upright, full-size image."""

    book: str
    label: str
    source: str = field(repr=False)  # a file's absolute path, or an address
    frame: int = field(repr=False)  # which image of that source, from 0
    width: int = field(repr=False)
    height: int = field(repr=False)
    # If it came through IIIF. The image covers all of it
    canvas: Canvas | None = field(default=None, repr=False)


@dataclass(frozen=True, slots=True)
class Failure:
    """An input that could not be used, while the rest was."""

    source: str
    cause: str  # a sentence that names the source

    @classmethod
    def of(cls, source: str, error: Exception) -> "Failure":
        return cls(source, str(error) if source in str(error) else f"{source}: {error}")


@dataclass(frozen=True, slots=True)
class Scan:
    """A source of pages as it is now, known by its content."""

    source: str
    label: str
    digest: str
    frames: int
    canvas: Canvas | None = None
