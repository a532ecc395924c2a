"""Which of a book's blocks count for nothing, and why."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, replace

from oakgall.collection.blocks import Block, NoEvidence
from oakgall.collection.impressions import Impression
from oakgall.ornaments.attribution.evidence import Holdings, is_bookplate, witnesses_of
from oakgall.ornaments.attribution.result import Ground, Imprint, SetAside, Witness
from oakgall.ornaments.attribution.trade import Trade
from oakgall.sources.imprints import Name


@dataclass(frozen=True, slots=True)
class Sieve:
    """The collection as the books in question see it: their own editions are no witnesses."""

    books: Container[str]
    editions: Container[str]  # the names of those books and of their other copies
    imprints: Mapping[str, Imprint]
    trade: Trade
    holdings: Holdings

    def in_the_book(self, block: Block) -> tuple[Impression, ...]:
        return tuple(impression for impression in block.impressions if impression.page.book in self.books)

    def in_shared_work(self, block: Block) -> bool:
        signed = witnesses_of(block, self.trade.signed)
        return any(self.trade.partners.brought(block, witness.imprint) for witness in signed)

    def void(self, block: Block) -> Ground | None:
        """Return why a block says nothing about any book's printer, if it does not."""
        if why := NoEvidence.of(block.kind, block.excluded):
            return {NoEvidence.EXCLUDED: Ground.EXCLUDED, NoEvidence.CAST: Ground.FLOWER}[why]
        seen = [
            Witness(replace(witness.imprint, printer=Name("")), witness.impression)
            if self._is_own(witness)
            else witness
            for witness in witnesses_of(block, self.imprints)
        ]
        return Ground.BOOKPLATE if is_bookplate(block, seen, self.holdings) else None

    def set_aside(self, block: Block) -> SetAside | None:
        """Return a block of the book with its ground, unless it is evidence or in no other book."""
        witnesses, ground = self._elsewhere(block), self.void(block)
        if not witnesses:
            copies = witnesses_of(block, self.imprints)
            witnesses = [witness for witness in copies if witness.imprint.book.name not in self.books]
            ground = ground or (Ground.OWN_EDITION if witnesses else None)
        elif not ground and not self.trade.witnesses(block):
            ground = Ground.UNSIGNED
        return SetAside(block, ground, self.in_the_book(block), tuple(witnesses)) if ground else None

    def copies(self, pairs: Iterable[tuple[int, int]]) -> list[SetAside]:
        """Return the book's blocks that are recut in other editions, from pairs of block numbers."""
        block = self.holdings.block
        found: dict[int, list[Witness]] = defaultdict(list)
        for own, other in sorted({pair for a, b in pairs if a != b for pair in ((a, b), (b, a))}):
            if self.in_the_book(block(own)):
                found[own] += self._elsewhere(block(other))
        return [
            SetAside(block(own), Ground.COPY, self.in_the_book(block(own)), tuple(witnesses))
            for own, witnesses in found.items()
            if witnesses
        ]

    def _elsewhere(self, block: Block) -> list[Witness]:
        return [witness for witness in witnesses_of(block, self.imprints) if not self._is_own(witness)]

    def _is_own(self, witness: Witness) -> bool:
        return witness.imprint.book.name in self.editions
