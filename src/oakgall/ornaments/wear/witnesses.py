"""Which impressions of a block can bear one another out."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from oakgall.geometry import Box
from oakgall.ornaments.sharing import edition_of
from oakgall.records.books import Book
from oakgall.records.imprints import Years
from oakgall.records.ornaments import Impression
from oakgall.records.wear import Edition, Mark

SAME_PLACE = 0.5  # overlap of two boxes on their pages, at which one worm may have gone through both


@dataclass(frozen=True, slots=True)
class Testimony:
    """What the editions say of one mark."""

    mark: Mark
    damaged: frozenset[Edition]
    whole: frozenset[Edition]
    confirmed: bool  # both the loss and the wood before it were seen twice, independently

    def crosses(self, other: "Testimony") -> bool:
        """Tell whether each mark is in an edition that lacks the other, so that neither came first."""
        return bool(self.damaged & other.whole and self.whole & other.damaged)

    def among(self, editions: frozenset[Edition]) -> "Testimony":
        return replace(self, damaged=self.damaged & editions, whole=self.whole & editions)


def editions_of(books: Iterable[Book], years: Mapping[str, Years | None]) -> dict[str, Edition]:
    """Return each book's edition, whose years take in those of all its books."""
    members = defaultdict(list)
    for book in books:
        members[edition_of(book)].append(book)
    editions: dict[str, Edition] = {}
    for own in members.values():
        spans = [span for book in own if (span := years[book.name])]
        first, last = [span.earliest or 0 for span in spans], [span.latest or 0 for span in spans]
        span = Years(min(first) or None, max(last) if all(last) else None) if spans else None
        editions |= dict.fromkeys((book.name for book in own), Edition(tuple(own), span))
    return editions


def hear(mark: Mark, impressions: Mapping[int, Impression], editions: Mapping[str, Edition]) -> Testimony:
    """Return a mark's testimony. An edition that shows it only in some impressions is on neither side."""
    sides = [[impressions[number] for number in sorted(side)] for side in (mark.damaged, mark.whole)]
    damaged, whole = (frozenset(editions[one.page.book] for one in side) for side in sides)
    both = damaged & whole
    if len(both) > 1:  # wood breaks once, so what comes and goes in two editions is ink
        return Testimony(mark, frozenset(), frozenset(), False)
    lost, printed = (
        _seen_twice([one for one in side if editions[one.page.book] not in both], editions) for side in sides
    )
    # A blot on one sheet makes all the others look damaged, but it does not neatly close a gap in the design.
    printed = printed or (mark.stark and mark.gap)
    return Testimony(mark, damaged - both, whole - both, lost and printed)


def apart(a: Impression, b: Impression) -> bool:
    """Tell whether no one crease or hole can have crossed two impressions in a book."""
    if a.page == b.page:
        return False
    here, there = (one.box.scaled(1000 / one.page.width, 1000 / one.page.height) for one in (a, b))
    overleaf = Box(1000 - there.right, there.y, there.width, there.height)
    return max(here.overlap(there), here.overlap(overleaf)) < SAME_PLACE


def _seen_twice(impressions: list[Impression], editions: Mapping[str, Edition]) -> bool:
    """Copies of an edition share their formes, and with them a day's ink, packing and dirt.

    A block stands only once in a forme, so two pages of one book are two formes.
    """
    if len({editions[one.page.book] for one in impressions}) > 1:
        return True
    first: dict[str, Impression] = {}
    return any(apart(first.setdefault(one.page.book, one), one) for one in impressions)
