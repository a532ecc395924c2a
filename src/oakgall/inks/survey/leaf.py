"""Survey one capture."""

import math
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import cv2
import numpy as np

from oakgall.geometry import Box
from oakgall.inks.survey.grouping import MIN_TILES, Cluster, Field, assign, field_of, find_groups, sample_of
from oakgall.inks.survey.result import BLANK, UNASSIGNED
from oakgall.vision.arrays import Array, Grey, Mask
from oakgall.vision.mask import Preview, Writing, find_writing, preview
from oakgall.vision.morphology import grown
from oakgall.vision.spectrum.tiles import Tiles, measure_tiles
from oakgall.vision.spectrum.verdict import Sample, judge
from oakgall.vision.stack import Plane, Stack

# -- Reduce a capture to the size that its strokes need, so that time and memory follow the writing.

NARROWEST_STROKE = 4.5  # pixels: a narrower stroke has no core that is free of its blurred edges
CHEAP_PIXELS = 5_000_000  # a smaller capture is left alone, for the sake of its thinnest notes
MAX_PIXELS = 16_000_000  # whatever the strokes: finding them takes about 40 bytes a pixel


@dataclass(frozen=True, slots=True, eq=False)
class WorkingCopy:
    """A reduced capture. It does not keep the full-size planes alive."""

    stack: Stack
    seen: Preview
    factor: int
    original: Box

    def restore(self, box: Box) -> Box:
        """Return a box of this copy in the capture's own pixels."""
        return box.scaled(self.factor, self.factor).intersection(self.original)


def working_copy(stack: Stack) -> WorkingCopy:
    seen = preview(stack)
    factor = _factor(stack, seen.stroke_width)
    small = _reduced(stack, factor)
    return WorkingCopy(small, seen.of_reduced(small, factor), factor, stack.box)


def _factor(stack: Stack, stroke_width: float) -> int:
    """Return how many pixels, across and down, are to be averaged into one."""
    pixels = stack.width * stack.height
    wanted = min(math.ceil(math.sqrt(pixels / CHEAP_PIXELS)), int(stroke_width / NARROWEST_STROKE))
    return min(max(wanted, math.ceil(math.sqrt(pixels / MAX_PIXELS))), stack.width, stack.height)


def _reduced(stack: Stack, factor: int) -> Stack:
    if factor == 1:
        return stack
    width, height = stack.width // factor, stack.height // factor

    def reduce(plane: Plane) -> Plane:
        whole_cells = plane.pixels[: height * factor, : width * factor]
        return replace(
            plane,
            pixels=cv2.resize(whole_cells, (width, height), interpolation=cv2.INTER_AREA),
            footprint=tuple((x / factor, y / factor) for x, y in plane.footprint),
        )

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return replace(stack, planes=tuple(pool.map(reduce, stack.planes)))


# -- Find the marks that are not writing: staves, ruling, the edges of the leaf, and decoration.

THICKEST = 1.3  # stroke widths
SHORTEST = 24  # stroke widths: about six letters
MIN_COVER = 0.8  # share of that length; a line is broken where letters cross it
MAX_PARALLEL = 0.6  # coherence of slopes. Real notes measured up to 0.48, and edges of leaves 0.8 or more
TALLEST_MARKS, TALLEST_STROKES = 8, 40  # a mark taller than both, in usual marks and stroke widths, is drawn


def writing_only(ink: Mask, stroke_width: float) -> Mask:
    marks = ink & ~_ruled(ink, stroke_width)
    _, numbers, statistics, _ = cv2.connectedComponentsWithStats(marks.view(np.uint8))
    heights, areas = statistics[:, cv2.CC_STAT_HEIGHT], statistics[:, cv2.CC_STAT_AREA]
    if len(heights) > 1:
        usual = np.quantile(heights[1:], 0.5, weights=areas[1:], method="inverted_cdf")
        marks[marks] = (heights <= max(TALLEST_MARKS * usual, TALLEST_STROKES * stroke_width))[numbers[marks]]
    return marks


def _ruled(ink: Mask, stroke_width: float) -> Mask:
    """Return the thin, straight lines that run across or down the page, without the letters on them."""
    marks = ink.view(np.uint8)
    across = _level_lines(marks, stroke_width)
    down = cv2.transpose(_level_lines(cv2.transpose(marks), stroke_width))
    return (across | down).view(bool)


def _level_lines(marks: Array, stroke_width: float) -> Array:
    upright = np.ones((round(THICKEST * stroke_width + 1) | 1, 1), np.uint8)
    thin = cv2.morphologyEx(marks, cv2.MORPH_TOPHAT, upright)
    length = round(SHORTEST * stroke_width) | 1
    slanted = cv2.dilate(thin, np.ones((3, 1), np.uint8)) * np.uint8(255)
    middles = cv2.blur(slanted, (length, 1), borderType=cv2.BORDER_CONSTANT) >= MIN_COVER * 255
    return np.asarray(thin & cv2.dilate(middles.view(np.uint8), np.ones((5, length), np.uint8)))


