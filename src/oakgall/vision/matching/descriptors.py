"""A picture's features: a local descriptor for each keypoint, and a global one for its whole outline.

Both are histograms of gradient directions in an upright grid of cells, as in SIFT. A flip or a quarter turn
only permutes such a histogram, so a query is described once and looked up in all eight orientations.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from oakgall.vision.arrays import Array, Floats
from oakgall.vision.matching.picture import Picture, blurred, evened

STORED_SIZES = (128, 90, 64)  # px
SIZES = (*STORED_SIZES, 51, 40, 32)  # a query has smaller ones too: so a fifth of a block finds the whole
KEYPOINTS_PER_PIXEL = 0.4  # of size
STORED_KEYPOINTS = round(KEYPOINTS_PER_PIXEL * sum(STORED_SIZES))
DIRECTIONS = 8
KEYPOINT_CELLS, OUTLINE_CELLS = 4, 6  # along each side
CELL_WINDOW, CELL_STEP = np.array([1, 3, 5, 7, 9, 9, 7, 5, 3, 1], np.float32), 5  # px
_CELLS = np.array(
    [
        np.pad(CELL_WINDOW, (CELL_STEP * cell, CELL_STEP * (KEYPOINT_CELLS - 1 - cell)))
        for cell in range(KEYPOINT_CELLS)
    ]
)
OUTLINE_SIDE, OUTLINE_TRIM = 66, 0.06  # px; share of each side, which is margin

# The quarter turns, then the same of the mirror image, each acting on (x, y).
_TURN = np.array([[0, -1], [1, 0]])
ORIENTATIONS = np.array(
    [np.linalg.matrix_power(_TURN, turns) @ np.diag([flip, 1]) for flip in (1, -1) for turns in range(4)]
)
EVERY_WAY = range(len(ORIENTATIONS))
UPRIGHT, MIRRORED = 0, 4


@dataclass(frozen=True, slots=True)
class Keypoints:
    """Distinct places in a picture."""

    positions: Floats  # (x, y) of each, in sizes from the centre
    sizes: Array  # the size of the picture at which each was seen


@dataclass(frozen=True, slots=True)
class Features:
    """What a picture is stored and looked up by."""

    keypoints: Keypoints
    descriptors: Floats  # a row for each keypoint
    outline: Floats  # one row


def extract_features(picture: Picture) -> Features:
    keypoints = [find_keypoints(picture, size) for size in SIZES]
    descriptors = np.concatenate(
        [
            keypoint_descriptors(picture, size, positions)
            for size, positions in zip(SIZES, keypoints, strict=True)
        ]
    )
    return Features(
        Keypoints(np.concatenate(keypoints), np.repeat(SIZES, [len(positions) for positions in keypoints])),
        descriptors,
        outline_descriptor(picture),
    )


def find_keypoints(picture: Picture, size: int) -> Floats:
    """Return the positions of the strongest extrema of a difference of Gaussians."""
    image = picture.at(size).astype(np.float32)
    strength = np.abs(evened(blurred(image, 1.6) - blurred(image, 2.6), reach=15, floor=0.5))
    peaks = (strength == cv2.dilate(strength, np.ones((3, 3), np.uint8))) & (strength > 0.3)
    border = min(5, min(image.shape) // 4)
    rows, columns = np.nonzero(peaks[border:-border, border:-border])
    rows, columns = rows + border, columns + border
    best = np.argsort(-strength[rows, columns], kind="stable")[: round(KEYPOINTS_PER_PIXEL * size)]
    pixels = np.column_stack([columns[best], rows[best]])
    return ((pixels + 0.5) / image.shape[::-1] - 0.5) * picture.extent


def keypoint_descriptors(picture: Picture, size: int, positions: Floats) -> Floats:
    """Return one histogram for each position, of the 20 x 20 px around it."""
    image = picture.at(size)
    side = len(_CELLS.T)
    planes = cv2.copyMakeBorder(_direction_planes(image), *[side // 2] * 4, cv2.BORDER_CONSTANT)
    x, y = np.floor((positions / picture.extent + 0.5) * image.shape[::-1]).astype(int).T
    windows = sliding_window_view(planes.reshape(len(planes), -1), (side, side * DIRECTIONS))
    rows = (_CELLS @ windows[y, x * DIRECTIONS]).reshape(-1, side, DIRECTIONS)
    return _rooted((_CELLS @ rows).reshape(len(positions), KEYPOINT_CELLS**2 * DIRECTIONS))


def outline_descriptor(picture: Picture) -> Floats:
    """Return one histogram, as a row, of the whole picture stretched to a square."""
    image = picture.at(STORED_SIZES[0])
    down, across = (round(OUTLINE_TRIM * side) for side in image.shape)
    inner = image[down : image.shape[0] - down, across : image.shape[1] - across]
    square = cv2.resize(inner, (OUTLINE_SIDE, OUTLINE_SIDE), interpolation=cv2.INTER_AREA)
    centres = (np.arange(OUTLINE_CELLS) + 0.5) * OUTLINE_SIDE / OUTLINE_CELLS - 0.5
    away = np.abs(np.arange(OUTLINE_SIDE) - centres[:, None]) * OUTLINE_CELLS / OUTLINE_SIDE
    weights = np.maximum(0, 1 - away).astype(np.float32)
    rows = np.tensordot(weights, _direction_planes(square), 1)
    return _rooted((weights @ rows).reshape(1, -1))


def oriented(descriptors: Floats, cells: int, orientations: Sequence[int] = EVERY_WAY) -> Floats:
    """Return the histograms as each of these orientations of the picture would give them."""
    return np.stack([descriptors.take(_permutations(cells)[turn], axis=1) for turn in orientations])


def _direction_planes(image: Array) -> Floats:
    """Return each pixel's gradient strength, shared between the two nearest of the directions."""
    smooth = blurred(image.astype(np.float32), 0.8)
    strength, angle = cv2.cartToPolar(cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1))
    place = angle.ravel() * np.float32(DIRECTIONS / (2 * np.pi))
    lower = place.astype(np.int32)
    upper_share = strength.ravel() * (place - lower.astype(np.float32))
    planes = np.zeros(image.size * DIRECTIONS, np.float32)
    start = np.arange(0, planes.size, DIRECTIONS, dtype=np.int32)
    planes[start + (lower & (DIRECTIONS - 1))] = strength.ravel() - upper_share
    planes[start + ((lower + 1) & (DIRECTIONS - 1))] = upper_share
    return planes.reshape(*image.shape, DIRECTIONS)


def _rooted(descriptors: Floats) -> Floats:
    return np.sqrt(np.maximum(descriptors, 0) / (descriptors.sum(axis=1, keepdims=True) + 1e-6))


@cache
def _permutations(cells: int) -> Array:
    """Return, for each orientation, the bin of the upright histogram that lands in each bin."""
    middle = (cells - 1) / 2
    row, column, direction = np.indices((cells, cells, DIRECTIONS)).reshape(3, -1)
    angle = direction * 2 * np.pi / DIRECTIONS
    backwards = ORIENTATIONS.swapaxes(1, 2)
    x, y = np.rint(backwards @ [column - middle, row - middle] + middle).astype(int).swapaxes(0, 1)
    across, down = (backwards @ [np.cos(angle), np.sin(angle)]).swapaxes(0, 1)
    turned = np.rint(np.arctan2(down, across) * DIRECTIONS / (2 * np.pi)).astype(int) % DIRECTIONS
    return (y * cells + x) * DIRECTIONS + turned
