import cv2
import numpy as np
import pytest

from oakgall.vision.matching.measures import _spectra
from oakgall.vision.matching.picture import Picture
from oakgall.vision.matching.registration import PolynomialWarp, align, register_finely, register_roughly

IDENTITY = np.eye(2, 3)


def test_a_warp_from_a_pose_keeps_its_scale_and_mirroring():
    warp = PolynomialWarp.from_pose(np.array([[0, 0.5, 0.1], [0.5, 0, 0.2]]), np.array([2, 0.5]))
    np.testing.assert_allclose(warp.linear, [[0, 0.5], [0.5, 0]])
    assert warp.scale == pytest.approx(0.5)
    assert warp.mirrored


def test_a_curled_page_is_laid_flat(printed):
    flat = printed(2, size=260)
    y, x = np.indices(flat.shape, np.float32)
    curl = 9 * (x / x.max()) ** 3
    curled = cv2.remap(flat, x + curl - 4, y + curl + 3, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    rough = register_roughly(Picture(flat), Picture(curled), IDENTITY)

    aligned = align(register_finely(rough), 280)
    assert np.corrcoef(flat.ravel(), curled.ravel())[0, 1] < 0.3
    assert np.corrcoef(aligned.frame[aligned.inside], aligned.other[aligned.inside])[0, 1] > 0.99


def test_a_pose_that_barely_overlaps_is_refused(printed):
    picture = Picture(printed(2))
    assert register_roughly(picture, picture, np.array([[1, 0, 0.7], [0, 1, 0.0]])) is None


def test_tile_spectra_equal_numpys_fft():
    tile = np.random.default_rng(0).standard_normal((16, 16)).astype(np.float32)
    window = np.sin(np.pi * (np.arange(16) + 0.5) / 16)
    expected = np.fft.rfft2(tile * np.outer(window, window)).T.ravel()
    np.testing.assert_allclose(_spectra(tile, 16)[0], expected, atol=1e-4)
