"""Plant breaks, cracks and holes in patches of real impressions, among the things that imitate them."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from oakgall.vision.arrays import Array, Floats, Mask
from oakgall.vision.matching.picture import blurred
from training.damage.stacks import Stack

SIDE = 64  # px
FINE = 3  # a shape is drawn this much finer, since a crack may be less than a pixel wide
PLAIN = 6.0  # px of full ink. A lesser loss is neither asked for nor held against the network


@dataclass(slots=True)
class Patch:
    inks: Floats
    shown: Mask
    depth: Floats
    mark: Floats  # 1 where wood is lost between the impressions
    weight: Floats  # of that label
    lost: Floats  # for each impression: 1 where it lacks the wood of a mark, -1 where it has it, or else 0


class Planter:
    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng

    def patch(self, stack: Stack, count: int) -> Patch:
        rng = self.rng
        patch = self._cut(stack, count)
        if rng.random() < 0.3:  # damage that is older than all of them, and that heavy inking may close
            self._remove(patch, self._shape(patch), np.ones(count, bool), closing=2)
        for _ in range(rng.choice(3, p=(0.25, 0.5, 0.25))):
            self._plant(patch)
        for index in np.flatnonzero(rng.random(count) < 0.4 / count):
            self._spoil(patch, int(index))
        for ink in patch.inks:
            ink[:] = blurred(ink, rng.uniform(0.2, 0.6 if rng.random() < 0.9 else 1.3))
            ink[:] = ink.clip(0) ** rng.uniform(0.85, 1.2) * rng.uniform(0.9, 1.1)
        patch.inks += rng.standard_normal(patch.inks.shape, np.float32) * rng.uniform(0, 0.025)
        patch.inks = patch.inks.clip(0, 1) * patch.shown
        return patch

    def _cut(self, stack: Stack, count: int) -> Patch:
        """Most patches lie across the outline, where most real damage is."""
        rng = self.rng
        near = np.abs(stack.depth[::4, ::4] - 4) < 12 if rng.random() < 0.7 else stack.depth[::4, ::4] > 0
        y, x = 4 * rng.choice(np.argwhere(near)) + rng.normal(0, 6, 2)
        turn = 90 * rng.integers(4) + rng.normal(0, 2)
        pose = cv2.getRotationMatrix2D((x, y), turn, math.exp(rng.uniform(-0.3, 0.2)))
        pose[:, 2] += SIDE / 2 - x, SIDE / 2 - y
        way = rng.choice((-1, 1))

        def pulled(image: Array, border: int = cv2.BORDER_CONSTANT) -> Array:
            return cv2.warpAffine(image, pose, (SIDE, SIDE), flags=cv2.INTER_CUBIC, borderMode=border)[::way]

        chosen = rng.choice(len(stack.inks), count, replace=False)
        inks = np.array([pulled(stack.inks[index]) for index in chosen], np.float32) / 255
        shown = np.array([pulled(stack.shown[index].view(np.uint8)) for index in chosen], bool)
        blank = np.zeros_like(inks[0])
        depth = pulled(stack.depth, cv2.BORDER_REPLICATE)
        return Patch(inks, shown, depth, blank, blank + 1, np.zeros_like(inks))

    def _plant(self, patch: Patch) -> None:
        count = len(patch.inks)
        damaged = self.rng.permutation(count) < self.rng.integers(1, count)
        shape, before = self._shape(patch), patch.inks.copy()
        self._remove(patch, shape, damaged, closing=1)
        wood = before.mean(axis=0) * (shape < 0.3) > 0.35
        place = cv2.dilate(wood.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
        removed = (before - patch.inks)[damaged].mean(axis=0)
        plain = removed.sum() > PLAIN and removed.max() > 0.35
        patch.weight[(shape < 4) & (patch.mark == 0)] = 0
        if plain:
            patch.mark[place] = 1
            patch.weight[place] = min(
                1, (120 / max(place.sum(), 1)) ** 0.5
            )  # a nick matters as a long break does
            patch.lost[:, place] = np.where(damaged, 1, -1)[:, None]

    def _shape(self, patch: Patch) -> Floats:
        """Return each pixel's distance from a loss, which is negative inside it."""
        rng, canvas = self.rng, np.zeros((SIDE * FINE,) * 2, np.uint8)
        wood = (patch.inks.mean(axis=0) > 0.45) & (patch.depth > -2)
        edge, kind = wood & (patch.depth < 4), rng.random()
        starts = np.argwhere(edge if edge.any() and not 0.7 < kind < 0.92 else wood)
        start = rng.choice(starts)[::-1] + 0.5 if len(starts) else rng.uniform(0, SIDE, 2)
        if edge.any() and kind < 0.52:
            self._draw_break(canvas, patch.depth, start)
        elif kind < 0.78:
            self._draw_crack(canvas, start)
        else:
            axes = (rng.uniform(2, 7) * rng.uniform(0.7, 1.3, 2) * FINE).astype(int).tolist()
            cv2.ellipse(canvas, (start * FINE).astype(int).tolist(), axes, rng.uniform(0, 180), 0, 360, 1, -1)
        outward, inward = (cv2.distanceTransform(side, cv2.DIST_L2, 3) for side in (1 - canvas, canvas))
        distance = cv2.resize((outward - inward).clip(-99, 99), (SIDE, SIDE)) / FINE
        return distance + self._noise(3) * rng.uniform(0.1, 0.5)

    def _draw_break(self, canvas: Array, depth: Floats, start: Floats) -> None:
        rng = self.rng
        length = math.exp(rng.uniform(math.log(3), math.log(16 if rng.random() < 0.6 else 160)))
        cv2.circle(canvas, (start * FINE).astype(int).tolist(), round(max(length / 2, 9) * FINE), 1, -1)
        x, y = np.meshgrid(*(np.arange(SIDE * FINE, dtype=np.float32) / FINE - at for at in start))
        column, row = start.astype(int).clip(0, SIDE - 1)
        down, across = (slope[row, column] for slope in np.gradient(blurred(depth, 2)))
        slant = math.atan2(down, across) + rng.normal(0, 0.4)
        if length < 18:
            canvas &= np.abs(x * math.sin(slant) - y * math.cos(slant)) < length / 2
        canvas &= cv2.resize(depth + self._noise(6), canvas.shape) < rng.uniform(3, 10)

    def _draw_crack(self, canvas: Array, start: Floats) -> None:
        """A crack follows the grain, which mostly runs with one side of the block."""
        rng = self.rng
        heading = rng.integers(2) * math.pi / 2 + rng.normal(0, 0.12 if rng.random() < 0.7 else 0.7)
        width = math.exp(rng.uniform(math.log(1.2), math.log(4.5)))
        for turn in (0, math.pi):
            steps, point = rng.integers(2, 16), start
            for step in range(steps):
                angle = heading + turn + rng.normal(0, 0.15)
                after = point + 5 * np.array([math.cos(angle), math.sin(angle)])
                ends = ((end * FINE).astype(int).tolist() for end in (point, after))
                cv2.line(
                    canvas,
                    next(ends),
                    next(ends),
                    1,
                    max(1, round(width * FINE * (1 - 0.6 * step / steps)) - 1),
                )
                point = after

    def _remove(self, patch: Patch, shape: Floats, damaged: Mask, closing: float) -> None:
        """Ink creeps into a gap, the more so in an impression that is heavy there."""
        rng, near = self.rng, shape < 10
        weights = (patch.inks.clip(0) * near).sum(axis=(1, 2)) + 5
        for index in np.flatnonzero(damaged):
            creep = closing * (1.2 * math.log(weights[index] / weights.mean()) + rng.normal(0, 0.22))
            shift = np.column_stack([np.eye(2), rng.normal(0, 0.4, 2)])
            own = cv2.warpAffine(shape, shift, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE)
            gone = (0.5 - (own + creep + 0.25 * self._noise(2))).clip(0, 1)
            self._blank(
                patch.inks[index], blurred(gone, rng.uniform(0.6, 1.1)) * min(1, rng.uniform(0.9, 1.15))
            )

    def _blank(self, ink: Floats, share: Floats) -> None:
        paper = cv2.blur(cv2.erode(blurred(ink, 1.5), np.ones((13, 13), np.uint8)), (7, 7)).clip(0, 0.25)
        ink += share * np.minimum(paper + self.rng.uniform(-0.03, 0.07) + 0.025 * self._noise(2) - ink, 0.02)

    def _spoil(self, patch: Patch, index: int) -> None:
        """Give one leaf a place that took little ink, a crease, a blot or a stroke of the pen."""
        rng, ink = self.rng, patch.inks[index]
        kind, canvas = rng.random(), np.zeros_like(ink)
        point, angle = rng.uniform(8, SIDE - 8, 2), rng.uniform(0, math.pi)
        ends = [
            (point + reach * np.array([math.cos(angle), math.sin(angle)])).astype(int).tolist()
            for reach in (-90, 90)
        ]
        if kind < 0.55:
            pale = (self._noise(rng.integers(8, 24)) - rng.uniform(0, 1)).clip(0, 1.3)
            self._blank(ink, (pale * (0.7 + 0.25 * self._noise(2))).clip(0, 0.95))
        elif kind < 0.7:
            self._blank(ink, blurred(cv2.line(canvas, ends[0], ends[1], 1, int(rng.integers(1, 4))), 0.7))
        else:
            if kind < 0.9:
                cv2.circle(canvas, point.astype(int).tolist(), int(rng.integers(2, 12)), 1, -1)
            else:
                cv2.line(canvas, ends[0], ends[1], 1, int(rng.integers(1, 4)))
            np.maximum(ink, blurred(canvas, 0.9) * rng.uniform(0.5, 1), out=ink)

    def _noise(self, grain: int | np.integer) -> Floats:
        coarse = self.rng.standard_normal((SIDE // grain + 1,) * 2, np.float32)
        return cv2.resize(coarse, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
