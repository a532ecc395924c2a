"""Staves with notes: dense, regular and never an ornament."""

import cv2
import numpy as np
from numpy.random import Generator

from oakgall.vision.arrays import Grey
from training.detector.lettering import text_line
from training.detector.sheet import Sheet, blank

FINE = 3  # drawn at this many times the network's scale


def draw_note(rng: Generator, picture: Grey, x: int, y: int, space: int, style: str, stem: int) -> None:
    """Draw a head of white mensural, chant or modern notation, with a stem `stem` pixels long."""
    half, line = round(space * 0.55), max(2, round(space * rng.uniform(0.1, 0.22)))
    filled = rng.random() < 0.5
    if style == "square" or rng.random() < 0.06:
        cv2.rectangle(picture, (x - half, y - half), (x + half, y + half), 0, -1 if filled else line)
        stem, x = stem * int(rng.random() < 0.3), x + half
    elif style == "lozenge":
        tall = round(space * 0.8)
        head = np.array([(x - half, y), (x, y - tall), (x + half, y), (x, y + tall)])
        cv2.polylines(picture, [head], True, 0, line)
        if filled:
            cv2.fillPoly(picture, [head], 0)
    else:
        cv2.ellipse(picture, (x, y), (half + 1, half - 1), -25, 0, 360, 0, -1 if filled else line)
        x += half
    cv2.line(picture, (x, y), (x, y + stem), 0, line)
    if rng.random() < 0.3:  # a flag or a beam
        reach = space * (2 if style == "round" else 1)
        cv2.line(picture, (x, y + stem), (x + reach, y + round(stem * 0.8)), 0, line * 2)


def draw_staff(rng: Generator, picture: Grey, top: int, space: int, lines: int, style: str) -> None:
    width, weight = picture.shape[1], int(rng.integers(1, 4))
    for line in range(lines):
        cv2.line(picture, (0, top + line * space), (width, top + line * space), int(rng.integers(70)), weight)
    for side in (-1, 1):  # a clef
        y = top + int((2 + 0.6 * side) * space)
        cv2.rectangle(picture, (space // 2, y - space // 3), (2 * space, y + space // 3), 0, 4)
    cv2.line(picture, (space // 2, top - space), (space // 2, top + 5 * space), 0, 3)
    x, pace, stop = 3 * space, rng.uniform(1.3, 3), width * min(1, rng.uniform(0.2, 3))
    stop = 0 if style == "empty" else stop
    jointed = rng.random() < 0.6  # printed from type, each sort with its own piece of the staff
    while x < stop:
        step = int(rng.integers(-1, 2 * lines))
        if rng.random() < 0.07:
            for bar in range(rng.integers(1, 5)):
                cv2.line(picture, (x + 6 * bar, top), (x + 6 * bar, top + (lines - 1) * space), 0, 3)
        else:
            stem = round(space * rng.uniform(2.5, 3.5)) * (1 if step < lines else -1)
            draw_note(rng, picture, x, top + step * space // 2, space, style, stem)
        if jointed:
            cv2.line(picture, (x + space, top - 3), (x + space, top + lines * space), 255, 1)
        x += round(space * pace * rng.uniform(0.85, 1.3))


def music(rng: Generator, style: str | None = None) -> Sheet:
    """Return some staves, most with words under them."""
    space, lines = int(rng.integers(8, 25)), int(rng.choice([4, 5, 5, 5, 6]))
    style = style or str(rng.choice(["lozenge", "lozenge", "square", "round"]))
    pitch = round(space * (lines + rng.uniform(2, 5)))
    sheet = blank(FINE * rng.uniform(180, 340), pitch * int(rng.integers(2, 8)))
    for top in range(space, sheet.box.height, pitch):
        draw_staff(rng, sheet.picture, top, space, lines, style)
        if style != "empty" and rng.random() < 0.8:
            words = text_line(rng, sheet.box.width, max(16, round(space * 1.8)))
            sheet.stamp(words, 0, top + round((lines - 0.3) * space))
    return sheet.scaled(1 / FINE, 1 / FINE)


def music_on_thin_paper(rng: Generator) -> Sheet:
    """Return staves, most often empty, with the music of the other side showing through."""
    sheet = music(rng, "empty" if rng.random() < 0.7 else None)
    behind = cv2.GaussianBlur(music(rng).mirrored().picture, (0, 0), rng.uniform(0.5, 1.2))
    sheet.stamp(Sheet(behind, []).inked(rng.uniform(0.25, 0.7)), 0, int(rng.integers(-12, 12)))
    return sheet
