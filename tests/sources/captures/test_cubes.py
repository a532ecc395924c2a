import csv

import numpy as np
import pytest
import tifffile
from typer.testing import CliRunner

from oakgall import CaptureOptions, InputError, UsageError, mask_ink
from oakgall.cli.main import app
from oakgall.geometry import Box
from oakgall.inks.images import protect_sources
from oakgall.sources import envi
from oakgall.sources.captures.finding import find_captures
from oakgall.sources.captures.loading import load_stack
from oakgall.specimens.manuscripts import CARBON, IRON_GALL, Passage, write_leaf
from oakgall.specimens.scribe import Hand

VALUES = np.random.default_rng(0).integers(500, 4000, (3, 21, 17)).astype("<u2")  # bands, rows, columns
VALUES[0, 0, 0] = 512 + ord("{")  # the file then begins as a manifest does
TYPES = {"u1": 1, "i2": 2, "f4": 4, "u2": 12}


def write_cube(path, values=VALUES, wavelengths=(450, 650, 940), interleave="bsq", **fields):
    order = {"bsq": (0, 1, 2), "bil": (1, 0, 2), "bip": (1, 2, 0)}.get(interleave, (0, 1, 2))
    path.with_suffix(".img").write_bytes(values.transpose(order).tobytes())
    fields = {
        **dict(zip(("bands", "lines", "samples"), values.shape, strict=True)),
        "data_type": TYPES[values.dtype.str[1:]],
        "byte_order": int(values.dtype.str[0] == ">"),
        "interleave": interleave,
        "wavelength": "{" + ",\n".join(map(str, wavelengths)) + "}",
        **fields,
    }
    lines = [f"{name.replace('_', ' ')} = {value}" for name, value in fields.items() if value is not None]
    path.with_suffix(".hdr").write_text("\n".join(["ENVI", *lines]), "utf-8")
    return path.with_suffix(".hdr")


def load(*names, **options):
    return load_stack(find_captures(names, CaptureOptions(**options))[0])


def pixels(stack):
    return np.array([plane.pixels for plane in stack.planes])


def names(stack):
    return [plane.name for plane in stack.planes]


@pytest.mark.parametrize("interleave", ["bsq", "bil", "bip"])
@pytest.mark.parametrize("kind", ["<u2", ">i2"])
def test_every_layout_gives_the_stored_values(tmp_path, monkeypatch, interleave, kind):
    monkeypatch.setattr(envi, "STRIP_BYTES", 500)
    header = write_cube(tmp_path / "f1r", VALUES.astype(kind), interleave=interleave)
    for stack in (load(header), load(tmp_path / "f1r.img")):
        assert (stack.name, names(stack)) == ("f1r", ["450 nm", "650 nm", "940 nm"])
        assert np.array_equal(pixels(stack), VALUES)
        assert {(plane.full_scale, plane.linear) for plane in stack.planes} == {(4095, True)}


def test_many_bands_are_averaged_in_round_spans_without_the_bad_or_the_clipped(tmp_path):
    values = np.arange(1000, 1300, dtype="<u2")[:, None, None] * np.ones((4, 4), "<u2")
    values[0], values[13, 0, 0] = 9, 4095
    stack = load(write_cube(tmp_path / "a", values, range(400, 1000, 2), bbl="{0" + ",1" * 299 + "}"))
    assert (len(stack.planes), names(stack)[0], names(stack)[-1]) == (30, "400-420 nm", "980-1000 nm")
    assert (stack.planes[0].pixels == 1005).all()
    assert stack.planes[1].usable().sum() == 15
    assert names(load(tmp_path / "a.hdr", leave_out=["400-930"]))[0] == "940-960 nm"


