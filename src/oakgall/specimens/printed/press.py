"""Pulling a print: ink, pressure and paper."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from oakgall.errors import UsageError
from oakgall.specimens.chance import mottle
from oakgall.specimens.curves import SUBPIXEL_BITS, bow, fixed_point, oval, ribbon
from oakgall.specimens.latin import prose
from oakgall.specimens.printed.cutting import Woodblock
from oakgall.specimens.printed.typesetting import Face, Fount, set_line
from oakgall.vision.arrays import Array, Floats, Grey

BLACK = (36, 30, 27)
RED = (178, 52, 36)
_SMALLEST, _LARGEST = 8, 4000  # pixels
_MARGIN = 0.06  # of each side of a single impression


@dataclass(frozen=True, slots=True)
class Presswork:
    """How one sheet was printed. The defaults are those of a careful pull."""

    spread: float = 0.0  # from -1, starved, to 1, clogged
    unevenness: float = 0.3  # of the inking, from 0 to 1
    wear: float = 0.0  # from 0 to 1: worn wood prints broad and blunt
    show_through: float = 0.0  # how much light the other side's ink takes, from 0 to 1
    skew: float = 0.0  # degrees
    stretch: float = 0.0  # of the width against the height, as damp paper dries
    paper: tuple[float, float, float] = (234, 223, 198)
    ink: tuple[float, float, float] = BLACK
    creases: int = 0  # pleats in the damp sheet, which took no ink. Each crosses something that is printed
    holes: int = 0  # eaten through the leaf since, each in something that is printed

    @classmethod
    def random(cls, rng: Generator) -> "Presswork":
        light, tan = rng.uniform(228, 243), rng.uniform(0.7, 1.25)
        return cls(
            spread=rng.uniform(-0.5, 0.6),
            unevenness=rng.uniform(0.2, 0.7),
            wear=rng.uniform(0, 0.3),
            show_through=rng.uniform(0.02, 0.11),
            skew=rng.uniform(-0.8, 0.8),
            stretch=rng.uniform(-0.01, 0.01),
            paper=(light, light - 12 * tan, light - 38 * tan),
        )

    def squared_for(self, face: Grey) -> "Presswork":
        """Return it with less skew for a long row, whose ends would else leave a crop's narrow margin."""
        height, width = face.shape
        return replace(self, skew=self.skew * min(1, 5 * height / width))

    def lie(self, shape: tuple[int, ...]) -> Floats:
        """Return the 2 x 3 matrix that takes a forme's pixels to the sheet's."""
        centre = np.array(shape[::-1]) / 2
        linear = cv2.getRotationMatrix2D((0, 0), self.skew, 1)[:, :2] * [1 + self.stretch, 1]
        return np.column_stack([linear, centre - linear @ centre])


def pull(forme: Grey, verso: Grey, work: Presswork, rng: Generator, softness: float = 0.7) -> Array:
    """Return the RGB sheet printed from `forme`, with `verso` printed on its back.

    `softness` is how far ink is squeezed from the edge of a line, in pixels.
    """
    shape = forme.shape
    relief = cv2.warpAffine(forme, work.lie(shape), shape[::-1]).astype(np.float32) / 255
    relief = cv2.GaussianBlur(relief, (0, 0), softness * (1 + 0.6 * work.wear))
    fibres = mottle(rng, shape, 2 * max(softness, 0.7))
    supply = work.spread + 0.45 * work.unevenness * mottle(rng, shape, 170 * softness)
    # The more ink there is, the farther down the shoulder of a line it prints.
    level = np.clip(0.44 - 0.14 * supply - 0.06 * work.wear + 0.05 * fibres, 0.22, 0.8)
    cover = np.clip((relief - level) * 2.3 + 0.5, 0, 1)
    # Where it runs short, it misses the hollows of the paper.
    cover *= np.clip(1.25 + 0.3 * supply - 0.24 * fibres, 0.25, 1) * np.clip(0.95 + 0.08 * supply, 0.7, 1)
    light = 1 + 0.011 * fibres + 0.007 * mottle(rng, shape, 200 * softness) + 0.004 * mottle(rng, shape, 14)
    light -= cv2.GaussianBlur(cv2.flip(verso, 1), (0, 0), 2 * softness) * np.float32(work.show_through / 255)
    if work.creases or work.holes:
        cover *= 1 - _flaws_of_the_leaf(relief, work, softness, rng)
    bare = light * (1 - cover)
    channels = zip(work.paper, work.ink, strict=True)
    return cv2.merge(
        [cv2.addWeighted(bare, paper, cover, ink, 0, dtype=cv2.CV_8U) for paper, ink in channels]
    )


def _flaws_of_the_leaf(relief: Floats, work: Presswork, softness: float, rng: Generator) -> Floats:
    """Return how far creases and holes blank each pixel. They are as wide as cracks and wormholes."""
    flaws = np.zeros(relief.shape, np.uint8)
    blackness = cv2.blur(relief, (round(20 * softness),) * 2).ravel()
    for number in range(work.creases + work.holes):
        spots = rng.integers(relief.size, size=40)
        row, column = divmod(spots[np.argmax(blackness[spots])], relief.shape[1])
        centre = complex(column, row)
        if number < work.creases:
            reach = max(relief.shape) * np.exp(1j * rng.uniform(0, np.pi))
            outline = ribbon(bow(centre - reach, centre + reach, 0, 24), softness * rng.uniform(4, 8))
        else:
            outline = oval(centre, softness * rng.uniform(6, 12))
        cv2.fillPoly(flaws, [fixed_point(outline)], 255, cv2.LINE_AA, SUBPIXEL_BITS)
    return flaws.astype(np.float32) / 255


def print_impression(
    block: Woodblock,
    rng: Generator,
    size: float = 300,
    *,
    damage: int = 0,
    work: Presswork | None = None,
) -> Array:
    """Return an RGB print of the block, with a margin of 6% on each side.

    `size` is the square root of the ornament's area in pixels, and `damage` the number of `block.damage`
    that it has suffered. Without `work`, the presswork is random and the ink black; for red, give
    `Presswork(ink=RED)`.
    """
    if not 0 <= damage <= len(block.damage):
        raise UsageError(f"A block cannot have suffered {damage} mishaps. Give 0 to {len(block.damage)}.")
    if not _SMALLEST <= size <= _LARGEST:
        raise UsageError(
            f"A specimen cannot be printed at size {size}. Give {_SMALLEST} to {_LARGEST} pixels."
        )
    face = block.face_at(size, damage)
    forme = np.pad(face, [(round(side * _MARGIN),) * 2 for side in face.shape])
    verso = np.zeros_like(forme)
    fount = Fount(Face.ROMAN, max(6, round(size / 9)))
    for baseline in range(int(rng.integers(fount.leading)), len(verso) + fount.size, fount.leading):
        set_line(verso, " ".join(prose(rng, verso.shape[1] // fount.size)), fount, 0, baseline, rng)
    work = work or Presswork.random(rng).squared_for(face)
    return pull(forme, verso, work, rng, softness=max(0.45, size / 520))
