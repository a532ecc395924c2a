"""Books and their scans, and books.csv: what a cataloguer says about each."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from oakgall.sources.iiif import Canvas
from oakgall.sources.tables import Row, read_table

MM_PER_INCH = 25.4  # a scan's scale is in pixels an inch, and books are measured in millimetres
FROM_STOCK = "stock:"  # begins the source of a page that came without its scan, and its book's origin
TERMS = ("rights", "attribution")  # catalogue columns that a library fills
STOCK_CREDIT = "stock"  # the one that says whose stock a book came in
CREDITS = (*TERMS, STOCK_CREDIT)
SYNTHETIC = "synthetic"  # the catalogue column that marks a specimen

_DETAILS = ("title", "printer", "publisher", "place", "date", "shelfmark", "edition")
_ALIASES = {"folder": "book", "year": "date", "shelf mark": "shelfmark", "call number": "shelfmark"}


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
    # The first book of its edition, if a shared setting of type links it to others. It is derived, not given.
    twin: str = field(default="", repr=False, compare=False)
    shop: str = field(
        default="", repr=False, compare=False
    )  # in listings: the printer, with spellings merged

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

    digest: str = field(default="", repr=False, compare=False)  # SHA-256 of the source, when it was read

    @property
    def is_from_stock(self) -> bool:
        return self.source.startswith(FROM_STOCK)


@dataclass(frozen=True, slots=True)
class Scan:
    """A source of pages as it is now, known by its content."""

    source: str
    label: str
    digest: str
    frames: int
    canvas: Canvas | None = None


def edition_of(book: Book) -> tuple[str, str]:
    """Return a key that is equal for the books of one edition. A book that names none may stand alone."""
    if book.twin:
        return "book", book.twin
    edition = " ".join(book.edition.casefold().split())
    return ("edition", edition) if edition else ("book", book.name)


def read_books_table(path: Path) -> list[Book]:
    """Return the table's books in its order, with names and dates as they were written."""
    books: dict[str, Book] = {}
    first_lines: dict[str, int] = {}
    for row in read_table(path, ["book"], _ALIASES):
        book = _book(row)
        first_line = first_lines.setdefault(book.name, row.line)
        if books.setdefault(book.name, book) != book:
            raise row.error(f"'{book.name}' is also on line {first_line}, with other details. Keep one row.")
    return list(books.values())


def _book(row: Row) -> Book:
    details = {column: row.text(column) for column in _DETAILS}
    return Book(row.required_text("book"), **details, other=row.others(["book", *_DETAILS]))
