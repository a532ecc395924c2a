"""A scribe with a broad pen, and the alphabet that it follows."""

import cmath
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from oakgall.geometry import Box
from oakgall.specimens.curves import SUBPIXEL_BITS, fixed_point, smooth
from oakgall.specimens.latin import prose
from oakgall.vision.arrays import Array, Floats

# -- A minuscule alphabet, as the paths that a pen follows.

# Points are x,y in tenths of the height of an n, from the baseline up. A bar lifts the pen.
_MINIM = "-1,8 1,10.5 1,8 1,2 1,-.5 3,1.5"
_ASCENDER = "3.5,16 1,17.5 1,14 1,2 1,-.5 3,1.5"
_BOWL = "6,9 3,10.5 0,7.5 0,2 2.5,-.5 6,2"
_ARCH = "1,7.5 4.5,10.5 6.5,9 6.5,2 6.5,-.5 8.5,1.5"
_STROKES = {
    "a": "1,8 3.5,10.8 6,9 6,2 6,-.5 8,1.5|6,6 0,5 0,1 2.5,-.5 6,2.5",
    "b": "3.5,16 1,17.5 1,14 1,1.5 4,-.5 7.5,2.5 7.5,8.5 5,10.5 1,7.5",
    "c": "5.8,8.5 3.5,10.8 0,7.5 0,2 2.8,-.5 6,2",
    "d": f"{_BOWL}|0,16 3,13.5 6.8,9.5 6.8,4 5,1",
    "e": "3,10 0,7.5 0,2 2.8,-.5 6,2|3,10 4.5,10 6,7.5 0,4.5",
    "f": "6,15.5 3.5,17.5 1,14.5 1,2 1,-.5 3,1|-1,9.5 5,9.5",
    "g": f"{_BOWL}|8,10 6,10 6,1 7.5,-3 4,-6.5 -1,-4.5 1.5,-1",
    "h": f"{_ASCENDER}|1,7.5 4.5,10.5 7.3,8.5 7.3,1 4.5,-3.5",
    "i": _MINIM,
    "l": _ASCENDER,
    "m": f"{_MINIM}|{_ARCH}|6.5,7.5 10,10.5 12,9 12,2 12,-.5 14,1.5",
    "n": f"{_MINIM}|{_ARCH}",
    "o": "3.3,10 0,7.5 0,2 3.2,-.5|3.3,10 6.8,8.5 6.8,2.5 3.2,-.2",
    "p": "-1,8 1,10.5 1,8 1,-6|1,7.5 4.5,10.5 7.5,8.5 7.5,2 4,-.5 -1,1.5",
    "q": f"{_BOWL}|6.3,10 6.3,-6 8,-5",
    "r": f"{_MINIM}|1,7 4,10.5 6,8.8",
    "s": "6,9 3,10.8 -.5,8 1,5.5 5,4.5 6.5,2 3,-.8 -.5,1",
    "\N{LATIN SMALL LETTER LONG S}": "5,15.5 3.2,17.5 1,14.5 1,2 1,-.5 3,1",
    "t": "2.5,12.5 1.3,9 1.3,2 3,-.5 6,2|-1,9.5 6,9.5",
    "u": "-1,8 1,10.5 1,8 1,2 2.5,-.5 6.5,2.5|6.5,10 6.5,2 6.5,-.5 8.5,1.5",
    "v": "-1,11 1,9.5 1,2 3.5,-.5 7,3 7,8 5,10",
    "x": "0,9 1.5,10.5 5,-.5 7,1|6.5,10 -1,-3",
    "&": "-.5,8.5 1,10.3 6.5,9.5 6.5,9.5 3,1 4,-.5 6,1|1.5,5 7,5",
    ".": ".5,4.5 1.5,3.5",
}
_OVERHANG = {"f": 1.5, "\N{LATIN SMALL LETTER LONG S}": 1.5}  # how far the next letter tucks under


@dataclass(frozen=True, slots=True)
class Letter:
    strokes: tuple[Array, ...]  # corners as x + iy, in heights of an n, with y downwards
    advance: float


