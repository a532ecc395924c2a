import numpy as np

from oakgall.vision.morphology import otsu


def test_otsu_parts_greys_that_eight_bits_would_merge():
    assert otsu(np.array([[40_000, 40_002, 40_050, 40_051]], np.uint16)).tolist() == [
        [True, True, False, False]
    ]


def test_otsu_finds_nothing_in_one_grey():
    assert not otsu(np.full((4, 4), 7, np.uint8)).any()
