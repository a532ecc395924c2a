"""From samples as stored to grey or sRGB, with black at 0 and white at the type's top."""

from contextlib import suppress

import cv2
import numpy as np

from oakgall.sources.images.formats import UnusableImageError
from oakgall.vision.arrays import Array, Grey
from oakgall.vision.stack import sensor_bits


def fill_range(samples: Array, bits: int) -> Array:
    """Stretch unsigned samples of a declared depth over uint8, or over uint16 if they need it."""
    top = 2**bits - 1
    kind = np.uint8 if bits <= 8 else np.uint16
    if top == np.iinfo(kind).max:
        return samples.astype(kind, copy=False)
    return np.rint(np.linspace(0, np.iinfo(kind).max, top + 1)).astype(kind)[samples.astype(kind, copy=False)]


def quantise(samples: Array) -> Array:
    """Return floats or wide integers as uint16, with white at 1 or at the largest value above it.

    What is not a number becomes white, as what is transparent does, so that it cannot pass for ink.
    """
    values = samples.astype(np.float32)
    known = np.isfinite(values)
    white = float(values.max(where=known, initial=1))
    if values.min(where=known, initial=0) < -white / 2:  # calibration noise dips below 0, but not so far
        raise UnusableImageError("holds large negative values, so is no photograph. Export it as 16 bits.")
    values[~known] = white
    values *= 65535 / white
    return np.rint(values.clip(0, 65535, out=values), out=values).astype(np.uint16)


def on_white(colour: Array, alpha: Array, premultiplied: bool = False) -> Array:
    """Lay a picture with transparency on white paper."""
    white = np.iinfo(colour.dtype).max
    if alpha.min() == white:
        return colour
    cover = alpha.astype(np.float32) / white
    if colour.ndim == 3:
        cover = cover[..., None]
    flat = (colour if premultiplied else colour * cover) + white * (1 - cover)
    return np.rint(flat.clip(0, white)).astype(colour.dtype)


def without_alpha(samples: Array) -> Array:
    """Return grey or RGB from samples whose second or fourth channel, if any, is opacity."""
    if samples.ndim == 2 or samples.shape[2] == 3:
        return samples
    return on_white(samples[..., 0] if samples.shape[2] == 2 else samples[..., :3], samples[..., -1])


def to_srgb(pixels: Array, profile: bytes | None) -> Array:
    """Return RGB or CMYK in sRGB at its own depth, through the embedded profile if there is a sound one.

    Grey is left as stored, since a band of a capture is a measurement.
    """
    if pixels.ndim == 2:
        return pixels
    space = "CMYK" if pixels.shape[2] == 4 else "RGB"
    # Editors leave the old profile behind when they change a file's mode; bytes 16-19 name its space.
    if profile and profile[16:20].strip() == space.encode():
        import imagecodecs

        with suppress(imagecodecs.CmsError):
            return imagecodecs.cms_transform(
                np.ascontiguousarray(pixels),
                bytes(profile),
                imagecodecs.cms_profile("srgb"),
                colorspace=space,
                outcolorspace="RGB",
            )
    if space == "RGB":
        return pixels
    white, unprinted = np.iinfo(pixels.dtype).max, ~pixels
    return cv2.multiply(unprinted[..., :3], unprinted[..., 3:].repeat(3, axis=2), scale=1 / white)


def to_grey(pixels: Array) -> Grey:
    """Return 8-bit luminance. 12-bit data in 16-bit samples is scaled as 12 bits."""
    grey = cv2.cvtColor(np.ascontiguousarray(pixels), cv2.COLOR_RGB2GRAY) if pixels.ndim == 3 else pixels
    return to_eight_bits(grey, pixels)


def to_eight_bits(samples: Array, whole: Array | None = None) -> Array:
    """Return grey or RGB in 8 bits, by the depth that the samples use, or the `whole` that they came from."""
    if samples.dtype == np.uint8:
        return samples
    # A few hot pixels must not darken the page.
    brightest = np.quantile((samples if whole is None else whole)[::4, ::4], 0.999)
    bits = sensor_bits(brightest)
    return np.minimum(samples >> (bits - 8), 255).astype(np.uint8)
