import os

import cv2
import numpy as np
import pytest
import tifffile
from typer.testing import CliRunner

from oakgall import CaptureOptions, InputError, UsageError, view_capture
from oakgall.cli.main import app
from oakgall.geometry import Box
from oakgall.sources.captures.finding import find_captures
from oakgall.sources.captures.loading import load_stack
from oakgall.sources.images import read_grey

SIZE = (480, 360)


def strokes(seed):
    """Return how much of each pixel is covered by scribbles."""
    rng = np.random.default_rng(seed)
    ink = np.zeros(SIZE[::-1], np.uint8)
    for start in rng.uniform((0, 0), SIZE, (220, 2)):
        path = start + rng.normal(0, 7, (5, 2)).cumsum(axis=0)
        cv2.polylines(ink, [path.astype(np.int32)], False, 255, 2, cv2.LINE_AA)
    return cv2.GaussianBlur(ink / 255, (0, 0), 0.7)


def photograph(contrast, seed=0, turn=0, scale=1, shift=0, size=SIZE):
    matrix = cv2.getRotationMatrix2D((240, 180), turn, scale)
    matrix[:, 2] += shift
    cover = cv2.warpAffine(strokes(seed), matrix, size, flags=cv2.INTER_CUBIC)
    noise = np.random.default_rng(round(1000 * contrast)).normal(0, 0.008, cover.shape)
    return (40_000 * (1 - contrast * cover + noise)).astype(np.uint16)


@pytest.fixture
def leaf(tmp_path):
    def write(folder="leaf", **images):
        (tmp_path / folder).mkdir(exist_ok=True)
        for name, image in images.items():
            tifffile.imwrite(tmp_path / folder / f"{name}.tif", image)
        return tmp_path / folder

    return write


def load(*names, **options):
    return load_stack(find_captures(names, CaptureOptions(**options))[0])


def test_a_folder_is_read_by_its_names_and_aligned_bands_are_untouched(leaf):
    colour = np.dstack([photograph(contrast) for contrast in (0.5, 0.6, 0.7)])
    folder = leaf(f_940nm=photograph(0.1), f_uv=photograph(0.4), f=colour, f_mask=photograph(0.9))
    stack = load(folder)
    assert [plane.name for plane in stack.planes] == ["red", "green", "blue", "940 nm", "fluorescence"]
    assert [plane.name for plane in stack.reflected] == ["blue", "green", "red", "940 nm"]
    assert np.array_equal(stack.planes[3].pixels, photograph(0.1))
    assert stack.planes[3].placement.tiles > 8


@pytest.mark.parametrize(
    ("contrast", "move"),
    [
        (0.5, {"shift": 1.4}),
        (0.04, {"turn": 3, "scale": 1.08, "shift": 11}),
        (0.3, {"turn": 90, "scale": 0.7}),
        (0.3, {"turn": -25, "scale": 1.6, "shift": 150, "size": (800, 640)}),
    ],
)
def test_a_moved_band_is_put_back_even_where_its_ink_has_faded(leaf, contrast, move):
    plane = load(leaf(f_500nm=photograph(0.7), f_940nm=photograph(contrast, **move))).planes[1]
    assert plane.placement.turn == pytest.approx(move.get("turn", 0), abs=0.1)
    inside = plane.usable()
    darkness = 1 - plane.pixels[inside] / 40_000
    # A misplacement of one pixel takes away about a sixth of this.
    assert np.polyfit(strokes(0)[inside], darkness, 1)[0] == pytest.approx(contrast, rel=0.07)


def displaced(image, across, down):
    x, y = np.meshgrid(*(np.arange(side, dtype=np.float32) for side in SIZE))
    return cv2.remap(image, x + across(x, y), y + down(x, y), cv2.INTER_CUBIC, None, cv2.BORDER_REFLECT)


