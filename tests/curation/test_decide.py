import json
import random
import shutil
import sqlite3

import numpy as np
import pytest
from PIL import Image

import oakgall
from oakgall import Box, Kind
from oakgall.collection import Collection
from oakgall.collection.books import printer_namer
from oakgall.collection.volumes import read_scales
from oakgall.sources.imprints import Name
from oakgall.specimens.printed.library import make_library
from oakgall.vision.matching.picture import resized
from oakgall.workbench.zoom import impression_picture

# Impressions 1, 2 and 5 are from one block, 3 and 6 from another, and 7 is too small to tell from 4.
BOOKS = {"a": [(1, 0), (1, 1), (2, 0), (3, 0)], "b": [(1, 2), (2, 1), (3, 1)]}
BLOCKS = [1, 1, 3, 4, 1, 3, 7]


@pytest.fixture(scope="module")
def shop(tmp_path_factory, printed):
    root = tmp_path_factory.mktemp("shop")
    for name, crops in BOOKS.items():
        (root / name).mkdir()
        for page, crop in enumerate(crops, start=1):
            grey = resized(printed(*crop), 44) if crop == (3, 1) else printed(*crop)
            Image.fromarray(grey).save(root / name / f"f{page}.png")
    (root / "books.csv").write_text("book,printer\na,R. Heron\nb,[Robert Heron]\n")
    for name, order in (("ours", "ab"), ("theirs", "ba")):
        sources = [root / book for book in order]
        oakgall.add(sources, collection=root / name, crops=True, metadata=root / "books.csv", jobs=1)
    return root


@pytest.fixture
def say(shop, collection):
    shutil.copytree(shop / "ours", collection)
    return oakgall.decide(collection=collection, author="first")


def blocks(collection):
    return [impression.block for impression in oakgall.impressions(collection=collection)]


@pytest.mark.slow
def test_a_join_keeps_the_oldest_number_and_undoing_it_gives_the_other_back(say, collection):
    decision = say.join(6, 5)
    assert (decision.author, blocks(collection)) == ("first", [1, 1, 1, 4, 1, 1, 7])
    assert len(oakgall.impressions(collection=collection, block=3)) == 5
    assert say.undo().number == decision.number
    assert blocks(collection) == BLOCKS
    with Collection(collection).open() as opened, pytest.raises(sqlite3.IntegrityError):
        opened.execute("DELETE FROM decisions")


@pytest.mark.slow
def test_a_split_outlives_a_later_impression_that_matches_both_sides(say, collection, crop_book):
    say.split(1)
    oakgall.add(crop_book("c", f1=(1, 3)), collection=collection, crops=True, jobs=1)
    assert blocks(collection)[:7] == [1, 2, 3, 4, 2, 3, 7]
    assert blocks(collection)[7] in (1, 2)


def test_review_offers_a_doubtful_pair_until_it_is_decided(say, collection):
    (pair,) = oakgall.review(collection=collection)
    assert (pair.a.id, pair.b.id, pair.judgement.verdict) == (4, 7, "cannot tell")
    say.not_same(4, 7)
    assert oakgall.review(collection=collection) == []


def test_pairs_of_fleurons_are_reviewed_only_on_request(say, collection):
    say.kind(4, "fleuron"), say.kind(7, "fleuron")
    assert oakgall.review(collection=collection) == []
    assert len(oakgall.review(collection=collection, fleurons=True)) == 1


def test_an_impression_has_the_kind_of_most_of_its_block(say, collection):
    with Collection(collection).changing() as opened:
        opened.execute("UPDATE impressions SET kind = iif(id = 1, 'device', 'tailpiece') WHERE block = 1")
    assert {found.kind for found in oakgall.impressions(collection=collection, block=1)} == {"tailpiece"}
    assert oakgall.impressions(collection=collection)[0].kind == "tailpiece"


def test_a_contradiction_through_a_third_impression_is_reported(say, collection):
    first, second, third = say.not_same(3, 7), say.join(3, 4), say.join(4, 7)
    assert oakgall.contradictions(collection=collection) == [oakgall.Contradiction(first, (second, third))]
    assert blocks(collection) == [1, 1, 3, 3, 1, 3, 3]
    say.undo(second.number)
    assert oakgall.contradictions(collection=collection) == []


def test_undo_takes_no_number_for_the_latest(say):
    say.name(1, "ivy")
    with pytest.raises(oakgall.UsageError, match="no such decision"):
        say.undo(0)


