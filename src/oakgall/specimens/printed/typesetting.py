"""Setting lines of type, a letter at a time."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from oakgall.records.arrays import Grey
from oakgall.specimens.printed.fonts import Face, cast_sort


@dataclass(frozen=True, slots=True)
class Fount:
    face: Face
    size: int  # pixels to the em
    spacing: float = 0.015  # between letters, in ems

    @property
    def leading(self) -> int:
        return round(self.size * 1.16)

    def advance(self, character: str) -> float:
        return cast_sort(character, self.face, self.size).advance + self.spacing * self.size

    def width(self, text: str) -> float:
        return sum(map(self.advance, text))


def stamp(forme: Grey, face: Grey, x: int, y: int) -> None:
    """Put a printing surface in the forme. What falls outside is lost."""
    left, top = max(0, -x), max(0, -y)
    area = forme[y + top : max(0, y + face.shape[0]), x + left : max(0, x + face.shape[1])]
    np.maximum(area, face[top : top + area.shape[0], left : left + area.shape[1]], out=area)


def set_line(
    forme: Grey, text: str, fount: Fount, x: float, baseline: int, rng: Generator, measure: float = 0
) -> None:
    """Set text from `x`, with its spaces widened to fill `measure` if that is given."""
    slack = (measure - fount.width(text)) / max(1, text.count(" ")) if measure else 0
    # Hand-cast type never stands quite in line.
    for character, rise in zip(text, rng.normal(0, 0.38, len(text)).tolist(), strict=True):
        if x >= forme.shape[1]:
            return
        sort = cast_sort(character, fount.face, fount.size)
        stamp(forme, sort.face, round(x) + sort.left, round(baseline + rise) + sort.top)
        x += fount.advance(character) + (slack if character == " " else 0)


def take_line(words: list[str], fount: Fount, measure: float) -> str:
    """Remove from `words` and return what fits the measure, dividing a word after a vowel if that helps."""
    line = words.pop(0)
    while words and fount.width(f"{line} {words[0]}") <= measure:
        line += " " + words.pop(0)
    word = words[0] if words else ""
    for cut in range(len(word) - 3, 1, -1):
        if (
            word[cut - 1] in "aeio"
            and word[cut + 1] in "aeiou"
            and fount.width(divided := f"{line} {word[:cut]}-") <= measure
        ):
            words[0] = word[cut:]
            return divided
    return line
