import numpy as np
import pytest

from oakgall.geometry import Box
from oakgall.inks.mask import ink_mask, stroke_width
from oakgall.inks.samples import sample_inks
from oakgall.inks.segments import find_segments
from oakgall.inks.texture.band import choose_band
from oakgall.records.captures import Light, Region
from oakgall.specimens.manuscripts.inks import CARBON, IRON_GALL
from oakgall.specimens.manuscripts.leaf import Passage, photograph, write_leaf
from oakgall.specimens.manuscripts.scribe import Hand

TEXT, GLOSS, BLANK = Box(120, 120, 360, 240), Box(120, 360, 360, 120), Box(120, 520, 360, 150)


@pytest.fixture(scope="module")
def leaf():
    rng = np.random.default_rng(0)
    hand = Hand.random(rng)
    return write_leaf(600, 720, [Passage("a", TEXT, IRON_GALL, hand), Passage("b", GLOSS, CARBON, hand)], rng)


@pytest.fixture(scope="module")
def bands(leaf):
    return {Light(nm): photograph(leaf, nm, np.random.default_rng(nm)) for nm in (550, 940, 1300)}


def sampled(bands, *boxes):
    crops = {light: [image[box.slices] for box in boxes] for light, image in bands.items()}
    return sample_inks([Region(str(box), "leaf", box) for box in boxes], crops)


@pytest.mark.parametrize("wavelength", [550, 940])
def test_the_mask_finds_dark_and_faded_strokes(leaf, bands, wavelength):
    found, true = ink_mask(bands[Light(wavelength)][TEXT.slices]), leaf.strokes[TEXT.slices]
    assert 2 * (found & true).sum() / (found.sum() + true.sum()) > 0.9


def test_stroke_width_of_a_ring():
    radius = np.hypot(*(np.indices((200, 200)) - 100))
    assert stroke_width((radius > 70) & (radius <= 78)) == pytest.approx(8, rel=0.05)


def test_blank_support_has_no_writing(bands):
    assert [sample.has_writing for sample in sampled(bands, TEXT, BLANK)] == [True, False]


def test_the_band_is_the_longest_at_which_every_ink_shows(bands):
    assert choose_band([sampled(bands, GLOSS)]) == Light(1300)
    assert choose_band([sampled(bands, TEXT), sampled(bands, GLOSS)]) == Light(940)


def test_one_faded_segment_does_not_choose_a_pages_band(bands):
    text, gloss = sampled(bands, TEXT, GLOSS)
    assert choose_band([[text, *[gloss] * 9]]) == Light(1300)


def test_a_band_out_of_register_is_passed_over(bands):
    shifted = {Light(550): bands[Light(550)], Light(940): np.roll(bands[Light(940)], (5, 5), (0, 1))}
    (sample,) = sampled(shifted, GLOSS)
    assert [light for light in shifted if sample.visibility[light].shows] == [sample.masked_in]


def test_writing_that_shows_only_in_infrared_is_masked_there(bands):
    darkened = np.random.default_rng(0).normal(2000, 100, (720, 600)).astype(np.uint16)
    (sample,) = sampled({Light(445): darkened, Light(940): bands[Light(940)]}, GLOSS)
    assert sample.masked_in == Light(940)


def test_segments_cover_the_writing_and_nothing_else(bands):
    page = bands[Light(550)].copy()
    page[:, :40] //= 10  # the binding
    page[600:603] //= 3  # a rule
    segments = find_segments(page)
    assert len(segments) >= 7
    assert all(box.intersection(Box(120, 120, 360, 360)) == box for box in segments)
