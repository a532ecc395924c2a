"""Measure whether the drawing inside two registered pictures agrees, and not only their silhouettes.

Each small patch looks for its likest anywhere in the other picture. In a copy that is the patch in its own
place. Two unrelated figures are alike only along their edges, where one patch is as good as the next.
"""

import cv2
import numpy as np

from oakgall.vision.arrays import Floats, Grey
from oakgall.vision.matching.measures import FRAME_WIDTH
from oakgall.vision.matching.picture import blurred
from oakgall.vision.matching.registration import Aligned

DRAWING_SIZE = 80  # px
CELL, STEP = 4, 2  # px. A patch is three cells each way
DIRECTIONS = 8
REACH = 2  # steps: a copyist's liberty
MIN_DETAIL = 0.7  # of the gradient that the busier patches have. With less, a patch is bare paper


def measure_drawing(aligned: Aligned) -> float:
    """Return the share of the patches within the frame that find their likest in their own place."""
    (a, detail_a), (b, detail_b) = _patches(aligned.frame), _patches(aligned.other)
    inside = aligned.inside[::STEP, ::STEP]
    places = np.indices(inside.shape).reshape(2, -1).T
    shares = (places + 0.5) / inside.shape
    within = inside.ravel() & (np.minimum(shares, 1 - shares).min(axis=1) >= FRAME_WIDTH)
    in_place = []
    for own, other, detail in ((a, b, detail_a), (b, a, detail_b)):
        drawn = within & (detail > MIN_DETAIL * np.percentile(detail, 70))
        likest = (own[drawn] @ other.T).argmax(axis=1)
        in_place.append(np.abs(places[likest] - places[drawn]).max(axis=1, initial=0) <= REACH)
    return float(sum(map(np.sum, in_place)) / (sum(map(len, in_place)) + 1))


def _patches(grey: Grey) -> tuple[Floats, Floats]:
    """Return a histogram of oriented gradients round every other pixel, as a unit row, and its strength."""
    image = blurred(grey.astype(np.float32), 0.9)
    across, down = cv2.Sobel(image, -1, 1, 0), cv2.Sobel(image, -1, 0, 1)
    angles = np.arange(DIRECTIONS, dtype=np.float32) * np.float32(2 * np.pi / DIRECTIONS)
    along = np.maximum(across[..., None] * np.cos(angles) + down[..., None] * np.sin(angles), 0)
    cells = blurred(along**2 / (np.hypot(across, down)[..., None] + 1e-3), 0.45 * CELL)
    padded, (height, width) = np.pad(np.sqrt(cells), ((CELL, CELL), (CELL, CELL), (0, 0))), grey.shape
    offsets = (0, CELL, 2 * CELL)
    rows = np.concatenate(
        [padded[y : y + height : STEP, x : x + width : STEP] for y in offsets for x in offsets], axis=-1
    )
    rows = rows.reshape(-1, rows.shape[-1])
    centred = rows - rows.mean(axis=1, keepdims=True)
    return centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-6), np.linalg.norm(rows, axis=1)
