import shutil

import numpy as np
import pytest
import tifffile

from oakgall import compare_inks, type_inks
from oakgall.errors import InputError, UsageError
from oakgall.sources.captures import CaptureOptions
from oakgall.specimens.saving import write_specimen_manuscript
from oakgall.vision.ink_verdicts import InkMethod, InkVerdict
from oakgall.vision.light import Light
from oakgall.vision.spectrum.fading import Seen

TEXT, LOWER, GLOSS = "90,155,640,540", "90,695,640,540", "765,250,230,290"
LEAF = ["1,f1r_colour.tif,", "1,f1r_940nm.tif,940"]


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    return write_specimen_manuscript(tmp_path_factory.mktemp("manuscript"), np.random.default_rng(0))


@pytest.fixture(scope="module")
def comparison(tables):
    return compare_inks(options=CaptureOptions(tables.bands), regions=tables.regions)


@pytest.fixture
def compare(tables, tmp_path):
    """Compare with tables of these rows, beside a copy of the specimen's images."""
    shutil.copytree(tables.bands.parent, tmp_path, dirs_exist_ok=True)

    def run(bands, regions=None, **options):
        (tmp_path / "bands.csv").write_text("\n".join(["capture,file,wavelength_nm", *bands]))
        (tmp_path / "regions.csv").write_text("\n".join(["name,capture,x,y,w,h,polygon", *(regions or [])]))
        table = regions and tmp_path / "regions.csv"
        return compare_inks(options=CaptureOptions(tmp_path / "bands.csv"), regions=table, **options)

    return run


@pytest.mark.slow
def test_the_specimens_three_inks_are_told_apart(comparison):
    ink = {region.name: region.other["ink"] for region in comparison.regions}
    assert (comparison.method, len(comparison.pairs)) == (InkMethod.SPECTRUM, 15)
    assert [curve.name for curve in comparison.curves] == list(ink)
    for pair in comparison.pairs:
        assert pair.verdict == ("indistinguishable" if ink[pair.a] == ink[pair.b] else "different")


@pytest.mark.slow
def test_other_regions_and_the_order_of_rows_change_nothing(compare):
    (alone,) = compare(LEAF, [f"a,1,{TEXT},", f"b,1,{GLOSS},"]).pairs
    among = compare(LEAF, [f"c,1,{LOWER},", f"b,1,{GLOSS},", f"a,1,{TEXT},"]).pairs[-1]
    assert (among.low, among.high) == pytest.approx((alone.low, alone.high))


def test_a_polygon_leaves_out_the_rest_of_its_box(compare):
    hook = '"90,240 1000,240 1000,545 760,545 760,243 90,243"'  # the gloss; most of its box is text
    rows = [f"hook,1,,,,,{hook}", "box,1,90,240,910,305,", "gloss,1,765,800,230,290,"]
    verdicts = {(pair.a, pair.b): pair.verdict for pair in compare(LEAF, rows).pairs}
    assert verdicts["hook", "gloss"] is InkVerdict.INDISTINGUISHABLE
    assert verdicts["box", "gloss"] is InkVerdict.DIFFERENT


@pytest.mark.slow
@pytest.mark.parametrize(
    "regions", [None, [f"a,1,{TEXT},", f"b,1,{LOWER},", f"c,2,{TEXT},", f"d,again,{LOWER},"]]
)
def test_pages_are_compared_whole_or_by_their_regions(compare, regions):
    bands = [*LEAF, "2,f2r_colour.tif,", "2,f2r_940nm.tif,940", *(f"again{row[1:]}" for row in LEAF)]
    pairs = compare(bands, regions, by="capture").pairs
    assert [(pair.a, pair.b, pair.verdict) for pair in pairs[:2]] == [
        ("1", "2", "different"),
        ("1", "again", "indistinguishable"),
    ]


def test_with_no_regions_whole_pages_are_compared(tables):
    scans = [tables.bands.with_name(f"{leaf}_colour.tif") for leaf in ("f1r", "f2r")]
    assert [(pair.a, pair.b) for pair in compare_inks(scans).pairs] == [("f1r_colour", "f2r_colour")]
    with pytest.raises(InputError, match="only one capture"):
        compare_inks(scans[0])


def test_one_name_is_not_read_as_a_list_of_its_letters(tables):
    (found,) = type_inks("f2r", CaptureOptions(tables.bands, leave_out="940")).types
    assert (found.name, found.band) == ("f2r", "850 nm")


