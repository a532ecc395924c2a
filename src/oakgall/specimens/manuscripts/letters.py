"""A minuscule alphabet, as the paths that a pen follows."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from oakgall.records.arrays import Array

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
