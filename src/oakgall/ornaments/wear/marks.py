"""Find the places that print in some impressions of a block and not in others."""

import cv2
import numpy as np

from oakgall.ornaments.wear.reading import Reading, box_of, mask_of, read_suspect
from oakgall.ornaments.wear.shapes import depth_in_block, is_creaselike, shape_of
from oakgall.ornaments.wear.stack import Stack
from oakgall.ornaments.wear.suspects import disc, find_suspects
from oakgall.records.wear import Mark

MOST_READ = 80  # places, however many impressions there are, so that the cost stays linear
# Measured on 44 chapbook blocks and on the initials of five partbooks, where 260 places came and went with
# the ink. A break that is seen only as clearly as those is told from them by being legible in every impression.
LEAST_SCANNED = 12  # px of the scan itself
STARK = 7.0  # times the chance departures, on both sides
LEGIBLE = 0.85  # of the impressions that show the place


def find_marks(stack: Stack) -> list[Mark]:
    """Return the marks from the top down, whether or not they will prove to last."""
    depth, numbers = depth_in_block(stack), np.array(stack.numbers)
    marks: list[Mark] = []
    for one in sorted(_readings(stack), key=lambda one: one.pixels.min()):
        resolved = len(one.pixels) >= LEAST_SCANNED * stack.grain**2
        damaged, whole = (frozenset(numbers[side & resolved].tolist()) for side in (one.damaged, one.whole))
        if not (damaged and whole) or (depth.flat[one.pixels] > 0).mean() <= 0.5:
            continue
        stark = all(np.median(one.clarity[side]) >= STARK for side in (one.damaged, one.whole))
        legible = (one.damaged | one.whole).sum() >= LEGIBLE * one.shown.sum()
        if stark or (legible and min(len(damaged), len(whole)) > 1):
            shape, box = shape_of(one.pixels, depth), box_of(one.pixels, depth.shape)
            marks.append(Mark(len(marks) + 1, shape, box, damaged, whole, stark, is_creaselike(stack, one)))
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
