"""A smooth map from the positions of one picture to those of another."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from oakgall.ornaments.matching.picture import Part, Picture
from oakgall.records.arrays import Array, Floats, Mask

MAX_DEGREE = 5  # follows a page that curls into the gutter, yet cannot bend a copy's cuts into place
BORDER = 0.04  # of each side: the margin, where the neighbouring text is

# How much each term rises from one edge of the frame to the other, on average: across, and down.
_POWER = np.arange(MAX_DEGREE + 1)
_RISE, _MEAN = 2 * (_POWER % 2), (1 - _POWER % 2) / (_POWER + 1)
_MEAN_SLOPES = np.column_stack([np.outer(_MEAN, _RISE).ravel(), np.outer(_RISE, _MEAN).ravel()])


@dataclass(frozen=True, slots=True)
class Warp:
    """Two polynomials, for x and y, of coordinates that run from -1 to 1 across the frame picture."""

    coefficients: Floats  # 2 x powers of y x powers of x
    extent: Floats  # the frame's width and height, in sizes

    @classmethod
    def from_pose(cls, pose: Floats, extent: Floats) -> "Warp":
        coefficients = np.zeros((2, MAX_DEGREE + 1, MAX_DEGREE + 1))
        coefficients[:, 0, 1], coefficients[:, 1, 0] = (pose[:, :2] * extent / 2).T
        coefficients[:, 0, 0] = pose[:, 2]
        return cls(coefficients, extent)

    @property
    def linear(self) -> Floats:
        """The mean stretch and turn over the frame, as a 2 x 2 matrix."""
        return self.coefficients.reshape(2, -1) @ _MEAN_SLOPES / self.extent

    @property
    def determinant(self) -> float:
        (a, b), (c, d) = self.linear.tolist()
        return a * d - b * c

    @property
    def scale(self) -> float:
        """The frame's size, in sizes of the other picture."""
        return abs(self.determinant) ** 0.5

    @property
    def mirrored(self) -> bool:
        return self.determinant < 0

    def carry(self, part: Part, other: Picture) -> Part:
        """Return where a part of the frame lies in the other picture."""
        x, y = (
            np.vander(side, MAX_DEGREE + 1, increasing=True) for side in part.corners(np.array([2.0, 2.0])).T
        )
        return Part.around(np.einsum("cj,kji,ci->ck", y, self.coefficients, x), other.extent)

    def widened(self, part: Part, extent: Floats) -> "Warp":
        """Return this warp's stretch, turn and shift for the picture of which its frame is a part."""
        corners = part.corners(extent)
        linear = self.linear * self.extent / np.ptp(corners, axis=0)
        shift = self.coefficients[:, 0, 0] - linear @ corners.mean(axis=0)
        return Warp.from_pose(np.column_stack([linear, shift]), extent)

    def pull(
        self, image: Array, other: Picture, shape: tuple[int, ...], interpolation: int = cv2.INTER_LINEAR
    ) -> tuple[Array, Mask]:
        """Return an image of the other picture laid on the frame, and where both show their ornament."""
        height, width = image.shape
        in_pixels = self.coefficients * (np.array([width, height]) / other.extent)[:, None, None]
        in_pixels[:, 0, 0] += (width - 1) / 2, (height - 1) / 2
        x, y = powers(shape[0], MAX_DEGREE) @ in_pixels.astype(np.float32) @ powers(shape[1], MAX_DEGREE).T
        pulled = cv2.remap(image, x, y, interpolation, borderMode=cv2.BORDER_REPLICATE)
        return pulled, (cv2.remap(_interior(image.shape), x, y, cv2.INTER_NEAREST) & _interior(shape)).view(
            bool
        )


@lru_cache(maxsize=512)
def powers(length: int, degree: int) -> Floats:
    """Return the powers, from 0 to `degree`, of each pixel's coordinate along a side."""
    coordinates = (np.arange(length) + 0.5) * 2 / length - 1
    return np.vander(coordinates, degree + 1, increasing=True).astype(np.float32)


@lru_cache(maxsize=64)
def _interior(shape: tuple[int, ...]) -> Array:
    down, across = (max(1, round(BORDER * side)) for side in shape)
    inside = np.zeros(shape, np.uint8)
    inside[down:-down, across:-across] = 1
    return inside
