import shutil

import numpy as np
import pytest
import tifffile

from oakgall.errors import InputError, UsageError
from oakgall.inks.compare import compare_inks
from oakgall.sources.captures import CaptureOptions
from oakgall.specimens.saving import write_specimen_manuscript
from oakgall.vision.ink_verdicts import InkMethod, InkVerdict
from oakgall.vision.light import Light

TEXT, GLOSS = "90,155,640,540", "765,250,230,290"


def by_texture(bands, regions, **options):
    return compare_inks((), CaptureOptions(bands), regions=regions, method="texture", **options)


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    return write_specimen_manuscript(tmp_path_factory.mktemp("manuscript"), np.random.default_rng(0))


@pytest.fixture(scope="module")
def comparison(tables):
    return by_texture(*tables)


@pytest.fixture
def compare(tables, tmp_path):
    """Compare with tables of these rows, beside a copy of the specimen's infrared images."""
    for leaf in ("f1r", "f2r"):
        shutil.copy(tables.bands.parent / f"{leaf}_940nm.tif", tmp_path / f"{leaf}.tif")

    def run(bands, regions=None, **options):
        (tmp_path / "bands.csv").write_text("\n".join(["capture,file,wavelength_nm", *bands]))
        (tmp_path / "regions.csv").write_text("\n".join(["name,capture,x,y,w,h", *(regions or [])]))
        return by_texture(tmp_path / "bands.csv", regions and tmp_path / "regions.csv", **options)

    return run


@pytest.mark.slow
def test_regions_of_one_ink_are_more_alike_than_any_of_two(comparison):
    ink = {region.name: region.other["ink"] for region in comparison.regions}
    same = [pair.similarity for pair in comparison.pairs if ink[pair.a] == ink[pair.b]]
    different = [pair.similarity for pair in comparison.pairs if ink[pair.a] != ink[pair.b]]
    assert (len(same), len(different)) == (3, 12)
    assert min(same) > max(different)


@pytest.mark.slow
def test_texture_names_its_settings_and_gives_no_verdict(comparison):
    settings = comparison.settings
    assert comparison.method is InkMethod.TEXTURE
    assert (settings.band, settings.window, settings.levels) == (Light(940), 64, 64)
    assert {len(profile.shares) for profile in comparison.profiles} == {settings.clusters}
    assert {pair.verdict for pair in comparison.pairs} == {InkVerdict.INCONCLUSIVE}


def test_the_band_and_k_can_be_chosen(tables):
    settings = by_texture(*tables, band=850, clusters=2).settings
    assert (settings.band, settings.clusters, settings.clusters_fixed) == (Light(850), 2, True)


def test_the_order_of_the_rows_changes_nothing(compare):
    rows = [f"a,1,{TEXT}", f"b,1,{GLOSS}", "c,1,90,695,640,540"]
    one, other = (compare(["1,f1r.tif,940"], order).profiles for order in (rows, rows[::-1]))
    assert one == other[::-1]


@pytest.mark.slow
def test_whole_pages_are_compared_by_the_segments_found(compare):
    result = compare(["1,f1r.tif,940", "again,f1r.tif,940", "2,f2r.tif,940"], by="capture")
    again, other, _ = result.pairs
    assert (again.a, again.b, again.similarity) == ("1", "again", 1)
    assert other.similarity < 0.4
    assert sum(region.capture == "2" for region in result.regions) > 25


def test_a_pages_regions_are_its_segments(tables):
    first, second = by_texture(*tables, by="capture").profiles
    assert sum(round(share * 4, 9) % 1 for share in first.shares) == 0
    assert set(second.shares) <= {0, 0.5, 1}


def test_detail_below_the_eighth_bit_is_measured(compare, tmp_path):
    image = np.full((256, 512), 256 * 200, np.uint16)
    strokes = np.indices(image.shape)[1] % 16 < 6
    grain = np.random.default_rng(0).integers(0, 256, image.shape)
    grain[:, 256:] = 120 + grain[:, 256:] // 16
    image[strokes] = 256 * 60 + grain[strokes]
    for name, pixels in (("deep", image), ("shallow", (image >> 8).astype(np.uint8))):
        tifffile.imwrite(tmp_path / f"{name}.tif", pixels)
    regions = ["rough,1,0,0,256,256", "smooth,1,256,0,256,256"]
    assert compare(["1,deep.tif,"], regions).pairs[0].similarity == 0
    assert compare(["1,shallow.tif,"], regions).pairs[0].similarity == 1


@pytest.mark.parametrize("others", [[f"text,1,{TEXT}"], ["foot,1,200,1260,500,80"]])
def test_a_blank_region_gets_a_cause_and_no_similarity(compare, others):
    (pair,) = compare(["1,f1r.tif,940"], ["margin,1,780,580,200,180", *others]).pairs
    assert pair.similarity is None
    assert "No dark writing was found in margin." in pair.reason


def test_a_bad_file_costs_only_itself(compare):
    result = compare(["1,f1r.tif,940", "1,lost.tif,1100"], [f"a,1,{TEXT}", f"b,1,{GLOSS}"])
    assert result.pairs[0].similarity is not None
    assert ["lost.tif" in failure.cause for failure in result.failures] == [True]


@pytest.mark.parametrize(
    ("bands", "box", "options", "error", "message"),
    [
        (["2,f2r.tif,850"], TEXT, {}, InputError, "no band in common: 1 has 940 nm; 2 has 850 nm"),
        (["2,f2r.tif,940"], TEXT, {"band": 700}, UsageError, "band at 700 nm"),
        (["2,f2r.tif,940"], "900,0,400,400", {}, InputError, "lies outside 2, which is 1050x1400"),
        (["2,lost.tif,940"], TEXT, {}, InputError, "lost.tif"),
        (["2,f2r.tif,940"], TEXT, {"clusters": 100}, UsageError, "cannot fill 100 clusters"),
    ],
)
def test_what_cannot_be_compared_is_refused(compare, bands, box, options, error, message):
    with pytest.raises(error, match=message):
        compare(["1,f1r.tif,940", *bands], [f"a,1,{TEXT}", f"b,2,{box}"], **options)