@pytest.mark.slow
def test_a_lens_is_undone_and_a_crumpled_leaf_is_refused(leaf):
    def barrel(x, y):
        return 0.04 * ((x - 240) ** 2 + (y - 180) ** 2) / 300**2

    lens = displaced(
        photograph(0.4), lambda x, y: (x - 240) * barrel(x, y), lambda x, y: (y - 180) * barrel(x, y)
    )
    crumpled = displaced(photograph(0.4), lambda x, y: 4 * np.sin(y / 30), lambda x, y: 4 * np.sin(x / 35))
    stack = load(leaf(f_500nm=photograph(0.7), f_850nm=lens, f_940nm=crumpled))
    assert [plane.name for plane in stack.planes] == ["500 nm", "850 nm"]
    corner = np.s_[15:110, 15:110]
    darkness = 1 - stack.planes[1].pixels[corner] / 40_000
    assert np.polyfit(strokes(0)[corner].ravel(), darkness.ravel(), 1)[0] == pytest.approx(0.4, rel=0.1)


def test_what_a_moved_band_clipped_or_missed_is_not_usable(leaf):
    moved = photograph(0.4, shift=12)
    moved[112:122, 112:122] = 65535
    plane = load(leaf(f_500nm=photograph(0.7), f_940nm=moved)).planes[1]
    assert not plane.usable()[100:110, 100:110].any()
    assert plane.usable()[5:90, 5:460].all()
    assert plane.crop(Box(460, 50, 20, 10)).usable().sum() == pytest.approx(75, abs=6)


def test_another_leaf_is_refused_and_a_blank_band_is_not(leaf):
    folder = leaf(f_500nm=photograph(0.7), f_850nm=photograph(0.5, seed=1), f_940nm=photograph(0))
    stack = load(folder)
    assert [plane.name for plane in stack.planes] == ["500 nm", "940 nm"]
    assert "f_850nm.tif was left out: too little of it matches f_500nm.tif" in stack.failures[0].cause
    assert len(load(folder, aligned=True).planes) == 3


def test_an_infrared_photograph_is_one_band_without_its_burnt_channel(leaf):
    infrared = np.dstack([np.full(SIZE[::-1], 65535, np.uint16), photograph(0.3), photograph(0.3)])
    folder = leaf(a=np.dstack([photograph(0.7), photograph(0.6), photograph(0.4)]), b=infrared)
    *_, plane = load(visible=folder / "a.tif", infrared=folder / "b.tif").planes
    assert plane.light.infrared
    assert np.array_equal(plane.pixels, photograph(0.3))


def test_leaving_out_the_first_band_keeps_its_grid(leaf):
    folder = leaf(f_450nm=photograph(0.7), f_600nm=photograph(0.6, shift=9), f_1100nm=photograph(0.1))
    (plane,) = load(folder, leave_out=["450", "1000-"]).planes
    assert (plane.name, round(plane.placement.x)) == ("600 nm", -9)
    with pytest.raises(UsageError, match="No band to leave out matches '460'"):
        load(folder, leave_out=["460"])


def test_white_and_dark_frames_undo_uneven_light_and_keep_clipping(leaf):
    light = np.linspace(0.4, 1, SIZE[0]) * np.ones((SIZE[1], 1))
    page = (photograph(0.7) * light + 3000).astype(np.uint16)
    page[5, 5] = 65535
    card, capped = (50_000 * light + 3000).astype(np.uint16), np.full_like(page, 3000)
    frames = leaf("frames", white_940nm=card, dark_940nm=capped, burnt=np.full_like(page, 65535))
    folder = leaf(f_940nm=page)
    (plane,) = load(folder, white=frames, dark=frames).planes
    assert np.argwhere(~plane.usable()).tolist() == [[5, 5]]
    np.testing.assert_allclose(plane.pixels[10:, 10:-10], photograph(0.7)[10:, 10:-10], rtol=0.015)
    with pytest.raises(InputError, match="white frame is burnt out"):
        load(folder, white=frames / "burnt.tif")


def test_twelve_bits_in_sixteen_clip_at_their_own_top(leaf):
    (plane,) = load(leaf(f=np.array([[0, 300, 4000, 4095]], np.uint16))).planes
    assert plane.usable().tolist() == [[False, True, True, False]]


def test_a_frame_of_a_file_is_a_band_only_when_the_table_says_which(tmp_path):
    tifffile.imwrite(
        tmp_path / "all.tif", np.stack([photograph(0.7), photograph(0.2)]), photometric="minisblack"
    )
    (tmp_path / "bands.csv").write_text("capture,file,nm,frame\nf,all.tif,500,1\nf,all.tif,940,2\n")
    assert np.array_equal(load("f", bands=tmp_path / "bands.csv").planes[1].pixels, photograph(0.2))
    with pytest.raises(InputError, match="holds 2 images"):
        load(tmp_path / "all.tif")


