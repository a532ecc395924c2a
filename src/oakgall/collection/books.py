"""Books: which one a set of scans belongs to, its catalogue data, and dividing and removing it."""

import json
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from functools import cache
from itertools import count
from sqlite3 import Row

from oakgall.collection import Collection
from oakgall.collection.decisions import ON_A_BLOCK, Action, Decision, standing, standing_on
from oakgall.collection.impressions import withdraw_pages
from oakgall.errors import UsageError, suggest
from oakgall.paths import as_typed
from oakgall.sources.books import Book, Scan
from oakgall.sources.imprints import Name, read_name

_COLUMNS = tuple(field.name for field in fields(Book) if field.name not in ("name", "other"))


def read_books(collection: Collection) -> list[Book]:
    """Return the books, less any volume whose pages have all gone to the works in it."""
    select = "SELECT * FROM books WHERE EXISTS (SELECT 1 FROM pages WHERE book = books.id) ORDER BY id"
    return [book_from(row) for row in collection.execute(select)]


def read_book(collection: Collection, name: str) -> Book:
    return book_from(collection.execute("SELECT * FROM books WHERE name = ?", (as_typed(name),)).fetchone())


def book_name(collection: Collection, book: int) -> str:
    return collection.execute("SELECT name FROM books WHERE id = ?", (book,)).fetchone()[0]


def book_by_content(collection: Collection, scans: Sequence[Scan]) -> int | None:
    """Return the book that these scans mostly are, wherever they now lie.

    A library's cover sheet or colour chart is in all of its books, so a few shared files prove nothing.
    """
    digests = {scan.digest for scan in scans}
    rows = collection.execute(
        """SELECT volume, count(DISTINCT digest) AS shared FROM pages
        WHERE digest IN (SELECT value FROM json_each(?)) GROUP BY volume ORDER BY 2 DESC, 1 LIMIT 1""",
        (json.dumps(sorted(digests)),),
    )
    for book, shared in rows.fetchall():
        (held,) = collection.execute(
            "SELECT count(DISTINCT digest) FROM pages WHERE volume = ?", (book,)
        ).fetchone()
        if shared == len(digests) or 2 * shared > held:
            return book
    return None


def books_from(collection: Collection, origin: str) -> list[int]:
    """Return the books that came from this folder, the latest first."""
    rows = collection.execute("SELECT id FROM books WHERE origin = ? ORDER BY id DESC", (origin,))
    return [book for (book,) in rows]


def create_book(collection: Collection, name: str, origin: str) -> int:
    """Enter a book under this name or, if another has it, under `name (2)`."""
    name = as_typed(name)
    for number in count(1):
        free = name if number == 1 else f"{name} ({number})"
        if not collection.execute("SELECT 1 FROM books WHERE name = ?", (free,)).fetchone():
            break
    insert = "INSERT INTO books (name, origin) VALUES (?, ?) RETURNING id"
    return collection.execute(insert, (free, origin)).fetchone()[0]


def move_book(collection: Collection, book: int, origin: str) -> None:
    collection.execute("UPDATE books SET origin = ? WHERE id = ?", (origin, book))


def describe_book(collection: Collection, entry: Book) -> bool:
    """Take over what a catalogue entry says, keeping what it leaves blank. Tell whether the book is here."""
    row = collection.execute("SELECT * FROM books WHERE name = ?", (as_typed(entry.name),)).fetchone()
    if row is None:
        return False
    _merge(collection, row["id"], entry, book_from(row))
    return True


def rewrite_book(collection: Collection, book: int, entry: Book) -> None:
    """Make a book's catalogue data just what the entry says, blanks included."""
    _merge(collection, book, entry, Book(entry.name))


def complete_book(collection: Collection, book: int, entry: Book) -> None:
    """Fill in what is still blank."""
    row = collection.execute("SELECT * FROM books WHERE id = ?", (book,)).fetchone()
    _merge(collection, book, book_from(row), entry)


def drop_empty_books(collection: Collection) -> None:
    collection.execute(
        "DELETE FROM books WHERE NOT EXISTS (SELECT 1 FROM pages WHERE book = books.id OR volume = books.id)"
    )


def book_from(row: Row) -> Book:
    return Book(row["name"], **{column: row[column] for column in _COLUMNS}, other=json.loads(row["other"]))


def _merge(collection: Collection, book: int, upper: Book, lower: Book) -> None:
    values = [getattr(upper, column) or getattr(lower, column) for column in _COLUMNS]
    other = json.dumps({**lower.other, **{key: text for key, text in upper.other.items() if text}})
    assignments = ", ".join(f"{column} = ?" for column in (*_COLUMNS, "other"))
    collection.execute(f"UPDATE books SET {assignments} WHERE id = ?", (*values, other, book))


