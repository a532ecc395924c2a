"""What is concluded about the inks of regions and captures."""

from dataclasses import dataclass, field
from enum import StrEnum

from oakgall.records.books import Failure
from oakgall.records.captures import CapturePicture, Region
from oakgall.records.texture import InkProfile, TextureSettings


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


@dataclass(frozen=True, slots=True)
class BandDensity:
    """How dark writing is in one band, as ln(support / ink) under the likeliest tone curve."""

    band: str
    wavelength: float  # nominal, in nm
    fluorescence: bool
    density: float  # the median over the writing
    share: float  # the density with the amount of ink taken out: in reflected light, the squares sum to 1
    low: float  # the shares of the middle 80% of the writing lie between these
    high: float


@dataclass(frozen=True, slots=True)
class InkCurve:
    """The densities of one region's or capture's writing, by wavelength."""

    name: str
    words: int  # how many word-sized patches were measured
    bands: tuple[BandDensity, ...]  # empty if nothing could be measured


@dataclass(frozen=True, slots=True)
class InkComparison:
    """Every pair of the regions or captures that were compared together."""

    method: InkMethod  # the one that ran: never `auto`
    version: int = field(repr=False)  # of that method
    by: Unit
    settings: TextureSettings | None = field(repr=False)  # None by spectrum
    captures: tuple[CapturePicture, ...] = field(repr=False)
    # By capture, these are the segments: the user's, or found
    regions: tuple[Region, ...] = field(repr=False)
    # By texture, one for each name in `pairs`, in the same order
    profiles: tuple[InkProfile, ...] = field(repr=False)
    pairs: tuple[InkPair, ...]
    failures: tuple[Failure, ...] = ()  # band files that could not be read, and were left out
    curves: tuple[InkCurve, ...] = field(default=(), repr=False)  # by spectrum, one for each name in `pairs`
