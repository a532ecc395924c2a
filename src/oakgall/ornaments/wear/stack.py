"""Lay all the impressions of a block on one of them."""

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from oakgall.ornaments.matching.align import Aligned, align
from oakgall.ornaments.matching.crossing import ink_of
from oakgall.ornaments.matching.describe import describe
from oakgall.ornaments.matching.picture import Picture
from oakgall.ornaments.matching.shortlist import CodeIndex
from oakgall.ornaments.matching.verdict import cuts_coincide
from oakgall.ornaments.matching.verify import verify
from oakgall.records.arrays import Array, Floats, Grey, Mask

SIZE = 256  # px, of the common grid: a crack of a hundredth of the block is between two and three wide
FRAMES_TRIED = 3  # a fixed number, so that the cost stays linear
MOST = 0.8  # of the impressions: a frame that takes so many is good enough


@dataclass(frozen=True, slots=True)
class Stack:
    """Impressions on one grid. Each array runs over them first."""

    numbers: tuple[int, ...]
    greys: tuple[Grey, ...]
    ink: Floats  # from 0, paper, to 1
    inside: Mask  # where each shows the ornament
    grain: Array  # how many pixels of the grid one pixel of each scan covers, from 1


@dataclass(frozen=True, slots=True)
class _Laid:
    aligned: Aligned
    resolution: float


def stack_impressions(jpegs: Mapping[int, bytes]) -> Stack | None:
    """Return the impressions whose cuts coincide with those of one among them, or None if no two do."""
    pictures = {number: Picture.decode(jpeg) for number, jpeg in jpegs.items()}
    best: dict[int, _Laid] = {}
    for frame in _frames(pictures):
        best = max(best, _lay_on(frame, pictures), key=len)
        if len(best) >= MOST * len(pictures):
            break
    if len(best) < 2:
        return None
    numbers = sorted(best)
    laid = [best[number].aligned for number in numbers]
    return Stack(
        tuple(numbers),
        tuple(one.other for one in laid),
        np.array([ink_of(one.other, one.inside) for one in laid], np.float32),
        np.array([one.inside for one in laid]),
        np.array([max(1, SIZE / best[number].resolution) for number in numbers]),
    )


def _frames(pictures: Mapping[int, Picture]) -> list[int]:
    """Return the most ordinary pictures: one that is cut short, turned or clogged makes a poor frame."""
    looks = np.array([cv2.resize(one.at(32), (24, 24)).ravel() for one in pictures.values()], np.float32)
    looks -= looks.mean(axis=1, keepdims=True)
    looks /= np.linalg.norm(looks, axis=1, keepdims=True) + 1e-6
    sharpness = np.array([min(one.size, SIZE) for one in pictures.values()])
    numbers = list(pictures)
    return [numbers[index] for index in np.argsort(-(looks @ looks.mean(axis=0)) * sharpness)[:FRAMES_TRIED]]


def _lay_on(frame: int, pictures: Mapping[int, Picture]) -> dict[int, _Laid]:
    fixed = pictures[frame]
    description = describe(fixed)
    laid = {}
    for number in pictures.keys() - {frame}:
        picture = Picture(pictures[number].grey)  # a fresh one, so that its reductions are not kept
        (candidate,) = CodeIndex.of_one(describe(picture)).shortlist(description, 1)
        found = verify(fixed, picture, candidate)
        fit = found.registration
        if fit and fit.frame is fixed and not fit.warp.mirrored and cuts_coincide(found.judgement.agreement):
            laid[number] = _Laid(align(fit, SIZE, found.agreeing), picture.size * fit.warp.scale)
    if laid:
        grey, inside = fixed.at(SIZE), np.any([one.aligned.inside for one in laid.values()], axis=0)
        laid[frame] = _Laid(Aligned(grey, grey, inside), fixed.size)
    return laid
