"""Pages. One that leaves its book is withdrawn and not deleted, so that it is known if it comes back."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from sqlite3 import Row
from typing import TypeVar

from oakgall.collection import Collection
from oakgall.errors import UsageError
from oakgall.paths import as_typed
from oakgall.sources.books import FROM_STOCK, Page, Scan
from oakgall.sources.iiif import Canvas
from oakgall.sources.zones import Zoning

Record = TypeVar("Record", Zoning, Canvas)

MAX_SHOWING = 8  # pages that are looked up by one image

PAGE_COLUMNS = """books.name, pages.label, pages.source, pages.frame, pages.width, pages.height, pages.canvas,
    pages.digest"""


@dataclass(frozen=True, slots=True)
class PageEntry:
    """A page as the collection holds it."""

    id: int
    source: str
    frame: int
    digest: str
    zoning: Zoning | None
    canvas: Canvas | None
    size: tuple[int, int] | None  # None if it was never read
    is_withdrawn: bool
    is_read: bool  # and has all its pictures
    fingerprint: bytes | None = field(repr=False)


def page_from(row: Row) -> Page:
    """Return the page in a row that ends with PAGE_COLUMNS."""
    book, label, source, frame, width, height, canvas, digest = row[-8:]
    return Page(book, label, source, frame, width, height, _from_json(canvas, Canvas), digest)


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
    return (
        row[0]
        for row in collection.execute("SELECT DISTINCT source FROM pages WHERE canvas IS NULL AND book")
    )


def count_pages(collection: Collection) -> dict[str, int]:
    """Return how many pages of each book have been read."""
    select = "SELECT name, (SELECT count(width) FROM pages WHERE book = books.id) FROM books"
    return dict(collection.execute(select).fetchall())


def detector_versions(collection: Collection) -> list[str]:
    rows = collection.execute(
        "SELECT DISTINCT analysed_by FROM pages WHERE analysed_by != '' AND book ORDER BY 1"
    )
    return [row[0] for row in rows]


def entries_of(collection: Collection, volume: int) -> list[PageEntry]:
    """Return a volume's pages in order, the withdrawn ones too."""
    return list(_entries(collection, "volume = ? ORDER BY position", volume))


def entries_in_files(collection: Collection) -> list[tuple[str, PageEntry]]:
    """Return the pages that are in a book and have a file here, each after its book's name."""
    books = collection.execute("SELECT id, name FROM books ORDER BY id").fetchall()
    in_files = "book = ? AND canvas IS NULL AND source NOT GLOB ? ORDER BY position"
    return [
        (name, entry)
        for book, name in books
        for entry in _entries(collection, in_files, book, f"{FROM_STOCK}*")
    ]


def fingerprint_of(collection: Collection, digest: str, frame: int) -> bytes | None:
    select = "SELECT jpeg FROM pages JOIN fingerprints USING (id) WHERE digest = ? AND frame = ?"
    row = collection.execute(select, (digest, frame)).fetchone()
    return row[0] if row else None


def is_known(collection: Collection, scan: Scan, frame: int, zoning: Zoning | None) -> bool:
    """Tell whether some book has this very image, so that its look is known without reading it."""
    select = """SELECT 1 FROM pages WHERE digest = ?1 AND frame = ?2 AND book AND (?3 IS NULL OR marks = ?3)
        AND analysed_by != '' AND (canvas NOT NULL OR id IN (SELECT id FROM fingerprints))"""
    return bool(collection.execute(select, (scan.digest, frame, as_json(zoning))).fetchone())


def store_fingerprint(collection: Collection, page: int, jpeg: bytes, hashes: Iterable[int]) -> None:
    """Earlier hashes stay, since they only suggest where to look."""
    collection.execute("REPLACE INTO fingerprints VALUES (?, ?)", (page, jpeg))
    collection.executemany(
        "INSERT OR IGNORE INTO page_hashes VALUES (?, ?)", [(band, page) for band in hashes]
    )


def unhashed_fingerprints(collection: Collection) -> list[tuple[int, bytes]]:
    return collection.execute(
        "SELECT id, jpeg FROM fingerprints WHERE id NOT IN (SELECT page FROM page_hashes)"
    ).fetchall()


