"""A leaf of parchment with writing on it, and photographs of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from oakgall.geometry import Box
from oakgall.records.arrays import Array, Floats, Mask
from oakgall.specimens.chance import mottle
from oakgall.specimens.manuscripts.inks import PARCHMENT, STAIN, Material
from oakgall.specimens.manuscripts.scribe import Hand, write

COLOUR_WAVELENGTHS = (620, 550, 460)  # nm: red, green and blue
LENS_BLUR = 0.6  # pixels
NOISE = 0.004  # share of white
GAMMA = 2.2


@dataclass(frozen=True, slots=True)
class Passage:
    """A stretch of writing by one hand in one ink."""

    name: str
    box: Box
    ink: Material
    hand: Hand


@dataclass(frozen=True, slots=True, eq=False)
class Leaf:
    passages: tuple[Passage, ...]
    amounts: tuple[Floats, ...]  # of ink, over each passage's box: 1 is an ordinary stroke
    skin: Floats  # the parchment's own unevenness, about 1
    stain: Floats  # 1 is an ordinary stain

    @property
    def strokes(self) -> Mask:
        """The true ink mask."""
        mask = np.zeros(self.skin.shape, bool)
        for passage, amount in zip(self.passages, self.amounts, strict=True):
            mask[passage.box.slices] |= amount > 0.3
        return mask

    def reflectance(self, wavelength: float) -> Floats:
        density = self.stain * STAIN.density(wavelength)
        for passage, amount in zip(self.passages, self.amounts, strict=True):
            density[passage.box.slices] += amount * passage.ink.density(wavelength)
        return PARCHMENT.reflectance(wavelength) * self.skin * np.exp(-density)


def write_leaf(width: int, height: int, passages: Sequence[Passage], rng: Generator, stains: int = 2) -> Leaf:
    shape = (height, width)
    skin = (
        1 + 0.018 * mottle(rng, shape, 170) + 0.01 * mottle(rng, shape, 24) + 0.01 * mottle(rng, shape, 2.5)
    )
    amounts = []
    for passage in passages:
        amount = write(passage.box, passage.hand, rng)
        amounts.append(amount * np.maximum(1 + passage.ink.grain * mottle(rng, amount.shape, 2), 0))
    return Leaf(tuple(passages), tuple(amounts), skin, _stains(width, height, stains, rng))


def _stains(width: int, height: int, count: int, rng: Generator) -> Floats:
    """Return the grime of handling along the edges, and water stains with their tide lines."""
    shape = (height // 4, width // 4)
    y, x = np.indices(shape, np.float32)
    edge = np.minimum(np.minimum(x, shape[1] - x), np.minimum(y, shape[0] - y))
    stain = np.exp(-edge / 7) * (1 + 0.25 * mottle(rng, shape, 12))
    for _ in range(count):
        reach = np.hypot(x - rng.uniform(0, shape[1]), y - rng.uniform(0, shape[0]))
        reach = reach / (rng.uniform(0.1, 0.22) * shape[1]) + 0.1 * mottle(rng, shape, 22)
        stain += rng.uniform(0.2, 0.4) * ((reach < 1) * 0.7 + np.exp(-(((reach - 1) / 0.05) ** 2)))
    return cv2.resize(stain.astype(np.float32), (width, height), interpolation=cv2.INTER_LINEAR)


def photograph(leaf: Leaf, wavelength: float, rng: Generator) -> Array:
    """Return one band in 16 bits, linear in light, with its own exposure and uneven lighting."""
    return _expose(leaf.reflectance(wavelength) * _lighting(leaf, rng), rng)


def colour_scan(leaf: Leaf, rng: Generator) -> Array:
    """Return the leaf in 16-bit RGB, with a display's tone curve."""
    light = _lighting(leaf, rng)
    linear = np.dstack([leaf.reflectance(wavelength) * light for wavelength in COLOUR_WAVELENGTHS])
    return _expose(linear ** (1 / GAMMA), rng)


def _lighting(leaf: Leaf, rng: Generator) -> Floats:
    height, width = leaf.skin.shape
    x, y = np.linspace(-1, 1, width, dtype=np.float32), np.linspace(-1, 1, height, dtype=np.float32)[:, None]
    across, down = rng.uniform(-0.08, 0.08), rng.uniform(-0.08, 0.08)
    return rng.uniform(0.88, 1) * (1 + across * x + down * y - 0.04 * (x * x + y * y))


def _expose(light: Floats, rng: Generator) -> Array:
    seen = cv2.GaussianBlur(light, (0, 0), LENS_BLUR) + NOISE * rng.standard_normal(light.shape, np.float32)
    return (seen.clip(0, 1) * 65535).astype(np.uint16)
