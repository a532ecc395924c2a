"""A capture's images on one grid of pixels, at their own depth."""

from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np

from oakgall.errors import Failure
from oakgall.geometry import Box, Point, Region
from oakgall.vision.arrays import Array, Mask
from oakgall.vision.light import Light

_SENSOR_DEPTHS = (8, 10, 12, 14, 16)  # bits that cameras write, unscaled, into 16-bit samples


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


class Channel(StrEnum):
    RED = "red"
    GREEN = "green"
    BLUE = "blue"


_CHANNEL_WAVELENGTHS = {Channel.RED: 610.0, Channel.GREEN: 540.0, Channel.BLUE: 460.0}  # nm, typical peaks


@dataclass(frozen=True, slots=True, eq=False)
class Plane:
    """One grey image: a band, or one channel of a colour band."""

    pixels: Array = field(repr=False)  # uint8 or uint16, rows x columns
    light: Light
    full_scale: int  # the value at which the image saturates: 255, 4095, 65535...
    channel: Channel | None = None
    exposure: int = 0  # the channels of one file share it, and with it their focus and lighting
    linear: bool = False  # known to be proportional to light; otherwise the tone curve is unknown
    footprint: tuple[Point, ...] = ()  # what a registered band covers; outside, its edge is repeated
    placement: Placement = field(default_factory=Placement)

    @property
    def name(self) -> str:
        """Such as `red` or `940 nm`."""
        if self.channel is None:
            return str(self.light)
        return f"{self.light}, {self.channel}" if self.light.fluorescence else self.channel.value

    @property
    def wavelength(self) -> float:
        """The nominal wavelength, in nm."""
        return _CHANNEL_WAVELENGTHS[self.channel] if self.channel else self.light.nominal

    @property
    def ceiling(self) -> int:
        return ceiling_of(self.full_scale)

    def covered(self) -> Mask:
        """Return the pixels that the photograph shows, clipped or not."""
        height, width = self.pixels.shape
        return Region("", "", Box(0, 0, width, height), polygon=self.footprint).mask()

    def usable(self) -> Mask:
        """Return the pixels that are measurements: not clipped to black or white, and inside the band."""
        unclipped = (self.pixels > 0) & (self.pixels < self.ceiling)
        return unclipped & self.covered() if self.footprint else unclipped

    def crop(self, box: Box) -> "Plane":
        footprint = tuple((x - box.x, y - box.y) for x, y in self.footprint)
        return replace(self, pixels=self.pixels[box.slices], footprint=footprint)


@dataclass(frozen=True, slots=True, eq=False)
class Stack:
    """The planes of one capture, in the order of its bands."""

    name: str
    planes: tuple[Plane, ...]
    failures: tuple[Failure, ...] = ()  # bands that could not be read or registered, and are not here
    leaf: Box | None = None  # where a person has said that the leaf lies

    @property
    def width(self) -> int:
        return int(self.planes[0].pixels.shape[1])

    @property
    def height(self) -> int:
        return int(self.planes[0].pixels.shape[0])

    @property
    def box(self) -> Box:
        return Box(0, 0, self.width, self.height)

    @property
    def reflected(self) -> tuple[Plane, ...]:
        """The planes that are not fluorescence, from the shortest wavelength to the longest."""
        planes = (plane for plane in self.planes if not plane.light.fluorescence)
        return tuple(sorted(planes, key=lambda plane: plane.wavelength))

    def crop(self, box: Box) -> "Stack":
        """Return the part of the box that is in the stack, as views that share its memory. It has no leaf."""
        inside = box.intersection(self.box)
        return replace(self, planes=tuple(plane.crop(inside) for plane in self.planes), leaf=None)

    def copy(self) -> "Stack":
        """Return a stack with its own memory, so that a crop does not keep its whole page alive."""
        return replace(
            self, planes=tuple(replace(plane, pixels=plane.pixels.copy()) for plane in self.planes)
        )


def ceiling_of(full_scale: int) -> int:
    """Return the lowest value that is clipped. Ten bits shifted into sixteen stop short of full scale."""
    return full_scale - full_scale // 1024


def sensor_bits(brightest: float) -> int:
    """Return the depth of the camera that wrote 16-bit samples up to this value."""
    return next(bits for bits in _SENSOR_DEPTHS if brightest < 2**bits)


def full_scale_of(image: Array) -> int:
    """Return the value at which an image saturates, allowing for 12 or 14 bits kept in 16."""
    if image.dtype == np.uint8:
        return 255
    return 2 ** sensor_bits(int(image.max())) - 1


def planes_of(
    image: Array, light: Light, exposure: int = 0, linear: bool = False, full_scale: int | None = None
) -> tuple[Plane, ...]:
    """Return three planes for a colour image in broadband light or of fluorescence, and else one."""
    whole = Plane(image, light, full_scale or full_scale_of(image), exposure=exposure, linear=linear)
    if image.ndim == 2:
        return (whole,)
    if is_grey(image):
        return (replace(whole, pixels=image[..., 0].copy()),)
    if light.wavelength is not None and not light.fluorescence:
        return (replace(whole, pixels=_merged(image, whole.ceiling, whole.full_scale)),)
    channels = enumerate(Channel)
    return tuple(replace(whole, pixels=image[..., at].copy(), channel=channel) for at, channel in channels)


def is_grey(image: Array) -> bool:
    def equal(part: Array) -> bool:
        return np.array_equal(part[..., 0], part[..., 1]) and np.array_equal(part[..., 0], part[..., 2])

    return equal(image[::16, ::16]) and equal(image)


def _merged(image: Array, ceiling: int, full_scale: int) -> Array:
    """Average the channels that were well exposed. In one narrow band they all saw the same thing.

    A converted camera often burns out its red channel in infrared, and leaves another nearly black.
    """
    sample = image[::8, ::8].reshape(-1, 3)
    burnt = (sample >= ceiling).mean(axis=0)
    levels = np.where(burnt <= burnt.min() + 0.01, sample.mean(axis=0), -1)
    channels = [image[..., at] for at in np.flatnonzero(levels >= levels.max() / 4)]
    total = np.full(image.shape[:2], len(channels) // 2, np.uint32)
    for channel in channels:
        total += channel
    total //= len(channels)
    for channel in channels:
        total[channel >= ceiling] = full_scale
    return total.astype(image.dtype)
