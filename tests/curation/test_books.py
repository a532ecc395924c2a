import pytest

import oakgall


@pytest.fixture
def volume(crop_book, collection):
    folder = crop_book("volume", f1=(1, 0), f2=(2, 0), f3=(1, 1), f4=(1, 2))
    oakgall.add(folder, collection=collection, crops=True, jobs=1)
    return folder


def held(collection):
    return [
        (impression.id, impression.page.book, impression.block)
        for impression in oakgall.impressions(collection=collection)
    ]


def test_works_bound_together_stay_divided_when_the_volume_moves(volume, collection):
    assert oakgall.divide("volume", "f3", "f4", "second", collection=collection) == 2
    assert oakgall.divide("volume", "#1", "#2", "first", collection=collection) == 2
    moved = volume.rename(volume.with_name("moved"))
    assert oakgall.add(moved, collection=collection, jobs=1).pages == 0
    assert held(collection) == [(1, "first", 1), (2, "first", 2), (3, "second", 1), (4, "second", 1)]
    assert {book.name for book in oakgall.books(collection=collection)} == {"first", "second"}
    assert oakgall.pages(collection=collection)[0].source.startswith(str(moved))


@pytest.mark.parametrize(
    ("first", "last", "cause"), [("f3", "f1", "comes after"), ("f1", "f9", "no pages labelled")]
)
def test_a_wrong_range_changes_nothing(volume, collection, first, last, cause):
    with pytest.raises(oakgall.UsageError, match=cause):
        oakgall.divide("volume", first, last, "part", collection=collection)
    assert [book.name for book in oakgall.books(collection=collection)] == ["volume"]


@pytest.mark.slow
def test_numbers_outlive_a_removed_book_and_are_not_used_again(volume, collection, crop_book):
    oakgall.divide("volume", "f1", "f2", "first", collection=collection)
    assert oakgall.remove("first", collection=collection).impressions == 2
    oakgall.add(crop_book("later", f1=(2, 1), f2=(1, 3)), collection=collection, crops=True, jobs=1)
    assert held(collection) == [(3, "volume", 1), (4, "volume", 1), (5, "later", 5), (6, "later", 1)]
    with pytest.raises(oakgall.UsageError, match="withdrawn"):
        oakgall.impressions(collection=collection, block=2)
    assert len(list(volume.iterdir())) == 4


@pytest.mark.slow
def test_remove_says_which_decisions_would_go_and_waits_for_leave(volume, collection, run):
    oakgall.decide(collection=collection).join(1, 2)
    refused = run("remove", "volume", "-c", collection)
    assert (refused.returncode, "1 and 2" in refused.stderr, len(held(collection))) == (2, True, 4)
    assert run("remove", "volume", "-c", collection, "--yes").returncode == 0
    assert oakgall.books(collection=collection) == []


def test_a_name_is_found_whether_its_accent_is_typed_with_its_letter_or_after_it(volume, collection):
    together, after = "abr\u00e9g\u00e9", "abre\u0301ge\u0301"
    oakgall.divide("volume", "f1", "f2", after, collection=collection)
    for name in (together, after):
        assert [page.book for page in oakgall.pages(collection=collection, book=name)] == [together] * 2
        assert oakgall.attribute(name, collection=collection).imprint.book.name == together
    assert oakgall.remove(after, collection=collection).impressions == 2
