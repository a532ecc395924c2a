import numpy as np
import pytest

from oakgall.vision.illumination import flatten, light_plane

Y, X = np.indices((60, 80))
LIGHT = 30_000 + 200.0 * X - 100 * Y


def test_the_plane_ignores_ink_that_was_taken_for_support():
    page = LIGHT + np.random.default_rng(0).normal(0, 50, LIGHT.shape)
    page[:15, :50] *= 0.3
    assert light_plane(page, np.ones(page.shape, bool)) == pytest.approx(LIGHT, rel=0.002)


def test_one_ink_is_one_grey_under_uneven_light():
    ink = X % 8 < 5  # more ink than support, so only the mask can tell which is which
    flat = flatten((LIGHT * np.where(ink, 0.25, 1)).astype(np.uint16), ~ink)
    assert flat == pytest.approx(np.where(ink, 0.25, 1), abs=1e-3)


def test_a_black_image_is_blank():
    assert (flatten(np.zeros((9, 9), np.uint8), np.ones((9, 9), bool)) == 1).all()
