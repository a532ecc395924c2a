"""Books: their names, their catalogue data, and people's corrections to it."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import fields, replace
from functools import cache
from itertools import count
from sqlite3 import Row

from oakgall.collection import Collection
from oakgall.collection.decisions import Action, standing, standing_on
from oakgall.collection.settings import read_settings, separate_editions
from oakgall.errors import UsageError, suggest
from oakgall.paths import as_typed
from oakgall.sources.books import Book, edition_of
from oakgall.sources.imprints import Name, read_name

_COLUMNS = tuple(field.name for field in fields(Book) if field.name not in ("name", "other", "twin", "shop"))

_OTHER = "other: "  # sets a catalogue's own columns apart from those


REMOVED = " (removed"  # follows the name that a book has given up
_IN_USE = "EXISTS (SELECT 1 FROM pages WHERE book = books.id OR (volume = books.id AND book))"


def read_books(collection: Collection) -> list[Book]:
    """Return the books, less any volume whose pages have all gone to the works in it."""
    select = "SELECT * FROM books WHERE EXISTS (SELECT 1 FROM pages WHERE book = books.id) ORDER BY id"
    return _with_twins(collection, [book_from(row) for row in collection.execute(select)])


def _with_twins(collection: Collection, books: list[Book]) -> list[Book]:
    """Make one edition of those that share a setting of type, unless a person has ruled them apart."""
    if not (settings := read_settings(collection)):
        return books
    typed: dict[tuple[str, str], set[str]] = defaultdict(set)
    for book in books:
        typed[edition_of(book)].add(book.name)
    editions = {book.name: typed[edition_of(book)] for book in books}
    apart, linked = separate_editions(collection), set()
    for _, a, b in settings:
        joined = editions[a] | editions[b]
        if editions[a] is not editions[b] and not any(
            pair & editions[a] and pair & editions[b] for pair in apart
        ):
            editions |= dict.fromkeys(joined, joined)
            linked |= joined
    first = {id(editions[book.name]): book.name for book in reversed(books)}
    return [
        replace(book, twin=first[id(editions[book.name])]) if book.name in linked else book for book in books
    ]


def read_book(collection: Collection, name: str) -> Book:
    return book_from(collection.execute("SELECT * FROM books WHERE name = ?", (as_typed(name),)).fetchone())


def book_name(collection: Collection, book: int) -> str:
    return collection.execute("SELECT name FROM books WHERE id = ?", (book,)).fetchone()[0]


def books_from(collection: Collection, origin: str) -> list[int]:
    """Return the books that came from this folder, the latest first."""
    rows = collection.execute("SELECT id FROM books WHERE origin = ? ORDER BY id DESC", (origin,))
    return [book for (book,) in rows]


def names_from(collection: Collection, origin: str) -> list[str]:
    """Return the names of those that have not been removed."""
    return [name for volume in books_from(collection, origin) for name in names_in_volume(collection, volume)]


def names_in_volume(collection: Collection, volume: int) -> list[str]:
    select = "SELECT name FROM books WHERE id IN (SELECT book FROM pages WHERE volume = ?) ORDER BY id"
    return [name for (name,) in collection.execute(select, (volume,))]


def books_named(collection: Collection, name: str) -> list[int]:
    """Return the books that have this name, or had it until they were removed."""
    select = "SELECT id FROM books WHERE name = ?1 OR (name >= ?2 AND name < ?2 || '~') ORDER BY id DESC"
    return [book for (book,) in collection.execute(select, (as_typed(name), as_typed(name) + REMOVED))]


def numbered(name: str) -> Iterator[str]:
    """Yield a name, then `name (2)`, and so on."""
    return (name if number == 1 else f"{name} ({number})" for number in count(1))


def claim_name(collection: Collection, name: str, origin: str, book: int | None = None) -> int:
    """Enter a book, or bring a removed one back, under this name or, if another has it, under `name (2)`."""
    free = next(free for free in numbered(as_typed(name)) if _is_free(collection, free, book))
    return collection.execute(
        """INSERT INTO books (id, name, origin) VALUES (?1, ?2, ?3)
        ON CONFLICT (id) DO UPDATE SET name = ?2, origin = ?3 RETURNING id""",
        (book, free, origin),
    ).fetchone()[0]


def is_name_taken(collection: Collection, name: str) -> bool:
    return bool(collection.execute(f"SELECT 1 FROM books WHERE name = ? AND {_IN_USE}", (name,)).fetchone())


def _is_free(collection: Collection, name: str, claimant: int | None) -> bool:
    """A book with no pages gives its name up."""
    collection.execute(
        f"""UPDATE books SET name = printf('%s%s %d)', name, ?3, id)
        WHERE name = ?1 AND id IS NOT ?2 AND NOT {_IN_USE}""",
        (name, claimant, REMOVED),
    )
    return not collection.execute(
        "SELECT 1 FROM books WHERE name = ? AND id IS NOT ?", (name, claimant)
    ).fetchone()


def settle_name(collection: Collection, book: int) -> None:
    """Give a book the latest name that stands or, if all are undone, the one that it had before the first."""
    first = collection.execute(
        """SELECT json_extract(subjects.place, '$.book'), name, origin FROM subjects
        JOIN books ON books.id = book JOIN decisions ON decisions.id = decision
        WHERE book = ? AND action = ? ORDER BY decision""",
        (book, Action.NAME_BOOK),
    ).fetchone()
    if first is None:
        return
    before, present, origin = first
    said = standing_on(collection, books=[book], actions=[Action.NAME_BOOK])
    claim_name(collection, said[-1].value if said else before, origin, book)
    names = present, book_name(collection, book)
    collection.execute("UPDATE ink_captures SET book = ?2 WHERE book = ?1", names)
    collection.execute(
        """UPDATE kept_captures SET capture = json_set(capture, '$.book', ?2)
        WHERE json_extract(capture, '$.book') = ?1""",
        names,
    )


def move_book(collection: Collection, book: int, origin: str) -> None:
    collection.execute("UPDATE books SET origin = ? WHERE id = ?", (origin, book))


def list_book(collection: Collection, book: int, entry: Book, *, yielding: bool = False) -> list[str]:
    """Take over what a table or manifest says, less its blanks. If `yielding`, fill only what is blank.

    A person's corrections stand. Return a sentence on each one that differs from the entry.
    """
    listed, given = _listed(collection, book), _fields(entry, blanks=False)
    _settle(collection, book, {**given, **listed} if yielding else {**listed, **given})
    return _corrected_otherwise(collection, book, given)


def relist_book(collection: Collection, book: int, entry: Book) -> list[str]:
    """Do the same with an entry that replaces all that was listed, so that its blanks count too."""
    _settle(collection, book, given := _fields(entry, blanks=False))
    return _corrected_otherwise(collection, book, given)


def _corrected_otherwise(collection: Collection, book: int, given: dict[str, str]) -> list[str]:
    name, corrected = book_name(collection, book), _corrections(collection, book)
    return [
        f"The {field.removeprefix(_OTHER)} of {name} stays “{corrected[field]}”, as it was corrected, "
        f"where the table has “{text}”."
        for field, text in given.items()
        if corrected.get(field, text) != text
    ]


def corrections_to(book: Book, entry: Book) -> str:
    """Return, as a decision's value, the fields in which an entry differs from a book. Blanks count."""
    before, after = _fields(book, blanks=True), _fields(entry, blanks=True)
    changed = {
        field: after.get(field, "")
        for field in before | after
        if before.get(field, "") != after.get(field, "")
    }
    own = {field: text for field, text in changed.items() if not field.startswith(_OTHER)}
    other = {field.removeprefix(_OTHER): text for field, text in changed.items() if field not in own}
    return json.dumps(own | ({"other": other} if other else {}), ensure_ascii=False) if changed else ""


