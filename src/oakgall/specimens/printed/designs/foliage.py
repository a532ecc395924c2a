"""Scrolling foliage that grows to fill an outline: coils first, then a leaf in each gap."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from oakgall.specimens.chance import pick
from oakgall.specimens.curves import Path, bow, smooth
from oakgall.specimens.printed.designs.leaves import Plant, berries, flower, leaf, palmette, stem
from oakgall.specimens.printed.designs.marks import Mark

_SPOTS = 1200  # places tried for a coil or a leaf
_MOST_LEAVES = 70


class _Room:
    """Scattered spots within an outline, each with the radius that is still free around it."""

    def __init__(self, outline: Path, rng: Generator) -> None:
        across = rng.uniform(outline.real.min(), outline.real.max(), _SPOTS)
        down = rng.uniform(outline.imag.min(), outline.imag.max(), _SPOTS)
        contour = np.stack([outline.real, outline.imag], axis=1).astype(np.float32)
        self.spots = across + 1j * down
        self.free = np.array([cv2.pointPolygonTest(contour, (z.real, z.imag), True) for z in self.spots])

    def take(self, path: Path, radius: float) -> None:
        self.free = np.minimum(self.free, np.abs(self.spots[:, None] - path).min(axis=1) - radius)


@dataclass(frozen=True, slots=True, eq=False)
class _Coil:
    centre: complex
    radius: float
    sense: int  # 1 is clockwise
    path: Path


def grow_foliage(outline: Path, plant: Plant, largest: float, rng: Generator) -> list[Mark]:
    """Return foliage within `outline`, whose coils have a radius of at most `largest`."""
    room = _Room(outline, rng)
    margin = room.free.copy()
    coils = _pack_coils(room, largest, rng)
    room.free = margin
    blooms = []
    for coil in coils:
        blooms += _bloom(coil, plant, rng)
        room.take(coil.path[::3], plant.stem / 2)
        room.take(np.array([coil.centre]), coil.radius * 0.5)
    leaves = _fill_with_leaves(room, coils, plant, rng)
    stems = [stem(plant, coil.path) for coil in reversed(coils)]
    # Black stems go last, or the white contours of the blooms would sever them.
    return [*leaves, *blooms, *stems] if plant.solid else [*leaves, *stems, *blooms]


def _pack_coils(room: _Room, largest: float, rng: Generator) -> list[_Coil]:
    """Each coil springs from the nearest one before it, and winds the other way."""
    coils: list[_Coil] = []
    while not coils or room.free.max() > 0.42 * largest:
        radii = np.minimum(room.free, largest * rng.uniform(0.75, 1))
        # Of the spots with room enough, the snuggest wins: so coils touch, and leave no wide gaps.
        best = np.argmax(radii * rng.uniform(0.9, 1, _SPOTS) - 0.25 * (room.free - radii))
        centre, radius = room.spots[best], radii[best]
        parent = min(coils, key=lambda coil: abs(coil.centre - centre) - coil.radius, default=None)
        coils.append(_wind(centre, radius, parent, rng))
        room.take(np.array([centre]), radius * 0.92)
    return coils


def _wind(centre: complex, radius: float, parent: _Coil | None, rng: Generator) -> _Coil:
    sense = -parent.sense if parent else pick(rng, (-1, 1))
    start = np.angle(parent.centre - centre) if parent else rng.uniform(0, 2 * np.pi)
    along = np.linspace(0.05, 1, 16)
    angles = start + sense * along * 2 * np.pi * rng.uniform(1.15, 1.45)
    corners = centre + radius * (1 - 0.62 * along**2) * np.exp(1j * angles)
    if parent:
        fork = max(8, int(np.argmin(np.abs(parent.path - centre))))
        corners = np.concatenate([parent.path[[fork - 8, fork - 3]], corners])
    return _Coil(centre, radius, sense, smooth(corners)[::2])


def _bloom(coil: _Coil, plant: Plant, rng: Generator) -> list[Mark]:
    end, chance = coil.path[-1], rng.random()
    if chance < 0.5:
        return flower(plant, 0.75 * coil.centre + 0.25 * end, coil.radius * rng.uniform(0.46, 0.58), rng)
    if chance < 0.65:
        return berries(plant, 0.7 * coil.centre + 0.3 * end, coil.radius * 0.5, rng)
    tip = end + (coil.centre - end) * 2.6 * np.exp(-0.35j * coil.sense)
    return palmette(plant, end, tip) if chance < 0.85 else leaf(plant, end, tip, -0.2 * coil.sense)


def _fill_with_leaves(room: _Room, coils: list[_Coil], plant: Plant, rng: Generator) -> list[Mark]:
    stems = np.concatenate([coil.path[5:] for coil in coils])
    behind = np.concatenate([coil.path[:-5] for coil in coils])
    marks: list[Mark] = []
    for _ in range(_MOST_LEAVES):
        gap = np.argmax(room.free)
        spot, free = room.spots[gap], min(room.free[gap], 0.065)
        if free < plant.smallest_gap:
            break
        nearest = np.argmin(np.abs(stems - spot))
        base = behind[nearest]
        heading = (spot - base) / abs(spot - base)
        tip = spot + heading * free * 1.15
        # The stalk leaves along the stem, and only then turns away.
        bend = np.copysign(rng.uniform(0.06, 0.2), ((stems[nearest] - base) / heading).imag)
        if abs(tip - base) > 4.5 * free:
            root = tip - heading * 4.0 * free
            marks.insert(0, stem(plant, bow(base, root + heading * free * 0.2, bend)))
            base = root
        marks = leaf(plant, base, tip, bend) + marks
        room.take(np.append(bow(base, tip, bend, 7)[2:-1], spot), free * 0.7)
    return marks
