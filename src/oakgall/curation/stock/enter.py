"""Take a stock into a collection. Its books are known by the digests of their pages."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC
from typing import TYPE_CHECKING

from oakgall.collection import Collection
from oakgall.collection.books import (
    book_name,
    books_from,
    books_named,
    claim_name,
    list_book,
    move_book,
    relist_book,
    settle_name,
)
from oakgall.collection.decisions import Action, struck_out
from oakgall.collection.grouping import regroup
from oakgall.collection.impressions import (
    SAME_BOX_OVERLAP,
    Crop,
    numbered_on,
    place_impression,
    withdraw_impressions,
    withdraw_pages,
)
from oakgall.collection.pages import PageEntry, enter_page, entries_of, note_read, order_pages, update_page
from oakgall.collection.pictures import Jpegs
from oakgall.collection.volumes import settle_divisions
from oakgall.curation.decide.exchange import take_in
from oakgall.progress import Progress, counted
from oakgall.reports.wording import count_of
from oakgall.sources.books import FROM_STOCK, STOCK_CREDIT, Scan
from oakgall.sources.zones import WHOLE_IMAGE

if TYPE_CHECKING:
    from oakgall.curation.stock.file import SharedBook, SharedPage, StockFile


@dataclass(slots=True)
class EnteredStock:
    books: list[str] = field(default_factory=list)
    pages: int = 0  # new or changed
    impressions: int = 0  # on those
    remarks: list[str] = field(default_factory=list)


def enter_stock(collection: Collection, file: StockFile, progress: Progress) -> EnteredStock:
    """A stock is a later version of one that has its title and some of its books."""
    stock, entered = file.stock, EnteredStock()
    # So that of two origins of one title, the later sorts last.
    origin = f"{FROM_STOCK}{stock.made_at.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%f} {stock.title}"
    volumes = _volumes_of(collection, stock.books)
    origins = {_origin_of(collection, volume) for volume in volumes if volume}
    versions = {
        held for held in origins if held.startswith(FROM_STOCK) and held.partition(" ")[2] == stock.title
    }
    if any(version > origin for version in versions):
        entered.remarks.append(f"A later version of the stock “{stock.title}” is here already, and stays.")
        return entered
    entry = _StockEntry(collection, file, origin, entered)
    for book, volume in counted(
        zip(stock.books, volumes, strict=True), len(volumes), "Taking in a stock", progress
    ):
        with collection.transaction():
            entry.enter_book(book, volume)
    with collection.transaction():
        for volume in (
            volume for version in versions - {origin} for volume in books_from(collection, version)
        ):
            if pages := [page.id for page in entries_of(collection, volume) if not page.is_withdrawn]:
                entered.remarks.append(
                    f"{book_name(collection, volume)} has left the stock, and is withdrawn."
                )
                withdraw_pages(collection, pages)
    _, left_out = take_in(collection, stock.decisions)
    entered.remarks += [
        f"The stock's decision {decision.number} ({decision.action}) was left out: {why}."
        for decision, why in left_out.items()
        if decision.action is not Action.UNDO  # of one that was never shared
    ]
    if entry.scanned:
        books = count_of(entry.scanned, "book")
        entered.remarks.append(
            f"The collection has scans of {books} of the stock, and keeps its own boxes there."
        )
    return entered


def _volumes_of(collection: Collection, books: Sequence[SharedBook]) -> list[int | None]:
    """Return for each book the volume that has most of its pages. One from a stock serves only once."""
    select = "SELECT DISTINCT volume FROM pages WHERE digest = ? AND frame = ?"
    volumes: list[int | None] = []
    taken: set[int] = set()
    for book in books:
        having = Counter(
            volume
            for page in book.pages
            for (volume,) in collection.execute(select, (page.digest, page.frame))
        )
        namesakes = books_named(collection, book.entry.name)
        fits = [
            (count, volume in namesakes, volume)
            for volume, count in having.items()
            if volume not in taken and (2 * count > len(book.pages) or volume in namesakes)
        ]
        volumes.append(best := max(fits)[-1] if fits else None)
        if best and _origin_of(collection, best).startswith(FROM_STOCK):
            taken.add(best)
    return volumes


def _origin_of(collection: Collection, volume: int) -> str:
    return collection.execute("SELECT origin FROM books WHERE id = ?", (volume,)).fetchone()[0]


class _StockEntry:
    """The entering of one stock's books. Its caller holds the transactions."""

    def __init__(self, collection: Collection, file: StockFile, origin: str, entered: EnteredStock) -> None:
        self._collection, self._file, self._origin, self._entered = collection, file, origin, entered
        self.scanned = 0

    def enter_book(self, book: SharedBook, volume: int | None) -> None:
        collection, stock = self._collection, self._file.stock
        held = entries_of(collection, volume) if volume else []
        if volume is None or all(page.is_withdrawn for page in held):
            volume = claim_name(collection, book.entry.name, self._origin, volume)
            settle_name(collection, volume)
        self._entered.books.append(book_name(collection, volume))
        if not (origin := _origin_of(collection, volume)).startswith(FROM_STOCK):
            self.scanned += 1
            if book.entry.name == book_name(collection, volume) or len(book.pages) == len(held):
                list_book(collection, volume, book.entry, yielding=True)
        elif origin <= self._origin:
            move_book(collection, volume, self._origin)
            credited = {STOCK_CREDIT: f"{stock.title}, shared by {stock.credit}", **book.entry.other}
            self._entered.remarks += relist_book(collection, volume, replace(book.entry, other=credited))
            order = [self._enter_page(volume, page, _take_page(held, page)) for page in book.pages]
            withdraw_pages(collection, [page.id for page in held if not page.is_withdrawn])
            order_pages(collection, [*order, *(page.id for page in held)])
            settle_divisions(collection, volume)

    def _enter_page(self, volume: int, page: SharedPage, held: PageEntry | None) -> int:
        collection, zoning = self._collection, WHOLE_IMAGE if page.is_crop else None
        scan = Scan(FROM_STOCK + self._file.stock.title, page.label, page.digest, 1)
        if held:
            update_page(collection, number := held.id, scan, page.frame, zoning)
        else:
            number = enter_page(collection, volume, scan, page.frame, zoning)
        if is_new := not (held and held.is_read):
            note_read(collection, number, page.width, page.height, page.method)
        if changed := self._enter_ornaments(number, page):
            regroup(collection, changed)
        if is_new or changed:
            self._entered.pages += 1
            self._entered.impressions += len(page.ornaments)
        return number

    def _enter_ornaments(self, number: int, page: SharedPage) -> list[int]:
        """Return the impressions that have come, gone or changed. One that was deleted here stays deleted."""
        collection, changed = self._collection, []
        earlier, struck = numbered_on(collection, number), struck_out(collection, number)
        for ornament in page.ornaments:
            crop = Crop(ornament.box, ornament.kind, self._file.picture(ornament.number))
            there = [old for old in earlier if old.box.overlap(crop.box) >= SAME_BOX_OVERLAP]
            if old := max(there, key=lambda old: (old.is_present, old.box.overlap(crop.box)), default=None):
                earlier.remove(old)
                if old.id in struck or Crop(old.box, old.kind, Jpegs(collection).get(old.id, b"")) == crop:
                    continue
            changed.append(place_impression(collection, old.id if old else None, number, crop))
        withdraw_impressions(collection, gone := [old.id for old in earlier if old.is_present])
        return changed + gone


def _take_page(held: list[PageEntry], page: SharedPage) -> PageEntry | None:
    """Return the entry of the same image, and take it off the list."""
    found = next((entry for entry in held if (entry.digest, entry.frame) == (page.digest, page.frame)), None)
    if found:
        held.remove(found)
    return found
