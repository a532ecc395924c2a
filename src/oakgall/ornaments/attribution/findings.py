"""Gather a book's blocks into clues, rank the printers by them, and say what speaks for each."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from oakgall.collection.blocks import Block
from oakgall.ornaments.attribution import model
from oakgall.ornaments.attribution.evidence import (
    Holdings,
    blocks_in,
    by_printer,
    divide_between,
    gap_between,
    span_of,
)
from oakgall.ornaments.attribution.model import LIKELY, Vote
from oakgall.ornaments.attribution.result import (
    Attribution,
    Finding,
    Imprint,
    PrinterCandidate,
    SharedBlock,
    Stretch,
    Witness,
)
from oakgall.ornaments.attribution.sieve import Sieve
from oakgall.ornaments.attribution.trade import Trade
from oakgall.reports.wording import count_of
from oakgall.sources.books import Book, Page, edition_of
from oakgall.sources.imprints import Name, Years
from oakgall.vision.detection import Kind

VERSION = "votes-1"
SETTINGS = {"probability needed for likely": str(LIKELY)}
# The probability from which a shop is named that has none of the blocks, but others of their owner's.
WORTH_NAMING = 0.05
TRAVELLERS = {
    Kind.ILLUSTRATION: "pictures that are seen with a single text may have travelled with it",
    Kind.DEVICE: "a device that is seen with a single text may have been lent or inherited",
}
INFERRED = "a printer's name in brackets is only the cataloguer's inference"
PARTNERS = "a block in a book that seems shared with another shop may have been lent"


@dataclass(frozen=True, slots=True)
class Clue:
    """Blocks that say one thing between them, and one witness from each edition that has any."""

    blocks: Sequence[Block]
    witnesses: Sequence[Witness]
    caveats: tuple[str, ...]

    def votes(self) -> list[Vote]:
        """The cataloguer may have gone by these very blocks, and the argument would be a circle."""
        imprints = (witness.imprint for witness in self.witnesses)
        return [
            Vote(own.printer.text, own.years, own.printer.inferred or bool(self.caveats)) for own in imprints
        ]


class Attributor:
    """Judges books against a collection, which is studied once for all those that name no printer."""

    def __init__(self, imprints: Sequence[Imprint], holdings: Holdings) -> None:
        self._imprints, self._holdings = {imprint.book.name: imprint for imprint in imprints}, holdings
        self._trade = Trade(imprints, holdings)
        self._editions: dict[tuple[str, str], list[Imprint]] = defaultdict(list)
        for imprint in imprints:
            self._editions[edition_of(imprint.book)].append(imprint)

    def attribute(self, *books: str, copies: Iterable[tuple[int, int]] = ()) -> Attribution:
        """Return the printers of a book, or of several as one, whatever their own imprints say.

        `copies` are pairs of block numbers.
        """
        own = [self._imprints[book] for book in books]
        editions = {copy.book.name: copy for book in own for copy in self._editions[edition_of(book.book)]}
        trade = self._trade
        if editions.keys() & trade.signed.keys():
            trade = Trade(
                (other for name, other in trade.signed.items() if name not in editions), self._holdings
            )
        sieve = Sieve(set(books), editions, self._imprints, trade, self._holdings)
        imprint = own[0] if len(own) == 1 else _as_one(own)
        shared: list[Block] = []
        unshared: list[Block] = []
        set_aside, strangers = [], 0
        for block in blocks_in(books, self._holdings):
            if aside := sieve.set_aside(block):
                set_aside.append(aside)
            else:
                (shared if trade.witnesses(block) else unshared).append(block)
            strangers += block.kind not in TRAVELLERS and not sieve.void(block) and not trade.witnesses(block)
        pages = tuple(page for book in books for page in self._holdings.pages(book))
        case = _Case(sieve, trade, imprint.years, list(_clues(shared, sieve, trade)), strangers)
        candidates = case.candidates(pages if len(own) == 1 else ())
        return Attribution(
            imprint,
            pages,
            tuple(candidates),
            (*set_aside, *sieve.copies(copies)),
            tuple(unshared),
            VERSION,
            SETTINGS,
            tuple(trade.descent(candidate.printer for candidate in candidates)),
            tuple(copy for name, copy in editions.items() if name not in books),
        )


def _as_one(imprints: Sequence[Imprint]) -> Imprint:
    """A group has a date only if all its books have."""
    years = span_of(imprints) if all(imprint.years for imprint in imprints) else None
    return Imprint(Book(f"{imprints[0].book.name} and {len(imprints) - 1} more"), Name(""), years)


def _clues(blocks: Iterable[Block], sieve: Sieve, trade: Trade) -> Iterator[Clue]:
    """A book's pictures came and went together, and so did blocks that always stand on the same pages."""
    together: dict[Hashable, list[Block]] = defaultdict(list)
    for block in blocks:
        book = sieve.in_the_book(block)[0].page.book
        pages = frozenset(impression.page for impression in block.impressions)
        together[(block.kind, book) if block.kind in TRAVELLERS else pages].append(block)
    for group in together.values():
        seen = {
            edition_of(witness.imprint.book): witness for block in group for witness in trade.witnesses(block)
        }
        texts = {witness.imprint.book.title.casefold() or edition for edition, witness in seen.items()}
        caveats = [TRAVELLERS[group[0].kind]] if group[0].kind in TRAVELLERS and len(texts) == 1 else []
        caveats += [PARTNERS] * any(map(sieve.in_shared_work, group))
        yield Clue(group, list(seen.values()), tuple(caveats))


