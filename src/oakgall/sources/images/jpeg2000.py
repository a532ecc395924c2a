"""JPEG 2000, as a JP2 file or a bare codestream (ISO/IEC 15444-1)."""

import io
import struct
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from oakgall.files import read_file
from oakgall.sources.images.formats import DecodeRequest, Frame, UnusableImageError, check_size
from oakgall.sources.images.tones import fill_range, to_srgb, without_alpha
from oakgall.vision.arrays import Array

_START, _CODING_STYLE, _FIRST_TILE, _END = b"\xff\x4f", 0xFF52, 0xFF90, b"\xff\xd9"
_CMYK, _SRGB, _GREY = (number.to_bytes(4) for number in (12, 16, 17))  # enumerated colour spaces


@dataclass(frozen=True, slots=True)
class _Header:
    width: int
    height: int
    bits: int
    levels: int  # how many times it can be halved while decoding
    profile: bytes | None
    cmyk: bool
    palette: bool
    dpi: tuple[float, float] | None


def decode(path: Path, request: DecodeRequest) -> Frame:
    data = read_file(path)
    header = _read_header(memoryview(data))
    halvings = _usable_halvings(header, request)
    samples = _decode_reduced(data, halvings) if halvings else _decode_whole(data, header)
    pixels = to_srgb(samples if header.cmyk else without_alpha(samples), request.profile(header.profile))
    return Frame(pixels, header.width, header.height, 1, header.dpi or (1, 1), header.dpi is not None)


def _decode_whole(data: bytes, header: _Header) -> Array:
    import imagecodecs

    if header.profile:  # which imagecodecs would apply by itself, and to 16-bit grey only half-way down
        at = data.index(b"colr") + 4
        space = _GREY if header.profile[16:20] == b"GRAY" else _CMYK if header.cmyk else _SRGB
        data = b"".join((data[:at], b"\x01\x00\x00", space, data[at + 7 :]))
    samples = imagecodecs.jpeg2k_decode(data)
    if samples.dtype.kind != "u" or header.bits > 16:
        raise UnusableImageError("has signed or very deep samples. Export it with 8 or 16 unsigned bits.")
    return samples if header.palette else fill_range(samples, header.bits)


def _decode_reduced(data: bytes, halvings: int) -> Array:
    from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile

    with Jpeg2KImageFile(io.BytesIO(data)) as image:
        image.reduce = halvings
        image.load()
        return np.asarray(image)


def _usable_halvings(header: _Header, request: DecodeRequest) -> int:
    """Only Pillow can skip levels, but it holds 8 bits, and fails where a side should round up."""
    if header.bits != 8 or header.palette:
        return 0
    for halvings in range(min(header.levels, request.halvings(header.width, header.height)), 0, -1):
        step = 2**halvings
        if all(-side % step <= step // 2 for side in (header.width, header.height)):
            return halvings
    return 0


def _read_header(data: memoryview) -> _Header:
    boxes = {b"jp2c": data} if data[:2] == _START else _boxes(data)
    stream = boxes.get(b"jp2c", memoryview(b""))
    # OpenJPEG may return a blurred or partial picture for a stream that stops early.
    if _END not in bytes(stream[-16:]):
        raise UnusableImageError("is truncated: its picture data has no end. Copy it again.")
    right, bottom, left, top = struct.unpack_from(">4I", stream, 8)
    check_size(right - left, bottom - top)
    described = _boxes(boxes.get(b"jp2h", memoryview(b"")))
    colour = bytes(described.get(b"colr", b""))
    return _Header(
        width=right - left,
        height=bottom - top,
        bits=(stream[42] & 0x7F) + 1,
        levels=0 if left or top else _levels(stream),
        profile=colour[3:] if colour[:1] in (b"\x02", b"\x03") else None,
        cmyk=colour[3:7] == _CMYK if colour[:1] == b"\x01" else colour[19:23] == b"CMYK",
        palette=b"pclr" in described,
        dpi=_dpi(_boxes(described.get(b"res ", memoryview(b"")))),
    )


def _dpi(boxes: dict[bytes, memoryview]) -> tuple[float, float] | None:
    """Take the resolution of capture, or else of display. Each is a fraction and a power of ten, a metre."""
    if len(box := boxes.get(b"resc") or boxes.get(b"resd") or b"") != 10:
        return None
    down, down_by, across, across_by, down_power, across_power = struct.unpack(">4H2b", box)
    if not (down_by and across_by):
        return None
    return 0.0254 * across / across_by * 10**across_power, 0.0254 * down / down_by * 10**down_power


def _boxes(data: memoryview) -> dict[bytes, memoryview]:
    """Return the first box of each name."""
    boxes: dict[bytes, memoryview] = {}
    while len(data) >= 8:
        (length, name), start = struct.unpack_from(">I4s", data), 8
        if length == 1:
            (length,), start = struct.unpack_from(">Q", data, 8), 16
        end = max(length, start) if length else len(data)
        boxes.setdefault(name, data[start:end])
        data = data[end:]
    return boxes


def _levels(stream: memoryview) -> int:
    position = len(_START)
    while True:
        marker, length = struct.unpack_from(">HH", stream, position)
        if marker == _CODING_STYLE:
            return stream[position + 9]
        if marker == _FIRST_TILE:
            return 0
        position += 2 + length
