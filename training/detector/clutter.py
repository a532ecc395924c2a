"""Things on and around a page that are not ornaments."""

import string

import cv2
import numpy as np
from numpy.random import Generator

from oakgall.specimens.chance import pick
from training.detector.lettering import text_line
from training.detector.scanning import cloud
from training.detector.sheet import Sheet, blank


def rules(rng: Generator) -> Sheet:
    """Return a single, double or triple rule, or a frame of them."""
    sheet = blank(rng.uniform(120, 600), rng.uniform(60, 500) if rng.random() < 0.4 else 24)
    width, height = sheet.box.width, sheet.box.height
    for inset in range(3, 3 + 7 * int(rng.integers(1, 4)), 7):
        corner = (width - inset, height - inset if height > 24 else inset)
        cv2.rectangle(sheet.picture, (inset, inset), corner, 0, int(rng.integers(1, 6)))
    sheet = sheet.scaled(0.5, 0.5)
    return sheet.transposed() if rng.random() < 0.3 else sheet


def library_stamp(rng: Generator) -> Sheet:
    """Return a round, oval or square stamp: rings, words and an emblem, in pale and patchy ink."""
    side = 200
    sheet, centre = blank(side, side), (side // 2, side // 2)
    if rng.random() < 0.75:
        words = text_line(rng, 420, int(rng.integers(24, 38)), string.ascii_uppercase + "   .").picture
        band = np.full((side // 2, words.shape[1]), 255, np.uint8)
        band[8 : 8 + len(words)] = words
        flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS
        unrolled = cv2.rotate(255 - band, cv2.ROTATE_90_CLOCKWISE)
        sheet.picture = 255 - cv2.warpPolar(unrolled, (side, side), centre, side / 2, flags)
        for radius in (96, *rng.choice([90, 62, 56], rng.integers(3))):
            cv2.circle(sheet.picture, centre, int(radius), 0, int(rng.integers(2, 6)))
        if rng.random() < 0.5:
            half = rng.integers((0, -42), (38, 42), (int(rng.integers(6, 24)), 2))
            for emblem in (half, half * (-1, 1)):
                cv2.polylines(sheet.picture, [emblem + centre], True, 0, 3)
        else:
            sheet.stamp(text_line(rng, 100, 44, string.ascii_uppercase), 48, 80)
    else:
        cv2.rectangle(sheet.picture, (4, 4), (side - 5, side - 5), 0, 4)
        for y in range(20, side - 40, 56):
            sheet.stamp(text_line(rng, side - 24, 40, string.ascii_uppercase), 8, y)
    strength = rng.uniform(0.35, 0.9) * (0.5 + 0.7 * cloud(rng, 6, side)).clip(0, 1)
    sheet.picture = (255 - (255 - sheet.picture) * strength).astype(np.uint8)
    scale = rng.uniform(32, 95) / side
    return sheet.scaled(scale * rng.choice([1, 1, 1.4]), scale)


def book_edge(rng: Generator) -> Sheet:
    """Return a tall strip: the edges of the leaves, then the binding, then the scanner's bed."""
    height, leaves, board = 300, int(rng.integers(3, 45)), int(rng.integers(2, 25))
    streaks = cv2.resize(rng.random((int(rng.integers(2, 30)), leaves), np.float32), (leaves, height))
    grain = cv2.resize(rng.random((int(rng.integers(20, 200)), 8), np.float32), (board, height))
    parts = (
        1 - rng.uniform(0.2, 1) * streaks,
        rng.uniform(0.1, 0.7) * grain + rng.uniform(0, 0.3),
        np.full((height, int(rng.integers(1, 70))), rng.choice([0.03, 0.15, 0.5, 1])),
    )
    sheet = Sheet((255 * np.hstack(parts)).astype(np.uint8), [])
    sheet = sheet.mirrored() if rng.random() < 0.5 else sheet
    return sheet.transposed() if rng.random() < 0.25 else sheet


def surround(rng: Generator, length: int) -> Sheet:
    """Return a broad strip of dark cloth, foam or leather, with the boards and cradle that lie on it."""
    weave = 0.5 * cloud(rng, int(rng.integers(40, length)), length) + 0.5 * cloud(
        rng, int(rng.integers(4, 40)), length
    )
    light = np.full((length, length), rng.uniform(0.04, 0.4), np.float32)
    for corners in rng.integers(-60, length + 60, (int(rng.integers(5)), 2, 2)).tolist():
        cv2.rectangle(light, *corners, rng.uniform(0.02, 0.6), pick(rng, [-1, -1, 2, 6]))
    light *= 1 + rng.uniform(0.1, 1.2) * (weave - 0.5)
    sheet = Sheet((255 * light[:, : rng.integers(25, 150)].clip(0, 1)).astype(np.uint8), [])
    if rng.random() < 0.6:  # the block of leaves, seen from its head or fore-edge
        leaves = cv2.resize(cloud(rng, 24, 24)[: rng.integers(3, 24)], (int(rng.integers(8, 25)), length))
        sheet.picture[:, -leaves.shape[1] :] = 255 * rng.uniform(0.25, 0.7) * (1 - 0.4 * leaves.clip(0, 1))
    return sheet.transposed() if rng.random() < 0.5 else sheet


def blot(rng: Generator) -> Sheet:
    """Return a blot, a hole or the speckle of a stain on microfilm."""
    side = int(rng.integers(20, 110))
    rows, columns = np.indices((side, side)) / side - 0.5
    depth = 1 - 3 * np.hypot(rows, columns) + 0.5 * cloud(rng, 5, side)
    depth += rng.choice([0.05, 0.3, 0.9]) * (rng.random((side, side)) - 0.5)
    ink = np.where(depth > 0.5, rng.integers(120), 255).astype(np.uint8)
    return Sheet(ink, []).scaled(rng.uniform(0.4, 1), rng.uniform(0.4, 1))


def handwriting(rng: Generator) -> Sheet:
    """Return an owner's scrawl."""
    sheet = blank(rng.uniform(120, 400), rng.uniform(50, 160))
    for y in range(25, sheet.box.height - 15, 36):
        turns = np.cumsum(rng.uniform(0.1, 0.6, sheet.box.width))
        reach = np.abs(
            np.interp(turns, np.arange(0, turns[-1], 4), rng.normal(0, 12, int(turns[-1] // 4) + 1))
        )
        path = np.c_[np.arange(len(turns)) + 7 * np.cos(turns), y + reach * np.sin(turns)]
        cv2.polylines(sheet.picture, [path.astype(np.int32)], False, int(rng.integers(130)), 2)
    return sheet.scaled(0.5, 0.5)
