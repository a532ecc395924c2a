"""Run the neural networks that ship in `learned/`."""

import threading
from functools import cache
from importlib import resources

import cv2
import numpy as np

from oakgall.vision.arrays import Floats


class Model:
    """An exported network, run by OpenCV."""

    def __init__(self, onnx: bytes) -> None:
        self._net = cv2.dnn.readNetFromONNX(np.frombuffer(onnx, np.uint8))
        self._lock = threading.Lock()  # the net holds its input between two calls

    def __call__(self, planes: Floats) -> Floats:
        with self._lock:
            self._net.setInput(planes)
            return self._net.forward().copy()


@cache
def shipped(name: str) -> Model:
    return Model(resources.files("oakgall.vision").joinpath(f"learned/{name}.onnx").read_bytes())
