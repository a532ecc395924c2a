"""Find the places where one impression departs from the usual one."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from oakgall.ornaments.matching.picture import blurred
from oakgall.ornaments.wear.stack import Stack
from oakgall.records.arrays import Array, Floats, Mask

EVEN_OVER = 41  # px of the grid, over which the inking is taken to be even
DEPARTURE = 0.35  # of full ink
GAP = 13  # px; a crack shows only where it crosses a line, and pieces this close are taken together
LEAST_AREA = 6  # px
MOST_PER_IMPRESSION = 12  # in each direction; one with more is poorly printed
STRIP = 16  # rows that are sorted at once, since thousands of impressions leave no room for a copy


@dataclass(frozen=True, slots=True)
class Suspect:
    pixels: Array  # their places in the flattened grid
    impression: int  # its place in the stack
    lacks_ink: bool  # or has more than is usual, as before a loss that most impressions show
    strength: float


def find_suspects(stack: Stack) -> list[Suspect]:
    """Return the departures, the strongest first."""
    strips = [slice(top, top + STRIP) for top in range(0, stack.ink.shape[1], STRIP)]
    lighter, heavier = np.hstack([_middle(stack.ink[:, rows], stack.inside[:, rows]) for rows in strips])
    suspects: list[Suspect] = []
    for index, (ink, inside) in enumerate(zip(stack.ink, stack.inside, strict=True)):
        for usual, sign in ((heavier, 1), (lighter, -1)):
            departure = sign * (_inked_like(usual, ink, inside) - ink)
            departure = np.minimum(departure, sign * (usual - ink)) * inside
            found = [
                Suspect(pixels, index, sign > 0, float((departure.flat[pixels] ** 3).sum()))
                for pixels in patches(departure > DEPARTURE)
            ]
            suspects += sorted(found, key=lambda one: -one.strength)[:MOST_PER_IMPRESSION]
    return sorted(suspects, key=lambda one: -one.strength)


def _middle(ink: Floats, inside: Mask) -> Floats:
    """Return each pixel's two middle values. Where half are damaged, they are the two states."""
    ranked = np.sort(np.where(inside, ink, 2), axis=0)
    count = inside.sum(axis=0)
    return np.take_along_axis(ranked, np.array([(count - 1) // 2, count // 2]), 0) % 2


def patches(where: Mask) -> Iterator[Array]:
    """Yield the pixels of each group of nearby pieces. Slivers along the edge of a line are no pieces."""
    solid = cv2.morphologyEx(where.astype(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
    solid = cv2.dilate(solid, np.ones((2, 2), np.uint8), anchor=(0, 0)) & where
    _, labels = cv2.connectedComponents(cv2.dilate(solid, disc(GAP // 2)))
    pixels = np.flatnonzero(solid)
    groups = labels.flat[pixels]
    for group in np.flatnonzero(np.bincount(groups) >= LEAST_AREA):
        yield pixels[groups == group]


def disc(radius: int) -> Array:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)


def _inked_like(usual: Floats, ink: Floats, inside: Mask) -> Floats:
    """Return the usual picture with as much ink in each neighbourhood as this one has."""

    def nearby(image: Floats) -> Floats:
        return cv2.blur(image * inside, (EVEN_OVER, EVEN_OVER))

    near_wood = blurred(usual, 1.5)
    return usual + near_wood * nearby(ink - usual) / (nearby(near_wood) + 0.02)
