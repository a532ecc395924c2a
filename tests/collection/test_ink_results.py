from dataclasses import replace

import numpy as np
import pytest

from oakgall.collection import Collection
from oakgall.collection.ink_results import keep_result, read_results
from oakgall.errors import Failure
from oakgall.geometry import Box, Region
from oakgall.inks.compare import InkComparison
from oakgall.inks.infrared import InkTyping
from oakgall.inks.survey.result import InkGroup, InkMap, InkPassage, InkSurvey
from oakgall.sources.captures import Band, CapturePicture
from oakgall.vision.ink_verdicts import InkMethod, InkPair, InkVerdict, Unit
from oakgall.vision.light import SOME_INFRARED, Light
from oakgall.vision.spectrum.fading import InkType, Seen
from oakgall.vision.spectrum.verdict import BandDensity, InkCurve
from oakgall.vision.texture.compare import InkProfile, TextureSettings

DIGESTS = {"/scans/1r.tif": "a", "/moved/1r.tif": "a", "/scans/ir.tif": "b", "/scans/2r.tif": "c"}
BANDS = (Band("/scans/1r.tif", Light(), {"lens": "60 mm"}), Band("/scans/ir.tif", SOME_INFRARED, frame=1))
LEAF = CapturePicture("1r", 600, 900, b"\xff\xd8", BANDS, checksums=("a", "b"))
REGIONS = (
    Region("text", "1r", Box(1, 2, 300, 400), {"hand": "Æ"}),
    Region("d'or", "1r", Box(400, 2, 90, 90), polygon=((400, 2), (490, 2), (450.5, 92))),
)
CURVE = InkCurve("text", np.int64(12), (BandDensity("red", 610, False, np.float32(0.5), 1, 0.9, 1),))
PAIRS = (InkPair("text", "d'or", None, InkVerdict.INCONCLUSIVE, "Blank."),)
TEXTURE = InkComparison(
    InkMethod.TEXTURE,
    1,
    Unit.REGION,
    TextureSettings(Light(940), 64, 64, 2),
    (LEAF,),
    REGIONS,
    (InkProfile("text", 12, (0.25, 0.75)), InkProfile("d'or", 0, (), "Blank.")),
    PAIRS,
    (Failure("/scans/1v.tif", "It is damaged."),),
)
SPECTRUM = replace(TEXTURE, method=InkMethod.SPECTRUM, settings=None, profiles=(), curves=(CURVE,))
TYPING = InkTyping(1, (LEAF,), REGIONS, (InkType("text", Seen.FADES, "Gone.", CURVE, ("iron-gall",)),))
SURVEY = InkSurvey(
    (LEAF,),
    (InkMap("1r", b"\x89PNG", 1, 0.1),),
    (InkGroup(1, 1.0, ("1r",), CURVE),),
    (InkPassage("1r", Box(1, 2, 3, 4), None),),
    PAIRS,
    ("Colour only.",),
    1,
)


@pytest.fixture
def collection(tmp_path):
    with Collection(tmp_path).open(create=True) as collection:
        yield collection


def kept(collection, *results):
    for result in results:
        with collection.transaction():
            keep_result(collection, result, DIGESTS, {})
    found = [
        ink_result
        for kind in (InkComparison, InkSurvey, InkTyping)
        for ink_result in read_results(collection, kind)
    ]
    assert collection.execute("SELECT count(*) FROM ink_captures").fetchone()[0] == len(found)
    return found


def test_every_kind_of_result_comes_back_whole(collection):
    assert kept(collection, TEXTURE, SPECTRUM, SURVEY, TYPING) == [TEXTURE, SPECTRUM, SURVEY, TYPING]


def test_asking_again_replaces_the_answer_even_if_the_files_moved(collection):
    moved = replace(LEAF, bands=(Band("/moved/1r.tif", Light()), BANDS[1]))
    again = replace(TEXTURE, version=2, captures=(moved,))
    assert kept(collection, TEXTURE, again) == [again]


def test_another_band_k_region_or_leaf_is_another_comparison(collection):
    comparisons = [
        TEXTURE,
        replace(TEXTURE, settings=TextureSettings(Light(850), 64, 64, 2)),
        replace(TEXTURE, settings=TextureSettings(Light(940), 64, 64, 2, clusters_fixed=True)),
        replace(TEXTURE, regions=(REGIONS[0], replace(REGIONS[1], polygon=()))),
        replace(
            TEXTURE, captures=(replace(LEAF, bands=(Band("/scans/2r.tif", Light()),), checksums=("c",)),)
        ),
    ]
    assert kept(collection, *comparisons) == comparisons


@pytest.mark.parametrize(
    ("holders", "named", "place"),
    [
        (["psalter"], ("", ""), ("psalter", "f1r")),
        (["psalter"], ("hours", "3v"), ("hours", "3v")),
        (["psalter", "hours"], ("", ""), ("", "")),
        (["psalter", "hours"], ("hours", ""), ("hours", "f1r")),
    ],
)
def test_a_capture_is_at_the_page_named_or_the_one_with_its_content(collection, holders, named, place):
    kept(collection, replace(SURVEY, captures=(replace(LEAF, book=named[0], page=named[1]),)))
    for number, book in enumerate(holders):
        collection.execute("INSERT INTO books (id, name) VALUES (?, ?)", (number, book))
        collection.execute(
            "INSERT INTO pages (book, position, label, source, frame, digest, volume)"
            " VALUES (?1, 0, 'f1r', '/elsewhere.tif', 0, 'a', ?1)",
            (number,),
        )
    (capture,) = kept(collection)[0].captures
    assert (capture.book, capture.page) == place
