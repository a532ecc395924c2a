"""The pages of a volume: which book each is in, at what scale, and taking a book out."""

from itertools import chain
from sqlite3 import Row

from oakgall.collection import Collection
from oakgall.collection.books import REMOVED, claim_name, find_book
from oakgall.collection.decisions import ON_A_BLOCK, Action, Decision, standing, standing_on
from oakgall.collection.impressions import withdraw_pages
from oakgall.errors import UsageError
from oakgall.paths import as_typed


def find_page(collection: Collection, book: str, page: str) -> int:
    pages = _pages_of(collection, book)
    return pages[_place(pages, book, page)]["id"]


def page_ids(collection: Collection, book: str) -> list[int]:
    """Return the pages that have been read, in the order in which `#1` and so on count them."""
    return [row["id"] for row in _pages_of(collection, book)]


def decisions_lost_with(collection: Collection, name: str) -> list[Decision]:
    """Return the decisions on its pages and ornaments, less any on a block that other books have too."""
    book = find_book(collection, name)
    pages = [page for (page,) in collection.execute("SELECT id FROM pages WHERE book = ?", (book,))]
    elsewhere = """SELECT 1 FROM impressions JOIN pages ON pages.id = page
        WHERE book != ? AND block = (SELECT block FROM impressions WHERE id = ?)"""
    return [
        decision
        for decision in standing_on(collection, pages=pages)
        if decision.action not in (Action.DESCRIBE, Action.DIVIDE, Action.NAME_BOOK)
        and not (
            decision.action in ON_A_BLOCK
            and collection.execute(elsewhere, (book, decision.subjects[0].impression)).fetchone()
        )
    ]


def remove_book(collection: Collection, name: str) -> None:
    """Take a book out. Its pages and its impressions' numbers are kept, as withdrawn."""
    book = find_book(collection, name)
    pages = collection.execute("SELECT id FROM pages WHERE book = ?", (book,))
    withdraw_pages(collection, [page for (page,) in pages])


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


def page_range(collection: Collection, book: str, first: str, last: str) -> list[int]:
    pages = _pages_of(collection, book)
    start, end = (_place(pages, book, page) for page in (first, last))
    if start > end:
        raise UsageError(f"In {book}, {first} comes after {last}. Give the first page first.")
    return [row["id"] for row in pages[start : end + 1]]


def volume_of(collection: Collection, page: int) -> int:
    return collection.execute("SELECT volume FROM pages WHERE id = ?", (page,)).fetchone()[0]


def receiver(collection: Collection, name: str, volume: int) -> int:
    """Return the book that pages of a volume are to go to: a new one, or another from the same volume."""
    select = "SELECT id FROM books WHERE name = ?"
    for (book,) in collection.execute(select, (as_typed(name),)).fetchall():
        elsewhere = "SELECT 1 FROM pages WHERE (book = ?1 OR (volume = ?1 AND book)) AND volume != ?2"
        if collection.execute(elsewhere, (book, volume)).fetchone():
            raise UsageError(f"{name} is a book from another volume. Choose a new name.")
        own = """SELECT 1 FROM pages WHERE volume = ?2 AND (?1 IN (book, volume, first_book)
            OR EXISTS (SELECT 1 FROM subjects WHERE page = pages.id AND subjects.book = ?1))"""
        if collection.execute(own, (book, volume)).fetchone():
            return book
    return claim_name(collection, name, "")


def settle_divisions(collection: Collection, volume: int) -> None:
    """Put each page of a volume in the book that the standing divisions give it."""
    rows = collection.execute(
        "SELECT id, book, coalesce(first_book, volume) FROM pages WHERE volume = ? ORDER BY position",
        (volume,),
    ).fetchall()
    places = {row["id"]: place for place, row in enumerate(rows)}
    books = [row[2] for row in rows]
    for division in standing_on(collection, pages=places, actions=[Action.DIVIDE]):
        first, last = division.subjects
        start, end = sorted(places[subject.page] for subject in (first, last))
        source = books[start]
        books[start : end + 1] = [last.book if book == source else book for book in books[start : end + 1]]
    moves = [
        (book, row["id"]) for row, book in zip(rows, books, strict=True) if row["book"] not in (None, book)
    ]
    collection.executemany("UPDATE pages SET book = ? WHERE id = ?", moves)
    for book in {book for book, _ in moves}:  # one that had no pages may have given its name up
        name, origin = collection.execute("SELECT name, origin FROM books WHERE id = ?", (book,)).fetchone()
        if name.endswith(given_up := f"{REMOVED} {book})"):
            claim_name(collection, name.removesuffix(given_up), origin, book)


def read_scales(collection: Collection) -> dict[str, float]:
    """Return the pixels per inch of each book that has a scale. Both parts of a divided book keep it."""
    scales: dict[int | None, float] = {}
    for decision in standing(collection, [Action.SCALE, Action.DIVIDE]):
        subject = decision.subjects[0]
        if decision.action is Action.DIVIDE:
            if subject.book in scales:
                scales.setdefault(decision.subjects[1].book, scales[subject.book])
            continue
        select = "SELECT book, volume, width, height FROM pages WHERE id = ?"
        for book, volume, *size in collection.execute(select, (subject.page,)):
            place = subject.place
            dpi = float(decision.value) * place.moved.enlargement(
                (place.width, place.height), (size[0], size[1])
            )
            scales[subject.book or book] = dpi
            if subject.book is None:  # format 1 kept no record of which came first, the scale or the division
                parts = collection.execute(
                    "SELECT DISTINCT first_book FROM pages WHERE volume = ?", (volume,)
                )
                scales = dict.fromkeys(chain([volume], *parts), dpi) | scales
    select = "SELECT name FROM books WHERE id = ? AND EXISTS (SELECT 1 FROM pages WHERE book = books.id)"
    return {name: dpi for book, dpi in scales.items() for (name,) in collection.execute(select, (book,))}
