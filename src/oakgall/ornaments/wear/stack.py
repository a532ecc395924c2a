"""Lay all the impressions of a block on one of them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any, TypeAlias

import cv2
import numpy as np

from oakgall.ornaments.matching.align import align
from oakgall.ornaments.matching.crossing import ink_of
from oakgall.ornaments.matching.describe import describe
from oakgall.ornaments.matching.picture import Picture
from oakgall.ornaments.matching.shortlist import place_on
from oakgall.ornaments.matching.verdict import cuts_coincide
from oakgall.ornaments.matching.verify import verify
from oakgall.records.arrays import Array, Floats, Grey, Mask

SIZE = 256  # px, of the common grid: a crack of a hundredth of the block is between two and three wide
FRAMES_TRIED = 3  # a fixed number, so that the cost stays linear
MOST = 0.8  # of the impressions: a frame that takes so many is good enough
BATCH = 32  # impressions that are worked on at once: about a second's work

MapFunction: TypeAlias = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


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
    grey: Grey
    inside: Mask
    resolution: float


def stack_impressions(jpegs: Mapping[int, bytes], each: MapFunction = map) -> Stack | None:
    """Return the impressions whose cuts coincide with those of one among them, or None if no two do.

    `each` maps the work over batches of them.
    """
    best: dict[int, _Laid] = {}
    for frame in _frames(jpegs):
        best = max(best, _lay_on(frame, jpegs, each), key=len)
        if len(best) >= MOST * len(jpegs):
            break
    if len(best) < 2:
        return None
    numbers = sorted(best)
    laid = [best[number] for number in numbers]
    inside = np.array([one.inside for one in laid])
    ink = np.empty(inside.shape, np.float32)
    for place, one in enumerate(laid):
        ink[place] = ink_of(one.grey, one.inside)
    grain = np.array([max(1, SIZE / one.resolution) for one in laid])
    return Stack(tuple(numbers), tuple(one.grey for one in laid), ink, inside, grain)


def _frames(jpegs: Mapping[int, bytes]) -> list[int]:
    """Return the most ordinary pictures: one that is cut short, turned or clogged makes a poor frame."""
    pictures = map(Picture.decode, jpegs.values())
    seen = [(cv2.resize(one.at(32), (24, 24)).ravel(), min(one.size, SIZE)) for one in pictures]
    looks, sharpness = np.array([look for look, _ in seen], np.float32), np.array([size for _, size in seen])
    looks -= looks.mean(axis=1, keepdims=True)
    looks /= np.linalg.norm(looks, axis=1, keepdims=True) + 1e-6
    numbers = list(jpegs)
    return [numbers[index] for index in np.argsort(-(looks @ looks.mean(axis=0)) * sharpness)[:FRAMES_TRIED]]


def _lay_on(frame: int, jpegs: Mapping[int, bytes], each: MapFunction) -> dict[int, _Laid]:
    others = [(number, jpeg) for number, jpeg in jpegs.items() if number != frame]
    batches = (dict(others[start : start + BATCH]) for start in range(0, len(others), BATCH))
    laid: dict[int, _Laid] = {}
    for part in each(partial(_lay_batch, jpegs[frame]), batches):
        laid |= part
    if laid:
        fixed, inside = (
            Picture.decode(jpegs[frame]),
            reduce(np.logical_or, (one.inside for one in laid.values())),
        )
        laid[frame] = _Laid(fixed.at(SIZE), inside, fixed.size)
    return laid


def _lay_batch(frame: bytes, jpegs: Mapping[int, bytes]) -> dict[int, _Laid]:
    fixed = Picture.decode(frame)
    description = describe(fixed)
    laid = {}
    for number, jpeg in jpegs.items():
        picture = Picture.decode(jpeg)
        found = verify(fixed, picture, place_on(description, describe(picture))).perfected()
        fit = found.registration
        if fit and fit.frame is fixed and not fit.warp.mirrored and cuts_coincide(found.judgement.agreement):
            aligned = align(fit, SIZE, found.agreeing)
            laid[number] = _Laid(aligned.other, aligned.inside, picture.size * fit.warp.scale)
    return laid
