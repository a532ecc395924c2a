import csv
import html
import io
import re

import cv2
import httpx
import numpy as np
import pytest
from PIL import Image

import oakgall
from oakgall.specimens.printed.press import Presswork, print_impression
from oakgall.vision.damage.marks import examine_pictures
from oakgall.vision.matching.picture import encode_picture

DAMAGE = {"a": 0, "b": 0, "c": 2, "d": 2, "e": 4, "f": 4}


def collect(folder, images, dates=""):
    for name, image in images.items():
        (folder / "books" / name).mkdir(parents=True)
        Image.fromarray(image).save(folder / "books" / name / "crop.png")
    rows = "".join(f"{name},{date}\n" for name, date in zip(images, dates.split(","), strict=False))
    (folder / "books.csv").write_text("book,date\n" + rows)
    oakgall.add(folder / "books", collection=folder / "c", crops=True, metadata=folder / "books.csv", jobs=1)
    assert len(oakgall.blocks(collection=folder / "c")) == 1
    return folder / "c"


def pull(block, seed, damage=0, **work):
    return print_impression(block, np.random.default_rng(seed), 240, damage=damage, work=Presswork(**work))


def pairs(orderings):
    return {ordering.earlier.name + ordering.later.name for ordering in orderings}


@pytest.fixture(scope="module")
def worn(tmp_path_factory, woodblock):
    images = {name: pull(woodblock(3), ord(name), damage) for name, damage in DAMAGE.items()}
    images["b"] = pull(woodblock(3), 1, creases=1)
    images["d"] = np.rot90(images["d"])
    return collect(tmp_path_factory.mktemp("worn"), images, "1528,1531,,,1536,1540")


@pytest.mark.slow
def test_the_order_is_that_of_the_damage(worn):
    found = oakgall.wear(1, collection=worn)
    assert pairs(found.orderings()) == {a + b for a in DAMAGE for b in DAMAGE if DAMAGE[a] < DAMAGE[b]}
    assert any(mark.damaged == {2} and mark.creaselike for mark in found.unconfirmed), found.unconfirmed
    assert not any(2 in mark.damaged for mark in found.marks)


def test_all_gives_the_order_of_every_block(worn):
    blocks = [oakgall.wear(block.number, collection=worn) for block in oakgall.blocks(collection=worn)]
    each = [row for wear in blocks for row in wear.table().as_dicts()]
    assert each
    assert oakgall.wear_of_collection(collection=worn).table().as_dicts() == each


def test_workers_and_small_batches_change_nothing(worn, monkeypatch):
    alone = oakgall.wear(1, collection=worn)
    monkeypatch.setattr("oakgall.ornaments.wear.examine.WORTH_WORKERS", 0)
    for name in ("ornaments.wear.examine.BATCH", "vision.damage.stack.BATCH"):
        monkeypatch.setattr(f"oakgall.{name}", 4)
    shared = oakgall.wear(1, collection=worn)
    assert shared == alone
    assert all(np.array_equal(shared.pictures[number], alone.pictures[number]) for number in range(1, 7))


def test_a_stack_too_large_to_read_at_once_is_read_beside_examples(woodblock, monkeypatch):
    damage = [0, 2, 0, 0, 2, 2, 0, 2, 0, 0]
    greys = (
        cv2.cvtColor(pull(woodblock(3), seed, own), cv2.COLOR_RGB2GRAY) for seed, own in enumerate(damage)
    )
    monkeypatch.setattr("oakgall.vision.damage.places.TOGETHER", 4)
    monkeypatch.setattr("oakgall.vision.damage.places.SEARCHED", 5)
    marks, _ = examine_pictures(dict(enumerate(map(encode_picture, greys))))
    assert {(mark.damaged, mark.whole) for mark in marks if not mark.faint} == {
        (frozenset({1, 4, 5, 7}), frozenset({0, 2, 3, 6, 8, 9}))
    }


