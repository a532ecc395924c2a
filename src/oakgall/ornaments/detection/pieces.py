"""Settle by the ink where a picture ends: bare paper parts blocks, and a frame or ground joins them."""

from dataclasses import replace
from functools import reduce
from itertools import pairwise

import cv2
import numpy as np

from oakgall.geometry import Box
from oakgall.records.arrays import Array, Mask
from oakgall.records.ornaments import Detection, Kind

# These split none of the 88 real pictures of the training books, at sizes of 130 and 250 pixels.
FAINTEST_INK = 0.3  # of the darkest ink in the box: so low that a worn frame still joins what it holds
TALL = 0.6  # of the box's height: the least for a piece that stands by itself
NARROWEST = 0.18  # of a piece's height: anything thinner is a rule or the side of a broken frame
MOST_OVERLAP = 0.2  # of the narrower neighbour's width: an arm or a staff may reach over the next block
GROUND = 0.25  # of each neighbour's width: a stroke that runs this far under both is ground that they share
FRAMED = 0.85  # of a piece's box, lying inside its outline
LEAST_FRAME = 0.25  # of the box's height, for each of the frames that are stacked in it
WIDEST_GAP = 0.35  # of a picture's height, between two parts of it
STROKE_REACH = 10  # pixels that a joining stroke runs on into each part
RULED = 0.85  # of a box's height, inked in a straight line: the side of a frame


def as_blocks(detections: list[Detection], darkness: Array) -> list[Detection]:
    """Return the detections with the parts of each picture joined, and separate pictures parted."""
    pictures: list[Detection] = []
    for each in sorted(detections, key=lambda each: each.box.x):
        if each.kind == Kind.ILLUSTRATION:
            left = next((one for one in pictures if one_picture(darkness, one.box, each.box)), None)
            if left:
                pictures.remove(left)
            pictures.append(replace(each, box=spanning(left.box, each.box)) if left else each)
    parted = [replace(each, box=box) for each in pictures for box in separate_blocks(darkness, each.box)]
    return [each for each in detections if each.kind != Kind.ILLUSTRATION] + parted


def ink_in(darkness: Array, box: Box) -> tuple[Box, Mask]:
    """Return a box with a little margin, and which of its pixels are inked."""
    around = box.grown(2, 2).intersection(Box(0, 0, darkness.shape[1], darkness.shape[0]))
    inside = darkness[around.slices]
    return around, inside > FAINTEST_INK * np.percentile(inside, 99)


def one_picture(darkness: Array, left: Box, right: Box) -> bool:
    """Tell whether a level stroke at the head or foot joins two neighbours that no frame's side parts."""
    both = spanning(left, right)
    if min(left.height, right.height) < TALL * both.height or right.x - left.right > WIDEST_GAP * both.height:
        return False
    around, ink = ink_in(darkness, both)
    start, stop = sorted((left.right - around.x, right.x - around.x))
    seam = ink[:, max(0, start - STROKE_REACH) : stop + STROKE_REACH]
    upright = cv2.dilate(seam.astype(np.uint8), np.ones((1, 3), np.uint8))  # these allow for a skewed page
    level = cv2.dilate(seam.astype(np.uint8), np.ones((2, 1), np.uint8)).all(axis=1)
    if upright.sum(axis=0).max() >= RULED * min(left.height, right.height):
        return False
    rim = max(1, len(level) // 6)
    return bool(level[:rim].any() or level[-rim:].any())


def separate_blocks(darkness: Array, box: Box) -> list[Box]:
    """Return the blocks in a picture's box: figures or frames side by side, stacked frames, or itself."""
    around, inked = ink_in(darkness, box)
    # Close gaps of one pixel. An even kernel needs the opposite anchor to erode, or the ink shifts.
    pair = np.ones((2, 2), np.uint8)
    ink = cv2.erode(cv2.dilate(inked.astype(np.uint8), pair, anchor=(1, 1)), pair, anchor=(0, 0))
    outlines = cv2.findContours(ink, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    pieces = [Box(*cv2.boundingRect(outline)) for outline in outlines]
    frames = [
        piece
        for piece, outline in zip(pieces, outlines, strict=True)
        if cv2.contourArea(outline) >= FRAMED * piece.area
    ]
    blocks = side_by_side(pieces, around) or stacked(frames, around)
    return [Box(around.x + each.x, around.y + each.y, each.width, each.height) for each in blocks] or [box]


def side_by_side(pieces: list[Box], whole: Box) -> list[Box]:
    """Return the tall pieces, each with the scraps about it, if they stand apart on no common ground."""
    tall = [each for each in pieces if each.height >= TALL * whole.height]
    tall = sorted((each for each in tall if each.width >= NARROWEST * each.height), key=lambda each: each.x)
    scraps = [each for each in pieces if each not in tall]
    if len(tall) < 2 or any(joined(left, right, scraps) for left, right in pairwise(tall)):
        return []
    groups = {each: [each] for each in tall}
    for scrap in scraps:
        nearest = max(tall, key=lambda each: shared_width(each, scrap))
        if scrap.area > 9 and shared_width(nearest, scrap) > -3:
            groups[nearest].append(scrap)
    blocks = [reduce(spanning, group) for group in groups.values()]
    # Much ink left over means that the picture is more than these pieces.
    strays = sum(each.area for each in scraps if not any(each in group for group in groups.values()))
    return blocks if strays < 0.05 * whole.area else []


def joined(left: Box, right: Box, scraps: list[Box]) -> bool:
    if shared_width(left, right) > MOST_OVERLAP * min(left.width, right.width):
        return True
    return any(
        all(shared_width(scrap, each) > GROUND * each.width for each in (left, right)) for scrap in scraps
    )


def stacked(frames: list[Box], whole: Box) -> list[Box]:
    """Return the frames that lie one above another, if between them they fill the box."""
    large = [each for each in frames if each.height >= LEAST_FRAME * whole.height]
    return large if len(large) > 1 and sum(each.area for each in large) > 0.75 * whole.area else []


def shared_width(one: Box, other: Box) -> int:
    """Return how many columns both cover: less than nothing if there is a gap between them."""
    return min(one.right, other.right) - max(one.x, other.x)


def spanning(one: Box, other: Box) -> Box:
    return Box.from_edges(
        min(one.x, other.x), min(one.y, other.y), max(one.right, other.right), max(one.bottom, other.bottom)
    )
