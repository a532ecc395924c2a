"""Captures that a user has brought into a collection, and the regions drawn on them."""

from dataclasses import dataclass

from oakgall.geometry import Box
from oakgall.records.books import Failure
from oakgall.records.captures import Capture, Placement


@dataclass(frozen=True, slots=True)
class ShownBand:
    """One picture to step through: a registered band, or false colour."""

    name: str
    exposure: int | None  # which of the capture's bands; None for false colour
    placement: Placement | None = None
    made_of: tuple[str, ...] = ()  # the planes that are false colour's red, green and blue


@dataclass(frozen=True, slots=True)
class CaptureOutline:
    """What was learnt by reading a capture."""

    width: int
    height: int
    shown: tuple[ShownBand, ...]
    failures: tuple[Failure, ...]

    @property
    def box(self) -> Box:
        return Box(0, 0, self.width, self.height)

    @property
    def has_infrared(self) -> bool:
        """Whether there is infrared, and visible light to set it against."""
        return any(one.made_of for one in self.shown)


@dataclass(frozen=True, slots=True)
class DrawnRegion:
    id: int
    name: str
    box: Box


@dataclass(frozen=True, slots=True)
class KeptCapture:
    number: int
    capture: Capture
    outline: CaptureOutline
    regions: tuple[DrawnRegion, ...]


@dataclass(frozen=True, slots=True)
class ResultEntry:
    """A line in the list of ink results."""

    key: str  # stays the same when the question is asked again
    kind: str  # comparison, survey or type
    captures: tuple[str, ...]
    regions: tuple[str, ...]
