"""Third step of `add`: which book of the collection an offered one is. In doubt, it is none of them."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from statistics import median_low

from oakgall.collection import Collection
from oakgall.collection.books import books_from, books_named
from oakgall.collection.impressions import numbered_on
from oakgall.collection.pages import PageEntry, entries_of, fingerprint_of, pages_showing
from oakgall.collection.readings import fingerprint_read
from oakgall.curation.add.offers import OfferedBook, place_of
from oakgall.curation.add.pairing import PairedPage, Pairing, spread
from oakgall.files import is_present, present_digest
from oakgall.sources.zones import WHOLE_IMAGE
from oakgall.vision.fingerprint import SAME_COPY, SAME_IMAGE, Fingerprint, is_same_image, open_fingerprint

MAX_CANDIDATES = 4  # books that are compared only because some page may be theirs
MAX_COVER_SHEETS = 2  # with so much print that they pass for pages
SAME_INKING = 0.94  # the fine correlation of ornaments. In another copy of the page it reaches 0.89
FEW_PAGES = 3
MAX_HASHED = 4  # files that are read to see whether a book is still where it was


@dataclass(frozen=True, slots=True)
class KnownBook:
    volume: int
    held: list[PageEntry]
    pairs: dict[int, PairedPage]  # by the place of the offered page


@dataclass(frozen=True, slots=True)
class _Overlap:
    """What an offered book and a held one have in common. Only pages that identify a book are counted."""

    shared: int
    only_offered: int
    only_held: int
    is_ornamented: bool  # some shared page has an ornament, and so is no cover sheet

    def makes_one_book(self, *, same_place: bool, has_moved: bool) -> bool:
        """From its own place a book may grow or shrink by any amount. From another, most must be shared."""
        fewer, more = sorted((self.only_offered, self.only_held))
        if fewer and self.shared <= MAX_COVER_SHEETS and not self.is_ornamented:
            return False
        if same_place:
            return self.shared > fewer
        return self.shared > max(1, more) or (has_moved and self.shared > 1 and not self.only_held)


def recognise(collection: Collection, book: OfferedBook) -> KnownBook | None:
    @cache
    def look_of(place: int) -> Fingerprint | None:
        page = book.pages[place]
        return open_fingerprint(
            fingerprint_read(collection, page.key) or fingerprint_of(collection, page.scan.digest, page.frame)
        )

    if book.into:
        held = entries_of(collection, book.into)
        return KnownBook(book.into, held, Pairing(collection, book.pages, look_of, held).pairs)
    from_here = books_from(collection, book.origin)
    namesakes = books_named(collection, book.name)
    showing: Counter[int] = Counter()
    for place in spread(range(len(book.pages))):
        page, look = book.pages[place], look_of(place)
        alike = pages_showing(collection, page.scan.digest, page.frame, look.hashes() if look else ())
        showing.update({volume for volume, _ in alike})
    likeliest = [volume for volume, _ in showing.most_common(MAX_CANDIDATES)]
    best, best_rank = None, (-1, False)
    for volume in dict.fromkeys([*from_here[:MAX_CANDIDATES], *namesakes, *likeliest]):
        held = entries_of(collection, volume)
        comparison = _Comparison(
            collection, book, look_of, volume, held, is_named=volume in (*from_here, *namesakes)
        )
        rank = len(comparison.pairing.pairs), not all(entry.is_withdrawn for entry in held)
        if rank > best_rank and comparison.is_one_book(
            from_here=volume in from_here, same_name=volume in namesakes
        ):
            best, best_rank = KnownBook(volume, held, comparison.pairing.pairs), rank
            if rank == (len(book.pages), True):
                break
    return best


def is_in_place(entry: PageEntry) -> bool:
    """Tell whether a page's file is where it was, and as it was."""
    if entry.canvas:
        return False
    try:
        return present_digest(Path(entry.source)) == entry.digest
    except OSError:
        return False


