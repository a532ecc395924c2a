"""One printer's editions and blocks, with their states, other owners and unsigned books."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from oakgall.collection import Collection
from oakgall.collection.blocks import Block
from oakgall.collection.impressions import Impression
from oakgall.collection.volumes import read_scales
from oakgall.ornaments.attribution.attribute import StoredHoldings, find_printer
from oakgall.ornaments.attribution.evidence import (
    Holdings,
    blocks_in,
    by_printer,
    is_bookplate,
    span_of,
    witnesses_of,
)
from oakgall.ornaments.attribution.findings import Attributor
from oakgall.ornaments.attribution.result import Descent, Imprint, PrinterCandidate
from oakgall.ornaments.attribution.trade import Trade
from oakgall.ornaments.wear.examine import Examiner
from oakgall.ornaments.wear.result import Wear
from oakgall.parallel import Workers
from oakgall.sources.books import edition_of
from oakgall.sources.imprints import Years
from oakgall.vision.damage.marks import Mark
from oakgall.vision.detection import Kind


@dataclass(frozen=True, slots=True)
class StockEdition:
    number: int  # from 1, in order of date
    copies: tuple[Imprint, ...]

    @property
    def imprint(self) -> Imprint:
        return self.copies[0]

    @property
    def inferred(self) -> bool:
        """No copy names the printer itself."""
        return all(copy.printer.inferred for copy in self.copies)


@dataclass(frozen=True, slots=True)
class Use:
    edition: StockEdition
    impressions: tuple[Impression, ...]


@dataclass(frozen=True, slots=True)
class BlockState:
    """The printer's uses of a block between one lasting loss and the next."""

    uses: tuple[Use, ...]
    marks: tuple[Mark, ...] = ()  # that the state before lacks

    @property
    def impressions(self) -> list[Impression]:
        return [impression for use in self.uses for impression in use.impressions]


class When(StrEnum):
    EARLIER = "Earlier"
    LATER = "Later"
    ALSO = "Also"  # in the same years, or undated


@dataclass(frozen=True, slots=True)
class Owner:
    """Another printer whose books have a block."""

    printer: str
    years: Years | None
    when: When


@dataclass(frozen=True, slots=True)
class Attributed:
    """A book that names no printer, and has blocks of the stock."""

    imprint: Imprint
    siglum: str
    blocks: tuple[Block, ...]
    finding: PrinterCandidate | None  # for this printer
    rival: PrinterCandidate | None  # a likelier one


@dataclass(frozen=True, slots=True)
class StockEntry:
    block: Block
    uses: tuple[Use, ...]  # by this printer, in order of date
    states: tuple[BlockState, ...]  # one, unless wear tells several
    owners: tuple[Owner, ...]
    bookplate: bool  # probably, and so no part of the stock

    @property
    def counts(self) -> dict[int, int]:
        """How many impressions there are, by the edition's number."""
        return {use.edition.number: len(use.impressions) for use in self.uses}

    @property
    def untold(self) -> list[Use]:
        """The uses whose state cannot be told."""
        return [use for use in self.uses if not any(use in state.uses for state in self.states)]


@dataclass(frozen=True, slots=True)
class Stock:
    printer: str
    editions: tuple[StockEdition, ...]
    entries: tuple[StockEntry, ...]  # by kind, letter and number
    attributed: tuple[Attributed, ...]  # the likeliest first
    descent: tuple[Descent, ...]


def take_stock(collection: Collection, printer: str, imprints: Sequence[Imprint], workers: Workers) -> Stock:
    name, holdings = find_printer(collection, printer, imprints), StoredHoldings(collection)
    editions, scales = list_editions(name, imprints), read_scales(collection)
    named = {imprint.book.name: imprint for imprint in imprints}
    edition_by_book = {copy.book.name: edition for edition in editions for copy in edition.copies}
    blocks = [block.measured(scales) for block in blocks_in(edition_by_book, holdings)]
    blocks.sort(key=lambda block: (list(Kind).index(block.kind), block.letter, block.number))
    uses = {block.number: _uses(block, edition_by_book) for block in blocks}
    examiner = Examiner(collection, (imprint.book for imprint in imprints), workers)
    worn = {
        wear.block.number: wear for wear in examiner.wear_of_blocks([n for n in uses if len(uses[n]) > 1])
    }
    entries = tuple(
        StockEntry(
            block,
            own := uses[block.number],
            _states(own, worn.get(block.number)),
            tuple(_other_owners(block, name, named)),
            is_bookplate(block, witnesses_of(block, named), holdings),
        )
        for block in blocks
    )
    descent = Trade(imprints, holdings).descent([name])
    return Stock(name, tuple(editions), entries, _attributed(name, entries, named, holdings), tuple(descent))


