"""Who printed a book, by the blocks that it shares with other editions."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from oakgall.records.books import Book, Page
from oakgall.records.imprints import Name, Years
from oakgall.records.ornaments import Block, Impression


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
    weight: float  # 1 at most. It orders printers, and is no probability
    caveats: tuple[str, ...]  # why it can give only a lead. None if it counts towards `likely`


@dataclass(frozen=True, slots=True)
class Stretch:
    """Consecutive pages whose telling blocks are all one shop's."""

    printer: str
    first: Page
    last: Page
    blocks: tuple[Block, ...]


@dataclass(frozen=True, slots=True)
class Candidate:
    """A printer whose editions share blocks with the book."""

    printer: str
    finding: Finding
    reason: str
    blocks: tuple[SharedBlock, ...] = field(repr=False)
    independent: int  # how many count towards `likely`, with those that always stand together as one
    stretches: tuple[Stretch, ...] = field(default=(), repr=False)  # this shop's part, if the book was shared

    @property
    def gap(self) -> int | None:
        """The fewest years between the book and an edition that has one of the blocks."""
        return min((one.gap for one in self.blocks if one.gap is not None), default=None)


class Ground(StrEnum):
    """Why a block counts for nothing."""

    EXCLUDED = "excluded by a decision"
    FLOWER = "cast type flower"
    BOOKPLATE = "probably a bookplate"
    TWO_SHOPS = "used by two shops in the same years"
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
    candidates: tuple[Candidate, ...]  # the best first
    set_aside: tuple[SetAside, ...] = field(repr=False)
    unshared: tuple[Block, ...] = field(repr=False)  # seen in no other book
    method: str = field(repr=False)
    settings: Mapping[str, str] = field(repr=False, hash=False)
