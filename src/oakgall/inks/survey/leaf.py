"""Survey one capture: find its writing, group it, and paint each stroke with its group."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np

from oakgall.geometry import Box
from oakgall.inks.maps import BLANK, UNASSIGNED, as_map
from oakgall.inks.survey.grouping import Group, find_groups, find_like
from oakgall.inks.survey.lines import ruled, runs_one_way
from oakgall.inks.survey.passages import lay_out
from oakgall.inks.survey.working_copy import WorkingCopy
from oakgall.vision.arrays import Array, Grey, Mask
from oakgall.vision.mask import Writing, find_writing
from oakgall.vision.spectrum.tiles import Tiles, measure_tiles
from oakgall.vision.spectrum.verdict import MIN_TILES, Sample

# ln(support) may differ so much from the leaf's usual. Beyond lie bindings, shadows and paint.
ODD_BRIGHTNESS = 0.6
EDGE = 0.02  # of the image's size. Marks so near the leaf's edge are mostly shadows and other leaves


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
    leaf: Box
    ungrouped: tuple[Box, ...] = ()  # the other passages
    cause: str = ""  # why there are no groups


def survey_leaf(copy: WorkingCopy, like: Sequence[Sample] = ()) -> LeafSurvey:
    """Group the passages by ink or, given samples of writing, gather those that are `like` each."""
    stack = copy.stack
    writing = find_writing(stack, copy.seen)
    text = writing.ink & ~ruled(writing.ink, writing.stroke_width)
    tiles = measure_tiles(stack, writing, text)
    cause = Sample(stack.name, stack.name, tiles).why_incomparable
    passages: list[Array] = []
    groups: list[Group] = []
    if len(tiles) >= MIN_TILES and tiles.measured:
        tiles = tiles.take(_on_usual_support(tiles))
        layout = lay_out(tiles)
        passages = layout.passages
        if like:
            groups = find_like(layout, stack.name, like)
        elif not cause:
            groups = find_groups(layout, stack.name, partial(_is_writing, tiles, text, _at_edge(tiles, copy)))
    numbers = np.zeros(len(tiles), np.uint8)
    for rows in passages:
        numbers[rows] = UNASSIGNED if len(rows) >= MIN_TILES else BLANK
    for number, group in enumerate(groups, 1):
        for rows in group.passages:
            numbers[rows] = number

    def boxes(own: list[Array]) -> tuple[Box, ...]:
        return tuple(copy.restore(_box(tiles, rows)) for rows in own)

    area = (tiles.side * copy.factor) ** 2
    return LeafSurvey(
        stack.name,
        tuple(
            LeafGroup(group.sample, group.size, group.size * area, boxes(group.passages)) for group in groups
        ),
        as_map(_painted(tiles, numbers, writing, text)),
        copy.seen.leaf(copy.original),
        boxes([rows for rows in passages if numbers[rows[0]] == UNASSIGNED]),
        "" if groups else cause or "The marks are too few, faint or scattered to group.",
    )


def _on_usual_support(tiles: Tiles) -> Mask:
    brightness = np.log(tiles.along(tiles.measured).support).mean(axis=1)
    return np.abs(brightness - np.percentile(brightness, 50, method="nearest")) < ODD_BRIGHTNESS


def _at_edge(tiles: Tiles, copy: WorkingCopy) -> Mask:
    inside = copy.seen.inside
    depth = cv2.distanceTransform(np.pad(inside, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    x, y = ((tiles.places + tiles.side / 2) * inside.shape[1] / copy.stack.width).astype(int).T
    return depth[y.clip(max=inside.shape[0] - 1), x.clip(max=inside.shape[1] - 1)] < EDGE * inside.size**0.5


def _is_writing(tiles: Tiles, text: Mask, at_edge: Mask, rows: Array) -> bool:
    """Say whether a passage is letters, and no fold, edge or rule."""
    box = _box(tiles, rows)
    own = replace(tiles.take(rows), places=tiles.places[rows] - (box.x, box.y))
    return at_edge[rows].mean() < 0.5 and not runs_one_way(
        text[box.slices] & own.cover(text[box.slices].shape)
    )


def _box(tiles: Tiles, rows: Array) -> Box:
    (left, top), (right, bottom) = tiles.places[rows].min(axis=0), tiles.places[rows].max(axis=0) + tiles.side
    return Box.from_edges(left, top, right, bottom)


def _painted(tiles: Tiles, numbers: Array, writing: Writing, text: Mask) -> Grey:
    """Return the strokes by group. What is too little to judge goes with its neighbours, if they agree."""
    (height, width), side = text.shape, tiles.side
    cells = np.zeros((-(-height // side), -(-width // side)), np.uint8)
    cells[tiles.places[:, 1] // side, tiles.places[:, 0] // side] = numbers
    brush = np.ones((3, 3), np.uint8)
    highest = cv2.dilate(cells, brush)
    lowest = cv2.erode(cells - np.uint8(1), brush) + np.uint8(1)  # BLANK wraps round, out of the way
    cells = np.where((cells == BLANK) & (lowest == highest), highest, cells)
    strokes: Grey = cells.repeat(side, axis=0).repeat(side, axis=1)[:height, :width] * text
    strokes[writing.ink & (strokes == BLANK)] = UNASSIGNED
    return strokes
