import string

import cv2
import numpy as np
import pytest

import oakgall
from oakgall.collection import Collection
from oakgall.errors import UsageError
from oakgall.reports.tables import save_csv
from oakgall.vision.detection import Kind

pytestmark = pytest.mark.slow


def title_page(picture, compositor, copy):
    """The same words and picture. Each compositor spaces the lines in his own way."""
    words, spaces, press = (np.random.default_rng(seed) for seed in (0, [1, compositor], [2, copy]))
    page = np.full((1000, 640), 232, np.uint8)
    for y in (*range(90, 400, 34), *range(790, 930, 34)):
        x = 60 + int(spaces.integers(14))
        for _ in range(5):
            for letter in words.choice(list(string.ascii_lowercase), words.integers(4, 7)):
                cv2.putText(page, letter, (x, y), cv2.FONT_HERSHEY_COMPLEX, 0.75, 30, 1, cv2.LINE_AA)
                x += 13 + int(spaces.integers(6))
            x += int(spaces.integers(10, 24))
    page[440:740, 140:500] = cv2.resize(picture, (360, 300), interpolation=cv2.INTER_AREA)
    scan = cv2.getRotationMatrix2D(
        tuple(press.uniform(100, 500, 2)), press.uniform(-1, 1), press.uniform(0.95, 1)
    )
    page = cv2.warpAffine(page, scan, (640, 1000), borderValue=232)
    light = cv2.resize(press.uniform(0.6, 1, (14, 9)), (640, 1000), interpolation=cv2.INTER_CUBIC)
    return (page * light + press.normal(0, 3, page.shape)).clip(0, 255).astype(np.uint8)


@pytest.fixture
def shelf(tmp_path, printed, collection):
    """`first` and `reissue` are from one setting, and `reset` from another. All have one picture."""
    for copy, (book, compositor) in enumerate({"first": 0, "reset": 1, "reissue": 0}.items()):
        (tmp_path / "books" / book).mkdir(parents=True)
        page = title_page(printed(2, copy, 330, kind=Kind.ILLUSTRATION), compositor, copy)
        cv2.imwrite(str(tmp_path / "books" / book / "title.jpg"), page)
    rows = [("first", "Ann", "1801"), ("reset", "Ann", "1801"), ("reissue", "Bob", "1801")]
    save_csv(("book", "printer", "date"), rows, tmp_path / "books.csv")
    oakgall.add(tmp_path / "books", collection=collection, metadata=tmp_path / "books.csv", jobs=1)
    return collection


def same_edition(collection):
    return {(link.a.name, link.b.name) for link in oakgall.links(collection=collection) if link.same_edition}


def test_one_setting_is_told_from_the_same_words_set_again(shelf, tmp_path):
    assert len(oakgall.links(collection=shelf)) == 3
    found = oakgall.editions(collection=shelf)
    (twins,) = found.twins
    assert (twins.a.name, twins.b.name, len(twins.pages)) == ("first", "reissue", 1)
    assert twins.differences == ("printer",)
    assert "“Ann” and “Bob”" in found.remarks()[0]
    assert oakgall.editions("reset", collection=shelf).twins == ()
    oakgall.editions("reissue", "first", collection=shelf, figure=tmp_path / "pages.png")
    assert cv2.imread(str(tmp_path / "pages.png")).std() > 10
    with pytest.raises(UsageError, match="No page of reset"):
        oakgall.editions("reset", "first", collection=shelf, figure=tmp_path / "none.png")


def test_twins_count_once_until_a_person_overrules_it(shelf):
    def witnesses():
        found = oakgall.attribute("reset", collection=shelf).candidates
        return sum(len(shared.witnesses) for candidate in found for shared in candidate.blocks)

    assert (same_edition(shelf), witnesses()) == ({("first", "reissue")}, 1)
    decide = oakgall.decide(collection=shelf)
    decide.two_editions("reissue", "first")
    assert (same_edition(shelf), witnesses()) == (set(), 2)
    assert oakgall.editions(collection=shelf).twins[0].overruled
    decide.undo()
    assert same_edition(shelf) == {("first", "reissue")}


def test_check_finds_the_settings_of_a_collection_that_kept_no_pictures_of_pages(shelf):
    with Collection(shelf).open() as opened, opened.transaction():
        opened.execute("DELETE FROM page_pictures")
    assert oakgall.editions(collection=shelf).twins == ()
    oakgall.check(collection=shelf, jobs=1)
    assert len(oakgall.editions(collection=shelf).twins) == 1


def test_a_removed_book_is_nobodys_twin(shelf):
    oakgall.remove("first", collection=shelf)
    assert oakgall.editions(collection=shelf).twins == ()
    assert [book.name for book in oakgall.books(collection=shelf)] == ["reissue", "reset"]


def test_books_are_attributed_each_by_itself_or_as_one(shelf):
    each = oakgall.attribute_each(["reset", "first"], collection=shelf)
    assert [found.imprint.book.name for found in each.books] == ["reset", "first"]
    assert {row["book"] for row in each.table().as_dicts()} == {"reset", "first"}
    assert oakgall.attribute_each(collection=shelf).books == ()
    assert oakgall.attribute(["reset", "first"], collection=shelf).candidates == ()