def pages_showing(
    collection: Collection, digest: str, frame: int, hashes: Iterable[int]
) -> set[tuple[int, bytes | None]]:
    """Return the volume and fingerprint of the pages that may have an image: the latest, if they are many."""
    select = "SELECT volume, jpeg FROM pages LEFT JOIN fingerprints USING (id) WHERE digest = ? AND frame = ?"
    rows = collection.execute(f"{select} ORDER BY id DESC LIMIT ?", (digest, frame, MAX_SHOWING)).fetchall()
    select = """SELECT volume, jpeg FROM page_hashes JOIN pages ON pages.id = page
        JOIN fingerprints USING (id) WHERE hash = ? ORDER BY page DESC LIMIT ?"""
    for band in hashes:
        rows += collection.execute(select, (band, MAX_SHOWING)).fetchall()
    return {(volume, jpeg) for volume, jpeg in rows}


def enter_page(collection: Collection, volume: int, scan: Scan, frame: int, zoning: Zoning | None) -> int:
    insert = """INSERT INTO pages (source, frame, digest, marks, canvas, label, book, volume, position)
        VALUES (?, ?, ?, ?, ?, ?, ?7, ?7, 0) RETURNING id"""
    return collection.execute(insert, (*_columns(scan, frame, zoning), volume)).fetchone()[0]


def note_read(collection: Collection, page: int, width: int, height: int, method: str) -> None:
    collection.execute(
        "UPDATE pages SET width = ?, height = ?, analysed_by = ? WHERE id = ?", (width, height, method, page)
    )


def update_page(collection: Collection, page: int, scan: Scan, frame: int, zoning: Zoning | None) -> None:
    """Point a page at its file as it now is. One that was withdrawn comes back."""
    collection.execute(
        """UPDATE pages SET (source, frame, digest, marks, canvas, label) = (?1, ?2, ?3, ?4, ?5, ?6),
        book = coalesce(book, volume) WHERE id = ?7
        AND (book IS NULL
            OR (source, frame, digest, marks, canvas, label) IS NOT (?1, ?2, ?3, ?4, ?5, ?6))""",
        (*_columns(scan, frame, zoning), page),
    )


def order_pages(collection: Collection, pages: Sequence[int]) -> None:
    collection.executemany(
        "UPDATE pages SET position = ?1 WHERE id = ?2 AND position != ?1", enumerate(pages)
    )


def as_json(record: Zoning | Canvas | None) -> str | None:
    """A zoning is compared as text, which must stay as it was for those that have no span."""
    if not record:
        return None
    return json.dumps({name: value for name, value in asdict(record).items() if value or name != "span"})


def _from_json(stored: str | None, kind: type[Record]) -> Record | None:
    if not stored:
        return None
    import cattrs  # pages from plain files have nothing stored, and need not wait for it

    return cattrs.structure(json.loads(stored), kind)


def _columns(scan: Scan, frame: int, zoning: Zoning | None) -> tuple[object, ...]:
    label = scan.label if scan.frames == 1 else f"{scan.label} [{frame + 1}]"
    return scan.source, frame, scan.digest, as_json(zoning), as_json(scan.canvas), label


def _entries(collection: Collection, condition: str, *values: object) -> Iterator[PageEntry]:
    rows = collection.execute(
        f"""SELECT pages.*, jpeg, coalesce(analysed_by, '') != '' AND NOT EXISTS (
            SELECT 1 FROM impressions WHERE page = pages.id
            AND NOT EXISTS (SELECT 1 FROM pictures WHERE impression = impressions.id)
        ) AS is_read FROM pages LEFT JOIN fingerprints USING (id) WHERE {condition}""",
        values,
    )
    for row in rows:
        yield PageEntry(
            row["id"],
            row["source"],
            row["frame"],
            row["digest"],
            _from_json(row["marks"], Zoning),
            _from_json(row["canvas"], Canvas),
            (row["width"], row["height"]) if row["width"] else None,
            row["book"] is None,
            bool(row["is_read"]),
            row["jpeg"],
        )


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
