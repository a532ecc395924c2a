"""Rough placings of one small image on another, the cheapest first. Tiles must confirm one."""

import itertools
import math
from collections.abc import Iterator

import cv2
import numpy as np

from oakgall.imaging.registration.tiles import relief
from oakgall.imaging.registration.warp import scaling, shift
from oakgall.records.arrays import Array, Floats

SEARCH_SIDE = 160  # pixels: the longer side at which every turn and scale is tried
SEARCH_TURNS = (0, -3, 3, -6, 6, -9, 9)  # degrees from each quarter turn
SEARCH_SCALES = tuple(1.05**step for step in range(-5, 6))  # from filling the frame
KEYPOINTS = 3000
RATIO = 0.85  # Lowe's test


def guesses(fixed: Array, moving: Array, as_framed: Floats) -> Iterator[Floats]:
    yield as_framed
    yield from _by_keypoints(fixed, moving)
    yield from _by_search(fixed, moving)


def _by_keypoints(fixed: Array, moving: Array) -> Iterator[Floats]:
    """Any turn, scale and crop, if enough of the writing shows in both."""
    sift = cv2.SIFT_create(KEYPOINTS)
    (here, described), (there, known) = (
        sift.detectAndCompute(np.clip(128 + 40 * relief(image), 0, 255).astype(np.uint8), None)
        for image in (moving, fixed)
    )
    if min(len(here), len(there)) < 4:
        return
    nearest = cv2.BFMatcher().knnMatch(described, known, k=2)
    pairs = [
        (here[a.queryIdx].pt, there[a.trainIdx].pt) for a, b in nearest if a.distance < RATIO * b.distance
    ]
    if len(pairs) < 4:
        return
    source, target = np.array(pairs, np.float32).swapaxes(0, 1).copy()
    matrix, _ = cv2.estimateAffinePartial2D(source, target, ransacReprojThreshold=5, maxIters=20_000)
    if matrix is not None and 1 / 8 < math.hypot(*matrix[0, :2]) < 8:
        yield np.vstack([matrix, [0, 0, 1]])


def _by_search(fixed: Array, moving: Array) -> Iterator[Floats]:
    """Correlate whole images, which adds up traces of ink too faint for any keypoint."""
    (target, down), (source, from_moving) = _thumbnail(fixed), _thumbnail(moving)
    side = cv2.getOptimalDFTSize(3 * SEARCH_SIDE // 2)
    spectrum = cv2.dft(cv2.warpAffine(target, np.eye(2, 3), (side, side)))
    centre, middle = ((np.array(image.shape[::-1]) - 1) / 2 for image in (source, target))
    scored = []
    for quarter, turn, scale in itertools.product(range(0, 360, 90), SEARCH_TURNS, SEARCH_SCALES):
        turned = np.vstack([cv2.getRotationMatrix2D((0, 0), quarter + turn, scale), [0, 0, 1]])
        matrix = shift(*middle) @ turned @ shift(*-centre)
        placed = cv2.warpAffine(source, matrix[:2], (side, side))
        product = cv2.mulSpectrums(spectrum, cv2.dft(placed), 0, conjB=True)
        _, best, _, place = cv2.minMaxLoc(cv2.idft(product, flags=cv2.DFT_REAL_OUTPUT))
        offset = (np.array(place) + side // 2) % side - side // 2
        scored.append((best / (cv2.norm(placed) + 1e-6), shift(*offset) @ matrix))
    for _, matrix in sorted(scored, key=lambda one: -one[0])[:3]:
        yield np.linalg.inv(down) @ matrix @ from_moving


def _thumbnail(image: Array) -> tuple[Floats, Floats]:
    scale = SEARCH_SIDE / max(image.shape)
    size = max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale))
    return relief(cv2.resize(image, size, interpolation=cv2.INTER_AREA)), scaling(scale)
