"""Move pages between books, and take books out."""

from sqlite3 import Connection, Row

from oakgall.collection.books import drop_empty_books
from oakgall.collection.decisions import standing_on
from oakgall.collection.impressions import withdraw_pages
from oakgall.errors import UsageError, suggest
from oakgall.records.decisions import ON_A_BLOCK, Decision
from oakgall.sources.paths import as_typed


def find_book(connection: Connection, name: str) -> int:
    select = "SELECT id FROM books WHERE name = ? AND EXISTS (SELECT 1 FROM pages WHERE book = books.id)"
    if row := connection.execute(select, (as_typed(name),)).fetchone():
        return row[0]
    names = (
        row[0] for row in connection.execute("SELECT name FROM books WHERE id IN (SELECT book FROM pages)")
    )
    advice = suggest(name, names) or "Take its name from the list of books."
    raise UsageError(f"The collection has no book called {name}. {advice}")


def find_page(connection: Connection, book: str, page: str) -> int:
    pages = _pages_of(connection, book)
    return pages[_place(pages, book, page)]["id"]


def page_ids(connection: Connection, book: str) -> list[int]:
    """Return the pages that have been read, in the order in which `#1` and so on count them."""
    return [row["id"] for row in _pages_of(connection, book)]


def divide_book(connection: Connection, book: str, first: str, last: str, name: str) -> int:
    """Give a range of a book's pages to a new book, or to another from the same volume. Return how many."""
    pages = _pages_of(connection, book)
    start, end = (_place(pages, book, page) for page in (first, last))
    if start > end:
        raise UsageError(f"In {book}, {first} comes after {last}. Give the first page first.")
    target = _receiver(connection, as_typed(name).strip(), pages[0]["volume"])
    moves = [(target, page["id"]) for page in pages[start : end + 1]]
    connection.executemany("UPDATE pages SET book = ? WHERE id = ?", moves)
    drop_empty_books(connection)
    return len(moves)


def decisions_lost_with(connection: Connection, name: str) -> list[Decision]:
    """Return the decisions about a book. Its word on a block that other books have too is not lost."""
    book = find_book(connection, name)
    pages = [page for (page,) in connection.execute("SELECT id FROM pages WHERE book = ?", (book,))]
    elsewhere = """SELECT 1 FROM impressions JOIN pages ON pages.id = page
        WHERE book != ? AND block = (SELECT block FROM impressions WHERE id = ?)"""
    return [
        one
        for one in standing_on(connection, pages=pages)
        if one.action not in ON_A_BLOCK
        or not connection.execute(elsewhere, (book, one.subjects[0].impression)).fetchone()
    ]


def remove_book(connection: Connection, name: str) -> set[str]:
    """Take a book out, and return its pages' sources. Its impressions' numbers are kept, as withdrawn."""
    book = find_book(connection, name)
    pages = dict(connection.execute("SELECT id, source FROM pages WHERE book = ?", (book,)).fetchall())
    withdraw_pages(connection, list(pages))
    drop_empty_books(connection)
    return set(pages.values())


def _place(pages: list[Row], book: str, page: str) -> int:
    """Find a page by its label or, written as #12, by its place in the book."""
    places = [place for place, row in enumerate(pages) if as_typed(row["label"]) == as_typed(page)]
    if not places and page.startswith("#") and page[1:].isdecimal() and 1 <= int(page[1:]) <= len(pages):
        return int(page[1:]) - 1
    if len(places) != 1:
        raise UsageError(
            f"{book} has {len(places) or 'no'} pages labelled {page}. "
            f"Give a label from its list of pages, or a place from #1 to #{len(pages)}."
        )
    return places[0]


def _pages_of(connection: Connection, book: str) -> list[Row]:
    select = "SELECT id, label, volume FROM pages WHERE book = ? AND width IS NOT NULL ORDER BY position"
    return connection.execute(select, (find_book(connection, book),)).fetchall()


def _receiver(connection: Connection, name: str, volume: int) -> int:
    if not name:
        raise UsageError("The new book needs a name.")
    connection.execute("INSERT OR IGNORE INTO books (name) VALUES (?)", (name,))
    (book,) = connection.execute("SELECT id FROM books WHERE name = ?", (name,)).fetchone()
    elsewhere = "SELECT 1 FROM pages WHERE ?1 IN (book, volume) AND volume != ?2"
    if connection.execute(elsewhere, (book, volume)).fetchone():
        raise UsageError(f"{name} is a book from another volume. Choose a new name.")
    return book
