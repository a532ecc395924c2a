"""Even out the light that fell on a page."""

import math

import numpy as np

from oakgall.vision.arrays import Array, Floats, Mask

FIT_PIXELS = 2500  # about so many are sampled: a plane has only three unknowns
FIT_ROUNDS = 4
OUTLIER_DEVIATIONS = 2.5
DEVIATION_PER_MAD = 1.4826  # for normal noise
DIMMEST_SHARE = 0.1  # of the plane's brightest point: keeps a steep plane from reaching zero


def light_plane(grey: Array, support: Mask) -> Floats:
    """Return the plane that fits the blank `support` of an image, in the image's own units.

    Least squares, repeated without the outliers, so that specks and missed strokes do not tilt it.
    With too little support for a fit, the plane is level with the brightest pixel.
    """
    height, width = grey.shape
    step = max(1, math.isqrt(grey.size // FIT_PIXELS))
    rows, columns = np.nonzero(support[::step, ::step])
    if len(rows) < 3:
        return np.full(grey.shape, grey.max(), np.float32)
    values = grey[::step, ::step][rows, columns].astype(np.float64)
    places = np.column_stack([np.ones(len(rows)), columns * step - width / 2, rows * step - height / 2])
    plane = np.array([np.median(values), 0, 0])
    for _ in range(FIT_ROUNDS):
        errors = np.abs(values - places @ plane)
        kept = errors <= OUTLIER_DEVIATIONS * DEVIATION_PER_MAD * np.median(errors)
        plane = np.linalg.lstsq(places[kept], values[kept])[0]
    level, across, down = plane.astype(np.float32)
    x = np.arange(width, dtype=np.float32) - width / 2
    y = np.arange(height, dtype=np.float32)[:, None] - height / 2
    return level + across * x + down * y


def flatten(grey: Array, support: Mask) -> Floats:
    """Return the image divided by its light: 1 on blank support and 0 for black, at any bit depth."""
    plane = light_plane(grey, support)
    if plane.max() <= 0:
        return np.ones(grey.shape, np.float32)
    return grey.astype(np.float32) / np.maximum(plane, DIMMEST_SHARE * plane.max())
