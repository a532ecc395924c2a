"""Find where small tiles of one image lie in another, to a fraction of a pixel."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from oakgall.imaging.illumination import DEVIATION_PER_MAD
from oakgall.imaging.registration.warp import Warp, moved, shift
from oakgall.records.arrays import Array, Floats

TILE = 96  # pixels a side, at most
REACH = 16  # pixels: how far from its expected place a tile is looked for
SAMPLE_SIZE = 400  # pixels, as the square root of the area, at which tiles are chosen
# A tile may pass these by chance. It is the agreement of many that refuses a wrong page.
LEAST_CORRELATION = 0.2
MOST_RIVAL = 0.7  # the best match elsewhere, over the best. Rulings and JPEG blocks match in many places
PEAK_RADIUS = 4  # pixels
MARK_CONTRAST = 0.06  # of the paper's brightness. Ink that has faded in infrared leaves .02 to .07
MARK_NOISE = 6  # standard deviations
MARKED_SHARE = 0.0005  # of a page: about one word


@dataclass(frozen=True, slots=True, eq=False)
class Matches:
    moving: Floats  # n x 2: the centres of the tiles that were found
    fixed: Floats  # and where they were found
    tried: int  # tiles that fall inside the fixed image


def relief(image: Array) -> Floats:
    """Return fine detail at even strength, so that a faded stroke counts as much as a black one."""
    values = image.astype(np.float32)
    detail = cv2.GaussianBlur(values, (0, 0), 1) - cv2.blur(cv2.blur(values, (7, 7)), (7, 7))
    energy = cv2.blur(detail * detail, (21, 21))
    return detail / np.sqrt(energy + 0.1 * energy.mean() + 1e-3)


def is_blank(image: Array) -> bool:
    """Say whether an image has no marks that could be put in the wrong place."""
    scale = min(1, 3 * SAMPLE_SIZE / math.sqrt(image.size))
    small = cv2.resize(image, None, None, scale, scale, cv2.INTER_AREA).astype(np.float32) + 1
    darkness = 1 - cv2.GaussianBlur(small, (0, 0), 1) / cv2.blur(small, (31, 31))
    noise = DEVIATION_PER_MAD * float(np.median(np.abs(darkness)))
    return noise < MARK_CONTRAST and np.mean(darkness > max(MARK_CONTRAST, MARK_NOISE * noise)) < MARKED_SHARE


def match_tiles(fixed: Array, moving: Array, warp: Warp, across: int) -> Matches:
    """Look for the busiest tile of each cell of a grid near where `warp` puts it."""
    side = min(TILE, max(min(moving.shape) // 4, 24))
    wide = side + 2 * REACH
    centres, found, tried = [], [], 0
    for x, y in _busiest(moving, side, across):
        centre = np.array([[x, y]]) + (side - 1) / 2
        matrix = warp.near(centre[0])
        inner = moved(centre + side / 4 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]), matrix)
        if (inner < 0).any() or (inner >= fixed.shape[::-1]).any():
            continue
        tried += 1
        around = _window(fixed, matrix @ shift(x - REACH, y - REACH), wide)
        scores = cv2.matchTemplate(
            relief(around), relief(moving[y : y + side, x : x + side]), cv2.TM_CCOEFF_NORMED
        )
        if (offset := _peak(scores)) is not None:
            centres.append(centre[0])
            found.append(moved(centre + offset, matrix)[0])
    return Matches(np.reshape(centres, (-1, 2)), np.reshape(found, (-1, 2)), tried)


def _window(image: Array, matrix: Floats, side: int) -> Array:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(image, matrix, (side, side), flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _busiest(image: Array, side: int, across: int) -> list[tuple[int, int]]:
    """Return the top left corners of tiles that overlap by half at most."""
    step = max(1, round(math.sqrt(image.size) / SAMPLE_SIZE))
    sample = image[::step, ::step].astype(np.float32)
    span = max(1, side // step)
    busy = cv2.blur(np.abs(sample - cv2.blur(sample, (5, 5))), (span, span), anchor=(0, 0))
    rows, columns = (_cells(length - side, side // 2, across, step) for length in image.shape)
    corners = []
    for row in rows:
        for column in columns:
            x, y = cv2.minMaxLoc(busy[row, column])[3]
            corners.append(((column.start + x) * step, (row.start + y) * step))
    return corners


def _cells(room: int, gap: int, across: int, step: int) -> list[slice]:
    if room < 0:
        return []
    count = min(across, room // gap + 1)
    pitch = (room + gap) / count
    return [slice(int(at * pitch) // step, int((at + 1) * pitch - gap) // step + 1) for at in range(count)]


def _peak(scores: Floats) -> Floats | None:
    """Return the offset of the one clear best score, if there is one."""
    _, best, _, (x, y) = cv2.minMaxLoc(scores)
    if best < LEAST_CORRELATION or not (0 < x < 2 * REACH and 0 < y < 2 * REACH):
        return None
    if cv2.circle(scores.copy(), (x, y), PEAK_RADIUS, 0, cv2.FILLED).max() > MOST_RIVAL * best:
        return None
    before, after = scores[[y, y - 1], [x - 1, x]], scores[[y, y + 1], [x + 1, x]]
    return np.array([x, y]) - REACH + (after - before) / (2 * (2 * best - before - after) + 1e-9)
