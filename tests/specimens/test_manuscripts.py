import numpy as np
import pytest

from oakgall.geometry import Box
from oakgall.specimens.manuscripts import (
    CARBON,
    IRON_GALL,
    SEPIA,
    VERMILION,
    Passage,
    colour_scan,
    photograph,
    write_leaf,
)
from oakgall.specimens.scribe import Hand


def leaf_in(ink):
    rng = np.random.default_rng(0)
    return write_leaf(300, 200, [Passage("text", Box(30, 30, 240, 140), ink, Hand.random(rng))], rng)


def contrast(ink, wavelength):
    leaf = leaf_in(ink)
    band = photograph(leaf, wavelength, np.random.default_rng(0))
    return 1 - np.median(band[leaf.strokes]) / np.median(band[~leaf.strokes])


def test_iron_gall_fades_and_carbon_does_not():
    assert contrast(IRON_GALL, 550) > 0.7 > 0.3 > contrast(IRON_GALL, 1100)
    assert contrast(CARBON, 1100) > 0.7
    assert contrast(VERMILION, 940) < 0.05


def test_sepia_differs_from_iron_gall_only_in_infrared():
    assert contrast(SEPIA, 550) == pytest.approx(contrast(IRON_GALL, 550), abs=0.02)
    assert contrast(SEPIA, 940) > contrast(IRON_GALL, 940) + 0.2


def test_the_hand_and_the_stains_do_not_follow_the_ink():
    one, other = leaf_in(IRON_GALL), leaf_in(CARBON)
    assert (one.stain == other.stain).all()
    assert (one.strokes == other.strokes).mean() > 0.99


def test_a_scan_is_repeatable_and_uses_sixteen_bits():
    scan, again = (colour_scan(leaf_in(SEPIA), np.random.default_rng(1)) for _ in range(2))
    assert (scan == again).all()
    assert scan.shape == (200, 300, 3)
    assert len(np.unique(scan)) > 10_000