def find_book(collection: Collection, name: str) -> int:
    select = "SELECT id FROM books WHERE name = ? AND EXISTS (SELECT 1 FROM pages WHERE book = books.id)"
    if row := collection.execute(select, (as_typed(name),)).fetchone():
        return row[0]
    names = (
        row[0] for row in collection.execute("SELECT name FROM books WHERE id IN (SELECT book FROM pages)")
    )
    advice = suggest(name, names) or "Take its name from the list of books."
    raise UsageError(f"The collection has no book called {name}. {advice}")


def find_page(collection: Collection, book: str, page: str) -> int:
    pages = _pages_of(collection, book)
    return pages[_place(pages, book, page)]["id"]


def page_ids(collection: Collection, book: str) -> list[int]:
    """Return the pages that have been read, in the order in which `#1` and so on count them."""
    return [row["id"] for row in _pages_of(collection, book)]


def divide_book(collection: Collection, book: str, first: str, last: str, name: str) -> int:
    """Give a range of a book's pages to a new book, or to another from the same volume. Return how many."""
    pages = _pages_of(collection, book)
    start, end = (_place(pages, book, page) for page in (first, last))
    if start > end:
        raise UsageError(f"In {book}, {first} comes after {last}. Give the first page first.")
    target = _receiver(collection, as_typed(name).strip(), pages[0]["volume"])
    moves = [(target, page["id"]) for page in pages[start : end + 1]]
    collection.executemany("UPDATE pages SET book = ? WHERE id = ?", moves)
    drop_empty_books(collection)
    return len(moves)


def decisions_lost_with(collection: Collection, name: str) -> list[Decision]:
    """Return the decisions about a book. Its word on a block that other books have too is not lost."""
    book = find_book(collection, name)
    pages = [page for (page,) in collection.execute("SELECT id FROM pages WHERE book = ?", (book,))]
    elsewhere = """SELECT 1 FROM impressions JOIN pages ON pages.id = page
        WHERE book != ? AND block = (SELECT block FROM impressions WHERE id = ?)"""
    return [
        decision
        for decision in standing_on(collection, pages=pages)
        if decision.action not in ON_A_BLOCK
        or not collection.execute(elsewhere, (book, decision.subjects[0].impression)).fetchone()
    ]


def remove_book(collection: Collection, name: str) -> set[str]:
    """Take a book out, and return its pages' sources. Its impressions' numbers are kept, as withdrawn."""
    book = find_book(collection, name)
    pages = dict(collection.execute("SELECT id, source FROM pages WHERE book = ?", (book,)).fetchall())
    withdraw_pages(collection, list(pages))
    drop_empty_books(collection)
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


def _pages_of(collection: Collection, book: str) -> list[Row]:
    select = "SELECT id, label, volume FROM pages WHERE book = ? AND width IS NOT NULL ORDER BY position"
    return collection.execute(select, (find_book(collection, book),)).fetchall()


def _receiver(collection: Collection, name: str, volume: int) -> int:
    if not name:
        raise UsageError("The new book needs a name.")
    collection.execute("INSERT OR IGNORE INTO books (name) VALUES (?)", (name,))
    (book,) = collection.execute("SELECT id FROM books WHERE name = ?", (name,)).fetchone()
    elsewhere = "SELECT 1 FROM pages WHERE ?1 IN (book, volume) AND volume != ?2"
    if collection.execute(elsewhere, (book, volume)).fetchone():
        raise UsageError(f"{name} is a book from another volume. Choose a new name.")
    return book


def read_scales(collection: Collection) -> dict[str, float]:
    """Return the pixels per inch of each book that has been given a scale, allowing for a new scan."""
    select = "SELECT name, height FROM books JOIN pages ON pages.book = books.id WHERE pages.id = ?"
    return {
        name: float(decision.value) * height / decision.subjects[0].place.height
        for decision in standing(collection, [Action.SCALE])
        for name, height in collection.execute(select, (decision.subjects[0].page,))
    }


def printer_namer(collection: Collection) -> Callable[[str], Name]:
    """Return the function that reads a catalogue's printer, with merged spellings given as one."""
    merged: dict[str, str] = {}
    for decision in standing(collection, [Action.PRINTER]):
        name = read_name(decision.value).text
        # Whatever either spelling stood for until now takes the name too, so no chain or ring can form.
        earlier = {read_name(spelling).text.casefold() for spelling in (decision.spelling, name)}
        joined = {merged.get(spelling, spelling).casefold() for spelling in earlier}
        merged = {key: name if text.casefold() in joined else text for key, text in merged.items()}
        merged |= dict.fromkeys(earlier, name)

    @cache
    def name_of(printer: str) -> Name:
        name = read_name(printer)
        return replace(name, text=merged.get(name.text.casefold(), name.text))

    return name_of
