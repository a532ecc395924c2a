"""What a new user tries first: whole pages for crops, half a name, a result in a notebook."""

import numpy as np
import pytest
from PIL import Image

import oakgall
from oakgall.specimens.printed.library import make_library


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    """A page with ornaments, and a collection that holds it."""
    folder = tmp_path_factory.mktemp("psalter")
    [book] = make_library(np.random.default_rng(1), printers=1, books_each=1, pages_each=2)
    Image.fromarray(book.pages[1].image).save(page := folder / "f1.jpg")
    oakgall.add(folder, collection=(collection := folder / "collection"), jobs=1)
    return page, collection


@pytest.mark.slow
def test_a_page_is_not_compared_as_an_ornament(shelf):
    page, collection = shelf
    with pytest.raises(oakgall.UsageError, match=r"f1\.jpg looks like a page"):
        oakgall.compare(1, page, collection=collection)


@pytest.mark.slow
def test_a_page_is_searched_by_its_ornaments(shelf):
    page, collection = shelf
    found = oakgall.rows(oakgall.search(page, collection=collection, top=1))
    assert len(found) == len(oakgall.impressions(collection=collection)) > 0
    assert {row["verdict"] for row in found} == {"same block"}


def test_a_mistyped_book_is_suggested(shelf):
    with pytest.raises(oakgall.UsageError, match="Did you mean psalter"):
        oakgall.pages(collection=shelf[1], book="Psaltr")


def test_results_print_briefly_and_give_flat_rows(shelf):
    blocks, impressions = oakgall.blocks(collection=shelf[1]), oakgall.impressions(collection=shelf[1])
    assert len(repr(blocks[0])) < 120
    row = oakgall.rows(impressions)[0]
    assert (row["x"], row["kind"]) == (impressions[0].box.x, impressions[0].kind)
    assert {type(value) for value in row.values()} == {int, str, type(None)}  # no scale, so no millimetres
    assert oakgall.rows([]) == []
    assert oakgall.rows(blocks[0]) == oakgall.rows(blocks)[:1]
    with pytest.raises(oakgall.UsageError, match="no rows for str"):
        oakgall.rows("psalter")


def test_a_small_cutting_is_one_ornament_even_if_nobody_says_so(printed, tmp_path):
    Image.fromarray(initial := printed(2, size=90)).save(tmp_path / "initial.png")
    Image.new("L", (90, 90), 230).save(tmp_path / "blank.png")
    oakgall.add(tmp_path, collection=(collection := tmp_path / "collection"), jobs=1)
    [found] = oakgall.impressions(collection=collection)
    assert found.box == oakgall.Box(0, 0, *initial.shape[::-1])
