"""JPEG, PNG and WebP, through Pillow.

Each is opened by its own class. `Image.open` would apply Pillow's pixel limit, which is too low
for maps and can only be lifted for the whole process.
"""

import io
import warnings
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from oakgall.sources.images.formats import DecodeRequest, Frame, ImageFormat, UnusableImageError, check_size
from oakgall.sources.images.tones import to_srgb, without_alpha
from oakgall.vision.arrays import Array

_JPEG_END = b"\xff\xd9"
_PNG_DEPTH_OFFSET = 24  # bytes: the signature, then IHDR's length, name, width and height


def decode_jpeg(path: Path, request: DecodeRequest) -> Frame:
    from PIL.JpegImagePlugin import JpegImageFile

    data = path.read_bytes()
    with io.BytesIO(data) as file, JpegImageFile(file) as image:
        width, height = image.size
        check_size(width, height)
        # An unfinished download may be padded with zeros, which decode without complaint. The search
        # starts after the headers, since a thumbnail among them has an end of its own.
        if data.rfind(_JPEG_END, file.tell()) < 0:
            raise UnusableImageError("is truncated: its picture data has no end. Copy it again.")
        step = min(2 ** request.halvings(width, height), width, height)
        image.draft("L" if request.grey else None, (width // step, height // step))
        return Frame(_pixels(image, request), width, height, _orientation(image))


def decode_png(path: Path, request: DecodeRequest) -> Frame:
    from PIL.PngImagePlugin import PngImageFile

    with path.open("rb") as file, PngImageFile(file) as image:
        check_size(*image.size)
        file.seek(_PNG_DEPTH_OFFSET)
        if file.read(1) != b"\x10":
            return Frame(_pixels(image, request), *image.size, _orientation(image))
        import imagecodecs  # Pillow cuts 16-bit colour to 8 bits

        pixels = without_alpha(imagecodecs.png_decode(path.read_bytes()))
        # Pillow would decode it all again to look for Exif data after the pixels.
        return Frame(pixels, *image.size, _orientation(image) if "exif" in image.info else 1)


def decode_webp(path: Path, request: DecodeRequest) -> Frame:
    from PIL.WebPImagePlugin import WebPImageFile

    try:
        with path.open("rb") as file, WebPImageFile(file) as image:
            check_size(*image.size)
            return Frame(_pixels(image, request), *image.size, _orientation(image))
    except Image.DecompressionBombError as error:  # this one class applies Pillow's limit itself
        raise UnusableImageError("is too large to be read as WebP. Save it as TIFF or JPEG.") from error


DECODERS = {ImageFormat.JPEG: decode_jpeg, ImageFormat.PNG: decode_png, ImageFormat.WEBP: decode_webp}


def _pixels(image: Image.Image, request: DecodeRequest) -> Array:
    profile = image.info.get("icc_profile")
    if image.mode == "CMYK":
        return to_srgb(np.asarray(image), profile)
    mode = "L" if request.grey or image.mode in ("1", "L", "LA") else "RGB"
    if image.has_transparency_data:
        mode += "A"
    pixels = without_alpha(np.asarray(image if image.mode == mode else image.convert(mode)))
    return pixels if request.grey else to_srgb(pixels, profile)


def _orientation(image: Image.Image) -> int:
    with warnings.catch_warnings(action="ignore"):  # about makers' odd tags, which are not used
        return image.getexif().get(ExifTags.Base.Orientation, 1)
