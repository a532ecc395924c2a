import numpy as np
import pytest
from skimage.feature import graycomatrix, graycoprops

from oakgall.vision.texture.features import (
    FEATURE_NAMES,
    cooccurrence,
    describe_window,
    first_order,
    second_order,
    standardise,
)

SMALL = np.array([[0, 0, 1, 1], [0, 0, 1, 1], [0, 2, 2, 2], [2, 2, 3, 3]], np.uint8)
ALL = np.ones((4, 4), bool)


def test_the_matrix_of_a_small_image():
    counts = [[4, 2, 1, 0], [2, 4, 0, 0], [1, 0, 6, 1], [0, 0, 1, 2]]
    assert cooccurrence(SMALL, ALL, 4, 0) * 24 == pytest.approx(np.array(counts))


def test_45_degrees_is_up_and_to_the_right():
    assert cooccurrence(np.array([[0, 1], [2, 3]], np.uint8), ALL[:2, :2], 4, 45)[2, 1] == 0.5


def test_a_pair_needs_both_pixels_in_ink():
    counts = [[0, 0, 0, 0], [0, 4, 0, 0], [0, 0, 6, 1], [0, 0, 1, 2]]
    assert cooccurrence(SMALL, SMALL > 0, 4, 0) * 14 == pytest.approx(np.array(counts))


def test_second_order_features_on_paper():
    matrix = np.zeros((4, 4))
    matrix[0, 0] = matrix[0, 2] = matrix[2, 0] = matrix[3, 3] = 1 / 4
    # Both means are 5/4, both variances 27/16 and the covariance 11/16: eigenvalues of 38/16 and 1.
    assert second_order(matrix) == pytest.approx([2, 2, 38 / 16, 1, 0, 1 / 2, 0, 0, 0])


def test_first_order_features_on_paper():
    entropy = 2 - 0.75 * np.log2(3)
    assert first_order(np.array([0, 0, 0, 3]), 4) == pytest.approx([1 / 4, 3 / 16, 3 / 32, 3 / 19, entropy])


# scikit-image's rows run downwards, so its diagonals are ours exchanged.
@pytest.mark.parametrize(("angle", "theirs"), [(0, 0), (45, 135), (90, 90), (135, 45)])
def test_a_full_mask_agrees_with_scikit_image(angle, theirs):
    grey = np.random.default_rng(0).integers(0, 256, (70, 90), np.uint8)
    ink = np.ones(grey.shape, bool)
    matrix = graycomatrix(grey, [1], [np.radians(theirs)], 256, symmetric=True, normed=True)
    p = matrix[:, :, 0, 0]
    assert np.allclose(cooccurrence(grey, ink, 256, angle), p)

    ours = dict(zip(FEATURE_NAMES, describe_window(grey, ink, 256), strict=True))
    i, j = np.indices(p.shape)
    small, large = np.linalg.eigvalsh(np.cov(i.ravel(), j.ravel(), aweights=p.ravel(), bias=True))
    assert ours[f"contrast_{angle}"] == pytest.approx(graycoprops(matrix, "contrast").item())
    assert ours[f"entropy_{angle}"] == pytest.approx(-(p[p > 0] * np.log2(p[p > 0])).sum())
    assert [ours[f"eigenvalue_{n}_{angle}"] for n in (1, 2)] == pytest.approx([large, small])
    for b in range(5):
        band = (2**b <= abs(i - j)) & (abs(i - j) < 2 ** (b + 1))
        assert ours[f"band_{b}_{angle}"] == pytest.approx(p[band].sum())


def test_ink_with_no_neighbours_still_has_41_finite_features():
    features = describe_window(SMALL, np.eye(4, dtype=bool), 4)
    assert features.shape == (41,)
    assert np.isfinite(features).all()


def test_standardising_drops_what_never_varies():
    assert standardise(np.array([[1.0, 5], [3, 5]])).tolist() == [[-1], [1]]
