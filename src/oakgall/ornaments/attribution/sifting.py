"""Which of a book's blocks count for nothing, and why."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations

from oakgall.ornaments.attribution.bookplates import is_bookplate
from oakgall.ornaments.attribution.holdings import Holdings
from oakgall.ornaments.attribution.partners import Partners
from oakgall.ornaments.attribution.shops import by_printer, gap_between, span_of, witnesses_of
from oakgall.ornaments.sharing import edition_of
from oakgall.records.attribution import Ground, Imprint, SetAside, Witness
from oakgall.records.imprints import Name
from oakgall.records.ornaments import Block, Impression, Kind


class Sieve:
    """The collection as one book sees it: its own edition is no witness."""

    def __init__(self, book: Imprint, imprints: Sequence[Imprint], holdings: Holdings) -> None:
        self.book = book
        self.others = {
            one.book.name: one for one in imprints if edition_of(one.book) != edition_of(book.book)
        }
        self._own_edition = {
            one.book.name: replace(one, printer=Name(""))
            for one in imprints
            if one.book.name not in self.others
        }
        self.holdings = holdings
        self._partners = Partners(self.others, holdings)

    def in_the_book(self, block: Block) -> tuple[Impression, ...]:
        return tuple(one for one in block.impressions if one.page.book == self.book.book.name)

    def witnesses(self, block: Block) -> list[Witness]:
        """Return the block in other editions, but not where it is a partner's in a shared book."""
        return [
            one for one in witnesses_of(block, self.others) if not self._partners.brought(block, one.imprint)
        ]

    def in_shared_work(self, block: Block) -> bool:
        return any(self._partners.brought(block, one.imprint) for one in witnesses_of(block, self.others))

    def void(self, block: Block) -> Ground | None:
        """Return why a block says nothing about any book's printer, if it does not."""
        if block.excluded:
            return Ground.EXCLUDED
        if block.kind is Kind.FLEURON:
            return Ground.FLOWER
        seen = witnesses_of(block, self._own_edition) + witnesses_of(block, self.others)
        if is_bookplate(block, seen, self.holdings):
            return Ground.BOOKPLATE
        shops = by_printer(self.witnesses(block)).values()
        spans = [span_of(one.imprint for one in witnesses) for witnesses in shops]
        return Ground.TWO_SHOPS if any(gap_between(a, b) == 0 for a, b in combinations(spans, 2)) else None

    def set_aside(self, block: Block) -> SetAside | None:
        """Return a block of the book with its ground, unless it is evidence or in no other book."""
        witnesses, ground = self.witnesses(block), self.void(block)
        if not witnesses:
            witnesses = [one for one in witnesses_of(block, self._own_edition) if not self._is_own(one)]
            ground = ground or (Ground.OWN_EDITION if witnesses else None)
        elif not by_printer(witnesses):
            ground = ground or Ground.UNSIGNED
        return SetAside(block, ground, self.in_the_book(block), tuple(witnesses)) if ground else None

    def copies(self, pairs: Iterable[tuple[int, int]]) -> list[SetAside]:
        """Return the book's blocks that are recut in other editions, from pairs of block numbers."""
        block = self.holdings.block
        found: dict[int, list[Witness]] = defaultdict(list)
        for own, other in sorted({pair for a, b in pairs if a != b for pair in ((a, b), (b, a))}):
            if self.in_the_book(block(own)):
                found[own] += self.witnesses(block(other))
        return [
            SetAside(block(own), Ground.COPY, self.in_the_book(block(own)), tuple(witnesses))
            for own, witnesses in found.items()
            if witnesses
        ]

    def _is_own(self, witness: Witness) -> bool:
        return witness.imprint.book.name == self.book.book.name
