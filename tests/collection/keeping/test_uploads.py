import json
import shutil

import pytest

import oakgall
from oakgall.collection import Collection
from oakgall.collection.uploads import batch_folder, receiving, start_batch


@pytest.fixture
def dropped(shop, collection):
    """The folder of a book that was dropped on the workbench, and added."""
    batch = start_batch(collection)
    for scan in (shop / "b").iterdir():
        with receiving(collection, batch, f"abr\u00e9g\u00e9/{scan.name}", 0) as (_, file):
            file.write(scan.read_bytes())
    (book,) = batch_folder(collection, batch).iterdir()
    oakgall.add(book, collection=collection, crops=True, jobs=1)
    return book


def keep_capture(collection, scan):
    with Collection(collection).open() as opened:
        capture = json.dumps({"bands": [{"source": str(scan)}]})
        opened.execute(
            "INSERT INTO kept_captures (name, capture, outline, jpeg) VALUES ('', ?, '{}', x'')", (capture,)
        )


@pytest.mark.slow
def test_dropped_books_and_captures_move_with_the_collection(dropped, collection, faults):
    keep_capture(collection, dropped / "f1.png")
    moved = collection.rename(collection.with_name("moved"))
    book = moved / dropped.relative_to(collection)
    assert faults(moved) == {}
    assert oakgall.pages(collection=moved)[0].source == str(book / "f1.png")
    with Collection(moved).open() as opened:
        (capture,) = opened.execute("SELECT capture FROM kept_captures").fetchone()
    assert json.loads(capture) == {"bands": [{"source": str(book / "f1.png")}]}


def test_they_are_found_in_a_collection_that_comes_from_windows(dropped, collection, faults):
    with Collection(collection).open() as opened:
        opened.execute(r"UPDATE uploads_folder SET prefix = 'D:\shop\uploads\'")
        source = rf"D:\shop\uploads\1\{dropped.name}\%s.png"
        opened.execute("UPDATE pages SET source = printf(?, label)", (source,))
    assert faults(collection) == {}


def test_removing_a_book_deletes_the_copies_that_nothing_else_reads(dropped, shop, collection):
    keep_capture(collection, dropped / "f1.png")
    oakgall.divide(dropped.name, "f3", "f3", "tract", collection=collection)
    oakgall.remove(dropped.name, collection=collection)
    assert sorted(file.name for file in dropped.iterdir()) == ["f1.png", "f3.png"]


def test_removing_leaves_no_empty_folder_and_touches_no_file_that_was_not_dropped(dropped, shop, collection):
    own = shutil.copytree(shop / "a", collection / "uploads" / "own")
    oakgall.add(own, collection=collection, crops=True, jobs=1)
    for name in (dropped.name, "own"):
        oakgall.remove(name, collection=collection)
    assert (list(own.parent.iterdir()), len(list(own.iterdir()))) == ([own], 4)
