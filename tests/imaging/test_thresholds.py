import numpy as np
from skimage.filters import threshold_sauvola

from oakgall.imaging.thresholds import otsu, sauvola


def test_sauvola_agrees_with_scikit_image():
    grey = np.random.default_rng(0).random((50, 70))
    assert (sauvola(grey, 15, k=0.3) == (grey < threshold_sauvola(grey, 15, k=0.3, r=0.5))).all()


def test_otsu_parts_greys_that_eight_bits_would_merge():
    assert otsu(np.array([[40_000, 40_002, 40_050, 40_051]], np.uint16)).tolist() == [
        [True, True, False, False]
    ]


def test_otsu_finds_nothing_in_one_grey():
    assert not otsu(np.full((4, 4), 7, np.uint8)).any()
