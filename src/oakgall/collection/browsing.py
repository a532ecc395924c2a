"""One window on the books, the pages or the blocks, or one of them opened. Only that leaves the database."""

from dataclasses import dataclass, replace
from enum import StrEnum
from sqlite3 import Row
from typing import Generic, TypeVar

from oakgall.collection import Collection
from oakgall.collection.blocks import Block, block_kind, read_block
from oakgall.collection.books import book_from, book_name, find_book, read_book
from oakgall.collection.decisions import ON_A_BOX, Action, Decision, standing_on
from oakgall.collection.descriptions import said_of_blocks
from oakgall.collection.filters import (
    HELD,
    Condition,
    Filters,
    among,
    on_books,
    on_names,
    on_ornaments,
)
from oakgall.collection.impressions import DETECTED_KIND, Impression, read_impressions_on
from oakgall.collection.pages import PAGE_COLUMNS, page_from, read_page
from oakgall.collection.volumes import decisions_lost_with, page_ids, read_scales
from oakgall.errors import UsageError
from oakgall.sources.books import Book, Page
from oakgall.vision.detection import Kind

Item = TypeVar("Item")

SAMPLES = 4  # pictures beside a book

_ON_PAGES = "impressions JOIN pages ON pages.id = page"


@dataclass(frozen=True, slots=True)
class Window:
    offset: int = 0
    limit: int = 48


class BlockOrder(StrEnum):
    NUMBER = "number"
    IMPRESSIONS = "impressions"  # the most first
    BOOKS = "books"


@dataclass(frozen=True)
class Listing(Generic[Item]):
    items: list[Item]
    total: int
    window: Window


@dataclass(frozen=True, slots=True)
class ListedBook:
    book: Book
    pages: int
    waiting: int  # further pages, which have not been read yet
    impressions: int
    samples: list[int]  # a few of them, from different blocks


@dataclass(frozen=True, slots=True)
class ListedPage:
    id: int
    page: Page
    impressions: list[Impression]


@dataclass(frozen=True, slots=True)
class ListedBlock:
    number: int
    kind: Kind
    name: str
    letter: str
    excluded: bool
    impressions: int
    books: int
    sample: int  # its first impression


@dataclass(frozen=True, slots=True)
class OpenBook:
    listed: ListedBook
    dpi: float | None
    decisions: int  # that would be lost with it


@dataclass(frozen=True, slots=True)
class OpenPage:
    listed: ListedPage
    book: Book
    place: int  # in its book, from 1
    book_pages: list[int]  # their ids, in order
    blocks: dict[int, ListedBlock]
    decisions: list[Decision]  # that stand, on its label and its boxes


@dataclass(frozen=True, slots=True)
class OpenBlock:
    block: Block
    books: dict[str, Book]
    decisions: list[Decision]  # that stand, on what it is and which impressions it has


_ORDERS = {
    BlockOrder.NUMBER: "0",
    BlockOrder.IMPRESSIONS: "count(*)",
    BlockOrder.BOOKS: "count(DISTINCT book)",
}


def list_books(collection: Collection, filters: Filters, window: Window) -> Listing[ListedBook]:
    having = on_ornaments(collection, filters).inside(f"id IN (SELECT book FROM {_ON_PAGES} WHERE {{}})")
    where = Condition(HELD) & on_books(collection, filters, "id") & having
    select = where.inside("SELECT id, name FROM books WHERE {}")
    ids, total = _window(collection, select, "name COLLATE NOCASE, id", window)
    return Listing([_listed_book(collection, book) for book in ids], total, window)


def list_pages(collection: Collection, filters: Filters, window: Window) -> Listing[ListedPage]:
    having = on_ornaments(collection, filters).inside("+id IN (SELECT page FROM impressions WHERE {})")
    where = (
        Condition("book IS NOT NULL AND width IS NOT NULL") & on_books(collection, filters, "book") & having
    )
    select = where.inside("SELECT id, book, position FROM pages WHERE {}")
    if having:
        ids, total = _window(collection, select, "book, position, id", window)
    else:  # the index gives this order, so the pages beyond the window need only be counted
        rows = collection.execute(
            f"{select.sql} ORDER BY book, position, id LIMIT ? OFFSET ?",
            (*select.values, window.limit, window.offset),
        )
        ids, total = [row[0] for row in rows], _count(collection, select)
    return Listing(listed_pages(collection, ids), total, window)