def runs_one_way(marks: Mask, side: int) -> bool:
    """Say whether outlines are parallel throughout squares of this side, as a fold's or a tear's are."""
    soft = cv2.GaussianBlur(marks.astype(np.float32), (0, 0), 2)
    across, down = cv2.Sobel(soft, cv2.CV_32F, 1, 0), cv2.Sobel(soft, cv2.CV_32F, 0, 1)
    xx, yy, xy = (
        cv2.blur(product, (side, side)) for product in (across * across, down * down, across * down)
    )
    return bool(np.hypot(xx - yy, 2 * xy).sum() > MAX_PARALLEL * (xx + yy).sum())


# -- Carry the groups of tiles over to the strokes themselves.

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


# -- Survey one capture: find its writing, group it, and paint each stroke with its group.

LETTERS = 3  # tiles, within which writing turns every way
SMALLEST_PASSAGE = 4  # tiles: fewer are a stray sign, and are not assigned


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


def survey_leaf(copy: WorkingCopy) -> LeafSurvey:
    stack = copy.stack
    writing = find_writing(stack, copy.seen)
    text = writing_only(writing.ink, writing.stroke_width)
    tiles = measure_tiles(stack, writing, text)
    cause = _lack(Sample(stack.name, stack.name, tiles))
    if len(tiles) < MIN_TILES or not tiles.measured:
        return _ungrouped(stack, writing, (), cause or "Too little ink: it has less than two words.")

    def boxes(passages: list[Array]) -> tuple[Box, ...]:
        return tuple(copy.restore(_box(tiles, rows)) for rows in passages)

    field = field_of(tiles)
    groups: list[LeafGroup] = []
    numbers = np.zeros(len(tiles), np.uint8)
    clusters = [] if cause else find_groups(field, stack.name)
    for passages in _assigned(field, clusters, text):
        rows = np.concatenate(passages)
        area = len(rows) * (tiles.side * copy.factor) ** 2
        groups.append(LeafGroup(sample_of(field, rows, stack.name), len(rows), area, boxes(passages)))
        numbers[rows] = len(groups)
    if not groups:
        cause = cause or "The marks are too few, faint or scattered to group."
        return _ungrouped(stack, writing, boxes(_passages(field, field.sound)), cause)
    return LeafSurvey(stack.name, tuple(groups), painted(field, numbers, writing, text))


def _ungrouped(stack: Stack, writing: Writing, boxes: tuple[Box, ...], cause: str) -> LeafSurvey:
    return LeafSurvey(stack.name, (), as_map(writing.ink * np.uint8(UNASSIGNED)), boxes, cause)


def _assigned(field: Field, clusters: list[Cluster], text: Mask) -> list[list[Array]]:
    """Return the passages of each cluster that has any writing, the largest cluster first."""
    if not clusters:
        return []
    labels = assign(field, [cluster.rows for cluster in clusters])
    found = [_passages(field, labels == at) for at in range(len(clusters))]
    found.sort(key=lambda passages: -sum(map(len, passages)))

    # The main writing may slant as steeply as it likes: taking it for a fold would leave nothing.
    return [
        passages
        for at, passages in enumerate(found)
        if passages and (at == 0 or _is_writing(field.tiles, passages, text))
    ]


def _is_writing(tiles: Tiles, passages: list[Array], text: Mask) -> bool:
    """Say whether the sizeable passages are mostly letters, and not folds, edges or flourishes."""
    lead = 0
    for rows in (passage for passage in passages if len(passage) >= MIN_TILES):
        box = _box(tiles, rows)
        marks, own = text[box.slices], np.zeros(text[box.slices].shape, bool)
        for x, y in tiles.places[rows] - (box.x, box.y):
            own[y : y + tiles.side, x : x + tiles.side] = True
        lead += -len(rows) if runs_one_way(marks & own, LETTERS * tiles.side) else len(rows)
    return lead > 0


def _lack(sample: Sample) -> str:
    """Return why this writing could not be told from any other, or an empty string."""
    return judge(sample, sample).reason if sample.lack or len(sample.tiles.axes) < 2 else ""


def _passages(field: Field, chosen: Mask) -> list[Array]:
    """Return the rows of each patch of these tiles, from the top of the page."""
    patches = field.patches(chosen)
    (large,) = np.nonzero(np.bincount(patches[chosen]) >= SMALLEST_PASSAGE)
    return [np.flatnonzero(patches == patch) for patch in large]


def _box(tiles: Tiles, rows: Array) -> Box:
    (left, top), (right, bottom) = tiles.places[rows].min(axis=0), tiles.places[rows].max(axis=0) + tiles.side
    return Box.from_edges(left, top, right, bottom)