def corrected_fields(value: str) -> dict[str, str]:
    """Return what such a value says, or raise a ValueError."""
    try:
        own = dict(json.loads(value))
        fields = {_OTHER + field: text for field, text in own.pop("other", {}).items()} | own
    except (TypeError, AttributeError) as error:
        raise ValueError("it is no catalogue entry") from error
    if not (own.keys() <= set(_COLUMNS) and all(isinstance(text, str) for text in fields.values())):
        raise ValueError("it is no catalogue entry")
    return fields


def settle_catalogue(collection: Collection, book: int) -> None:
    """Bring a book's catalogue data into line with the corrections that stand."""
    _settle(collection, book, _listed(collection, book))


def _settle(collection: Collection, book: int, listed: dict[str, str]) -> None:
    corrected = _corrections(collection, book)
    now = listed | corrected
    other = {
        field.removeprefix(_OTHER): text for field, text in now.items() if field.startswith(_OTHER) and text
    }
    columns = ", ".join((*_COLUMNS, "other", "listed"))
    values = (
        *(now.get(column, "") for column in _COLUMNS),
        json.dumps(other),
        json.dumps(listed) if corrected else None,
    )
    collection.execute(
        f"UPDATE books SET ({columns}) = ({', '.join('?' * len(values))}) WHERE id = ?", (*values, book)
    )


def _listed(collection: Collection, book: int) -> dict[str, str]:
    row = collection.execute("SELECT * FROM books WHERE id = ?", (book,)).fetchone()
    return json.loads(row["listed"]) if row["listed"] else _fields(book_from(row), blanks=False)


def _corrections(collection: Collection, book: int) -> dict[str, str]:
    said = standing_on(collection, books=[book], actions=[Action.DESCRIBE])
    return {field: text for decision in said for field, text in corrected_fields(decision.value).items()}


def _fields(book: Book, *, blanks: bool) -> dict[str, str]:
    fields = {column: getattr(book, column) for column in _COLUMNS}
    fields |= {_OTHER + field: text for field, text in book.other.items()}
    return {field: text for field, text in fields.items() if text or blanks}


def book_from(row: Row) -> Book:
    return Book(row["name"], **{column: row[column] for column in _COLUMNS}, other=json.loads(row["other"]))


def book_called(collection: Collection, name: str) -> int | None:
    select = "SELECT id FROM books WHERE name = ? AND EXISTS (SELECT 1 FROM pages WHERE book = books.id)"
    row = collection.execute(select, (as_typed(name),)).fetchone()
    return row[0] if row else None


def find_book(collection: Collection, name: str) -> int:
    if book := book_called(collection, name):
        return book
    advice = (
        suggest(name, (book.name for book in read_books(collection)))
        or "Take its name from the list of books."
    )
    raise UsageError(f"The collection has no book called {name}. {advice}")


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
