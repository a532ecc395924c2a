"""What an archive's scan has besides its writing, and what else can be asked of one."""

import hashlib
import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image

import oakgall
from oakgall import Box, CaptureOptions, Region
from oakgall.inks.maps import from_map
from oakgall.specimens.manuscripts import (
    CARBON,
    IRON_GALL,
    VERMILION,
    Passage,
    colour_scan,
    photograph,
    write_leaf,
)
from oakgall.specimens.scribe import Hand

TEXT, FIRST, SECOND = Box(50, 40, 660, 330), Box(60, 400, 280, 100), Box(420, 540, 280, 100)


def leaf_of(*parts):
    rng = np.random.default_rng(5)
    hand = Hand.random(rng)
    return write_leaf(760, 700, [Passage("", box, ink, hand) for box, ink in parts], rng, 0)


def scan_of(leaf):
    return (colour_scan(leaf, np.random.default_rng(0)) >> 8).astype(np.uint8)


@pytest.fixture(scope="module")
def rubricated():
    return scan_of(leaf_of((TEXT, IRON_GALL), (FIRST, VERMILION), (SECOND, VERMILION)))


def saved(image, path):
    Image.fromarray(image).save(path)
    return path


def test_a_border_and_a_banner_are_not_writing_unless_a_person_says_so(rubricated):
    scan = np.pad(rubricated, ((12, 170), (12, 12), (0, 0)), constant_values=8)
    banner = Box(60, 750, 640, 110)
    scan[banner.slices] = 255
    cv2.putText(scan, "The Library MS 12", (80, 830), cv2.FONT_HERSHEY_SIMPLEX, 1.8, (20, 20, 160), 4)
    ink = oakgall.mask_ink(scan).ink
    assert ink[52:382].mean() > 0.03
    assert ink[14:715, 14:].sum() == ink.sum()
    drawn = oakgall.mask_ink(scan, CaptureOptions(leaf=banner)).ink
    assert drawn[banner.slices].sum() == drawn.sum() > 1000
    with pytest.raises(oakgall.InputError, match="lies outside"):
        oakgall.mask_ink(scan, CaptureOptions(leaf=Box(5000, 0, 90, 90)))


@pytest.mark.slow
def test_the_labels_have_the_captures_size_and_the_rows_say_where_they_are_from(rubricated, run, tmp_path):
    file = saved(rubricated, tmp_path / "f1.png")
    done = run("ink", "survey", file, "--labels", "labels.png", "--format", "csv")
    labels = cv2.imread(str(tmp_path / "labels.png"), cv2.IMREAD_UNCHANGED)
    assert labels.shape == (700, 760)
    assert [np.bincount(labels[box.slices].ravel())[1:].argmax() + 1 for box in (TEXT, FIRST, SECOND)] == [
        1,
        2,
        2,
    ]
    assert done.stdout.splitlines()[1].endswith(f"f1.png,{hashlib.sha256(file.read_bytes()).hexdigest()},2")
    assert "Beside group 2, group 1 is bluer or greyer" in done.stderr
    assert run("ink", "survey", file, "--labels", file).returncode == 2


def test_one_box_finds_the_rest_of_its_ink(rubricated):
    strokes = from_map(oakgall.survey_inks(rubricated, like=FIRST).maps[0].strokes)
    assert (strokes[SECOND.slices] == 1).sum() > 0.8 * (strokes[SECOND.slices] > 0).sum()
    assert not (strokes[TEXT.slices] == 1).any()
    with pytest.raises(oakgall.InputError, match="Too little ink"):
        oakgall.survey_inks(rubricated, like=Box(60, 560, 200, 90))


def test_a_comparison_shows_the_pixels_that_it_measured(rubricated, tmp_path):
    found = oakgall.compare_inks(rubricated, regions=[TEXT, FIRST], measured=tmp_path / "measured.png")
    strokes = from_map(found.measured[0]) > 0
    assert strokes[TEXT.slices].sum() + strokes[FIRST.slices].sum() == strokes.sum()
    assert rubricated[strokes].mean() < 0.8 * rubricated.mean()
    assert (found.table().as_dicts()[0]["box_b"], (tmp_path / "measured.png").exists()) == (str(FIRST), True)


@pytest.mark.parametrize(
    "camera",
    [
        lambda light: light ** np.array([0.9, 1, 1.1]),
        lambda light: light + (1 - light) * np.array([0.02, 0.06, 0.14]),
        lambda light: light + 0.3 * (light - light.mean(axis=2, keepdims=True)),
    ],
    ids=["warm", "glare", "vivid"],
)
def test_another_camera_makes_no_other_ink(rubricated, camera):
    text = rubricated[:380]
    (pair,) = oakgall.compare_inks([text, (255 * camera(text / 255).clip(0, 1)).astype(np.uint8)]).pairs
    assert pair.verdict != "different"


def test_red_and_brown_differ_whatever_the_camera(rubricated):
    assert oakgall.compare_inks([rubricated[:380], rubricated[380:]]).pairs[0].verdict == "different"


def test_the_same_pixels_at_two_depths_are_alike(rubricated, tmp_path):
    tifffile.imwrite(tmp_path / "deep.tif", rubricated[:380].astype(np.uint16) * 257)
    (pair,) = oakgall.compare_inks(
        [saved(rubricated[:380], tmp_path / "plain.png"), tmp_path / "deep.tif"]
    ).pairs
    assert (pair.verdict, pair.difference) == ("indistinguishable", pytest.approx(0, abs=0.05))