def test_floats_keep_their_ratios_despite_gaps_and_wild_values(tmp_path):
    values = np.tile(VALUES, (1, 4, 4)).astype("<f4") / 4000
    values[:, 0, :3] = np.nan, 3e38, -9999
    stack = load(write_cube(tmp_path / "a", values, data_ignore_value=-9999))
    assert not any(plane.usable()[0, :3].any() for plane in stack.planes)
    gains = pixels(stack)[:, 1:] / values[:, 1:]
    assert gains.min() > 20_000
    assert gains == pytest.approx(gains.mean(), rel=0.001)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"lines": 22}, "is truncated: it has 2,142 bytes, where a.hdr implies 2,244"),
        ({"lines": 20}, "is too long"),
        ({"lines": "many"}, "gives lines as 'many'"),
        ({"lines": 10**6, "samples": 10**6}, "too large"),
        ({"samples": None}, "has no samples"),
        ({"byte_order": 2}, "gives byte order as"),
        ({"file_compression": 1, "lines": 99}, "is compressed"),
        ({"data_type": 6}, "gives data type as '6'"),
        ({"interleave": "bis"}, "gives interleave as 'bis'"),
        ({"wavelengths": (450, 650)}, "a list of 3"),
        ({"wavelength": "{450, 650, 9"}, "no closing brace"),
        ({"wavelength": None}, "gives no wavelengths"),
        ({"wavelengths": (1, 2, 3)}, "gives no wavelengths"),
        ({"wavelength_units": "Wavenumber"}, "gives wavelength units"),
        ({"wavelength_units": "Micrometers"}, "no camera records"),
    ],
)
def test_a_bad_header_is_named_when_its_capture_is_read(tmp_path, fields, cause):
    (capture,) = find_captures([write_cube(tmp_path / "a", **fields)], CaptureOptions())
    with pytest.raises(InputError, match=cause):
        load_stack(capture)


def test_a_table_takes_a_whole_cube_or_some_of_its_bands(tmp_path):
    write_cube(tmp_path / "a")
    (table := tmp_path / "bands.csv").write_text(
        "capture,file,wavelength_nm,frame\nall,a.hdr,,\nsome,a.hdr,500,2\nsome,a.hdr,900,3\n"
    )
    assert np.array_equal(pixels(load("all", bands=table)), VALUES)
    assert np.array_equal(pixels(load("some", bands=table)), VALUES[1:])


def test_a_line_cameras_white_evens_out_every_line(tmp_path):
    lamp = np.linspace(1, 0.5, 400) * np.ones((3, 40, 1))
    header = write_cube(tmp_path / "a", (lamp * 2500).astype("<u2"))
    white = write_cube(tmp_path / "white", (lamp[:, :2] * 3500).astype("<u2"))
    corrected = pixels(load(header, white=white))
    assert corrected.std() < 0.01 * corrected.mean()


def test_neither_half_of_a_cube_is_written_over_nor_its_preview_taken_for_it(tmp_path):
    captures = find_captures([write_cube(tmp_path / "a")], CaptureOptions())
    for half in ("a.hdr", "a.img"):
        with pytest.raises(UsageError, match="being read"):
            protect_sources([tmp_path / half], captures[0])
        rows = CliRunner().invoke(app, ["ink", "survey", str(tmp_path / "a.hdr"), "-o", str(tmp_path / half)])
        assert "part of a cube" in str(rows.exception or "") + rows.stderr
    tifffile.imwrite(tmp_path / "a_rgb.tif", VALUES[0])
    with pytest.raises(InputError, match="holds a cube"):
        load(tmp_path)


