"""Bring a band onto its capture's grid."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from oakgall.imaging.registration import Fit, Warp, is_blank, register
from oakgall.inks.stack import Plane
from oakgall.records.arrays import Floats
from oakgall.records.captures import Placement

LONGEST_SIDE = 32_766  # pixels: the most that OpenCV resamples


@dataclass(frozen=True, slots=True, eq=False)
class Aligned:
    planes: tuple[Plane, ...]
    placement: Placement


def align(planes: Sequence[Plane], placed: Sequence[Plane]) -> Aligned | None:
    """Lay one band's planes on whichever placed plane is nearest in wavelength, or return None."""
    moving = planes[len(planes) // 2]
    fixed = min(placed, key=lambda plane: abs(plane.wavelength - moving.wavelength))
    if max(*fixed.pixels.shape, *moving.pixels.shape) > LONGEST_SIDE:
        return None
    fit = register(fixed.pixels, moving.pixels)
    if fit is None:
        return None
    if fit.warp is None:
        return Aligned(tuple(planes), Placement(tiles=fit.tiles, residual=fit.residual))
    height, width = fixed.pixels.shape
    warped = tuple(_warped(plane, fit.warp, width, height) for plane in planes)
    return Aligned(warped, _placement(fit, fit.warp, moving, fixed))


def cannot_be_misplaced(planes: Sequence[Plane], placed: Sequence[Plane]) -> bool:
    """Say whether a band of the grid's size, or else all that is on the grid, is bare of marks."""
    same_size = planes[0].pixels.shape == placed[0].pixels.shape
    return same_size and any(all(is_blank(plane.pixels) for plane in side) for side in (planes, placed))


def _placement(fit: Fit, warp: Warp, moving: Plane, fixed: Plane) -> Placement:
    centre, middle = ((np.array(plane.pixels.shape[::-1]) - 1) / 2 for plane in (moving, fixed))
    here, right = warp.forward(np.array([centre, centre + np.array([1, 0])]))
    (x, y), (across, down) = here - middle, right - here
    turn, scale = math.degrees(math.atan2(down, across)), math.hypot(across, down)
    return Placement(True, float(x), float(y), turn, scale, fit.tiles, fit.residual)


def _warped(plane: Plane, warp: Warp, width: int, height: int) -> Plane:
    """Resample a plane. Whatever a clipped pixel has a part in is clipped too."""
    pixels = plane.pixels
    footprint = tuple((float(x), float(y)) for x, y in warp.forward(_outline(plane)) + 0.5)
    clipped = {0: cv2.inRange(pixels, 0, 0), plane.full_scale: cv2.inRange(pixels, plane.ceiling, 65535)}
    if (scale := warp.scale) < 0.75:  # a finer band is averaged down first, or its noise would alias
        pixels = cv2.resize(pixels, None, None, scale, scale, cv2.INTER_AREA)
        clipped = {
            at: cv2.resize(one, None, None, scale, scale, cv2.INTER_AREA) for at, one in clipped.items()
        }
        warp = warp.between(scale, 1)
    pixels = warp.resample(pixels, width, height, cv2.INTER_CUBIC)
    np.clip(pixels, 1, plane.ceiling - 1, out=pixels)  # overshoot is not clipping
    for value, where in clipped.items():
        if cv2.countNonZero(where):
            pixels[warp.resample(where, width, height, cv2.INTER_LINEAR) > 0] = value
    return replace(plane, pixels=pixels, footprint=footprint)


def _outline(plane: Plane) -> Floats:
    """Return points round the plane's edge, enough to follow a bend."""
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]]) * (np.array(plane.pixels.shape[::-1]) - 1)
    return np.concatenate([np.linspace(a, b, 8, endpoint=False) for a, b in itertools.pairwise(corners)])
