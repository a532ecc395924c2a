"""First step of `add` for IIIF: read each manifest, and enter its canvases as pages of the right book."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from oakgall.collection import Collection
from oakgall.collection.books import (
    book_by_content,
    book_name,
    books_from,
    complete_book,
    create_book,
    describe_book,
)
from oakgall.collection.pages import PageEntry, enter_page, entries_of, order_pages, update_page
from oakgall.curation.add.enter import pair_up
from oakgall.errors import Failure
from oakgall.progress import Progress, counted
from oakgall.sources.books import Book, Scan
from oakgall.sources.iiif.manifests import book_of, find_manifests, scans_of
from oakgall.sources.iiif.web import Web
from oakgall.sources.zones import Zoning

TERMS = ("rights", "attribution")


@dataclass(frozen=True, slots=True)
class WebBook:
    source: str
    book: Book
    scans: tuple[Scan, ...]


@dataclass(slots=True)
class WebBooks:
    books: list[WebBook] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    without_image: int = 0  # canvases


def read_web_books(sources: Sequence[str], web: Web, first: int | None, progress: Progress) -> WebBooks:
    found = WebBooks()
    new_folders = [folder for folder in (web.folder, *web.folder.parents) if not folder.exists()]
    for source in counted(sources, len(sources), "Reading manifests", progress):
        for manifest in find_manifests(source, web, first):
            if isinstance(manifest, Failure):
                found.failures.append(manifest)
            elif scans := scans_of(manifest):
                found.books.append(WebBook(manifest.source, book_of(manifest), tuple(scans)))
                found.without_image += len(manifest.canvases) - len(scans)
            else:
                cause = f"{manifest.source} is a manifest with no images. If it should have some, refresh it."
                found.failures.append(Failure(manifest.source, cause))
    if sources and not found.books:
        _leave_no_trace(new_folders)
    return found


def enter_web_books(
    collection: Collection, found: Sequence[WebBook], zoning: Zoning | None, refresh: bool
) -> dict[str, str]:
    """Return the name of each manifest's book. The user's own catalogue data outranks the library's."""
    names = {}
    for web_book in found:
        with collection.transaction():
            number = _book_of(collection, web_book)
            _enter_pages(collection, number, web_book.scans, zoning)
            name = names[web_book.source] = book_name(collection, number)
            complete_book(collection, number, web_book.book)
            if refresh:
                terms = {key: web_book.book.other.get(key, "") for key in TERMS}
                describe_book(collection, Book(name, other=terms))
    return names


def _leave_no_trace(new_folders: Sequence[Path]) -> None:
    """Take away the cache that a mistyped address made, and the folders made for it, innermost first."""
    if len(new_folders) > 1:
        shutil.rmtree(new_folders[0], ignore_errors=True)
    for folder in new_folders[1:]:
        with suppress(OSError):
            folder.rmdir()


def _book_of(collection: Collection, found: WebBook) -> int:
    """Return the book that a manifest is: by its address, by its images, or a new one."""
    digests, canvases = {scan.digest for scan in found.scans}, set(map(_canvas_key, found.scans))
    # A file named manifest.json may since have been replaced by that of another book.
    for book in books_from(collection, found.source):
        if any(
            entry.digest in digests or _canvas_key(entry) in canvases
            for entry in entries_of(collection, book)
        ):
            return book
    known = book_by_content(collection, found.scans)
    return create_book(collection, found.book.name, found.source) if known is None else known


def _enter_pages(collection: Collection, book: int, scans: Sequence[Scan], zoning: Zoning | None) -> None:
    held = entries_of(collection, book)
    paired = pair_up(
        [(scan.digest, _canvas_key(scan)) for scan in scans],
        [(entry.digest, _canvas_key(entry)) for entry in held],
    )
    numbers = []
    for position, scan in enumerate(scans):
        if position in paired:
            update_page(collection, held[paired[position]], scan, zoning)
            numbers.append(held[paired[position]].id)
        else:
            numbers.append(enter_page(collection, book, scan, 0, zoning))
    if len(paired) < len(scans) or len(paired) == len(held):  # an extract leaves its book's order alone
        entries = {entry.id: entry for entry in entries_of(collection, book)}
        order_pages(collection, [*map(entries.pop, numbers), *entries.values()])


def _canvas_key(page: Scan | PageEntry) -> str:
    return f"{page.canvas.manifest} {page.canvas.id}" if page.canvas and page.canvas.id else page.source
