"""Paths: arrays of complex points x + iy, with y downwards, so that a product turns and scales them."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from oakgall.geometry import Box
from oakgall.vision.arrays import Array

Path: TypeAlias = Array

# OpenCV draws between pixels when given fixed-point coordinates with so many fractional bits.
SUBPIXEL_BITS = 4


def fixed_point(path: Path) -> Array:
    """Return a path that is in pixels as OpenCV's drawing calls take it with `shift=SUBPIXEL_BITS`."""
    return np.rint((path * 2.0**SUBPIXEL_BITS).view(np.float64)).astype(np.int32).reshape(-1, 2)


def bounds(path: Path) -> Box:
    """Return the box round a path that is in pixels."""
    return Box.from_edges(path.real.min(), path.imag.min(), path.real.max(), path.imag.max())


def smooth(corners: ArrayLike, closed: bool = False) -> Path:
    """Round off a polygon by Chaikin's corner cutting. A corner that is given twice stays sharper."""
    path = np.asarray(corners, dtype=complex)
    for _ in range(3):
        start, end = (path, np.roll(path, -1)) if closed else (path[:-1], path[1:])
        cut = np.stack([0.75 * start + 0.25 * end, 0.25 * start + 0.75 * end], axis=1).ravel()
        path = cut if closed else np.concatenate([path[:1], cut, path[-1:]])
    return path


def bow(start: complex, end: complex, bend: float = 0.0, points: int = 12) -> Path:
    """Return an arc whose middle lies off the chord by `bend` times the chord's length."""
    along = np.linspace(0, 1, points)
    return start + (end - start) * (along + 4j * bend * along * (1 - along))


def oval(centre: complex, across: float, down: float | None = None, points: int = 24) -> Path:
    angles = np.linspace(0, 2 * np.pi, points, endpoint=False)
    return centre + across * np.cos(angles) + 1j * (down or across) * np.sin(angles)


def scalloped(centre: complex, radius: float, lobes: int, depth: float, turn: float = 0.0) -> Path:
    """Return a round outline with notches `depth` of the radius deep, the first of them at angle `turn`."""
    angles = np.linspace(0, 2 * np.pi, lobes * 8, endpoint=False)
    reach = 1 - depth + depth * np.abs(np.sin(angles * lobes / 2)) ** 0.7
    return centre + radius * reach * np.exp(1j * (angles + turn))


def polygon(*corners: complex) -> Path:
    """Return a closed outline with points along its sides, so that a cutter's hand can bend them."""
    sides = zip(corners, (*corners[1:], corners[0]), strict=True)
    return np.concatenate([np.linspace(start, end, 10, endpoint=False) for start, end in sides])


def rectangle(left: float, top: float, right: float, bottom: float) -> Path:
    return polygon(complex(left, top), complex(right, top), complex(right, bottom), complex(left, bottom))


def normals(path: Path) -> Path:
    ends = np.concatenate([path[:1], path, path[-1:]])
    heading = ends[2:] - ends[:-2]
    return 1j * heading / (np.abs(heading) + 1e-12)


def ribbon(spine: Path, width: float | Array) -> Path:
    """Return the outline of a band along `spine`, with one width or a width for each point."""
    side = normals(spine) * width / 2
    return np.concatenate([spine + side, (spine - side)[::-1]])
