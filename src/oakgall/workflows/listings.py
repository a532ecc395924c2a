"""What a collection holds."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from sqlite3 import Connection

from oakgall.collection.books import read_books
from oakgall.collection.catalogue import read_block, read_blocks
from oakgall.collection.database import connect
from oakgall.collection.impressions import each_impression
from oakgall.collection.pages import each_page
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
    with stream_pages(Path(collection), book) as each:
        return list(each)


def impressions(
    *, collection: Location = DEFAULT_COLLECTION, book: str | None = None, block: int | None = None
) -> list[Impression]:
    """Return the impressions: all, or those of a book or a block. A block's earlier numbers still find it."""
    with stream_impressions(Path(collection), book, block) as each:
        return list(each)


def blocks(*, collection: Location = DEFAULT_COLLECTION) -> list[Block]:
    """Return the blocks, each with its impressions."""
    with connect(Path(collection)) as connection:
        return read_blocks(connection)


@contextmanager
def stream_pages(folder: Path, book: str | None) -> Iterator[Iterator[Page]]:
    """Give the pages one at a time, since those of a large collection do not fit in memory."""
    with connect(folder) as connection:
        _require_book(connection, book)
        yield each_page(connection, book)


@contextmanager
def stream_impressions(folder: Path, book: str | None, block: int | None) -> Iterator[Iterator[Impression]]:
    with connect(folder) as connection:
        _require_book(connection, book)
        number = None if block is None else read_block(connection, block).number
        yield each_impression(connection, book=book, block=number)


def _require_book(connection: Connection, name: str | None) -> None:
    if name is not None:
        find_book(connection, name)
