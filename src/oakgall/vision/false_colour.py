"""The false-colour infrared picture: infrared shown as red, red as green, and green as blue."""

import math

import cv2
import numpy as np

from oakgall.vision.arrays import Array, Grey
from oakgall.vision.stack import Plane, Stack

SUPPORT_SHOWN = 235  # of 255
SUPPORT_QUANTILE = 0.98
GAMMA = 2.2
INFRARED, RED, GREEN = 950, 620, 540  # nm: the bands nearest to these are shown
LIGHTING_SIZE = 384  # pixels, as the square root of the area, at which the fall of light is measured
MAX_GAIN = 3
GAIN_STEPS = 64  # to a gain of 1: it is enlarged in 8 bits, so that no whole band is held in floats


def for_display(plane: Plane) -> Grey:
    """Return a plane in 8 bits with its support nearly white, however it was exposed."""
    step = max(1, round(math.sqrt(plane.pixels.size) / 500))
    support = max(float(np.quantile(plane.pixels[::step, ::step], SUPPORT_QUANTILE)), 1)
    tones = (np.arange(np.iinfo(plane.pixels.dtype).max + 1) / support) ** (1 / GAMMA if plane.linear else 1)
    return np.rint(SUPPORT_SHOWN * tones).clip(0, 255).astype(np.uint8)[plane.pixels]


def false_colour_planes(stack: Stack) -> tuple[Plane, Plane, Plane] | None:
    """Return what is shown as red, green and blue, or None without both visible and infrared light."""
    infrared = [plane for plane in stack.reflected if plane.light.infrared]
    visible = [plane for plane in stack.reflected if not plane.light.infrared]
    if not infrared or not visible:
        return None

    def nearest(planes: list[Plane], wavelength: float) -> Plane:
        return min(planes, key=lambda plane: abs(plane.wavelength - wavelength))

    return nearest(infrared, INFRARED), nearest(visible, RED), nearest(visible, GREEN)


def false_colour(planes: tuple[Plane, Plane, Plane]) -> Array:
    """Return RGB in which ink that fades in infrared is red, and ink that stays is black to blue-green.

    Where a band does not reach, the picture is white: a missing band must not pass for faded ink.
    """
    shown = [for_display(plane) for plane in planes]
    picture = np.dstack([_lit_like(shown[0], shown[1]), *shown[1:]])
    for plane in planes:
        if plane.footprint:
            picture[~plane.covered()] = 255
    return picture


def _lit_like(image: Grey, model: Grey) -> Grey:
    """Give one image the slow fall of light of another. A lens vignettes more in infrared."""
    height, width = image.shape
    scale = min(1, LIGHTING_SIZE / math.sqrt(image.size))
    size = math.ceil(width * scale), math.ceil(height * scale)
    own, wanted = (
        _lighting(cv2.resize(layer, size, interpolation=cv2.INTER_AREA)) for layer in (image, model)
    )
    gain = np.rint(GAIN_STEPS * np.clip(wanted / own, 1 / MAX_GAIN, MAX_GAIN)).astype(np.uint8)
    return cv2.multiply(image, cv2.resize(gain, (width, height)), scale=1 / GAIN_STEPS)


def _lighting(small: Array) -> Array:
    """Return the brightness of the support, with the writing wiped off it. It is never zero."""
    blank = cv2.medianBlur(cv2.dilate(small, np.ones((9, 9), np.uint8)), 31)
    return cv2.GaussianBlur(blank + 1.0, (0, 0), 8)
