"""A picture with its labels, and the ways to move it and print on it that keep the labels true."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from oakgall.geometry import Box
from oakgall.vision.arrays import Grey
from oakgall.vision.detection import Kind
from training.detector.labelled import Label


@dataclass(slots=True)
class Sheet:
    """A page, a patch of one, or something to print on one, in which case 255 is bare paper."""

    picture: Grey
    labels: list[Label]
    flowers_boxed: bool = True

    @property
    def box(self) -> Box:
        return Box(0, 0, self.picture.shape[1], self.picture.shape[0])

    def scaled(self, across: float, down: float) -> "Sheet":
        whole = self.box.scaled(across, down)
        method = cv2.INTER_AREA if min(across, down) < 0.8 else cv2.INTER_LINEAR
        picture = cv2.resize(self.picture, (max(1, whole.width), max(1, whole.height)), interpolation=method)
        labels = [replace(label, box=label.box.scaled(across, down)) for label in self.labels]
        return Sheet(picture, labels, self.flowers_boxed)

    def mirrored(self) -> "Sheet":
        width = self.box.width
        labels = [replace(label, box=replace(label.box, x=width - label.box.right)) for label in self.labels]
        return Sheet(cv2.flip(self.picture, 1), labels)

    def transposed(self) -> "Sheet":
        labels = [
            Label(Box(label.box.y, label.box.x, label.box.height, label.box.width), label.kind)
            for label in self.labels
        ]
        return Sheet(cv2.transpose(self.picture), labels)

    def warped(self, matrix: np.ndarray, side: int, surround: int) -> "Sheet":
        """Return a square patch under a nearly upright affine map, grey level `surround` beyond the page."""
        picture = cv2.warpAffine(self.picture, matrix, (side, side), borderValue=surround)
        labels = []
        for label in self.labels:
            box = label.box
            corners = matrix @ [[box.x, box.right] * 2, [box.y, box.y, box.bottom, box.bottom], [1] * 4]
            moved = Box.from_edges(*corners.min(axis=1), *corners.max(axis=1))
            if moved.intersection(Box(0, 0, side, side)).area:
                labels.append(Label(moved, label.kind))
        return Sheet(picture, labels, self.flowers_boxed)

    def inked(self, strength: float) -> "Sheet":
        """Return something to print, with its ink so many times as dark."""
        return Sheet(255 - cv2.convertScaleAbs(255 - self.picture, alpha=strength), self.labels)

    def erase(self, box: Box, paper: int) -> None:
        """Leave bare paper in a box, but for the ornaments in it."""
        kept = [label.box.intersection(self.box).slices for label in self.labels]
        before = self.picture.copy()
        self.picture[box.intersection(self.box).slices] = paper
        for ornament in kept:
            self.picture[ornament] = before[ornament]

    def stamp(self, other: "Sheet", x: int, y: int) -> None:
        """Print `other` over what is here, with its top left at `x`, `y`. It may run off the edge."""
        shown = replace(other.box, x=x, y=y).intersection(self.box)
        if shown.area:
            ink = other.picture[replace(shown, x=shown.x - x, y=shown.y - y).slices]
            self.picture[shown.slices] = cv2.multiply(self.picture[shown.slices], ink, scale=1 / 255)
            for label in other.labels:
                self.labels.append(
                    replace(label, box=replace(label.box, x=label.box.x + x, y=label.box.y + y))
                )


def blank(width: float, height: float, paper: int = 255) -> Sheet:
    return Sheet(np.full((max(1, round(height)), max(1, round(width))), paper, np.uint8), [])


def as_block(picture: Grey, kind: Kind) -> Sheet:
    """Return a picture that is one ornament from edge to edge."""
    return Sheet(picture, [Label(Box(0, 0, picture.shape[1], picture.shape[0]), kind)])


def paper_level(picture: Grey) -> int:
    """Return the grey level that nine pixels in ten stay under."""
    tones = np.bincount(picture[::3, ::3].ravel()).cumsum()
    return max(1, int(tones.searchsorted(0.9 * tones[-1])))