class _Comparison:
    def __init__(
        self,
        collection: Collection,
        book: OfferedBook,
        look_of: Callable[[int], Fingerprint | None],
        volume: int,
        held: Sequence[PageEntry],
        *,
        is_named: bool,
    ) -> None:
        self._collection, self._book, self._look_of, self._volume, self._held = (
            collection,
            book,
            look_of,
            volume,
            held,
        )
        self.pairing = Pairing(collection, book.pages, look_of, held, is_named=is_named)
        is_removed = all(entry.is_withdrawn for entry in held)
        self._missed = [at for at in sorted(self.pairing.free) if is_removed or not held[at].is_withdrawn]

    def is_one_book(self, *, from_here: bool, same_name: bool) -> bool:
        pairs = self.pairing.pairs
        if from_here and self._is_continued():
            return True
        if not (likenesses := [pair.likeness for pair in pairs.values() if pair.likeness]):
            return False
        is_whole = len(pairs) == len(self._book.pages) and not self._missed
        if is_whole and min(likenesses) == 1 and len(likenesses) == len(pairs):
            return True
        shared = [pair for place, pair in pairs.items() if pair.likeness and self._tells(place)]
        has_moved = not any(entry.canvas or is_in_place(entry) for entry in spread(self._held, MAX_HASHED))
        by_look = shared or [pair for pair in pairs.values() if pair.likeness]
        if not _is_one_copy(by_look, is_beside=not (from_here or has_moved)):
            return False
        if is_whole and (shared or from_here):
            return True
        overlap = _Overlap(
            len(shared),
            sum(place not in pairs and self._tells(place) for place in range(len(self._book.pages))),
            sum(_is_telling(self.pairing.held_look(at)) for at in self._missed),
            any(numbered_on(self._collection, pair.entry.id) for pair in shared),
        )
        return overlap.makes_one_book(same_place=from_here or (same_name and has_moved), has_moved=has_moved)

    def _is_continued(self) -> bool:
        """Tell whether this adds to what its place had: nothing has changed, or the rest was not offered."""
        pairs = self.pairing.pairs.values()
        if pairs and not self._missed and all(pair.likeness == 1 for pair in pairs):
            return True
        offered = {page.place[0] for page in self._book.pages}
        beside = (
            entry
            for entry in map(self._held.__getitem__, self._missed)
            if not entry.is_withdrawn
            and place_of(entry.source, entry.canvas) not in offered
            and is_present(Path(entry.source))
        )
        return any(map(is_in_place, islice(beside, MAX_HASHED)))

    def _tells(self, place: int) -> bool:
        """An image that two other books have is a library's own sheet, however much is printed on it."""
        page, look = self._book.pages[place], self._look_of(place)
        if not _is_telling(look):
            return False
        hashes = look.hashes() if look and not look.is_of_crop else []
        alike = pages_showing(self._collection, page.scan.digest, page.frame, hashes)
        others = [(volume, stored) for volume, stored in alike if volume != self._volume]
        if len({volume for volume, _ in others}) < 2:
            return True
        return (
            len(
                {
                    volume
                    for volume, stored in others
                    if not (look and stored) or is_same_image(Fingerprint(stored), look)
                }
            )
            < 2
        )


def _is_one_copy(pairs: Sequence[PairedPage], *, is_beside: bool) -> bool:
    """Two copies of an edition differ in their inking, which ornaments show better than thumbnails do.

    Beside a book that is still in its place, another copy is likelier than a new scan, and more is asked.
    """
    printings = [pair.printing for pair in pairs if pair.printing is not None]
    if printings and median_low(printings) >= SAME_INKING and not is_beside:
        return True
    is_slender = len(pairs) < FEW_PAGES or any(pair.entry.zoning == WHOLE_IMAGE for pair in pairs)
    likenesses = [
        0 if pair.printing is not None and pair.printing < SAME_INKING else pair.likeness for pair in pairs
    ]
    return median_low(likenesses) >= (SAME_IMAGE if is_beside and is_slender else SAME_COPY)


def _is_telling(look: Fingerprint | None) -> bool:
    return look is None or look.is_telling
