"""Folders as libraries and their tools supply them."""

import io
import zipfile

import numpy as np
import pytest
from PIL import Image

import oakgall
from oakgall import archives
from oakgall.errors import InputError
from oakgall.sources.folders import find_books
from oakgall.sources.images import read_image
from oakgall.specimens.printed.library import make_library
from oakgall.specimens.saving import write_specimen_books


@pytest.fixture(scope="module")
def scans(tmp_path_factory):
    folder = tmp_path_factory.mktemp("specimens")
    write_specimen_books(folder, make_library(np.random.default_rng(8), 1, 2, 3)).unlink()
    return [Image.open(file).convert("L") for book in find_books([folder]).books for file in book.files]


def encoded(image, kind="JPEG"):
    image.save(file := io.BytesIO(), kind)
    return file.getvalue()


def pack(path, files, method=zipfile.ZIP_DEFLATED):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


def make(root, names, data=b""):
    for name in names.split():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)


def listed(*sources):
    return {book.name: [file.name for file in book.files] for book in find_books(sources).books}


def test_an_archive_is_read_in_place_in_natural_order(tmp_path, scans, collection):
    names = ("p/f10.jpg", "p/f2.jpg", "__MACOSX/p/._f2.jpg")
    book = pack(tmp_path / "shelf" / "Hours.CBZ", dict(zip(names, map(encoded, scans), strict=False)))
    added = oakgall.add(book.parent, collection=collection, jobs=1)
    assert (added.books, added.failures) == (("Hours",), ())
    assert [page.label for page in oakgall.pages(collection=collection)] == ["f2", "f10"]
    assert list(book.parent.iterdir()) == [book]
    assert not oakgall.export(tmp_path / "out", collection=collection, only="crops", jobs=1).failures
    assert len(list((tmp_path / "out" / "crops").iterdir())) == added.impressions > 0
    assert oakgall.check(collection=collection, jobs=1).is_sound
    zipfile.ZipFile(book).extractall(tmp_path / "unpacked")
    assert oakgall.add(tmp_path / "unpacked", collection=collection, jobs=1).books == ("Hours",)


def test_a_zip_of_folders_is_a_shelf_and_a_cbz_is_one_book(tmp_path):
    for name in ("a.zip", "b.cbz"):
        pack(tmp_path / name, {"v10/1.jpg": "", "v2/2.jpg": "", "../../v2/3.jpg": ""})
    assert listed(tmp_path) == {"v2": ["2.jpg", "3.jpg"], "v10": ["1.jpg"], "b": ["2.jpg", "3.jpg", "1.jpg"]}


def test_an_internet_archive_item_is_one_book(tmp_path):
    pack(tmp_path / "item" / "hours_jp2.zip", {"hours_jp2/hours_0001.jp2": ""})
    pack(tmp_path / "item" / "hours_raw_jp2.zip", {"raw/hours_0001.jp2": ""})
    make(tmp_path / "item", "__ia_thumb.jpg hours.pdf hours_bw.pdf hours.djvu hours.gif hours_meta.xml")
    make(tmp_path / "item", "hours_orig_jp2.tar hours_chocr.html.gz hours.epub hours_meta.sqlite", b"\0")
    found = find_books([tmp_path])
    assert (listed(tmp_path), found.failures) == ({"hours": ["hours_0001.jp2"]}, ())
    assert len(found.remarks) == 1


def test_an_archive_beside_its_own_files_adds_nothing(tmp_path):
    pack(tmp_path / "hours.zip", {"1.jpg": "a"})
    pack(tmp_path / "psalter.zip", {"1.jpg": "bb"})
    make(tmp_path, "unpacked/1.jpg", b"a")
    assert set(listed(tmp_path)) == {"unpacked", "psalter"}


