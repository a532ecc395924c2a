"""Measure whether the drawing inside two registered pictures agrees, and not only their silhouettes.

Each small patch looks for its likest anywhere in the other picture. In a copy that is the patch in its own
place, and the choice is mutual. Two unrelated figures are alike only along their edges, where one patch is
as good as the next.
"""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from oakgall.vision.arrays import Floats, Grey
from oakgall.vision.matching.picture import blurred
from oakgall.vision.matching.registration import Aligned

DRAWING_SIZE = 112  # px
CELL, CELLS, STEP = 4, 5, 3  # a patch is so many cells of so many pixels each way, one every so many pixels
DIRECTIONS = 8
REACH = 2.25  # steps: a copyist's liberty
SURROUND = 0.22  # of each side. The portraits of one series agree there
MIN_DETAIL = 0.7  # of the gradient that the busier patches have. With less, a patch is bare paper
FEW = 10  # patches, which are counted against every pair so that a handful proves nothing

_ANGLES = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
_HEADINGS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)], np.float32)


def measure_drawing(aligned: Aligned) -> float:
    """Return the share of the inner patches that pair off with one in their own place."""
    (a, detail_a), (b, detail_b) = _patches(aligned.frame), _patches(aligned.other)
    a, b = np.split(_whitened(np.concatenate([a, b])), 2)
    inside = aligned.inside[::STEP, ::STEP]
    places = np.indices(inside.shape).reshape(2, -1).T
    shares = (places + 0.5) / inside.shape
    within = inside.ravel() & (np.minimum(shares, 1 - shares).min(axis=1) >= SURROUND)
    paired, tried = 0, FEW
    for own, other, detail in ((a, b, detail_a), (b, a, detail_b)):
        drawn = np.flatnonzero(within & (detail > MIN_DETAIL * np.percentile(detail, 70)))
        there = (own[drawn] @ other.T).argmax(axis=1)
        in_place = np.abs(places[there] - places[drawn]).max(axis=1, initial=0) <= REACH
        back = (other[there[in_place]] @ own.T).argmax(axis=1)
        paired += int(np.sum(np.abs(places[back] - places[drawn[in_place]]).max(axis=1, initial=0) <= 1))
        tried += len(drawn)
    return float(paired / tried)


def _patches(grey: Grey) -> tuple[Floats, Floats]:
    """Return the histogram of oriented gradients of each patch, as a unit row, and its strength."""
    image = blurred(grey.astype(np.float32), 0.9)
    across, down = cv2.Sobel(image, -1, 1, 0), cv2.Sobel(image, -1, 0, 1)
    gradients = cv2.merge([across, down]) / np.sqrt(cv2.magnitude(across, down) + np.float32(1e-3))[..., None]
    along = np.maximum(gradients.reshape(-1, 2) @ _HEADINGS, 0).reshape(*grey.shape, DIRECTIONS)
    rim = CELLS // 2 * CELL
    cells = cv2.copyMakeBorder(np.sqrt(blurred(along * along, 0.45 * CELL)), *[rim] * 4, cv2.BORDER_CONSTANT)
    windows = sliding_window_view(cells, (2 * rim + 1,) * 2, axis=(0, 1))[::STEP, ::STEP, :, ::CELL, ::CELL]
    rows = windows.transpose(0, 1, 3, 4, 2).reshape(-1, CELLS**2 * DIRECTIONS)
    strengths = _lengths(rows)
    rows -= (rows @ np.full(rows.shape[1], 1 / rows.shape[1], np.float32))[:, None]
    return _unit(rows), strengths


def _whitened(patches: Floats) -> Floats:
    """Play down what these pictures have everywhere, such as their hatching or a plain edge."""
    patches -= patches.mean(axis=0)
    scatter = patches.T @ patches
    scatter[np.diag_indices_from(scatter)] += np.trace(scatter) / len(scatter) + 1e-6
    return _unit(patches @ _inverse_of_lower(np.linalg.cholesky(scatter)).T)


def _inverse_of_lower(lower: Floats) -> Floats:
    """NumPy has no triangular solver, and by halves this takes a fifth of the time of its general one."""
    if (half := len(lower) // 2) < 20:
        return np.linalg.inv(lower)
    inverse = np.zeros_like(lower)
    inverse[:half, :half] = first = _inverse_of_lower(lower[:half, :half])
    inverse[half:, half:] = second = _inverse_of_lower(lower[half:, half:])
    inverse[half:, :half] = -second @ lower[half:, :half] @ first
    return inverse


def _unit(rows: Floats) -> Floats:
    rows *= 1 / (_lengths(rows)[:, None] + np.float32(1e-6))
    return rows


def _lengths(rows: Floats) -> Floats:
    return np.sqrt(np.vecdot(rows, rows))
