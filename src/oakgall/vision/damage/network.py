"""What goes into the network that reads damage, and what comes out. Training shares this file."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from oakgall.vision.arrays import Floats, Mask
from oakgall.vision.networks import shipped

CELL = 2  # px of the grid in one cell of the output
NETWORKS = ("damage-1", "damage-2")  # their mean is steadier than either. The second has seen specimens too
PLANES = 4
EVEN_OVER = 31  # px, over which the inking is taken to be even
COARSEST_CELL = 8  # px: the sides of an input are multiples of this


@dataclass(frozen=True, slots=True)
class Reading:
    """Log odds, pixel by pixel."""

    mark: Floats  # that wood has been lost there between some of the impressions and the others
    lost: Floats  # for each impression, that it lacks the wood, if so


def input_planes(inks: Sequence[Floats], shown: Sequence[Mask]) -> Floats:
    """Return how each impression's ink departs from the others', the ink itself, and where it is not shown.

    The others are taken to be as heavily inked as this one is nearby, in the first plane.
    """
    total, count = np.sum(inks, axis=0), np.sum(shown, axis=0, dtype=np.float32)
    planes = np.empty((len(inks), PLANES, *total.shape), np.float32)
    for own, ink, reach in zip(planes, inks, shown, strict=True):
        others = np.where(count > reach, (total - ink) / np.maximum(count - reach, 1), ink) * reach
        heavy, usual = (cv2.blur(image, (EVEN_OVER, EVEN_OVER)) + 0.03 for image in (ink, others))
        own[:] = 2 * (ink - np.minimum(others * heavy / usual, 1)), ink, others, ~reach
    return planes


def read_damage(inks: Sequence[Floats], shown: Sequence[Mask]) -> Reading:
    """Read a few impressions on one grid together."""
    rows, columns = inks[0].shape
    padding = ((0, 0), (0, 0), (0, -rows % COARSEST_CELL), (0, -columns % COARSEST_CELL))
    planes = np.pad(input_planes(inks, shown), padding, "edge")
    logits = np.mean([shipped(name)(planes)[:, 0] for name in NETWORKS], axis=0)
    fine = logits.repeat(CELL, axis=1).repeat(CELL, axis=2)[:, :rows, :columns]
    return Reading(fine[0], fine[1:])
