"""books.csv: what a cataloguer says about each book."""

from pathlib import Path

from oakgall.records.books import Book
from oakgall.sources.tables import Row, read_table

_DETAILS = ("title", "printer", "publisher", "place", "date", "shelfmark", "edition")
_ALIASES = {"folder": "book", "year": "date", "shelf mark": "shelfmark", "call number": "shelfmark"}


def read_catalogue(path: Path) -> list[Book]:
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
