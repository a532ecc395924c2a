"""How writing behaves in infrared, and the kinds of ink that would behave so."""

from dataclasses import dataclass, field
from enum import StrEnum

from oakgall.records.books import Failure
from oakgall.records.captures import CapturePicture, Region
from oakgall.records.inks import InkCurve


class Seen(StrEnum):
    FADES = "fades"
    FADES_OR_PARTLY = "fades or partly fades"
    PARTLY_FADES = "partly fades"
    PARTLY_OR_STAYS = "partly fades or stays dark"
    STAYS_DARK = "stays dark"
    VARIES = "some fades, some stays dark"
    CANNOT_TELL = "cannot tell"


@dataclass(frozen=True, slots=True)
class InkType:
    """The writing of one region or capture."""

    name: str
    seen: Seen
    reason: str  # what was measured, or why nothing could be, and which image would help
    curve: InkCurve = field(repr=False)
    fits: tuple[str, ...] = ()  # kinds of ink that the images allow. They prove none of them
    band: str = ""  # the infrared band that was judged
    low: float | None = None  # the share of the visible density that is left there: a 90% interval,
    high: float | None = None  # under every reading of the tone curve


@dataclass(frozen=True, slots=True)
class InkTyping:
    """How each region's ink behaves in infrared, and the kinds of ink that fit."""

    version: int = field(repr=False)  # of the method
    captures: tuple[CapturePicture, ...] = field(repr=False)
    regions: tuple[Region, ...] = field(repr=False)  # a whole capture is one region, named after it
    types: tuple[InkType, ...]  # one for each region
    failures: tuple[Failure, ...] = ()
