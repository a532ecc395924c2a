"""Survey one capture: find its writing, group it, and paint each stroke with its group."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from oakgall.geometry import Box
from oakgall.imaging.shapes import grown
from oakgall.inks.mask import Writing, find_writing
from oakgall.inks.mask.bands import preview
from oakgall.inks.spectrum.tiles import Tiles, measure_tiles
from oakgall.inks.spectrum.verdict import Sample, judge
from oakgall.inks.stack import Stack
from oakgall.inks.survey.assignment import NONE, assign
from oakgall.inks.survey.candidates import LEAST_TILES
from oakgall.inks.survey.field import Field, field_of
from oakgall.inks.survey.grouping import find_groups
from oakgall.inks.survey.reduction import reduced, reduction_for
from oakgall.inks.survey.sifting import writing_only
from oakgall.records.arrays import Array, Grey, Mask
from oakgall.records.survey import BLANK, UNASSIGNED

SMALLEST_PASSAGE = 4  # tiles: fewer are a stray sign, and are not assigned
CROSSING_STROKES = 2.5  # so far from where two groups meet, a stroke belongs to neither
MAP_PIXELS = 3_000_000


@dataclass(frozen=True, slots=True, eq=False)
class LeafGroup:
    sample: Sample
    tiles: int  # that were assigned to it
    area: int  # of those, in the capture's pixels
    passages: tuple[Box, ...]


@dataclass(frozen=True, slots=True, eq=False)
class LeafSurvey:
    """All that is kept of a capture while the others are read."""

    capture: str
    groups: tuple[LeafGroup, ...]  # the largest first
    strokes: bytes  # as in an InkMap, but with this leaf's own numbers, from 1
    writing: tuple[Box, ...] = ()  # where there are no groups: the passages all the same
    cause: str = ""  # and why


def survey_leaf(stack: Stack) -> LeafSurvey:
    seen = preview(stack)
    factor = reduction_for(stack, seen.stroke_width)
    small = reduced(stack, factor)
    writing = find_writing(small, seen.of_reduced(small, factor))
    text = writing_only(writing.ink, writing.stroke_width)
    tiles = measure_tiles(small, writing, text)
    nothing = _png(writing.ink * np.uint8(UNASSIGNED))
    if len(tiles) < LEAST_TILES or not tiles.measured:
        return LeafSurvey(stack.name, (), nothing, cause="Too little writing was found, or it is clipped.")

    field = field_of(tiles)
    cause = _lack(Sample(stack.name, stack.name, tiles))
    clusters = [] if cause else find_groups(field, stack.name)
    labels = assign(field, [one.rows for one in clusters]) if clusters else np.full(len(tiles), NONE)
    groups: list[LeafGroup] = []
    numbers = np.zeros(len(tiles), np.uint8)
    for at in sorted(range(len(clusters)), key=lambda at: -np.count_nonzero(labels == at)):
        passages = _passages(field, labels == at)
        if max(map(len, passages), default=0) >= LEAST_TILES:
            rows = np.concatenate(passages)
            boxes = tuple(_box(tiles, passage, factor, stack) for passage in passages)
            groups.append(
                LeafGroup(clusters[at].sample, len(rows), len(rows) * (tiles.side * factor) ** 2, boxes)
            )
            numbers[rows] = len(groups)
    if groups:
        return LeafSurvey(stack.name, tuple(groups), _png(_painted(field, numbers, writing, text)))
    boxes = tuple(_box(tiles, passage, factor, stack) for passage in _passages(field, field.sound))
    return LeafSurvey(
        stack.name, (), nothing, boxes, cause or "The marks are too few, faint or scattered to group."
    )


def _lack(sample: Sample) -> str:
    """Return why this writing could not be told from any other, or an empty string."""
    return judge(sample, sample).reason if sample.lack or len(sample.tiles.axes) < 2 else ""


def _passages(field: Field, chosen: Mask) -> list[Array]:
    """Return the rows of each patch of these tiles, from the top of the page."""
    patches = field.patches(chosen)
    (large,) = np.nonzero(np.bincount(patches[chosen]) >= SMALLEST_PASSAGE)
    return [np.flatnonzero(patches == patch) for patch in large]


def _box(tiles: Tiles, rows: Array, factor: int, stack: Stack) -> Box:
    (left, top), (right, bottom) = tiles.places[rows].min(axis=0), tiles.places[rows].max(axis=0) + tiles.side
    return Box.from_edges(left, top, right, bottom).scaled(factor, factor).intersection(stack.box)


def _painted(field: Field, numbers: Array, writing: Writing, text: Mask) -> Grey:
    (height, width), side = text.shape, field.tiles.side
    cells = np.zeros((-(-height // side), -(-width // side)), np.uint8)
    measured = np.zeros(cells.shape, bool)
    cells[field.cells[:, 1], field.cells[:, 0]] = numbers
    measured[field.cells[:, 1], field.cells[:, 0]] = True
    # The tail of a letter is too little to measure. It goes with the tiles around it, if they agree.
    highest, mixed = _around(cells)
    cells = np.where(measured | mixed, cells, highest)
    painted: Grey = cells.repeat(side, axis=0).repeat(side, axis=1)[:height, :width] * text
    if numbers.max() > 1:
        meeting = _around(painted)[1] & text
        painted[grown(meeting, round(CROSSING_STROKES * writing.stroke_width))] = BLANK
    painted[writing.ink & (painted == BLANK)] = UNASSIGNED
    return painted


def _around(numbers: Grey) -> tuple[Grey, Mask]:
    """Return the highest number that touches each place, and whether another touches it too."""
    brush = np.ones((3, 3), np.uint8)
    highest = cv2.dilate(numbers, brush)
    lowest_less_one = cv2.erode(numbers - np.uint8(1), brush)  # BLANK wraps round, out of the way
    return highest, lowest_less_one + np.uint8(1) != highest


def _png(strokes: Grey) -> bytes:
    scale = min(1, math.sqrt(MAP_PIXELS / strokes.size))
    size = math.ceil(strokes.shape[1] * scale), math.ceil(strokes.shape[0] * scale)
    return cv2.imencode(".png", cv2.resize(strokes, size, interpolation=cv2.INTER_NEAREST))[1].tobytes()
