"""Find the ornaments on a page: a network marks them, and the ink settles where each one ends."""

from dataclasses import dataclass
from enum import StrEnum

from oakgall.geometry import Box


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