def test_one_pages_bands_are_not_taken_for_pages(tables):
    with pytest.raises(UsageError, match="visible and infrared pair"):
        type_inks(sorted(tables.bands.parent.glob("f1r_*.tif")))


def test_one_band_goes_to_texture_and_gives_no_verdict(compare):
    result = compare(["1,f1r_940nm.tif,940"], [f"a,1,{TEXT},", f"b,1,{GLOSS},", f"c,1,{LOWER},"])
    assert (result.method, result.settings.band) == (InkMethod.TEXTURE, Light(940))
    assert {pair.verdict for pair in result.pairs} == {InkVerdict.INCONCLUSIVE}
    assert result.pairs[1].similarity > result.pairs[0].similarity


def test_an_option_of_texture_chooses_it(compare):
    settings = compare(LEAF, [f"a,1,{TEXT},", f"b,1,{GLOSS},"], band=940, clusters=2).settings
    assert (settings.band, settings.clusters, settings.clusters_fixed) == (Light(940), 2, True)


def test_a_bad_file_costs_only_itself(compare):
    rows = [f"a,1,{TEXT},", f"b,1,{GLOSS},", f"c,2,{TEXT},"]
    result = compare([*LEAF, "1,lost.tif,1100", "2,gone.tif,"], rows)
    assert [pair.verdict for pair in result.pairs] == [InkVerdict.DIFFERENT]
    assert ["lost.tif" in failure.cause or "gone.tif" in failure.cause for failure in result.failures] == [
        True,
        True,
    ]


@pytest.mark.slow
@pytest.mark.parametrize("value", [0, 128, 255])
def test_an_empty_image_is_inconclusive(compare, tmp_path, value):
    tifffile.imwrite(tmp_path / "empty.tif", np.full((90, 90, 3), (value, value, 100), np.uint8))
    (pair,) = compare(["1,f1r_colour.tif,", "2,empty.tif,"], by="capture").pairs
    assert (pair.similarity, pair.reason) == (None, "Too little ink: no writing was found in 2.")


@pytest.mark.parametrize(
    ("band", "box", "options", "error", "message"),
    [
        ("f2r_colour.tif", "900,0,400,400", {}, InputError, "lies outside 2, which is 1050x1400"),
        ("lost.tif", TEXT, {}, InputError, "lost.tif"),
        ("f2r_colour.tif", TEXT, {"method": "guess"}, UsageError, "auto or spectrum or texture"),
        ("f2r_colour.tif", TEXT, {"method": "spectrum", "clusters": 2}, UsageError, "one method at a time"),
        ("f2r_colour.tif", TEXT, {"figure": "curves.gif"}, UsageError, "kind of figure"),
    ],
)
def test_what_cannot_be_compared_is_refused(compare, band, box, options, error, message):
    with pytest.raises(error, match=message):
        compare(["1,f1r_colour.tif,", f"2,{band},"], [f"a,1,{TEXT},", f"b,2,{box},"], **options)


@pytest.mark.slow
def test_types_are_given_for_the_regions_of_the_captures_named(tables, tmp_path):
    figure = tmp_path / "curves.svg"
    typing = type_inks(["f1r"], CaptureOptions(tables.bands), regions=tables.regions, figure=figure)
    assert [ink.seen is Seen.STAYS_DARK for ink in typing.types] == [False, False, True, True]
    assert "f1r upper gloss: stays dark" in figure.read_text("utf-8")


@pytest.mark.parametrize(
    ("source", "region", "seen", "iron_gall"),
    [
        ("mstex", "z35,310,218,370,44", Seen.FADES, True),
        ("mstex", "z35,234,207,48,29", Seen.FADES, False),
        ("faust", "h58,90,26,390,64", Seen.STAYS_DARK, False),
        ("qumran", "124_005,450,972,240,160", Seen.STAYS_DARK, False),
    ],
    ids=["pen", "red typing", "pencil", "scroll"],
)
def test_real_writing_is_typed(real_data, tmp_path, source, region, seen, iron_gall):
    (tmp_path / "regions.csv").write_text(f"name,capture,x,y,w,h\nit,{region}\n")
    options = CaptureOptions(real_data / "inks" / source / "bands.csv")
    (found,) = type_inks(options=options, regions=tmp_path / "regions.csv").types
    assert (found.seen, "iron-gall" in found.fits) == (seen, iron_gall)
