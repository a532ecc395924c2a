"""Two pictures laid on one another, for the eye to check a verdict."""

from dataclasses import dataclass

from oakgall.geometry import Box
from oakgall.records.arrays import Floats, Grey, Mask


@dataclass(frozen=True, slots=True)
class Shown:
    """One of the two pictures."""

    name: str
    grey: Grey
    agreeing: Box | None  # in its pixels; None unless just a part of it agrees with the other


@dataclass(frozen=True, slots=True)
class Overlay:
    """Both pictures on one grid. Each image runs from 0 to 1."""

    ink_a: Floats
    ink_b: Floats
    disagreement: Floats
    compared: Mask
