"""Lay one picture exactly on another, and resample both on one grid of pixels."""

import math
from dataclasses import dataclass
from functools import cache, lru_cache

import cv2
import numpy as np

from oakgall.vision.arrays import Array, Floats, Grey, Mask
from oakgall.vision.matching.picture import WHOLE, Part, Picture, strokes_of

# -- A smooth map from the positions of one picture to those of another.

MAX_DEGREE = 5  # follows a page that curls into the gutter, yet cannot bend a copy's cuts into place
BORDER = 0.04  # of each side: the margin, where the neighbouring text is

# How much each term rises from one edge of the frame to the other, on average: across, and down.
_POWER = np.arange(MAX_DEGREE + 1)
_RISE, _MEAN = 2 * (_POWER % 2), (1 - _POWER % 2) / (_POWER + 1)
_MEAN_SLOPES = np.column_stack([np.outer(_MEAN, _RISE).ravel(), np.outer(_RISE, _MEAN).ravel()])


@dataclass(frozen=True, slots=True)
class PolynomialWarp:
    """Two polynomials, for x and y, of coordinates that run from -1 to 1 across the frame picture."""

    coefficients: Floats  # 2 x powers of y x powers of x
    extent: Floats  # the frame's width and height, in sizes

    @classmethod
    def from_pose(cls, pose: Floats, extent: Floats) -> "PolynomialWarp":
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

    def widened(self, part: Part, extent: Floats) -> "PolynomialWarp":
        """Return this warp's stretch, turn and shift for the picture of which its frame is a part."""
        corners = part.corners(extent)
        linear = self.linear * self.extent / np.ptp(corners, axis=0)
        shift = self.coefficients[:, 0, 0] - linear @ corners.mean(axis=0)
        return PolynomialWarp.from_pose(np.column_stack([linear, shift]), extent)

    def pull(
        self, image: Array, other: Picture, shape: tuple[int, ...], interpolation: int = cv2.INTER_LINEAR
    ) -> tuple[Array, Mask]:
        """Return an image of the other picture laid on the frame, and where both show their ornament."""
        x, y = self.sources(image.shape, other, shape)
        pulled = cv2.remap(image, x, y, interpolation, borderMode=cv2.BORDER_REPLICATE)
        return pulled, _inside_both(image.shape, x, y).view(bool)

    def sources(self, size: tuple[int, ...], other: Picture, shape: tuple[int, ...]) -> Floats:
        """Return the x and y, in an image of the other picture, of each pixel of the frame."""
        (height, width), (across, down) = size, other.extent.tolist()
        in_pixels = self.coefficients.astype(np.float32)
        for axis, scale, side in zip(
            in_pixels, (width / across, height / down), (width, height), strict=True
        ):
            axis *= scale
            axis[0, 0] += (side - 1) / 2
        return powers(shape[0], MAX_DEGREE) @ in_pixels @ _powers_across(shape[1], MAX_DEGREE)


@lru_cache(maxsize=512)
def powers(length: int, degree: int) -> Floats:
    """Return the powers, from 0 to `degree`, of each pixel's coordinate along a side."""
    coordinates = (np.arange(length) + 0.5) * 2 / length - 1
    return np.vander(coordinates, degree + 1, increasing=True).astype(np.float32)


@lru_cache(maxsize=512)
def _powers_across(length: int, degree: int) -> Floats:
    return np.ascontiguousarray(powers(length, degree).T)


def _inside_both(size: tuple[int, ...], x: Floats, y: Floats) -> Array:
    return cv2.remap(_interior(size), x, y, cv2.INTER_NEAREST) & _interior(x.shape)


@lru_cache(maxsize=64)
def _interior(shape: tuple[int, ...]) -> Array:
    down, across = (max(1, round(BORDER * side)) for side in shape)
    inside = np.zeros(shape, np.uint8)
    inside[down:-down, across:-across] = 1
    return inside


# -- Lay one picture exactly on another, from a rough pose: coarse to fine, and from stiff to supple.


@dataclass(frozen=True, slots=True)
class Stage:
    size: int  # px
    degree: int  # of the warp's polynomials
    steps: int  # at most
    give_up: float = 0.0  # the correlation below which the pictures have nothing in common


