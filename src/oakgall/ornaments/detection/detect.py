"""Find the ornaments on a page, and name their kinds. docs/detection.md has the method and figures."""

import math
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from oakgall.geometry import Box
from oakgall.ornaments.detection.network import (
    CORE_CELL,
    CORE_INSET,
    KINDS,
    Network,
    Reading,
    input_planes,
    shipped_network,
)
from oakgall.ornaments.detection.pieces import as_blocks
from oakgall.records.arrays import Array, Grey, Mask
from oakgall.records.ornaments import Detection, Kind

VERSION = "3"  # changes whenever the same page could give other boxes
PAGE_SIZE = 512  # pixels: the square root of the area at which the network reads a page
CROP_SIZE = 88  # pixels: the same for a picture of one ornament
CROP_SURROUND = 12  # pixels of blank paper around that picture
LONGEST_SIDE = 8  # times the size: a thinner strip is read smaller, which bounds the memory that it takes
OPENING_SHAPES = (1.0, 2.0)  # width over height: two upright pages, each from a half to once as wide as tall
SLIVER = 0.1  # of the scan's width. No labelled ornament of the training books is so narrow and cut off
FAINTEST_PRINT = 0.35  # of the page's ink, below which it is show-through. The palest real label has 0.58

# Two probabilities. Of 30 ornaments of held-out books, each scanned in three ways, these find 87 with no
# false box. A level of 0.6 adds 2 false boxes, a confidence of 0.7 adds 3, and one of 0.9 finds only 84.
CORE_LEVEL = 0.4
MIN_CONFIDENCE = 0.85  # for the 70th percentile of a core, whose rim is always doubtful
MIN_CORE_CELLS = 6  # half the core of the smallest initial in training, which is 24 pixels across
NECK_CELLS = 5  # narrower links are cut: an initial that touched a held-out picture hung on by less
SPUR_WIDTH = 0.25  # of a core's width or height: true cores are rectangles, whatever the ornament's outline
SURE_FLEURON = 0.8  # a probability, which none of 30 held-out blocks reached


def detect_ornaments(page: Grey, network: Network | None = None) -> list[Detection]:
    """Return the ornaments on an upright page of any size, in its pixels and in reading order."""
    small = resized(page, PAGE_SIZE * math.sqrt(pages_in(page)))
    down, across = page.shape[0] / small.shape[0], page.shape[1] / small.shape[1]
    whole = Box(0, 0, page.shape[1], page.shape[0])
    seen = detections_in((network or shipped_network()).read(small))
    found = [
        replace(each, box=each.box.scaled(across, down).intersection(whole))
        for each in checked_against_the_ink(list(seen), small)
    ]
    return in_reading_order([each for each in found if each.box.area])


def classify_crop(crop: Grey, network: Network | None = None) -> Kind:
    """Return the kind of the one ornament that fills a picture but for a small margin."""
    small = resized(crop, CROP_SIZE)
    alone = np.pad(small, CROP_SURROUND, constant_values=np.percentile(small, 90))
    kinds = (network or shipped_network()).read(alone).kinds
    inside = Box(CROP_SURROUND, CROP_SURROUND, small.shape[1], small.shape[0]).grown(2, 2)
    return likeliest_kind(kinds[inside.scaled(1 / CORE_CELL, 1 / CORE_CELL).slices].mean(axis=(0, 1)))


def pages_in(scan: Grey) -> int:
    """Return 2 for a scan shaped like an opening, so that each of its pages is read at a page's scale."""
    return 2 if OPENING_SHAPES[0] < scan.shape[1] / scan.shape[0] < OPENING_SHAPES[1] else 1


def checked_against_the_ink(detections: list[Detection], page: Grey) -> list[Detection]:
    """Drop what is not printed on this side of this leaf, and settle where each picture ends."""
    whole = Box(0, 0, page.shape[1], page.shape[0])
    on_page = [
        each for each in detections if each.box.intersection(whole).area and not is_sliver(each.box, whole)
    ]
    if not on_page or min(page.shape) < 2 * CORE_INSET:
        return []
    darkness = input_planes(page)[0]
    faintest = FAINTEST_PRINT * np.percentile(darkness[::3, ::3], 99)
    printed = [
        each
        for each in on_page
        if np.percentile(darkness[each.box.intersection(whole).slices], 97) >= faintest
    ]
    return as_blocks(printed, darkness)