def test_writing_is_uncovered_from_under_another_ink(tmp_path):
    under, over = Box(50, 40, 660, 400), Box(57, 243, 650, 420)
    leaf = leaf_of((under, CARBON), (over, VERMILION))
    regions = [Region("black", "f1", Box(50, 40, 660, 190)), Region("red/2", "f1", Box(57, 450, 650, 210))]
    found = oakgall.separate_inks(
        saved(scan_of(leaf), tmp_path / "f1.png"), regions=regions, output=tmp_path / "apart"
    )
    for ink, box, amount in zip(found.inks, (under, over), leaf.amounts, strict=True):
        truth = np.zeros((700, 760))
        truth[box.slices] = amount
        assert np.corrcoef(truth[243:440].ravel(), cv2.imread(str(ink.file), 0)[243:440].ravel())[0, 1] < -0.8


def test_inks_that_are_too_alike_to_unmix_are_not_pictured_twice(rubricated):
    black, red, again = oakgall.separate_inks(rubricated, regions=[TEXT, FIRST, SECOND]).inks
    assert (black.like, red.like) == ((), ("region 3",))
    assert ((red.image < 128) & (again.image < 128)).sum() < 0.05 * (red.image < 128).sum()
    assert (black.image[FIRST.slices] < 128).mean() < 0.005


def test_a_component_brings_out_faded_writing_beside_dark(tmp_path):
    leaf = leaf_of((TEXT, CARBON), (TEXT.grown(-9, -13), VERMILION))
    leaf = replace(leaf, amounts=(leaf.amounts[0], 0.12 * leaf.amounts[1]))
    tifffile.imwrite(tmp_path / "f1.tif", colour_scan(leaf, np.random.default_rng(0)))
    viewed = oakgall.view_capture(tmp_path / "f1.tif", output=tmp_path / "view", components=TEXT)
    images = [tifffile.imread(file) for file in viewed.components]
    assert [(image.dtype, image.shape) for image in images] == [(np.uint16, (700, 760))] * 6
    faded = leaf.amounts[1].ravel()
    plain, *made = (
        abs(np.corrcoef(faded, image[TEXT.grown(-9, -13).slices].ravel())[0, 1])
        for image in (scan_of(leaf)[..., 1], *images)
    )
    assert max(made) > 2 * plain
    assert len(oakgall.view_capture(tmp_path / "view", output=tmp_path / "again").bands) == 1


@pytest.fixture(scope="module")
def bands():
    leaf, rng = leaf_of((TEXT, IRON_GALL)), np.random.default_rng(0)
    return {wavelength: photograph(leaf, wavelength, rng) for wavelength in (535, 940, 1005, 1605)}


def test_swapped_photographs_and_one_given_twice_are_refused(bands, tmp_path):
    with pytest.raises(oakgall.InputError, match="seem to be swapped"):
        oakgall.type_inks(options=CaptureOptions(visible=bands[940], infrared=bands[535], aligned=True))
    colour = scan_of(leaf_of((TEXT, IRON_GALL)))
    (failure,) = oakgall.type_inks(options=CaptureOptions(visible=bands[940], infrared=colour)).failures
    assert "seem to be swapped" in failure.cause
    tifffile.imwrite(tmp_path / "a.tif", bands[535])
    shutil.copy(tmp_path / "a.tif", tmp_path / "b.tif")
    with pytest.raises(oakgall.InputError, match="are one image"):
        oakgall.type_inks(options=CaptureOptions(visible=tmp_path / "a.tif", infrared=tmp_path / "b.tif"))


def test_a_long_band_does_not_offer_what_a_shorter_one_excludes(bands):
    def fits(*wavelengths):
        chosen = {wavelength: bands[wavelength] for wavelength in wavelengths}
        return oakgall.type_inks(chosen, CaptureOptions(aligned=True, linear=True)).types[0].fits

    assert "sepia" in fits(535, 1605)
    assert "iron-gall" in fits(535, 1005, 1605)
    assert set(fits(535, 1005, 1605)) <= set(fits(535, 1005)) - {"sepia"}


def test_megavisions_names_are_read_and_only_its_reflected_bands_are_taken(bands, tmp_path):
    (folder := tmp_path / "leaf").mkdir()
    others = [
        "+MB535GN_034_F",
        "+MB940IR_012_R",
        "+TX940IR_045_F",
        "+RE870IR_030_F",
        "_KTK_pseudo_MB365UV-VIS",
        "_940nm_transmitted",
    ]
    for name, wavelength in {
        "+MB535GN_004_F": 535,
        "+MB940IR_012_F": 940,
        "+WBUVG58_015_F": 1005,
        **dict.fromkeys(others, 535),
    }.items():
        tifffile.imwrite(folder / f"0015_000001{name}.tif", bands[wavelength])
    viewed = oakgall.view_capture(folder, CaptureOptions(aligned=True), output=tmp_path / "view")
    assert [(str(own.band.light), own.band.source[-9:-4]) for own in viewed.bands] == [
        ("535 nm", "004_F"),
        ("940 nm", "012_F"),
        ("fluorescence", "015_F"),
    ]
    pair = CaptureOptions(
        visible=folder / "0015_000001+MB535GN_004_F.tif", infrared=folder / "0015_000001+TX940IR_045_F.tif"
    )
    with pytest.raises(oakgall.UsageError, match="transmitted light"):
        oakgall.type_inks(options=pair)