@cache
def letter(character: str) -> Letter | None:
    """Return the letter, or None if scribes of this alphabet have no such thing."""
    if character not in _STROKES:
        return None
    strokes = tuple(
        np.array([complex(*map(float, point.split(","))) for point in stroke.split()]).conj() / 10
        for stroke in _STROKES[character].split("|")
    )
    right = max(float(stroke.real.max()) for stroke in strokes)
    return Letter(strokes, right + (1.9 - _OVERHANG.get(character, 0)) / 10)


# -- A scribe with a broad pen fills a box with writing.

FINENESS = 2  # strokes are drawn so many times too large, for smooth edges
WORD_SPACE = 0.55  # in heights of an n
FULL_PEN = 200  # the grey that a newly dipped pen draws
ORDINARY_PEN = 160


@dataclass(frozen=True, slots=True)
class Hand:
    """How someone writes, and with what pen. Lengths are in heights of an n."""

    height: float  # of an n, in pixels
    pen: float  # the nib's width
    angle: float  # of the nib to the line, in radians
    slant: float  # shift to the right for each unit of height
    breadth: float  # 1 is round; less is compressed
    tremor: float
    words_per_dip: float

    @classmethod
    def random(cls, rng: Generator, height: float = 20, cursive: bool = False) -> "Hand":
        return cls(
            height * rng.uniform(0.94, 1.06),
            pen=rng.uniform(0.16, 0.2) if cursive else rng.uniform(0.2, 0.26),
            angle=rng.uniform(0.5, 0.75),
            slant=rng.uniform(0.2, 0.35) if cursive else rng.uniform(-0.02, 0.08),
            breadth=rng.uniform(0.88, 1.05),
            tremor=rng.uniform(0.03, 0.04) if cursive else rng.uniform(0.012, 0.022),
            words_per_dip=rng.uniform(3, 7),
        )

    @property
    def leading(self) -> float:
        return 2.55 * self.height


def write(box: Box, hand: Hand, rng: Generator) -> Floats:
    """Return how much ink lies on each pixel of the box: 0 is none, and 1 an ordinary stroke."""
    sheet = np.zeros((box.height * FINENESS, box.width * FINENESS), np.uint8)
    load = 1.0
    for baseline in np.arange(1.95 * hand.height, box.height - 0.8 * hand.height, hand.leading):
        x = 0.4 * hand.height
        for word in _words(box.width / hand.height - 1, hand, rng):
            load = 1.0 if rng.random() < 1 / hand.words_per_dip else max(0.62, load * 0.94)
            y = baseline + rng.normal(0, 1.5 * hand.tremor * hand.height)
            for letter in word:
                for stroke in letter.strokes:
                    path = _shape(stroke, hand, rng) + complex(x, y)
                    _draw(sheet, path, hand, load * rng.uniform(0.9, 1.1))
                x += letter.advance * hand.breadth * hand.height
            x += WORD_SPACE * hand.height
    return cv2.resize(sheet, (box.width, box.height), interpolation=cv2.INTER_AREA) / np.float32(ORDINARY_PEN)


def _words(room: float, hand: Hand, rng: Generator) -> Iterator[list[Letter]]:
    """Yield words that fit in one line, passing over those that are too long for what is left of it."""
    for text in dict.fromkeys(prose(rng, 24)):  # no word twice, or lines would end in a row of short ones
        word = [found for character in text.lower() if (found := letter(character))]
        length = sum(letter.advance for letter in word) * hand.breadth
        if length <= room:
            room -= length + WORD_SPACE
            yield word


def _shape(stroke: Array, hand: Hand, rng: Generator) -> Array:
    corners = stroke + rng.normal(0, hand.tremor, 2 * len(stroke)).view(complex)
    return smooth(corners.real * hand.breadth + corners.imag * (1j - hand.slant)) * hand.height


def _draw(sheet: Array, path: Array, hand: Hand, load: float) -> None:
    """Sweep the nib along a path, as hairs side by side: broad across the nib, and fine along it."""
    width = hand.pen * hand.height * FINENESS
    across = np.linspace(-0.5, 0.5, round(width) + 2)[:, None] * width * cmath.exp(-1j * hand.angle)
    hairs = fixed_point(path * FINENESS + across).reshape(len(across), -1, 2)
    cv2.polylines(sheet, list(hairs), False, round(FULL_PEN * load), 2, cv2.LINE_8, SUBPIXEL_BITS)