def test_bad_archives_are_named(tmp_path, monkeypatch):
    whole = pack(
        tmp_path / "flipped.zip", {"1.png": encoded(Image.new("L", (9, 9)), "PNG")}, zipfile.ZIP_STORED
    )
    (tmp_path / "short.zip").write_bytes(whole.read_bytes()[:60])
    whole.write_bytes(whole.read_bytes().replace(b"IDAT", b"IDAU"))
    pack(tmp_path / "nested.zip", {"inner.zip": ""})
    pack(tmp_path / "swollen.zip", {"1.png": bytes(2000)})
    make(tmp_path, "book.rar book.tar.gz", b"\0")
    monkeypatch.setattr(archives, "MAX_ARCHIVE_BYTES", 1000)
    causes = " ".join(failure.cause for failure in find_books([tmp_path]).failures)
    for words in ("book.rar is an archive", "tar.gz is an", "inner.zip is an", "cut short", "over the limit"):
        assert words in causes
    with pytest.raises(InputError, match=r"1\.png .*the archive is damaged"):
        read_image(whole / "1.png")


def test_a_file_of_an_unknown_kind_is_named(tmp_path):
    make(tmp_path, "1.jpg 2.xyz list.xlsx", b"\0\1")
    make(tmp_path, "README", b"Scanned in 2011")
    (remark,) = find_books([tmp_path]).remarks
    assert ": 2.xyz in" in remark


@pytest.mark.parametrize(
    ("names", "books"),
    [
        (
            "b/f1.jpg b/out/f1_1L.tif b/out/f1_2R.tif b/out/cache/thumbs/f1_0a.png b/out/foreground/f1.tif",
            ["b"],
        ),
        ("b/out/f1.tif b/out/cache/thumbs/f1_0a.png", ["out"]),
        ("b/f1.jpg b/out/other.tif", ["b", "out"]),
        ("b/OCR-D-IMG/1.tif b/OCR-D-BIN/x.png b/OCR-D-IMG-CROP/y.png", ["OCR-D-IMG"]),
        ("b/MAX/1.jpg b/THUMBS/1.jpg", ["MAX"]),
        (
            "b/1.jpg b/thumbnails/1.jpg tom_thumb/1.jpg tom_thumb/supplement/1.jpg",
            ["b", "tom_thumb", "supplement"],
        ),
        ("thumbs/1.jpg", ["thumbs"]),
    ],
)
def test_what_programs_derive_makes_no_book(tmp_path, names, books):
    make(tmp_path, names)
    assert list(listed(tmp_path)) == books


def test_a_derived_folder_that_is_named_is_read(tmp_path):
    make(tmp_path, "f1.jpg out/f1.tif out/cache/thumbs/f1_0a.png")
    assert listed(tmp_path / "out") == {"out": ["f1.tif"]}


def added_files(folder, collection):
    added = oakgall.add(folder, collection=collection, jobs=1)
    assert not added.failures
    assert added.notes
    pages = oakgall.pages(collection=collection)
    return [(page.source.removeprefix(str(folder))[1:].replace("\\", "/"), page.frame) for page in pages]


def test_other_formats_and_sizes_of_a_page_add_nothing(tmp_path, scans, collection):
    (book := tmp_path / "b" / "small").mkdir(parents=True)
    scans[0].save(book.parent / "f1.png")
    scans[0].save(book.parent / "f1.jpg")
    scans[0].reduce(5).save(book.parent / "f1_thumb.jpg")
    scans[0].reduce(2).save(book / "f1.jpg")
    scans[1].save(book.parent / "f1.tif")  # another page, under the same name
    assert added_files(book.parent, collection) == [("f1.png", 0), ("f1.tif", 0)]


def test_a_folder_of_one_picture_under_many_names_loses_none(tmp_path, scans, collection):
    (book := tmp_path / "b").mkdir()
    names = ["a.jpg", "a.png", "b.tif", "c.webp", "d.pdf"]
    for name in names:
        scans[0].save(book / name)
    added = oakgall.add(book, collection=collection, jobs=1)
    assert (added.pages, added.notes) == (len(names), ())


@pytest.mark.parametrize("images", ["", "images/", "hours/"])
def test_of_a_pdf_beside_its_images_only_what_they_lack_is_read(tmp_path, scans, collection, images):
    (tmp_path / "b" / images).mkdir(parents=True)
    Image.new("L", (600, 800), 255).save(tmp_path / "b" / "hours.pdf", save_all=True, append_images=scans[:3])
    for number in (0, 1):
        scans[number].save(tmp_path / "b" / f"{images}{number}.jpg")
    expected = {(f"{images}0.jpg", 0), (f"{images}1.jpg", 0), ("hours.pdf", 3)}
    assert set(added_files(tmp_path / "b", collection)) == expected
