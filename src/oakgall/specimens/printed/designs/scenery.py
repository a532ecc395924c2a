"""Trees, towers, hills and sky."""

import numpy as np
from numpy.random import Generator

from oakgall.specimens.curves import Path, bow, oval, polygon, rectangle, ribbon, scalloped, smooth
from oakgall.specimens.printed.designs.marks import FINE, Cut, Mark, outlined, place, strokes


def tree(rng: Generator) -> list[Mark]:
    """Return a tree of height 1 that stands on the origin."""
    lean = rng.uniform(-0.08, 0.08)
    spine = smooth([0, lean - 0.2j, -lean - 0.4j, lean / 2 - 0.7j])
    width = np.interp(-spine.imag, (0, 0.08, 0.7), (0.15, 0.075, 0.04))
    marks = [outlined(ribbon(bow(spine[18], side * 0.18 - 0.65j, side * 0.15), 0.025)) for side in (-1, 1)]
    marks += [outlined(ribbon(spine, width)), Mark(Cut.HATCHED, ribbon(spine + width / 4, width / 2), FINE)]
    spread = rng.uniform(0.2, 0.28)
    crown = oval(-0.76j, spread * 0.8, 0.17)
    seeds = np.arange(int(rng.integers(46, 60)))[::-1] + 0.5
    rays = np.sqrt(seeds / len(seeds)) * np.exp(1j * (2.4 * seeds + rng.uniform(0, 6)))
    blade = ribbon(bow(-0.5, 0.5, 0.08), 0.46 * np.sin(np.linspace(0, np.pi, 12)))
    marks.append(Mark(Cut.BLACK, crown))
    for ray in rays:
        heading = 0.1 * np.exp(1j * (np.angle(ray + 0.3j) + rng.normal(0, 0.3)))
        centre = ray.real * spread + 1j * (ray.imag * 0.2 - 0.76)
        marks.append(outlined(centre + heading * blade))
    return marks


def tower(width: float, height: float, rng: Generator) -> list[Mark]:
    """Return a building that stands on the origin, under a spire, a dome or battlements."""
    right, eaves = width / 2, -1j * height
    marks = [
        outlined(rectangle(-right, -height, right, 0)),
        Mark(Cut.HATCHED, rectangle(right * 0.45, -height, right, 0), FINE),
    ]
    chance, overhang = rng.random(), right * 1.2
    if chance < 0.55:
        peak = eaves - 1j * min(width, height) * rng.uniform(0.7, 1.5)
        roof = polygon(eaves - overhang, peak, eaves + overhang)
        marks += [outlined(roof), Mark(Cut.HATCHED, roof, FINE, angle=np.angle(peak - eaves + overhang))]
    elif chance < 0.7:
        dome = smooth(
            [eaves - right, eaves - overhang - 0.6j * width, eaves - 0.8j * width, eaves - 1.3j * width]
        )
        marks.append(outlined(np.concatenate([dome, -dome[::-1].conj()])))
    else:
        for left in np.linspace(-overhang, overhang * 0.6, 3):
            marks.append(outlined(rectangle(left, -height - width * 0.22, left + overhang * 0.4, -height)))
        marks.append(outlined(rectangle(-overhang, -height, overhang, -height + width * 0.15)))
    for level in np.arange(height - width * 0.42, width * 0.25, -width * 0.55):
        marks += [
            Mark(Cut.BLACK, oval(x * width - 1j * level, width * 0.06, width * 0.14)) for x in (-0.26, 0.02)
        ]
    return marks


def town(rng: Generator) -> list[Mark]:
    """Return a huddle of buildings, about 0.4 wide, that stands on the origin."""
    marks = []
    for tallest, count in ((0.24, int(rng.integers(3, 6))), (0.12, 4)):
        for x in rng.permutation(np.linspace(-0.15, 0.15, count)):
            building = tower(rng.uniform(0.055, 0.085), tallest * rng.uniform(0.6, 1), rng)
            marks += place(building, x + rng.normal(0, 0.012))
    return marks


def hill(ridge: Path, bottom: float, rng: Generator) -> list[Mark]:
    """Return the land under a ridge, with banks of hatching."""
    marks = [outlined(np.append(ridge, [complex(end.real, bottom) for end in ridge[[-1, 0]]]))]
    for start in rng.integers(0, len(ridge) - 14, 4):
        crest = ridge[start : start + 14] + 1j * rng.choice([0, 0.04, 0.08])
        foot = crest + (0.01 + 0.045j) * np.sin(np.linspace(0, np.pi, len(crest)))
        bank = np.concatenate([crest, foot[::-1]])
        marks += [Mark(Cut.WHITE, bank), Mark(Cut.HATCHED, bank, FINE, angle=rng.uniform(0.5, 1.1))]
        marks += strokes([crest])
    return marks


def tuft(root: complex, rng: Generator) -> list[Mark]:
    """Return some blades of grass, or a stone."""
    if rng.random() < 0.3:
        return [outlined(oval(root, rng.uniform(0.012, 0.024), 0.009))]
    leans = np.linspace(-0.9, 0.9, int(rng.integers(3, 6)))
    tips = root - 1j * np.exp(1j * leans) * rng.uniform(0.03, 0.055, len(leans))
    return strokes(bow(root + 0.01 * lean, tip, -0.15 * lean) for lean, tip in zip(leans, tips, strict=True))


def sun(centre: complex, radius: float, rng: Generator) -> list[Mark]:
    rays = np.exp(2j * np.pi * np.linspace(0, 1, 2 * int(rng.integers(9, 14)), endpoint=False))
    beams = [bow(centre, centre + ray * radius * (2.3 - i % 2 * 0.6)) for i, ray in enumerate(rays)]
    return [Mark(Cut.WHITE, oval(centre, 2 * radius)), *strokes(beams), outlined(oval(centre, radius))]


def cloud(centre: complex, rng: Generator) -> list[Mark]:
    length = rng.uniform(0.07, 0.13)
    marks = [Mark(Cut.HATCHED, oval(centre + 0.025j, length * 1.9, 0.032), FINE)]
    for x in (-length, length, 0):
        puff = scalloped(0, rng.uniform(0.06, 0.085), 7, 0.25, rng.uniform(0, 1))
        marks.append(outlined(centre + x + puff.real + 0.45j * puff.imag))
    return marks
