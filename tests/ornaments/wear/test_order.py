"""What follows from marks, worked out on paper: X is damaged, . is whole and ? cannot be read."""

from dataclasses import replace

import pytest

from oakgall.collection.blocks import Block
from oakgall.collection.impressions import Impression
from oakgall.geometry import Box
from oakgall.ornaments.wear.order import bound_book, editions_of, find_obstacle, order_editions, study_block
from oakgall.sources.books import Book, Page
from oakgall.sources.imprints import read_years
from oakgall.vision.damage.marks import Mark, Shape
from oakgall.vision.detection import Kind


def catalogue(dates="", one_edition=""):
    given = dict(zip("abcdefgh", dates.split(), strict=False))
    books = [Book(n, date=given.get(n, ""), edition="one" if n in one_edition else "") for n in "abcdefgh"]
    return editions_of(books, {book.name: read_years(book.date) for book in books})


def study(books, *rows, editions=None, number=1, shape=Shape.BREAK, in_one_place=False, **looks):
    """Each letter of `books` is an impression in that book, and each row is a mark."""
    impressions = tuple(
        Impression(
            at,
            Page(book, f"{number}-{at}", "", 0, 1000, 4000),
            Box(100, 0 if in_one_place else 300 * at + 100 * number, 90, 90),
            Kind.INITIAL,
            number,
        )
        for at, book in enumerate(books)
    )
    marks = [
        Mark(n, shape, Box(0, 0, 5, 5), *(where(row, sign) for sign in "X."), **({"stark": True} | looks))
        for n, row in enumerate(rows, 1)
    ]
    block = Block(number, Kind.INITIAL, impressions)
    return study_block(block, marks, dict.fromkeys(range(len(books))), editions or catalogue())


def where(row, sign):
    return frozenset(at for at, seen in enumerate(row) if seen == sign)


def order(ours, *others):
    return {
        ordering.earlier.name + ordering.later.name for ordering in order_editions(ours, others).orderings()
    }


def test_ties_stay_ties():
    assert order(study("abcd", "..XX")) == {"ac", "ad", "bc", "bd"}


def test_an_impression_that_cannot_be_read_is_not_placed():
    assert order(study("abcde", "..XX?")) == {"ac", "ad", "bc", "bd"}


def test_order_carries_through_a_third_state():
    assert {"ac", "ce", "ae"} <= order(study("abcdef", "..XX??", "??..XX"))


def test_a_mark_seen_once_orders_nothing():
    found = order_editions(study("abc", "..X"), [])
    assert not found.steps
    assert [str(mark) for mark in found.unconfirmed] == ["break 1"]


def test_wood_seen_once_counts_only_if_the_mark_is_stark():
    assert order(study("abc", ".XX", stark=False)) == set()
    assert order(study("abc", ".XX")) == {"ab", "ac"}


def test_a_faint_mark_is_only_suspected():
    found = order_editions(study("abcd", "..XX", faint=True), [])
    assert (found.steps, len(found.unconfirmed)) == ((), 1)


def test_a_persons_mark_needs_no_second_witness_and_outranks_what_was_read():
    read = study("abcd", "XX..", "...X")
    theirs = replace(read.marks[1], decision=1)
    decided = study_block(read.block, [read.marks[0], theirs], read.laid, catalogue())
    assert order(decided, study("abcd", "XX..", number=2)) == {"ad", "bd", "cd"}
    assert not decided.repairs


def test_copies_of_an_edition_are_one_witness():
    assert order(study("abcd", "..XX", editions=catalogue(one_edition="cd"))) == set()


def test_two_formes_of_a_book_are_two_witnesses_unless_one_worm_went_through_both():
    assert order(study("aabb", "..XX")) == {"ab"}
    assert order(study("aabb", "..XX", in_one_place=True)) == set()


def test_what_comes_and_goes_within_two_editions_is_ink():
    assert order(study("abccddef", "..X.X.XX")) == set()


def test_single_marks_on_two_blocks_agree():
    (ordering,) = order_editions(study("ab", ".X"), [study("ab", ".X", number=2)]).orderings()
    assert (ordering.earlier.name, ordering.later.name, ordering.agreeing) == ("a", "b", (2,))


@pytest.mark.parametrize("looks", [{"shape": Shape.HOLE}, {"creaselike": True}, {"stark": False}])
def test_a_wormy_creased_or_ill_printed_copy_does_not_agree_with_itself(looks):
    assert order(study("ab", ".X", **looks), study("ab", ".X", number=2, **looks)) == set()


def test_a_third_block_can_upset_an_agreement():
    assert order(study("ab", ".X"), study("ab", ".X", number=2), study("ab", "X.", number=3)) == set()


def test_two_casts_are_reported_and_ordered_only_where_damage_ties_them():
    casts = study("abcdefgh", "XXXX....", "..XX....", "....XX..")
    assert order(casts) == {"ac", "ad", "bc", "bd"}
    assert {repair.mark.number for repair in casts.repairs} == {1, 2, 3}


def test_dates_show_a_repair():
    mended = study("abcdef", "..XX..", editions=catalogue("1530 1531 1532 1533 1540 1541"))
    (repair,) = mended.repairs
    assert (repair.shown_in.name, repair.gone_in.name) == ("c", "f")
    assert order(mended) == set()


def test_another_block_shows_a_repair():
    found = order_editions(study("abcde", "..XX."), [study("cdef", "..XX", number=2)])
    assert {ordering.earlier.name for ordering in found.orderings()} == {"a", "b"}
    assert [(repair.gone_in.name, repair.other_block) for repair in found.repairs] == [("e", 2)]


def test_one_false_date_is_flagged():
    found = order_editions(study("abcd", "..XX", editions=catalogue("1530 1531 1535 1500")), [])
    assert {
        ordering.earlier.name + ordering.later.name
        for ordering in found.orderings()
        if ordering.against_dates
    } == {
        "ad",
        "bd",
    }


def test_a_book_is_bounded_by_its_nearest_dated_neighbours():
    editions = catalogue("1528 1531 n.d. 1536 1540")
    blocks = [study("abcd", "..XX", editions=editions), study("bcde", "..XX", editions=editions, number=2)]
    found = bound_book(editions["c"].books[0], [order_editions(block, []) for block in blocks], editions)
    assert found.bounds == "after b, 1531; before d, 1536"


def test_bounds_that_cross_are_no_bounds():
    editions = catalogue("1550 1551 n.d. 1536 1540 n.d. n.d.")
    blocks = [study("abcf", "..XX", editions=editions), study("gcde", "..XX", editions=editions, number=2)]
    found = bound_book(editions["c"].books[0], [order_editions(block, []) for block in blocks], editions)
    assert found.bounds == ""
    assert [ordering.against_dates for ordering in found.orderings] == [True] * 4


def test_what_is_no_single_piece_of_evidence_gives_no_order():
    block, editions = study("ab").block, catalogue()
    twice = (*block.impressions, replace(block.impressions[0], id=9))
    assert find_obstacle(block, editions) == ""
    assert "excluded" in find_obstacle(replace(block, excluded=True), editions)
    assert "fleuron" in find_obstacle(replace(block, kind=Kind.FLEURON), editions)
    assert "casts" in find_obstacle(replace(block, impressions=twice), editions)
    assert "one edition" in find_obstacle(block, catalogue(one_edition="ab"))


def test_undated_books_are_given_as_one_sequence():
    editions = catalogue()
    block = order_editions(study("abcdef", "..XXXX", "....XX", editions=editions), [])
    found = bound_book(editions["c"].books[0], [block], editions)
    assert found.remarks()[0].startswith("c: in the sequence a, then c, then e")
