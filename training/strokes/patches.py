"""Patches of writing with their masks, with the further inks, stains and borders of an archive's scans."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from oakgall.vision.arrays import Array, Floats, Grey
from oakgall.vision.matching.picture import blurred, resized
from training.detector.labelled import read_grey

SIDE = 160  # px
STROKES = (2.2, 10)  # px: the widths at which writing is shown
RIM = (
    0.025  # of a scan's shorter side: so near its edge lie backing, bindings and other leaves, and no writing
)
SCAN_SIZE = 1800  # px


@dataclass(frozen=True, slots=True)
class MaskedPage:
    grey: Grey
    ink: Grey  # 255 for writing
    stroke_width: float

    @classmethod
    def read(cls, source: Path) -> "MaskedPage":
        """The mask of NAME_source.png is NAME_target.png, in which the ink is whichever there is less of."""
        dark = read_grey(source.with_name(source.name.replace("_source", "_target"))) < 128
        ink = dark if dark.mean() < 0.5 else ~dark
        outline = np.count_nonzero(ink[1:] != ink[:-1]) + np.count_nonzero(ink[:, 1:] != ink[:, :-1])
        return cls(read_grey(source), ink * np.uint8(255), 2 * ink.sum() / (outline * np.pi / 4))


def read_scan(file: Path) -> Grey:
    grey = read_grey(file)
    return resized(grey, min(SCAN_SIZE, grey.size**0.5))


class Patches:
    def __init__(self, pages: Sequence[MaskedPage], scans: Sequence[Grey], rng: np.random.Generator) -> None:
        self.pages, self.scans, self.rng = pages, scans, rng

    def __call__(self) -> tuple[Floats, Floats, Floats]:
        """Return the light, the mask, and where the mask is known."""
        rng = self.rng
        if self.scans and rng.random() < 0.08:
            return self._rim_of_scan()
        grey, ink = self._cut()
        if rng.random() < 0.3:  # paler or darker ink
            grey = grey ** math.exp(rng.uniform(-1.1, 0.5))
        if rng.random() < 0.25:  # a second ink, which may be much paler
            other = self._density(*(pair := self._cut())) * (side := self._half_plane(0.5))
            if rng.random() < 0.6:
                grey, ink = self._blanked(grey, side), ink * (1 - side)
            grey, ink = grey * np.exp(-other * rng.uniform(0.2, 0.9)), np.maximum(ink, pair[1] * side)
        if rng.random() < 0.3:  # show-through
            behind = blurred(self._density(*self._cut())[:, ::-1].copy(), rng.uniform(1.2, 3))
            grey = grey * np.exp(-behind * rng.uniform(0.08, 0.45) * (1 + 0.3 * self._noise(3)).clip(0))
        grey = self._soiled(grey)
        if rng.random() < 0.1:  # the leaf ends
            side = self._half_plane(rng.uniform(0.6, 3), square=True)
            grey, ink = grey * (1 - side * rng.uniform(0.3, 1)), ink * (side < 0.5)
        return self._scanned(grey), ink, np.ones_like(ink)

    def _cut(self) -> tuple[Floats, Floats]:
        rng = self.rng
        page = self.pages[rng.integers(len(self.pages))]
        scale = math.exp(rng.normal(0, 0.15 if rng.random() < 0.5 else 0.5))
        scale = max(
            np.clip(scale * page.stroke_width, *STROKES) / page.stroke_width, SIDE / min(page.grey.shape)
        )
        side = int(SIDE / scale)
        y, x = (rng.integers(length - side + 1) for length in page.grey.shape)
        turns = rng.choice(4, p=(0.85, 0.05, 0.05, 0.05))
        method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
        grey, ink = (
            np.rot90(cv2.resize(image[y : y + side, x : x + side], (SIDE, SIDE), interpolation=method), turns)
            for image in (page.grey, page.ink)
        )
        return (grey.astype(np.float32, order="C") + 1) / 256, ink.astype(np.float32, order="C") / 255

    def _density(self, grey: Floats, ink: Floats) -> Floats:
        """Return the writing without its paper, with a density of 1 in its usual strokes."""
        if ink.sum() < 20 or ink.mean() > 0.6:
            ink[:] = 0
            return ink
        density = np.log(np.median(grey[ink < 0.5]) / grey).clip(0) * blurred(
            cv2.dilate(ink, np.ones((3, 3))), 0.7
        )
        return density / max(float(np.average(density, weights=ink)), 0.1)

    def _blanked(self, grey: Floats, where: Floats) -> Floats:
        paper = np.percentile(grey, 70) * (1 + 0.01 * self._noise(2))
        return grey + where * (paper - grey)

    def _soiled(self, grey: Floats) -> Floats:
        rng = self.rng
        if rng.random() < 0.25:
            stain = (self._noise(rng.integers(12, 80)) * rng.uniform(1, 8) - rng.uniform(0, 2)).clip(0, 1)
            grey = grey * (1 - stain * rng.uniform(0.05, 0.45))
        if rng.random() < 0.2:  # grain, fibres and specks
            grey = grey * np.exp(self._noise(rng.integers(2, 5)) * rng.uniform(0.01, 0.08))
        lines = np.zeros(grey.shape, np.float32)
        if rng.random() < 0.12:  # ruling and folds
            slant, step = rng.normal(0, 2), rng.integers(20, 200)
            for y in range(rng.integers(step), SIDE, step):
                cv2.line(lines, (0, y), (SIDE, round(y + slant)), 1, 1)
            lines = np.maximum(lines * rng.integers(2), lines.T * rng.integers(2)) * rng.uniform(0.1, 0.5)
        elif rng.random() < 0.1:  # the cracks of old parchment
            lines = (1 - np.abs(self._noise(rng.integers(15, 50)) + 0.15 * self._noise(3)) * 14).clip(0)
            lines *= (self._noise(30) > 0) * rng.uniform(0.2, 0.6)
        return grey * (1 - blurred(lines, rng.uniform(0.5, 1.1)))

    def _scanned(self, grey: Floats) -> Floats:
        rng = self.rng
        grey = blurred(grey, rng.uniform(0.3, 1)) if rng.random() < 0.2 else grey
        grey = grey * rng.uniform(0.6, 1.1) + rng.standard_normal(grey.shape, np.float32) * rng.uniform(
            0, 0.008
        )
        stored = (grey * 255).clip(0, 255).astype(np.uint8)
        if rng.random() < 0.3:
            jpeg = cv2.imencode(".jpg", stored, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 95))])[1]
            stored = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))
        return stored.astype(np.float32) / 255

    def _rim_of_scan(self) -> tuple[Floats, Floats, Floats]:
        scan = np.rot90(self.scans[self.rng.integers(len(self.scans))], self.rng.integers(4))
        x, turns = self.rng.integers(scan.shape[1] - SIDE), self.rng.integers(4)
        known = np.zeros((SIDE, SIDE), np.float32)
        known[: round(RIM * min(scan.shape))] = 1
        grey = np.rot90(scan[:SIDE, x : x + SIDE], turns).astype(np.float32) / 255
        return np.ascontiguousarray(grey), np.zeros_like(known), np.rot90(known, turns)

    def _half_plane(self, softness: float, square: bool = False) -> Floats:
        rng = self.rng
        angle = rng.integers(4) * math.pi / 2 + rng.normal(0, 0.03 if square else 0.4)
        y, x = np.mgrid[:SIDE, :SIDE].astype(np.float32) - SIDE / 2
        along = x * math.cos(angle) + y * math.sin(angle) - rng.uniform(-20, 76)
        return (0.5 + along / (2 * softness)).clip(0, 1).astype(np.float32)

    def _noise(self, grain: int | np.integer) -> Array:
        coarse = self.rng.standard_normal((SIDE // grain + 1,) * 2, np.float32)
        return cv2.resize(coarse, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
