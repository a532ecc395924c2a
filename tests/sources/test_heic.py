import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image

from oakgall.errors import InputError
from oakgall.sources.images import read_grey, read_image

PAGE = np.full((160, 96, 3), (230, 220, 190), np.uint8)
PAGE[:48, :32] = (150, 30, 30)


@pytest.mark.parametrize(("orientation", "turns"), [(1, 0), (3, 2), (6, 1), (8, 3)])
def test_a_photograph_is_turned_once(tmp_path, orientation, turns):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    stored = np.rot90(PAGE, turns)
    file = pillow_heif.from_bytes("RGB", stored.shape[1::-1], stored.tobytes())
    file.save(path := tmp_path / "IMG_1.jpg", quality=90, exif=exif.tobytes())
    assert np.abs(read_image(path) - PAGE.astype(int)).mean() < 3
    assert (read_grey(path).width, read_grey(path).height) == (96, 160)


def test_ten_bits_fill_sixteen_and_truncation_is_named(tmp_path):
    deep = PAGE.astype(np.uint16) * 257
    pillow_heif.from_bytes("RGB;16", (96, 160), deep.tobytes()).save(path := tmp_path / "a.heic", quality=90)
    assert np.abs(read_image(path) - deep.astype(int)).mean() < 3 * 257
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(InputError, match="truncated"):
        read_image(path)
