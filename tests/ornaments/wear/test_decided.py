"""Marks that a person confirms, rejects or draws. Impressions 1 to 3 are whole, and 4 alone has a nick."""

import shutil

import numpy as np
import pytest
from PIL import Image

import oakgall
from oakgall import Box
from oakgall.specimens.printed.press import Presswork, print_impression

NICK = Box(120, 5, 12, 22)


@pytest.fixture(scope="module")
def shelf(tmp_path_factory, woodblock):
    root = tmp_path_factory.mktemp("nicked")
    for seed, name in enumerate("abcd"):
        image = print_impression(woodblock(3), np.random.default_rng(seed), 240, work=Presswork()).copy()
        if name == "d":
            image[NICK.slices] = image[1, 1]
        (root / "books" / name).mkdir(parents=True)
        Image.fromarray(np.rot90(image) if name == "b" else image).save(root / "books" / name / "crop.png")
    oakgall.add(root / "books", collection=root / "c", crops=True, jobs=1)
    return root


@pytest.fixture
def nicked(shelf, collection):
    shutil.copytree(shelf / "c", collection)
    return collection


def order(collection):
    return {
        step.earlier.name + step.later.name for step in oakgall.wear(1, collection=collection).orderings()
    }


def nick(collection):
    found = oakgall.wear(1, collection=collection)
    (mark,) = (mark for mark in found.every_mark if found.on_page(4, mark.box).overlap(NICK) > 0.2)
    return mark


def test_a_mark_seen_once_orders_books_when_confirmed_until_it_is_rejected(nicked):
    say, suspected = oakgall.decide(collection=nicked), nick(nicked)
    assert order(nicked) == set()
    confirmed = say.confirm_mark(1, suspected.number)
    assert order(nicked) == {"ad", "bd", "cd"}
    assert (nick(nicked).number, nick(nicked).decision) == (suspected.number, confirmed.number)
    assert oakgall.wear(1, collection=nicked).likely_order[-1].id == 4
    say.reject_mark(1, suspected.number)
    assert suspected.number not in [mark.number for mark in oakgall.wear(1, collection=nicked).every_mark]
    assert [said.state for said in oakgall.decisions(collection=nicked)] == ["replaced by 2", "stands"]
    say.undo()
    assert order(nicked) == {"ad", "bd", "cd"}


def test_a_mark_is_drawn_on_a_turned_page_and_orders_only_those_that_it_names(nicked):
    drawn = Box(60, 150, 20, 10)
    oakgall.decide(collection=nicked).mark(drawn, lost=[2], whole=[3])
    found = oakgall.wear(1, collection=nicked)
    assert found.on_page(2, found.marks[0].box).overlap(drawn) > 0.6
    assert [(row["earlier"], row["later"], row["note"]) for row in found.table().as_dicts()] == [
        ("c", "b", "confirmed by a person")
    ]
    assert f"Nobody has said whether {found.marks[0]} is in no. 1, 4." in found.remarks()


def test_a_mark_outlasts_its_first_impression_and_travels_to_a_colleague_with_fewer_books(
    shelf, nicked, tmp_path
):
    oakgall.decide(collection=nicked).mark(NICK, lost=[4, 3], whole=[1, 2])
    oakgall.export_decisions(tmp_path / "said.jsonl", collection=nicked)
    oakgall.add([shelf / "books" / name for name in "db"], collection=tmp_path / "other", crops=True, jobs=1)
    assert not oakgall.import_decisions(tmp_path / "said.jsonl", collection=tmp_path / "other").failures
    assert order(tmp_path / "other") == {"bd"}
    oakgall.remove("d", collection=nicked, confirm=lambda _: True)
    assert order(nicked) == {"ac", "bc"}


@pytest.mark.parametrize(
    ("box", "lost", "whole"),
    [(NICK, [4], []), (NICK, [4], [4]), (NICK, [4], [99]), (Box(900, 900, 9, 9), [4], [1])],
)
def test_a_mark_that_says_nothing_is_refused(nicked, box, lost, whole):
    with pytest.raises(oakgall.UsageError):
        oakgall.decide(collection=nicked).mark(box, lost=lost, whole=whole)
    assert not oakgall.decisions(collection=nicked)


@pytest.mark.slow
def test_the_commands(nicked, run):
    assert run("decide", "mark", NICK, "--lost", 4, "--whole", 1, "--whole", 2, "-c", nicked).returncode == 0
    assert order(nicked) == {"ad", "bd"}
    assert run("decide", "reject-mark", 1, nick(nicked).number, "-c", nicked).returncode == 0
    assert order(nicked) == set()
    assert "has no mark 99" in run("decide", "confirm-mark", 1, 99, "-c", nicked).stderr
