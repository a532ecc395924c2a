"""Profiles, pixels that are not square, and telling a damaged file from a rare one."""

import io
import struct
import zlib

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image

from oakgall.collection.scans import read_page
from oakgall.errors import InputError
from oakgall.sources.books import Page
from oakgall.sources.images import count_frames, read_grey, read_image

NOISE = np.random.default_rng(0).integers(0, 255, (600, 400), np.uint8)
PRIMARIES = {"whitepoint": (0.3127, 0.329, 1), "primaries": (0.64, 0.33, 1, 0.3, 0.6, 1, 0.15, 0.06, 1)}
LINEAR = bytes(imagecodecs.cms_profile("rgb", gamma=1.0, **PRIMARIES))


def box(name, content):
    return struct.pack(">I4s", 8 + len(content), name) + content


def jp2(pixels, profile=None, more=b""):
    data = bytes(imagecodecs.jpeg2k_encode(pixels, level=0, codecformat="jp2"))
    start, colour, stream = (data.index(name) - 4 for name in (b"jp2h", b"colr", b"jp2c"))
    described = box(b"colr", b"\2\0\0" + profile) if profile else data[colour:stream]
    return data[:start] + box(b"jp2h", data[start + 8 : colour] + described + more) + data[stream:]


def save(path, pixels, profile):
    if path.suffix == ".jp2":
        path.write_bytes(jp2(pixels, profile))
    elif path.suffix == ".tif":
        tifffile.imwrite(path, pixels, iccprofile=profile)
    elif pixels.dtype == np.uint16:
        chunk, data = b"iCCP" + b"p\0\0" + zlib.compress(profile), imagecodecs.png_encode(pixels)
        framed = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        path.write_bytes(data[:33] + framed + data[33:])
    else:
        Image.fromarray(pixels).save(path, icc_profile=profile)
    return path


@pytest.mark.parametrize("kind", ["8.jpg", "8.png", "8.webp", "8.tif", "8.jp2", "16.png", "16.tif", "16.jp2"])
def test_a_profile_is_applied_once_and_a_broken_one_costs_only_itself(tmp_path, kind):
    top, depth = (255, np.uint8) if kind[0] == "8" else (65535, np.uint16)
    pixels = np.full((64, 64, 3), top // 5, depth)
    assert read_image(save(tmp_path / kind, pixels, LINEAR)) / top == pytest.approx(0.4845, abs=0.01)
    assert read_image(tmp_path / kind, as_stored=True) / top == pytest.approx(0.2, abs=0.01)
    assert read_image(save(tmp_path / kind, pixels, LINEAR[:200])) / top == pytest.approx(0.2, abs=0.01)


@pytest.mark.parametrize("kind", ["png", "tif", "jp2"])
def test_deep_grey_with_a_profile_is_read_as_stored(tmp_path, kind):
    pixels, profile = NOISE.astype(np.uint16) * 257, bytes(imagecodecs.cms_profile("gray", gamma=2.2))
    assert np.array_equal(read_image(save(tmp_path / f"f.{kind}", pixels, profile)), pixels)


@pytest.mark.parametrize("kind", ["jpg", "png", "tif", "jp2"])
def test_pixels_are_made_square(tmp_path, kind):
    path = tmp_path / f"f.{kind}"
    if kind == "jp2":
        path.write_bytes(jp2(NOISE, more=box(b"res ", box(b"resc", struct.pack(">4H2b", 4, 1, 8, 1, 3, 3)))))
    else:
        Image.fromarray(NOISE).save(path, dpi=(200, 100))
    reduced = read_grey(path, at_least=100)
    assert read_image(path).shape == (reduced.height, reduced.width) == (1200, 400)
    assert reduced.pixels.shape[0] == 3 * reduced.pixels.shape[1]
    assert read_page(Page("added by 0.1.0", "1", str(path), 0, 400, 600)).shape == (600, 400)


def test_an_absurd_resolution_is_ignored(tmp_path):
    Image.fromarray(NOISE).save(tmp_path / "f.tif", dpi=(300, 1))
    assert read_image(tmp_path / "f.tif").shape == NOISE.shape


def jpeg(**options):
    Image.fromarray(NOISE).save(file := io.BytesIO(), "JPEG", **options)
    return file.getvalue()


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
@pytest.mark.parametrize("patch", [bytes(8192), b""], ids=["zeros", "lost"])
def test_a_jpeg_that_is_damaged_in_the_middle_is_named(tmp_path, options, patch):
    data = jpeg(**options)
    (tmp_path / "f.jpg").write_bytes(data[:30_000] + patch + data[38_192:])
    with pytest.raises(InputError, match="damaged in the middle"):
        read_grey(tmp_path / "f.jpg", at_least=100)


def test_a_jpeg_that_is_only_padded_is_read(tmp_path):
    for data in (jpeg()[:-2] + bytes(900) + b"\xff\xd9", jpeg().replace(b"\xff\xdb", b"abc\xff\xdb", 1)):
        (tmp_path / "f.jpg").write_bytes(data)
        assert np.array_equal(read_image(tmp_path / "f.jpg"), Image.open(io.BytesIO(jpeg())))


def test_sound_files_of_rare_kinds_are_not_called_damaged(tmp_path):
    (tmp_path / "a.jpg").write_bytes(imagecodecs.jpeg8_encode(NOISE.astype(np.uint16), bitspersample=12))
    (tmp_path / "b.jpg").write_bytes(imagecodecs.jpegls_encode(NOISE // 64))
    Image.fromarray(NOISE).save(tmp_path / "c.tga")
    tifffile.imwrite(tmp_path / "d.tif", NOISE)
    with tifffile.TiffFile(tmp_path / "d.tif", mode="r+") as file:
        file.pages.first.tags["Compression"].overwrite(tifffile.COMPRESSION.JBIG)
    for path in list(tmp_path.iterdir()):
        with pytest.raises(InputError, match=r"oakgall (does not|cannot) read") as refusal:
            read_image(path)
        assert "damaged" not in str(refusal.value).removeprefix(str(path))


def test_a_tiffs_thumbnail_is_no_page_whether_first_or_second(tmp_path):
    with tifffile.TiffWriter(tmp_path / "exif.tif") as file:
        file.write(NOISE, metadata=None)
        file.write(NOISE[::5, ::5], metadata=None)
    with tifffile.TiffWriter(tmp_path / "ep.tif") as file:
        file.write(NOISE[::5, ::5], subfiletype=1, subifds=1, metadata=None)
        file.write(NOISE, metadata=None)
    for path in tmp_path.iterdir():
        assert count_frames(path) == 1
        assert np.array_equal(read_image(path), NOISE)
