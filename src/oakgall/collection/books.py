"""Books: which one a set of scans belongs to, and their catalogue data."""

import json
from collections.abc import Sequence
from dataclasses import fields
from itertools import count
from sqlite3 import Connection, Row

from oakgall.records.books import Book, Scan
from oakgall.sources.paths import as_typed

_COLUMNS = tuple(field.name for field in fields(Book) if field.name not in ("name", "other"))


def read_books(connection: Connection) -> list[Book]:
    """Return the books, less any volume whose pages have all gone to the works in it."""
    select = "SELECT * FROM books WHERE EXISTS (SELECT 1 FROM pages WHERE book = books.id) ORDER BY id"
    return [book_from(row) for row in connection.execute(select)]


def read_book(connection: Connection, name: str) -> Book:
    return book_from(connection.execute("SELECT * FROM books WHERE name = ?", (as_typed(name),)).fetchone())


def book_name(connection: Connection, book: int) -> str:
    return connection.execute("SELECT name FROM books WHERE id = ?", (book,)).fetchone()[0]


def book_by_content(connection: Connection, scans: Sequence[Scan]) -> int | None:
    """Return the book that these scans mostly are, wherever they now lie.

    A library's cover sheet or colour chart is in all of its books, so a few shared files prove nothing.
    """
    digests = {scan.digest for scan in scans}
    rows = connection.execute(
        """SELECT volume, count(DISTINCT digest) AS shared FROM pages
        WHERE digest IN (SELECT value FROM json_each(?)) GROUP BY volume ORDER BY 2 DESC, 1 LIMIT 1""",
        (json.dumps(sorted(digests)),),
    )
    for book, shared in rows.fetchall():
        (held,) = connection.execute(
            "SELECT count(DISTINCT digest) FROM pages WHERE volume = ?", (book,)
        ).fetchone()
        if shared == len(digests) or 2 * shared > held:
            return book
    return None


def books_from(connection: Connection, origin: str) -> list[int]:
    """Return the books that came from this folder, the latest first."""
    rows = connection.execute("SELECT id FROM books WHERE origin = ? ORDER BY id DESC", (origin,))
    return [book for (book,) in rows]


def create_book(connection: Connection, name: str, origin: str) -> int:
    """Enter a book under this name or, if another has it, under `name (2)`."""
    name = as_typed(name)
    for number in count(1):
        free = name if number == 1 else f"{name} ({number})"
        if not connection.execute("SELECT 1 FROM books WHERE name = ?", (free,)).fetchone():
            break
    insert = "INSERT INTO books (name, origin) VALUES (?, ?) RETURNING id"
    return connection.execute(insert, (free, origin)).fetchone()[0]


def move_book(connection: Connection, book: int, origin: str) -> None:
    connection.execute("UPDATE books SET origin = ? WHERE id = ?", (origin, book))


def describe_book(connection: Connection, entry: Book) -> bool:
    """Take over what a catalogue entry says, keeping what it leaves blank. Tell whether the book is here."""
    row = connection.execute("SELECT * FROM books WHERE name = ?", (as_typed(entry.name),)).fetchone()
    if row is None:
        return False
    _merge(connection, row["id"], entry, book_from(row))
    return True


def rewrite_book(connection: Connection, book: int, entry: Book) -> None:
    """Make a book's catalogue data just what the entry says, blanks included."""
    _merge(connection, book, entry, Book(entry.name))


def complete_book(connection: Connection, book: int, entry: Book) -> None:
    """Fill in what is still blank."""
    row = connection.execute("SELECT * FROM books WHERE id = ?", (book,)).fetchone()
    _merge(connection, book, book_from(row), entry)


def drop_empty_books(connection: Connection) -> None:
    connection.execute(
        "DELETE FROM books WHERE NOT EXISTS (SELECT 1 FROM pages WHERE book = books.id OR volume = books.id)"
    )


def book_from(row: Row) -> Book:
    return Book(row["name"], **{column: row[column] for column in _COLUMNS}, other=json.loads(row["other"]))


def _merge(connection: Connection, book: int, upper: Book, lower: Book) -> None:
    values = [getattr(upper, column) or getattr(lower, column) for column in _COLUMNS]
    other = json.dumps({**lower.other, **{key: text for key, text in upper.other.items() if text}})
    assignments = ", ".join(f"{column} = ?" for column in (*_COLUMNS, "other"))
    connection.execute(f"UPDATE books SET {assignments} WHERE id = ?", (*values, other, book))
