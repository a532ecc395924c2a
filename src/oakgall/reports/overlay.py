"""An overlay in colour, the same on the screen and in print."""

import numpy as np
from PIL import Image

from oakgall.records.arrays import Floats
from oakgall.records.overlay import Overlay
from oakgall.reports.pictures import fine_jpeg

# What each ink takes from red, green and blue light. Alone they look blue and orange; together, black.
TAKEN_BY_A, TAKEN_BY_B = np.array([0.95, 0.5, 0.1]), np.array([0.05, 0.45, 0.9])
SHADE = np.array([213, 94, 0]) / 255  # Okabe and Ito's vermilion
UNSHADED = 0.3  # the disagreement up to which nothing is shaded


def two_colours(overlay: Overlay) -> Floats:
    """Return the overlay as RGB, paler where the pictures were not compared."""
    taken = overlay.ink_a[..., None] * TAKEN_BY_A + overlay.ink_b[..., None] * TAKEN_BY_B
    return np.clip(1 - taken * np.where(overlay.compared, 1, 0.12)[..., None], 0, 1)


def shaded(overlay: Overlay) -> Floats:
    """Return as RGB the ink that both have, in grey, shaded where the strokes disagree."""
    grey = 1 - np.minimum(overlay.ink_a, overlay.ink_b) * overlay.compared / 2.2
    depth = 0.85 * np.clip((overlay.disagreement - UNSHADED) / (1 - UNSHADED), 0, 1)
    return (grey * (1 - depth))[..., None] + depth[..., None] * SHADE


def overlay_jpeg(overlay: Overlay) -> bytes:
    return _jpeg(two_colours(overlay))


def disagreement_jpeg(overlay: Overlay) -> bytes:
    return _jpeg(shaded(overlay))


def _jpeg(colours: Floats) -> bytes:
    return fine_jpeg(Image.fromarray(np.rint(255 * colours).astype(np.uint8)))
