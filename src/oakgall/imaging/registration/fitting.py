"""Fit the simplest transform that the tiles agree on, from coarse to fine."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from oakgall.imaging.registration.guesses import guesses
from oakgall.imaging.registration.tiles import Matches, match_tiles
from oakgall.imaging.registration.warp import Bend, Warp, moved, scaling
from oakgall.records.arrays import Array

COARSE_SIZE = 800  # pixels, as the square root of the area: images are halved until they are smaller
ALIGNED = 0.5  # pixels. Resampling blurs a band by about as much, so it is not worth doing for less
AGREEMENT = 1.5  # pixels between a tile and the fit, at the scale at which it was matched
ROUGH_ROUNDS = 2  # the first, which only have to bring more tiles within reach
LEAST_TILES = 5
LEAST_SHARE = 0.25  # of the tiles tried. A colour chart beside two different leaves matches, but in few
LEAST_AGREEING = 0.7  # of the tiles found. Fewer means that the leaf has creased between the photographs
MOST_CREASE = 1 / 1500  # of the image's size: 3 pixels at 18 MP, a small part of a stroke
TILES_FOR_PERSPECTIVE = 12  # three times as many as determine it
TILES_FOR_BEND = 25
WORTHWHILE = 0.6  # of a simpler warp's squared error


@dataclass(frozen=True, slots=True, eq=False)
class Fit:
    """Where a moving image lies on a fixed one."""

    warp: Warp | None  # None if it is already in place
    tiles: int  # that agree
    residual: float  # their root mean square distance from the fit, in the fixed image's pixels


def register(fixed: Array, moving: Array) -> Fit | None:
    """Return where one grey image lies on another, or None unless many parts of it agree on that."""
    same_size = fixed.shape == moving.shape
    if same_size and (fit := _in_place(match_tiles(fixed, moving, Warp(np.eye(3)), across=4))):
        return fit
    targets, sources = _pyramid(fixed), _pyramid(moving)
    up, down = scaling(2 ** (len(targets) - 1)), scaling(0.5 ** (len(sources) - 1))
    as_framed = scaling(math.sqrt(targets[-1].size / sources[-1].size))
    for guess in guesses(targets[-1], sources[-1], as_framed):
        if fit := _refined(targets, sources, Warp(up @ guess @ down)):
            return replace(fit, warp=None) if same_size and _stays(fit, moving) else fit
    return None


def _in_place(matches: Matches) -> Fit | None:
    """Most bands come aligned, and a few tiles at full size show it with no pass over the whole image."""
    distances = np.linalg.norm(matches.fixed - matches.moving, axis=1)
    if len(distances) < max(2, matches.tried / 2) or np.quantile(distances, 0.8) > ALIGNED:
        return None
    near = distances[distances < AGREEMENT]
    if len(near) < len(distances) - 1:
        return None
    return Fit(None, len(near), float(np.sqrt(np.mean(near**2))))


def _stays(fit: Fit, moving: Array) -> bool:
    """Say whether the fit moves all but the edge of the image by less than can be measured."""
    points = np.dstack(np.meshgrid(*[(0.15, 0.5, 0.85)] * 2)).reshape(-1, 2) * moving.shape[::-1]
    distances = np.linalg.norm((fit.warp.forward(points) if fit.warp else points) - points, axis=1)
    return bool(distances.max() <= max(ALIGNED, fit.residual))


def _pyramid(image: Array) -> list[Array]:
    levels = [image]
    while levels[-1].size > COARSE_SIZE**2 and min(levels[-1].shape) > 1:
        levels.append(cv2.resize(levels[-1], None, None, 0.5, 0.5, cv2.INTER_AREA))
    return levels


def _refined(targets: list[Array], sources: list[Array], warp: Warp) -> Fit | None:
    """Match at ever finer scales. A band that is out of focus keeps the last fit that held."""
    best = None
    coarsest = len(sources) - 1
    levels = [coarsest] * ROUGH_ROUNDS + list(range(coarsest, -1, -1))
    for attempt, level in enumerate(levels):
        rough = attempt < ROUGH_ROUNDS
        pixel = max(2**level * warp.scale, 1)  # in the fixed image's pixels
        other = min(round(math.log2(pixel)), len(targets) - 1)
        found = match_tiles(targets[other], sources[level], warp.between(0.5**level, 0.5**other), across=7)
        enough = max(LEAST_TILES, LEAST_SHARE * found.tried)
        if len(found.moving) < (3 if rough else enough):
            break
        found = Matches(
            moved(found.moving, scaling(2**level)), moved(found.fixed, scaling(2**other)), found.tried
        )
        fit = _simplest(found, AGREEMENT * pixel)
        if fit is None or fit.warp is None:
            break
        warp = fit.warp
        if fit.tiles >= max(enough, LEAST_AGREEING * len(found.moving)):
            best = fit
        elif not rough:
            close = best is not None and best.residual <= MOST_CREASE * math.sqrt(targets[0].size)
            return best if close else None
    return best


def _simplest(matches: Matches, tolerance: float) -> Fit | None:
    """Take a freer warp only if it fits much better, since it goes astray where there are no tiles."""
    best, least = None, math.inf
    for warp in _warps(matches, tolerance):
        distances = np.linalg.norm(warp.forward(matches.moving) - matches.fixed, axis=1)
        cost = float(np.sum(np.clip(distances, tolerance / 6, tolerance) ** 2))
        if cost < WORTHWHILE * least and (near := distances[distances < tolerance]).size:
            best, least = Fit(warp, len(near), float(np.sqrt(np.mean(near**2)))), cost
    return best


def _warps(matches: Matches, tolerance: float) -> Iterator[Warp]:
    """Yield a shift, turn and scale; then perspective; then perspective with a bend."""
    source, target = matches.moving.astype(np.float32), matches.fixed.astype(np.float32)
    similar, _ = cv2.estimateAffinePartial2D(source, target, ransacReprojThreshold=tolerance)
    if similar is None or abs(np.linalg.det(similar[:, :2])) < 1e-4:
        return
    yield Warp(np.vstack([similar, [0, 0, 1]]))
    if len(source) < TILES_FOR_PERSPECTIVE:
        return
    perspective, _ = cv2.findHomography(source, target, cv2.RANSAC, tolerance)
    if perspective is None:
        return
    yield Warp(perspective)
    displacements = moved(matches.fixed, np.linalg.inv(perspective)) - matches.moving
    kept = np.ones(len(source), np.bool_)
    for slack in (4, 2, 1, 1):  # drop the tiles that matched wrongly, the worst first
        if kept.sum() < TILES_FOR_BEND:
            return
        bent = Warp(perspective, Bend.through(matches.moving[kept], displacements[kept]))
        kept = np.linalg.norm(bent.forward(matches.moving) - matches.fixed, axis=1) < slack * tolerance
    yield bent
