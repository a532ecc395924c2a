"""Captures: which images show each page, and in what light.

`finding` goes from what the user named to captures, by way of `bands`, `lights` and IIIF `choices`.
`loading` reads a capture's pixels.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from oakgall.geometry import Box
from oakgall.vision.light import Light

if TYPE_CHECKING:
    from oakgall.sources.images.memory import ImageLike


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
    leaf: Box | None = None  # where the user says that the leaf lies


@dataclass(frozen=True, slots=True)
class CaptureOptions:
    """Where captures come from, and how they are to be read. Every call about inks takes these."""

    bands: Path | str | None = None  # a table of capture, file, wavelength_nm
    visible: "ImageLike | None" = None  # with `infrared`, a capture of two photographs
    infrared: "ImageLike | None" = None
    leave_out: Sequence[str] = ()  # wavelengths, ranges of them, or file names
    white: Path | str | None = None  # an image, or a folder with one for each band
    dark: Path | str | None = None
    linear: bool = False  # the files' values are proportional to light
    aligned: bool = False  # take bands of one size as they are
    book: str = ""  # where the captures belong in a collection
    page: str = ""
    leaf: Box | None = None  # where the leaf lies, if oakgall mistakes that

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
    checksums: tuple[str, ...] = field(default=(), repr=False)  # the SHA-256 of each band's file