def test_a_folder_of_pages_is_not_taken_for_bands(leaf):
    with pytest.raises(InputError, match="has no wavelength in its name"):
        load(leaf(f1r=photograph(0.7), f1v=photograph(0.7)))
    with pytest.raises(InputError, match="are both 940 nm"):
        load(leaf("two", f1r_940nm=photograph(0.7), f1v_940nm=photograph(0.7)))


def write_dng(path, mosaic, orientation=1):
    tags = [
        (274, "H", 1, orientation),
        (33421, "H", 2, (2, 2)),  # the colour filter's pattern: red, green, green, blue
        (33422, "B", 4, (0, 1, 1, 2)),
        (50706, "B", 4, (1, 4, 0, 0)),  # DNG version
        (50708, "s", 0, "Test camera"),
        (50714, "H", 1, 256),  # black level
        (50717, "H", 1, 4095),  # white level
    ]
    tifffile.imwrite(path, mosaic.astype(np.uint16), photometric="cfa", extratags=tags, metadata=None)


def test_camera_raw_is_linear_upright_and_clipped_where_the_sensor_was(tmp_path):
    steps = np.repeat([0.1, 0.2, 0.8, 1.0], 32) * np.ones((64, 1))
    steps[::2, :96:2] /= 2  # red
    write_dng(tmp_path / "leaf.dng", np.rint(256 + steps * (4095 - 256)), orientation=6)
    red, green, _ = load(tmp_path / "leaf.dng").planes
    assert green.linear
    assert green.pixels.shape == read_grey(tmp_path / "leaf.dng").pixels.shape == (128, 64)
    assert green.pixels[16::32, 32] / 65535 == pytest.approx([0.1, 0.2, 0.8, 1], abs=0.002)
    assert red.pixels[16:96:32, 32] / 65535 == pytest.approx([0.05, 0.1, 0.4], abs=0.002)
    assert green.usable()[16::32, 32].tolist() == [True, True, True, False]


def test_a_truncated_raw_file_is_named(tmp_path):
    write_dng(tmp_path / "leaf.dng", np.full((64, 128), 900))
    os.truncate(tmp_path / "leaf.dng", 6000)
    with pytest.raises(InputError, match=r"leaf\.dng is .*LibRaw cannot read"):
        load(tmp_path / "leaf.dng")


def test_view_shows_faded_ink_red_and_its_folder_reads_back(leaf, tmp_path):
    infrared = photograph(0.05, shift=6)
    infrared[:, 240:] = photograph(0.7, shift=6)[:, 240:]
    folder = leaf(**{"f_colour": photograph(0.7), "f_850-nm": infrared})
    for _ in range(2):
        run = CliRunner().invoke(app, ["ink", "view", str(folder), "-o", str(tmp_path / "view")])
        assert (run.exit_code, "registered" in run.stdout) == (0, True)
    blue, _, red = cv2.split(cv2.imread(str(tmp_path / "view" / "false-colour.png")).astype(int))
    redness = np.where(strokes(0) > 0.8, red - blue, np.nan)
    assert np.nanmedian(redness[:, :220]) > 100
    assert abs(np.nanmedian(redness[:, 260:])) < 20
    again = load(tmp_path / "view")
    assert [(plane.name, plane.placement.resampled) for plane in again.planes] == [
        ("broadband", False),
        ("850- nm", False),
    ]


def test_view_never_writes_over_an_image_that_it_did_not_make(leaf):
    folder, other = leaf(**{"940nm": photograph(0.5)}), leaf("other", **{"940nm": photograph(0.6)})
    for output, message in ((folder, "holds the source images"), (other, "did not make it")):
        before = (output / "940nm.tif").read_bytes()
        with pytest.raises(UsageError, match=message):
            view_capture(folder, output=output)
        assert (output / "940nm.tif").read_bytes() == before


def test_the_faust_draft_is_registered(real_data):
    _, _, _, plane = load(real_data / "inks" / "faust" / "h58_unaligned").planes
    assert plane.placement.resampled
    assert plane.placement.tiles > 30
    assert plane.placement.residual < 0.5
