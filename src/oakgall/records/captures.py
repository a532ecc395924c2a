"""Captures, the light that their bands record, and the regions of writing in them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from oakgall.geometry import Box

if TYPE_CHECKING:
    from oakgall.records.arrays import Mask

INFRARED_FROM = 700  # nm
SILICON_LIMIT = 1000  # nm: an ordinary sensor records little beyond it, whatever the filter passes
MID_VISIBLE = 550  # nm

Point: TypeAlias = tuple[float, float]  # x, y


@dataclass(frozen=True, slots=True)
class Light:
    """What a band records. Bands of two captures are comparable when their lights are equal."""

    wavelength: float | None = None  # in nm, or where a range starts; None is broadband visible light
    fluorescence: bool = False
    up_to: float | None = None  # where a range ends: infinity for a long-pass filter
    stated: bool = True  # False if all that is known is "infrared"

    def __str__(self) -> str:
        if self.wavelength is None:
            return "fluorescence" if self.fluorescence else "broadband"
        if not self.stated:
            return "infrared"
        end = "" if self.up_to is None else "-" if math.isinf(self.up_to) else f"-{self.up_to:g}"
        return f"{self.wavelength:g}{end} nm" + (" fluorescence" if self.fluorescence else "")

    @property
    def nominal(self) -> float:
        """One wavelength that stands for the band, in nm: the middle of what a camera sees of a range."""
        if self.wavelength is None:
            return MID_VISIBLE
        if self.up_to is None:
            return self.wavelength
        end = max(self.wavelength, SILICON_LIMIT) if math.isinf(self.up_to) else self.up_to
        return (self.wavelength + end) / 2

    @property
    def infrared(self) -> bool:
        """Whether this is reflected light with nothing visible in it."""
        start = self.wavelength or 0
        return not self.fluorescence and start >= INFRARED_FROM and self.nominal > INFRARED_FROM


SOME_INFRARED = Light(INFRARED_FROM, up_to=math.inf, stated=False)


@dataclass(frozen=True, slots=True)
class Band:
    """One image of a capture."""

    source: str  # the file's absolute path
    light: Light
    other: Mapping[str, str] = field(default_factory=dict, hash=False)  # kept, and never evidence
    frame: int | None = None  # which image, from 0, of a file that holds several
    white: str = ""  # the path of a photograph of a blank card in the same light
    dark: str = ""  # and of one with the lens capped
    linear: bool = False  # the user says that values are proportional to light


@dataclass(frozen=True, slots=True)
class Capture:
    """One page imaged at one or more wavelengths. Boxes are in the pixels of its first band."""

    name: str
    bands: tuple[Band, ...]
    left_out: tuple[Band, ...] = ()
    grid: Band | None = None  # the first band as given, if that is left out: it still fixes the boxes
    book: str = ""
    page: str = ""
    aligned: bool = False  # the user says that nothing moved between bands of one size


@dataclass(frozen=True, slots=True)
class Placement:
    """How a band was brought onto its capture's grid."""

    resampled: bool = False
    x: float = 0  # how far its centre was moved from the grid's, in pixels
    y: float = 0
    turn: float = 0  # degrees, clockwise
    scale: float = 1
    tiles: int = 0  # that confirm its place; 0 if it was taken as given
    residual: float = 0  # their root mean square error, in pixels


@dataclass(frozen=True, slots=True)
class CaptureOptions:
    """Where captures come from, and how they are to be read. Every call about inks takes these."""

    bands: Path | str | None = None  # a table of capture, file, wavelength_nm
    visible: Path | str | None = None  # with `infrared`, a capture of two photographs
    infrared: Path | str | None = None
    leave_out: Sequence[str] = ()  # wavelengths, ranges of them, or file names
    white: Path | str | None = None  # an image, or a folder with one for each band
    dark: Path | str | None = None
    linear: bool = False  # the files' values are proportional to light
    aligned: bool = False  # take bands of one size as they are
    book: str = ""  # where the captures belong in a collection
    page: str = ""

    def __post_init__(self) -> None:
        bands = [self.leave_out] if isinstance(self.leave_out, str) else self.leave_out
        object.__setattr__(self, "leave_out", tuple(bands))  # one band is not a list of its letters


@dataclass(frozen=True, slots=True)
class CapturePicture:
    """A capture as it can be shown when its files are offline."""

    name: str
    width: int  # of the full-size bands, in whose pixels every box is given
    height: int
    jpeg: bytes = field(repr=False)  # a reduced copy
    bands: tuple[Band, ...] = ()
    book: str = ""
    page: str = ""


@dataclass(frozen=True, slots=True)
class Region:
    """An area of writing in a capture: a box, or a polygon and the box around it."""

    name: str
    capture: str
    box: Box
    other: Mapping[str, str] = field(default_factory=dict, hash=False)  # kept, and never evidence
    polygon: tuple[Point, ...] = ()  # in the capture's pixels

    def mask(self, within: Box | None = None) -> "Mask":
        """Return which pixels of `within`, by default the region's box, have their centres in the region."""
        import numpy as np  # here, so that `--help` does not wait for it

        within, box = within or self.box, self.box
        x = np.arange(within.x, within.right) + 0.5
        y = np.arange(within.y, within.bottom) + 0.5
        in_box = np.outer((y > box.y) & (y < box.bottom), (x > box.x) & (x < box.right))
        if not self.polygon:
            return in_box
        crossings = np.zeros((within.height, within.width + 1), np.bool_)
        for (x0, y0), (x1, y1) in zip(self.polygon, (*self.polygon[1:], self.polygon[0]), strict=True):
            (rows,) = np.nonzero((y0 <= y) != (y1 <= y))
            if rows.size:
                crossings[rows, np.searchsorted(x, x0 + (y[rows] - y0) * (x1 - x0) / (y1 - y0))] ^= True
        return in_box & np.logical_xor.accumulate(crossings, axis=1)[:, :-1]