@dataclass(frozen=True, slots=True)
class _Case:
    sieve: Sieve
    trade: Trade
    years: Years | None
    clues: Sequence[Clue]
    strangers: int  # the initials, headpieces and tailpieces that no shop is known to have had

    def candidates(self, pages: Sequence[Page]) -> list[PrinterCandidate]:
        """Where shops keep to their own stretches of the pages, each is judged without the others' blocks."""
        shared = self._shared_blocks()
        firm = {shop: [block for block in blocks if not block.caveats] for shop, blocks in shared.items()}
        parts = divide_between(firm, pages)
        chances = self._probabilities(self.clues)
        for shop in parts:
            theirs = {
                block.number
                for other in parts.keys() - {shop}
                for part in parts[other]
                for block in part.blocks
            }
            chances[shop] = self._probabilities(
                [clue for clue in self.clues if clue.blocks[0].number not in theirs]
            ).get(shop, 0)
        ranked = sorted(chances, key=lambda shop: (-chances[shop], -len(shared.get(shop, ()))))
        return [
            self._candidate(shop, chances, shared.get(shop, []), parts.get(shop, ()))
            for shop in ranked
            if shop in shared or shop == ranked[0] or chances[shop] >= WORTH_NAMING
        ]

    def _probabilities(self, clues: Sequence[Clue]) -> dict[str, float]:
        votes = [clue.votes() for clue in clues]
        return model.probabilities(
            votes, self.strangers, self.years, self.trade.careers, self.trade.other_users
        )

    def _shared_blocks(self) -> dict[str, list[SharedBlock]]:
        shared = defaultdict(list)
        for clue in self.clues:
            worth: dict[str, float] = defaultdict(float)
            votes = clue.votes()
            for vote, share in zip(votes, model.worth_of(votes, self.years), strict=True):
                worth[vote.printer] += share / len(clue.blocks)
            for block in clue.blocks:
                for shop, witnesses in by_printer(self.trade.witnesses(block)).items():
                    witnesses.sort(key=self._distance)
                    inferred = all(witness.imprint.printer.inferred for witness in witnesses)
                    gap, caveats = (
                        gap_between(self.years, witnesses[0].imprint.years),
                        clue.caveats + (INFERRED,) * inferred,
                    )
                    own = self.sieve.in_the_book(block)
                    shared[shop].append(SharedBlock(block, own, tuple(witnesses), gap, worth[shop], caveats))
        return dict(shared)

    def _distance(self, witness: Witness) -> tuple[bool, int]:
        gap = gap_between(self.years, witness.imprint.years)
        return gap is None, gap or 0

    def _candidate(
        self,
        shop: str,
        chances: Mapping[str, float],
        blocks: list[SharedBlock],
        stretches: tuple[Stretch, ...],
    ) -> PrinterCandidate:
        blocks.sort(key=lambda shared: (bool(shared.caveats), -shared.weight, shared.block.number))
        firm = {shared.block.number for shared in blocks if not shared.caveats}
        independent = sum(any(block.number in firm for block in clue.blocks) for clue in self.clues)
        editions = {edition_of(witness.imprint.book) for shared in blocks for witness in shared.witnesses}
        reason = (
            f"{count_of(len(blocks), 'block')}, seen in {count_of(len(editions), 'edition')} of the shop's."
            if blocks
            else "None of these blocks is known from the shop, but it had others of their owner's."
        )
        finding = Finding.LIKELY if chances[shop] >= LIKELY else Finding.LEAD
        if finding is Finding.LEAD:
            reason += (
                f" Only a lead: {'; '.join(self._doubts(shop, chances, blocks)) or 'that is too little'}."
            )
        if stretches:
            pages = ", ".join(f"{stretch.first.label} to {stretch.last.label}" for stretch in stretches)
            reason += f" The book seems to be shared work, and this shop's blocks are on {pages}."
        return PrinterCandidate(shop, finding, reason, tuple(blocks), independent, stretches, chances[shop])

    def _doubts(
        self, shop: str, chances: Mapping[str, float], blocks: Sequence[SharedBlock]
    ) -> Iterator[str]:
        """Say in words what has lowered a probability. Nothing here decides it."""
        yield from dict.fromkeys(caveat for shared in blocks for caveat in shared.caveats)
        if rivals := [other for other in chances if other != shop and chances[other] >= WORTH_NAMING]:
            yield f"the blocks also point to {' and '.join(rivals)}"
        if self.years is None:
            yield "the book has no date, so it may be a later owner's"
        elif model.at_work(self.trade.careers[shop], self.years) < 1:
            yield "no dated book shows the shop at work then"
        if self.strangers:
            yield f"no shop is known to have had {self.strangers} of the book's ornaments"
