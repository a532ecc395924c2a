"""Printers' devices: an emblem within a motto, in a wreath or a panel of foliage."""

import numpy as np
from numpy.random import Generator

from oakgall.specimens.chance import pick
from oakgall.specimens.curves import bow, oval, polygon, rectangle, ribbon, smooth
from oakgall.specimens.latin import INITIALS, capitals, noun
from oakgall.specimens.printed.designs.decoration import frame
from oakgall.specimens.printed.designs.figures import person
from oakgall.specimens.printed.designs.foliage import grow_foliage
from oakgall.specimens.printed.designs.leaves import Plant
from oakgall.specimens.printed.designs.lettering import capital
from oakgall.specimens.printed.designs.marks import FINE, Cut, Drawing, Mark, outlined, place, with_reflection
from oakgall.specimens.printed.designs.scenery import sun, tower, tree
from oakgall.specimens.printed.fonts import Face

_BAND = 0.07  # the width of the ribbon that bears the motto


def draw_device(rng: Generator) -> Drawing:
    height = rng.uniform(1.08, 1.17)
    right, bottom = 0.5 / height, height / 2
    across, down = right * rng.uniform(0.74, 0.86), bottom * rng.uniform(0.72, 0.82)
    framed = rng.random() < 0.45
    marks = []
    if framed:
        marks.append(Mark(pick(rng, (Cut.BLACK, Cut.HATCHED)), rectangle(-right, -bottom, right, bottom)))
    outer = rectangle(0, 0.02 - bottom, right - 0.02, bottom - 0.02)
    inner = oval(0, across - 0.05, down - 0.05, 40)
    # Half of the space round the oval: out along the top, and back up the oval's right side.
    surround = np.concatenate([outer[:31], np.roll(inner, 10)[20::-1]])
    marks += with_reflection(grow_foliage(surround, Plant.random(rng, solid=False), 0.11, rng))
    marks += [outlined(oval(0, across - inset, down - inset, 60), 0.007) for inset in (0, _BAND)]
    marks += _motto(across - _BAND / 2, down - _BAND / 2, rng)
    field = down - _BAND
    marks.append(Mark(Cut.HATCHED, oval(0.76j * field, 0.5 * (across - _BAND), 0.12 * field), FINE))
    marks += place(pick(rng, _EMBLEMS)(rng), 0.78j * field, 1.62 * field)
    return Drawing(
        marks + (frame(2 * right, height, rng, 0.01) if framed else []), 2 * right, height, freedom=0.55
    )


def _motto(across: float, down: float, rng: Generator) -> list[Mark]:
    """Return words that run clockwise round an oval, from its foot."""
    text = capitals(" ".join(noun(rng) for _ in range(4)))
    track = np.roll(oval(0, across, down, 360), -90)
    travelled = np.cumsum(np.abs(np.gradient(track)))
    stations = np.searchsorted(travelled, np.linspace(0.04, 0.96, len(text)) * travelled[-1])
    headings = np.exp(1j * np.angle(np.gradient(track)))
    return [
        Mark(Cut.BLACK, oval(track[at], 0.007))
        if letter == " "
        else capital(letter, Face.BOLD, Cut.BLACK, FINE).placed(track[at], headings[at] * _BAND * 0.56)
        for letter, at in zip(text, stations, strict=True)
    ]


def _anchor(rng: Generator) -> list[Mark]:
    """Return an anchor, with a serpent wound about its shank."""
    arm = smooth([-0.04j, 0.2 - 0.05j, 0.3 - 0.28j])
    fluke = polygon(0.33 - 0.38j, 0.33 - 0.19j, 0.2 - 0.26j)
    along = np.linspace(0, 1, 60)
    coils = 0.14 * np.sin(along * rng.uniform(11, 16)) * (0.5 + along / 2) - 1j * (0.14 + 0.55 * along)
    body = ribbon(coils, 0.015 + 0.05 * np.sin(along * 2.3))
    return [
        *with_reflection([outlined(ribbon(arm, 0.05)), Mark(Cut.BLACK, fluke)]),
        Mark(Cut.BLACK, oval(-0.93j, 0.065), holes=(oval(-0.93j, 0.035),)),
        Mark(Cut.BLACK, ribbon(bow(0.02j, -0.88j), 0.05)),
        outlined(rectangle(-0.22, -0.82, 0.22, -0.77)),
        outlined(body),
        Mark(Cut.HATCHED, body, FINE, angle=0.9),
        outlined(oval(coils[-1], 0.055, 0.035)),
        Mark(Cut.BLACK, oval(coils[-1], 0.012)),
    ]


def _orb_and_cross(rng: Generator) -> list[Mark]:
    """Return a merchant's mark, with two initials in the orb."""
    centre, radius = -0.29j, rng.uniform(0.26, 0.3)
    bars = [bow(-reach - 1j * level, reach - 1j * level) for level, reach in ((0.72, 0.2), (0.85, 0.12))]
    bars += [bow(centre + 0.08j - radius * 0.9, centre + 0.08j + radius * 0.9), bow(centre + 0.08j, -1j)]
    letters = [capital(pick(rng, INITIALS), Face.BOLD, Cut.WHITE, FINE, 0.9) for _ in range(2)]
    return [
        Mark(Cut.BLACK, oval(centre, radius, points=48)),
        *(outlined(ribbon(bar, 0.04), 0.006) for bar in bars),
        *(letter.placed(centre + x - 0.05j, 0.16) for letter, x in zip(letters, (-0.12, 0.12), strict=True)),
    ]


def _castle(rng: Generator) -> list[Mark]:
    wings = [mark for x in (-0.2, 0.2) for mark in place(tower(0.17, rng.uniform(0.3, 0.4), rng), x - 0.03j)]
    return [*sun(-0.8j, 0.085, rng), *wings, *tower(0.24, rng.uniform(0.45, 0.55), rng)]


_EMBLEMS = (_anchor, _orb_and_cross, _castle, tree, person)
