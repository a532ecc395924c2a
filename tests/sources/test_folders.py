import os
import sys
from pathlib import Path

import pytest
from PIL import Image

from oakgall.errors import InputError
from oakgall.sources.folders import find_books, natural_key


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def listed(*sources):
    return {book.name: [file.name for file in book.files] for book in find_books(sources).books}


@pytest.mark.parametrize(
    "names",
    [
        "f1.jpg F2.jpg f2r.jpg f2v.jpg f2bis.jpg f2bisr.jpg f2_bisv.jpg f2ter.jpg f10r.jpg",
        "9_recto.tif 9_verso.jpg 010_recto.png",
        "p1.jpg p1-2.jpg p1-10.jpg p2.jpg",
        "vol2/9.jpg vol10/1.jpg",
    ],
)
def test_pages_come_in_reading_order(names):
    paths = [Path(name) for name in names.split()]
    backwards = paths[::-1]
    assert sorted(backwards, key=natural_key) == paths


def test_folders_at_any_depth_are_books_and_namesakes_are_told_apart(tmp_path):
    make(tmp_path, "lyon/1560/scans/1.jpg", "paris/1560/scans/1.jpg", "basel/f10.jpg", "basel/f2.jpg")
    assert list(listed(tmp_path).items()) == [
        ("basel", ["f2.jpg", "f10.jpg"]),
        ("lyon/1560/scans", ["1.jpg"]),
        ("paris/1560/scans", ["1.jpg"]),
    ]


def test_loose_files_join_their_folders_book_once(tmp_path, monkeypatch):
    make(tmp_path, "book/1.jpg", "book/2.jpg", "book/3.jpg")
    monkeypatch.chdir(tmp_path / "book")
    (book,) = find_books([Path("3.jpg"), Path("../book/1.jpg"), Path("1.jpg")]).books
    assert (book.name, book.files) == ("book", (Path.cwd() / "1.jpg", Path.cwd() / "3.jpg"))


def test_litter_is_skipped_and_what_may_be_a_page_is_kept(tmp_path):
    litter = ["._1.jpg", ".DS_Store", "Thumbs.db", "__MACOSX/1.jpg", "@eaDir/1.jpg/thumb.jpg", "alto/1.xml"]
    make(tmp_path / "book", "1.JPG", "2.pdf", "3.heic", "notes.txt", *litter)
    (tmp_path / "book" / "4").write_bytes(b"\xff\xd8\xff")
    assert listed(tmp_path) == {"book": ["1.JPG", "2.pdf", "3.heic", "4"]}
    assert not find_books([tmp_path]).failures


def test_a_collection_is_never_a_book(tmp_path):
    make(tmp_path, "book/1.jpg", "kept/oakgall.sqlite", "kept/cache/1.jpg")
    assert list(listed(tmp_path)) == ["book"]
    assert "is an oakgall collection" in find_books([tmp_path / "kept"]).failures[0].cause


def test_each_bad_source_is_named_and_the_rest_is_found(tmp_path, monkeypatch):
    make(tmp_path, "shelf/good/1.jpg", "shelf/locked/1.jpg", "text/notes.txt")
    iterdir = Path.iterdir

    def refuse_locked(folder):  # permissions would not stop an administrator
        if folder.name == "locked":
            raise PermissionError(13, "Permission denied")
        return iterdir(folder)

    monkeypatch.setattr(Path, "iterdir", refuse_locked)
    found = find_books([tmp_path / name for name in ("gone", "text", "text/notes.txt", "shelf")])
    assert [book.name for book in found.books] == ["good"]
    causes = ["gone cannot be opened", "holds no images", "is not an image", "Permission denied"]
    assert all(cause in failure.cause for cause, failure in zip(causes, found.failures, strict=True))


@pytest.mark.skipif(os.name == "nt", reason="links need an administrator")
def test_a_link_that_leads_back_is_followed_once_and_a_broken_one_is_kept(tmp_path):
    make(tmp_path, "book/1.jpg")
    (tmp_path / "book" / "back").symlink_to(tmp_path)
    (tmp_path / "book" / "2.jpg").symlink_to(tmp_path / "offline.jpg")
    assert listed(tmp_path) == {"book": ["1.jpg", "2.jpg"]}


def test_a_name_from_a_mac_equals_the_name_as_typed(tmp_path):
    make(tmp_path, "Gene\u0300ve/1.jpg")
    assert list(listed(tmp_path)) == ["Genève"]


def test_a_pdf_that_is_named_by_itself_is_a_book_and_not_part_of_its_folder(tmp_path):
    make(tmp_path, "downloads/Hours.pdf", "downloads/Psalter.PDF")
    found = find_books([tmp_path / "downloads" / "Hours.pdf", tmp_path / "downloads" / "Psalter.PDF"])
    assert [book.name for book in found.books] == ["Hours", "Psalter"]


@pytest.mark.parametrize(("pages", "names"), [(3, ["hours", "psalter"]), (1, ["shelf"])])
def test_a_folder_of_pdfs_is_a_shelf_unless_each_is_a_page(tmp_path, pages, names):
    (tmp_path / "shelf").mkdir()
    leaf = Image.new("L", (40, 60), 200)
    for name in ("psalter", "hours"):
        leaf.save(tmp_path / "shelf" / f"{name}.pdf", save_all=True, append_images=[leaf] * (pages - 1))
    assert [book.name for book in find_books([tmp_path / "shelf"]).books] == names


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows a name that is not Unicode")
def test_a_name_in_an_old_encoding_costs_that_file_only(tmp_path):
    for name in ("caf\udce9.png", "f1.png"):
        Image.new("L", (40, 60)).save(tmp_path / name)
    found = find_books([tmp_path])
    assert [file.name for file in found.books[0].files] == ["f1.png"]
    assert "caf?.png has a name in an old encoding" in found.failures[0].cause


def test_pdfs_are_counted_by_the_callers_workers_and_a_crash_decides_nothing(tmp_path):
    make(tmp_path, "shelf/a.pdf", "shelf/b.pdf")
    found = find_books([tmp_path], lambda files: [InputError("It crashed its decoder."), 300])
    assert [book.name for book in found.books] == ["a", "b"]
