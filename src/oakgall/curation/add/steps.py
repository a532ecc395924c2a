"""The steps of `add`, in order. Each takes up whatever the database shows to be waiting."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from oakgall.collection import Collection
from oakgall.collection.backup import back_up_changed_pages
from oakgall.collection.books import describe_book, drop_empty_books, read_books
from oakgall.collection.pages import has_changed_scans
from oakgall.curation.add import Added, AddRequest
from oakgall.curation.add.analyse import analyse_waiting_pages
from oakgall.curation.add.enter import count_pages, enter_books
from oakgall.curation.add.manifests import enter_web_books, read_web_books
from oakgall.curation.add.match import match_waiting_pictures
from oakgall.errors import Failure, InputError
from oakgall.parallel import Workers
from oakgall.paths import WEB_CACHE
from oakgall.progress import Progress
from oakgall.sources.books import Book, read_books_table
from oakgall.sources.folders import BookFiles, find_books
from oakgall.sources.iiif.manifests import names_manifest
from oakgall.sources.iiif.web import Web
from oakgall.sources.zones import WHOLE_IMAGE, Zoning, find_zones


@dataclass(frozen=True, slots=True)
class Zonings:
    zonings: dict[str, Zoning] = field(default_factory=dict)  # by source
    failures: tuple[Failure, ...] = ()
    without_zones: int = 0


def take_steps(request: AddRequest, workers: Workers, progress: Progress) -> Added:
    folder, named = request.folder, request.sources
    crops, zones, refresh = request.crops, request.zones, request.refresh
    if Collection(folder).exists:
        with Collection(
            folder
        ).open():  # one that cannot be used is refused before anything is fetched into it
            pass
    web = Web(folder / WEB_CACHE, request.pace, refresh)
    catalogue = read_books_table(Path(request.metadata)) if request.metadata else []
    manifests = [str(source) for source in named if names_manifest(source)]
    paths = [Path(source) for source in named if str(source) not in manifests]
    found = find_books(paths, partial(workers.local.attempt, count_pages))
    remote = read_web_books(manifests, web, request.first, progress)
    unread = (*found.failures, *remote.failures)
    if unread and not found.books and not remote.books and not Collection(folder).exists:
        raise InputError("\n".join(failure.cause for failure in unread))
    zoned = find_zonings(found.books, crops=crops, zones=zones)
    with Collection(folder).open(create=bool(named)) as collection, collection.sole_job() as hold_pictures:
        entered = enter_books(collection, found.books, zoned.zonings, workers.local, progress)
        entered.names.update(
            enter_web_books(collection, remote.books, WHOLE_IMAGE if crops else None, refresh)
        )
        if has_changed_scans(collection):
            back_up_changed_pages(collection)
        analysed = analyse_waiting_pages(collection, web, workers, progress)
        with collection.transaction():
            drop_empty_books(collection)
            unknown = _apply_catalogue(collection, catalogue, entered.names)
        hold_pictures()
        match_waiting_pictures(collection, workers, progress)
        held = {book.name for book in read_books(collection)}
    names = tuple(name for name in dict.fromkeys(entered.names.values()) if name in held)
    failures = (*unread, *zoned.failures, *entered.failures, *analysed.failures)
    without_zones = zoned.without_zones + (sum(len(book.scans) for book in remote.books) if zones else 0)
    return Added(
        names, analysed.pages, analysed.impressions, failures, unknown, without_zones, remote.without_image
    )


def _apply_catalogue(collection: Collection, catalogue: list[Book], names: dict[str, str]) -> tuple[str, ...]:
    """Describe the books, which a catalogue may know by their folders. Return its entries for no book."""
    return tuple(
        entry.name
        for entry in catalogue
        if not describe_book(collection, replace(entry, name=names.get(entry.name, entry.name)))
    )


def find_zonings(books: Sequence[BookFiles], *, crops: bool, zones: bool) -> Zonings:
    files = [file for book in books for file in book.files]
    if not zones:
        return Zonings({str(file): WHOLE_IMAGE for file in files} if crops else {})
    found = [find_zones(book.files) for book in books]
    zonings = {str(file): zoning for own, _ in found for file, zoning in own.items()}
    failures = dict.fromkeys(failure for _, own in found for failure in own)
    return Zonings(zonings, tuple(failures), len(files) - len(zonings))
