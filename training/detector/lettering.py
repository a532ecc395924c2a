"""Lines of text, and plain and ornamented display capitals, in the fonts that come with Matplotlib."""

import string
from functools import cache
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from oakgall.specimens.chance import pick
from oakgall.vision.arrays import Grey
from training.detector.sheet import Sheet, blank

FONTS = (
    "STIXGeneral",
    "STIXGeneralBol",
    "STIXGeneralItalic",
    "DejaVuSerif",
    "DejaVuSerif-Bold",
    "cmr10",
    "cmb10",
)
# Unicode's mathematical alphabets give STIX a bold fraktur and a bold script.
FANCY_ALPHABETS = (("STIXGeneralBol", 0x1D56C), ("STIXGeneralBolIta", 0x1D4D0))


@cache
def font(name: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(Path(matplotlib.get_data_path()) / "fonts" / "ttf" / f"{name}.ttf", size)


def written(text: str, name: str, size: int, bolder: int = 0) -> Grey:
    left, top, right, bottom = font(name, size).getbbox(text, stroke_width=bolder)
    image = Image.new("L", (int(right - left) + 16, int(bottom - top) + 16), 255)
    ImageDraw.Draw(image).text((8 - left, 8 - top), text, 0, font(name, size), stroke_width=bolder)
    return np.array(image)


def letters(rng: Generator, alphabet: str, count: int) -> str:
    return "".join(rng.choice(list(alphabet), count))


def text_line(
    rng: Generator, width: int, size: int, alphabet: str = "aabcdeeefgiilmnoopqrsstu     "
) -> Sheet:
    text = letters(rng, alphabet, max(1, 2 * width // size))
    return Sheet(written(text, str(rng.choice(FONTS)), size)[6:, :width], [])


def ornamented(rng: Generator, capitals: Grey) -> Grey:
    """Return fat capitals as open, shadowed, hatched or flowered display type."""
    body = cv2.erode(capitals, np.ones((5, 5), np.uint8))
    inside = cv2.dilate(body, np.ones((7, 7), np.uint8)) < 128
    rows, columns = np.indices(body.shape)
    grain = cv2.GaussianBlur(rng.random(body.shape, np.float32), (0, 0), 2)
    patterns = (rows >= 0, rows % 7 < 4, (rows + columns) % 9 < 5, grain > 0.5)
    if rng.random() < 0.5:
        body = np.minimum(body, np.roll(body, (4, 4), (0, 1)))
    body[inside & patterns[rng.integers(len(patterns))]] = 255
    return body


def display_type(rng: Generator, count: int) -> Sheet:
    fat = str(rng.choice(["STIXGeneralBol", "DejaVuSerif-Bold", "cmb10"]))
    return Sheet(ornamented(rng, written(letters(rng, string.ascii_uppercase, count), fat, 100, 1)), [])


def capitals(rng: Generator) -> Sheet:
    """Return one large plain capital, or a line of display type."""
    count = 1 if rng.random() < 0.45 else int(rng.integers(3, 11))
    if rng.random() < 0.2:
        name, first = FANCY_ALPHABETS[rng.integers(len(FANCY_ALPHABETS))]
        picture = written("".join(chr(first + offset) for offset in rng.integers(26, size=count)), name, 100)
    elif count > 1 and rng.random() < 0.5:
        picture = display_type(rng, count).picture
    else:
        text = letters(rng, string.ascii_uppercase, count)
        picture = written(text, str(rng.choice(FONTS)), 100, int(rng.integers(3)))
    scale = (rng.uniform(22, 80) if count == 1 else rng.uniform(15, 50)) / len(picture)
    return Sheet(picture, []).scaled(scale * rng.uniform(0.8, 1.1), scale)


def plain_capital(rng: Generator) -> Sheet:
    return Sheet(written(letters(rng, string.ascii_uppercase, 1), pick(rng, FONTS), 100), [])


def woodcut_letter(rng: Generator) -> Grey:
    """Return a capital, solid or open, for an initial to be built around."""
    letter = int(rng.integers(26))
    if rng.random() < 0.4:
        name, first = pick(rng, FANCY_ALPHABETS)
        picture = written(chr(first + letter), name, 120, 1)
    else:
        picture = written(string.ascii_uppercase[letter], pick(rng, FONTS), 120, 1)
    return ornamented(rng, picture) if rng.random() < 0.65 else picture


def table(rng: Generator) -> Sheet:
    """Return a ruled table of figures or words."""
    wide, tall = int(rng.integers(24, 120)), int(rng.integers(18, 48))
    sheet = blank(wide * int(rng.integers(3, 600 // wide + 1)) + 4, tall * int(rng.integers(3, 14)) + 4)
    alphabet, every = (
        str(rng.choice([string.digits, "abcdeilmnorstu ", "IVX.o+"])),
        int(rng.choice([1, 1, 3, 99])),
    )
    cells = [text_line(rng, wide - 6, min(tall - 2, 26), alphabet) for _ in range(12)]
    for row, y in enumerate(range(2, sheet.box.height - 4, tall)):
        for x in range(2, sheet.box.width - 4, wide):
            if rng.random() < 0.85:
                sheet.stamp(cells[rng.integers(len(cells))], x, y + 2)
            cv2.line(sheet.picture, (x, y), (x, y + tall), 0, 2)
        if row % every == 0:
            cv2.line(sheet.picture, (2, y), (sheet.box.width, y), 0, 2)
    cv2.rectangle(
        sheet.picture, (2, 2), (sheet.box.width - 3, sheet.box.height - 3), 0, int(rng.integers(1, 5))
    )
    return sheet.scaled(0.5, 0.5)
