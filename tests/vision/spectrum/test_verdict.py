"""Verdicts and ink types on specimens, in which everything but the ink can be changed."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from oakgall.geometry import Box
from oakgall.specimens.manuscripts import (
    CARBON,
    IRON_GALL,
    PALE_IRON_GALL,
    SEPIA,
    STAIN,
    VERMILION,
    Passage,
    colour_scan,
    photograph,
    write_leaf,
)
from oakgall.specimens.scribe import Hand
from oakgall.vision.ink_verdicts import InkVerdict
from oakgall.vision.light import Light
from oakgall.vision.mask import find_writing
from oakgall.vision.spectrum.densities import Tone, shapes_of, summarise
from oakgall.vision.spectrum.fading import Seen, ink_type
from oakgall.vision.spectrum.tiles import measure_tiles
from oakgall.vision.spectrum.verdict import DIFFERENT_FROM, Sample, curve_of, judge
from oakgall.vision.stack import Stack, planes_of

DIFFERENT, INDISTINGUISHABLE, INCONCLUSIVE = InkVerdict
LEFT, RIGHT = Box(40, 40, 320, 220), Box(400, 40, 320, 220)
HAND = Hand.random(np.random.default_rng(0))


def leaf_of(left=IRON_GALL, right=IRON_GALL, hand=HAND, seed=0):
    passages = [Passage("left", LEFT, left, HAND), Passage("right", RIGHT, right, hand)]
    return write_leaf(760, 300, passages, np.random.default_rng(seed), stains=0)


def stack_of(leaf, wavelengths=(None, 940), linear=False):
    """None stands for a colour scan."""
    rng = np.random.default_rng(1)
    planes = []
    for at, wavelength in enumerate(wavelengths):
        image = photograph(leaf, wavelength, rng) if wavelength else colour_scan(leaf, rng)
        planes += planes_of(image, Light(wavelength), at, linear and bool(wavelength))
    return Stack("leaf", tuple(planes))


def retouched(stack, change):
    planes = (replace(plane, pixels=change(plane).clip(0, 65535).astype(np.uint16)) for plane in stack.planes)
    return replace(stack, planes=tuple(planes))


def sample(stack, box, name="left"):
    crop = stack.crop(box)
    return Sample(name, stack.name, measure_tiles(crop, find_writing(crop)))


def verdict(stack):
    return judge(sample(stack, LEFT), sample(stack, RIGHT, "right"))


def on_right(value):
    return np.where(np.arange(760) > 380, value, 1.0)


def test_density_is_the_log_of_support_over_ink_and_the_shape_has_length_one():
    bars = np.indices((96, 96))[1] % 16 < 5
    images = {500: np.where(bars, 10_000, 40_000), 900: np.where(bars, 25_000, 50_000)}
    grain = np.random.default_rng(0).integers(-20, 21, bars.shape)
    planes = [planes_of((image + grain).astype(np.uint16), Light(nm), nm)[0] for nm, image in images.items()]
    stack = Stack("bars", tuple(planes))
    writing = replace(find_writing(stack), ink=bars, support=~bars)
    bands = curve_of(Sample("bars", "bars", measure_tiles(stack, writing))).bands
    assert [band.density for band in bands] == pytest.approx(np.log([4, 2]), abs=0.002)
    assert [band.share for band in bands] == pytest.approx(np.array([2, 1]) / np.sqrt(5), abs=0.002)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seed", "bands"), list(enumerate([(None,), (None, 940), (450, 550, 650, 850, 1100)]))
)
@pytest.mark.parametrize("change", ["hand", "pen", "thin", "thick", "dips", "stain", "light"])
def test_one_ink_is_not_called_different(change, bands, seed):
    hands = {
        "hand": Hand.random(np.random.default_rng(seed), 14, cursive=True),
        "pen": replace(HAND, pen=0.4, height=26),
        "dips": replace(HAND, words_per_dip=50),
    }
    leaf = leaf_of(hand=hands.get(change, HAND), seed=seed)
    amount = {"thin": 0.5, "thick": 2.2}.get(change, 1)
    leaf = replace(leaf, amounts=(leaf.amounts[0], leaf.amounts[1] * amount))
    if change == "stain":
        leaf = replace(leaf, stain=leaf.stain + on_right(2.5) - 1)
    stack = stack_of(leaf, bands)
    if change == "light":
        stack = retouched(stack, lambda plane: plane.pixels * np.linspace(1, 0.3 + 0.1 * plane.exposure, 760))
    pair = verdict(stack)
    assert pair.difference is not None
    assert pair.verdict is not DIFFERENT
    if change in {"stain", "light"}:  # under the true tone curve, both cancel
        assert pair.low < 0.5
    if change in {"hand", "dips"}:
        assert pair.verdict is INDISTINGUISHABLE


@pytest.mark.parametrize("seed", range(3))
def test_two_inks_in_one_hand_that_differ_only_in_infrared_are_different(seed):
    leaf = leaf_of(right=SEPIA, seed=seed)
    pair = verdict(stack_of(leaf))
    assert pair.verdict is DIFFERENT
    assert DIFFERENT_FROM < pair.low <= pair.difference <= pair.high
    assert pair.reason.startswith("In infrared (940 nm), left fades more than right.")
    by_eye = verdict(stack_of(leaf, (None,)))
    assert by_eye.verdict is INDISTINGUISHABLE
    assert "infrared might part them" in by_eye.reason


def test_a_verdict_does_not_depend_on_the_order():
    stack = stack_of(leaf_of(right=CARBON))
    a, b = sample(stack, LEFT), sample(stack, RIGHT, "right")
    pair, other = judge(a, b), judge(b, a)
    assert (pair.reason, pair.low, pair.high) == (
        other.reason,
        pytest.approx(other.low),
        pytest.approx(other.high),
    )


def test_more_of_an_ink_is_not_taken_for_agreement():
    leaf = leaf_of(CARBON, CARBON)
    pair = verdict(stack_of(replace(leaf, amounts=(leaf.amounts[0], leaf.amounts[1] * 0.4)), (None,)))
    assert (pair.verdict, "times as dense" in pair.reason) == (INCONCLUSIVE, True)


def test_a_difference_that_follows_a_stain_is_inconclusive():
    def stained(plane):  # the ink's surface returns light that the stain never touches
        return 4000 + 0.9 * plane.pixels * on_right(np.exp(-2 * STAIN.density(plane.wavelength)))

    pair = verdict(retouched(stack_of(leaf_of(CARBON, CARBON), (460, 550, 620), linear=True), stained))
    assert pair.difference > DIFFERENT_FROM
    assert (pair.verdict, "stain" in pair.reason) == (INCONCLUSIVE, True)


def test_a_verdict_must_hold_under_every_tone_curve():
    stack = stack_of(leaf_of(right=SEPIA), (550, 940), linear=True)
    unknown = replace(stack, planes=tuple(replace(plane, linear=False) for plane in stack.planes))
    a, b = sample(unknown, LEFT), sample(unknown, RIGHT)
    linear, either = verdict(stack), judge(a, b)
    assert either.low < linear.low or either.high > linear.high
    assert either.low <= linear.low <= linear.high <= either.high
    between = judge(a, b, limit=either.low + 1e-6)
    assert (between.verdict, "tone curve" in between.reason) == (INCONCLUSIVE, True)


def test_words_are_resampled_and_not_their_tiles():
    tiles = sample(stack_of(leaf_of()), LEFT).tiles
    order = np.argsort(shapes_of(tiles, Tone.LINEAR).shape[:, -1])
    alike_in_a_word = replace(tiles.take(order), words=np.arange(len(tiles)) // 20)
    independent = replace(tiles, words=np.arange(len(tiles)))
    wide, narrow = (
        summarise(tiles, Tone.LINEAR, np.random.default_rng(0)).resampled[:, -2].std()
        for tiles in (alike_in_a_word, independent)
    )
    assert wide > 2 * narrow


@pytest.mark.parametrize("box", [Box(400, 262, 300, 36), Box(404, 56, 24, 28)], ids=["blank", "letter"])
def test_too_little_ink_is_inconclusive(box):
    stack = stack_of(leaf_of(right=CARBON))
    pair = judge(sample(stack, LEFT), sample(stack, box, "scrap"))
    assert (pair.verdict, pair.similarity) == (INCONCLUSIVE, None)
    assert pair.reason.startswith("Too little ink")
    assert "scrap" in pair.reason


def test_clipped_pixels_and_clipped_bands_are_left_out():
    stack = stack_of(leaf_of())
    glints = cv2.resize(np.random.default_rng(0).random((100, 253)), (760, 300)) * on_right(2) > 1.6
    glinting = retouched(stack, lambda plane: np.where(glints & (plane.exposure == 1), 65535, plane.pixels))
    writing = find_writing(stack.crop(RIGHT))
    clean, clipped = (
        curve_of(Sample("", "", measure_tiles(taken.crop(RIGHT), writing))) for taken in (stack, glinting)
    )
    assert clipped.bands[-1].density == pytest.approx(clean.bands[-1].density, abs=0.02)

    burnt = retouched(stack, lambda plane: plane.pixels * on_right(1 + plane.exposure))
    assert verdict(burnt).verdict is INDISTINGUISHABLE
    assert "940" not in verdict(burnt).reason
    assert "clipped to black or white: 940 nm" in ink_type(sample(burnt, RIGHT)).reason


def test_fluorescence_tells_inks_apart_but_is_no_reflectance():
    leaf = leaf_of()
    glowing = replace(leaf, amounts=(leaf.amounts[0], leaf.amounts[1] * -0.1))
    glow = planes_of(photograph(glowing, 400, np.random.default_rng(0)), Light(850, fluorescence=True), 5)
    scan = stack_of(leaf, (None,))
    stack = replace(scan, planes=scan.planes + glow)
    assert (verdict(stack).verdict, "fluorescence" in verdict(stack).reason) == (DIFFERENT, True)
    assert "no infrared band" in ink_type(sample(stack, LEFT)).reason
    assert "only fluorescence" in verdict(replace(stack, planes=glow)).reason


def test_captures_are_compared_in_the_bands_that_they_share():
    def across(these, those):
        other = replace(stack_of(leaf_of(SEPIA), those), name="other")
        return judge(sample(stack_of(leaf_of(), these), LEFT), sample(other, LEFT, "there"))

    assert "than two cameras commonly do" in across((550, 700, 940), (550, 940, 1100)).reason
    assert "cannot be compared" in across((550, 850), (550, 940)).reason
    assert "One band" in across((550,), (550,)).reason


def test_one_ink_is_not_different_for_a_band_saved_for_the_eye():
    deep = stack_of(leaf_of())
    shallow = (255 * (deep.planes[-1].pixels / 65535) ** (1 / 2.2)).astype(np.uint8)
    other = Stack("other", deep.planes[:3] + planes_of(shallow, Light(940), 1))
    pair = judge(sample(deep, LEFT), sample(other, RIGHT, "there"))
    assert pair.difference > DIFFERENT_FROM
    assert (pair.verdict, "tone curve" in pair.reason) == (INCONCLUSIVE, True)


@pytest.mark.parametrize(
    ("ink", "wavelength", "seen", "fits", "unfit"),
    [
        (PALE_IRON_GALL, 940, Seen.FADES, "iron-gall", "carbon"),
        (IRON_GALL, 1100, Seen.FADES, "iron-gall", "carbon"),
        (IRON_GALL, 850, Seen.PARTLY_FADES, "carbon mixed with iron-gall", "pencil"),
        (SEPIA, 1600, Seen.FADES, "sepia", "carbon"),
        (SEPIA, 850, Seen.STAYS_DARK, "sepia", "dye"),
        (CARBON, 940, Seen.STAYS_DARK, "carbon mixed with", "dye"),
        (CARBON, 1300, Seen.STAYS_DARK, "carbon (lampblack", "sepia"),
        (VERMILION, 940, Seen.FADES, "vermilion", "iron-gall"),
    ],
)
def test_ink_type_says_what_was_seen_and_what_fits(ink, wavelength, seen, fits, unfit):
    found = ink_type(sample(stack_of(leaf_of(ink), (460, 550, 620, wavelength)), LEFT))
    assert found.seen is seen
    assert fits in "; ".join(found.fits)
    assert unfit not in "; ".join(found.fits)
    assert (found.low + found.high) / 2 == pytest.approx(
        min(1, ink.density(wavelength) / ink.density(550)), abs=0.15
    )


def test_a_scans_unknown_tone_curve_widens_what_was_seen():
    found = ink_type(sample(stack_of(leaf_of()), LEFT))
    assert found.low < IRON_GALL.density(940) / IRON_GALL.density(550) + 0.04 < found.high
    assert (found.seen, "tone curve" in found.reason) == (Seen.FADES_OR_PARTLY, True)
    assert "iron-gall" in found.fits


def test_a_page_of_two_kinds_gets_no_one_type():
    stack = stack_of(leaf_of(PALE_IRON_GALL, CARBON))
    found = ink_type(sample(stack, stack.box))
    assert (found.seen, found.fits) == (Seen.VARIES, ())


@pytest.mark.parametrize(
    ("bands", "advice"), [((None,), "infrared, at 940 nm"), ((850, 940), "colour photograph")]
)
def test_ink_type_names_the_image_that_is_missing(bands, advice):
    found = ink_type(sample(stack_of(leaf_of(), bands), LEFT))
    assert (found.seen, found.fits, advice in found.reason) == (Seen.CANNOT_TELL, (), True)
