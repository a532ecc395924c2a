"""Survey one capture: find its writing, group it, and paint each stroke with its group."""

from dataclasses import dataclass

import numpy as np

from oakgall.geometry import Box
from oakgall.inks.mask import Writing, find_writing
from oakgall.inks.spectrum.sample import Sample
from oakgall.inks.spectrum.tiles import Tiles, measure_tiles
from oakgall.inks.spectrum.verdict import judge
from oakgall.inks.stack import Stack
from oakgall.inks.survey.assignment import assign
from oakgall.inks.survey.candidates import LEAST_TILES
from oakgall.inks.survey.field import Field, field_of
from oakgall.inks.survey.grouping import Cluster, find_groups, sample_of
from oakgall.inks.survey.painting import as_map, painted
from oakgall.inks.survey.reduction import WorkingCopy
from oakgall.inks.survey.sifting import runs_one_way, writing_only
from oakgall.records.arrays import Array, Mask
from oakgall.records.survey import UNASSIGNED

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
    if len(tiles) < LEAST_TILES or not tiles.measured:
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
    labels = assign(field, [one.rows for one in clusters])
    found = [_passages(field, labels == at) for at in range(len(clusters))]
    found.sort(key=lambda one: -sum(map(len, one)))

    # The main writing may slant as steeply as it likes: taking it for a fold would leave nothing.
    return [one for at, one in enumerate(found) if one and (at == 0 or _is_writing(field.tiles, one, text))]


def _is_writing(tiles: Tiles, passages: list[Array], text: Mask) -> bool:
    """Say whether the sizeable passages are mostly letters, and not folds, edges or flourishes."""
    lead = 0
    for rows in (one for one in passages if len(one) >= LEAST_TILES):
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
