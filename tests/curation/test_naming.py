"""Renaming a book, and adding pages to one by its name."""

import shutil

import pytest

import oakgall


@pytest.fixture
def hours(collection, crop_book):
    folder = crop_book("hours", p1=(1, 0), p3=(3, 0))
    oakgall.add([folder, crop_book("psalter", a=(4, 0))], collection=collection, crops=True, jobs=1)
    return folder


def names(collection):
    return [book.name for book in oakgall.books(collection=collection)]


def test_a_name_outlasts_adding_and_removing_and_reaches_a_colleague(collection, hours, tmp_path):
    theirs = shutil.copytree(collection, tmp_path / "theirs")
    oakgall.rename("hours", "Heures", collection=collection)
    oakgall.rename("Heures", "Horae", collection=collection)
    oakgall.remove("Horae", collection=collection)
    assert oakgall.add(hours, collection=collection, crops=True, jobs=1).books == ("Horae",)
    assert [said.state for said in oakgall.decisions(collection=collection)] == ["replaced by 2", "stands"]
    oakgall.export_decisions(tmp_path / "said.jsonl", collection=collection)
    oakgall.import_decisions(tmp_path / "said.jsonl", collection=theirs)
    assert names(theirs) == ["Horae", "psalter"]
    for number in (1, 2):
        oakgall.decide(collection=collection).undo(number)
    assert names(collection) == ["hours", "psalter"]


@pytest.mark.parametrize(("name", "cause"), [("psalter", "already a book"), (" ", "empty")])
def test_a_name_that_cannot_be_had_is_refused(collection, hours, name, cause):
    with pytest.raises(oakgall.UsageError, match=cause):
        oakgall.rename("hours", name, collection=collection)


def test_pages_join_the_book_that_is_named_and_stay_when_its_folder_is_added_again(
    collection, hours, crop_book
):
    further = crop_book("further", p2=(2, 0))
    shutil.copy(hours / "p3.png", further)
    oakgall.add(further, into="hours", collection=collection, crops=True, jobs=1)
    oakgall.add(hours, collection=collection, crops=True, jobs=1)
    found = oakgall.impressions(collection=collection, book="hours")
    assert sorted((own.page.label, own.id) for own in found) == [("p1", 1), ("p2", 4), ("p3", 2)]
    assert names(collection) == ["hours", "psalter"]
    with pytest.raises(oakgall.UsageError, match="no book called huors"):
        oakgall.add(further, into="huors", collection=collection)