def test_a_split_holds_together_when_its_first_impression_is_withdrawn(say, collection):
    say.join(1, 3), say.join(3, 4)
    say.split(3, 2, 4)
    say.delete_box(3)
    block = {impression.id: impression.block for impression in oakgall.impressions(collection=collection)}
    assert block[2] == block[4] != block[1]


def test_a_withdrawn_number_stays_with_its_block_through_a_join_and_back(say, collection):
    say.name(3, "ivy"), say.delete_box(3), say.join(1, 6), say.undo()
    assert blocks(collection) == [1, 1, 4, 1, 3, 7]
    assert [block.name for block in oakgall.blocks(collection=collection)] == ["", "ivy", "", ""]


def test_a_join_outlasts_the_book_in_which_it_was_made(say, collection):
    say.join(1, 3)
    oakgall.remove("a", collection=collection, confirm=bool)
    assert blocks(collection) == [1, 1, 7]
    say.undo()
    assert blocks(collection) == [1, 3, 7]
    with pytest.raises(oakgall.UsageError, match="withdrawn"):
        oakgall.impressions(collection=collection, block=4)


def test_what_is_said_of_a_block_follows_it_through_a_join(say, collection):
    say.name(3, "first thought")
    named = say.name(6, "<b>ivy</b>")
    say.letter(3, "Q"), say.note(3, "cracked"), say.kind(3, "device"), say.exclude(3)
    assert oakgall.contradictions(collection=collection) == []
    say.join(1, 3)
    block = oakgall.blocks(collection=collection)[0]
    assert (block.name, block.letter, block.note, block.excluded) == ("<b>ivy</b>", "Q", "cracked", True)
    assert {impression.kind for impression in block.impressions} == {block.kind} == {Kind.DEVICE}
    other = oakgall.decide(collection=collection, author="second").name(1, "vine")
    assert oakgall.contradictions(collection=collection) == [oakgall.Contradiction(named, (other,))]


def test_labels_scales_and_spellings_outlive_adding_again(say, shop, collection):
    labelled = say.label("a", "f2", "A2r")
    say.scale("b", dpi=400)
    say.printer("Robert Heron", "R. Heron")
    say.printer("R. Heron", "Robert Heron")
    oakgall.add([shop / "a", shop / "b"], collection=collection, metadata=shop / "books.csv", jobs=1)
    assert oakgall.pages(collection=collection)[1].label == "A2r"
    with Collection(collection).open() as opened:
        assert read_scales(opened) == {"b": 400}
        names = map(printer_namer(opened), ["r. heron", "[Robert Heron]"])
        assert list(names) == [Name("Robert Heron"), Name("Robert Heron", inferred=True)]
    say.undo(labelled.number)
    assert oakgall.pages(collection=collection)[1].label == "f2"


@pytest.mark.parametrize(
    "attempt",
    [
        lambda say: say.join(1, 1),
        lambda say: say.join(1, 99),
        lambda say: say.name(10**30, "ivy"),
        lambda say: say.split(1, 3),
        lambda say: say.split(3, 6),
        lambda say: say.kind(1, "picture"),
        lambda say: say.move_box(1, Box(100, 100, 900, 900)),
        lambda say: say.scale("a", dpi=-3),
        lambda say: say.printer("Nobody", "R. Heron"),
        lambda say: say.undo(),
        lambda say: say.split(),
    ],
)
def test_a_senseless_decision_is_refused_and_not_logged(say, collection, attempt):
    with pytest.raises(oakgall.UsageError):
        attempt(say)
    assert oakgall.decisions(collection=collection) == []


def test_any_sequence_can_be_undone_in_any_order(say, collection):
    rng = random.Random(0)
    made = [rng.choice([say.join, say.not_same])(*rng.sample(range(1, 8), 2)) for _ in range(12)]
    assert blocks(collection) != BLOCKS
    rng.shuffle(made)
    for decision in made:
        say.undo(decision.number)
    assert blocks(collection) == BLOCKS


