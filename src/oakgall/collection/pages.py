"""Pages: entered when their files are first seen, and listed once their images have been read."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from sqlite3 import Connection, Row
from typing import TypeVar

from oakgall.records.books import Page, Scan
from oakgall.records.iiif import Canvas
from oakgall.records.marks import Marks
from oakgall.sources.paths import as_typed

Record = TypeVar("Record", Marks, Canvas)

PAGE_COLUMNS = "books.name, pages.label, pages.source, pages.frame, pages.width, pages.height, pages.canvas"


@dataclass(frozen=True, slots=True)
class PageEntry:
    """A page as the collection holds it, read or not."""

    id: int
    source: str
    frame: int
    digest: str
    marks: Marks | None
    canvas: Canvas | None


def page_from(row: Row) -> Page:
    """Return the page in a row that ends with PAGE_COLUMNS."""
    book, label, source, frame, width, height, canvas = row[-7:]
    return Page(book, label, source, frame, width, height, _from_json(canvas, Canvas))


def each_page(connection: Connection, book: str | None = None) -> Iterator[Page]:
    """Yield the pages that have been read, in order: of all the books, or of one."""
    rows = connection.execute(
        f"""SELECT {PAGE_COLUMNS} FROM books CROSS JOIN pages ON books.id = pages.book
        WHERE pages.width IS NOT NULL {"" if book is None else "AND books.name = :book"}
        ORDER BY books.id, position""",
        {"book": book and as_typed(book)},
    )
    return map(page_from, rows)


def scan_files(connection: Connection) -> Iterator[str]:
    return (row[0] for row in connection.execute("SELECT DISTINCT source FROM pages WHERE canvas IS NULL"))


def count_pages(connection: Connection) -> dict[str, int]:
    """Return how many pages of each book have been read."""
    select = "SELECT name, (SELECT count(width) FROM pages WHERE book = books.id) FROM books"
    return dict(connection.execute(select).fetchall())


def detector_versions(connection: Connection) -> list[str]:
    rows = connection.execute("SELECT DISTINCT analysed_by FROM pages WHERE analysed_by != '' ORDER BY 1")
    return [row[0] for row in rows]


def entries_of(connection: Connection, volume: int) -> list[PageEntry]:
    return _entries(connection, "volume = ? ORDER BY position", volume)


def waiting_entries(connection: Connection) -> list[PageEntry]:
    return _entries(connection, "analysed_by IS NULL ORDER BY id")


def has_changed_scans(connection: Connection) -> bool:
    """Tell whether a page that was read before waits to be read again."""
    select = "SELECT 1 FROM pages WHERE analysed_by IS NULL AND width IS NOT NULL"
    return connection.execute(select).fetchone() is not None


def enter_page(connection: Connection, volume: int, scan: Scan, frame: int, marks: Marks | None) -> int:
    return connection.execute(
        """INSERT INTO pages (book, volume, position, label, source, frame, digest, marks, canvas)
        VALUES (?1, ?1, 0, ?2, ?3, ?4, ?5, ?6, ?7) RETURNING id""",
        (
            volume,
            _label(scan, frame),
            scan.source,
            frame,
            scan.digest,
            _as_json(marks),
            _as_json(scan.canvas),
        ),
    ).fetchone()[0]


def update_page(connection: Connection, entry: PageEntry, scan: Scan, marks: Marks | None) -> None:
    """Point a page at its file as it now is. If that is another image, or other marks, it is read again.

    Marks that were given once hold until others are given.
    """
    marks = marks or entry.marks
    changed = (entry.digest, entry.marks) != (scan.digest, marks)
    connection.execute(
        """UPDATE pages SET source = ?, label = ?, digest = ?, marks = ?, canvas = ?,
        analysed_by = iif(?, NULL, analysed_by) WHERE id = ?""",
        (
            scan.source,
            _label(scan, entry.frame),
            scan.digest,
            _as_json(marks),
            _as_json(scan.canvas),
            changed,
            entry.id,
        ),
    )


def order_pages(connection: Connection, entries: Sequence[PageEntry]) -> None:
    places = [(position, entry.id) for position, entry in enumerate(entries)]
    connection.executemany("UPDATE pages SET position = ?1 WHERE id = ?2 AND position != ?1", places)


def forget_unread_page(connection: Connection, page: int) -> None:
    """Take back a page whose file proved unreadable. One that was read before keeps what was seen then."""
    connection.execute("DELETE FROM pages WHERE id = ? AND width IS NULL", (page,))
    connection.execute("UPDATE pages SET digest = '', analysed_by = '' WHERE id = ?", (page,))


def _as_json(record: Marks | Canvas | None) -> str | None:
    return json.dumps(asdict(record)) if record else None


def _from_json(stored: str | None, kind: type[Record]) -> Record | None:
    if not stored:
        return None
    import cattrs  # pages from plain files have nothing stored, and need not wait for it

    return cattrs.structure(json.loads(stored), kind)


def _label(scan: Scan, frame: int) -> str:
    return scan.label if scan.frames == 1 else f"{scan.label} [{frame + 1}]"


def _entries(connection: Connection, condition: str, *values: object) -> list[PageEntry]:
    rows = connection.execute(f"SELECT * FROM pages WHERE {condition}", values)
    return [
        PageEntry(
            row["id"],
            row["source"],
            row["frame"],
            row["digest"],
            _from_json(row["marks"], Marks),
            _from_json(row["canvas"], Canvas),
        )
        for row in rows
    ]
