"""Lay one picture exactly on another, from a rough pose: coarse to fine, and from stiff to supple."""

import math
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from oakgall.ornaments.matching.picture import Picture
from oakgall.ornaments.matching.warp import Warp, powers
from oakgall.records.arrays import Array, Floats


@dataclass(frozen=True, slots=True)
class Stage:
    size: int  # px
    degree: int  # of the warp's polynomials
    steps: int  # at most
    give_up: float = 0.0  # the correlation below which the pictures have nothing in common


ROUGH = (Stage(32, 1, 8, give_up=0.35), Stage(64, 1, 6, give_up=0.25), Stage(64, 2, 5))
FINE = (Stage(100, 3, 5), Stage(170, 5, 5))
FINEST = (Stage(280, 5, 3),)
SETTLED = 0.06  # px; a step that moves the frame less than this, on average, is the last
MIN_OVERLAP = 0.5  # of the frame. A warp that collapses onto a corner or a line correlates well
MAX_STRETCH = 1.35  # of one direction against the other, for the same reason
SCALES = (0.2, 2.0)  # the frame's size in sizes of the other picture


@dataclass(frozen=True, slots=True)
class Registration:
    """How the other picture lies on the frame, which is the one that shows less of the page."""

    frame: Picture
    other: Picture
    warp: Warp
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
    return _through(ROUGH, Registration(a, b, Warp.from_pose(pose, a.extent)))


def register_finely(rough: Registration) -> Registration | None:
    """Return the registration that allows for paper stretch and page curl."""
    return _through(_shown(FINE, rough), rough)


def perfect(fine: Registration) -> Registration:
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
    correlation, linear = 0.0, warp.linear
    for done in range(stage.steps):
        pulled, inside = warp.pull(moving, other, fixed.shape)
        if np.count_nonzero(inside) < MIN_OVERLAP * inside.size:
            return None
        weight = inside.astype(np.float32)
        a, b = fixed * weight, pulled * weight
        correlation = float(np.vdot(a, b)) / (float(np.vdot(a, a) * np.vdot(b, b)) ** 0.5 + 1e-6)
        # Pictures that belong together pull into place within a few steps, and most candidates do not.
        if correlation < stage.give_up * min(1, (done - 0.5) / 3):
            return None
        step, moved = _step(fixed + pulled, a - b, weight, stage.degree)
        # What the pictures do not share adds to the gradients but not to the pull, and shortens the step.
        gain = 0.75 / max(correlation, 0.1) ** 0.5
        coefficients = warp.coefficients.copy()
        change = (linear * gain / stage.size) @ step.reshape(2, -1)
        coefficients[:, : stage.degree + 1, : stage.degree + 1] += change.reshape(step.shape)
        warp = Warp(coefficients, warp.extent)
        if moved < SETTLED:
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
    rows, columns = powers(both.shape[0], 2 * degree).T, powers(both.shape[1], 2 * degree)
    products = (across * across, across * down, down * down, across * difference, down * difference)
    moments = np.array([rows @ product @ columns for product in products], np.float64)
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


def _plausible(warp: Warp) -> bool:
    (a, b), (c, d) = warp.linear.tolist()
    area, squares = abs(a * d - b * c), a * a + b * b + c * c + d * d
    return SCALES[0] ** 2 < area < SCALES[1] ** 2 and squares < area * (MAX_STRETCH + 1 / MAX_STRETCH)
