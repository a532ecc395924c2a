"""Find the places that print in some impressions of a block and not in others."""

import cv2
import numpy as np

from oakgall.ornaments.wear.reading import Reading, box_of, mask_of, read_suspect
from oakgall.ornaments.wear.stack import SIZE, Stack
from oakgall.ornaments.wear.suspects import disc, find_suspects
from oakgall.records.arrays import Array, Floats
from oakgall.records.wear import Mark, Shape

MOST_READ = 80  # places, however many impressions there are, so that the cost stays linear
LEAST_SCANNED = 5  # px of the scan itself; a smaller loss is a grain of the paper
OUTLINE = 0.04 * SIZE  # px; a loss within this of the block's edge is in its outline


def find_marks(stack: Stack) -> list[Mark]:
    """Return the marks from the top down, whether or not they will prove to last."""
    depth = _depth(stack)
    readings = [one for one in _readings(stack) if (depth.flat[one.pixels] > 0).mean() > 0.5]
    numbers = np.array(stack.numbers)
    marks: list[Mark] = []
    for one in sorted(readings, key=lambda one: one.pixels.min()):
        resolved = len(one.pixels) >= LEAST_SCANNED * stack.grain**2
        damaged, whole = (frozenset(numbers[side & resolved].tolist()) for side in (one.damaged, one.whole))
        if damaged and whole:
            box = box_of(one.pixels, depth.shape)
            marks.append(Mark(len(marks) + 1, _shape(one.pixels, depth), box, damaged, whole))
    return marks


def _readings(stack: Stack) -> list[Reading]:
    shape = stack.ink.shape[1:]
    taken, tries = np.zeros(shape, bool), np.zeros(shape, np.uint8)
    readings, left = [], MOST_READ
    for suspect in find_suspects(stack):
        if taken.flat[suspect.pixels].mean() > 0.5 or tries.flat[suspect.pixels].mean() >= 2:
            continue
        tries.flat[suspect.pixels] += 1
        reading = read_suspect(stack, suspect)
        if reading and taken.flat[reading.pixels].mean() < 0.5:
            readings.append(reading)
            taken |= cv2.dilate(mask_of(reading.pixels, shape).view(np.uint8), disc(3)) > 0
        if not (left := left - 1):
            break
    return readings


def _depth(stack: Stack) -> Floats:
    """Return how far each pixel lies within the hull of what always prints. Beyond it is other matter."""
    always = ((stack.ink > 0.4) & stack.inside).sum(axis=0) > 0.75 * np.maximum(stack.inside.sum(axis=0), 2)
    hull = np.zeros(always.shape, np.uint8)
    if always.any():
        cv2.fillConvexPoly(hull, cv2.convexHull(cv2.findNonZero(always.view(np.uint8))), 1)
    return cv2.distanceTransform(np.pad(hull, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]


def _shape(pixels: Array, depth: Floats) -> Shape:
    points = np.column_stack(np.divmod(pixels, depth.shape[1])[::-1]).astype(np.float32)
    width, length = sorted(cv2.minAreaRect(points)[1])
    deep = depth.flat[pixels]
    if length > max(4 * width, 0.08 * SIZE) and deep.max() > OUTLINE:
        return Shape.CRACK
    return Shape.BREAK if deep.min() < OUTLINE / 2 else Shape.HOLE
