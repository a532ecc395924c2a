import os
import shutil

import numpy as np
import pytest

import oakgall
from oakgall.collection import Collection
from oakgall.collection import index as segments
from oakgall.collection.index import INDEX, drop_damaged, extend_index, open_index
from oakgall.ornaments.indexing import features_of_stored, stored_jpegs
from oakgall.paths import CACHE
from oakgall.vision.matching.shortlist import Codes


def add(folder, collection):
    oakgall.add(folder, collection=collection, crops=True, jobs=1)


def reach(collection):
    with Collection(collection).open() as opened:
        return open_index(opened).last


def files(collection):
    return sorted((collection / CACHE / INDEX).glob("*.codes"))


@pytest.fixture
def codes(crop_book, collection):
    add(crop_book("a", **{f"f{pull}": (1 + pull % 3, pull) for pull in range(14)}), collection)
    with Collection(collection).open() as opened:
        return {jpeg[0]: features_of_stored(jpeg)[1] for jpeg in stored_jpegs(opened, range(1, 15))}


@pytest.mark.slow
def test_pictures_entered_one_by_one_make_few_files_with_the_same_rows(codes, collection, monkeypatch):
    monkeypatch.setattr(segments, "ROWS_AT_ONCE", 100)
    shutil.rmtree(collection / CACHE / INDEX)
    with Collection(collection).open() as opened:
        for picture in (*codes, 3):
            extend_index(opened, picture - 1, {picture: codes[picture]})
        index = open_index(opened)
    assert index.last == 14
    assert len(index.parts) == len(files(collection)) <= 3
    assert all((np.diff(part.keypoints[:, 0]) >= 0).all() for part in index.parts)
    np.testing.assert_array_equal(
        Codes.joined(index.parts).keypoints, Codes.joined([*codes.values()]).keypoints
    )


@pytest.mark.slow
def test_no_gap_is_left_where_the_index_was_removed_meanwhile(codes, collection):
    shutil.rmtree(collection / CACHE / INDEX)
    with Collection(collection).open() as opened, pytest.raises(oakgall.CollectionError, match="again"):
        extend_index(opened, 5, {6: codes[6]})


@pytest.mark.slow
def test_a_copied_index_is_kept_and_one_that_has_rotted_is_not(codes, collection):
    (file,) = files(collection)
    status = file.stat()
    os.utime(file, (1e9, 1e9))
    assert reach(collection) == 14
    file.write_bytes(file.read_bytes()[:-8] + bytes(8))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    with Collection(collection).open() as opened:
        drop_damaged(opened)
    assert reach(collection) == 0


@pytest.mark.slow
def test_the_index_of_another_collection_is_not_used(codes, collection, crop_book, tmp_path):
    add(crop_book("b", f1=(5, 0)), tmp_path / "other")
    shutil.rmtree(collection / CACHE / INDEX)
    shutil.copytree(tmp_path / "other" / CACHE / INDEX, collection / CACHE / INDEX)
    assert reach(collection) == 0


@pytest.mark.slow
def test_a_removed_book_costs_no_rebuilding_and_crowds_nothing_out(crop_book, collection):
    many = crop_book("many", **{f"f{pull}": (1, pull) for pull in range(30)})
    add(many, collection)
    oakgall.remove("many", collection=collection)
    assert reach(collection) == 30
    add(crop_book("one", f1=(1, 40)), collection)
    (match,) = oakgall.search(many / "f0.png", collection=collection).matches
    assert (match.impression.page.book, match.judgement.verdict) == ("one", "same block")
