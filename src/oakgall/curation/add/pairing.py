"""Which page of a book each offered page is: by its bytes, else by its look, else by its neighbours."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import PurePath
from typing import TypeVar

import cv2
import numpy as np

from oakgall.collection import Collection
from oakgall.collection.impressions import numbered_on
from oakgall.collection.pages import PageEntry
from oakgall.collection.pictures import Jpegs
from oakgall.collection.readings import find_reading
from oakgall.curation.add.offers import OfferedPage, place_of
from oakgall.geometry import UNMOVED, Affine
from oakgall.sources.iiif import Canvas
from oakgall.vision.fingerprint import (
    SAME_IMAGE,
    Fingerprint,
    as_they_lie,
    open_fingerprint,
    register_pages,
)
from oakgall.vision.matching.picture import Picture, strokes_of
from oakgall.vision.matching.verify import fine_correlation

Item = TypeVar("Item")

SAME_PRINTING = 0.96  # the fine correlation of two pictures, which other impressions of a block stay under
MIN_UNMOVED, UNMOVED_SIZE = 0.98, 100  # the same as they lie, at so many px, for a crop saved again
SAMPLE = 16  # pages that are tried first. If none is in the book, the rest are not registered
MAX_ORNAMENTS = 3  # of a page, that are looked for on another
LIKELIEST = 2  # pages that are tried for their gist


@dataclass(frozen=True, slots=True)
class PairedPage:
    """The page of the collection that an offered one is."""

    entry: PageEntry
    likeness: float  # 1 for the same bytes, and 0 if only its place among the others speaks for it
    placement: Affine = UNMOVED
    printing: float | None = None  # the best fine correlation of its ornaments, if it was scanned again


def spread(items: Sequence[Item], count: int = SAMPLE) -> Sequence[Item]:
    """Return about so many, from the first to the last."""
    return items[:: max(1, len(items) // count)]


class Pairing:
    """Offered pages and held ones are both known here by their places in their lists."""

    def __init__(
        self,
        collection: Collection,
        pages: Sequence[OfferedPage],
        look_of: Callable[[int], Fingerprint | None],
        held: Sequence[PageEntry],
        *,
        is_named: bool = True,
    ) -> None:
        """Unless the book `is_named`, or in its place, crops are not taken for ones that were cut again."""
        self._is_named = is_named
        self._collection, self._pages, self._held, self._look_of = collection, pages, held, look_of
        self.held_look = cache(lambda at: open_fingerprint(held[at].fingerprint))
        self.pairs: dict[int, PairedPage] = {}
        self.free = set(range(len(held)))
        self._partners: dict[int, int] = {}
        self._alike: dict[int, list[int]] = defaultdict(list)
        self._namesakes: dict[Hashable, list[int]] = defaultdict(list)
        self._pair_by_bytes()
        if self.free and self._unpaired():
            self._pair_by_look()

    def _pair_by_bytes(self) -> None:
        """Of identical files, one that is in its place goes first, and a withdrawn page last."""
        for in_place in (True, False):
            waiting = defaultdict(list)
            for at in sorted(self.free, key=lambda at: (self._held[at].is_withdrawn, at), reverse=True):
                entry = self._held[at]
                waiting[
                    entry.digest, entry.frame, place_of(entry.source, entry.canvas) if in_place else ""
                ].append(at)
            for offered in self._unpaired():
                page = self._pages[offered]
                if same := waiting[page.scan.digest, page.frame, page.place[0] if in_place else ""]:
                    self._pair(offered, at := same.pop(), PairedPage(self._held[at], 1))

    def _pair_by_look(self) -> None:
        for at, entry in enumerate(self._held):
            self._namesakes[_name(entry.source, entry.canvas, entry.frame)].append(at)
        saved_again, scanned_again = cache(self._saved_again), cache(self._scanned_again)
        self._sweep(self._unpaired(), saved_again)
        self._find_alike()
        self._sweep(self._unpaired(), saved_again)
        rest = self._unpaired()
        self._sweep(spread(rest), scanned_again)
        if (
            self._unpaired() != rest
            or len(self.pairs) >= min(len(rest), len(self.free))
            or len(self.free) < SAMPLE
        ):
            self._sweep(self._unpaired(), scanned_again)
            self._sweep(self._unpaired()[::-1], scanned_again)
        self._sweep(self._unpaired(), self._featureless)

    def _sweep(self, offered: Iterable[int], compare: Callable[[int, int], PairedPage | None]) -> None:
        for page in offered:
            fits = [(at, pair) for at in self._candidates(page) if (pair := compare(page, at))]
            if fits:
                self._pair(page, *max(fits, key=lambda fit: fit[1].likeness))

    def _candidates(self, offered: int) -> list[int]:
        """Return the free pages that lie beside its neighbours' partners, or have its name, place or gist."""
        page = self._pages[offered]
        beside = [
            self._partners[offered - side * gap] + side * skip
            for side, (gap, skip) in product((1, -1), ((1, 1), (2, 1), (2, 2), (1, 2)))
            if offered - side * gap in self._partners
        ]
        named = self._namesakes[_name(page.scan.source, page.scan.canvas, page.frame)]
        return [
            at for at in dict.fromkeys([*beside, *named, offered, *self._alike[offered]]) if at in self.free
        ]

    def _find_alike(self) -> None:
        offered = {page: look.gist for page in self._unpaired() if (look := self._look_of(page))}
        held = {at: look.gist for at in sorted(self.free) if (look := self.held_look(at))}
        fewer, more = (offered, held) if len(offered) <= len(held) else (held, offered)
        places, gists = list(more), np.array(list(more.values()))
        for one, gist in fewer.items():
            for other in (places[best] for best in np.argsort(gists @ gist)[-LIKELIEST:]):
                page, at = (one, other) if fewer is offered else (other, one)
                self._alike[page].append(at)

    def _saved_again(self, offered: int, at: int) -> PairedPage | None:
        before, now = self.held_look(at), self._look_of(offered)
        if not (before and now) or (likeness := as_they_lie(before, now).typical) < SAME_IMAGE:
            return None
        if not before.is_of_crop:
            return PairedPage(self._held[at], likeness)
        lies_alike = any(_edge_to_edge(*pair) >= MIN_UNMOVED for pair in self._picture_pairs(offered, at))
        return self._by_pictures(offered, at, SAME_IMAGE) if lies_alike else None

    def _scanned_again(self, offered: int, at: int) -> PairedPage | None:
        before, now = self.held_look(at), self._look_of(offered)
        if before is None or before.is_of_crop:
            return self._by_pictures(offered, at, SAME_PRINTING) if self._is_named or not before else None
        if now is None or not (likeness := register_pages(before, now)).is_one_page:
            return None
        placement = UNMOVED if likeness.placement.is_slight else likeness.placement
        return PairedPage(self._held[at], likeness.typical, placement, self._printing(offered, at))

    def _by_pictures(self, offered: int, at: int, least: float) -> PairedPage | None:
        """For a crop, whose thumbnail is like all those of its block, and a page that has no fingerprint."""
        fit = self._printing(offered, at) or 0
        return PairedPage(self._held[at], fit) if fit >= least else None

    def _printing(self, offered: int, at: int) -> float | None:
        return max(
            (
                1 if old == new else fine_correlation(Picture.decode(old), Picture.decode(new))
                for old, new in self._picture_pairs(offered, at)
            ),
            default=None,
        )

    def _picture_pairs(self, offered: int, at: int) -> Iterable[tuple[bytes, bytes]]:
        reading = find_reading(self._collection, self._pages[offered].key)
        new = [crop.picture for crop in reading.crops] if reading else []
        return product(self._pictures_on(self._held[at])[:MAX_ORNAMENTS], new)

    def _featureless(self, offered: int, at: int) -> PairedPage | None:
        before, now = self.held_look(at), self._look_of(offered)
        if before is None:
            return None if self._pictures_on(self._held[at]) else PairedPage(self._held[at], 0)
        return PairedPage(self._held[at], 0) if now and before.is_blank and now.is_blank else None

    def _pictures_on(self, entry: PageEntry) -> list[bytes]:
        jpegs = Jpegs(self._collection)
        return [
            jpeg for numbered in numbered_on(self._collection, entry.id) if (jpeg := jpegs.get(numbered.id))
        ]

    def _unpaired(self) -> list[int]:
        return [page for page in range(len(self._pages)) if page not in self.pairs]

    def _pair(self, offered: int, at: int, pair: PairedPage) -> None:
        self.pairs[offered], self._partners[offered] = pair, at
        self.free.remove(at)


def _name(source: str, canvas: Canvas | None, frame: int) -> Hashable:
    """A file that is converted keeps its stem."""
    place = place_of(source, canvas)
    return place if canvas else PurePath(place).stem, frame


def _edge_to_edge(old: bytes, new: bytes) -> float:
    """Return the correlation of two pictures' strokes as they lie, which is far cheaper than registering."""
    pictures = Picture.decode(old), Picture.decode(new)
    size = min(UNMOVED_SIZE, *(round(picture.size / 2) for picture in pictures))
    shape = pictures[0].at(size).shape[::-1]
    before, now = (cv2.resize(picture.grey, shape, interpolation=cv2.INTER_AREA) for picture in pictures)
    return float(cv2.matchTemplate(strokes_of(now), strokes_of(before), cv2.TM_CCORR_NORMED)[0, 0])
