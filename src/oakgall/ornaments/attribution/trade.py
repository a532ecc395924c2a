"""What the signed books of a collection show of its shops: their working years, and how stock passed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from oakgall.collection.blocks import Block
from oakgall.ornaments.attribution.evidence import (
    Holdings,
    Partners,
    blocks_in,
    by_printer,
    find_careers,
    is_bookplate,
    span_of,
    witnesses_of,
)
from oakgall.ornaments.attribution.result import Descent, Imprint, Witness
from oakgall.sources.books import edition_of


class Trade:
    """It looks only into the books of the shops that it is asked about, and remembers what it finds."""

    def __init__(self, imprints: Iterable[Imprint], holdings: Holdings) -> None:
        self.signed = {imprint.book.name: imprint for imprint in imprints if imprint.printer.text}
        self.partners = Partners(self.signed, holdings)
        self._holdings, self.careers = holdings, find_careers(self.signed.values())
        self._stocks: dict[str, list[tuple[Block, list[Witness]]]] = {}
        self._witnesses: dict[int, list[Witness]] = {}
        self._shares: dict[str, dict[str, float]] = {}

    def witnesses(self, block: Block) -> list[Witness]:
        """Return a block in one book of each signed edition, except where a partner brought it."""
        if block.number not in self._witnesses:
            editions: dict[tuple[str, str], Witness] = {}
            for witness in witnesses_of(block, self.signed):
                if not self.partners.brought(block, witness.imprint):
                    editions.setdefault(edition_of(witness.imprint.book), witness)
            self._witnesses[block.number] = list(editions.values())
        return self._witnesses[block.number]

    def other_users(self, shop: str) -> dict[str, float]:
        """Return each shop's share in the other uses of this one's blocks. With none known, they stay."""
        if shop not in self._shares:
            uses: dict[str, float] = defaultdict(float, {shop: 1})
            for _, witnesses in self._stock_of(shop):
                editions = Counter(witness.imprint.printer.text for witness in witnesses)
                for user, count in editions.items() if len(witnesses) > 1 else ():
                    uses[user] += editions[shop] * (count - (user == shop)) / (len(witnesses) - 1)
            self._shares[shop] = {user: count / sum(uses.values()) for user, count in uses.items()}
        return self._shares[shop]

    def descent(self, shops: Iterable[str]) -> list[Descent]:
        """Return whose blocks became these shops', and whose theirs became, in the order of time."""
        passed: dict[tuple[str, str], dict[int, tuple[int, int]]] = defaultdict(dict)
        for shop in shops:
            for block, witnesses in self._stock_of(shop):
                for giver, taker, years in _handings_on(witnesses):
                    if shop in (giver, taker):
                        passed[giver, taker][block.number] = years
        found = [
            Descent(
                *owners,
                tuple(sorted(blocks)),
                max(last for last, _ in blocks.values()),
                min(first for _, first in blocks.values()),
            )
            for owners, blocks in passed.items()
        ]
        return sorted(found, key=lambda step: (step.first_use, step.giver, step.taker))

    def _stock_of(self, shop: str) -> list[tuple[Block, list[Witness]]]:
        if shop not in self._stocks:
            books = (name for name, imprint in self.signed.items() if imprint.printer.text == shop)
            self._stocks[shop] = [
                (block, self.witnesses(block))
                for block in blocks_in(books, self._holdings)
                if block.is_evidence
                and len(block.books) > 1
                and not is_bookplate(block, witnesses_of(block, self.signed), self._holdings)
            ]
        return self._stocks[shop]


def _handings_on(witnesses: Iterable[Witness]) -> Iterator[tuple[str, str, tuple[int, int]]]:
    """Yield each owner of a block with the next, if that one's first use of it follows the other's last."""
    spans = {shop: span_of(witness.imprint for witness in own) for shop, own in by_printer(witnesses).items()}
    dated = sorted((span.earliest or 0, span.latest or 0, shop) for shop, span in spans.items() if span)
    for (_, last, giver), (first, _, taker) in pairwise(dated):
        if last < first:
            yield giver, taker, (last, first)
