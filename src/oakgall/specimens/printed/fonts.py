"""The type case: single letters from the fonts that matplotlib ships."""

from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from importlib.metadata import distribution

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from oakgall.records.arrays import Grey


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
