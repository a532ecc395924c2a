import numpy as np
import pytest

from oakgall.geometry import Box
from oakgall.vision.texture.features import choose_side, inked_windows, quantise


def inked(height, width):
    return np.ones((height, width), bool)


def test_windows_overlap_slightly_and_pass_over_blank_support():
    ink = inked(36, 88)
    ink[:, 56:] = False
    assert inked_windows(ink, 32) == [Box(0, 2, 32, 32), Box(28, 2, 32, 32)]


@pytest.mark.parametrize(
    ("other", "side"), [((800, 800), 256), ((70, 600), 64), ((20, 60), 16), ((9, 90), 256)]
)
def test_the_smallest_region_that_can_be_measured_sets_the_window(other, side):
    assert choose_side([[inked(900, 900)], [inked(*other)]]) == side


def test_levels_span_the_ink_of_all_samples_on_one_scale():
    dark, pale = quantise([np.linspace(0.9, 0.901, 500), np.linspace(0.901, 0.902, 500)], 64)
    assert set(dark) | set(pale) == set(range(64))
    assert dark.max() <= pale.min()
