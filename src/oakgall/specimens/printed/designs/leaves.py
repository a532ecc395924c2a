"""Leaves, flowers and fruit, in outline or in solid black."""

import cmath
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from oakgall.specimens.chance import pick
from oakgall.specimens.curves import Path, bow, normals, oval, ribbon, scalloped
from oakgall.specimens.printed.designs.marks import Cut, Mark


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

    def body(self, outline: Path) -> Mark:
        return Mark(Cut.HALOED if self.solid else Cut.OUTLINED, outline, self.weight)

    def vein(self, path: Path) -> Mark:
        return Mark(Cut.WHITE_LINE if self.solid else Cut.LINE, path, self.weight)


def leaf(plant: Plant, base: complex, tip: complex, bend: float) -> list[Mark]:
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


def flower(plant: Plant, centre: complex, radius: float, rng: Generator) -> list[Mark]:
    """Return a rose or a daisy, seen from above."""
    petals, turn = pick(rng, (4, 5, 5, 6, 8)), rng.uniform(0, np.pi)
    marks = [plant.body(scalloped(centre, radius, petals, 0.4, turn))]
    for petal in range(petals):
        ray = cmath.rect(radius, turn + petal * 2 * np.pi / petals)
        marks.append(plant.vein(bow(centre + 0.2 * ray, centre + 0.75 * ray, points=4)))
    if radius > 0.06:
        marks.append(plant.body(scalloped(centre, radius * 0.58, petals, 0.35, turn + np.pi / petals)))
    return [*marks, plant.body(oval(centre, radius * 0.26))]


def berries(plant: Plant, centre: complex, radius: float, rng: Generator) -> list[Mark]:
    seeds = np.arange(max(3, int(radius * 170)))[::-1] + 0.5
    spots = centre + 0.8 * radius * np.sqrt(seeds / len(seeds)) * np.exp(
        1j * (2.4 * seeds + rng.uniform(0, 6))
    )
    return [plant.body(oval(spot, radius * 0.95 / np.sqrt(len(seeds)), points=12)) for spot in spots]


def palmette(plant: Plant, base: complex, tip: complex) -> list[Mark]:
    """Return a fan of five leaves."""
    marks = []
    for spread in (-1.15, 1.15, -0.55, 0.55, 0.0):
        reach = (tip - base) * (1 - 0.25 * abs(spread)) * np.exp(1j * spread)
        marks += leaf(plant, base, base + reach, -0.16 * spread)
    return marks


def stem(plant: Plant, path: Path) -> Mark:
    outline = ribbon(path, plant.stem * np.linspace(1.25, 0.65, len(path)))
    return Mark(Cut.BLACK, outline) if plant.solid else plant.body(outline)
