from dataclasses import replace

import pytest

from oakgall.collection.database import connect, transaction
from oakgall.collection.inks import keep_comparison, read_comparisons
from oakgall.geometry import Box
from oakgall.records.books import Failure
from oakgall.records.captures import Band, CapturePicture, Light, Region
from oakgall.records.inks import (
    InkComparison,
    InkMethod,
    InkPair,
    InkProfile,
    InkVerdict,
    TextureSettings,
    Unit,
)

LEAF = CapturePicture("1r", 600, 900, b"\xff\xd8", (Band("/scans/1r.tif", Light(940), {"lens": "60 mm"}),))
COMPARISON = InkComparison(
    InkMethod.TEXTURE,
    1,
    Unit.REGION,
    TextureSettings(Light(940), 64, 64, 2),
    (LEAF,),
    (Region("text", "1r", Box(1, 2, 300, 400), {"hand": "Æ"}), Region("d'or", "1r", Box(400, 2, 90, 90))),
    (InkProfile("text", 12, (0.25, 0.75)), InkProfile("d'or", 0, (), "Blank.")),
    (InkPair("text", "d'or", None, InkVerdict.INCONCLUSIVE, "Blank."),),
    (Failure("/scans/1v.tif", "It is damaged."),),
)


@pytest.fixture
def kept(tmp_path):
    def keep(*comparisons):
        with connect(tmp_path, create=True) as connection:
            for comparison in comparisons:
                with transaction(connection):
                    keep_comparison(connection, comparison)
            found = read_comparisons(connection)
            assert connection.execute("SELECT count(*) FROM ink_captures").fetchone()[0] == len(found)
            return found

    return keep


def test_a_comparison_comes_back_whole(kept):
    assert kept(COMPARISON) == [COMPARISON]


def test_asking_again_replaces_the_answer_even_if_the_files_moved(kept):
    again = replace(COMPARISON, version=2, captures=(replace(LEAF, bands=(Band("/b/1r.tif", Light(940)),)),))
    assert kept(COMPARISON, again) == [again]


def test_another_band_k_or_leaf_is_another_comparison(kept):
    comparisons = [
        COMPARISON,
        replace(COMPARISON, settings=TextureSettings(Light(850), 64, 64, 2)),
        replace(COMPARISON, settings=TextureSettings(Light(940), 64, 64, 2, clusters_fixed=True)),
        replace(COMPARISON, captures=(replace(LEAF, jpeg=b"another"),)),
    ]
    assert kept(*comparisons) == comparisons
