"""Decisions go on applying. Impressions 1, 2 and 5 are from one block, and 3 and 6 from another."""

import shutil

import pytest

import oakgall
from oakgall import Book, Box, UsageError
from oakgall.collection import Collection
from oakgall.collection.volumes import read_scales


@pytest.fixture
def blocks(say, collection):
    return lambda: {
        tuple(found.id for found in block.impressions): block.name
        for block in oakgall.blocks(collection=collection)
    }


@pytest.fixture
def states(say, collection):
    return lambda: [said.state for said in oakgall.decisions(collection=collection) if said.action != "undo"]


def test_a_join_makes_two_blocks_one_whatever_was_said_before(say, blocks, states):
    say.split(2)
    say.join(2, 5)
    assert (1, 2, 5) in blocks()
    say.not_same(1, 3)
    say.join(5, 6)
    assert (1, 2, 3, 5, 6) in blocks()
    assert states() == ["overruled by 2", "stands", "overruled by 4", "stands"]
    say.undo()
    assert {(1, 2, 5), (3, 6)} <= blocks().keys()


def test_a_join_passes_to_the_impressions_that_remain(say, blocks, states, collection):
    say.join(5, 6)
    oakgall.remove("b", collection=collection, confirm=bool)
    assert (1, 2, 3) in blocks()
    say.delete_box(1)
    assert (2, 3) in blocks()
    assert states() == ["stands", "stands"]


def test_joined_blocks_keep_both_names_until_one_is_given(say, blocks, states, collection):
    say.name(1, "ivy")
    say.name(3, "vine")
    (clash,) = oakgall.contradictions(collection=collection, involving=say.join(1, 3))
    assert clash.both_hold
    assert blocks()[1, 2, 3, 5, 6] == "ivy / vine"
    say.name(1, "briony")
    assert blocks()[1, 2, 3, 5, 6] == "briony"
    assert states() == ["replaced by 4", "replaced by 4", "stands", "stands"]


def test_a_name_stays_with_its_block_through_splits(say, blocks):
    say.name(1, "ivy")
    say.name(3, "vine")
    say.split(1)
    assert (blocks()[1,], blocks()[2, 5]) == ("", "ivy")
    say.join(2, 3)
    say.split(3, 6)
    assert (blocks()[2, 5], blocks()[3, 6]) == ("ivy", "vine")


def test_a_removed_book_has_its_numbers_and_decisions_again(say, shop, states, catalogue, collection):
    say.name(4, "ivy")
    say.label("a", "f1", "A1r")
    say.add_box("a", "f3", Box(0, 0, 60, 60))
    say.delete_box(2)
    oakgall.describe(Book("a", printer="Hand"), collection=collection)
    before = (
        catalogue(collection),
        oakgall.impressions(collection=collection),
        oakgall.books(collection=collection),
    )
    oakgall.remove("a", collection=collection, confirm=bool)
    assert set(states()) == {"waits"}
    oakgall.add(shop / "a", collection=collection, crops=True, jobs=1)
    assert set(states()) == {"stands"}
    assert (
        catalogue(collection),
        oakgall.impressions(collection=collection),
        oakgall.books(collection=collection),
    ) == before


def test_a_correction_outranks_the_table_until_it_is_undone(say, collection, tmp_path):
    (table := tmp_path / "books.csv").write_text("book,printer,date\na,Hand,1540\n")
    oakgall.add([], metadata=table, collection=collection)
    oakgall.describe(Book("a", printer="Anchor", date="1540"), collection=collection, author="AB")
    table.write_text("book,printer,date\na,Hand,1541\n")
    (difference,) = oakgall.add([], metadata=table, collection=collection).differences
    assert "“Anchor”" in difference
    assert "“Hand”" in difference
    assert oakgall.books(collection=collection)[0] == Book("a", printer="Anchor", date="1541")
    say.undo()
    assert oakgall.books(collection=collection)[0] == Book("a", printer="Hand", date="1541")


def test_both_parts_of_a_division_keep_the_scale_and_it_can_be_undone(say, collection):
    say.scale("a", dpi=300)
    oakgall.divide("a", "f1", "f2", "tract", collection=collection, author="AB")
    with Collection(collection).open() as opened:
        assert read_scales(opened) == {"a": 300, "tract": 300}
    say.undo()
    assert [book.name for book in oakgall.books(collection=collection)] == ["a", "b"]


def test_no_undoing_puts_two_impressions_on_one_ornament(say, collection):
    box = oakgall.impressions(collection=collection)[3].box
    deleted = say.delete_box(4)
    drawn = say.add_box("a", "f4", box)
    with pytest.raises(UsageError, match=f"Impression {drawn.subjects[0].impression} is there"):
        say.undo(deleted.number)
    assert not oakgall.decisions(collection=collection)[0].undone


@pytest.mark.parametrize("by", ["check", "add", "serve"])
def test_a_lost_database_comes_back_with_the_same_numbers(by, say, shop, collection, crop_book):
    say.add_box("a", "f3", Box(0, 0, 60, 60))
    oakgall.add(crop_book("c", f1=(1, 3)), collection=collection, crops=True, jobs=1)
    oakgall.divide("a", "f1", "f2", "tract", collection=collection)
    oakgall.describe(Book("tract", printer="Hand"), collection=collection)
    say.join(4, 7)
    oakgall.remove("b", collection=collection, confirm=bool)
    listings = (oakgall.books, oakgall.pages, oakgall.blocks, oakgall.decisions)
    before = [listing(collection=collection) for listing in listings]
    (collection / "oakgall.sqlite").unlink()
    shutil.rmtree(collection / "cache")
    if by == "serve":
        with oakgall.serve(collection=collection, port=0):
            pass
    elif by == "add":
        assert oakgall.add(crop_book("c"), collection=collection, jobs=1).pages == 0
    else:
        assert oakgall.check(collection=collection, jobs=1).is_sound
    assert [listing(collection=collection) for listing in listings] == before
