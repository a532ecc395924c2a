"""Pages: entered when their files are first seen, and listed once their images have been read."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from sqlite3 import Row
from typing import TypeVar

from oakgall.collection import Collection
from oakgall.errors import UsageError
from oakgall.paths import as_typed
from oakgall.sources.books import Page, Scan
from oakgall.sources.iiif import Canvas
from oakgall.sources.zones import Zoning

Record = TypeVar("Record", Zoning, Canvas)

PAGE_COLUMNS = "books.name, pages.label, pages.source, pages.frame, pages.width, pages.height, pages.canvas"


@dataclass(frozen=True, slots=True)
class PageEntry:
    """A page as the collection holds it, read or not."""

    id: int
    source: str
    frame: int
    digest: str
    zoning: Zoning | None
    canvas: Canvas | None


def page_from(row: Row) -> Page:
    """Return the page in a row that ends with PAGE_COLUMNS."""
    book, label, source, frame, width, height, canvas = row[-7:]
    return Page(book, label, source, frame, width, height, _from_json(canvas, Canvas))


def each_page(collection: Collection, book: str | None = None) -> Iterator[Page]:
    """Yield the pages that have been read, in order: of all the books, or of one."""
    rows = collection.execute(
        f"""SELECT {PAGE_COLUMNS} FROM books CROSS JOIN pages ON books.id = pages.book
        WHERE pages.width IS NOT NULL {"" if book is None else "AND books.name = :book"}
        ORDER BY books.id, position""",
        {"book": book and as_typed(book)},
    )
    return map(page_from, rows)


def scan_files(collection: Collection) -> Iterator[str]:
    return (row[0] for row in collection.execute("SELECT DISTINCT source FROM pages WHERE canvas IS NULL"))


def count_pages(collection: Collection) -> dict[str, int]:
    """Return how many pages of each book have been read."""
    select = "SELECT name, (SELECT count(width) FROM pages WHERE book = books.id) FROM books"
    return dict(collection.execute(select).fetchall())


def detector_versions(collection: Collection) -> list[str]:
    rows = collection.execute("SELECT DISTINCT analysed_by FROM pages WHERE analysed_by != '' ORDER BY 1")
    return [row[0] for row in rows]


def entries_of(collection: Collection, volume: int) -> list[PageEntry]:
    return _entries(collection, "volume = ? ORDER BY position", volume)


def waiting_entries(collection: Collection) -> list[PageEntry]:
    return _entries(collection, "analysed_by IS NULL ORDER BY id")


def has_changed_scans(collection: Collection) -> bool:
    """Tell whether a page that was read before waits to be read again."""
    select = "SELECT 1 FROM pages WHERE analysed_by IS NULL AND width IS NOT NULL"
    return collection.execute(select).fetchone() is not None


def enter_page(collection: Collection, volume: int, scan: Scan, frame: int, zoning: Zoning | None) -> int:
    return collection.execute(
        """INSERT INTO pages (book, volume, position, label, source, frame, digest, marks, canvas)
        VALUES (?1, ?1, 0, ?2, ?3, ?4, ?5, ?6, ?7) RETURNING id""",
        (
            volume,
            _label(scan, frame),
            scan.source,
            frame,
            scan.digest,
            _as_json(zoning),
            _as_json(scan.canvas),
        ),
    ).fetchone()[0]


def update_page(collection: Collection, entry: PageEntry, scan: Scan, zoning: Zoning | None) -> None:
    """Point a page at its file as it now is. If that is another image, or other zones, it is read again.

    Zones that were given once hold until others are given.
    """
    zoning = zoning or entry.zoning
    changed = (entry.digest, entry.zoning) != (scan.digest, zoning)
    collection.execute(
        """UPDATE pages SET source = ?, label = ?, digest = ?, marks = ?, canvas = ?,
        analysed_by = iif(?, NULL, analysed_by) WHERE id = ?""",
        (
            scan.source,
            _label(scan, entry.frame),
            scan.digest,
            _as_json(zoning),
            _as_json(scan.canvas),
            changed,
            entry.id,
        ),
    )


def order_pages(collection: Collection, entries: Sequence[PageEntry]) -> None:
    places = [(position, entry.id) for position, entry in enumerate(entries)]
    collection.executemany("UPDATE pages SET position = ?1 WHERE id = ?2 AND position != ?1", places)


def forget_unread_page(collection: Collection, page: int) -> None:
    """Take back a page whose file proved unreadable. One that was read before keeps what was seen then."""
    collection.execute("DELETE FROM pages WHERE id = ? AND width IS NULL", (page,))
    collection.execute("UPDATE pages SET digest = '', analysed_by = '' WHERE id = ?", (page,))


def _as_json(record: Zoning | Canvas | None) -> str | None:
    return json.dumps(asdict(record)) if record else None


def _from_json(stored: str | None, kind: type[Record]) -> Record | None:
    if not stored:
        return None
    import cattrs  # pages from plain files have nothing stored, and need not wait for it

    return cattrs.structure(json.loads(stored), kind)


def _label(scan: Scan, frame: int) -> str:
    return scan.label if scan.frames == 1 else f"{scan.label} [{frame + 1}]"


def _entries(collection: Collection, condition: str, *values: object) -> list[PageEntry]:
    rows = collection.execute(f"SELECT * FROM pages WHERE {condition}", values)
    return [
        PageEntry(
            row["id"],
            row["source"],
            row["frame"],
            row["digest"],
            _from_json(row["marks"], Zoning),
            _from_json(row["canvas"], Canvas),
        )
        for row in rows
    ]


def read_page(collection: Collection, page: int) -> Page:
    select = f"SELECT {PAGE_COLUMNS} FROM pages JOIN books ON books.id = pages.book WHERE pages.id = ?"
    if (row := collection.execute(select, (page,)).fetchone()) is None:
        raise UsageError(f"The collection has no page {page}. Its book may have been removed.")
    return page_from(row)


def reset_label(collection: Collection, page: int, original: str) -> None:
    """Put back a page's own label. The schema then applies the latest standing one that a person gave."""
    collection.execute("UPDATE pages SET label = ? WHERE id = ?", (original, page))


def origin_of_page(collection: Collection, page: int) -> str:
    """Return where a page was added from. For a canvas that is its manifest, whatever that calls itself."""
    query = "SELECT origin FROM pages JOIN books ON books.id = pages.volume WHERE pages.id = ?"
    return str(collection.execute(query, (page,)).fetchone()[0])


def page_by_id(folder: Path, number: int) -> Page:
    with Collection(folder).open() as collection:
        page = read_page(collection, number)
    if not page.width:
        raise UsageError(f"Page {page.label} of {page.book} has not been read yet. Finish adding its book.")
    return page
