"""JPEG, PNG and WebP, through Pillow and libjpeg-turbo.

Each is opened by its own class. `Image.open` would apply Pillow's pixel limit, which is too low
for maps and can only be lifted for the whole process.
"""

import io
import math
import re
import warnings
from pathlib import Path

import numpy as np
import simplejpeg
from PIL import ExifTags, Image

from oakgall.files import open_file, read_file
from oakgall.sources.images.formats import (
    DecodeRequest,
    Frame,
    ImageFormat,
    UnusableImageError,
    check_size,
    unread_format,
)
from oakgall.sources.images.tones import to_srgb, without_alpha
from oakgall.vision.arrays import Array

_JPEG_END = b"\xff\xd9"
_JPEG_SLACK = 16  # bytes that sound files have between their pixels and the next marker
_PNG_DEPTH_OFFSET = 24  # bytes: the signature, then IHDR's length, name, width and height


def decode_jpeg(path: Path, request: DecodeRequest) -> Frame:
    from PIL.JpegImagePlugin import JpegImageFile

    data = read_file(path)
    _refuse_rare_jpeg(data)
    with io.BytesIO(data) as file, JpegImageFile(file) as image:
        width, height = image.size
        check_size(width, height)
        # An unfinished download may be padded with zeros, which decode without complaint. The search
        # starts after the headers, since a thumbnail among them has an end of its own.
        if data.rfind(_JPEG_END, file.tell()) < 0:
            raise UnusableImageError("is truncated: its picture data has no end. Copy it again.")
        step = min(2 ** request.halvings(width, height), 8)
        pixels = decode_sound_jpeg(data, request.grey or image.mode == "L", (width / step, height / step))
        if pixels is None or image.mode == "CMYK":
            image.draft("L" if request.grey else None, (width // step or 1, height // step or 1))
            pixels = _pixels(image, request)
        else:
            pixels = to_srgb(pixels, request.profile(image.info.get("icc_profile")))
        return _frame(pixels, (width, height), image)


def decode_sound_jpeg(data: bytes, grey: bool, size: tuple[float, float]) -> Array | None:
    """Return at least so many pixels, or None for a harmless oddity. Pillow would hide libjpeg's warnings."""
    try:
        pixels = simplejpeg.decode_jpeg(
            data, "gray" if grey else "rgb", min_width=math.ceil(size[0]), min_height=math.ceil(size[1])
        )
    except ValueError as warning:
        if not _tells_of_damage(str(warning), data):
            return None
        raise UnusableImageError(f"is damaged in the middle ({warning}). Copy it again.") from warning
    return pixels[..., 0] if grey else pixels


def _tells_of_damage(warning: str, data: bytes) -> bool:
    """Bytes are left over when bad ones have filled the picture too soon, but also where a writer pads."""
    if left := re.search(r"(\d+) extraneous bytes before marker 0x(\w+)", warning):
        count, follows_pixels = int(left[1]), left[2] in "d0 d1 d2 d3 d4 d5 d6 d7 d9"
        return follows_pixels and count > _JPEG_SLACK and bytes(count - _JPEG_SLACK) + _JPEG_END not in data
    return (
        re.search(r"Corrupt JPEG data: (?!bad ICC)|Premature end|Unsupported marker|two SO", warning)
        is not None
    )


def _refuse_rare_jpeg(data: bytes) -> None:
    """Find the frame header, which names the coding process (ITU-T T.81, table B.1)."""
    at = 2
    while at + 4 < len(data) and data[at] == 0xFF:
        marker = data[at + 1]
        if marker in (0xC5, 0xC6, 0xC7, 0xCB, 0xCD, 0xCE, 0xCF, 0xF7):
            raise unread_format("a hierarchical JPEG, or another rare kind")
        if marker in (0xC0, 0xC1, 0xC2, 0xC3, 0xC9, 0xCA):
            if data[at + 4] in range(9, 17):
                raise unread_format(f"a {data[at + 4]}-bit JPEG")
            return
        at += 2 + int.from_bytes(data[at + 2 : at + 4])


def decode_png(path: Path, request: DecodeRequest) -> Frame:
    from PIL.PngImagePlugin import PngImageFile

    with open_file(path) as file, PngImageFile(file) as image:
        check_size(*image.size)
        file.seek(_PNG_DEPTH_OFFSET)
        if file.read(1) != b"\x10":
            return _frame(_pixels(image, request), image.size, image)
        import imagecodecs  # Pillow cuts 16-bit colour to 8 bits

        pixels = without_alpha(imagecodecs.png_decode(read_file(path)))
        image.info.setdefault("exif", b"")  # or Pillow would decode it all again, to look after the pixels
        return _frame(to_srgb(pixels, request.profile(image.info.get("icc_profile"))), image.size, image)


def decode_webp(path: Path, request: DecodeRequest) -> Frame:
    from PIL.WebPImagePlugin import WebPImageFile

    try:
        with open_file(path) as file, WebPImageFile(file) as image:
            check_size(*image.size)
            return _frame(_pixels(image, request), image.size, image)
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
    return to_srgb(pixels, request.profile(profile))


def _frame(pixels: Array, size: tuple[int, int], image: Image.Image) -> Frame:
    with warnings.catch_warnings(action="ignore"):  # about makers' odd tags, which are not used
        exif = image.getexif()
    tags, info = ExifTags.Base, image.info
    if info.get("jfif_unit") or (image.format == "PNG" and "dpi" in info):
        resolution, has_dpi = info.get("dpi"), True
    else:  # Pillow's own `dpi` would give Exif's first figure twice
        in_exif = tags.XResolution in exif and (exif[tags.XResolution], exif.get(tags.YResolution))
        resolution = in_exif or info.get("jfif_density") or info.get("aspect")
        has_dpi = bool(in_exif) and exif.get(tags.ResolutionUnit, 2) == 2
    return Frame(pixels, *size, exif.get(tags.Orientation, 1), resolution or (1, 1), has_dpi)
