"""Compose training patches: a piece of a page, with clutter and blocks printed on it, scanned anew."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator

from oakgall.geometry import Box
from oakgall.specimens.chance import pick
from oakgall.vision.detection import Kind
from oakgall.vision.detection.detector import CROP_SIZE, resized_for_network
from training.detector import blocks, clutter, lettering, recut
from training.detector.labelled import Label
from training.detector.music import music, music_on_thin_paper
from training.detector.scanning import scanned
from training.detector.sheet import Sheet, blank, paper_level
from training.detector.stock import CROP_MARGIN, Stock

LARGEST = 320  # pixels: the side of a patch
# What takes the place of the text, and what lies over it, with how many of each are drawn beforehand.
SET_IN_TEXT = {
    music: 170,
    music_on_thin_paper: 100,
    lettering.capitals: 400,
    lettering.table: 90,
    clutter.book_edge: 170,
}
LAID_OVER = {clutter.rules: 120, clutter.library_stamp: 200, clutter.blot: 60, clutter.handwriting: 50}
ARRANGEMENTS: dict[Callable[[Generator, Stock], Sheet], int] = {
    blocks.any_block: 50,
    blocks.side_by_side: 7,
    blocks.two_pictures: 14,
    blocks.figures: 6,
    blocks.bordered: 6,
    blocks.row_of_flowers: 4,
    recut.new_design: 5,
}

SPECIMEN_SHARE = 0.08  # of pages and blocks: specimens are much alike, and real scans are what matters
DARKEST_PAPER = 40  # grey level: below a page in the deepest shadow that `scanned` is meant to leave
MIN_CONTRAST = 0.12  # of the paper's grey level: about that of show-through


T = TypeVar("T")


def weighted(rng: Generator, weights: dict[T, int]) -> T:
    return pick(rng, [choice for choice, weight in weights.items() for _ in range(weight)])


def can_be_seen(patch: Sheet, box: Box) -> bool:
    """A label on a black surround, or on a block that thresholding wiped out, would teach false boxes."""
    shown = patch.picture[box.intersection(patch.box).slices]
    if min(shown.shape) < 12:
        return True
    ink, paper = np.percentile(shown[::2, ::2], [6, 97])
    return bool(paper >= DARKEST_PAPER and paper - ink >= MIN_CONTRAST * paper)


class Patches:
    """An endless supply of labelled patches."""

    def __init__(self, rng: Generator, real: Stock, specimens: Stock) -> None:
        self.rng, self.real, self.specimens, self.side = rng, real, specimens, LARGEST
        self.set_in_text = [draw(rng) for draw, count in SET_IN_TEXT.items() for _ in range(count)]
        self.laid_over = [draw(rng) for draw, count in LAID_OVER.items() for _ in range(count)]
        self.surrounds = [clutter.surround(rng, LARGEST) for _ in range(300)]
        self.letters = [lettering.woodcut_letter(rng) for _ in range(250)]
        self.plain_capitals = [lettering.plain_capital(rng) for _ in range(80)]

    def __call__(self) -> Sheet:
        rng = self.rng
        while True:
            ways = {self.busy_page: 59, self.piece_of_page: 30, self.lone_crops: 8, self.cuttings: 3}
            patch = weighted(rng, ways)()
            verso = cv2.flip(self.piece_of_page().picture, 1)
            patch = replace(patch, picture=scanned(rng, patch.picture, verso))
            if all(can_be_seen(patch, label.box) for label in patch.labels):
                return patch

    def any_stock(self) -> Stock:
        return self.specimens if self.rng.random() < SPECIMEN_SHARE else self.real

    def piece_of_page(self) -> Sheet:
        """Return a slightly skewed piece of a page, often one that shows an ornament."""
        rng = self.rng
        page = pick(rng, pick(rng, self.any_stock().pages))
        centre = rng.uniform(0.1, 0.9, 2) * (page.box.width, page.box.height)
        if page.labels and rng.random() < 0.6:
            box = pick(rng, page.labels).box
            centre = (box.x, box.y) + rng.random(2) * (box.width, box.height) + rng.uniform(-70, 70, 2)
        matrix = cv2.getRotationMatrix2D(tuple(centre), rng.normal(0, 1), math.exp(rng.uniform(-0.08, 0.1)))
        matrix[:, 2] += self.side / 2 - centre
        paper = paper_level(page.picture)
        return page.warped(matrix, self.side, pick(rng, [paper, paper, paper, 10, 60, 255]))

    def busy_page(self) -> Sheet:
        rng, patch = self.rng, self.piece_of_page()
        paper = paper_level(patch.picture)
        if rng.random() < 0.4:
            self.reset_initials(patch, paper)
        for _ in range(pick(rng, [0, 1, 1, 2])):
            self.place(patch, pick(rng, self.set_in_text).inked(rng.uniform(0.6, 1.1)), paper)
        if rng.random() < 0.15:  # text set like a block, so that a pasted edge says nothing
            text = self.piece_of_page()
            if not text.labels:
                piece = text.picture[: rng.integers(40, 160), : rng.integers(40, self.side)]
                self.place(
                    patch, Sheet(cv2.convertScaleAbs(piece, alpha=255 / paper_level(piece)), []), paper
                )
        for _ in range(pick(rng, [0, 1, 1, 2, 3])):
            self.place(patch, self.any_blocks().inked(rng.uniform(0.75, 1.35)), paper)
        self.add_lookalike(patch, paper)
        if rng.random() < 0.3:
            self.place(patch, pick(rng, self.laid_over), paper if rng.random() < 0.4 else None)
        if rng.random() < 0.08:  # librarians stamp ornaments too
            patch.stamp(pick(rng, self.laid_over).inked(0.8), *map(int, rng.integers(-20, self.side - 40, 2)))
        if rng.random() < 0.25:
            self.end_the_page(patch)
        if rng.random() < 0.1:  # a block on the other side of the leaf
            behind = cv2.GaussianBlur(self.any_blocks().picture, (0, 0), rng.uniform(0.7, 1.5))
            ghost = Sheet(behind, []).inked(rng.uniform(0.08, 0.27))
            self.place(patch, ghost, paper if rng.random() < 0.5 else None)
        return patch

    def add_lookalike(self, patch: Sheet, paper: int) -> None:
        """Sometimes print a real stamp, painted initial or line of display type."""
        rng = self.rng
        if (others := self.any_stock().others) and rng.random() < 0.45:
            other, scale = pick(rng, others), math.exp(rng.uniform(-0.3, 0.5))
            other = other.scaled(scale * rng.uniform(0.9, 1.1), scale).inked(rng.uniform(0.8, 1.3))
            self.place(patch, other.mirrored() if rng.random() < 0.3 else other, paper)

    def any_blocks(self) -> Sheet:
        rng, stock = self.rng, self.any_stock()
        if rng.random() < 0.22:
            return self.new_initial(stock)
        return weighted(rng, ARRANGEMENTS)(rng, stock)

    def new_initial(self, stock: Stock) -> Sheet:
        rng, letter, chance = self.rng, pick(self.rng, self.letters), self.rng.random()
        if chance < 0.28:
            return recut.framed_initial(rng, stock, letter)
        if chance < 0.46:
            return recut.factotum(rng, stock, letter)
        unframed = blocks.outline_initial
        if chance < 0.62 or not stock.blocks[Kind.ILLUSTRATION]:
            unframed = blocks.open_initial
        initial = unframed(rng, stock, letter)
        return recut.with_tail(rng, initial) if rng.random() < 0.15 else initial

    def reset_initials(self, patch: Sheet, paper: int) -> None:
        """Put another initial, or a plain capital, in the place of each: real text around a new design."""
        rng = self.rng
        for label in [label for label in patch.labels if label.kind == Kind.INITIAL]:
            box = label.box
            plain = box.size < 75 and rng.random() < 0.25
            new = pick(rng, self.plain_capitals) if plain else self.new_initial(self.any_stock())
            patch.labels.remove(label)
            patch.erase(box.grown(1, 1), paper)
            patch.stamp(new.scaled(box.width / new.box.width, box.height / new.box.height), box.x, box.y)

    def end_the_page(self, patch: Sheet) -> None:
        """Cover one side of the patch with what lies beyond a book, unless an ornament is there."""
        beyond = pick(self.rng, self.surrounds)
        x, y = pick(self.rng, [(0, 0), (self.side - beyond.box.width, self.side - beyond.box.height)])
        place = replace(beyond.box, x=x, y=y)
        if not any(label.box.intersection(place).area for label in patch.labels):
            patch.erase(place, paper_level(patch.picture))
            patch.stamp(beyond, x, y)

    def room_for(self, item: Sheet, place: Box) -> Box:
        """Return the bare paper that a compositor leaves around an item, which says much about its kind.

        An initial has text close on its right and the margin on its left. Most other blocks stand alone.
        """
        rng, kinds = self.rng, {label.kind for label in item.labels}
        if kinds == {Kind.INITIAL}:
            room = place.grown(*rng.uniform(1, 7, 2))
            return Box.from_edges(room.x - pick(rng, [0, 15, 60, 60]), room.y, room.right, room.bottom)
        if kinds and Kind.INITIAL not in kinds and (Kind.ILLUSTRATION not in kinds or rng.random() < 0.6):
            return place.grown(rng.uniform(25, 110), rng.uniform(2, 25))
        return place.grown(*rng.uniform(1, pick(rng, [4, 8, 25]), 2))

    def place(self, patch: Sheet, item: Sheet, paper: int | None) -> None:
        """Print an item clear of the ornaments if there is room, on bare `paper` if that is given."""
        rng = self.rng
        for _ in range(6):
            x, y = (
                int(rng.uniform(25, self.side - 25) - side / 2) for side in (item.box.width, item.box.height)
            )
            place = replace(item.box, x=x, y=y)
            if not any(label.box.intersection(place.grown(2, 2)).area for label in patch.labels):
                if paper:
                    patch.erase(self.room_for(item, place), paper)
                patch.stamp(item, x, y)
                return

    def lone_crops(self) -> Sheet:
        """Return crops on blank paper, as `classify_crop` shows them: of one size, whatever their kind."""
        rng, patch = self.rng, blank(self.side, self.side)
        for _ in range(9):
            stock = self.any_stock()
            kind = pick(rng, [kind for kind in (*blocks.SHARES, Kind.FLEURON) if stock.crops[kind]])
            crop = resized_for_network(pick(rng, stock.crops[kind]), CROP_SIZE * rng.uniform(0.9, 1.1))
            sheet = Sheet(cv2.convertScaleAbs(crop, alpha=255 / paper_level(crop)), [])
            inside = sheet.box.grown(-CROP_MARGIN * sheet.box.width, -CROP_MARGIN * sheet.box.height)
            sheet.labels.append(Label(inside, kind))
            self.place(patch, sheet.mirrored() if rng.random() < 0.5 else sheet, None)
        return patch

    def cuttings(self) -> Sheet:
        """Return part of an album or a specimen sheet: rows of ornaments of one size."""
        rng, patch, stock = self.rng, blank(self.side, self.side), self.any_stock()
        size = math.exp(rng.uniform(*np.log([20, 100])))
        pitch, pasted = round(size * rng.uniform(1.15, 1.6)) + 2, rng.random() < 0.5
        kind = pick(rng, [Kind.INITIAL, Kind.INITIAL, Kind.ILLUSTRATION])
        left, top = rng.integers(-pitch, 80, 2)
        for x, y in product(range(left, self.side, pitch), range(top, self.side, pitch)):
            cut = pick(rng, stock.blocks[kind])
            cut = cut.scaled(size * rng.uniform(0.9, 1) / cut.box.width, size / cut.box.height)
            if pasted:
                patch.picture[replace(cut.box, x=x, y=y).grown(2, 2).intersection(patch.box).slices] = (
                    rng.integers(170, 256)
                )
            patch.stamp(cut, x, y)
        return patch
