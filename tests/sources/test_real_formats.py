import csv

import imagecodecs
import numpy as np
import pytest

from oakgall.errors import InputError
from oakgall.sources.books import read_books_table
from oakgall.sources.folders import find_books
from oakgall.sources.images import count_frames, read_grey, read_image

LOSSY = ("jpg", "jpeg", "lossy", "palette", "pdf")
LOSSY_ERROR = 3.5 / 255  # a wrong reading is off by 12 or more


def image_rows(formats, expected):
    with (formats / "expected.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["expected"] == expected]
    return [row for row in rows if row["file"].startswith("images/")]


def fractions(pixels):
    return pixels / (1 if pixels.dtype == bool else np.iinfo(pixels.dtype).max)


def tolerance(name):
    if any(word in name.lower() for word in LOSSY) and "really_png" not in name:
        return LOSSY_ERROR
    return 2**-12 if "grey12" in name else 1e-9


def test_every_image_equals_its_reference(real_data):
    formats = real_data / "formats"
    rows = image_rows(formats, "same picture as reference")
    assert len(rows) == 51
    for row in rows:
        path = formats / row["file"]
        assert count_frames(path) == int(row["pages"]), path
        for frame, name in enumerate(row["reference"].split(";")):
            reference = fractions(imagecodecs.imread(formats / name))
            pixels = read_image(path, frame)
            assert pixels.dtype == (np.uint16 if int(row["bits"].split(";")[0]) > 8 else np.uint8), path
            assert pixels.shape == reference.shape, path
            gain = 16 if "12in16" in path.name else 1
            assert np.abs(fractions(pixels) * gain - reference).mean() <= tolerance(path.name), path


@pytest.mark.parametrize("at_least", [None, 80])
def test_every_image_gives_its_reference_in_grey(real_data, at_least):
    import cv2

    formats = real_data / "formats"
    for row in image_rows(formats, "same picture as reference"):
        for frame, name in enumerate(row["reference"].split(";")):
            reference = fractions(imagecodecs.imread(formats / name))
            reference = reference @ [0.299, 0.587, 0.114] if reference.ndim == 3 else reference
            grey = read_grey(formats / row["file"], frame, at_least)
            assert (grey.width, grey.height) == (int(row["width"]), int(row["height"])), row["file"]
            assert grey.pixels.size >= (at_least**2 if at_least else grey.width * grey.height), row["file"]
            coarse = [
                cv2.resize(shares, (15, 21), interpolation=cv2.INTER_AREA)
                for shares in (fractions(grey.pixels), reference)
            ]
            # Grey skips the colour profile, so a gamma of 1.8 leaves it a little darker.
            allowed = 0.08 if "widegamut" in row["file"] else LOSSY_ERROR
            assert np.abs(coarse[0] - coarse[1]).mean() < allowed, row["file"]


def test_bad_files_are_refused_and_litter_is_skipped(real_data):
    formats = real_data / "formats"
    (book,) = find_books([formats / "images"]).books
    refused = [formats / row["file"] for row in image_rows(formats, "refused with reason")]
    skipped = [formats / row["file"] for row in image_rows(formats, "skipped silently")]
    assert set(book.files) == set((formats / "images").iterdir()) - set(skipped)
    for path, cause in zip(refused, ["is truncated", "is empty"], strict=True):
        for read in (read_image, read_grey):
            with pytest.raises(InputError, match=cause):
                read(path)


def test_a_real_catalogue_keeps_its_brackets(real_data):
    books = {book.name: book for book in read_books_table(real_data / "ornaments" / "books.csv")}
    assert len(books) == 34
    assert books["FaictzJCH_JM_1538"].printer == "[Jean Michel]"
    assert books["FaictzJCH_JM_1538"].date == "[1538/1544]"
