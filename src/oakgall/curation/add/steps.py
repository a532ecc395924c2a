"""The steps of `add`, in order. Each takes up whatever the database shows to be waiting."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from oakgall.collection import Collection
from oakgall.collection.backup import back_up_latest
from oakgall.collection.books import book_called, list_book, names_in_volume
from oakgall.collection.pages import entries_of, is_known
from oakgall.collection.readings import forget_readings, note_unfinished
from oakgall.collection.uploads import as_dropped, note_added, uploads_folder
from oakgall.collection.volumes import find_page, volume_of
from oakgall.curation.add import Added, AddRequest
from oakgall.curation.add.analyse import Reader
from oakgall.curation.add.collate import collate_waiting_pages
from oakgall.curation.add.copies import without_copies
from oakgall.curation.add.enter import Entered, enter_book
from oakgall.curation.add.manifests import read_web_books
from oakgall.curation.add.match import match_waiting_pictures
from oakgall.curation.add.offers import OfferedBook, count_pages, offer_files
from oakgall.curation.add.rejudge import judge_again
from oakgall.curation.restore import restore_lost_work
from oakgall.curation.stock.enter import enter_stock
from oakgall.errors import Failure, InputError, UsageError
from oakgall.parallel import Workers
from oakgall.paths import CACHE, STOCK_SUFFIX, WEB_CACHE, Location, absolute, as_typed
from oakgall.progress import Progress
from oakgall.reports.wording import count_of
from oakgall.sources.books import TERMS, Book, read_books_table
from oakgall.sources.folders import Found, find_books, passed_over
from oakgall.sources.iiif.manifests import names_manifest
from oakgall.sources.iiif.web import Web
from oakgall.sources.imprints import is_unread_date
from oakgall.sources.zones import WHOLE_IMAGE, Zoning
from oakgall.sources.zones.finding import find_zones

if TYPE_CHECKING:
    from oakgall.curation.stock.file import StockFile


@dataclass(frozen=True, slots=True)
class Zonings:
    zonings: dict[str, Zoning] = field(default_factory=dict)  # by source
    failures: tuple[Failure, ...] = ()
    without_zones: int = 0


def take_steps(request: AddRequest, workers: Workers, progress: Progress) -> Added:
    with ExitStack() as opened:
        stocks, refused = _open_stocks(filter(_is_stock, request.sources), opened)
        return _add(request, stocks, refused, workers, progress)


def _is_stock(source: Location) -> bool:
    return Path(source).suffix.lower() == STOCK_SUFFIX and not Path(source).is_dir()


def _open_stocks(sources: Iterable[Location], opened: ExitStack) -> tuple[list["StockFile"], list[Failure]]:
    stocks, refused = [], []
    for source in sources:
        from oakgall.curation.stock.file import open_stock  # scans need not wait for its validation library

        try:
            stocks.append(opened.enter_context(open_stock(Path(source))))
        except InputError as error:
            refused.append(Failure.of(str(source), error))
    return stocks, refused


def _add(
    request: AddRequest,
    stocks: Sequence["StockFile"],
    refused: Sequence[Failure],
    workers: Workers,
    progress: Progress,
) -> Added:
    collection, named = (
        Collection(request.folder),
        [source for source in request.sources if not _is_stock(source)],
    )
    joined = {}
    if (
        collection.exists or request.into
    ):  # one that cannot be used is refused before anything is fetched into it
        collection.check_writable()
        with collection.open():
            joined = _volumes_joined(collection, request.into)
    web = Web(request.folder / CACHE / WEB_CACHE, request.pace, request.refresh)
    catalogue = [entry for table in request.metadata for entry in read_books_table(Path(table))]
    manifests = [str(source) for source in named if names_manifest(source)]
    paths = [Path(source) for source in named if str(source) not in manifests]
    found = find_books(paths, partial(workers.local.attempt, count_pages))
    remote = read_web_books(manifests, web, request.first, WHOLE_IMAGE if request.crops else None, progress)
    unread = (*refused, *found.failures, *remote.failures)
    if unread and not found.books and not remote.books and not stocks and not collection.exists:
        raise InputError("\n".join(failure.cause for failure in unread))
    zoned = find_zonings(found, crops=request.crops, zones=request.zones)
    with collection.open(create=bool(request.sources)), collection.sole_job() as hold_pictures:
        restore_lost_work(collection, workers.local, progress)
        local, unidentified = offer_files(found.books, zoned.zonings, workers.local, progress)
        local = [_as_meant(book, request.folder, joined) for book in local]
        # Two crops of one block look alike, and are two impressions.
        local, copies = (local, []) if request.crops else without_copies(local, workers.local, progress)
        reader = Reader(collection, web, workers)
        entered = _enter_books(collection, [*local, *remote.books], reader, progress)
        shared = [enter_stock(collection, stock, progress) for stock in stocks]
        with collection.transaction():
            for book, entry in entered:
                _list_from_manifest(collection, book, entry.volume, request.refresh)
            unknown, differences = _apply_catalogue(collection, catalogue, entered)
            note_added(collection, paths)
            forget_readings(collection)
        back_up_latest(collection)
        hold_pictures()
        judge_again(collection, workers, progress)
        match_waiting_pictures(collection, workers, progress)
        collate_waiting_pages(collection, workers, progress)
        back_up_latest(collection)
        names = (name for _, entry in entered for name in names_in_volume(collection, entry.volume)[:1])
        return Added(
            tuple(dict.fromkeys([*names, *(name for stock in shared for name in stock.books)])),
            sum(entry.pages for _, entry in entered) + sum(stock.pages for stock in shared),
            sum(entry.impressions for _, entry in entered) + sum(stock.impressions for stock in shared),
            (*unread, *zoned.failures, *unidentified, *reader.failures()),
            tuple(unknown),
            zoned.without_zones + (sum(len(book.pages) for book in remote.books) if request.zones else 0),
            remote.without_image,
            tuple(entry.recognised for _, entry in entered if entry.recognised),
            (*(remark for stock in shared for remark in stock.remarks), *differences),
            (
                *found.remarks,
                *passed_over(copies, "where a better file has the same page"),
                *_small_copies(collection, entered),
            ),
        )


def _volumes_joined(collection: Collection, into: Mapping[Location, str]) -> dict[Path, int]:
    if refused := next((source for source in into if _is_stock(source) or names_manifest(source)), None):
        raise UsageError(f"Only scans can join a book, and {refused} is a manifest or a stock.")
    return {
        absolute(Path(source)): volume_of(collection, find_page(collection, book, "#1"))
        for source, book in into.items()
    }


def _as_meant(book: OfferedBook, folder: Path, joined: Mapping[Path, int]) -> OfferedBook:
    """Return it with the book that it is to join, and with its names as they were dropped."""
    first = Path(book.pages[0].scan.source)
    book = replace(
        book, into=next((joined[path] for path in (first, *first.parents) if path in joined), None)
    )
    if uploads_folder(folder) not in first.parents:
        return book
    pages = (replace(page, scan=replace(page.scan, label=as_dropped(page.scan.label))) for page in book.pages)
    return replace(book, name=as_dropped(book.name), pages=tuple(pages))


def _enter_books(
    collection: Collection, books: Sequence[OfferedBook], reader: Reader, progress: Progress
) -> list[tuple[OfferedBook, Entered]]:
    """Books are entered in their order, so that impressions get the same numbers on any number of cores."""
    unknown = [
        [page for page in book.pages if not is_known(collection, page.scan, page.frame, page.zoning)]
        for book in books
    ]
    with collection.transaction():
        note_unfinished(
            collection, {book.origin: book.name for book, pages in zip(books, unknown, strict=True) if pages}
        )
    read = (books[place] for place in reader.read(unknown, progress))
    return [(book, entry) for book in read if (entry := enter_book(collection, book, reader))]


def _small_copies(collection: Collection, entered: Sequence[tuple[OfferedBook, Entered]]) -> Iterator[str]:
    for book, entry in entered:
        pages = entries_of(collection, entry.volume) if book.entry and entry.pages else []
        small = [
            page.canvas.label
            for page in pages
            if page.canvas and page.size and page.canvas.is_small_copy(max(page.size))
        ]
        if small:
            yield (
                f"The library has only a small copy of {count_of(len(small), 'page')} of {book.name}, "
                f"such as “{small[0]}”. Ornaments may be missed there."
            )


def _list_from_manifest(collection: Collection, book: OfferedBook, volume: int, refresh: bool) -> None:
    """The user's own catalogue data outranks the library's, except for its terms of use."""
    if book.entry:
        list_book(collection, volume, book.entry, yielding=True)
        if refresh:
            list_book(
                collection,
                volume,
                Book(book.name, other={key: book.entry.other.get(key, "") for key in TERMS}),
            )


def _apply_catalogue(
    collection: Collection, catalogue: list[Book], entered: Sequence[tuple[OfferedBook, Entered]]
) -> tuple[list[str], list[str]]:
    """Describe the books, which a catalogue may know by their folders.

    Return its entries for no book, and where it differs from what people have corrected.
    """
    volumes = {as_typed(book.origin if book.entry else book.name): entry.volume for book, entry in entered}
    unknown, differences = [], []
    for entry in catalogue:
        if book := volumes.get(as_typed(entry.name)) or book_called(collection, entry.name):
            differences += list_book(collection, book, entry)
            if is_unread_date(entry.date):
                differences.append(
                    f"The date of {entry.name}, “{entry.date}”, gives no certain year, so the book counts "
                    "as undated. Add the year in brackets, as in [1532]."
                )
        else:
            unknown.append(entry.name)
    return unknown, differences


def find_zonings(found: Found, *, crops: bool, zones: bool) -> Zonings:
    files = [file for book in found.books for file in book.files]
    if not zones:
        return Zonings({str(file): WHOLE_IMAGE for file in files} if crops else {})
    marked, failures = find_zones(files, found.layouts)
    zonings = {str(file): zoning for file, zoning in marked.items()}
    return Zonings(zonings, tuple(failures), len(files) - len(zonings))
