import cv2
import numpy as np

from oakgall.vision.matching.drawing import DRAWING_SIZE, measure_drawing
from oakgall.vision.matching.registration import Aligned


def as_figure(grey):
    """Cut a picture to one silhouette, with a firm outline."""
    shape = np.zeros((DRAWING_SIZE, DRAWING_SIZE), np.uint8)
    oval = (40, 40), (25, 34), 0, 0, 360
    inside = cv2.ellipse(shape, *oval, 1, -1) > 0
    figure = np.where(inside, cv2.resize(grey, shape.shape, interpolation=cv2.INTER_AREA), 230).astype(
        np.uint8
    )
    return cv2.ellipse(figure, *oval, 30, 1)


def test_a_copy_has_the_drawing_and_a_stranger_only_the_silhouette(printed):
    figure, everywhere = as_figure(printed(1)), np.ones((DRAWING_SIZE, DRAWING_SIZE), bool)
    copy, stranger = (
        measure_drawing(Aligned(figure, as_figure(other), everywhere))
        for other in (printed(1, cutter=1), printed(2))
    )
    assert copy > stranger + 0.3
