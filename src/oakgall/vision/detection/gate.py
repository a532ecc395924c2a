"""Turn pages of plain text away before the detector reads them. Training shares this file."""

import cv2
import numpy as np

from oakgall.vision.arrays import Floats, Grey
from oakgall.vision.detection.network import input_planes
from oakgall.vision.networks import shipped

CELL = 16  # pixels of the detector's picture, which the gate sees at half size
MIN_ODDS = -3.0  # log odds of an ornament, in the likeliest cell


def gate_planes(page: Grey) -> Floats:
    """Return the network's input for a page at the size at which the detector reads it."""
    below, beside = (-side % (2 * CELL) for side in page.shape)
    padded = cv2.copyMakeBorder(page, 0, below, 0, beside, cv2.BORDER_REPLICATE)
    return input_planes(cv2.resize(padded, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))


def ornament_odds(page: Grey) -> float:
    return float(np.max(shipped("gate")(gate_planes(page)[None])))


def may_have_ornaments(page: Grey) -> bool:
    return ornament_odds(page) >= MIN_ODDS
