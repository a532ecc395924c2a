"""What a collection holds."""

from pathlib import Path
from sqlite3 import Connection

from oakgall.collection.books import read_books
from oakgall.collection.catalogue import read_block, read_blocks
from oakgall.collection.database import connect
from oakgall.collection.impressions import read_impressions
from oakgall.collection.pages import read_pages
from oakgall.collection.volumes import find_book
from oakgall.records.books import Book, Page
from oakgall.records.ornaments import Block, Impression
from oakgall.workflows.paths import DEFAULT_COLLECTION, Location


def books(*, collection: Location = DEFAULT_COLLECTION) -> list[Book]:
    """Return the books, in the order that they were added."""
    with connect(Path(collection)) as connection:
        return read_books(connection)


def pages(*, collection: Location = DEFAULT_COLLECTION, book: str | None = None) -> list[Page]:
    """Return the pages of every book, or of one, in order."""
    with connect(Path(collection)) as connection:
        _require_book(connection, book)
        return read_pages(connection, book)


def impressions(
    *, collection: Location = DEFAULT_COLLECTION, book: str | None = None, block: int | None = None
) -> list[Impression]:
    """Return the impressions: all, or those of a book or a block. A block's earlier numbers still find it."""
    with connect(Path(collection)) as connection:
        _require_book(connection, book)
        return read_impressions(
            connection, book=book, block=None if block is None else read_block(connection, block).number
        )


def blocks(*, collection: Location = DEFAULT_COLLECTION) -> list[Block]:
    """Return the blocks, each with its impressions."""
    with connect(Path(collection)) as connection:
        return read_blocks(connection)


def _require_book(connection: Connection, name: str | None) -> None:
    if name is not None:
        find_book(connection, name)
