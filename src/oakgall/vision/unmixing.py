"""Take a picture apart by its densities: into known inks, or into principal and independent components."""

import warnings
from collections.abc import Iterator, Sequence
from itertools import combinations

import cv2
import numpy as np

from oakgall.errors import InputError
from oakgall.geometry import Box
from oakgall.vision.arrays import Array, Floats
from oakgall.vision.stack import Plane

SUPPORT_STROKES = 10  # stroke widths: broader than the densest crossing-out
STRIP = 256  # rows that are worked on at once
MAX_COMPONENTS = 6
FITTED_PIXELS = 60_000
SHOWN = (0.1, 99.9)  # percentiles of the region, which become black and white


def unmix(planes: Sequence[Plane], shapes: Floats, stroke_width: float) -> Floats:
    """Return how much of each ink every pixel has, given each ink's densities as a row of length 1.

    Densities add (Beer and Lambert). A pixel is taken to hold two inks at most, so that three bands can serve
    for more inks than three.
    """
    amounts = np.zeros((len(shapes), *planes[0].pixels.shape), np.float32)
    for plane, shares in zip(planes, shapes.T, strict=True):
        density = _density(plane, stroke_width)
        for own, share in zip(amounts, shares.tolist(), strict=True):
            own += share * density
    for top in range(0, amounts.shape[1], STRIP):
        amounts[:, top : top + STRIP] = _best_pairs(amounts[:, top : top + STRIP], shapes @ shapes.T)
    return amounts


def _density(plane: Plane, stroke_width: float) -> Floats:
    light = np.log(plane.pixels.astype(np.float32) / plane.full_scale + 0.004)
    step = max(1, round(stroke_width / 2))
    small = cv2.blur(light, (2 * step + 1,) * 2)[::step, ::step]
    side = round(SUPPORT_STROKES * stroke_width / step) | 1
    support = cv2.blur(
        cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8)), (side, side)
    )
    density = cv2.resize(support, light.shape[::-1]) - light
    return density - np.percentile(density[::4, ::4], 35)  # a closing rides on the peaks of the paper's grain


def _best_pairs(projected: Floats, gram: Floats) -> Floats:
    """Solve least squares with no negative amount, from each pixel's projection on each ink."""
    projected = projected.clip(0)
    explained = projected.max(axis=0) ** 2
    amounts = np.where(np.arange(len(gram))[:, None, None] == projected.argmax(axis=0), projected, 0)
    for a, b in combinations(range(len(gram)), 2):
        cosine = float(gram[a, b])
        one, other = ((projected[i] - cosine * projected[j]) / (1 - cosine**2) for i, j in ((a, b), (b, a)))
        gain = one * projected[a] + other * projected[b]
        better = (one > 0) & (other > 0) & (gain > explained)
        amounts[:, better] = 0
        amounts[a, better], amounts[b, better], explained[better] = one[better], other[better], gain[better]
    return amounts


def components(planes: Sequence[Plane], region: Box) -> Iterator[tuple[str, Array]]:
    """Yield the principal and then the independent components, fitted on a region, in 16 bits."""
    from sklearn.decomposition import PCA, FastICA  # slow to load

    step = max(1, round((region.area / FITTED_PIXELS) ** 0.5))
    usable = np.all([plane.crop(region).usable()[::step, ::step] for plane in planes], axis=0)
    values = np.column_stack(
        [_log(plane.pixels[region.slices][::step, ::step][usable]) for plane in planes]
    ).astype(float)
    if (
        len(values) < 20 * len(planes)
        or (count := min(MAX_COMPONENTS, np.linalg.matrix_rank(values - values.mean(axis=0)))) < 2
    ):
        raise InputError(
            "Components need two bands or more, and a region with writing that is not clipped in them."
        )
    principal = PCA(count, svd_solver="full").fit(values)
    with warnings.catch_warnings(action="ignore"):  # components of mere noise never converge, harmlessly
        independent = FastICA(count, random_state=0, max_iter=300).fit(values)
    for kind, fitted in (("principal", principal), ("independent", independent)):
        for number, weights in enumerate(fitted.components_, 1):
            yield f"{kind}-{number}", _shown(planes, weights, values @ weights)


def _log(pixels: Array) -> Floats:
    return np.log1p(pixels, dtype=np.float32)


def _shown(planes: Sequence[Plane], weights: Floats, fitted: Floats) -> Array:
    """Writing is the long tail of a component, and is made the dark end."""
    low, middle, high = np.percentile(fitted, (SHOWN[0], 50, SHOWN[1])).tolist()
    dark, light = (low, high) if middle - low > high - middle else (high, low)
    image = np.empty(planes[0].pixels.shape, np.uint16)
    for top in range(0, len(image), STRIP):
        mixed = sum(
            float(weight) * _log(plane.pixels[top : top + STRIP])
            for plane, weight in zip(planes, weights, strict=True)
        )
        image[top : top + STRIP] = np.clip((mixed - dark) / ((light - dark) or 1), 0, 1) * 65535
    return image
