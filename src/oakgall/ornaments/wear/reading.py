"""Read one place in every impression: lost, whole, or not to be told.

Each impression is fitted, all round the place, from the whole state and from the damaged one. The fits say
what its own inking would have made of either, and their errors say how much it drops or blots by chance.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from oakgall.geometry import Box
from oakgall.ornaments.matching.picture import blurred
from oakgall.ornaments.wear.stack import Stack
from oakgall.ornaments.wear.suspects import DEPARTURE, Suspect, patches
from oakgall.records.arrays import Array, Floats, Mask

AROUND = 26  # px of the grid: the surroundings that show how a place was inked
RIM = 2  # px round a loss, which belong to neither it nor its surroundings
BESIDE = 7  # px; wood this close must print in full, for ink fails by degrees and wood breaks off short
LEAST_CONTRAST = 0.33  # of full ink, between what was printed and the state that it rules out
LEAST_CLARITY = 4.0  # times the chance departures in the surroundings
MOST_LEFT = 0.4  # of the expected ink, in a place that is lost
OTHER_AGE = 0.7  # of the way from lost to whole, by which two pieces differ in some impression
LEAST_BESIDE = 0.75  # of the expected ink
MOST_FITTED = 100  # impressions at once, since a fit makes several copies of each


@dataclass(frozen=True, slots=True)
class Reading:
    pixels: Array  # their places in the flattened grid
    damaged: Mask  # for each impression
    whole: Mask
    shown: Mask  # the picture takes in the place
    clarity: Floats  # how firmly each rules out the other state


@dataclass(frozen=True, slots=True)
class _Fit:
    expected: Floats  # for each impression, the ink that this state would have left in the place
    chance: Floats  # the usual size of the fit's errors
    beside: Floats  # the share of the expected ink that the wood next to the place has


def read_suspect(stack: Stack, suspect: Suspect) -> Reading | None:
    """Return what each impression shows at the place, unless they do not fall into two states."""
    shape = stack.ink.shape[1:]
    window = box_of(suspect.pixels, shape).grown(AROUND, AROUND).intersection(Box(0, 0, *shape[::-1]))
    rows, columns = window.slices
    ink, inside = stack.ink[:, rows, columns], stack.inside[:, rows, columns]
    place = seed = _of_one_age(ink, mask_of(suspect.pixels, shape)[rows, columns])
    damaged, whole = _divide(ink[:, place].mean(axis=1), inside[:, place].mean(axis=1) > 0.9, suspect)
    for _ in range(2):
        if not (damaged.any() and whole.any()):
            return None
        before, after = (mean_ink(ink, inside, group) for group in (whole, damaged))
        shared = inside[whole].any(axis=0) & inside[damaged].any(axis=0)
        lost = (before - after > DEPARTURE) & shared & within(place, BESIDE)
        if not (pieces := list(patches(lost))):
            return None
        place = _of_one_age(ink, mask_of(max(pieces, key=len), place.shape), seed)
        damaged, whole, clarity = _read(ink, inside & shared, place, before, after)
    if not (damaged.any() and whole.any()):
        return None
    shown = inside[:, place].mean(axis=1) > 0.9
    y, x = np.nonzero(place)
    return Reading((y + window.y) * shape[1] + x + window.x, damaged, whole, shown, clarity)


def box_of(pixels: Array, shape: tuple[int, ...]) -> Box:
    y, x = np.divmod(pixels, shape[1])
    return Box.from_edges(x.min(), y.min(), x.max() + 1, y.max() + 1)


def mask_of(pixels: Array, shape: tuple[int, ...]) -> Mask:
    mask = np.zeros(shape, bool)
    mask.flat[pixels] = True
    return mask


def _of_one_age(ink: Floats, place: Mask, seed: Mask | None = None) -> Mask:
    """Return the largest piece of a place, or of its seed, with all that are lost in the same impressions."""
    count, labels = cv2.connectedComponents(place.astype(np.uint8))
    filled = np.array([ink[:, labels == label].mean(axis=1) for label in range(1, count)])
    filled -= filled.min(axis=1, keepdims=True)
    filled /= filled.max(axis=1, keepdims=True) + 1e-6
    chief = np.bincount(labels[place if seed is None else place & seed], minlength=count)[1:].argmax()
    return np.isin(labels, 1 + np.flatnonzero(np.abs(filled - filled[chief]).max(axis=1) < OTHER_AGE))


def _divide(filled: Floats, shown: Mask, suspect: Suspect) -> tuple[Mask, Mask]:
    """Return the impressions that look damaged and whole at first sight: like the suspect, or far from it."""
    away = (filled - filled[suspect.impression]) * (1 if suspect.lacks_ink else -1)
    like, unlike = shown & (away < DEPARTURE / 2), shown & (away > DEPARTURE)
    return (like, unlike) if suspect.lacks_ink else (unlike, like)


def mean_ink(ink: Floats, inside: Mask, group: Mask) -> Floats:
    shown = inside & group[:, None, None]
    return (ink.sum(axis=0, where=shown) / np.maximum(shown.sum(axis=0), 1)).astype(np.float32)


def within(place: Mask, reach: int) -> Mask:
    return cv2.distanceTransform((~place).astype(np.uint8), cv2.DIST_L2, 3) <= reach


def _read(ink: Floats, inside: Mask, place: Mask, before: Floats, after: Floats) -> tuple[Mask, Mask, Floats]:
    filled = ink[:, place].mean(axis=1)
    as_whole, as_damaged = (_fit(ink, inside, place, state) for state in (before, after))
    missing, extra = as_whole.expected - filled, filled - as_damaged.expected
    lost, printed = missing / as_whole.chance, extra / as_damaged.chance
    shown = inside[:, place].mean(axis=1) > 0.9
    damaged = shown & (missing > LEAST_CONTRAST) & (lost > LEAST_CLARITY) & (extra < missing / 2)
    damaged &= (filled < MOST_LEFT * as_whole.expected) & (as_whole.beside > LEAST_BESIDE)
    whole = shown & (extra > LEAST_CONTRAST) & (printed > LEAST_CLARITY) & (missing < extra / 2)
    return damaged, whole, np.where(damaged, lost, printed)


def _fit(ink: Floats, inside: Mask, place: Mask, state: Floats) -> _Fit:
    batches = (slice(start, start + MOST_FITTED) for start in range(0, len(ink), MOST_FITTED))
    return _Fit(*np.hstack([_regress(ink[one], inside[one], place, state) for one in batches]))


def _regress(ink: Floats, inside: Mask, place: Mask, state: Floats) -> Floats:
    """Regress each impression on the state, whose blurred forms let lines swell, thin and run together."""
    soft, softer = blurred(state, 1.2), blurred(state, 2.5)
    terms = np.stack([np.ones_like(state), state, state**2, soft, soft**2, softer], axis=-1)
    around = within(place, AROUND) & ~within(place, RIM)
    weights = inside[:, around].astype(np.float32)
    known = terms[around]
    normal = (weights @ (known[:, :, None] * known[:, None]).reshape(-1, 36)).reshape(-1, 6, 6)
    pull = (weights * ink[:, around]) @ known
    solution = np.linalg.solve(normal + 0.3 * np.eye(6), pull[..., None])[..., 0].astype(np.float32)
    fitted = np.clip(np.tensordot(solution, terms, (1, 2)), 0, 1)
    errors = np.array([blurred(one, 1.0) for one in (ink - fitted) * (inside & around)])
    weights *= softer[around] > 0.15  # blank paper is always right, and would hide how wrong the lines are
    chance = np.sqrt((errors[:, around] ** 2 * weights).sum(axis=1) / (weights.sum(axis=1) + 1))
    wood = around & within(place, BESIDE) & (state > 0.5)
    beside = ink[:, wood].sum(axis=1) / (fitted[:, wood].sum(axis=1) + 1)
    return np.array([fitted[:, place].mean(axis=1), chance + 0.02, beside])
