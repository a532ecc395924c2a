"""Fourth step of `add`: enter a book's pages, as new ones or as those that they were before."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from oakgall.collection import Collection
from oakgall.collection.books import book_name, claim_name, move_book, names_from, settle_name
from oakgall.collection.grouping import regroup
from oakgall.collection.impressions import PageAnalysis, numbered_on, place_impression, withdraw_pages
from oakgall.collection.pages import (
    PageEntry,
    enter_page,
    entries_of,
    note_read,
    order_pages,
    store_fingerprint,
    update_page,
)
from oakgall.collection.readings import note_finished, take_reading
from oakgall.collection.settings import store_page_picture
from oakgall.collection.volumes import settle_divisions
from oakgall.curation.add import Recognised
from oakgall.curation.add.analyse import Reader
from oakgall.curation.add.numbers import Rereading, renumber
from oakgall.curation.add.offers import OfferedBook, OfferedPage, place_of
from oakgall.curation.add.pairing import PairedPage
from oakgall.curation.add.recognise import KnownBook, is_in_place, recognise
from oakgall.geometry import UNMOVED
from oakgall.ornaments.detection.scans import cut_pictures
from oakgall.sources.books import Page
from oakgall.sources.folders import natural_key
from oakgall.sources.iiif.web import Web
from oakgall.vision.fingerprint import Fingerprint

PAGES_AT_ONCE = 100  # in one transaction, so that people can go on deciding
FINER = 1.2  # times as many pixels, for a second scan to take the place of one that is still there


@dataclass(frozen=True, slots=True)
class Entered:
    volume: int
    pages: int  # newly read
    impressions: int  # on those
    recognised: Recognised | None


def enter_book(collection: Collection, book: OfferedBook, reader: Reader) -> Entered | None:
    """Return None if it has no page that could be read."""
    book = replace(book, pages=tuple(page for page in book.pages if not reader.has_failed(page)))
    if not book.pages:
        return None
    known = recognise(collection, book)
    paired = [
        (_zoned(page, pair), pair)
        for place, page in enumerate(book.pages)
        for pair in [known.pairs.get(place) if known else None]
    ]
    reader.read_now(page for page, pair in paired if _needs_reading(page, pair))
    paired = [(page, pair) for page, pair in paired if not reader.has_failed(page)]
    if not paired:
        return None
    displaced = "" if known else next(iter(names_from(collection, book.origin)), "")
    entry = _BookEntry(collection, book, reader.web, known)
    for start in range(0, len(paired), PAGES_AT_ONCE):
        with collection.transaction():
            for page, pair in paired[start : start + PAGES_AT_ONCE]:
                entry.enter(page, pair)
            entry.regroup()
    with collection.transaction():
        entry.finish()
    told = Recognised(
        book_name(collection, entry.volume),
        book.name,
        **entry.tally,
        withdrawn_impressions=tuple(entry.withdrawn),
        displaces=displaced,
    )
    return Entered(entry.volume, entry.pages_read, entry.impressions, told if known or displaced else None)


def _zoned(page: OfferedPage, pair: PairedPage | None) -> OfferedPage:
    """Zones that were given once hold until others are given, or the page is scanned so that they miss."""
    if page.zoning or not (pair and pair.entry.zoning):
        return page
    return (
        replace(page, zoning=pair.entry.zoning)
        if pair.placement == UNMOVED or pair.entry.zoning.is_crop
        else page
    )


def _needs_reading(page: OfferedPage, pair: PairedPage | None) -> bool:
    if pair is None or pair.entry.is_withdrawn or not pair.entry.is_read:
        return True
    return (pair.entry.digest, pair.entry.frame, pair.entry.zoning) != (
        page.scan.digest,
        page.frame,
        page.zoning,
    )


class _BookEntry:
    """The entering of one book. Its caller holds the transactions."""

    def __init__(self, collection: Collection, book: OfferedBook, web: Web, known: KnownBook | None) -> None:
        self._collection, self._book, self._web, self._known = collection, book, web, known
        self._sources = {page.place[0]: page.scan.frames for page in book.pages}  # with their frames
        self._frames = {(page.place[0], page.frame) for page in book.pages}
        self._order: list[int] = []
        self._changed: list[int] = []  # impressions whose blocks are yet to be derived
        self._is_second_copy = False
        self._is_from_manifest = bool(known and any(entry.canvas for entry in known.held))
        self.volume = known.volume if known else 0
        self.tally: Counter[str] = Counter()
        self.withdrawn: list[int] = []
        self.pages_read = self.impressions = 0

    def enter(self, page: OfferedPage, pair: PairedPage | None) -> None:
        if not self._order:
            self._claim()
        seen = take_reading(self._collection, page.key)
        if pair:
            self._order.append(pair.entry.id)
            self.tally[self._enter_again(page, pair, seen)] += 1
            return
        assert seen
        self._order.append(
            number := enter_page(self._collection, self.volume, page.scan, page.frame, page.zoning)
        )
        for crop in seen.crops:
            place_impression(self._collection, None, number, crop)
        self._store(number, seen)
        self.tally["added"] += 1

    def regroup(self) -> None:
        regroup(self._collection, self._changed)
        self._changed.clear()

    def finish(self) -> None:
        """A page whose file is merely missing stays, since its disk or its folder may only be incomplete."""
        held, entered = self._known.held if self._known else [], set(self._order)
        if self._known:
            entered |= {pair.entry.id for pair in self._known.pairs.values()}
        overwritten = [entry.id for entry in held if entry.id not in entered and self._is_overwritten(entry)]
        self.withdrawn += withdraw_pages(self._collection, overwritten)
        self.tally["withdrawn"] = len(overwritten)
        if self._known and not (self._is_second_copy or self._book.into or self._is_from_manifest):
            move_book(self._collection, self.volume, self._book.origin)
        order_pages(self._collection, _with_the_rest(self._present_order(), [entry.id for entry in held]))
        if self._known:
            settle_divisions(self._collection, self.volume)
        note_finished(self._collection, self._book.origin)

    def _claim(self) -> None:
        name, origin = self._book.name, self._book.origin
        if self._known is None:
            self.volume = claim_name(self._collection, name, origin)
        elif all(entry.is_withdrawn for entry in self._known.held):
            claim_name(self._collection, name, origin, self.volume)
            settle_name(self._collection, self.volume)

    def _enter_again(self, page: OfferedPage, pair: PairedPage, seen: PageAnalysis | None) -> str:
        """Return what has become of the page, as a field of `Recognised`."""
        entry, collection = pair.entry, self._collection
        is_rezoned = page.zoning is not None and page.zoning != entry.zoning
        if not entry.is_withdrawn and entry.is_read and not is_rezoned and self._is_spare(page, entry, seen):
            self._is_second_copy = True
            return "unchanged"
        update_page(collection, entry.id, page.scan, page.frame, page.zoning)
        if not _needs_reading(page, pair):
            if seen:  # for its fingerprint and picture, which format 1 did not keep
                self._store_looks(entry.id, seen)
            return "unchanged" if entry.source == page.scan.source else "moved"
        assert seen
        scan = page.scan
        now = Page("", scan.label, scan.source, page.frame, seen.width, seen.height, scan.canvas)
        cut = partial(cut_pictures, now, self._web)
        self.withdrawn += renumber(collection, Rereading(pair, page.scan.digest, seen, is_rezoned, cut))
        self._changed += [numbered.id for numbered in numbered_on(collection, entry.id)]
        self._store(entry.id, seen)
        return "restored" if entry.is_withdrawn else "changed"

    def _is_spare(self, page: OfferedPage, entry: PageEntry, seen: PageAnalysis | None) -> bool:
        """Tell whether this is a second copy, and no finer, of a scan that is still in its place."""
        if self._book.into or place_of(entry.source, entry.canvas) in self._sources:
            return False
        if seen and entry.size and seen.width * seen.height > FINER * entry.size[0] * entry.size[1]:
            return False
        return not page.scan.canvas if entry.canvas else is_in_place(entry)

    def _is_overwritten(self, entry: PageEntry) -> bool:
        """Its source now has another page in its frame, or no such frame. An unreadable one stays."""
        source = place_of(entry.source, entry.canvas)
        if entry.is_withdrawn or source not in self._sources:
            return False
        return (source, entry.frame) in self._frames or entry.frame >= self._sources[source]

    def _store(self, page: int, seen: PageAnalysis) -> None:
        note_read(self._collection, page, seen.width, seen.height, seen.method)
        self._store_looks(page, seen)
        self.pages_read += 1
        self.impressions += len(seen.crops)

    def _store_looks(self, page: int, seen: PageAnalysis) -> None:
        store_fingerprint(self._collection, page, seen.fingerprint, Fingerprint(seen.fingerprint).hashes())
        store_page_picture(self._collection, page, seen.picture)

    def _present_order(self) -> list[int]:
        """A manifest gives the order of its pages, and files go by their names."""
        if self._known is None or self._book.entry or self._is_second_copy:
            return self._order
        if self._book.into and self._is_from_manifest:
            return list(dict.fromkeys([*(entry.id for entry in self._known.held), *self._order]))
        present = [entry for entry in entries_of(self._collection, self.volume) if not entry.is_withdrawn]
        present.sort(key=lambda entry: (natural_key(Path(Path(entry.source).name)), entry.frame))
        return [entry.id for entry in present]


def _with_the_rest(order: Sequence[int], before: Sequence[int]) -> list[int]:
    """Return the order with each page that it lacks put behind the one that it followed before."""
    following: dict[int | None, list[int]] = {None: []} | {page: [page] for page in order}
    leader = None
    for page in before:
        if page in following:
            leader = page
        else:
            following[leader].append(page)
    return [page for run in following.values() for page in run]
