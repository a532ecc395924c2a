"""Measure strokes, and the blank support beside them, in small square tiles.

Whole strokes are measured. Their dark cores alone depend on the pen, as a lens and JPEG both spread colour
further than darkness: keeping only pixels above 70% of the peak lowered the AUC from 0.98 to 0.92.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from oakgall.vision.arrays import Array, Floats, Mask
from oakgall.vision.illumination import DEVIATION_PER_MAD
from oakgall.vision.light import Light
from oakgall.vision.mask import Writing, stroke_width
from oakgall.vision.stack import Plane, Stack

TILE_STROKES, SMALLEST_TILE = 4, 16  # a tile's side, in stroke widths and in pixels: about one letter
WORD_TILES = (4, 2)  # across and down: a word's worth of tiles, which are resampled together
REACH_STROKES, MIN_REACH = 1.5, 6  # how far support is averaged: a sigma in stroke widths, and in pixels
MIN_INK = 1.5  # pixels of ink in a tile, in lengths of its side: less is a corner of a stroke, or a speck
MIN_SUPPORT = 0.02  # share of a stroke's surroundings that must be measurable
MAX_CLIPPED = 0.5  # share of the ink or the support, beyond which the rest of a band is no fair sample
MAX_PIXELS = 1_500_000  # of ink. On a larger page every n-th is read, which leaves each tile scores of them
NOISE_PIXELS = 20_000  # of support are enough for a deviation


@dataclass(frozen=True, slots=True)
class Axis:
    """One coordinate of a measurement: a plane, without its pixels."""

    name: str  # planes of two captures are comparable when their names are equal
    wavelength: float  # nominal, in nm
    light: Light
    exposure: int
    linear: bool
    deep: bool  # saved in more than eight bits

    @classmethod
    def of(cls, plane: Plane) -> "Axis":
        deep = plane.full_scale > 255
        return cls(plane.name, plane.wavelength, plane.light, plane.exposure, plane.linear, deep)


@dataclass(frozen=True, slots=True, eq=False)
class Tiles:
    """A row for each tile of writing and a column for each axis. A clipped band's column is NaN."""

    axes: tuple[Axis, ...]
    places: Array = field(repr=False)  # the x and y of each tile's top left corner
    words: Array = field(repr=False)  # tiles with one number are too near to be independent
    ink: Floats = field(repr=False)  # the mean of the strokes, as a share of full scale
    support: Floats = field(repr=False)  # the same, of the blank support beside them
    noise: Floats = field(repr=False)  # the deviation of a blank pixel, as a share of its support
    side: int  # of a tile, in pixels
    stroke_width: float

    def __len__(self) -> int:
        return len(self.words)

    @property
    def word_count(self) -> int:
        return len(np.unique(self.words))

    @property
    def measured(self) -> tuple[str, ...]:
        """The names of the axes that are not clipped."""
        sound = np.asarray(np.isfinite(self.ink).all(axis=0))
        return tuple(axis.name for axis, kept in zip(self.axes, sound, strict=True) if kept)

    def take(self, rows: Array) -> "Tiles":
        """Return some of the tiles, by index or by mask."""
        return replace(
            self,
            places=self.places[rows],
            words=self.words[rows],
            ink=self.ink[rows],
            support=self.support[rows],
            noise=self.noise[rows],
        )

    def cover(self, shape: tuple[int, ...]) -> Mask:
        """Return the pixels of an image that lie in the tiles."""
        cells = np.zeros([-(-side // self.side) for side in shape], bool)
        cells[self.places[:, 1] // self.side, self.places[:, 0] // self.side] = True
        return cells.repeat(self.side, axis=0).repeat(self.side, axis=1)[: shape[0], : shape[1]]

    def along(self, names: Sequence[str]) -> "Tiles":
        """Return only these axes, in this order."""
        own = [axis.name for axis in self.axes]
        at = [own.index(name) for name in names]
        axes = tuple(self.axes[place] for place in at)
        return replace(
            self, axes=axes, ink=self.ink[:, at], support=self.support[:, at], noise=self.noise[:, at]
        )


def nearest_axis(axes: Sequence[Axis], wavelength: float, within: float) -> int | None:
    """Return the index of the reflected band nearest to a wavelength, unless it is too far from it."""
    gaps = [np.inf if axis.light.fluorescence else abs(axis.wavelength - wavelength) for axis in axes]
    return int(np.argmin(gaps)) if min(gaps) <= within else None


def join_tiles(parts: Sequence[Tiles]) -> Tiles:
    """Return the tiles of several crops of one capture as one set, keeping their words apart."""
    starts = np.cumsum([0, *(part.words.max(initial=0) + 1 for part in parts[:-1])])
    return replace(
        max(parts, key=len),
        places=np.concatenate([part.places for part in parts]),
        words=np.concatenate([part.words + start for part, start in zip(parts, starts, strict=True)]),
        ink=np.concatenate([part.ink for part in parts]),
        support=np.concatenate([part.support for part in parts]),
        noise=np.concatenate([part.noise for part in parts]),
    )


def measure_tiles(stack: Stack, writing: Writing, within: Mask | None = None) -> Tiles:
    """Measure the writing of a stack, or only the strokes `within` a mask. Support may lie outside it."""
    planes = sorted(stack.planes, key=lambda plane: (plane.light.fluorescence, plane.wavelength))
    strokes = writing.ink if within is None else writing.ink & within
    width = stroke_width(strokes)
    side = max(SMALLEST_TILE, round(TILE_STROKES * width))
    pixels = np.flatnonzero(strokes)
    stride = 1 + len(pixels) // MAX_PIXELS
    rows, columns = np.divmod(pixels[::stride], stack.width)
    reach = max(MIN_REACH, REACH_STROKES * width)
    readings = [_read(plane, writing.support, rows, columns, reach) for plane in planes]
    ink, support, noise = (np.stack(part, axis=-1) for part in zip(*readings, strict=True))

    sound = np.isnan(ink + support).sum(axis=0) <= MAX_CLIPPED * len(rows)
    ink[:, ~sound] = support[:, ~sound] = np.nan
    kept = np.isfinite((ink + support)[:, sound]).all(axis=1)

    across = stack.width // side + 1
    cells, tile, counts = np.unique(
        rows[kept] // side * across + columns[kept] // side, return_inverse=True, return_counts=True
    )
    full = counts * stride >= MIN_INK * side
    y, x = np.divmod(cells[full], across)

    def means(values: Floats) -> Floats:
        return np.column_stack(
            [np.bincount(tile, values_of_band)[full] / counts[full] for values_of_band in values[kept].T]
        )

    return Tiles(
        axes=tuple(map(Axis.of, planes)),
        places=np.column_stack([x, y]) * side,
        words=y // WORD_TILES[1] * across + x // WORD_TILES[0],
        ink=means(ink),
        support=means(support),
        noise=np.tile(noise, (len(x), 1)),
        side=side,
        stroke_width=width,
    )


def _read(
    plane: Plane, blank: Mask, rows: Array, columns: Array, reach: float
) -> tuple[Floats, Floats, Floats]:
    """Return these pixels and their support, NaN where either is clipped, and the support's noise."""
    usable = plane.usable()
    step = int(reach / 2)
    measurable = blank & usable
    weight = _local_mean(measurable.view(np.uint8) * np.uint8(255), step, reach) / 255
    offered = _local_mean(blank.view(np.uint8) * np.uint8(255), step, reach) / 255
    level = _local_mean(plane.pixels * measurable, step, reach) / np.maximum(weight, MIN_SUPPORT)
    level[weight < np.maximum(MIN_SUPPORT, (1 - MAX_CLIPPED) * offered)] = np.nan

    sparse = max(1, int(np.sqrt(blank.size / NOISE_PIXELS)))
    y, x = (sparse * coordinate for coordinate in np.nonzero(measurable[::sparse, ::sparse]))
    errors = np.abs(plane.pixels[y, x] / level[y // step, x // step] - 1)
    errors = errors[np.isfinite(errors)]
    noise = DEVIATION_PER_MAD * np.median(errors) if errors.size else np.nan

    ink = np.where(usable[rows, columns], plane.pixels[rows, columns], np.float32(np.nan))
    return ink / plane.full_scale, level[rows // step, columns // step] / plane.full_scale, np.asarray(noise)


def _local_mean(image: Array, step: int, sigma: float) -> Floats:
    """Return a Gaussian mean with one value for each square of `step` pixels, to keep large pages cheap."""
    padded = cv2.copyMakeBorder(
        image, 0, -image.shape[0] % step, 0, -image.shape[1] % step, cv2.BORDER_REPLICATE
    )
    size = padded.shape[1] // step, padded.shape[0] // step
    # Floats, as rounding to eight bits would show in the support of crowded writing.
    coarse = cv2.resize(padded.astype(np.float32), size, interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.GaussianBlur(coarse, (0, 0), sigma / step), np.float32)
