"""Ornaments that someone has already marked, in ALTO or PAGE files beside the images."""

from dataclasses import dataclass

from oakgall.vision.detection import Kind


@dataclass(frozen=True, slots=True)
class Span:
    """How far a layout file measures from the page's corner, if it does not give the page's size."""

    width: float
    per_inch: float  # of its units, or 0 if they are pixels
    may_be_whole: bool  # its print space begins at the corner


@dataclass(frozen=True, slots=True)
class Zone:
    """A marked ornament, with its edges as shares of the page's width and height."""

    left: float
    top: float
    right: float
    bottom: float
    kind: Kind | None = None  # None if its label does not say


@dataclass(frozen=True, slots=True)
class Zoning:
    is_crop: bool = False  # the whole image is one ornament
    zones: tuple[Zone, ...] = ()
    shape: float = 1.0  # the width over the height of the page on which the zones were drawn
    span: Span | None = None  # if there is one, the shares and the shape are of that, and not of the page


WHOLE_IMAGE = Zoning(is_crop=True)
