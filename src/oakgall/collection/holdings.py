"""A collection's books and blocks, each read when it is first asked for."""

from collections import defaultdict
from sqlite3 import Connection

from oakgall.collection.catalogue import read_blocks
from oakgall.collection.pages import PAGE_COLUMNS, each_page, page_from
from oakgall.records.books import Page
from oakgall.records.ornaments import Block


class StoredHoldings:
    """It remembers what it has read, so it must not outlive the connection's snapshot."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._pages: dict[str, tuple[Page, ...]] = {}
        self._ornaments: dict[str, dict[Page, list[Block]]] = {}
        self._blocks: dict[int, Block] = {}

    def pages(self, book: str) -> tuple[Page, ...]:
        if book not in self._pages:
            self._pages[book] = tuple(each_page(self._connection, book))
        return self._pages[book]

    def ornaments(self, book: str) -> dict[Page, list[Block]]:
        if book not in self._ornaments:
            rows = self._connection.execute(
                f"""SELECT block, {PAGE_COLUMNS} FROM books JOIN pages ON book = books.id
                JOIN impressions ON page = pages.id WHERE name = ? ORDER BY position, block""",
                (book,),
            ).fetchall()
            self._read({row["block"] for row in rows})
            found = defaultdict(list)
            for row in rows:
                found[page_from(row)].append(self._blocks[row["block"]])
            self._ornaments[book] = dict(found)
        return self._ornaments[book]

    def block(self, number: int) -> Block:
        self._read({number})
        return self._blocks[number]

    def _read(self, numbers: set[int]) -> None:
        if missing := [number for number in numbers if number not in self._blocks]:
            self._blocks |= {one.number: one for one in read_blocks(self._connection, missing)}
