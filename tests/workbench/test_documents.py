"""What is downloaded, and what it is called."""

import csv
import io
import re
import shutil
import zipfile

import cv2
import numpy as np
import pypdf
import pypdfium2
from PIL import Image
from playwright.sync_api import expect

import oakgall


def saved_by(page, click, name):
    with page.expect_download() as saved:
        click(page, name)
    return saved.value


def test_a_comparisons_figure_has_the_fine_lines_of_the_scans(visit, click, collection, printed, tmp_path):
    (tmp_path / "Hours").mkdir()
    lines = 12 * np.cos(np.arange(1000) * np.pi / 2)  # four pixels apart, which no working picture can hold
    for pull in (0, 1):
        scan = cv2.resize(printed(1, pull), (1000, 1000), interpolation=cv2.INTER_CUBIC) * 0.8 + 25 + lines
        Image.fromarray(scan.astype(np.uint8)).save(tmp_path / "Hours" / f"{pull}.png")
    oakgall.add(tmp_path / "Hours", collection=collection, crops=True, jobs=1)
    page = visit(collection)
    click(page, "Blocks", re.compile("Block 1"), "Search for its like", "Compare with no. 2")
    saved = saved_by(page, click, "PDF")
    assert saved.suggested_filename == "no. 1, Hours, 0 and no. 2, Hours, 1 comparison.pdf"
    picture = np.asarray(pypdf.PdfReader(saved.path()).pages[0].images[0].image.convert("L"), float)
    waves = np.abs(np.fft.rfft(picture.mean(axis=0))) / picture.shape[1]
    assert waves[248:253].max() > 3


def test_a_wear_figure_is_a4_pages(visit, click, demo):
    collection = demo / "collection"
    books = oakgall.books(collection=collection)
    book = next(book.name for book in books if not book.printer)
    page = visit(collection)
    click(page, next(one.title or one.name for one in books if one.name == book), "When, by wear?")
    saved = saved_by(page, click, "Figure as PDF")
    assert saved.suggested_filename == f"{book} wear.pdf"
    sizes = [
        tuple(round(side / 72 * 25.4) for side in sheet.get_size())
        for sheet in pypdfium2.PdfDocument(saved.path())
    ]
    assert len(sizes) > 1
    assert set(sizes) == {(210, 297)}


def test_crops_that_cannot_be_cut_are_counted_and_listed(visit, click, collection, crop_book):
    gone = crop_book("gone", **{f"p{number}": (number, 0) for number in range(10)})
    oakgall.add([gone, crop_book("here", a=(11, 0))], collection=collection, crops=True, jobs=1)
    shutil.rmtree(gone)
    page = visit(collection)
    click(page, "Answers")
    archive = zipfile.ZipFile(saved_by(page, click, "Crops").path())
    expect(page.locator("#notice")).to_contain_text("10 crops of 10 pages could not be cut")
    rows = csv.DictReader(io.StringIO(archive.read("crops/missing.csv").decode("utf-8-sig")))
    assert [int(row["impression"]) for row in rows] == list(range(1, 11))
    assert "crops/11.png" in archive.namelist()
