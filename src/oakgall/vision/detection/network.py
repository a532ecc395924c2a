"""What goes into the detector's network and what comes out. Training shares this file."""

from dataclasses import dataclass
from functools import cache
from importlib import resources

import cv2
import numpy as np

from oakgall.vision.arrays import Array, Grey
from oakgall.vision.detection import Kind
from oakgall.vision.networks import Model

# The order of the network's outputs. A new member of Kind must not shift them.
KINDS = (Kind.INITIAL, Kind.HEADPIECE, Kind.TAILPIECE, Kind.DEVICE, Kind.ILLUSTRATION, Kind.FLEURON)
CORE_CELL = 4  # pixels
KIND_CELL = 8  # pixels
COARSEST_CELL = 32  # pixels: the sides of an input are multiples of this
CORE_INSET = 5  # pixels: a core is a box less this on each side, so that blocks that touch stay apart


@dataclass(frozen=True, slots=True)
class Prediction:
    """What the network makes of a picture: probabilities, in cells of CORE_CELL pixels."""

    block: Array  # rows x columns: the cell lies in the core of a block
    flowers: Array  # the same for cast flowers, which may be set close round one
    kinds: Array  # rows x columns x KINDS: what that ornament would be


def input_planes(picture: Grey) -> Array:
    """Return the darkness of each pixel against the paper near it, and against white.

    The first plane is the same in shadow as in light. The second tells black areas from blank ones.
    """
    height, width = picture.shape
    brightest = cv2.dilate(picture, np.ones((9, 9), np.uint8))[4::8, 4::8]
    paper = cv2.blur(cv2.morphologyEx(brightest, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8)), (3, 3))
    paper = cv2.resize(paper.astype(np.float32), (width, height))
    grey = picture.astype(np.float32)
    # The 8 grey levels keep the noise of a black surround from being stretched into ink.
    return np.stack([1 - (grey + 8) / (paper + 8), 0.25 - grey / 1020])


class Network:
    """An exported network, run by OpenCV."""

    def __init__(self, onnx: bytes) -> None:
        self._model = Model(onnx)

    def read(self, picture: Grey) -> Prediction:
        """Read a picture of any shape at its own scale."""
        below, beside = (-side % COARSEST_CELL for side in picture.shape)
        padded = cv2.copyMakeBorder(picture, 0, below, 0, beside, cv2.BORDER_REPLICATE)
        (logits,) = self._model(input_planes(padded)[None])
        rows, columns = logits.shape[1:]
        # The first eight planes are the four quarters of each kind cell, for blocks and then for flowers.
        cores = logits[:8].reshape(2, 2, 2, rows, columns).transpose(0, 3, 1, 4, 2).reshape(2, 2 * rows, -1)
        odds = np.exp(logits[8:] - logits[8:].max(axis=0))
        kinds = (odds / odds.sum(axis=0)).transpose(1, 2, 0).repeat(2, axis=0).repeat(2, axis=1)
        block, flowers = 0.5 + 0.5 * np.tanh(cores / 2)
        return Prediction(block, flowers, kinds)


@cache
def shipped_network() -> Network:
    return Network(resources.files("oakgall.vision").joinpath("learned/detector.onnx").read_bytes())