ROUGH = (Stage(32, 1, 8, give_up=0.35), Stage(64, 1, 6, give_up=0.25), Stage(64, 2, 5))
FINE = (Stage(100, 3, 5), Stage(170, 5, 5))
FINEST = (Stage(280, 5, 3),)
TOLERANCE = 0.06  # px; a step that moves the frame less than this, on average, is the last
REMASKED = 0.25  # px; after a smaller step, the part that both pictures show is taken to be as it was
MIN_OVERLAP = 0.5  # of the frame. A warp that collapses onto a corner or a line correlates well
MAX_STRETCH = 1.35  # of one direction against the other, for the same reason
SCALES = (0.2, 2.0)  # the frame's size in sizes of the other picture


@dataclass(frozen=True, slots=True)
class Registration:
    """How the other picture lies on the frame, which is the one that shows less of the page."""

    frame: Picture
    other: Picture
    warp: PolynomialWarp
    correlation: float = 0.0  # of the strokes, at the last stage

    @property
    def resolution(self) -> float:
        """The size, in pixels, at which the coarser of the two shows the frame."""
        return min(self.frame.size, self.other.size * self.warp.scale)

    def other_size(self, size: int) -> int:
        """Return the size of the other picture that matches this size of the frame, to within 5%."""
        return round(size * 2 ** (round(-8 * math.log2(self.warp.scale)) / 8))


def register_roughly(a: Picture, b: Picture, pose: Floats) -> Registration | None:
    """Return the coarse registration nearest to a pose from a to b, or None if nothing fits there."""
    if abs(np.linalg.det(pose[:, :2])) > 1.3:
        a, b, pose = b, a, cv2.invertAffineTransform(pose)
    return _through(ROUGH, Registration(a, b, PolynomialWarp.from_pose(pose, a.extent)))


def register_finely(rough: Registration) -> Registration | None:
    """Return the registration that allows for paper stretch and page curl."""
    return _through(_shown(FINE, rough), rough)


def register_finest(fine: Registration) -> Registration:
    """Return the registration at the finest size, which costs more than all the others together."""
    return _through(_shown(FINEST, fine), fine) or fine


def _shown(stages: tuple[Stage, ...], start: Registration) -> tuple[Stage, ...]:
    return tuple(stage for stage in stages if stage.size <= 1.15 * start.resolution)


def _through(stages: tuple[Stage, ...], start: Registration) -> Registration | None:
    current: Registration | None = start if _plausible(start.warp) else None
    for stage in stages:
        current = current and _descend(current, stage)
    return current


