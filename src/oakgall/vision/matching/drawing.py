"""Measure whether the drawing inside two registered pictures agrees, and not only their silhouettes.

Each small patch looks for its likest anywhere in the other picture. In a copy that is the patch in its own
place, and the choice is mutual. Two unrelated figures are alike only along their edges, where one patch is
as good as the next.
"""

import cv2
import numpy as np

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


def measure_drawing(aligned: Aligned) -> float:
    """Return the share of the inner patches that pair off with one in their own place."""
    (a, detail_a), (b, detail_b) = _patches(aligned.frame), _patches(aligned.other)
    a, b = np.split(_whitened(np.concatenate([a, b])), 2)
    inside = aligned.inside[::STEP, ::STEP]
    places = np.indices(inside.shape).reshape(2, -1).T
    shares = (places + 0.5) / inside.shape
    within = inside.ravel() & (np.minimum(shares, 1 - shares).min(axis=1) >= SURROUND)
    paired = []
    for own, other, detail in ((a, b, detail_a), (b, a, detail_b)):
        drawn = np.flatnonzero(within & (detail > MIN_DETAIL * np.percentile(detail, 70)))
        there = (own[drawn] @ other.T).argmax(axis=1)
        chosen, by = np.unique(there, return_inverse=True)
        back = (other[chosen] @ own.T).argmax(axis=1)[by]
        strayed, missed = (
            np.abs(places[end] - places[drawn]).max(axis=1, initial=0) for end in (there, back)
        )
        paired.append((strayed <= REACH) & (missed <= 1))
    return float(sum(map(np.sum, paired)) / (sum(map(len, paired)) + FEW))


def _patches(grey: Grey) -> tuple[Floats, Floats]:
    """Return the histogram of oriented gradients of each patch, as a unit row, and its strength."""
    image = blurred(grey.astype(np.float32), 0.9)
    across, down = cv2.Sobel(image, -1, 1, 0), cv2.Sobel(image, -1, 0, 1)
    angles = np.arange(DIRECTIONS, dtype=np.float32) * np.float32(2 * np.pi / DIRECTIONS)
    along = np.maximum(across[..., None] * np.cos(angles) + down[..., None] * np.sin(angles), 0)
    cells = blurred(along**2 / (np.hypot(across, down)[..., None] + 1e-3), 0.45 * CELL)
    rim, (height, width) = (CELLS // 2 * CELL,) * 2, grey.shape
    padded, offsets = np.pad(np.sqrt(cells), (rim, rim, (0, 0))), range(0, CELLS * CELL, CELL)
    rows = np.concatenate(
        [padded[y : y + height : STEP, x : x + width : STEP] for y in offsets for x in offsets], axis=-1
    )
    rows = rows.reshape(-1, rows.shape[-1])
    return _unit(rows - rows.mean(axis=1, keepdims=True)), np.linalg.norm(rows, axis=1)


def _whitened(patches: Floats) -> Floats:
    """Play down what these pictures have everywhere, such as their hatching or a plain edge."""
    centred = patches - patches.mean(axis=0)
    scatter = centred.T @ centred
    scatter[np.diag_indices_from(scatter)] += np.trace(scatter) / len(scatter) + 1e-6
    return _unit(centred @ np.linalg.inv(np.linalg.cholesky(scatter)).T)


def _unit(rows: Floats) -> Floats:
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6)
