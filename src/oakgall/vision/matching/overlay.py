"""Show what a verification saw: the part that agrees, both inks on one grid, and where they differ."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from oakgall.vision.arrays import Floats, Grey, Mask
from oakgall.vision.matching.measures import CROSSING_SIZE, ink_of
from oakgall.vision.matching.picture import WHOLE, Part, Picture, blurred, strokes_of
from oakgall.vision.matching.registration import Registration, align
from oakgall.vision.matching.verdict import COVERED, cuts_coincide
from oakgall.vision.matching.verify import Verification

MIN_SIZE = 300  # px; a small initial is enlarged, so that its overlay is smooth in print


@dataclass(frozen=True, slots=True)
class Overlay:
    """Both pictures on one grid. Each image runs from 0 to 1."""

    ink_a: Floats
    ink_b: Floats
    disagreement: Floats
    compared: Mask


def agreeing_part(found: Verification, picture: Picture) -> Part | None:
    """Return the part of either picture in which the cuts coincide, unless that is all of it or none."""
    agreement, registration = found.judgement.agreement, found.registration
    if registration is None or not cuts_coincide(agreement):
        return None
    if picture is registration.frame:
        return None if found.agreeing == WHOLE else found.agreeing
    if found.agreeing == WHOLE and agreement.covers_larger > COVERED:
        return None
    return registration.warp.carry(found.agreeing, registration.other)


def lay_over(registration: Registration, a: Picture) -> Overlay:
    aligned = align(registration, _size(registration))
    frame, other = (ink_of(grey, aligned.inside) for grey in (aligned.frame, aligned.other))
    disagreement = cv2.resize(_disagreement(registration), frame.shape[::-1], interpolation=cv2.INTER_LINEAR)
    ink_a, ink_b = (frame, other) if a is registration.frame else (other, frame)
    return Overlay(ink_a, ink_b, disagreement * aligned.inside, aligned.inside)


def with_pictures(registration: Registration, a: Picture, new_a: Picture, new_b: Picture) -> Registration:
    """Return the registration for the same two pictures at another resolution."""
    frame, other = (new_a, new_b) if a is registration.frame else (new_b, new_a)
    return replace(registration, frame=frame, other=other)


def lay_beside(registration: Registration, a: Picture) -> tuple[Grey, Grey]:
    """Return both pictures on the overlay's grid. Beyond the edge of either is blank paper."""
    size = _size(registration)
    frame, moving = registration.frame.at(size), registration.other.at(registration.other_size(size)).copy()
    moving[[0, -1]] = moving[:, [0, -1]] = np.percentile(moving, 90)  # the warp repeats the edge
    other, _ = registration.warp.pull(moving, registration.other, frame.shape, cv2.INTER_CUBIC)
    return (frame, other) if a is registration.frame else (other, frame)


def _size(registration: Registration) -> int:
    return round(max(registration.frame.size, MIN_SIZE))


def _disagreement(registration: Registration) -> Floats:
    """Return one minus the local correlation of the strokes, fading to nothing on blank paper."""
    size = round(min(registration.resolution, CROSSING_SIZE))
    aligned = align(registration, size)
    a, b = strokes_of(aligned.frame), strokes_of(aligned.other)
    apart, energy = (
        blurred(product * aligned.inside, max(1.5, size / 60)) for product in ((a - b) ** 2, a * a + b * b)
    )
    return np.clip(apart / np.maximum(energy, energy[aligned.inside].mean()), 0, 1)