def _descend(start: Registration, stage: Stage) -> Registration | None:
    """Run Gauss-Newton on the difference between the two pictures' strokes."""
    frame, other, warp = start.frame, start.other, start.warp
    fixed, moving = frame.strokes(stage.size), other.strokes(start.other_size(stage.size))
    correlation, linear, moved = 0.0, warp.linear, math.inf
    for done in range(stage.steps):
        x, y = warp.sources(moving.shape, other, fixed.shape)
        if moved > REMASKED:
            weight = _inside_both(moving.shape, x, y).astype(np.float32)
            if cv2.countNonZero(weight) < MIN_OVERLAP * weight.size:
                return None
            a = fixed * weight
            energy = float(np.vdot(a, a))
        pulled = cv2.remap(moving, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        b = pulled * weight
        correlation = float(np.vdot(a, b)) / ((energy * float(np.vdot(b, b))) ** 0.5 + 1e-6)
        # Pictures that belong together pull into place within a few steps, and most candidates do not.
        if correlation < stage.give_up * min(1, (done - 0.5) / 3):
            return None
        step, moved = _step(fixed + pulled, a - b, weight, stage.degree)
        # What the pictures do not share adds to the gradients but not to the pull, and shortens the step.
        gain = 0.75 / max(correlation, 0.1) ** 0.5
        coefficients = warp.coefficients.copy()
        change = (linear * gain / stage.size) @ step.reshape(2, -1)
        coefficients[:, : stage.degree + 1, : stage.degree + 1] += change.reshape(step.shape)
        warp = PolynomialWarp(coefficients, warp.extent)
        if moved < TOLERANCE:
            break
    sound = correlation >= stage.give_up and _plausible(warp)
    return Registration(frame, other, warp, correlation) if sound else None


def _step(both: Floats, difference: Floats, weight: Floats, degree: int) -> tuple[Floats, float]:
    """Return the polynomial shift, in pixels, that best explains the difference, and its mean length.

    Every entry of the normal equations is a moment of a product of gradients, so they come from five
    small matrix products and no Jacobian is ever built.
    """
    across = cv2.Sobel(both, -1, 1, 0, ksize=1, scale=0.25)
    down = cv2.Sobel(both, -1, 0, 1, ksize=1, scale=0.25)
    across *= weight
    down *= weight
    height, width = both.shape
    products = np.empty((5, height, width), np.float32)
    factors = ((across, across), (across, down), (down, down), (across, difference), (down, difference))
    for product, (first, second) in zip(products, factors, strict=True):
        np.multiply(first, second, out=product)
    along_rows = (products.reshape(-1, width) @ powers(width, 2 * degree)).reshape(5, height, -1)
    moments = (_powers_across(height, 2 * degree) @ along_rows).astype(np.float64)
    terms = _terms(degree)
    # Damping in proportion to the shift itself holds the warp still over blank paper.
    damping = 0.02 * (moments[0, 0, 0] + moments[2, 0, 0]) + 1e-3
    flat = moments.ravel()
    normal = flat[terms.normal] + damping * terms.mean_square
    solution = cv2.solve(normal, flat[terms.pull, None], flags=cv2.DECOMP_CHOLESKY)[1].ravel()
    step = np.zeros((2, degree + 1, degree + 1))
    step[:, terms.y, terms.x] = solution.reshape(2, -1)
    return step, float(solution @ terms.mean_square @ solution) ** 0.5


@dataclass(frozen=True, slots=True)
class _Terms:
    y: Array  # each term's power of y
    x: Array
    normal: Array  # where in the moments each entry of the normal matrix is
    pull: Array  # and each entry of the right-hand side
    mean_square: Floats  # the quadratic form that gives a shift's mean square over the frame


@cache
def _terms(degree: int) -> _Terms:
    y, x = np.array([(j, i) for j in range(degree + 1) for i in range(degree + 1 - j)]).T
    place = np.arange(5 * (2 * degree + 1) ** 2).reshape(5, 2 * degree + 1, -1)
    sum_y, sum_x = y[:, None] + y, x[:, None] + x
    xx, xy, yy = place[:3, sum_y, sum_x]
    gram = (sum_y % 2 == 0) * (sum_x % 2 == 0) / ((sum_y + 1) * (sum_x + 1))
    return _Terms(y, x, np.block([[xx, xy], [xy, yy]]), place[3:, y, x].ravel(), np.kron(np.eye(2), gram))


def _plausible(warp: PolynomialWarp) -> bool:
    (a, b), (c, d) = warp.linear.tolist()
    area, squares = abs(a * d - b * c), a * a + b * b + c * c + d * d
    return SCALES[0] ** 2 < area < SCALES[1] ** 2 and squares < area * (MAX_STRETCH + 1 / MAX_STRETCH)


# -- Two registered pictures on one grid of pixels, without the neighbouring text.

COARSE = 64  # px; shapes show at this size, and the grain of ink and paper does not
MAX_TRIM = 0.17  # of each side: as much text as a loose box takes in


@dataclass(frozen=True, slots=True)
class Aligned:
    frame: Grey
    other: Grey
    inside: Mask  # where both show their ornament


def align(registration: Registration, size: int, trim: Part = WHOLE) -> Aligned:
    frame = registration.frame.at(size)
    moving = registration.other.at(registration.other_size(size))
    other, overlap = registration.warp.pull(moving, registration.other, frame.shape, cv2.INTER_CUBIC)
    inside = np.zeros_like(overlap)
    inside[trim.slices(frame.shape)] = overlap[trim.slices(frame.shape)]
    return Aligned(frame, other, inside)


def find_trim(registration: Registration) -> Part:
    """Return the edges beyond which the pictures agree less than half as well as they do overall."""
    aligned = align(registration, COARSE)
    a, b = (strokes_of(grey) * aligned.inside for grey in (aligned.frame, aligned.other))
    shared, energy = a * b, (a * a + b * b) / 2
    worth = shared - energy * max(shared.sum(), 0) / (energy.sum() + 1e-6) / 2
    across, down = worth.sum(axis=0), worth.sum(axis=1)
    return Part(_cut(across), _cut(down), 1 - _cut(across[::-1]), 1 - _cut(down[::-1]))


def _cut(worth: Floats) -> float:
    dropped = np.cumsum([0, *worth[: round(MAX_TRIM * len(worth))]])
    return int(dropped.argmin()) / len(worth)
