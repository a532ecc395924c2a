"""What a user has said about where a page's ornaments are, so that they need not be detected."""

from dataclasses import dataclass

from oakgall.records.ornaments import Kind


@dataclass(frozen=True, slots=True)
class Zone:
    """A marked ornament, with its edges as shares of the page's width and height."""

    left: float
    top: float
    right: float
    bottom: float
    kind: Kind | None = None  # None if its label does not say


@dataclass(frozen=True, slots=True)
class Marks:
    is_crop: bool = False  # the whole image is one ornament
    zones: tuple[Zone, ...] = ()
    shape: float = 1.0  # the width over the height of the page on which the zones were drawn


CROP = Marks(is_crop=True)
