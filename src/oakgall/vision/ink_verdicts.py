"""What is concluded about two inks, by either method."""

from dataclasses import dataclass, field
from enum import StrEnum


class InkMethod(StrEnum):
    AUTO = "auto"
    SPECTRUM = "spectrum"
    TEXTURE = "texture"


class InkVerdict(StrEnum):
    DIFFERENT = "different"
    INDISTINGUISHABLE = "indistinguishable"
    INCONCLUSIVE = "inconclusive"


class Unit(StrEnum):
    """What is compared with what."""

    REGION = "region"
    CAPTURE = "capture"


@dataclass(frozen=True, slots=True)
class InkPair:
    """Two regions, or two captures, by name."""

    a: str
    b: str
    similarity: float | None  # from 0 to 1; None if either could not be measured
    verdict: InkVerdict
    reason: str = field(repr=False)  # one sentence on why
    difference: float | None = None  # by spectrum, in deviations of one ink
    low: float | None = None  # its 90% interval, under every reading of the tone curve
    high: float | None = None
