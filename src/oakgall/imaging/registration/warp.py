"""Where one image lies on another. A matrix here is 3 x 3, and takes pixel centres to pixel centres."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from oakgall.records.arrays import Array, Floats

BEND_DEGREE = 3  # the lowest that describes a lens's barrel or pincushion
BEND_RIDGE = 1e-3  # keeps the polynomial tame between tiles
MESH = 16  # pixels between the points at which a warp is worked out exactly
STRIP = 32 * MESH  # rows resampled at once


def moved(points: Floats, matrix: Floats) -> Floats:
    return cv2.perspectiveTransform(np.asarray(points, np.float64)[None], matrix)[0]


def shift(x: float, y: float) -> Floats:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], np.float64)


def scaling(factor: float) -> Floats:
    """Return the matrix of a resize, which keeps the corner of the first pixel in place."""
    return shift(-0.5, -0.5) @ np.diag([factor, factor, 1]) @ shift(0.5, 0.5)


@dataclass(frozen=True, slots=True, eq=False)
class Bend:
    """A smooth displacement, as from a lens or a leaf that curls. It grows no further beyond its data."""

    centre: Floats
    reach: Floats
    weights: Floats

    @classmethod
    def through(cls, points: Floats, displacements: Floats) -> "Bend":
        low, high = points.min(axis=0), points.max(axis=0)
        flat = cls((low + high) / 2, 0.6 * (high - low) + 1, np.empty(0))
        terms = flat._terms(points)
        normal = terms.T @ terms + BEND_RIDGE * np.eye(terms.shape[1])
        return replace(flat, weights=np.linalg.solve(normal, terms.T @ displacements))

    def at(self, points: Floats) -> Floats:
        return self._terms(points) @ self.weights

    def _terms(self, points: Floats) -> Floats:
        x, y = np.clip((points - self.centre) / self.reach, -1, 1).T
        powers = ((a, b) for a in range(BEND_DEGREE + 1) for b in range(BEND_DEGREE + 1 - a))
        return np.column_stack([x**a * y**b for a, b in powers])


@dataclass(frozen=True, slots=True, eq=False)
class Warp:
    """From the moving image to the fixed one: the bend, if any, and then the matrix."""

    matrix: Floats
    bend: Bend | None = None

    @property
    def scale(self) -> float:
        return math.sqrt(abs(np.linalg.det(self.matrix[:2, :2] / self.matrix[2, 2])))

    def forward(self, points: Floats) -> Floats:
        return moved(points + self.bend.at(points) if self.bend else points, self.matrix)

    def backward(self, points: Floats) -> Floats:
        found = bent = moved(points, np.linalg.inv(self.matrix))
        for _ in range(3):  # a bend is gentle, so each round gains a digit or more
            found = bent - self.bend.at(found) if self.bend else bent
        return found

    def near(self, point: Floats) -> Floats:
        """Return a matrix that does what the warp does around one point."""
        return self.matrix @ shift(*self.bend.at(point[None])[0]) if self.bend else self.matrix

    def between(self, moving: float, fixed: float) -> "Warp":
        """Return the same warp for the two images resized by these factors."""
        bend = self.bend and Bend(
            (self.bend.centre + 0.5) * moving - 0.5, self.bend.reach * moving, self.bend.weights * moving
        )
        return Warp(scaling(fixed) @ self.matrix @ scaling(1 / moving), bend)

    def resample(self, image: Array, width: int, height: int, interpolation: int) -> Array:
        """Return the moving image on the fixed grid, with its edge repeated where it does not reach."""
        result = np.empty((height, width), image.dtype)
        across = (np.arange(-1, width // MESH + 2) + 0.5) * MESH - 0.5
        for top in range(0, height, STRIP):
            down = top + (np.arange(-1, STRIP // MESH + 1) + 0.5) * MESH - 0.5
            mesh = np.dstack(np.meshgrid(across, down))
            coarse = self.backward(mesh.reshape(-1, 2)).reshape(mesh.shape).astype(np.float32)
            rows = min(STRIP, height - top)
            fine = cv2.resize(coarse, None, None, MESH, MESH)[MESH : MESH + rows, MESH : MESH + width]
            result[top : top + rows] = cv2.remap(image, fine, None, interpolation, None, cv2.BORDER_REPLICATE)
        return result