def test_decisions_reach_a_colleague_whose_numbers_differ(say, shop, collection, tmp_path):
    (
        say.join(4, 7),
        say.name(4, "ivy"),
        say.split(2),
        say.undo(),
        say.delete_box(1),
        say.label("b", "f1", "B1"),
    )
    oakgall.export_decisions(tmp_path / "said.json", collection=collection)
    assert str(shop) not in (tmp_path / "said.json").read_text("utf-8")
    theirs = shutil.copytree(shop / "theirs", tmp_path / "theirs")
    imported = oakgall.import_decisions(tmp_path / "said.json", collection=theirs)
    assert (len(imported.taken), imported.failures, imported.taken[0].author) == (6, (), "first")

    def catalogue(where):
        found = oakgall.blocks(collection=where)
        return {
            (block.name, frozenset((i.page.book, i.page.label) for i in block.impressions)) for block in found
        }

    assert catalogue(theirs) == catalogue(collection)
    assert oakgall.import_decisions(tmp_path / "said.json", collection=theirs).taken == ()


def test_an_import_names_what_it_cannot_place_and_takes_the_rest(say, shop, collection, tmp_path):
    say.name(3, "ivy"), say.name(7, "vine")
    oakgall.export_decisions(tmp_path / "said.json", collection=collection)
    theirs = shutil.copytree(shop / "theirs", tmp_path / "theirs")
    oakgall.remove("b", collection=theirs)
    imported = oakgall.import_decisions(tmp_path / "said.json", collection=theirs)
    assert [decision.value for decision in imported.taken] == ["ivy"]
    assert "f3 of b is not in this collection" in imported.failures[0].cause
    (tmp_path / "other.json").write_text(json.dumps([1, 2]))
    with pytest.raises(oakgall.InputError, match="not a whole file"):
        oakgall.import_decisions(tmp_path / "other.json", collection=theirs)


@pytest.mark.slow
def test_boxes_outlive_a_new_scan_of_the_page_and_can_be_undone(tmp_path, collection):
    page = make_library(np.random.default_rng(3), printers=1, books_each=1, pages_each=2)[0].pages[1]
    (tmp_path / "book").mkdir()
    scan = Image.fromarray(page.image)
    scan.save(tmp_path / "book" / "f1.jpg")
    Image.new("L", (300, 400), 220).save(tmp_path / "book" / "f2.jpg")
    oakgall.add(tmp_path / "book", collection=collection, jobs=1)

    def boxes():
        return {impression.id: impression.box for impression in oakgall.impressions(collection=collection)}

    found, say = boxes(), oakgall.decide(collection=collection)
    assert set(found) == {1, 2, 3}
    drawn, moved = Box(600, 1200, 100, 100), found[2].grown(10, 10)
    made = [say.delete_box(1), say.move_box(2, moved), say.add_box("book", "f1", drawn)]
    assert boxes() == {2: moved, 3: found[3], 4: drawn}
    scan.resize((2 * scan.width, 2 * scan.height)).save(tmp_path / "book" / "f1.jpg")
    assert oakgall.add(tmp_path / "book", collection=collection, jobs=1).pages == 1
    again = boxes()[3]
    assert again.overlap(found[3].scaled(2, 2)) > 0.9
    assert boxes() == {2: moved.scaled(2, 2), 3: again, 4: drawn.scaled(2, 2)}
    for decision in made:
        say.undo(decision.number)
    assert boxes() == {1: found[1].scaled(2, 2), 2: found[2].scaled(2, 2), 3: again}


def test_a_box_on_a_12_bit_scan_with_a_hot_pixel_is_cut_as_add_would_cut_it(tmp_path, printed, collection):
    scan = printed(1).astype(np.uint16) << 4
    scan[1, 1] = 65535
    (tmp_path / "book").mkdir()
    Image.fromarray(scan).save(tmp_path / "book" / "f1.png")
    oakgall.add(tmp_path / "book", collection=collection, crops=True, jobs=1)
    found = impression_picture(collection, 1)
    oakgall.decide(collection=collection).move_box(1, Box(0, 0, *scan.shape[::-1]))
    assert impression_picture(collection, 1) == found


@pytest.mark.slow
def test_the_command_line_records_reports_and_lists(say, collection, run):
    say.join(3, 4)
    done = run("decide", "not-same", 3, 4, "-c", collection, "--author", "second")
    assert (done.returncode, "Contradiction: decision 1" in done.stderr) == (0, True)
    listed = json.loads(run("decide", "list", "-c", collection, "--format", "json").stdout)
    assert [(row["author"], row["state"]) for row in listed] == [
        ("first", "overruled by 2"),
        ("second", "stands"),
    ]
