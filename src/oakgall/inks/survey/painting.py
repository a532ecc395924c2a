"""Carry the groups of tiles over to the strokes themselves."""

import math

import cv2
import numpy as np

from oakgall.imaging.shapes import grown
from oakgall.inks.mask import Writing
from oakgall.inks.survey.field import Field
from oakgall.records.arrays import Array, Grey, Mask
from oakgall.records.survey import BLANK, UNASSIGNED

CROSSING_STROKES = 2.5  # so far from where two groups meet, a stroke belongs to neither
MAP_PIXELS = 3_000_000


def painted(field: Field, numbers: Array, writing: Writing, text: Mask) -> bytes:
    """Return the map of the strokes, given the group of each tile, from 1, or BLANK."""
    (height, width), side = text.shape, field.tiles.side
    cells = np.zeros((-(-height // side), -(-width // side)), np.uint8)
    measured = np.zeros(cells.shape, bool)
    cells[field.cells[:, 1], field.cells[:, 0]] = numbers
    measured[field.cells[:, 1], field.cells[:, 0]] = True
    # The tail of a letter is too little to measure. It goes with the tiles around it, if they agree.
    highest, mixed = _around(cells)
    cells = np.where(measured | mixed, cells, highest)
    strokes: Grey = cells.repeat(side, axis=0).repeat(side, axis=1)[:height, :width] * text
    if numbers.max() > 1:
        meeting = _around(strokes)[1] & text
        strokes[grown(meeting, round(CROSSING_STROKES * writing.stroke_width))] = BLANK
    strokes[writing.ink & (strokes == BLANK)] = UNASSIGNED
    return as_map(strokes)


def _around(numbers: Grey) -> tuple[Grey, Mask]:
    """Return the highest number that touches each place, and whether another touches it too."""
    brush = np.ones((3, 3), np.uint8)
    highest = cv2.dilate(numbers, brush)
    lowest_less_one = cv2.erode(numbers - np.uint8(1), brush)  # BLANK wraps round, out of the way
    return highest, lowest_less_one + np.uint8(1) != highest


def as_map(strokes: Grey) -> bytes:
    scale = min(1, math.sqrt(MAP_PIXELS / strokes.size))
    size = math.ceil(strokes.shape[1] * scale), math.ceil(strokes.shape[0] * scale)
    return cv2.imencode(".png", cv2.resize(strokes, size, interpolation=cv2.INTER_NEAREST))[1].tobytes()
