"""Images that are already in memory: NumPy arrays and PIL images."""

from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import numpy as np
from PIL import Image

from oakgall.errors import InputError, UsageError
from oakgall.paths import Location
from oakgall.sources.images.formats import UnusableImageError, check_size
from oakgall.sources.images.tones import fill_range, quantise, to_srgb, without_alpha
from oakgall.vision.arrays import Array

ImageLike: TypeAlias = Location | Array | Image.Image


@dataclass(frozen=True, slots=True, eq=False)
class LoadedImage:
    """It is read wherever a file is."""

    name: str
    pixels: Array = field(repr=False)  # upright, uint8 or uint16, rows x columns (x RGB)

    def __str__(self) -> str:
        return self.name

    @classmethod
    def of(cls, image: Array | Image.Image, name: str) -> "LoadedImage":
        try:
            return cls(name, _from_pil(image) if isinstance(image, Image.Image) else _from_array(image))
        except UnusableImageError as error:
            raise InputError(f"{name} {error}") from error


ImageSource: TypeAlias = Path | LoadedImage


def as_source(image: ImageLike, name: str = "image") -> ImageSource:
    """Return a file's path, or the pixels of any other image under this name."""
    if isinstance(image, np.ndarray | Image.Image):
        return LoadedImage.of(image, name)
    if not isinstance(image, str | PathLike):
        raise UsageError(
            f"A {type(image).__name__} is no image. Give a file's path, an array or a PIL image."
        )
    return Path(image)


def image_names(count: int) -> list[str]:
    """Return what images that have no file are called, by their places among those given."""
    return ["image"] if count == 1 else [f"image {place}" for place in range(1, count + 1)]


def _from_pil(image: Image.Image) -> Array:
    """Treat it as its file would be: upright, on white, and in sRGB."""
    from PIL import ImageOps

    profile = image.info.get("icc_profile")
    image = ImageOps.exif_transpose(image) or image
    if image.mode == "CMYK":
        return to_srgb(np.asarray(image), profile)
    if image.mode[0] not in "IF":  # those are grey of more than 8 bits
        colours = "L" if image.mode in ("1", "L", "LA", "La") else "RGB"
        image = image.convert(colours + "A" * image.has_transparency_data)
    return to_srgb(_from_array(np.asarray(image)), profile)


def _from_array(array: Array) -> Array:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    is_image = array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)
    if not (is_image and array.size and array.dtype.kind in "buif"):
        raise UnusableImageError(
            f"is an array of {array.dtype} with the shape {array.shape}. "
            "Give numbers as rows x columns, or rows x columns x RGB."
        )
    check_size(array.shape[1], array.shape[0])
    if array.dtype.kind == "b":
        return without_alpha(fill_range(array, 1))
    if array.dtype.kind == "f":
        return without_alpha(quantise(array))
    if array.min() < 0 or array.max() > np.iinfo(np.uint16).max:
        raise UnusableImageError("has whole numbers outside 0 to 65,535. Scale it, or give it as floats.")
    is_deep = array.dtype.kind == "u" and array.itemsize == 2
    return without_alpha(array.astype(np.uint16 if is_deep or array.max() > 255 else np.uint8, copy=False))
