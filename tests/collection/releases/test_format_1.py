"""A collection that release 0.1.0 made opens whole. make_format_1.py says what is in it."""

import json
import shutil
from pathlib import Path

import pytest
from PIL import Image

import oakgall
from oakgall.collection import Collection
from oakgall.collection.volumes import read_scales
from oakgall.inks import leaves


@pytest.fixture
def old(collection):
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), collection)
    return collection


def assert_listed_as_then(collection):
    """Every column of that release must hold what it held. Paths depend on where the scans lie."""
    for name, rows in json.loads((collection / "listed.json").read_text()).items():
        listed = oakgall.rows(getattr(oakgall, name)(collection=collection))
        for then, now in zip(rows, listed, strict=True):
            then.pop("file", None)
            assert {column: now[column] for column in then} == then


@pytest.mark.parametrize("is_read_only", [False, True])
def test_it_opens_whole(is_read_only, old, tmp_path, monkeypatch):
    monkeypatch.setattr(Collection, "is_read_only", is_read_only)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "own cache")
    assert_listed_as_then(old)
    assert (old / "oakgall-format-1.backup").exists() != is_read_only
    (leaf,) = leaves.kept_captures(collection=old)
    assert [(drawn.name, drawn.box) for drawn in leaf.regions] == [("text", oakgall.Box(20, 20, 300, 200))]
    leaves.check_leaf(leaf, old)
    (entry,) = leaves.ink_results(collection=old)
    assert entry.leaves == (leaf.number,)
    assert leaves.ink_result(entry.key, collection=old).table().rows
    with Collection(old).open() as opened:
        assert read_scales(opened) == {"volume": 120, "tract": 120}
    states = {said.value: said.state for said in oakgall.decisions(collection=old)}
    assert [states[name] for name in ("vine", "ivy and vine", "lost")] == ["replaced by 4", "stands", "waits"]


@pytest.mark.slow
def test_it_is_sound_and_then_outlives_its_database(old):
    assert oakgall.check(collection=old, jobs=1).is_sound
    (old / "oakgall.sqlite").unlink()
    assert oakgall.check(collection=old, jobs=1).is_sound
    assert_listed_as_then(old)


@pytest.mark.slow
def test_its_pages_are_recognised_without_fingerprints(old):
    for file in (volume := old / "uploads" / "1" / "volume").iterdir():
        Image.open(file).copy().save(file, quality=90)
    before = [impression.id for impression in oakgall.impressions(collection=old)]
    assert oakgall.add(volume, collection=old, jobs=1).books == ("volume",)
    assert [impression.id for impression in oakgall.impressions(collection=old)] == before


@pytest.mark.slow
def test_the_decisions_on_a_book_that_it_had_removed_apply_again(old):
    assert oakgall.add(old / "gone", collection=old, crops=True, jobs=1).books == ("gone",)
    assert "lost" in [block.name for block in oakgall.blocks(collection=old)]
