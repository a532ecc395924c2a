"""The steps of `add`, in order. Each takes up whatever the database shows to be waiting."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from sqlite3 import Connection

from oakgall.collection import books
from oakgall.collection.database import connect, exists, transaction
from oakgall.collection.lock import sole_job
from oakgall.errors import InputError, UsageError
from oakgall.records.books import Book, Failure
from oakgall.records.marks import CROP
from oakgall.sources.catalogue import read_catalogue
from oakgall.sources.folders import find_books
from oakgall.sources.iiif import Web, names_manifest
from oakgall.workflows.add.analyse import analyse_waiting_pages
from oakgall.workflows.add.enter import enter_books
from oakgall.workflows.add.manifests import enter_web_books, read_web_books
from oakgall.workflows.add.mark import mark_files
from oakgall.workflows.add.match import match_waiting_pictures
from oakgall.workflows.paths import DEFAULT_COLLECTION, Location
from oakgall.workflows.progress import Progress, silent
from oakgall.workflows.sight import WEB_CACHE
from oakgall.workflows.workers import start_workers


@dataclass(frozen=True, slots=True)
class Added:
    """What one `add` did."""

    books: tuple[str, ...]  # the names under which the sources are in the collection
    pages: int  # newly read
    impressions: int  # found on those pages
    failures: tuple[Failure, ...]
    unknown_books: tuple[str, ...]  # in the catalogue, but not in the collection
    without_zones: int  # files that have no layout file, and whose ornaments were detected
    without_image: int  # canvases of IIIF manifests that are empty, and were passed over


def add(
    sources: Location | Iterable[Location],
    *,
    collection: Location = DEFAULT_COLLECTION,
    crops: bool = False,
    zones: bool = False,
    metadata: Location | None = None,
    pace: float | None = None,
    first: int | None = None,
    refresh: bool = False,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Added:
    """Read books, find their ornaments and group them into blocks. The collection is made if need be.

    A folder of images is a book, and a folder of such folders is several. With `crops`, each image is
    one ornament. With `zones`, ALTO or PAGE files beside the images say where the ornaments are.
    `metadata` is a table of catalogue data. A file that cannot be read is returned among the failures,
    and the rest is done.

    A IIIF manifest is a book too, and a IIIF collection is several: give its address as a string, or its
    file. `pace` is the number of requests a minute to each server, `first` is how many manifests to take
    from a collection, and `refresh` fetches manifests again that are in the cache.
    """
    folder, named = Path(collection), [sources] if isinstance(sources, str | PathLike) else list(sources)
    _check_request(bool(named or metadata), crops, zones, first)
    web = Web(folder / WEB_CACHE, pace, refresh)
    catalogue = read_catalogue(Path(metadata)) if metadata else []
    manifests = [str(one) for one in named if names_manifest(one)]
    found = find_books([Path(one) for one in named if str(one) not in manifests])
    remote = read_web_books(manifests, web, first, progress)
    unread = (*found.failures, *remote.failures)
    if unread and not found.books and not remote.books and not exists(folder):
        raise InputError("\n".join(failure.cause for failure in unread))
    marked = mark_files(found.books, crops=crops, zones=zones)
    with (
        connect(folder, create=bool(named)) as connection,
        sole_job(folder) as hold_pictures,
        start_workers(jobs) as workers,
    ):
        entered = enter_books(connection, found.books, marked.marks, workers, progress)
        entered.names.update(enter_web_books(connection, remote.books, CROP if crops else None, refresh))
        analysed = analyse_waiting_pages(connection, web, workers, progress)
        with transaction(connection):
            books.drop_empty_books(connection)
            unknown = _apply_catalogue(connection, catalogue, entered.names)
        hold_pictures()
        match_waiting_pictures(connection, folder, workers, progress)
        held = {book.name for book in books.read_books(connection)}
    names = tuple(name for name in dict.fromkeys(entered.names.values()) if name in held)
    failures = (*unread, *marked.failures, *entered.failures, *analysed.failures)
    unmarked = marked.unmarked + (sum(len(book.scans) for book in remote.books) if zones else 0)
    return Added(
        names, analysed.pages, analysed.impressions, failures, unknown, unmarked, remote.without_image
    )


def _check_request(anything: bool, crops: bool, zones: bool, first: int | None) -> None:
    if not anything:
        raise UsageError("There is nothing to add. Name a folder of scans, a manifest or a catalogue table.")
    if crops and zones:
        raise UsageError("A crop has no zones. Give --crops or --zones, not both.")
    if first is not None and first < 1:
        raise UsageError(f"--first is the number of books to take, so it cannot be {first}.")


def _apply_catalogue(connection: Connection, catalogue: list[Book], names: dict[str, str]) -> tuple[str, ...]:
    """Describe the books, which a catalogue may know by their folders. Return its entries for no book."""
    return tuple(
        entry.name
        for entry in catalogue
        if not books.describe_book(connection, replace(entry, name=names.get(entry.name, entry.name)))
    )
