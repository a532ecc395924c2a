import cv2
import pytest

import oakgall
from oakgall.collection import Collection
from oakgall.errors import UsageError

pytestmark = pytest.mark.slow


def same_edition(collection):
    return {(link.a.name, link.b.name) for link in oakgall.links(collection=collection) if link.same_edition}


def test_one_setting_is_told_from_the_same_words_set_again(twins_shelf, tmp_path):
    assert len(oakgall.links(collection=twins_shelf)) == 3
    found = oakgall.editions(collection=twins_shelf)
    (twins,) = found.twins
    assert (twins.a.name, twins.b.name, len(twins.pages)) == ("first", "reissue", 1)
    assert twins.differences == ("printer",)
    assert "“Ann” and “Bob”" in found.remarks()[0]
    assert oakgall.editions("reset", collection=twins_shelf).twins == ()
    oakgall.editions("reissue", "first", collection=twins_shelf, figure=tmp_path / "pages.png")
    assert cv2.imread(str(tmp_path / "pages.png")).std() > 10
    with pytest.raises(UsageError, match="No page of reset"):
        oakgall.editions("reset", "first", collection=twins_shelf, figure=tmp_path / "none.png")


def test_twins_count_once_until_a_person_overrules_it(twins_shelf):
    def witnesses():
        found = oakgall.attribute("reset", collection=twins_shelf).candidates
        return sum(len(shared.witnesses) for candidate in found for shared in candidate.blocks)

    assert (same_edition(twins_shelf), witnesses()) == ({("first", "reissue")}, 1)
    decide = oakgall.decide(collection=twins_shelf)
    decide.two_editions("reissue", "first")
    assert (same_edition(twins_shelf), witnesses()) == (set(), 2)
    assert oakgall.editions(collection=twins_shelf).twins[0].overruled
    decide.undo()
    assert same_edition(twins_shelf) == {("first", "reissue")}


def test_check_finds_the_settings_of_a_collection_that_kept_no_pictures_of_pages(twins_shelf):
    with Collection(twins_shelf).open() as opened, opened.transaction():
        opened.execute("DELETE FROM page_pictures")
    assert oakgall.editions(collection=twins_shelf).twins == ()
    oakgall.check(collection=twins_shelf, jobs=1)
    assert len(oakgall.editions(collection=twins_shelf).twins) == 1


def test_a_removed_book_is_nobodys_twin(twins_shelf):
    oakgall.remove("first", collection=twins_shelf)
    assert oakgall.editions(collection=twins_shelf).twins == ()
    assert [book.name for book in oakgall.books(collection=twins_shelf)] == ["reissue", "reset"]


def test_books_are_attributed_each_by_itself_or_as_one(twins_shelf):
    each = oakgall.attribute_each(["reset", "first"], collection=twins_shelf)
    assert [found.imprint.book.name for found in each.books] == ["reset", "first"]
    assert {row["book"] for row in each.table().as_dicts()} == {"reset", "first"}
    assert oakgall.attribute_each(collection=twins_shelf).books == ()
    assert oakgall.attribute(["reset", "first"], collection=twins_shelf).candidates == ()
