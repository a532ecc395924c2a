"""Fit the simplest transform that the tiles agree on, from coarse to fine."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from oakgall.imaging.registration.guesses import guesses
from oakgall.imaging.registration.tiles import Matches, match_tiles, moved, scaling
from oakgall.records.arrays import Array, Floats

COARSE_SIZE = 800  # pixels, as the square root of the area: images are halved until they are smaller
ALIGNED = 0.5  # pixels. Resampling blurs a band by about as much, so it is not worth doing for less
AGREEMENT = 1.5  # pixels between a tile and the fit, at the scale at which it was matched
LEAST_TILES = 5
LEAST_SHARE = 0.25  # of the tiles tried. A colour chart beside two different leaves matches, but in few
LEAST_AGREEING = 0.7  # of the tiles found. Fewer means that the leaf has bent between the photographs
TILES_FOR_PERSPECTIVE = 12


@dataclass(frozen=True, slots=True, eq=False)
class Fit:
    """Where a moving image lies on a fixed one."""

    matrix: Floats | None  # 3 x 3, from moving to fixed pixel centres; None if it is already in place
    tiles: int  # that agree
    residual: float  # their root mean square distance from the fit, in the fixed image's pixels


def register(fixed: Array, moving: Array) -> Fit | None:
    """Return where one grey image lies on another, or None unless many parts of it agree on that."""
    same_size = fixed.shape == moving.shape
    if same_size and (fit := _in_place(match_tiles(fixed, moving, np.eye(3), across=4))):
        return fit
    targets, sources = _pyramid(fixed), _pyramid(moving)
    up, down = scaling(2 ** (len(targets) - 1)), scaling(0.5 ** (len(sources) - 1))
    as_framed = scaling(math.sqrt(targets[-1].size / sources[-1].size))
    for guess in guesses(targets[-1], sources[-1], as_framed):
        if fit := _refined(targets, sources, up @ guess @ down):
            return replace(fit, matrix=None) if same_size and _stays(fit, moving) else fit
    return None


def _in_place(matches: Matches) -> Fit | None:
    """Most bands come aligned, and a few tiles at full size show it with no pass over the whole image."""
    distances = np.linalg.norm(matches.fixed - matches.moving, axis=1)
    if len(distances) < max(2, matches.tried / 2) or np.quantile(distances, 0.8) > ALIGNED:
        return None
    near = distances[distances < AGREEMENT]
    return Fit(None, len(near), float(np.sqrt(np.mean(near**2))))


def _stays(fit: Fit, moving: Array) -> bool:
    """Say whether the fit moves the middle half of the image by less than can be measured."""
    points = np.array([[1, 1], [3, 1], [3, 3], [1, 3]]) * moving.shape[::-1] / 4
    distances = np.linalg.norm(moved(points, _matrix(fit)) - points, axis=1)
    return bool(distances.max() <= max(ALIGNED, fit.residual))


def _matrix(fit: Fit) -> Floats:
    return np.eye(3) if fit.matrix is None else fit.matrix


def _pyramid(image: Array) -> list[Array]:
    levels = [image]
    while levels[-1].size > COARSE_SIZE**2 and min(levels[-1].shape) > 1:
        levels.append(cv2.resize(levels[-1], None, None, 0.5, 0.5, cv2.INTER_AREA))
    return levels


def _refined(targets: list[Array], sources: list[Array], matrix: Floats) -> Fit | None:
    """Match at ever finer scales. A band that is out of focus keeps the last fit that held."""
    best = None
    coarsest = len(sources) - 1
    for attempt, level in enumerate((coarsest, coarsest, *range(coarsest, -1, -1))):
        pixel = 2**level * math.sqrt(abs(np.linalg.det(matrix[:2, :2])))  # in the fixed image's pixels
        other = min(max(round(math.log2(pixel)), 0), len(targets) - 1)
        up, down = scaling(2**level), scaling(0.5**other)
        found = match_tiles(targets[other], sources[level], down @ matrix @ up, across=7)
        if len(found.moving) < 3:
            break
        found = Matches(moved(found.moving, up), moved(found.fixed, np.linalg.inv(down)), found.tried)
        fit = _simplest(found, AGREEMENT * max(pixel, 1))
        if fit is None:
            break
        matrix = _matrix(fit)
        if fit.tiles >= max(LEAST_TILES, LEAST_SHARE * found.tried, LEAST_AGREEING * len(found.moving)):
            best = fit
        elif attempt >= 2:  # the first rounds only have to bring more tiles within reach
            break
    return best


def _simplest(matches: Matches, tolerance: float) -> Fit | None:
    """Prefer a shift, turn and scale to perspective, which goes astray where there are no tiles."""
    source, target = matches.moving.astype(np.float32), matches.fixed.astype(np.float32)
    similar, _ = cv2.estimateAffinePartial2D(source, target, ransacReprojThreshold=tolerance)
    if similar is None or abs(np.linalg.det(similar[:, :2])) < 1e-4:
        return None
    simple, cost = _judged(np.vstack([similar, [0, 0, 1]]), matches, tolerance)
    if len(source) >= TILES_FOR_PERSPECTIVE:
        perspective, _ = cv2.findHomography(source, target, cv2.RANSAC, tolerance)
        if perspective is not None:
            fit, lower = _judged(perspective, matches, tolerance)
            if lower < 0.7 * cost:
                return fit
    return simple


def _judged(matrix: Floats, matches: Matches, tolerance: float) -> tuple[Fit, float]:
    distances = np.linalg.norm(moved(matches.moving, matrix) - matches.fixed, axis=1)
    near = distances[distances < tolerance]
    residual = math.sqrt(float(np.sum(near**2)) / max(len(near), 1))
    return Fit(matrix, len(near), residual), float(np.sum(np.minimum(distances, tolerance) ** 2))