def list_editions(printer: str, imprints: Sequence[Imprint]) -> list[StockEdition]:
    """Return the editions that the catalogue gives to a printer, in order of date and the undated last."""

    def date(imprint: Imprint) -> tuple[bool, int]:
        year = imprint.years and (imprint.years.earliest or imprint.years.latest)
        return not year, year or 0

    copies = defaultdict(list)
    for imprint in sorted((imprint for imprint in imprints if imprint.printer.text == printer), key=date):
        copies[edition_of(imprint.book)].append(imprint)
    return [StockEdition(number, tuple(own)) for number, own in enumerate(copies.values(), 1)]


def _uses(block: Block, editions: Mapping[str, StockEdition]) -> tuple[Use, ...]:
    found = defaultdict(list)
    for impression in block.impressions:
        if edition := editions.get(impression.page.book):
            found[edition.number].append(impression)
    return tuple(Use(editions[own[0].page.book], tuple(own)) for _, own in sorted(found.items()))


def _states(uses: Sequence[Use], wear: Wear | None) -> tuple[BlockState, ...]:
    """Return the longest run of states. Any other use joins the one between whose neighbours it falls."""
    if wear is None:
        return (BlockState(tuple(uses)),)
    steps = {
        (ordering.earlier.name, ordering.later.name): ordering.marks
        for ordering in wear.orderings()
        if not ordering.against_dates
    }

    def between(a: Use, b: Use) -> tuple[Mark, ...]:
        return steps.get((a.edition.imprint.book.name, b.edition.imprint.book.name), ())

    runs: list[list[Use]] = [[]]
    for use in sorted(uses, key=lambda use: sum(bool(between(other, use)) for other in uses)):
        runs.append([*max((run for run in runs if not run or between(run[-1], use)), key=len), use])
    run = max(runs, key=len)
    return tuple(
        BlockState(
            tuple(
                use
                for use in uses
                if all(between(before, use) for before in run[:place][-1:])
                and all(between(use, after) for after in run[place + 1 :][:1])
            ),
            between(run[place - 1], own) if place else (),
        )
        for place, own in enumerate(run)
    )


def _other_owners(block: Block, printer: str, imprints: Mapping[str, Imprint]) -> Iterator[Owner]:
    groups = by_printer(witnesses_of(block, imprints))
    spans = {name: span_of(witness.imprint for witness in own) for name, own in groups.items()}
    ours = spans.pop(printer)
    for name, years in sorted(spans.items(), key=lambda item: ((item[1] and item[1].earliest) or 0, item[0])):
        when = When.ALSO
        if block.is_evidence and ours and years and ours.gap_to(years):
            when = When.EARLIER if (years.earliest or 0) < (ours.earliest or 0) else When.LATER
        yield Owner(name, years, when)


def _attributed(
    printer: str, entries: Sequence[StockEntry], imprints: Mapping[str, Imprint], holdings: Holdings
) -> tuple[Attributed, ...]:
    shared = defaultdict(list)
    for entry in entries:
        for book in entry.block.books if entry.block.is_evidence and not entry.bookplate else ():
            if not imprints[book].printer.text:
                shared[book].append(entry.block)
    attributor = Attributor(list(imprints.values()), holdings)
    found = []
    for book, blocks in shared.items():
        candidates = attributor.attribute(book).candidates
        ours = next((candidate for candidate in candidates if candidate.printer == printer), None)
        rival = next((best for best in candidates[:1] if best is not ours), None)
        found.append((imprints[book], tuple(blocks), ours, rival))
    found.sort(key=lambda row: (-row[2].probability if row[2] else 0, row[0].book.name))
    return tuple(Attributed(row[0], f"A{n}", *row[1:]) for n, row in enumerate(found, 1))
