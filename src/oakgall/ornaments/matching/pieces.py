"""Find where two registered pictures part company, as those assembled from several blocks do."""

from dataclasses import dataclass

import cv2
import numpy as np

from oakgall.geometry import Box
from oakgall.ornaments.matching.align import COARSE, Aligned, align
from oakgall.ornaments.matching.picture import Part, strokes_of
from oakgall.ornaments.matching.register import Registration
from oakgall.records.arrays import Array

# The width and height of each shape that a piece is looked for in, as shares of what is compared.
WINDOWS = ((0.2, 1.0), (1.0, 0.2), (0.45, 0.45))
HOLE = 0.15  # a square this far from every edge may be the hole in a factotum, and is passed over
MIN_DETAIL = 0.6  # of the mean; a window with less is mostly blank paper


@dataclass(frozen=True, slots=True)
class WeakestPiece:
    agreement: float  # the correlation of its coarse shapes, over that of the rest
    rest: Part  # the largest side of the frame that is clear of it


def find_weakest_piece(coarse: Aligned, fine: Aligned) -> WeakestPiece:
    """Return the strip or corner that agrees least. Poor inking lowers that, but another block zeroes it.

    Plain hatching has no coarse shapes and clogged ink no fine ones, so the better of two sizes counts.
    """
    compared = Box(*cv2.boundingRect(coarse.inside.view(np.uint8)))
    tables = [_integrals(aligned, coarse.inside.shape, compared) for aligned in (coarse, fine)]
    down_hole, across_hole = round(HOLE * compared.height), round(HOLE * compared.width)
    weakest, piece = 1.0, Box(0, 0, 0, 0)
    for wide, tall in WINDOWS:
        across, down = max(1, round(wide * compared.width)), max(1, round(tall * compared.height))
        ratio = np.maximum(*(_against_the_rest(shared, energy, across, down) for shared, energy in tables))
        ratio[down_hole:-down_hole, across_hole:-across_hole] = 1
        y, x = divmod(int(ratio.argmin()), ratio.shape[1])
        if ratio[y, x] < weakest:
            weakest, piece = float(ratio[y, x]), Box(compared.x + x, compared.y + y, across, down)
    rows, columns = coarse.inside.shape
    sides = (
        Part(right=piece.x / columns),
        Part(left=piece.right / columns),
        Part(bottom=piece.y / rows),
        Part(top=piece.bottom / rows),
    )
    return WeakestPiece(weakest, max(sides, key=lambda side: side.area))


def _integrals(aligned: Aligned, shape: tuple[int, ...], compared: Box) -> tuple[Array, Array]:
    """Return the summed-area tables of what the strokes share and of their energy, on this grid."""
    a, b = (strokes_of(grey) * aligned.inside for grey in (aligned.frame, aligned.other))
    shared, energy = (
        cv2.integral(cv2.resize(one, shape[::-1], interpolation=cv2.INTER_AREA)[compared.slices])
        for one in (2 * a * b, a * a + b * b)
    )
    return shared, energy


def _against_the_rest(shared: Array, energy: Array, across: int, down: int) -> Array:
    """Return the correlation in each window of this size, over that outside it; 1 for blank paper."""
    here, detail = (_window_sums(table, across, down) for table in (shared, energy))
    elsewhere = (shared[-1, -1] - here) / (energy[-1, -1] - detail + 1e-6)
    usual = energy[-1, -1] * across * down / energy[1:, 1:].size
    return np.where(detail < MIN_DETAIL * usual, 1, here / (detail + 1e-6) / np.maximum(elsewhere, 0.05))


def _window_sums(integral: Array, across: int, down: int) -> Array:
    columns = integral[down:] - integral[:-down]
    return columns[:, across:] - columns[:, :-across]


def coverage(registration: Registration) -> tuple[float, float]:
    """Return the share of the frame's detail that the other picture reaches, and the same the other way."""
    frame, other, warp = registration.frame, registration.other, registration.warp
    here, there = frame.strokes(COARSE) ** 2, other.strokes(COARSE) ** 2
    _, inside = warp.pull(there, other, here.shape)
    reached = warp.carry(Part(), other).slices(there.shape)
    return _share(here[inside], here), _share(there[reached], there)


def overlap(registration: Registration) -> Part:
    """Return the part of the frame that the other picture reaches."""
    inside = align(registration, COARSE).inside
    left, top, width, height = cv2.boundingRect(inside.view(np.uint8))
    rows, columns = inside.shape
    return Part(left / columns, top / rows, (left + width) / columns, (top + height) / rows)


def _share(part: Array, whole: Array) -> float:
    """Margins count for nothing, because a crop may hold more of them or less."""
    return min(
        1.0, float(part.sum() / (whole[Part(0.06, 0.06, 0.94, 0.94).slices(whole.shape)].sum() + 1e-6))
    )