@pytest.mark.slow
def test_the_workbench_draws_what_its_page_found_without_looking_again(worn, monkeypatch):
    with oakgall.serve(collection=worn, port=0) as workbench:
        headers = {"Authorization": f"Bearer {workbench.token}"}
        with httpx.Client(base_url=workbench.origin, headers=headers, trust_env=False, timeout=120) as client:
            page = client.get("/answers/wear?block=1").text
            monkeypatch.setattr("oakgall.ornaments.wear.examine._examiner", None)
            figure = client.get(html.unescape(re.search(r'href="([^"]*wear.svg[^"]*)"', page)[1]))
    assert "Tied with" in figure.text


@pytest.mark.slow
def test_the_command_lists_and_draws(worn, run, tmp_path):
    done = run("wear", 1, "-c", worn, "--format", "csv", "--figure", "steps.png")
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert list(rows[0])[:3] == ["earlier", "later", "marks"]
    assert len(rows) == 12
    assert "Tied: c, d." in done.stderr
    assert Image.open(tmp_path / "steps.png").height > 2000


@pytest.mark.slow
def test_a_book_is_bounded(worn, tmp_path):
    found = oakgall.wear_of_book("c", collection=worn, figure=tmp_path / "c.svg")
    assert found.bounds == "after b, 1531; before e, 1536"
    assert "Tied with d" in (tmp_path / "c.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize("arguments", [(1, "--book", "a"), ("--book", "z")])
def test_wrong_usage(worn, run, arguments):
    done = run("wear", *arguments, "-c", worn)
    assert (done.returncode, done.stdout, done.stderr[:6]) == (2, "", "Error:")


@pytest.mark.slow
def test_inking_creases_holes_and_a_blot_give_no_order(tmp_path, woodblock):
    works = [
        {"spread": -0.8},
        {"spread": -0.8, "creases": 1},
        {"spread": 0.9},
        {"spread": 0.9, "holes": 2},
        {},
    ]
    images = {name: pull(woodblock(3), ord(name), **work) for name, work in zip("abcde", works, strict=True)}
    cv2.circle(images["e"], (90, 150), 11, (30, 30, 30), -1)
    found = oakgall.wear(1, collection=collect(tmp_path, images))
    assert found.unconfirmed
    assert not found.steps


@pytest.mark.slow
def test_one_scan_added_twice_is_one_witness(tmp_path, woodblock):
    images = {name: pull(woodblock(3), ord(name)) for name in "ab"} | {"c": pull(woodblock(3), 0, holes=1)}
    collection = collect(tmp_path, images)
    (tmp_path / "d").mkdir()
    Image.fromarray(images["c"]).save(tmp_path / "d" / "again.tif")
    Image.fromarray(pull(woodblock(4), 0)).save(tmp_path / "d" / "other.tif")
    oakgall.add(tmp_path / "d", collection=collection, crops=True, jobs=1)
    oakgall.decide(collection=collection).join(3, 4)
    found = oakgall.wear(1, collection=collection)
    assert (found.steps, found.unread) == ((), (4,))


def test_real_partbooks_are_in_no_order_even_as_five_editions(real_data, collection):
    oakgall.add(real_data / "repeats" / "pages", collection=collection, jobs=1)
    found = [
        oakgall.wear(block.number, collection=collection) for block in oakgall.blocks(collection=collection)
    ]
    assert sum(len(wear.pictures) for wear in found) > 30
    assert not any(wear.steps for wear in found)


def test_a_real_crease_is_no_damage(real_data, collection):
    oakgall.add(
        sorted((real_data / "ornaments" / "pages").glob("FaictzJCH_*")), collection=collection, jobs=1
    )
    found = oakgall.wear_of_book("FaictzJCH_Lyon_1560", collection=collection)
    (creased,) = (
        wear for wear in found.blocks if any("15_e5ccb" in i.page.label for i in wear.block.impressions)
    )
    assert len(creased.pictures) > 1
    assert not creased.marks
