from collections import defaultdict
from itertools import combinations

import cv2
import numpy as np
import pytest

from oakgall.errors import UsageError
from oakgall.geometry import Box
from oakgall.specimens.latin import roman_numeral
from oakgall.specimens.printed.cutting import cut_block
from oakgall.specimens.printed.designs import draw_design
from oakgall.specimens.printed.forme import Forme, StockBlock
from oakgall.specimens.printed.library import make_library
from oakgall.specimens.printed.press import Presswork
from oakgall.specimens.printed.typesetting import Face, Fount, stamp
from oakgall.vision.detection import Kind


@pytest.fixture(scope="module")
def library():
    return make_library(np.random.default_rng(0), printers=2, books_each=2, pages_each=5)


def ornaments(specimen):
    return [ornament for page in specimen.pages for ornament in page.ornaments]


@pytest.mark.slow
def test_books_are_catalogued_and_show_every_kind(library):
    assert len({specimen.book.name for specimen in library}) == 4
    assert len({specimen.book.printer for specimen in library}) == 2
    for specimen in library:
        assert [page.label for page in specimen.pages] == ["p001", "p002", "p003", "p004", "p005"]
        assert {page.image.shape for page in specimen.pages} == {(1500, 1000, 3)}
        assert {ornament.kind for ornament in ornaments(specimen)} == set(Kind)


@pytest.mark.slow
def test_blocks_recur_within_a_shop_and_only_a_copy_at_its_rival(library):
    first, second, rival, _ = ([ornament.block for ornament in ornaments(book)] for book in library)
    assert len(set(first)) < len(first)
    assert set(first) == set(second)
    assert not set(first) & set(rival)
    cuttings = defaultdict(set)
    for ornament in ornaments(library[0]) + ornaments(library[2]):
        cuttings[ornament.design].add(ornament.block)
    assert [len(blocks) for blocks in cuttings.values() if len(blocks) > 1] == [2]


def test_a_later_book_has_more_damage(library):
    earlier, later = library[:2]
    assert int(earlier.book.date) < int(later.book.date)
    assert [max(ornament.damage for ornament in ornaments(book)) for book in (earlier, later)] == [0, 1]


def test_ornaments_lie_on_the_page_clear_of_each_other_and_of_the_text(library):
    for page in (page for specimen in library for page in specimen.pages):
        boxes = [ornament.box for ornament in page.ornaments]
        assert not any(first.overlap(second) for first, second in combinations(boxes, 2))
        for box in boxes:
            assert box.intersection(Box(20, 20, 960, 1460)) == box
            ink = page.image[box.grown(4, 4).slices][..., 1] < 130
            assert ink.sum() == ink[2:-2, 2:-2].sum() > 0


@pytest.mark.parametrize("kind", Kind)
def test_a_box_is_tight_on_a_skewed_and_stretched_page(kind):
    rng = np.random.default_rng(1)
    forme, back = (Forme(Fount(Face.ROMAN, 30), recto, rng) for recto in (True, False))
    forme.centre(StockBlock(cut_block(draw_design(kind, rng), rng), 200))
    page = forme.print("1", back, Presswork(skew=2, stretch=0.02))
    ink = Box(*cv2.boundingRect((page.image[..., 1] < 180).astype(np.uint8)))
    box = page.ornaments[0].box
    assert (box.x, box.y, box.right, box.bottom) == pytest.approx(
        (ink.x, ink.y, ink.right, ink.bottom), abs=2
    )


@pytest.mark.slow
def test_a_seed_gives_the_same_page_again():
    first, second = (make_library(np.random.default_rng(5), 1, 1, 1)[0].pages[0] for _ in range(2))
    assert first.ornaments == second.ornaments
    assert np.array_equal(first.image, second.image)


def test_an_empty_library_is_refused():
    with pytest.raises(UsageError, match="at least one"):
        make_library(np.random.default_rng(0), pages_each=0)


@pytest.mark.parametrize(("x", "y", "printed"), [(1, 1, 9), (-1, -2, 2), (4, 3, 2), (-9, 0, 0), (0, 9, 0)])
def test_type_beyond_the_forme_is_lost(x, y, printed):
    forme = np.zeros((5, 5), np.uint8)
    stamp(forme, np.ones((3, 3), np.uint8), x, y)
    assert forme.sum() == printed


def test_dates_are_written_as_printers_wrote_them():
    assert roman_numeral(1544) == "MDXLIIII"
