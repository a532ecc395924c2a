"""Correct a band by its dark frame and its white frame."""

import math

import cv2
import numpy as np

from oakgall.errors import InputError
from oakgall.vision.arrays import Array, Floats
from oakgall.vision.stack import ceiling_of, full_scale_of

CARD_SIZE = 200  # pixels, as the square root of the area: keeps the fall of light, and loses the card's grain
MAX_BURNT = 0.01  # share of the white frame
MAX_GAIN = 8  # where less light than this falls, the card did not fill the frame
STRIP = 256  # rows worked on at once, so that no whole band is ever held in floats
FULL_SCALE = 65535


def calibrate(image: Array, white: Array | None, dark: Array | None) -> Array:
    """Return (image - dark) / (white - dark) in 16 bits, at the level of the best-lit part of the image.

    What was clipped stays clipped.
    """
    full_scale = full_scale_of(image)
    white, dark = _like(white, image, "white"), _like(dark, image, "dark")
    if dark is not None and np.mean(dark[::8, ::8]) >= np.mean(image[::8, ::8]):
        raise InputError("its dark frame is no darker than it is. Take one with the lens capped.")
    gain = None if white is None else _gain(white, dark)
    corrected = np.empty(image.shape, np.uint16)
    for top in range(0, len(image), STRIP):
        rows = slice(top, top + STRIP)
        values = image[rows].astype(np.float32)
        if dark is not None:
            values -= dark[rows]
        if gain is not None:
            strip = _enlarged(gain, image, top, len(values))
            values *= strip if strip.ndim == values.ndim else strip[..., None]
        values *= FULL_SCALE / full_scale
        values[image[rows] >= ceiling_of(full_scale)] = FULL_SCALE
        corrected[rows] = np.rint(values.clip(0, FULL_SCALE))
    return corrected


def _like(frame: Array | None, image: Array, kind: str) -> Array | None:
    if frame is None:
        return None
    if frame.shape[:2] != image.shape[:2] or frame.dtype != image.dtype:
        theirs, own = (
            f"{pixels.shape[1]}x{pixels.shape[0]} at {8 * pixels.itemsize} bits" for pixels in (frame, image)
        )
        raise InputError(
            f"it is {own}, but its {kind} frame is {theirs}. Take and save both in the same way."
        )
    if frame.ndim > image.ndim:
        return frame[..., 1]
    return frame[..., None] if frame.ndim < image.ndim else frame


def _gain(white: Array, dark: Array | None) -> Floats:
    if np.mean(white[::8, ::8] >= ceiling_of(full_scale_of(white))) > MAX_BURNT:
        raise InputError("its white frame is burnt out. Take it again with a shorter exposure.")
    height, width = white.shape[:2]
    scale = min(1 / 4, CARD_SIZE / math.sqrt(width * height))
    size = math.ceil(width * scale), math.ceil(height * scale)
    light = cv2.resize(white, size, interpolation=cv2.INTER_AREA).astype(np.float32)
    if dark is not None:
        floor = cv2.resize(dark, size, interpolation=cv2.INTER_AREA)
        light = np.squeeze(np.atleast_3d(light) - np.atleast_3d(floor))
    best = np.quantile(light, 0.99, axis=(0, 1))
    if (light * MAX_GAIN <= best).any() or (best <= 0).any():
        raise InputError("part of its white frame is dark. Photograph a blank card that fills the frame.")
    return (best / cv2.GaussianBlur(light, (0, 0), 1)).astype(np.float32)


def _enlarged(gain: Floats, image: Array, top: int, rows: int) -> Floats:
    down, across = gain.shape[0] / image.shape[0], gain.shape[1] / image.shape[1]
    matrix = np.array([[across, 0, across / 2 - 0.5], [0, down, (top + 0.5) * down - 0.5]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(gain, matrix, (image.shape[1], rows), flags=flags, borderMode=cv2.BORDER_REPLICATE)
