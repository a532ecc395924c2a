"""Who printed a book: the finding, its rows and its remarks."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from oakgall.collection.blocks import Block
from oakgall.collection.impressions import Impression
from oakgall.reports.tables import Table
from oakgall.reports.wording import count_of
from oakgall.sources.books import Book, Page
from oakgall.sources.imprints import Name, Years


@dataclass(frozen=True, slots=True)
class Imprint:
    """A book, with what its catalogue entry comes to."""

    book: Book
    printer: Name
    years: Years | None


@dataclass(frozen=True, slots=True)
class Witness:
    """A block as it printed in one book."""

    imprint: Imprint
    impression: Impression


class Finding(StrEnum):
    """How far the shared blocks speak for a printer."""

    LIKELY = "likely"
    LEAD = "lead"


@dataclass(frozen=True, slots=True)
class SharedBlock:
    """A block of the book that is also in one printer's editions."""

    block: Block
    impressions: tuple[Impression, ...]  # in the book
    witnesses: tuple[Witness, ...]  # one from each of those editions, the nearest in date first
    gap: int | None  # the fewest years between the book and one of them, if both are dated
    weight: float  # what it is worth as a clue to this printer, under 1
    caveats: tuple[str, ...]  # why it speaks as much for an unknown shop as for this one


@dataclass(frozen=True, slots=True)
class Stretch:
    """Consecutive pages whose telling blocks are all one shop's."""

    printer: str
    first: Page
    last: Page
    blocks: tuple[Block, ...]


@dataclass(frozen=True, slots=True)
class PrinterCandidate:
    """A printer whose editions share blocks with the book."""

    printer: str
    finding: Finding
    reason: str
    blocks: tuple[SharedBlock, ...] = field(repr=False)
    independent: int  # how many clues they make, with no caveat
    stretches: tuple[Stretch, ...] = field(default=(), repr=False)  # this shop's part, if the book was shared
    probability: float = 0.0

    @property
    def gap(self) -> int | None:
        """The fewest years between the book and an edition that has one of the blocks."""
        return min((shared.gap for shared in self.blocks if shared.gap is not None), default=None)


@dataclass(frozen=True, slots=True)
class Descent:
    """Blocks that one shop used, and then another."""

    giver: str
    taker: str
    blocks: tuple[int, ...]
    last_use: int  # the last year in which the giver is seen with any of them
    first_use: int  # and the first in which the taker is

    def __str__(self) -> str:
        blocks = count_of(len(self.blocks), "block")
        before = f"{blocks} of {self.giver}, seen there until {self.last_use}"
        return f"{before}, went to {self.taker} by {self.first_use}"


class Ground(StrEnum):
    """Why a block counts for nothing."""

    EXCLUDED = "excluded by a decision"
    FLOWER = "cast type flower"
    BOOKPLATE = "probably a bookplate"
    COPY = "likeness to a recut copy"
    UNSIGNED = "shared only with books that name no printer"
    OWN_EDITION = "shared only within the book's own edition"


@dataclass(frozen=True, slots=True)
class SetAside:
    block: Block
    ground: Ground
    impressions: tuple[Impression, ...]  # in the book
    witnesses: tuple[Witness, ...]  # of the block in other books, or of the block that it copies


@dataclass(frozen=True, slots=True)
class Attribution:
    """The printers that a book's blocks point to, and the blocks that count for nothing."""

    imprint: Imprint = field(repr=False)  # of the book. Only its date is used
    pages: tuple[Page, ...] = field(repr=False)  # of the book
    candidates: tuple[PrinterCandidate, ...]  # the best first
    set_aside: tuple[SetAside, ...] = field(repr=False)
    unshared: tuple[Block, ...] = field(repr=False)  # seen in no other book
    method: str = field(repr=False)
    settings: Mapping[str, str] = field(repr=False, hash=False)
    descent: tuple[Descent, ...] = field(default=(), repr=False)  # of the candidates' stocks
    copies: tuple[Imprint, ...] = field(default=(), repr=False)  # the other books of its edition

    def table(self) -> Table:
        return _table(self)

    def remarks(self) -> list[str]:
        """Return what a table of printers leaves unsaid."""
        return list(_remarks(self))


@dataclass(frozen=True, slots=True)
class Attributions:
    """The printers of each of several books."""

    books: tuple[Attribution, ...]

    def table(self) -> Table:
        return _table(*self.books)

    def remarks(self) -> list[str]:
        """Return how many books are not in the table, and how the stocks of its printers passed."""
        silent = sum(not attribution.candidates for attribution in self.books)
        steps = {step for attribution in self.books for step in attribution.descent}
        remarks = [f"No block links {count_of(silent, 'book')} to a printer. That rules nobody out."] * bool(
            silent
        )
        return remarks + [f"{step}." for step in sorted(steps, key=lambda step: (step.first_use, str(step)))]


def _table(*attributions: Attribution) -> Table:
    columns = (
        "book",
        "printer",
        "finding",
        "probability",
        "blocks",
        "independent",
        "gap_years",
        "kinds",
        "block_numbers",
        "reason",
    )
    rows = [
        (
            attribution.imprint.book.name,
            candidate.printer,
            candidate.finding,
            math.floor(100 * candidate.probability) / 100,  # so that no lead shows the figure of a likely one
            len(candidate.blocks),
            candidate.independent,
            candidate.gap,
            kinds_of(candidate),
            " ".join(str(shared.block.number) for shared in candidate.blocks),
            candidate.reason,
        )
        for attribution in attributions
        for candidate in attribution.candidates
    ]
    return Table(columns, rows)


def kinds_of(candidate: PrinterCandidate) -> str:
    """Return such as `4 initials, 1 device`."""
    kinds = Counter(shared.block.kind for shared in candidate.blocks)
    return ", ".join(count_of(count, kind) for kind, count in kinds.most_common())


def by_ground(attribution: Attribution) -> dict[Ground, list[SetAside]]:
    groups = {
        ground: [aside for aside in attribution.set_aside if aside.ground is ground] for ground in Ground
    }
    return {ground: group for ground, group in groups.items() if group}


def _remarks(attribution: Attribution) -> Iterator[str]:
    if not attribution.candidates:
        yield f"No block links {attribution.imprint.book.name} to a printer. That rules nobody out."
    for copy in attribution.copies:
        if copy.book.printer:
            yield f"{copy.book.name} is of its edition, and names {copy.book.printer}. Not counted."
    yield from (f"{step}." for step in attribution.descent)
    for ground, group in by_ground(attribution).items():
        if ground is Ground.COPY:  # the block itself may well count
            yield f"A recut copy is another block, and no link: {'; '.join(map(_likeness, group))}."
            continue
        numbers = ", ".join(str(aside.block.number) for aside in group)
        yield f"Not counted, {ground}: block{'s' * (len(group) > 1)} {numbers}."


def _likeness(aside: SetAside) -> str:
    copied = sorted({witness.impression.block for witness in aside.witnesses})
    return f"block {aside.block.number} resembles {' and '.join(map(str, copied))}"
