"""Lay all the impressions of a block on one of them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any, TypeAlias

import cv2
import numpy as np

from oakgall.geometry import Box
from oakgall.vision.arrays import Floats, Grey, Mask
from oakgall.vision.matching.descriptors import extract_features
from oakgall.vision.matching.measures import ink_of
from oakgall.vision.matching.picture import Part, Picture, blurred
from oakgall.vision.matching.registration import MAX_DEGREE, PolynomialWarp, align, powers
from oakgall.vision.matching.shortlist import place_on
from oakgall.vision.matching.verdict import cuts_coincide
from oakgall.vision.matching.verify import verify

MIN_SIZE, MAX_SIZE = 160, 320  # px, of the common grid. Between these it is as fine as the frame's scan
FRAMES_TRIED = 3  # a fixed number, so that the cost stays linear
ENOUGH = 0.8  # of the impressions: a frame that takes so many is good enough
BATCH = 32  # impressions that are worked on at once: about a second's work
MIN_LIKENESS = 0.65  # correlation. It parts the captions from the cuts in two editions of one real book

MapFunction: TypeAlias = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


@dataclass(frozen=True, slots=True)
class Laid:
    """One impression on its block's grid."""

    grey: Grey
    shown: Mask  # where its picture reaches
    resolution: float  # the size of the grid in pixels of its own picture
    warp: PolynomialWarp  # from the grid to that picture
    extent: Floats  # of that picture

    @classmethod
    def stretched(cls, picture: Picture, shape: tuple[int, ...] | None = None) -> "Laid":
        """Return a picture that merely fills a grid: by default its own, as the frame's does."""
        grey = picture.at(_grid_size(picture))
        grey = cv2.resize(grey, shape[::-1]) if shape else grey
        still = PolynomialWarp.from_pose(np.eye(2, 3), picture.extent)
        return cls(grey, np.ones(grey.shape, bool), picture.size, still, picture.extent)

    def ink(self) -> Floats:
        """Return how much ink covers each pixel, from 0 to 1."""
        return ink_of(self.grey, self.shown) * self.shown

    def part_at(self, box: Box) -> Part:
        """Return where a box of the grid lies in the impression's own picture."""
        return Part.around(self._positions()[box.slices].reshape(-1, 2), self.extent)

    def box_of(self, part: Part) -> Box:
        """Return where a part of the impression's own picture lies on the grid, as near as that reaches."""
        distances = (np.abs(self._positions() - corner).sum(axis=2) for corner in part.corners(self.extent))
        y, x = np.unravel_index([distance.argmin() for distance in distances], self.grey.shape)
        return Box.from_edges(x.min(), y.min(), x.max() + 1, y.max() + 1)

    def _positions(self) -> Floats:
        down, across = (powers(side, MAX_DEGREE) for side in self.grey.shape)
        return np.moveaxis(down @ self.warp.coefficients @ across.T, 0, 2)


def stack_impressions(jpegs: Mapping[int, bytes], map_over: MapFunction = map) -> dict[int, Laid]:
    """Return the impressions whose cuts coincide with those of one among them: none, if no two do."""
    best: dict[int, Laid] = {}
    for frame in _frames(jpegs) if len(jpegs) > 1 else ():
        best = max(best, _lay_on(frame, jpegs, map_over), key=len)
        if len(best) >= ENOUGH * len(jpegs):
            break
    return dict(sorted(best.items()))


def _frames(jpegs: Mapping[int, bytes]) -> list[int]:
    """Return the most ordinary pictures: one that is cut short, turned or clogged makes a poor frame."""
    pictures = map(Picture.decode, jpegs.values())
    seen = [
        (cv2.resize(picture.at(32), (24, 24)).ravel(), min(picture.size, MAX_SIZE)) for picture in pictures
    ]
    looks, sharpness = np.array([look for look, _ in seen], np.float32), np.array([size for _, size in seen])
    looks -= looks.mean(axis=1, keepdims=True)
    looks /= np.linalg.norm(looks, axis=1, keepdims=True) + 1e-6
    numbers = list(jpegs)
    return [numbers[index] for index in np.argsort(-(looks @ looks.mean(axis=0)) * sharpness)[:FRAMES_TRIED]]


def _lay_on(frame: int, jpegs: Mapping[int, bytes], map_over: MapFunction) -> dict[int, Laid]:
    others = [(number, jpeg) for number, jpeg in jpegs.items() if number != frame]
    batches = (dict(others[start : start + BATCH]) for start in range(0, len(others), BATCH))
    laid: dict[int, Laid] = {}
    for part in map_over(partial(_lay_batch, jpegs[frame]), batches):
        laid |= part
    if laid:
        fixed = Picture.decode(jpegs[frame])
        laid[frame] = Laid.stretched(fixed)
    return laid


def _grid_size(frame: Picture) -> int:
    return min(max(MIN_SIZE, round(frame.size)), MAX_SIZE)


def _lay_batch(frame: bytes, jpegs: Mapping[int, bytes]) -> dict[int, Laid]:
    fixed = Picture.decode(frame)
    features = extract_features(fixed)
    laid = {}
    for number, jpeg in jpegs.items():
        picture = Picture.decode(jpeg)
        found = verify(fixed, picture, place_on(features, extract_features(picture))).perfected()
        fit = found.registration
        if fit and fit.frame is fixed and not fit.warp.mirrored and cuts_coincide(found.judgement.agreement):
            grey = align(fit, _grid_size(fixed)).other
            # Matching leaves out the margin, but a frame that is broken lies close to it.
            reach = np.pad(np.ones(np.subtract(picture.grey.shape, 2), np.uint8), 1)
            shown = fit.warp.pull(reach, picture, grey.shape, cv2.INTER_NEAREST)[0].view(bool)
            laid[number] = Laid(grey, shown, picture.size * fit.warp.scale, fit.warp, picture.extent)
    return laid


def depth_in_block(inks: Sequence[Floats]) -> Floats:
    """Return how far each pixel lies within the hull of what the impressions share. Beyond is negative."""
    printed = np.mean([ink > 0.4 for ink in inks], axis=0)
    # Two captions cross here and there, but only the block's own lines lie on one another all round.
    usual = (printed > 0.6) & (_likeness(inks) > MIN_LIKENESS)
    usual = cv2.morphologyEx(usual.view(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
    hull = np.zeros(usual.shape, np.uint8)
    if usual.any():
        cv2.fillConvexPoly(hull, cv2.convexHull(cv2.findNonZero(usual)), 1)
    inward, outward = (cv2.distanceTransform(side, cv2.DIST_L2, 3) for side in (np.pad(hull, 1), 1 - hull))
    return inward[1:-1, 1:-1] - outward


def _likeness(inks: Sequence[Floats]) -> Floats:
    """Return the share of each neighbourhood's pattern that one impression has in common with the next."""
    shared, energy = np.zeros((2, *inks[0].shape), np.float32)
    for a, b in pairwise(ink - blurred(ink, 3) for ink in inks):
        shared += blurred(a * b, 5)
        energy += np.sqrt(blurred(a * a, 5) * blurred(b * b, 5))
    return shared / (energy + 1e-4)
