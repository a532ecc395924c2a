"""Synthetic handwritten leaves whose inks are known, imaged at any wavelength.

The hand, the pen, the dips, the stains and the light are all drawn apart from the ink.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from oakgall.geometry import Box
from oakgall.specimens.chance import mottle
from oakgall.specimens.scribe import Hand, write
from oakgall.vision.arrays import Array, Floats, Mask

# -- How inks, parchment and stains reflect light from 400 to 1700 nm.

_WAVELENGTHS = (400, 460, 550, 620, 700, 850, 940, 1100, 1300, 1700)  # nm


@dataclass(frozen=True, slots=True)
class Material:
    name: str
    reflectances: tuple[float, ...]  # of an ordinary stroke, at each of the wavelengths above
    grain: float = 0.0  # how unevenly it lies: a pigment clumps, and a dye soaks in

    def reflectance(self, wavelength: float) -> float:
        return float(np.interp(wavelength, _WAVELENGTHS, self.reflectances))

    def density(self, wavelength: float) -> float:
        """Return the optical density, ln(parchment / material), of an ordinary stroke."""
        return max(0.0, float(np.log(PARCHMENT.reflectance(wavelength) / self.reflectance(wavelength))))


# Invented curves, of the shapes that the literature reports for each kind.
PARCHMENT = Material("parchment", (0.30, 0.43, 0.62, 0.72, 0.77, 0.81, 0.82, 0.82, 0.82, 0.80))
STAIN = Material("stain", (0.15, 0.25, 0.44, 0.57, 0.67, 0.77, 0.80, 0.81, 0.82, 0.80))

IRON_GALL = Material("iron-gall", (0.03, 0.04, 0.07, 0.11, 0.15, 0.29, 0.43, 0.63, 0.79, 0.79), 0.08)
PALE_IRON_GALL = Material(
    "pale iron-gall", (0.05, 0.08, 0.16, 0.25, 0.38, 0.62, 0.73, 0.80, 0.82, 0.80), 0.06
)
SEPIA = Material("sepia", (0.03, 0.04, 0.07, 0.11, 0.13, 0.16, 0.19, 0.25, 0.40, 0.58), 0.12)
BISTRE = Material("bistre", (0.06, 0.08, 0.14, 0.18, 0.20, 0.23, 0.25, 0.26, 0.27, 0.28), 0.18)
CARBON = Material("carbon", (0.03, 0.04, 0.05, 0.05, 0.06, 0.06, 0.06, 0.06, 0.06, 0.06), 0.22)
VERMILION = Material("vermilion", (0.04, 0.04, 0.07, 0.52, 0.71, 0.79, 0.81, 0.82, 0.82, 0.80), 0.12)

INKS = (IRON_GALL, PALE_IRON_GALL, SEPIA, BISTRE, CARBON, VERMILION)


# -- A leaf of parchment with writing on it, and photographs of it.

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


# -- A small manuscript with a history: a gloss that was added, and a leaf that was replaced.

WIDTH, HEIGHT = 1050, 1400  # pixels

_RUBRIC = Box(90, 95, 640, 62)
_UPPER, _LOWER = Box(90, 155, 640, 540), Box(90, 695, 640, 540)
_GLOSSES = Box(765, 250, 230, 290), Box(765, 800, 230, 290)


def make_manuscript(rng: Generator) -> dict[str, Leaf]:
    """Return two leaves by name.

    f1r is in iron-gall under a red heading, and a later reader has glossed it in carbon. f2r was
    supplied in sepia, which matches the iron-gall to the eye but stays dark in the near infrared.
    """
    scribe, supplier, reader = Hand.random(rng), Hand.random(rng), Hand.random(rng, 14, cursive=True)
    first = [
        Passage("rubric", _RUBRIC, VERMILION, scribe),
        Passage("upper text", _UPPER, IRON_GALL, scribe),
        Passage("lower text", _LOWER, IRON_GALL, scribe),
        Passage("upper gloss", _GLOSSES[0], CARBON, reader),
        Passage("lower gloss", _GLOSSES[1], CARBON, reader),
    ]
    second = [
        Passage("rubric", _RUBRIC, VERMILION, supplier),
        Passage("upper text", _UPPER, SEPIA, supplier),
        Passage("lower text", _LOWER, SEPIA, supplier),
    ]
    return {"f1r": write_leaf(WIDTH, HEIGHT, first, rng), "f2r": write_leaf(WIDTH, HEIGHT, second, rng)}
