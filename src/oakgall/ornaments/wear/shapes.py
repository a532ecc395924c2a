"""Where a loss lies in the block, and what it looks like."""

from itertools import pairwise

import cv2
import numpy as np

from oakgall.ornaments.matching.picture import blurred
from oakgall.ornaments.wear.reading import Reading, box_of, mask_of, mean_ink, within
from oakgall.ornaments.wear.stack import SIZE, Stack
from oakgall.records.arrays import Array, Floats
from oakgall.records.wear import Shape

LEAST_LIKENESS = 0.65  # correlation. It parts the captions from the cuts in two editions of one real book
OUTLINE = 0.04 * SIZE  # px; a loss within this of the block's edge is in its outline
BLANKED = 0.7  # of the wood along a line: a crease takes all, and a crack ends within the block
ENCLOSED = 0.7  # of the rim of a loss
SHORT = 0.1 * SIZE  # px
LEAST_CROSSED = 8  # px of wood along the line, beyond the loss itself


def depth_in_block(stack: Stack) -> Floats:
    """Return how far each pixel lies within the hull of what always prints. Beyond it is other matter."""
    printed = ((stack.ink > 0.4) & stack.inside).sum(axis=0) / np.maximum(stack.inside.sum(axis=0), 2)
    # Two captions cross here and there, but only the block's own lines lie on one another all round.
    always = (printed > 0.75) & (_likeness(stack) > LEAST_LIKENESS)
    always = cv2.morphologyEx(always.view(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
    hull = np.zeros(always.shape, np.uint8)
    if always.any():
        cv2.fillConvexPoly(hull, cv2.convexHull(cv2.findNonZero(always)), 1)
    return cv2.distanceTransform(np.pad(hull, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]


def shape_of(pixels: Array, depth: Floats) -> Shape:
    width, length = sorted(cv2.minAreaRect(_points(pixels, depth.shape))[1])
    deep = depth.flat[pixels]
    if length > max(4 * width, 0.08 * SIZE) and deep.max() > OUTLINE:
        return Shape.CRACK
    return Shape.BREAK if deep.min() < OUTLINE / 2 else Shape.HOLE


def is_creaselike(stack: Stack, reading: Reading) -> bool:
    """Tell whether some straight line through the loss is blank from one edge of the picture to the other."""
    before, after = (mean_ink(stack.ink, stack.inside, side) for side in (reading.whole, reading.damaged))
    wood = ((before > 0.6) & stack.inside[reading.damaged].any(axis=0)).astype(np.float32)
    wood.flat[reading.pixels] = 0
    lost = wood * (cv2.erode(after, np.ones((2, 2), np.uint8)) < 0.35)
    x, y = _points(reading.pixels, wood.shape).mean(axis=0).tolist()
    reach = max(wood.shape)
    # In polar form a line through the centre is two rows, half a turn apart.
    crossed, blank = (
        cv2.warpPolar(one, (reach, 720), (x, y), reach, cv2.WARP_FILL_OUTLIERS)
        .reshape(2, 360, -1)
        .sum(axis=(0, 2))
        for one in (wood, lost)
    )
    return bool(((crossed >= LEAST_CROSSED) & (blank > BLANKED * crossed)).any())


def is_gap(stack: Stack, reading: Reading) -> bool:
    """Tell whether the lost ink belongs to the design, as a blot or a pen stroke on one sheet would not.

    It does if wood remains nearly all round it, or if it is a short piece of a line that runs on both ways.
    """
    before, after = (
        mean_ink(stack.ink, stack.inside, side) > 0.5 for side in (reading.whole, reading.damaged)
    )
    place = mask_of(reading.pixels, before.shape)
    rim = within(place, 3) & ~within(place, 1)
    if after[rim].mean() > ENCLOSED:
        return True
    ends = cv2.connectedComponents((after & before & rim).view(np.uint8))[0] - 1
    thickness = cv2.distanceTransform(before.view(np.uint8), cv2.DIST_L2, 3)
    beyond = thickness[within(place, 12) & ~within(place, 3)].max(initial=0)
    return (
        ends > 1
        and bool(thickness[place].max() <= beyond)
        and box_of(reading.pixels, place.shape).size < SHORT
    )


def _points(pixels: Array, shape: tuple[int, ...]) -> Floats:
    return np.column_stack(np.divmod(pixels, shape[1])[::-1]).astype(np.float32)


def _likeness(stack: Stack) -> Floats:
    """Return the share of each neighbourhood's pattern that one impression has in common with the next."""
    shared, energy = np.zeros((2, *stack.ink.shape[1:]), np.float32)
    details = ((ink - blurred(ink, 3)) * inside for ink, inside in zip(stack.ink, stack.inside, strict=True))
    for a, b in pairwise(details):
        shared += blurred(a * b, 5)
        energy += np.sqrt(blurred(a * a, 5) * blurred(b * b, 5))
    return shared / (energy + 1e-4)
