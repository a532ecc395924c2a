import io
import struct
import subprocess
import sys
import zlib

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image, ImageOps

from oakgall.errors import InputError
from oakgall.sources.images import count_frames, read_grey, read_image

RGB = np.random.default_rng(0).integers(0, 256, (96, 64, 3), dtype=np.uint8)
GREY = np.ascontiguousarray(RGB[..., 0])
DEEP = np.random.default_rng(1).integers(0, 65536, (96, 64, 3), dtype=np.uint16)


def by_pillow(pixels, kind, **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind, **options)
    return file.getvalue()


def as_tiff(*pages, **options):
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as writer:
        for page in pages:
            writer.write(page, metadata=None, **options)
    return file.getvalue()


LOSSLESS = {
    "png": (by_pillow(RGB, "PNG"), RGB),
    "deep png": (imagecodecs.png_encode(DEEP), DEEP),
    "webp": (by_pillow(RGB, "WEBP", lossless=True), RGB),
    "jp2": (by_pillow(RGB, "JPEG2000"), RGB),
    "deep codestream": (imagecodecs.jpeg2k_encode(DEEP, codecformat="j2k"), DEEP),
    "tiff": (as_tiff(DEEP, compression="lzw"), DEEP),
    "planar tiff": (as_tiff(np.moveaxis(RGB, 2, 0), photometric="rgb", planarconfig="separate"), RGB),
    "white is zero": (as_tiff(255 - GREY, photometric="miniswhite"), GREY),
    "bitonal": (by_pillow(GREY > 99, "TIFF", compression="group4"), (GREY > 99) * np.uint8(255)),
    "float": (as_tiff(GREY / np.float32(255)), GREY * np.uint16(257)),
    "palette": (as_tiff(GREY, colormap=np.tile(np.arange(256, dtype="u2") * 257, (3, 1))), RGB[..., [0] * 3]),
}
FILES = {name: data for name, (data, _) in LOSSLESS.items()} | {
    "jpeg": by_pillow(RGB, "JPEG"),
    "progressive jpeg": by_pillow(RGB, "JPEG", progressive=True),
    "three pages": as_tiff(GREY, GREY, GREY),
}


@pytest.fixture
def saved(tmp_path):
    def save(data):
        path = tmp_path / "fólio [1].jpg"  # whatever it holds
        path.write_bytes(data)
        return path

    return save


@pytest.mark.parametrize("name", LOSSLESS)
def test_pixels_and_depth_are_kept(saved, name):
    data, pixels = LOSSLESS[name]
    np.testing.assert_array_equal(read_image(saved(data)), pixels, strict=True)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_is_turned_as_pillow_turns_it(saved, kind, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    data = by_pillow(RGB, kind, exif=exif)
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(data)))
    np.testing.assert_array_equal(read_image(saved(data)), np.asarray(upright))
    grey = read_grey(saved(data))
    assert (grey.width, grey.height) == grey.pixels.shape[::-1] == upright.size


@pytest.mark.parametrize("encode", [imagecodecs.png_encode, imagecodecs.jpeg2k_encode, as_tiff])
def test_transparency_lies_on_white(saved, encode):
    pixels = np.zeros((40, 40, 4), np.uint16)
    pixels[:20, :, 3] = 65535
    flat = read_image(saved(encode(pixels)))
    assert flat[:20].max() == 0
    assert flat[20:].min() == 65535


@pytest.mark.parametrize("kind", ["JPEG", "JPEG2000"])
@pytest.mark.parametrize(
    ("at_least", "shape"), [(None, (96, 64)), (40, (96, 64)), (39, (48, 32)), (19, (24, 16))]
)
def test_grey_is_reduced_no_further_than_asked(saved, kind, at_least, shape):
    grey = read_grey(saved(by_pillow(RGB, kind)), at_least=at_least)
    assert (grey.pixels.shape, grey.width, grey.height) == (shape, 64, 96)


@pytest.mark.parametrize("width", range(57, 65))
def test_jpeg_2000_of_any_width_can_be_reduced(saved, width):
    grey = read_grey(saved(by_pillow(GREY[:, :width], "JPEG2000")), at_least=8)
    assert grey.width == width > grey.pixels.shape[1]


def test_twelve_bits_fill_the_grey_range_despite_a_hot_pixel(saved):
    pixels = np.tile(GREY, (4, 4)).astype(np.uint16) * 16
    pixels[0, 0] = 65535
    np.testing.assert_array_equal(read_grey(saved(as_tiff(pixels))).pixels[1:], np.tile(GREY, (4, 4))[1:])


def test_pages_are_counted_and_pyramid_levels_are_not(saved):
    path = saved(as_tiff(GREY, GREY[::2, ::2], 255 - GREY, tile=(16, 16)))
    assert count_frames(path) == 2
    np.testing.assert_array_equal(read_image(path, 1), 255 - GREY)
    np.testing.assert_array_equal(read_grey(path, at_least=30).pixels, GREY[::2, ::2])


@pytest.mark.parametrize("name", ["jpeg", "tiff"])
def test_a_page_past_the_last_is_refused(saved, name):
    with pytest.raises(InputError, match="no page 2"):
        read_image(saved(FILES[name]), 1)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("kept", [0.01, 0.3, 0.6, 0.95])
def test_a_truncated_file_is_refused(saved, name, kept):
    path = saved(FILES[name][: max(16, int(len(FILES[name]) * kept))])
    for read in (read_image, lambda path: read_grey(path, at_least=10)):
        with pytest.raises(InputError, match=r"fólio \[1\].jpg is truncated"):
            read(path)


@pytest.mark.parametrize("name", ["jpeg", "progressive jpeg", "png", "deep png", "jp2", "tiff"])
def test_a_download_that_was_given_its_length_but_not_filled_is_refused(saved, name):
    data = FILES[name]
    path = saved(data[: len(data) // 2].ljust(len(data), b"\0"))
    for read in (read_image, lambda path: read_grey(path, at_least=10)):
        with pytest.raises(InputError, match="truncated"):
            read(path)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"<!DOCTYPE html><title>Too many requests</title>", "web page"),
        (b"%PDF-1.7", "is truncated"),
        (b"\0\0\0\x18ftypavif", "AVIF"),
        (b"some notes", "is not a JPEG"),
        (as_tiff(RGB, photometric="cielab"), "CIELAB"),
        (as_tiff(np.zeros((9, 9, 6), "u1"), photometric="minisblack", planarconfig="contig"), "bands"),
        (as_tiff(GREY.astype(np.int16) - 200), "negative"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_cause_is_named(saved, data, cause):
    with pytest.raises(InputError, match=cause):
        read_image(saved(data))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.jpg cannot be opened"):
        count_frames(tmp_path / "gone.jpg")


def test_an_oversized_image_is_refused_by_its_header(saved):
    data = FILES["png"]
    header = b"IHDR" + struct.pack(">II", 50_000, 50_000) + data[24:29]
    path = saved(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])
    with pytest.raises(InputError, match="too large: 50000 x 50000"):
        read_grey(path)


@pytest.mark.parametrize("name", ["jpeg", "png", "jp2"])
def test_pillows_own_limit_does_not_apply(saved, monkeypatch, name):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    assert read_grey(saved(FILES[name]), at_least=30).width == 64


def test_a_jpeg_loads_no_other_decoder(saved):
    script = (
        "import pathlib, sys; from oakgall.sources.images import read_grey;"
        "read_grey(pathlib.Path(sys.argv[1])); sys.exit(bool({'tifffile', 'imagecodecs'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script, saved(FILES["jpeg"])]).returncode == 0
