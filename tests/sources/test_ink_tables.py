import numpy as np
import pytest
import tifffile

from oakgall.errors import InputError
from oakgall.geometry import Box
from oakgall.records.captures import Band, Light, Region
from oakgall.sources.captures import read_band, read_captures
from oakgall.sources.regions import read_regions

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


def test_a_stack_of_images_is_not_read_as_its_first(tmp_path):
    tifffile.imwrite(tmp_path / "stack.tif", np.zeros((5, 8, 8), np.uint16), photometric="minisblack")
    with pytest.raises(InputError, match="holds 5 images"):
        read_band(Band(str(tmp_path / "stack.tif"), Light()))


def test_regions_keep_other_columns_and_get_names_of_their_own(table):
    rows = "gloss,1r,1,2,30.4,40,later?\ntext,1r,0,0,9,9,\ntext,1v,0,0,9,9,\n"
    gloss, *texts = read_regions(table(REGIONS + rows), ["1r", "1v"])
    assert gloss == Region("gloss", "1r", Box(1, 2, 30, 40), {"note": "later?"})
    assert [region.name for region in texts] == ["1r:text", "1v:text"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,2r,0,0,9,9,\n", "line 2: .*no capture named '2r'. It has: 1r"),
        ("a,1r,0.1,0.1,0.5,0.2,\n", "line 2: .*in pixels"),
        ("a,1r,0,0,9,9,\na,1r,5,5,9,9,\n", "line 3: .*Rename one"),
    ],
)
def test_bad_regions_are_named(table, rows, message):
    with pytest.raises(InputError, match=message):
        read_regions(table(REGIONS + rows), ["1r"])
