"""Impressions, the blocks that printed them, and what is concluded about a pair."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from oakgall.geometry import Box
from oakgall.records.books import Page


class Kind(StrEnum):
    """What sort of ornament an impression is."""

    INITIAL = "initial"
    HEADPIECE = "headpiece"
    TAILPIECE = "tailpiece"
    DEVICE = "device"
    ILLUSTRATION = "illustration"
    FLEURON = "fleuron"


@dataclass(frozen=True, slots=True)
class Detection:
    """An ornament that was seen on a page."""

    box: Box
    kind: Kind
    confidence: float  # from 0 to 1


@dataclass(frozen=True, slots=True)
class Impression:
    """One printing of an ornament on a page."""

    id: int
    page: Page
    box: Box = field(repr=False)
    kind: Kind = field(repr=False)
    block: int


@dataclass(frozen=True, slots=True)
class Block:
    """The piece of wood or metal, or a cast of it: the impressions that came from it."""

    number: int
    kind: Kind
    impressions: tuple[Impression, ...] = field(repr=False)
    name: str = ""  # this and the rest are as a person has decided
    letter: str = ""
    note: str = field(default="", repr=False)
    excluded: bool = False  # as evidence

    @property
    def books(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(impression.page.book for impression in self.impressions))


class Verdict(StrEnum):
    """What oakgall concludes about a pair. `same block` means one block, or a metal cast of it."""

    SAME = "same block"
    COPY = "copy"
    DIFFERENT = "different"
    CANNOT_TELL = "cannot tell"


@dataclass(frozen=True, slots=True)
class Agreement:
    """How well two registered pictures coincide."""

    outline: float = 0.0  # correlation of the coarse shapes as they lie
    design: float = 0.0  # the same, allowing for a copyist's liberties; 0 where that is not needed
    cuts: float = 0.0  # agreement of the fine cuts, where 1 is the most that two blocks have reached
    crosswise: float = 1.0  # the same for the upright lines or the level ones, whichever agree less
    drift: float = 1.0  # how far the cuts lie beside one another, from 0 to 1
    crossing: float = 1.0  # how much of the difference more or less ink cannot explain, from 0
    resolution: int = 0  # the size in pixels at which the coarser picture shows what both cover
    mirrored: bool = False
    solid: float = 0.0  # the share of the heavier impression in which the ink has run together
    lettered: bool = False  # both are initials; only noted where the verdict could turn on it
    paged: bool = False  # one looks like a page of text; likewise
    legible: bool = True  # neither picture is blank, or too small to show a design
    weakest_piece: float = 1.0  # how well the worst strip or corner agrees, against the rest
    covers_smaller: float = 1.0  # the share of its detail that was compared, in the picture that shows less
    covers_larger: float = 1.0  # and in the other


@dataclass(frozen=True, slots=True)
class Judgement:
    """A verdict on a pair, with its evidence and the version of the method."""

    verdict: Verdict
    score: float  # orders matches, from 0 to 1. It is no probability
    reason: str
    agreement: Agreement = field(repr=False)
    method: str = field(repr=False)


@dataclass(frozen=True, slots=True)
class JudgedPair:
    """What was concluded about two impressions."""

    a: int
    b: int
    judgement: Judgement


@dataclass(frozen=True, slots=True)
class Ruling:
    """A person's word on which impressions came from one block, and which did not come from that one."""

    together: Sequence[int]
    apart: Sequence[int] = ()


@dataclass(frozen=True, slots=True)
class Sighting:
    """An ornament on a page with its working picture, before it has a number."""

    box: Box
    kind: Kind
    picture: bytes


@dataclass(frozen=True, slots=True)
class PageAnalysis:
    """What was seen on a page of this upright, full size."""

    width: int
    height: int
    sightings: tuple[Sighting, ...]
    method: str


@dataclass(frozen=True, slots=True)
class Match:
    """One result of a search."""

    query: str
    query_box: Box = field(repr=False)
    rank: int
    impression: Impression
    judgement: Judgement
    # What agrees, in the query file's pixels; None if that is all, or nothing
    query_part: Box | None = field(default=None, repr=False)
    part: Box | None = field(default=None, repr=False)  # the same of the impression, in its page's pixels
