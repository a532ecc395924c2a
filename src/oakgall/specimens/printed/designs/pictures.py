"""Illustrations: framed scenes, and unframed figures such as chapbooks set side by side."""

import numpy as np
from numpy.random import Generator

from oakgall.specimens.chance import pick
from oakgall.specimens.curves import Path, oval, smooth
from oakgall.specimens.printed.designs.decoration import frame
from oakgall.specimens.printed.designs.figures import person
from oakgall.specimens.printed.designs.marks import FINE, Cut, Drawing, Mark, place
from oakgall.specimens.printed.designs.scenery import cloud, hill, sun, town, tree, tuft


def draw_scene(rng: Generator) -> Drawing:
    """Return people in a landscape, painted from the sky forwards."""
    width = np.sqrt(rng.uniform(1.1, 1.7))
    right, bottom = width / 2, 0.5 / width
    marks = (
        sun(complex(rng.uniform(-right, right) * 0.8, 0.1 - bottom), 0.04, rng) if rng.random() < 0.6 else []
    )
    for x in np.linspace(-right, right, 3) * 0.7:
        marks = cloud(complex(x + rng.normal(0, 0.07), rng.uniform(0.07, 0.16) - bottom), rng) + marks
    far, middle, near = (_ridge(right, level * bottom, rng) for level in (-0.25, 0.15, 0.55))
    marks += hill(far, bottom, rng)
    # Each place across the picture goes to a person, a tree or a clear view of the town.
    places = rng.permutation(np.linspace(-right + 0.18, right - 0.18, 4) + rng.normal(0, 0.02, 4))
    people_at, trees_at, towns_at = np.split(
        places, pick(rng, ((2, 3), (2, 3), (1, 3), (3, 3), (3, 4), (1, 2)))
    )
    for x in towns_at:
        marks += place(town(rng), middle[np.argmin(np.abs(middle.real - x))] + 0.03j, rng.uniform(1, 1.25))
    marks += hill(middle, bottom, rng) + hill(near, bottom, rng)
    for _ in range(14):
        marks += tuft(complex(rng.uniform(-right, right), bottom * rng.uniform(0.55, 0.95)), rng)
    for x in trees_at:
        marks += place(tree(rng), complex(x, 0.7 * bottom), bottom * rng.uniform(1.1, 1.65))
    meeting = people_at.mean() if len(people_at) > 1 else 0
    for x in people_at:
        feet, height = complex(x, bottom * rng.uniform(0.8, 0.88)), bottom * rng.uniform(1.25, 1.45)
        marks += [_shadow(feet, height), *place(person(rng), feet, height, mirrored=x > meeting)]
    return Drawing(marks + frame(width, 2 * bottom, rng, 0.009), width, 2 * bottom, freedom=0.65)


def draw_figure(rng: Generator) -> Drawing:
    """Return one person on a patch of ground."""
    feet, height = 0.62j, 1.25
    marks = [_shadow(feet, height), *tuft(feet - 0.3, rng), *tuft(feet + 0.3, rng)]
    marks += place(person(rng), feet, height, mirrored=rng.random() < 0.5)
    return Drawing(marks, 0.95, 1.5, freedom=0.8)


def _ridge(right: float, level: float, rng: Generator) -> Path:
    return smooth(np.linspace(-right, right, 8) + 1j * (level + rng.normal(0, 0.045, 8)))


def _shadow(feet: complex, height: float) -> Mark:
    return Mark(Cut.HATCHED, oval(feet - 0.01j, 0.28 * height, 0.035 * height), FINE)
