"""What benchmarks/fuzz.py has found."""

import numpy as np
import pytest

from oakgall.errors import InputError
from oakgall.sources.envi import read_cube, read_layers
from oakgall.sources.iiif.presentation import text
from oakgall.sources.zones.layouts import read_layout

HEADER = "ENVI\nsamples = 2\nlines = 2\nbands = 2\ndata type = 5\ninterleave = bsq\nbyte order = 0\n"


def cube(folder, value, more=""):
    (folder / "cube.hdr").write_text(HEADER + more)
    np.full(8, value, "<f8").tofile(folder / "cube.img")
    return read_cube(folder / "cube.hdr")


@pytest.mark.parametrize("wavelength", ["-1", "0", "1e308"])
def test_a_wavelength_is_one_of_light(tmp_path, wavelength):
    with pytest.raises(InputError, match="wavelengths of light"):
        cube(tmp_path, 1, f"wavelength = {{450, {wavelength}}}")


@pytest.mark.parametrize("value", [1e-300, 1e300])
def test_samples_that_were_read_as_the_wrong_type_are_refused(tmp_path, value):
    with pytest.raises(InputError, match="Check the data type and byte order"):
        read_layers(cube(tmp_path, value), [[0]])


def test_a_label_with_broken_markup_stays_text():
    assert text("<b>Herbal</b> <![x y") == "Herbal <![x y"


@pytest.mark.parametrize(
    "layout",
    [
        '<alto><Page WIDTH="1e-320" HEIGHT="1e308"/></alto>',
        '<PcGts><Page imageWidth="1e30" imageHeight="2000"/></PcGts>',
    ],
)
def test_a_page_has_the_shape_of_one(tmp_path, layout):
    (tmp_path / "f1.xml").write_text(layout)
    with pytest.raises(InputError, match="a shape that no page has"):
        read_layout(tmp_path / "f1.xml")
