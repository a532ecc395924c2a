"""Bring a band onto its capture's grid."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from oakgall.imaging.registration import Fit, is_blank, register
from oakgall.imaging.registration.tiles import moved, scaling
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
    if fit.matrix is None:
        return Aligned(tuple(planes), Placement(tiles=fit.tiles, residual=fit.residual))
    height, width = fixed.pixels.shape
    warped = tuple(_warped(plane, fit.matrix, width, height) for plane in planes)
    return Aligned(warped, _placement(fit, fit.matrix, moving, fixed))


def cannot_be_misplaced(planes: Sequence[Plane], placed: Sequence[Plane]) -> bool:
    """Say whether a band of the grid's size, or else all that is on the grid, is bare of marks."""
    same_size = planes[0].pixels.shape == placed[0].pixels.shape
    return same_size and any(all(is_blank(plane.pixels) for plane in side) for side in (planes, placed))


def _placement(fit: Fit, matrix: Floats, moving: Plane, fixed: Plane) -> Placement:
    centre, middle = ((np.array(plane.pixels.shape[::-1]) - 1) / 2 for plane in (moving, fixed))
    here, right = moved(np.array([centre, centre + np.array([1, 0])]), matrix)
    (x, y), (across, down) = here - middle, right - here
    turn, scale = math.degrees(math.atan2(down, across)), math.hypot(across, down)
    return Placement(True, float(x), float(y), turn, scale, fit.tiles, fit.residual)


def _warped(plane: Plane, matrix: Floats, width: int, height: int) -> Plane:
    """Resample a plane. Whatever a clipped pixel has a part in is clipped too."""
    pixels = plane.pixels
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * (np.array(pixels.shape[::-1]) - 1)
    footprint = tuple((float(x), float(y)) for x, y in moved(corners, matrix) + 0.5)
    clipped = {0: cv2.inRange(pixels, 0, 0), plane.full_scale: cv2.inRange(pixels, plane.ceiling, 65535)}
    scale = math.sqrt(abs(np.linalg.det(matrix[:2, :2])))
    if scale < 0.75:  # a finer band is averaged down first, or its noise would alias
        pixels = cv2.resize(pixels, None, None, scale, scale, cv2.INTER_AREA)
        clipped = {
            at: cv2.resize(one, None, None, scale, scale, cv2.INTER_AREA) for at, one in clipped.items()
        }
        matrix = matrix @ scaling(1 / scale)
    size = width, height
    pixels = cv2.warpPerspective(pixels, matrix, size, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
    np.clip(pixels, 1, plane.ceiling - 1, out=pixels)  # overshoot is not clipping
    for value, where in clipped.items():
        if cv2.countNonZero(where):
            pixels[cv2.warpPerspective(where, matrix, size) > 0] = value
    return replace(plane, pixels=pixels, footprint=footprint)
