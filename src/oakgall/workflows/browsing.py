"""Look through a collection, a screenful at a time, while it may be changing."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from sqlite3 import Connection

from oakgall.collection import lists
from oakgall.collection.books import book_name, read_book
from oakgall.collection.catalogue import read_block, read_scales
from oakgall.collection.database import connect, snapshot
from oakgall.collection.decisions import standing_on
from oakgall.collection.filters import read_choices
from oakgall.collection.subjects import impression_subject, read_page
from oakgall.collection.volumes import decisions_lost_with, find_book, page_ids
from oakgall.errors import UsageError
from oakgall.records.browsing import (
    BlockOrder,
    Choices,
    Filters,
    ListedBlock,
    ListedBook,
    ListedPage,
    Listing,
    OpenBlock,
    OpenBook,
    OpenPage,
    Window,
)
from oakgall.records.decisions import ON_A_BOX, Action


def choices(folder: Path) -> Choices:
    with _reading(folder) as connection:
        return read_choices(connection)


def list_books(folder: Path, filters: Filters, window: Window) -> Listing[ListedBook]:
    with _reading(folder) as connection:
        return lists.list_books(connection, filters, window)


def list_pages(folder: Path, filters: Filters, window: Window) -> Listing[ListedPage]:
    with _reading(folder) as connection:
        return lists.list_pages(connection, filters, window)


def list_blocks(
    folder: Path, filters: Filters, window: Window, order: BlockOrder = BlockOrder.NUMBER, after: int = 0
) -> Listing[ListedBlock]:
    with _reading(folder) as connection:
        return lists.list_blocks(connection, filters, window, order, after)


def open_book(folder: Path, name: str) -> OpenBook:
    with _reading(folder) as connection:
        name = book_name(connection, find_book(connection, name))
        (listed,) = lists.list_books(connection, Filters(book=name), Window()).items
        return OpenBook(listed, read_scales(connection).get(name), len(decisions_lost_with(connection, name)))


def open_page(folder: Path, number: int) -> OpenPage:
    with _reading(folder) as connection:
        page = read_page(connection, number)
        if number not in (ids := page_ids(connection, page.book)):
            raise UsageError(f"Page {page.label} of {page.book} has not been read yet. Finish adding it.")
        (listed,) = lists.listed_pages(connection, [number])
        blocks = lists.listed_blocks(connection, [one.block for one in listed.impressions])
        said = standing_on(connection, pages=[number], actions=(*ON_A_BOX, Action.LABEL))
        book = read_book(connection, page.book)
        return OpenPage(listed, book, ids.index(number) + 1, ids, {one.number: one for one in blocks}, said)


def open_block(folder: Path, cited: int) -> OpenBlock:
    with _reading(folder) as connection:
        block = read_block(connection, cited)
        said = standing_on(connection, blocks=[block.number])
        books = {name: read_book(connection, name) for name in block.books}
        return OpenBlock(block, books, [one for one in said if one.action not in ON_A_BOX])


def page_of(folder: Path, impression: int) -> int | None:
    with _reading(folder) as connection:
        return impression_subject(connection, impression).page


@contextmanager
def _reading(folder: Path) -> Iterator[Connection]:
    with connect(folder) as connection, snapshot(connection):
        yield connection
