"""The steps of `add`, in order. Each takes up whatever the database shows to be waiting."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from sqlite3 import Connection

from oakgall.collection import books, pages
from oakgall.collection.backup import back_up_changed_pages
from oakgall.collection.database import connect, exists, transaction
from oakgall.collection.lock import sole_job
from oakgall.errors import InputError
from oakgall.records.books import Book
from oakgall.records.marks import CROP
from oakgall.sources.catalogue import read_catalogue
from oakgall.sources.folders import find_books
from oakgall.sources.iiif import Web, names_manifest
from oakgall.workflows.add.analyse import analyse_waiting_pages
from oakgall.workflows.add.enter import count_pages, enter_books
from oakgall.workflows.add.manifests import enter_web_books, read_web_books
from oakgall.workflows.add.mark import mark_files
from oakgall.workflows.add.match import match_waiting_pictures
from oakgall.workflows.add.request import Added, Request
from oakgall.workflows.pictures.sight import WEB_CACHE
from oakgall.workflows.progress import Progress
from oakgall.workflows.workers import Workers


def take_steps(request: Request, workers: Workers, progress: Progress) -> Added:
    folder, named = request.folder, request.sources
    crops, zones, refresh = request.crops, request.zones, request.refresh
    if exists(folder):
        with connect(folder):  # one that cannot be used is refused before anything is fetched into it
            pass
    web = Web(folder / WEB_CACHE, request.pace, refresh)
    catalogue = read_catalogue(Path(request.metadata)) if request.metadata else []
    manifests = [str(one) for one in named if names_manifest(one)]
    paths = [Path(one) for one in named if str(one) not in manifests]
    found = find_books(paths, partial(workers.local.attempt, count_pages))
    remote = read_web_books(manifests, web, request.first, progress)
    unread = (*found.failures, *remote.failures)
    if unread and not found.books and not remote.books and not exists(folder):
        raise InputError("\n".join(failure.cause for failure in unread))
    marked = mark_files(found.books, crops=crops, zones=zones)
    with connect(folder, create=bool(named)) as connection, sole_job(folder) as hold_pictures:
        entered = enter_books(connection, found.books, marked.marks, workers.local, progress)
        entered.names.update(enter_web_books(connection, remote.books, CROP if crops else None, refresh))
        if pages.has_changed_scans(connection):
            back_up_changed_pages(connection, folder)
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


def _apply_catalogue(connection: Connection, catalogue: list[Book], names: dict[str, str]) -> tuple[str, ...]:
    """Describe the books, which a catalogue may know by their folders. Return its entries for no book."""
    return tuple(
        entry.name
        for entry in catalogue
        if not books.describe_book(connection, replace(entry, name=names.get(entry.name, entry.name)))
    )
