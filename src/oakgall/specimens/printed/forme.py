"""A page of type and blocks, filled from the top down, which remembers where each block stands."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from oakgall.geometry import Box
from oakgall.specimens.latin import capitals, noun, prose
from oakgall.specimens.printed.cutting import Woodblock
from oakgall.specimens.printed.press import Presswork, pull
from oakgall.specimens.printed.typesetting import Face, Fount, cast_sort, set_line, stamp, take_line
from oakgall.vision.arrays import Array, Floats, Grey
from oakgall.vision.detection import Kind

PAGE_WIDTH, PAGE_HEIGHT = 1000, 1500
MEASURE = 740  # the width of the text, in pixels
_HEAD, _FOOT = 95, 1320


@dataclass(frozen=True, slots=True)
class SpecimenOrnament:
    """The truth about one impression. Recut copies have the same `design` and another `block`."""

    box: Box
    kind: Kind
    block: str
    design: str
    damage: int = 0  # how many of its mishaps the block had suffered


@dataclass(frozen=True, slots=True, eq=False)
class SpecimenPage:
    label: str
    image: Array  # RGB, 8 bits
    ornaments: tuple[SpecimenOrnament, ...]


@dataclass(frozen=True, slots=True, eq=False)
class StockBlock:
    """A block in a shop: its size on the page, and its state at the time."""

    block: Woodblock
    size: float  # the square root of its area, in pixels
    damage: int = 0

    def face(self) -> Grey:
        return self.block.face_at(self.size, self.damage)


class Forme:
    def __init__(self, fount: Fount, recto: bool, rng: Generator) -> None:
        self.fount, self.recto, self.rng = fount, recto, rng
        self.surface = np.zeros((PAGE_HEIGHT, PAGE_WIDTH), np.uint8)
        self.left = 100 if recto else PAGE_WIDTH - MEASURE - 100
        self.y = _HEAD
        self._blocks: list[tuple[StockBlock, Array]] = []  # each with the hull of its ink

    @property
    def room(self) -> int:
        """The height that is still to be filled, in pixels."""
        return _FOOT - self.y

    def heading(self, text: str, size: int, face: Face = Face.ROMAN) -> None:
        """Set a centred line, in smaller type if it would be too long."""
        fount = Fount(face, size, 0.12 if text.isupper() else 0.015)
        fount = replace(fount, size=min(size, int(size * MEASURE / fount.width(text))))
        x = self.left + (MEASURE - fount.width(text)) / 2
        set_line(self.surface, text, fount, x, self.y + round(0.8 * fount.size), self.rng)
        self.y += fount.leading + 8

    def centre(self, *blocks: StockBlock) -> None:
        """Set blocks side by side in the middle of the measure."""
        faces, gap = [block.face() for block in blocks], 24
        x = self.left + (MEASURE + gap - sum(face.shape[1] + gap for face in faces)) // 2
        for block, face in zip(blocks, faces, strict=True):
            self._lock_up(block, face, x)
            x += face.shape[1] + gap
        self.y += max(len(face) for face in faces) + gap

    def paragraph(self, lines: int, opening: StockBlock | str | None = None) -> None:
        """Set as many of so many lines as fit, round an initial or a plain capital if one is given."""
        words = prose(self.rng, 24 * lines)
        depth, indent = 1, self.fount.size
        if opening is not None:
            letter = opening if isinstance(opening, str) else opening.block.design.letter
            height, width = self._open_with(opening)
            clearance = 0 if isinstance(opening, str) else 8
            depth, indent = math.ceil((height + clearance) / self.fount.leading), width + 14
            words[0] = capitals(noun(self.rng, letter)[1:])
        else:
            words[0] = noun(self.rng).capitalize()
        lines = min(max(lines, depth), self.room // self.fount.leading)
        for number in range(lines):
            inset = indent if number < depth else 0
            last = number == lines - 1 and self.room >= 2 * self.fount.leading
            measure = (MEASURE - inset) * (self.rng.uniform(0.4, 0.9) if last else 1)
            text = take_line(words, self.fount, measure)
            if last:  # it ends with a stop, and is not widened
                text, measure = text.rstrip("-,:.& ") + ".", 0
            baseline = self.y + round(0.75 * self.fount.size)
            set_line(self.surface, text, self.fount, self.left + inset, baseline, self.rng, measure)
            self.y += self.fount.leading

    def sign(self, signature: str) -> None:
        """Set the direction line: the signature, and the first word of the next page."""
        catchword = noun(self.rng)
        for text, x in ((signature, 0.6 * MEASURE), (catchword, MEASURE - self.fount.width(catchword))):
            set_line(self.surface, text, self.fount, self.left + x, self.y + self.fount.size, self.rng)

    def print(self, label: str, verso: "Forme", work: Presswork) -> SpecimenPage:
        lie = work.lie(self.surface.shape)
        image = pull(self.surface, verso.surface, work, self.rng, softness=0.6)
        return SpecimenPage(label, image, tuple(_truth(stock, hull, lie) for stock, hull in self._blocks))

    def _open_with(self, opening: StockBlock | str) -> tuple[int, ...]:
        """Set the large letter that begins a paragraph, and return its height and width."""
        if isinstance(opening, str):
            face = cast_sort(opening, Face.ROMAN, round(self.fount.leading * 2.5)).face
            stamp(self.surface, face, self.left, self.y + 2)
        else:
            face = opening.face()
            self._lock_up(opening, face, self.left)
        return face.shape

    def _lock_up(self, stock: StockBlock, face: Grey, x: int) -> None:
        stamp(self.surface, face, x, self.y)
        hull = cv2.convexHull(cv2.findNonZero((face > 100).astype(np.uint8))).reshape(-1, 2)
        self._blocks.append((stock, np.add(hull, (x, self.y))))


def _truth(stock: StockBlock, hull: Array, lie: Floats) -> SpecimenOrnament:
    printed = hull @ lie[:, :2].T + lie[:, 2]
    box = Box.from_edges(*printed.min(axis=0), *(printed.max(axis=0) + 1))
    design = stock.block.design
    return SpecimenOrnament(box, design.kind, stock.block.name, design.name, stock.damage)
