"""The designs that are made of foliage and letters."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.random import Generator

from oakgall.specimens.chance import pick
from oakgall.specimens.curves import oval, polygon, rectangle, smooth
from oakgall.specimens.printed.designs.drawing import RULED, Cut, Drawing, Element, place, with_reflection
from oakgall.specimens.printed.designs.foliage import Plant, flower, grow_foliage, leaf, palmette, stem
from oakgall.specimens.printed.typesetting import Face, cast_sort

# -- Capitals as outlines, for cutting in wood.

_TRACED_EM = 300  # pixels


@lru_cache(maxsize=256)
def capital(letter: str, face: Face, cut: Cut, weight: float, widest: float = 1.05) -> Element:
    """Return a letter of height 1 about the origin, squeezed if it is wider than `widest`."""
    inked = np.pad(cast_sort(letter, face, _TRACED_EM).face > 127, 3).astype(np.uint8)
    # Wood would not hold the font's hairlines.
    inked = cv2.dilate(inked, np.ones((4, 4), np.uint8))
    contours, _ = cv2.findContours(inked, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    left, top, width, height = cv2.boundingRect(inked)
    across = min(1 / height, widest / width)
    path, *holes = (
        (ring[::3, 0, 0] - left - width / 2) * across + 1j * (ring[::3, 0, 1] - top - height / 2) / height
        for ring in contours
    )
    return Element(cut, path, weight, tuple(holes), freedom=0.35)


# -- Initials, headpieces, tailpieces and fleurons: the designs that are made of foliage.

_GROUNDS = (Cut.BLACK, Cut.DOTTED, Cut.DOTTED, Cut.HATCHED, Cut.HATCHED, Cut.WHITE, Cut.WHITE)


def frame(width: float, height: float, rng: Generator, rule: float = 0.014) -> list[Element]:
    """Return a single or double rule, which hides whatever strays under it."""
    marks, inset = [], 0.0
    bands = [(Cut.BLACK, rule * rng.uniform(0.8, 1.4))]
    if rng.random() < 0.7:
        bands += [(Cut.WHITE, rule * rng.uniform(0.9, 1.5)), (Cut.BLACK, rule * 0.6)]
    for cut, thickness in bands:
        outer, inner = (
            rectangle(edge - width / 2, edge - height / 2, width / 2 - edge, height / 2 - edge)
            for edge in (inset, inset + thickness)
        )
        marks.append(Element(cut, outer, holes=(inner,), freedom=RULED))
        inset += thickness
    return marks


def _ground(cut: Cut, width: float, height: float, rng: Generator) -> Element:
    area = rectangle(0.01 - width / 2, 0.01 - height / 2, width / 2 - 0.01, height / 2 - 0.01)
    return Element(
        cut, area, rng.uniform(0.007, 0.0095), angle=pick(rng, (0, 0, 0.8, -0.8, np.pi / 2)), freedom=RULED
    )


def draw_initial(letter: str, rng: Generator) -> Drawing:
    width = rng.uniform(0.95, 1.03)
    height = 1 / width
    ground = pick(rng, _GROUNDS)
    plant = Plant.random(rng, solid=ground is Cut.WHITE and rng.random() < 0.6)
    framed = ground is not Cut.WHITE or rng.random() < 0.5
    right, bottom = width / 2 - 0.035, height / 2 - 0.035
    if rng.random() < 0.3:
        foliage = with_reflection(grow_foliage(rectangle(0, -bottom, right, bottom), plant, 0.19, rng))
    else:
        foliage = grow_foliage(rectangle(-right, -bottom, right, bottom), plant, rng.uniform(0.17, 0.25), rng)
    black = ground is Cut.WHITE and rng.random() < 0.6
    face = pick(rng, (Face.ROMAN, Face.ROMAN, Face.BOLD, Face.WIDE))
    shape = capital(letter, face, Cut.HALOED if black else Cut.OUTLINED, 0.016)
    marks = [_ground(ground, width, height, rng), *foliage, shape.placed(0, rng.uniform(0.66, 0.76))]
    return Drawing(marks + (frame(width, height, rng) if framed else []), width, height)


def _centrepiece(plant: Plant, radius: float, rng: Generator) -> list[Element]:
    """Return a rosette in a roundel, or a vase of leaves."""
    if rng.random() < 0.5:
        rings = [plant.body(oval(0, radius * share, points=48)) for share in (0.9, 0.76)]
        return [*rings, *flower(plant, 0, radius * 0.68, rng)]
    belly = rng.uniform(0.5, 0.7)
    side = smooth([0.45 - 0.1j, 0.1 + 0.05j, belly + 0.15j, belly + 0.55j, 0.05 + 0.7j, 0.1 + 0.9j, 0.4 + 1j])
    vase = plant.body(radius * np.concatenate([side, -side[::-1].conj()]))
    flutes = [plant.vein(radius * (side.real * share + 1j * side.imag)[14:34]) for share in (0.2, 0.5, 0.75)]
    return [*palmette(plant, 0.1j * radius, -1.05j * radius), vase, *with_reflection(flutes)]


def draw_headpiece(rng: Generator) -> Drawing:
    width = np.sqrt(rng.uniform(3.6, 5.5))
    height = 1 / width
    ground = pick(rng, (*_GROUNDS, Cut.WHITE, Cut.WHITE))
    plant = Plant.random(rng, solid=ground is Cut.WHITE and rng.random() < 0.5)
    bottom = height / 2 - 0.03
    half = grow_foliage(rectangle(0.07, -bottom, width / 2 - 0.03, bottom), plant, bottom * 0.95, rng)
    marks = [_ground(ground, width, height, rng), *with_reflection(half), *_centrepiece(plant, bottom, rng)]
    framed = ground is not Cut.WHITE or rng.random() < 0.25
    return Drawing(marks + (frame(width, height, rng, 0.011) if framed else []), width, height)


def draw_tailpiece(rng: Generator) -> Drawing:
    """Return a cul-de-lampe: foliage that tapers to a pendant."""
    right = rng.uniform(0.56, 0.7)
    bottom = 0.25 / right
    plant = Plant.random(rng, solid=rng.random() < 0.55)
    shoulder = complex(right, -bottom * rng.uniform(0.1, 0.5))
    outline = polygon(-1j * bottom, right * 0.9 - 1j * bottom, shoulder, 0.1 + 0.8j * bottom, 0.8j * bottom)
    marks = [
        *with_reflection(grow_foliage(outline, plant, rng.uniform(0.14, 0.19), rng)),
        *palmette(plant, 0.5j * bottom, 1.1j * bottom),
        *place(_centrepiece(plant, rng.uniform(0.15, 0.2), rng), -0.35j * bottom),
    ]
    return Drawing(marks, 2.2 * right, 2.4 * bottom, freedom=0.8)


def draw_fleuron(rng: Generator) -> Drawing:
    """Return one printer's flower, to be cast and set in a row."""
    plant = Plant(True, 0.06, pick(rng, (0, 0, 2, 3)), rng.uniform(0.45, 0.6), 0.016)
    along = np.linspace(0, 1, 30)
    eye = complex(rng.uniform(0.26, 0.32), rng.uniform(0.2, 0.3))
    curl = eye + (0.22 - 0.17 * along) * np.exp(1j * (np.pi + along * rng.uniform(6, 8)))
    tip = complex(rng.uniform(0.36, 0.48), rng.uniform(-0.42, -0.15))
    half = [
        stem(plant, curl),
        plant.body(oval(curl[-1], 0.06)),
        *leaf(plant, 0.1j, tip, rng.uniform(0, 0.25)),
    ]
    marks = [*with_reflection(half), *leaf(plant, 0.2j, -0.49j, 0), plant.body(oval(0.1j, 0.08))]
    # One sprig fills the piece, or two or four smaller ones spring from its middle.
    turns = pick(rng, ((1,), (-1,), (1j,), (1j, -1j), (1, -1), (1, 1j, -1, -1j)))
    scale, rise = (1, 0j) if len(turns) == 1 else (0.62, -0.2j)
    piece = [mark for turn in turns for mark in place(marks, rise * turn, scale * turn)]
    reach = max(np.abs(mark.path.real).max() for mark in piece)
    return Drawing(piece, 2.1 * reach, 1.08, repeats=round(rng.uniform(4.5, 7) / reach))
