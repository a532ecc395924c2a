"""Choose the impression that shows a block best, and picture it free of the text around it."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

import cv2
import numpy as np

from oakgall.collection import Collection
from oakgall.collection.impressions import Impression
from oakgall.collection.pictures import Jpegs
from oakgall.errors import InputError
from oakgall.geometry import Box
from oakgall.ornaments.catalogue.stock import Stock
from oakgall.ornaments.detection.scans import read_grey_crop
from oakgall.parallel import Workers
from oakgall.reports.thumbnails import PIXEL_BUDGET
from oakgall.vision.arrays import Floats, Grey
from oakgall.vision.matching.measures import ink_of
from oakgall.vision.matching.picture import MAX_SIZE, Picture, resized, with_margin

WORTH_WORKERS = 200  # plates. Starting a worker takes as long as making fifty
MARGIN = 0.015  # of each side of the box, so that a frame that is askew stays whole
_FINEST = 1500  # pixels: 300 to the inch for a block of 125 mm
_FEWEST_LETTERS = 4
_MAX_EXAMINED = 12  # impressions of one block, the largest first
_MISSHAPEN = 0.1  # how far a box's proportions may be from the usual before it has lost or gained a part


@dataclass(frozen=True, slots=True)
class Plate:
    impression: Impression
    shown: Box  # of its page
    jpeg: bytes


def make_plates(collection: Collection, stock: Stock, workers: Workers) -> dict[int, list[Plate]]:
    """Return a plate of each state, by block. It comes from a book with a known scale if it can."""
    jpegs, states = Jpegs(collection), [state for entry in stock.entries for state in entry.states]
    choices = ([own for own in state.impressions if own.dpi] or state.impressions for state in states)
    tasks = ({impression: jpegs[impression.id] for impression in impressions} for impressions in choices)
    if workers.jobs > 1 and len(states) >= WORTH_WORKERS:
        workers.in_process = False
    plates = workers.map(partial(make_plate, size=plate_pixels(stock), folder=collection.folder), tasks)
    return {entry.block.number: [next(plates) for _ in entry.states] for entry in stock.entries}


def plate_pixels(stock: Stock) -> int:
    """Return the largest size of each plate, as the square root of its area in pixels."""
    return min(_FINEST, math.isqrt(PIXEL_BUDGET // max(1, sum(len(entry.states) for entry in stock.entries))))


def make_plate(choices: Mapping[Impression, bytes], size: int, folder: Path) -> Plate:
    """Picture the best of these impressions, given their working pictures."""
    best = best_impression(list(choices), {impression.id: jpeg for impression, jpeg in choices.items()})
    box, grey = best.box, _finest(best, choices[best], size, folder)
    around = with_margin(box, best.page.width, best.page.height)
    shown = box.grown(MARGIN * box.width, MARGIN * box.height).intersection(around)

    def in_picture(part: Box) -> Box:
        moved = Box(part.x - around.x, part.y - around.y, part.width, part.height)
        return moved.scaled(grey.shape[1] / around.width, grey.shape[0] / around.height)

    cleared = without_neighbours(grey, in_picture(box))[in_picture(shown).slices]
    return Plate(best, shown, cv2.imencode(".jpg", cleared)[1].tobytes())


def without_neighbours(grey: Grey, box: Box) -> Grey:
    """Paint out the type around a block. Whatever touches the block stays."""
    inked = ink_of(grey, np.ones(grey.shape, bool)) > 0.35
    _, labels, stats, _ = cv2.connectedComponentsWithStats(inked.view(np.uint8))
    pieces = [Box(*row[:4]) for row in stats[1:].tolist()]
    # A piece of a broken frame may lie on the box's very edge, but only type runs on into the margin.
    reach = box.grown(MARGIN * box.width, MARGIN * box.height)
    foreign = [
        label
        for label, piece in enumerate(pieces, 1)
        if piece.intersection(box).area < piece.area / 2 and piece.intersection(reach) != piece
    ]
    painted = np.isin(labels, foreign + _lines_of_type(pieces, box))
    with_edges = cv2.dilate(painted.view(np.uint8), np.ones((5, 5), np.uint8)) & (painted | ~inked)
    return cv2.inpaint(grey, with_edges, 3, cv2.INPAINT_TELEA)


def _lines_of_type(pieces: Sequence[Box], box: Box) -> list[int]:
    """Return the labels of letters that a loose box takes in, above or below a block that is of one piece."""
    body = max(pieces, key=lambda piece: piece.area, default=box)
    if body.intersection(box).area < 0.7 * box.area:
        return []
    upright = {
        label: piece
        for label, piece in enumerate(pieces, 1)
        if max(piece.width / 3, box.size / 80) < piece.height
    }
    above = [label for label, piece in upright.items() if piece.bottom < body.y]
    below = [label for label, piece in upright.items() if piece.y > body.bottom]
    return [label for line in (above, below) if len(line) >= _FEWEST_LETTERS for label in line]


def _finest(impression: Impression, jpeg: bytes, size: int, folder: Path) -> Grey:
    """Return the impression from its scan if that is at hand and finer than the working picture."""
    page = impression.page
    box = with_margin(impression.box, page.width, page.height)
    if page.canvas is None and min(size, box.size) > MAX_SIZE:
        with suppress(InputError):  # a collection does without its scans
            return resized(read_grey_crop(page, impression.box, folder), min(size, box.size))
    return Picture.decode(jpeg).grey


def best_impression(impressions: Sequence[Impression], jpegs: Mapping[int, bytes]) -> Impression:
    """Return the whole impression that is crispest, and neither starved nor clogged."""
    usual = median(impression.box.width / impression.box.height for impression in impressions)
    whole = [
        impression
        for impression in impressions
        if abs(impression.box.width / impression.box.height / usual - 1) <= _MISSHAPEN
    ]
    largest = sorted(whole or impressions, key=lambda impression: -impression.box.area)[:_MAX_EXAMINED]
    if len(largest) == 1:
        return largest[0]
    size = round(min(MAX_SIZE, largest[0].box.size))
    inks = [_ink(Picture.decode(jpegs[impression.id]), size) for impression in largest]
    usual = median(float(ink.mean()) for ink in inks)
    return largest[int(np.argmax([_merit(ink, usual) for ink in inks]))]


def _ink(picture: Picture, size: int) -> Floats:
    """Return how much light each pixel takes from the paper's, with the paper's grain smoothed."""
    grey = cv2.GaussianBlur(picture.at(size).astype(np.float32), (0, 0), 0.8)
    return np.clip(1 - grey / max(1, float(np.percentile(grey, 95))), 0, 1)


def _merit(ink: Floats, usual: float) -> float:
    """Return the mean squared gradient, less for unusual inking: a clogged print has strong edges too."""
    down, across = np.gradient(ink)
    lighter, heavier = sorted((float(ink.mean()), usual))
    return float(np.mean(down**2 + across**2)) * (lighter / max(heavier, 1e-6)) ** 2