def is_sliver(box: Box, scan: Box) -> bool:
    """Tell a sliver that the side of the scan cuts off: the binding, or the facing page's picture."""
    is_cut_off = box.x <= 0 or box.right >= scan.right
    return is_cut_off and box.intersection(scan).width < min(SLIVER * scan.width, 0.75 * box.height)


def resized(picture: Grey, size: float) -> Grey:
    """Return a picture of the same shape whose area is the square of `size`."""
    height, width = picture.shape
    scale = size * min(1 / math.sqrt(height * width), LONGEST_SIDE / max(height, width))
    shape = max(1, round(width * scale)), max(1, round(height * scale))
    return cv2.resize(picture, shape, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)


def detections_in(reading: Reading) -> Iterator[Detection]:
    """Yield an ornament for each connected core that the network is sure of, in the pixels that it read."""
    for cells, inside in cores_in(reading.core > CORE_LEVEL):
        confidence = float(np.percentile(reading.core[cells.slices][inside], 70))
        if confidence >= MIN_CONFIDENCE and inside.sum() >= MIN_CORE_CELLS:
            kind = likeliest_kind(reading.kinds[cells.slices][inside].mean(axis=0))
            cells = without_spurs(cells, inside)
            yield Detection(
                cells.scaled(CORE_CELL, CORE_CELL).grown(CORE_INSET, CORE_INSET), kind, confidence
            )


def cores_in(mask: Mask) -> Iterator[tuple[Box, Mask]]:
    """Yield the box of each connected core and its cells in that box, cutting cores apart at narrow necks."""
    count, labels, stats, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8), connectivity=4)
    for label in range(1, count):
        cells = Box(*map(int, stats[label, :4]))
        inside = labels[cells.slices] == label
        bodies = cv2.erode(
            inside.astype(np.uint8), np.ones((NECK_CELLS, NECK_CELLS), np.uint8), borderValue=0
        )
        pieces, bodies = cv2.connectedComponents(bodies)
        if pieces <= 2:  # the background and at most one body
            yield cells, inside
            continue
        for piece in range(1, pieces):
            body = cv2.dilate((bodies == piece).astype(np.uint8), np.ones((NECK_CELLS, NECK_CELLS), np.uint8))
            yield cells, body.astype(bool)


def without_spurs(cells: Box, inside: Mask) -> Box:
    """Return the box of a core, less the thin spurs that a stamp or a blot beside it draws out."""
    rows, columns = (
        np.flatnonzero(filled >= SPUR_WIDTH * filled.max())
        for filled in (inside.sum(axis=1), inside.sum(axis=0))
    )
    return Box.from_edges(
        cells.x + columns[0], cells.y + rows[0], cells.x + columns[-1] + 1, cells.y + rows[-1] + 1
    )


def likeliest_kind(probabilities: Array) -> Kind:
    """Name a fleuron only when sure: fleurons link no books, so a block taken for one is evidence lost."""
    chances = dict(zip(KINDS, probabilities, strict=True))
    if chances.pop(Kind.FLEURON) >= SURE_FLEURON:
        return Kind.FLEURON
    return max(chances, key=lambda kind: chances[kind])


def in_reading_order(detections: list[Detection]) -> list[Detection]:
    """Sort into rows from the top, and each row from the left.

    An ornament joins a row if it starts above the middle of the row's first one.
    """
    rows: list[list[Detection]] = []
    for each in sorted(detections, key=lambda each: (each.box.y, each.box.x)):
        if rows and each.box.y < rows[-1][0].box.y + rows[-1][0].box.height / 2:
            rows[-1].append(each)
        else:
            rows.append([each])
    return [each for row in rows for each in sorted(row, key=lambda each: each.box.x)]
