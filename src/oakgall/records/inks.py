"""Captures, the regions of writing in them, and what is concluded about their inks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from oakgall.geometry import Box
from oakgall.records.books import Failure


class InkMethod(StrEnum):
    AUTO = "auto"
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
class Light:
    """What a band records. Bands of two captures are comparable when their lights are equal."""

    wavelength: float | None = None  # in nm; None is broadband
    fluorescence: bool = False

    def __str__(self) -> str:
        name = "broadband" if self.wavelength is None else f"{self.wavelength:g} nm"
        return f"{name} fluorescence" if self.fluorescence else name


@dataclass(frozen=True, slots=True)
class Band:
    """One image of a capture."""

    source: str  # the file's absolute path
    light: Light
    other: Mapping[str, str] = field(default_factory=dict, hash=False)  # kept, and never evidence


@dataclass(frozen=True, slots=True)
class Capture:
    """One page imaged at one or more wavelengths, on one grid of pixels."""

    name: str
    bands: tuple[Band, ...]


@dataclass(frozen=True, slots=True)
class CapturePicture:
    """A capture as it can be shown when its files are offline."""

    name: str
    width: int  # of the full-size bands, in whose pixels every box is given
    height: int
    jpeg: bytes = field(repr=False)  # a reduced copy of the band in which the writing shows best
    bands: tuple[Band, ...] = ()


@dataclass(frozen=True, slots=True)
class Region:
    """An area of writing in a capture."""

    name: str
    capture: str
    box: Box
    other: Mapping[str, str] = field(default_factory=dict, hash=False)  # kept, and never evidence


@dataclass(frozen=True, slots=True)
class TextureSettings:
    """What the texture method worked with. Similarities mean something only beside these."""

    band: Light
    window: int  # the side, in pixels
    levels: int  # of grey
    clusters: int  # K; 0 if there was no writing to measure
    clusters_fixed: bool = False  # by the user, and not by description length

    def __str__(self) -> str:
        return f"band {self.band}, window {self.window} px, {self.levels} grey levels, K = {self.clusters}"


@dataclass(frozen=True, slots=True)
class InkProfile:
    """How the writing of one region or capture divides among the clusters."""

    name: str
    windows: int  # how many were measured
    shares: tuple[float, ...]  # one for each cluster, summing to 1; empty if nothing could be measured
    cause: str = ""  # why nothing could be measured


@dataclass(frozen=True, slots=True)
class InkPair:
    """Two regions, or two captures, by name."""

    a: str
    b: str
    similarity: float | None  # from 0 to 1; None if either could not be measured
    verdict: InkVerdict
    reason: str  # one sentence on why


@dataclass(frozen=True, slots=True)
class InkComparison:
    """Every pair of the regions or captures that were compared together."""

    method: InkMethod  # the one that ran: never `auto`
    version: int  # of that method
    by: Unit
    settings: TextureSettings
    captures: tuple[CapturePicture, ...]
    regions: tuple[Region, ...]  # by capture, these are the segments: the user's, or found
    profiles: tuple[InkProfile, ...]  # one for each name in `pairs`, in the same order
    pairs: tuple[InkPair, ...]
    failures: tuple[Failure, ...] = ()  # band files that could not be read, and were left out
