"""Two registered pictures on one grid of pixels, without the neighbouring text."""

from dataclasses import dataclass

import cv2
import numpy as np

from oakgall.ornaments.matching.picture import WHOLE, Part, strokes_of
from oakgall.ornaments.matching.register import Registration
from oakgall.records.arrays import Floats, Grey, Mask

COARSE = 64  # px; shapes show at this size, and the grain of ink and paper does not
MAX_TRIM = 0.17  # of each side: as much text as a loose box takes in


@dataclass(frozen=True, slots=True)
class Aligned:
    frame: Grey
    other: Grey
    inside: Mask  # where both show their ornament


def align(registration: Registration, size: int, trim: Part = WHOLE) -> Aligned:
    frame = registration.frame.at(size)
    moving = registration.other.at(registration.other_size(size))
    other, overlap = registration.warp.pull(moving, registration.other, frame.shape, cv2.INTER_CUBIC)
    inside = np.zeros_like(overlap)
    inside[trim.slices(frame.shape)] = overlap[trim.slices(frame.shape)]
    return Aligned(frame, other, inside)


def find_trim(registration: Registration) -> Part:
    """Return the edges beyond which the pictures agree less than half as well as they do overall."""
    aligned = align(registration, COARSE)
    a, b = (strokes_of(grey) * aligned.inside for grey in (aligned.frame, aligned.other))
    shared, energy = a * b, (a * a + b * b) / 2
    worth = shared - energy * max(shared.sum(), 0) / (energy.sum() + 1e-6) / 2
    across, down = worth.sum(axis=0), worth.sum(axis=1)
    return Part(_cut(across), _cut(down), 1 - _cut(across[::-1]), 1 - _cut(down[::-1]))


def _cut(worth: Floats) -> float:
    dropped = np.cumsum([0, *worth[: round(MAX_TRIM * len(worth))]])
    return int(dropped.argmin()) / len(worth)
