"""One window on the books, the pages or the blocks. Only what is in the window leaves the database."""

from dataclasses import replace
from sqlite3 import Connection, Row

from oakgall.collection.blocks import said_of_blocks
from oakgall.collection.books import book_from
from oakgall.collection.filters import HELD, Condition, among, on_books, on_names, on_ornaments
from oakgall.collection.impressions import read_impressions_on
from oakgall.collection.pages import PAGE_COLUMNS, page_from
from oakgall.records.browsing import BlockOrder, Filters, ListedBlock, ListedBook, ListedPage, Listing, Window
from oakgall.records.decisions import Action
from oakgall.records.ornaments import Kind

SAMPLES = 4  # pictures beside a book

_ON_PAGES = "impressions JOIN pages ON pages.id = page"
# As in `read_block`: the commonest among a block's impressions, and of equals the first.
_KIND_SEEN = """iif(min(kind) = max(kind), min(kind), (
    SELECT kind FROM impressions AS own WHERE own.block = impressions.block AND own.page IS NOT NULL
    GROUP BY kind ORDER BY count(*) DESC, min(id) LIMIT 1))"""
_ORDERS = {
    BlockOrder.NUMBER: "0",
    BlockOrder.IMPRESSIONS: "count(*)",
    BlockOrder.BOOKS: "count(DISTINCT book)",
}


def list_books(connection: Connection, filters: Filters, window: Window) -> Listing[ListedBook]:
    having = on_ornaments(connection, filters).inside(f"id IN (SELECT book FROM {_ON_PAGES} WHERE {{}})")
    where = Condition(HELD) & on_books(connection, filters, "id") & having
    select = where.inside("SELECT id, name FROM books WHERE {}")
    ids, total = _window(connection, select, "name COLLATE NOCASE, id", window)
    return Listing([_listed_book(connection, book) for book in ids], total, window)


def list_pages(connection: Connection, filters: Filters, window: Window) -> Listing[ListedPage]:
    having = on_ornaments(connection, filters).inside("+id IN (SELECT page FROM impressions WHERE {})")
    where = Condition("width IS NOT NULL") & on_books(connection, filters, "book") & having
    select = where.inside("SELECT id, book, position FROM pages WHERE {}")
    if having:
        ids, total = _window(connection, select, "book, position, id", window)
    else:  # the index gives this order, so the pages beyond the window need only be counted
        rows = connection.execute(
            f"{select.sql} ORDER BY book, position, id LIMIT ? OFFSET ?",
            (*select.values, window.limit, window.offset),
        )
        ids, total = [row[0] for row in rows], _count(connection, select)
    return Listing(listed_pages(connection, ids), total, window)


def list_blocks(
    connection: Connection, filters: Filters, window: Window, order: BlockOrder, after: int = 0
) -> Listing[ListedBlock]:
    """A block is listed if any of its impressions is in a book that passes, and is then counted whole."""
    in_books = on_books(connection, replace(filters, text=""), "book")
    where = (
        Condition("+page IS NOT NULL AND +block > ?", (after,))
        & on_names(connection, filters.text)
        & on_ornaments(connection, replace(filters, kind=None))
    )
    having = in_books.inside("max({})") & on_ornaments(connection, replace(filters, letter=""), _KIND_SEEN)
    # Pages are read three times as fast in the order that they were entered in as block by block.
    joined = "impressions NOT INDEXED CROSS JOIN pages ON pages.id = page"
    select = Condition(
        f"""SELECT block, {_ORDERS[order]} AS weight
        FROM {joined if in_books or order is BlockOrder.BOOKS else "impressions"}
        WHERE {where.sql} GROUP BY block HAVING {having.sql}""",
        where.values + having.values,
    )
    numbers, total = _window(connection, select, "weight DESC, block", window)
    return Listing(listed_blocks(connection, numbers), total, window)


def listed_pages(connection: Connection, ids: list[int]) -> list[ListedPage]:
    impressions = read_impressions_on(connection, ids)
    select = f"SELECT {PAGE_COLUMNS} FROM pages JOIN books ON books.id = pages.book WHERE pages.id = ?"
    return [
        ListedPage(page, page_from(connection.execute(select, (page,)).fetchone()), impressions.get(page, []))
        for page in ids
    ]


def listed_blocks(connection: Connection, numbers: list[int]) -> list[ListedBlock]:
    said, wanted = said_of_blocks(connection, blocks=numbers), among("block", numbers)
    rows = connection.execute(
        f"""SELECT block, {_KIND_SEEN} AS kind, count(*) AS impressions, count(DISTINCT book) AS books,
        min(impressions.id) AS sample FROM {_ON_PAGES} WHERE {wanted.sql} GROUP BY block""",
        wanted.values,
    )
    blocks = {row["block"]: _listed_block(row, said.get(row["block"], {})) for row in rows}
    return [blocks[number] for number in numbers]


def _window(connection: Connection, select: Condition, order: str, window: Window) -> tuple[list[int], int]:
    """Return the first column of the rows in a window, and how many rows there are in all."""
    rows = connection.execute(
        f"""WITH found AS MATERIALIZED ({select.sql})
        SELECT *, (SELECT count(*) FROM found) AS total FROM found ORDER BY {order} LIMIT ? OFFSET ?""",
        (*select.values, window.limit, window.offset),
    ).fetchall()
    if rows:
        return [row[0] for row in rows], rows[0]["total"]
    return [], _count(connection, select)


def _count(connection: Connection, select: Condition) -> int:
    return connection.execute(f"SELECT count(*) FROM ({select.sql})", select.values).fetchone()[0]


def _listed_book(connection: Connection, book: int) -> ListedBook:
    row = connection.execute("SELECT * FROM books WHERE id = ?", (book,)).fetchone()
    count = "SELECT count(width), count(*) - count(width) FROM pages WHERE book = ?"
    pages, waiting = connection.execute(count, (book,)).fetchone()
    select = f"SELECT min(impressions.id), count(*) FROM {_ON_PAGES} WHERE book = ? GROUP BY block ORDER BY 1"
    blocks = connection.execute(select, (book,)).fetchall()
    samples = [first for first, _ in blocks[:SAMPLES]]
    return ListedBook(book_from(row), pages, waiting, sum(count for _, count in blocks), samples)


def _listed_block(row: Row, said: dict[Action, str]) -> ListedBlock:
    kind = Kind(said.get(Action.KIND) or row["kind"])
    given = said.get(Action.NAME, ""), said.get(Action.LETTER, ""), Action.EXCLUDE in said
    return ListedBlock(row["block"], kind, *given, row["impressions"], row["books"], row["sample"])