def list_blocks(
    collection: Collection,
    filters: Filters,
    window: Window,
    order: BlockOrder = BlockOrder.NUMBER,
    after: int = 0,
) -> Listing[ListedBlock]:
    """A block is listed if any of its impressions is in a book that passes, and is then counted whole."""
    in_books = on_books(collection, replace(filters, text=""), "book")
    where = (
        Condition("+page IS NOT NULL AND +block > ?", (after,))
        & on_names(collection, filters.text)
        & on_ornaments(collection, replace(filters, kind=None))
    )
    having = in_books.inside("max({})") & on_ornaments(collection, replace(filters, letter=""), DETECTED_KIND)
    # Pages are read three times as fast in the order that they were entered in as block by block.
    joined = "impressions NOT INDEXED CROSS JOIN pages ON pages.id = page"
    select = Condition(
        f"""SELECT block, {_ORDERS[order]} AS weight
        FROM {joined if in_books or order is BlockOrder.BOOKS else "impressions"}
        WHERE {where.sql} GROUP BY block HAVING {having.sql}""",
        where.values + having.values,
    )
    numbers, total = _window(collection, select, "weight DESC, block", window)
    return Listing(listed_blocks(collection, numbers), total, window)


def listed_pages(collection: Collection, ids: list[int]) -> list[ListedPage]:
    impressions = read_impressions_on(collection, ids)
    select = f"SELECT {PAGE_COLUMNS} FROM pages JOIN books ON books.id = pages.book WHERE pages.id = ?"
    return [
        ListedPage(page, page_from(collection.execute(select, (page,)).fetchone()), impressions.get(page, []))
        for page in ids
    ]


def listed_blocks(collection: Collection, numbers: list[int]) -> list[ListedBlock]:
    said, wanted = said_of_blocks(collection, blocks=numbers), among("block", numbers)
    rows = collection.execute(
        f"""SELECT block, {DETECTED_KIND} AS kind, count(*) AS impressions, count(DISTINCT book) AS books,
        min(impressions.id) AS sample FROM {_ON_PAGES} WHERE {wanted.sql} GROUP BY block""",
        wanted.values,
    )
    blocks = {row["block"]: _listed_block(row, said.get(row["block"], {})) for row in rows}
    return [blocks[number] for number in numbers]


def _window(collection: Collection, select: Condition, order: str, window: Window) -> tuple[list[int], int]:
    """Return the first column of the rows in a window, and how many rows there are in all."""
    rows = collection.execute(
        f"""WITH found AS MATERIALIZED ({select.sql})
        SELECT *, (SELECT count(*) FROM found) AS total FROM found ORDER BY {order} LIMIT ? OFFSET ?""",
        (*select.values, window.limit, window.offset),
    ).fetchall()
    if rows:
        return [row[0] for row in rows], rows[0]["total"]
    return [], _count(collection, select)


def _count(collection: Collection, select: Condition) -> int:
    return collection.execute(f"SELECT count(*) FROM ({select.sql})", select.values).fetchone()[0]


def _listed_book(collection: Collection, book: int) -> ListedBook:
    row = collection.execute("SELECT * FROM books WHERE id = ?", (book,)).fetchone()
    count = "SELECT count(width), count(*) - count(width) FROM pages WHERE book = ?"
    pages, waiting = collection.execute(count, (book,)).fetchone()
    select = f"SELECT min(impressions.id), count(*) FROM {_ON_PAGES} WHERE book = ? GROUP BY block ORDER BY 1"
    blocks = collection.execute(select, (book,)).fetchall()
    samples = [first for first, _ in blocks[:SAMPLES]]
    return ListedBook(book_from(row), pages, waiting, sum(count for _, count in blocks), samples)


def _listed_block(row: Row, said: dict[Action, str]) -> ListedBlock:
    kind = block_kind(row["kind"], said)
    given = said.get(Action.NAME, ""), said.get(Action.LETTER, ""), Action.EXCLUDE in said
    return ListedBlock(row["block"], kind, *given, row["impressions"], row["books"], row["sample"])


def open_book(collection: Collection, name: str) -> OpenBook:
    name = book_name(collection, find_book(collection, name))
    (listed,) = list_books(collection, Filters(book=name), Window()).items
    return OpenBook(listed, read_scales(collection).get(name), len(decisions_lost_with(collection, name)))


def open_page(collection: Collection, number: int) -> OpenPage:
    page = read_page(collection, number)
    if number not in (ids := page_ids(collection, page.book)):
        raise UsageError(f"Page {page.label} of {page.book} has not been read yet. Finish adding it.")
    (listed,) = listed_pages(collection, [number])
    blocks = listed_blocks(collection, [impression.block for impression in listed.impressions])
    said = standing_on(collection, pages=[number], actions=(*ON_A_BOX, Action.LABEL))
    book = read_book(collection, page.book)
    return OpenPage(
        listed, book, ids.index(number) + 1, ids, {listed.number: listed for listed in blocks}, said
    )


def open_block(collection: Collection, cited: int) -> OpenBlock:
    block = read_block(collection, cited)
    said = standing_on(collection, blocks=[block.number])
    books = {name: read_book(collection, name) for name in block.books}
    return OpenBlock(block, books, [decision for decision in said if decision.action not in ON_A_BOX])
