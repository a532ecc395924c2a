"""Casting type from the fonts that Matplotlib ships, and setting it in lines."""

from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from importlib.metadata import distribution

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from oakgall.vision.arrays import Grey

# -- The type case: single letters from the fonts that matplotlib ships.


class Face(StrEnum):
    ROMAN = "STIXGeneral.ttf"
    ITALIC = "STIXGeneralItalic.ttf"
    BOLD = "STIXGeneralBol.ttf"
    WIDE = "DejaVuSerif.ttf"


@dataclass(frozen=True, slots=True, eq=False)
class Sort:
    """One piece of type. Offsets are in pixels from the pen's place on the baseline."""

    face: Grey  # 255 where it prints
    left: int
    top: int
    advance: float


@lru_cache(maxsize=64)
def _font(face: Face, size: int) -> ImageFont.FreeTypeFont:
    # Found without importing matplotlib, which takes longer than printing a page.
    path = distribution("matplotlib").locate_file(f"matplotlib/mpl-data/fonts/ttf/{face}")
    return ImageFont.truetype(str(path), size, layout_engine=ImageFont.Layout.BASIC)


@lru_cache(maxsize=4096)
def cast_sort(character: str, face: Face, size: int) -> Sort:
    """Return a character at `size` pixels to the em."""
    font = _font(face, size)
    left, top, right, bottom = (int(edge) for edge in font.getbbox(character, anchor="ls"))
    image = Image.new("L", (max(1, right - left), max(1, bottom - top)))
    ImageDraw.Draw(image).text((-left, -top), character, fill=255, font=font, anchor="ls")
    # Old type is heavier than these fonts, so the pixels that a stroke only touches count for more.
    heavier = (255 * np.sqrt(np.asarray(image) / 255)).astype(np.uint8)
    return Sort(heavier, left, top, font.getlength(character))


# -- Setting lines of type, a letter at a time.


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