def test_a_tiff_is_a_capture_if_it_names_its_pages(tmp_path):
    labels = ["450nm", "650 nm", "IR"]
    tifffile.imwrite(tmp_path / "imagej.tif", VALUES, imagej=True, metadata={"Labels": labels})
    with tifffile.TiffWriter(tmp_path / "named.tif") as file:
        for page, label in zip(VALUES, labels, strict=True):
            file.write(page, extratags=[(285, "s", 0, label)])
    for name in ("imagej.tif", "named.tif"):
        stack = load(tmp_path / name, aligned=True)
        assert names(stack) == ["450 nm", "650 nm", "infrared"]
        assert np.array_equal(pixels(stack), VALUES)
    tifffile.imwrite(tmp_path / "bare.tif", VALUES, photometric="minisblack")
    with pytest.raises(InputError, match="does not name the wavelength"):
        load(tmp_path / "bare.tif")


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """A cube of 60 bands: two rows of iron-gall writing above one of carbon."""

    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("cube")
    rows = {"gall": IRON_GALL, "again": IRON_GALL, "carbon": CARBON}
    boxes = {name: Box(20, 20 + 170 * at, 460, 150) for at, name in enumerate(rows)}
    hand = Hand.random(rng)
    passages = [Passage(name, boxes[name], rows[name], hand) for name in rows]
    page = write_leaf(500, 530, passages, rng, 0)
    wavelengths = range(400, 1000, 10)
    values = np.array([page.reflectance(wavelength) for wavelength in wavelengths]) * 3500
    header = write_cube(folder / "leaf", rng.normal(values, 15).clip(1).astype("<u2"), wavelengths, "bil")
    lines = [f"{name},leaf,{box.x},{box.y},{box.width},{box.height}" for name, box in boxes.items()]
    (folder / "regions.csv").write_text("\n".join(["name,capture,x,y,width,height", *lines]))
    return page, header, folder / "regions.csv"


def ink(*arguments):
    result = CliRunner().invoke(app, ["ink", *map(str, arguments)])
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.slow
def test_the_ink_commands_take_a_cube(written, tmp_path):
    page, header, regions = written
    listed = ("--regions", regions, "-c", tmp_path / "none", "--format", "csv")
    pairs = csv.DictReader(ink("compare", header, *listed).splitlines())
    assert [pair["verdict"] for pair in pairs] == ["indistinguishable", "different", "different"]
    types = [row["seen"] for row in csv.DictReader(ink("type", header, *listed).splitlines())]
    assert types[0] == types[1] != types[2]
    found = mask_ink(header).ink
    assert 2 * (found & page.strokes).sum() / (found.sum() + page.strokes.sum()) > 0.8
    assert "leaf" in ink("survey", header, "-c", tmp_path / "none")
    ink("view", header, "-o", tmp_path / "view")
    assert names(load(tmp_path / "view", aligned=True)) == names(load(header))


def test_every_real_header_gives_its_reference_or_its_cause(real_data):
    formats = real_data / "formats"
    with (formats / "expected.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["file"].startswith("envi/")]
    assert len(rows) == 15
    for row in rows:
        if row["expected"] == "refused with reason":
            with pytest.raises(InputError, match="truncated" if "short" in row["file"] else "too long"):
                load(formats / row["file"])
            continue
        stack, reference = load(formats / row["file"]), np.load(formats / row["reference"]).transpose(2, 0, 1)
        assert [plane.wavelength for plane in stack.planes] == [450, 550, 650, 750, 940], row["file"]
        if row["bits"] == "16":
            assert np.array_equal(pixels(stack), reference), row["file"]
        else:
            known = np.array([plane.usable() for plane in stack.planes])
            assert (~known).sum() == (~known[:, :3, :3]).sum() == 45
            read, meant = pixels(stack)[known], reference[known]
            assert np.abs(read - meant * (read.sum() / meant.sum())).max() < 1


@pytest.mark.parametrize("kind", ["<u2", ">u2", "<f4", ">f4"])
def test_with_no_byte_order_the_one_that_makes_a_picture_is_taken(tmp_path, kind):
    values = (VALUES // 40 + 1000).astype(kind)
    unsaid = load(write_cube(tmp_path / "a", values, byte_order=None))
    assert np.array_equal(pixels(unsaid), pixels(load(write_cube(tmp_path / "b", values))))


def test_gains_and_offsets_are_applied_and_what_was_clipped_stays_so(tmp_path):
    stored = (VALUES * np.array([1, 2, 4])[:, None, None] + np.array([0, 0, 12000])[:, None, None]).astype(
        "<u2"
    )
    stored[2, 5, 5] = 65535
    given = {"data_gain_values": "{1, 0.5, 0.25}", "data_offset_values": "{0, 0, -3000}"}
    stack = load(write_cube(tmp_path / "a", stored, **given))
    gains = (pixels(stack) / VALUES)[:, 6:]
    assert gains == pytest.approx(gains.mean(), rel=0.001)
    assert not stack.planes[2].usable()[5, 5]
