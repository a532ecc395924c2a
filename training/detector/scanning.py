"""What paper, light and cameras do to a patch. None of it moves an ornament."""

import cv2
import numpy as np
from numpy.random import Generator

from oakgall.vision.arrays import Array, Grey
from training.detector.sheet import paper_level


def cloud(rng: Generator, cells: int, side: int) -> Array:
    """Return smooth noise from about 0 to 1."""
    return cv2.resize(rng.random((cells, cells), np.float32), (side, side), interpolation=cv2.INTER_CUBIC)


def shadow(rng: Generator, side: int) -> Array:
    """Return the light left by a gutter or a lifted edge, from 0 to 1."""
    distance = (np.arange(side, dtype=np.float32) - rng.uniform(0, side)) / rng.uniform(6, 70)
    if rng.random() < 0.4:
        distance = distance.clip(0, None) if rng.random() < 0.5 else distance.clip(None, 0)
    light = 1 - rng.uniform(0.3, 0.85) * np.exp(-(np.abs(distance) ** rng.uniform(1, 2)))
    return light[None] if rng.random() < 0.8 else light[:, None]


def microfilmed(rng: Generator, grey: Array) -> Array:
    """Threshold at twice the resolution, as a bitonal scan is finer than what the network reads."""
    side = len(grey)
    fine = cv2.resize(
        grey + 0.15 * cloud(rng, side // 2, side), None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC
    )
    white = cv2.threshold(fine, rng.uniform(0.62, 0.88), 1, cv2.THRESH_BINARY)[1]
    return cv2.resize(white, (side, side), interpolation=cv2.INTER_AREA)


def scanned(rng: Generator, patch: Grey, verso: Grey) -> Grey:
    """Return a square patch as another press, paper and camera might give it, with `verso` behind it."""
    side = len(patch)
    grey = patch.astype(np.float32) / max(paper_level(patch), 100)
    if rng.random() < 0.12:
        grey = microfilmed(rng, grey)
    else:
        grey = cv2.pow(grey, float(np.exp(rng.uniform(-0.3, 0.6))))
        if rng.random() < 0.3:  # uneven inking
            grey = 1 - (1 - grey) * (1 - rng.uniform(0, 0.45) * cloud(rng, 6, side))
        if rng.random() < 0.25:
            behind = cv2.GaussianBlur(verso, (0, 0), rng.uniform(0.6, 1.4)).astype(np.float32)
            grey *= 1 - rng.uniform(0.05, 0.25) * (1 - behind / paper_level(verso)).clip(0, 1)
        if rng.random() < 0.3:  # stains
            grey *= 1 - rng.uniform(0.05, 0.3) * cloud(rng, int(rng.integers(3, 14)), side) ** 2
        grey = 1 - (1 - grey) * rng.uniform(0.65, 1.1)
    if rng.random() < 0.2:
        grey *= shadow(rng, side)
    if rng.random() < 0.4:
        blurred = cv2.GaussianBlur(grey, (0, 0), rng.uniform(0.4, 0.9))
        grey = blurred if rng.random() < 0.6 else 2 * grey - blurred
    if rng.random() < 0.3:
        grey += rng.uniform(0.02, 0.1) * (rng.random((side, side), np.float32) - 0.5)
    return (grey * min(255, rng.uniform(140, 290))).clip(0, 255).astype(np.uint8)
