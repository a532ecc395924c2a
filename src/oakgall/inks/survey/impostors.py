"""Recognise clusters that differ from the rest and yet are no ink of their own."""

import itertools
from collections.abc import Sequence

import numpy as np

from oakgall.inks.survey.candidates import LEAST_TILES
from oakgall.inks.survey.field import Field
from oakgall.records.arrays import Array, Floats

LEAST_STEP = 0.4  # a letter that had browned towards its edge measured 0.07; second inks 0.6 to 1.1
UNLIKE = 0.75  # share of a difference, from which writing is more of the same, or a third ink
BETWEEN = (0.15, 0.85)  # shares of the way from one ink to another
OFF_THE_WAY = 0.25  # share of that way
SPECKLE = 2.0  # times the variation between neighbouring tiles of either ink


def shades_into(field: Field, rows: Array, others: Array) -> bool:
    """Say whether little of the difference from `others` comes at once, at the edge of these tiles.

    A second ink begins where the pen was changed. Damp and light change one ink by degrees.
    """
    start, end = (np.median(field.own[one], axis=0) for one in (others, rows))
    inside = field.chosen(rows)
    unlike = np.linalg.norm(field.local - start, axis=1) > UNLIKE * np.linalg.norm(end - start)
    outside = field.sound & ~inside & ~unlike & field.beside(inside)
    if outside.sum() < LEAST_TILES:
        return False
    along = _along(field.own, start, end)
    return bool(np.median(along[inside & field.beside(outside)]) - np.median(along[outside]) < LEAST_STEP)


def is_overwritten(field: Field, rows: Array, clusters: Sequence[Array]) -> bool:
    """Say whether the tiles hold two other clusters' inks, one written over the other.

    A third ink may also lie between two, but it does not leap from one to the other between letters.
    """
    centre = np.median(field.own[rows], axis=0)
    for a, b in itertools.combinations((one for one in clusters if one is not rows), 2):
        start, end = (np.median(field.own[one], axis=0) for one in (a, b))
        at, way = float(_along(centre, start, end)), end - start
        aside = np.linalg.norm(centre - start - at * way)
        if BETWEEN[0] < at < BETWEEN[1] and aside < OFF_THE_WAY * np.linalg.norm(way):
            own, *pure = (
                np.median(np.abs((field.own[one] - field.local[one]) @ way)) for one in (rows, a, b)
            )
            if own > SPECKLE * max(pure):
                return True
    return False


def _along(points: Floats, start: Floats, end: Floats) -> Floats:
    """Return each point's place on the way: 0 at its start, and 1 at its end."""
    way = end - start
    return np.asarray((points - start) @ way / max(float(way @ way), 1e-9))
