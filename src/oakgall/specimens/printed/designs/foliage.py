"""Leaves, flowers and fruit, and the scrolls that they grow on."""

import cmath
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from oakgall.specimens.chance import pick
from oakgall.specimens.curves import Path, bow, normals, oval, ribbon, scalloped, smooth
from oakgall.specimens.printed.designs.drawing import Cut, Element

# -- Leaves, flowers and fruit, in outline or in solid black.


@dataclass(frozen=True, slots=True)
class Plant:
    """The habits that the foliage of one design shares."""

    solid: bool  # a black arabesque, not white forms in outline
    stem: float  # width
    lobes: int  # on each side of a leaf
    plumpness: float  # a leaf's width over its length
    weight: float  # of contours
    smallest_gap: float = 0.016  # the radius of the least space that gets a leaf

    @classmethod
    def random(cls, rng: Generator, solid: bool) -> "Plant":
        stem = rng.uniform(0.009, 0.014) if solid else rng.uniform(0.018, 0.027)
        plumpness = rng.uniform(0.36, 0.46) if solid else rng.uniform(0.5, 0.66)
        return cls(
            solid,
            stem,
            pick(rng, (0, 3, 3, 4, 5)),
            plumpness,
            rng.uniform(0.0055, 0.0075),
            rng.uniform(0.016, 0.03),
        )

    def body(self, outline: Path) -> Element:
        return Element(Cut.HALOED if self.solid else Cut.OUTLINED, outline, self.weight)

    def vein(self, path: Path) -> Element:
        return Element(Cut.WHITE_LINE if self.solid else Cut.LINE, path, self.weight)


def leaf(plant: Plant, base: complex, tip: complex, bend: float) -> list[Element]:
    """Return a leaf on its stalk, with lobes that point to the tip, a midrib and side veins."""
    along = np.linspace(0, 1, 36)
    spine = bow(base, tip, bend, len(along))
    length = abs(tip - base)
    blade = np.clip((along - 0.16) / 0.84, 0, 1)
    width = length * plant.plumpness * np.sin(np.pi * blade**0.72) ** 1.2
    lobe = (blade * plant.lobes) % 1 if plant.lobes else np.full_like(blade, 0.5)
    width *= 0.58 + 0.55 * np.sin(lobe * 1.9)
    outward = normals(spine)
    edges = [spine + outward * (side - 0.7j * (lobe - 0.5)) * width / 2 for side in (1, -1)]
    stalk = outward * plant.stem * 0.3 * (1 - along)
    marks = [plant.body(np.concatenate([edges[0] + stalk, (edges[1] - stalk)[::-1]]))]
    if length > 0.07:
        marks.append(plant.vein(spine[9:29]))
    if length > 0.11 and not plant.solid:
        shaded = np.linspace(10, 26, int(length * 34)).astype(int).tolist()
        for edge, starts in zip(edges, (shaded, shaded[::2]), strict=True):
            marks += [plant.vein(bow(spine[i], 0.75 * edge[i + 3] + 0.25 * spine[i], 0.1, 5)) for i in starts]
    return marks


def flower(plant: Plant, centre: complex, radius: float, rng: Generator) -> list[Element]:
    """Return a rose or a daisy, seen from above."""
    petals, turn = pick(rng, (4, 5, 5, 6, 8)), rng.uniform(0, np.pi)
    marks = [plant.body(scalloped(centre, radius, petals, 0.4, turn))]
    for petal in range(petals):
        ray = cmath.rect(radius, turn + petal * 2 * np.pi / petals)
        marks.append(plant.vein(bow(centre + 0.2 * ray, centre + 0.75 * ray, points=4)))
    if radius > 0.06:
        marks.append(plant.body(scalloped(centre, radius * 0.58, petals, 0.35, turn + np.pi / petals)))
    return [*marks, plant.body(oval(centre, radius * 0.26))]


def berries(plant: Plant, centre: complex, radius: float, rng: Generator) -> list[Element]:
    seeds = np.arange(max(3, int(radius * 170)))[::-1] + 0.5
    spots = centre + 0.8 * radius * np.sqrt(seeds / len(seeds)) * np.exp(
        1j * (2.4 * seeds + rng.uniform(0, 6))
    )
    return [plant.body(oval(spot, radius * 0.95 / np.sqrt(len(seeds)), points=12)) for spot in spots]


def palmette(plant: Plant, base: complex, tip: complex) -> list[Element]:
    """Return a fan of five leaves."""
    marks = []
    for spread in (-1.15, 1.15, -0.55, 0.55, 0.0):
        reach = (tip - base) * (1 - 0.25 * abs(spread)) * np.exp(1j * spread)
        marks += leaf(plant, base, base + reach, -0.16 * spread)
    return marks


def stem(plant: Plant, path: Path) -> Element:
    outline = ribbon(path, plant.stem * np.linspace(1.25, 0.65, len(path)))
    return Element(Cut.BLACK, outline) if plant.solid else plant.body(outline)


# -- Scrolling foliage that grows to fill an outline: coils first, then a leaf in each gap.

_SPOTS = 1200  # places tried for a coil or a leaf
_MAX_LEAVES = 70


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


def grow_foliage(outline: Path, plant: Plant, largest: float, rng: Generator) -> list[Element]:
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


def _bloom(coil: _Coil, plant: Plant, rng: Generator) -> list[Element]:
    end, chance = coil.path[-1], rng.random()
    if chance < 0.5:
        return flower(plant, 0.75 * coil.centre + 0.25 * end, coil.radius * rng.uniform(0.46, 0.58), rng)
    if chance < 0.65:
        return berries(plant, 0.7 * coil.centre + 0.3 * end, coil.radius * 0.5, rng)
    tip = end + (coil.centre - end) * 2.6 * np.exp(-0.35j * coil.sense)
    return palmette(plant, end, tip) if chance < 0.85 else leaf(plant, end, tip, -0.2 * coil.sense)


def _fill_with_leaves(room: _Room, coils: list[_Coil], plant: Plant, rng: Generator) -> list[Element]:
    stems = np.concatenate([coil.path[5:] for coil in coils])
    behind = np.concatenate([coil.path[:-5] for coil in coils])
    marks: list[Element] = []
    for _ in range(_MAX_LEAVES):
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
