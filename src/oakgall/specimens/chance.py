"""Random choices and random fields."""

from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator

from oakgall.vision.arrays import Floats

T = TypeVar("T")


def pick(rng: Generator, choices: Sequence[T]) -> T:
    """Return one of the choices, with its own type (`rng.choice` would make it a NumPy value)."""
    return choices[int(rng.integers(len(choices)))]


def mottle(rng: Generator, shape: tuple[int, ...], grain: float) -> Floats:
    """Return smooth noise about 0, with a deviation near 1 and blotches `grain` pixels across."""
    height, width = shape
    coarse = rng.standard_normal((int(height / grain) + 2, int(width / grain) + 2), dtype=np.float32)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
