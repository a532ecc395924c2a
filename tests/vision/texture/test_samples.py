import numpy as np
import pytest

from oakgall.geometry import Box, Region
from oakgall.specimens.manuscripts import CARBON, IRON_GALL, Passage, photograph, write_leaf
from oakgall.specimens.scribe import Hand
from oakgall.vision.light import Light
from oakgall.vision.mask import find_writing
from oakgall.vision.stack import Stack, planes_of
from oakgall.vision.texture.features import colour_features
from oakgall.vision.texture.samples import choose_band, find_segments, sample_ink, visible_and_infrared

TEXT, GLOSS, BLANK = Box(120, 120, 360, 240), Box(120, 360, 360, 120), Box(120, 520, 360, 150)


@pytest.fixture(scope="module")
def bands():
    rng = np.random.default_rng(0)
    hand = Hand.random(rng)
    leaf = write_leaf(600, 720, [Passage("a", TEXT, IRON_GALL, hand), Passage("b", GLOSS, CARBON, hand)], rng)
    return {nm: photograph(leaf, nm, rng) for nm in (550, 940, 1300)}


def stack_of(bands):
    planes = (planes_of(image, Light(nm), exposure=nm)[0] for nm, image in bands.items())
    return Stack("leaf", tuple(planes))


def sampled(bands, box, polygon=()):
    crop = stack_of(bands).crop(box)
    writing = find_writing(crop)
    return sample_ink(Region(str(box), "leaf", box, polygon=polygon), crop, writing.ink, writing.support)


def test_blank_support_has_no_writing(bands):
    assert [sampled(bands, box).has_writing for box in (TEXT, BLANK)] == [True, False]


def test_the_band_is_the_longest_at_which_every_ink_shows(bands):
    text, gloss = sampled(bands, TEXT), sampled(bands, GLOSS)
    assert choose_band([[gloss]]) == Light(1300)
    assert choose_band([[text], [gloss]]) == Light(940)
    for band in (550, 940):
        assert visible_and_infrared([[text], [gloss]], Light(band)) == (Light(550), Light(940))


def test_one_faded_segment_does_not_choose_a_pages_band(bands):
    assert choose_band([[sampled(bands, TEXT), *[sampled(bands, GLOSS)] * 9]]) == Light(1300)


def test_writing_that_shows_only_in_infrared_is_measured_there(bands):
    darkened = np.random.default_rng(0).normal(2000, 100, (720, 600)).astype(np.uint16)
    sample = sampled({445: darkened, 940: bands[940]}, GLOSS)
    assert (sample.shows(Light(445)), sample.shows(Light(940))) == (False, True)


def test_a_band_in_which_the_ink_is_clipped_is_passed_over(bands):
    crushed = np.where(bands[940] < 30000, 0, bands[940])
    sample = sampled({550: bands[550], 940: crushed}, GLOSS)
    assert not (sample.measurable(Light(940)) & (crushed[GLOSS.slices] == 0)).any()
    assert choose_band([[sample]]) == Light(550)


def test_a_polygon_keeps_only_the_ink_inside_it(bands):
    whole = sampled(bands, TEXT).ink
    half = sampled(bands, TEXT, ((120, 120), (300, 120), (300, 360), (120, 360))).ink
    assert np.array_equal(half[:, :180], whole[:, :180])
    assert whole[:, 180:].any()
    assert not half[:, 180:].any()


def test_colour_follows_the_hue_and_not_the_amount():
    densities = np.array([[1.0, 1.0], [2.0, 2.0], [5.0, np.nan]])
    for amount in (0.2, 1):
        assert colour_features(list(np.exp(-amount * densities))) == pytest.approx([1 / 8, 2 / 8, 5 / 8])


def test_segments_cover_the_writing_and_nothing_else(bands):
    page = bands[550].copy()
    page[:, :40] //= 10  # the binding
    page[600:603] //= 3  # a rule
    segments = find_segments(find_writing(stack_of({550: page})).ink)
    assert len(segments) >= 7
    assert all(box.intersection(Box(120, 120, 360, 360)) == box for box in segments)
