"""A leaf in Inks is known by what it shows, and what is drawn on it is a decision."""

import pytest
from PIL import Image, ImageOps

import oakgall
from oakgall import Box, CaptureOptions, InputError
from oakgall.collection import Collection
from oakgall.curation.decide.leaves import draw_region, erase_region, name_leaf
from oakgall.inks import leaves
from oakgall.inks.bringing import bring_captures

TEXT = Box(100, 500, 300, 200)


@pytest.fixture
def bring(say, collection):
    return lambda file, **options: bring_captures(
        [file], CaptureOptions(**options), name=file.stem, collection=collection
    ).numbers[0]


@pytest.fixture
def leaf(bring, shelve, tmp_path, collection):
    file = shelve(tmp_path / "photographs", "a2") / "1.jpg"
    draw_region(bring(file, linear=True), TEXT, "text", collection=collection)
    return file


@pytest.fixture
def kept(collection):
    return lambda: {
        leaf.capture.name: {drawn.name: drawn.box for drawn in leaf.regions}
        for leaf in leaves.kept_captures(collection=collection)
    }


def test_another_photograph_at_the_path_is_another_leaf(leaf, bring, shelve, kept, collection):
    shelve(leaf.parent, "b2")
    with pytest.raises(InputError, match="have changed"):
        leaves.ask(leaves.Question.SURVEY, [1], collection=collection)
    assert bring(leaf) == 2
    assert kept() == {"1": {"text": TEXT}, "1 (2)": {}}


def test_a_leaf_that_moves_or_is_photographed_again_keeps_its_regions(leaf, bring, shelve, sheets, kept):
    moved = leaf.rename(leaf.with_name("moved.jpg"))
    assert bring(moved) == 1
    assert kept() == {"1": {"text": TEXT}}
    ImageOps.expand(sheets["a2"], (40, 20, 0, 0), fill=235).save(moved)
    assert bring(moved) == 1
    assert kept()["1"]["text"].overlap(Box(140, 520, 300, 200)) > 0.95


@pytest.mark.slow
def test_results_and_regions_belong_to_a_leaf_and_not_to_its_name(
    leaf, bring, shelve, kept, collection, tmp_path
):
    leaves.ask(leaves.Question.SURVEY, [1], collection=collection)
    leaves.remove_capture(1, collection=collection)
    assert bring(shelve(tmp_path / "others", "b2") / "1.jpg") == 2
    assert [entry.leaves for entry in leaves.ink_results(collection=collection)] == [(1,)]
    assert bring(leaf) == 1
    assert kept() == {"1": {}, "1 (2)": {"text": TEXT}}


def test_regions_and_names_are_undone_and_restored(leaf, kept, collection):
    name_leaf(1, "f. 12r", collection=collection)
    draw_region(1, Box(0, 0, 50, 50), "gloss", region=1, collection=collection)
    erase_region(1, 1, collection=collection)
    assert kept() == {"f. 12r": {}}
    (collection / "oakgall.sqlite").unlink()
    assert oakgall.check(collection=collection, jobs=1).is_sound
    for before in (
        {"f. 12r": {"gloss": Box(0, 0, 50, 50)}},
        {"f. 12r": {"text": TEXT}},
        {"1": {"text": TEXT}},
    ):
        oakgall.decide(collection=collection).undo()
        assert kept() == before


def test_an_infrared_pair_is_stored_as_json(say, shelve, collection, tmp_path):
    visible, infrared = sorted(shelve(tmp_path / "pair", "a2", "a2").iterdir())
    with Image.open(visible) as scan:
        scan.convert("L").save(infrared)
    bring_captures(options=CaptureOptions(visible=visible, infrared=infrared), collection=collection)
    with Collection(collection).open() as opened:
        assert opened.execute(
            "SELECT instr(capture, 'Infinity'), json_valid(capture) FROM kept_captures"
        ).fetchone()[:] == (0, 1)
    assert leaves.kept_capture(1, collection=collection).outline.has_infrared
