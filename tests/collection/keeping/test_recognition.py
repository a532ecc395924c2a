"""Pages and books are known by what they show, and numbers follow their ornaments."""

import shutil

import numpy as np
import pytest
from PIL import Image, ImageOps

import oakgall
from oakgall import Box, InputError
from oakgall.collection import Collection
from oakgall.collection.volumes import read_scales
from oakgall.specimens.printed.library import make_library

pytestmark = pytest.mark.slow
BOOK = ("cover", "a1", "a2", "a3", "a4")


@pytest.fixture
def add(collection):
    return lambda *sources, **options: oakgall.add(sources, collection=collection, jobs=1, **options)


@pytest.fixture
def book(tmp_path, shelve, add):
    add(folder := shelve(tmp_path / "scans", *BOOK))
    return folder


@pytest.fixture
def held(collection):
    return lambda: {found.id: found for found in oakgall.impressions(collection=collection)}


@pytest.fixture
def names(collection):
    return lambda: [book.name for book in oakgall.books(collection=collection)]


def test_pages_that_are_converted_and_renumbered_keep_their_numbers(book, shelve, add, held, names):
    before = held()
    (known,) = add(shelve(book, "cover", "blank", *BOOK[1:], suffix="png")).recognised
    assert (known.changed, known.added, known.withdrawn_impressions) == (5, 1, ())
    assert names() == ["scans"]
    assert held().keys() == before.keys()
    for number, now in held().items():
        assert int(now.page.label) == int(before[number].page.label) + 1
        assert now.box.overlap(before[number].box) > 0.9


def test_boxes_and_the_scale_follow_a_page_that_is_scanned_with_other_margins(
    book, shelve, sheets, add, held, collection
):
    say = oakgall.decide(collection=collection)
    drawn = say.add_box("scans", "3", Box(300, 600, 150, 150)).subjects[0].impression
    say.delete_box(1)
    say.scale("scans", dpi=100, page="3")
    before = held()
    wider = (ImageOps.expand(sheets[page], (40, 20, 0, 10), fill=235).resize((1050, 1530)) for page in BOOK)
    assert add(shelve(book, *wider)).books == ("scans",)
    assert held().keys() == before.keys()
    assert held()[drawn].box.overlap(Box(510, 930, 225, 225)) > 0.9
    with Collection(collection).open() as opened:
        assert read_scales(opened)["scans"] == pytest.approx(150, rel=0.02)
    say.undo(2)
    assert held()[1].page.label == "2"


def test_a_reused_folder_is_a_new_book_whatever_sheets_the_two_share(
    book, shelve, add, held, names, tmp_path
):
    (table := tmp_path / "books.csv").write_text("book,printer\nscans,Hand\n")
    add(metadata=table)
    before = held()
    added = add(shelve(book, "cover", "b1", "b2", "blank"))
    assert names() == ["scans", "scans (2)"]
    assert "once held scans" in added.remarks[0]
    assert before.items() <= held().items()
    assert [found.printer for found in oakgall.books(collection=tmp_path / "collection")] == ["Hand", ""]


@pytest.mark.parametrize(
    "pages", [("cover", "b1"), ("cover",), ("a2",), ("cover", "a2", "a3", "b1", "b2", "b3")]
)
def test_a_short_book_neither_swallows_nor_is_swallowed(pages, book, shelve, add, names, tmp_path):
    add(other := shelve(tmp_path / "other", *pages))
    assert names() == ["scans", "other"]
    oakgall.add([other, book], collection=tmp_path / "reversed", jobs=1)
    assert len(oakgall.books(collection=tmp_path / "reversed")) == 2


def test_books_of_one_shop_with_the_same_cuts_and_layout_are_two_books(shelve, add, names, tmp_path):
    for specimen in make_library(np.random.default_rng(1), printers=1, books_each=3, pages_each=3):
        add(shelve(tmp_path / "scans", *(Image.fromarray(page.image) for page in specimen.pages)))
    assert names() == ["scans", "scans (2)", "scans (3)"]


def test_another_page_under_an_old_name_withdraws_even_a_named_ornament(book, shelve, add, held, collection):
    gone = {number for number, found in held().items() if found.page.label == "3"}
    oakgall.decide(collection=collection).name(min(gone), "ivy")
    before = held()
    (known,) = add(shelve(book, "cover", "a1", "b2", "a3", "a4")).recognised
    assert (known.withdrawn, known.added, set(known.withdrawn_impressions)) == (1, 1, gone)
    assert gone.isdisjoint(held())
    assert oakgall.decisions(collection=collection)[0].state == "waits"
    add(shelve(book, *BOOK))
    assert held() == before


def test_an_ornament_that_is_replaced_on_its_page_does_not_pass_on_its_number(
    book, shelve, sheets, add, held, printed
):
    initial = next(found for found in held().values() if found.kind == "initial")
    pages = [sheets[page].copy() for page in BOOK]
    other = Image.fromarray(printed(40)).resize((initial.box.width, initial.box.height))
    pages[int(initial.page.label) - 1].paste(other, (initial.box.x, initial.box.y))
    before = held()
    (known,) = add(shelve(book, *pages)).recognised
    assert (known.changed, known.withdrawn_impressions) == (1, (initial.id,))
    assert before.keys() - held().keys() == {initial.id}


def test_a_coarser_copy_does_not_replace_scans_that_are_still_there(
    book, shelve, sheets, add, held, tmp_path
):
    before = held()
    added = add(shelve(tmp_path / "small", *(sheets[page].resize((500, 750)) for page in BOOK)))
    assert (added.books, held()) == (("scans",), before)


def test_nothing_is_cut_from_a_file_that_shows_another_page(book, shelve, collection, faults, tmp_path):
    say = oakgall.decide(collection=collection)
    shelve(book, *BOOK, quality=70)
    say.add_box("scans", "3", Box(300, 600, 150, 150))
    assert faults(collection) == {}
    shutil.copy(book / "4.jpg", book / "3.jpg")
    with pytest.raises(InputError, match="was read as page 3 of scans"):
        say.add_box("scans", "3", Box(300, 780, 150, 150))
    failure, *_ = oakgall.export(tmp_path / "out", collection=collection, only=["crops"], jobs=1).failures
    assert "was read as page 3" in failure.cause
    assert faults(collection) == {"scans": "wrong"}


def test_a_colleague_with_the_scans_in_another_format_can_take_the_decisions(
    book, shelve, collection, tmp_path
):
    oakgall.decide(collection=collection).name(2, "ivy")
    oakgall.describe(oakgall.Book("scans", printer="Hand"), collection=collection)
    oakgall.divide("scans", "4", "5", "tract", collection=collection)
    oakgall.export_decisions(file := tmp_path / "said.jsonl", collection=collection)
    oakgall.add(
        shelve(tmp_path / "png", *BOOK, suffix="png"), collection=(theirs := tmp_path / "theirs"), jobs=1
    )
    assert oakgall.import_decisions(file, collection=theirs).failures == ()
    assert [(found.name, found.printer) for found in oakgall.books(collection=theirs)] == [
        ("png", "Hand"),
        ("tract", ""),
    ]
    assert [block.number for block in oakgall.blocks(collection=theirs) if block.name] == [2]
