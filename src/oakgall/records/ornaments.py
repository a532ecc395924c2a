"""Impressions, the blocks that printed them, and what is concluded about a pair."""

from dataclasses import dataclass
from enum import StrEnum

from oakgall.geometry import Box
from oakgall.records.books import Page


class Kind(StrEnum):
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
    box: Box
    kind: Kind
    block: int


@dataclass(frozen=True, slots=True)
class Block:
    """The piece of wood or metal, or a cast of it: the impressions that came from it."""

    number: int
    kind: Kind
    impressions: tuple[Impression, ...]

    @property
    def books(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(impression.page.book for impression in self.impressions))
