import math
from pathlib import Path

import pytest

from oakgall.errors import InputError
from oakgall.geometry import Box, Region
from oakgall.sources.captures import CaptureOptions
from oakgall.sources.captures.bands import read_captures
from oakgall.sources.captures.finding import _captures_named
from oakgall.sources.captures.lights import named_light
from oakgall.sources.regions import read_regions
from oakgall.vision.light import SOME_INFRARED, Light

BANDS, REGIONS = "capture,file,wavelength_nm,kind\n", "name,capture,x,y,w,h,note\n"


@pytest.fixture
def table(tmp_path):
    def write(text):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return tmp_path / "table.csv"

    return write


def test_bands_are_gathered_by_capture_with_files_beside_the_table(table, tmp_path):
    first, second = read_captures(table(BANDS + "1r,a.tif,,\n1v,b.tif,365,UV-A\n1r,ir\\c.tif,940,\n"))
    assert [(band.source, band.light) for band in first.bands] == [
        (str(tmp_path / "a.tif"), Light()),
        (str(tmp_path / "ir" / "c.tif"), Light(940)),
    ]
    assert (second.name, second.bands[0].light) == ("1v", Light(365, fluorescence=True))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1r,a.tif,0.94,\n", "line 2: .*Give nanometres"),
        ("1r,a.tif,,\n1r,b.tif,,\n", "line 3: 1r already has a broadband band"),
        ("1r,,940,\n", "line 2: file is empty"),
        ("", "lists no bands"),
    ],
)
def test_bad_bands_are_named(table, rows, message):
    with pytest.raises(InputError, match=message):
        read_captures(table(BANDS + rows))


@pytest.mark.parametrize(
    ("file", "cell", "light"),
    [
        ("a.tif", "850-", Light(850, up_to=math.inf)),
        ("a.tif", "850 \u2013 1000 nm", Light(850, up_to=1000)),
        ("a.tif", '"532,5"', Light(532.5)),
        ("a.tif", "1 050", Light(1050)),
        ("a.tif", "IR", SOME_INFRARED),
        ("a_400-1000nm.tif", "", Light()),
        ("a_940nm.tif", "950", Light(950)),
    ],
)
def test_wavelengths_as_people_write_them(table, file, cell, light):
    assert read_captures(table(f"{BANDS}1r,{file},{cell},\n"))[0].bands[0].light == light


@pytest.mark.parametrize(
    ("name", "light"),
    [
        ("f450-940nm", Light(940)),
        ("a_850-nm", Light(850, up_to=math.inf)),
        ("a_365nm", Light(365, fluorescence=True)),
    ],
)
def test_wavelengths_in_the_names_of_files(name, light):
    assert named_light(name) == light


def test_names_from_a_mac_are_found_as_they_are_typed(table, tmp_path):
    (folder := tmp_path / "Gene\u0300ve").mkdir()
    for name in ("e\u0301te\u0301_550nm.png", "de\u0301tail.png", "flou.png"):
        (folder / name).touch()
    (listed,) = read_captures(table(f"{BANDS}1r,Genève\\été_550nm.png,550,\n"))
    assert Path(listed.bands[0].source).is_file()
    (capture,) = _captures_named([folder], CaptureOptions(leave_out=["détail.png", "flou.png"]))
    assert len(capture.left_out) == 2
    (region,) = read_regions(table(f"{REGIONS}gloss,Genève,0,0,9,9,\n"), [capture.name, "other"])
    assert region.capture == capture.name


def test_a_polygon_is_the_pixels_whose_centres_it_holds(table):
    (region,) = read_regions(table('name,polygon\nnote,"(10, 20) (14.2, 20) (10, 24.2)"\n'), ["1r"])
    assert (region.capture, region.box) == ("1r", Box(10, 20, 5, 5))
    assert region.mask().sum(axis=1).tolist() == [4, 3, 2, 1, 0]
    assert region.mask(Box(9, 19, 3, 2)).tolist() == [[False] * 3, [False, True, True]]


@pytest.mark.parametrize("polygon", ["1,2 3,4", "10,5,20,5,30,40", "1,2 30,4 5", "0.1,0.1 0.9,0.1 0.5,0.9"])
def test_a_doubtful_polygon_is_refused(table, polygon):
    with pytest.raises(InputError, match=r"line 2: .*polygon"):
        read_regions(table(f'name,polygon\nnote,"{polygon}"\n'), ["1r"])


def test_regions_keep_other_columns_and_get_names_of_their_own(table):
    rows = "gloss,1r,1,2,30.4,40,later?\ntext,1r,0,0,9,9,\ntext,1v,0,0,9,9,\n"
    gloss, *texts = read_regions(table(REGIONS + rows), ["1r", "1v"])
    assert gloss == Region("gloss", "1r", Box(1, 2, 30, 40), {"note": "later?"})
    assert [region.name for region in texts] == ["1r:text", "1v:text"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,2r,0,0,9,9,\n", "line 2: .*no capture named '2r'. The captures are: 1r"),
        ("a,1r,0.1,0.1,0.5,0.2,\n", "line 2: .*in pixels"),
        ("a,1r,0,0,9,9,\na,1r,5,5,9,9,\n", "line 3: .*Rename one"),
    ],
)
def test_bad_regions_are_named(table, rows, message):
    with pytest.raises(InputError, match=message):
        read_regions(table(REGIONS + rows), ["1r"])
