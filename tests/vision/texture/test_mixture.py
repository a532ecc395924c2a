import numpy as np
import pytest
from scipy.stats import multivariate_normal

from oakgall.vision.texture.mixture import Mixture, fit_mixture, label_shares, segment_label, similarity


def blobs(count, size=30):
    rng = np.random.default_rng(count)
    return np.repeat(rng.normal(0, 3, (count, 41)), size, axis=0) + rng.normal(0, 1, (count * size, 41))


@pytest.mark.parametrize("count", [1, 2, 5])
def test_description_length_finds_the_number_of_clusters(count):
    mixture = fit_mixture(blobs(count), np.random.default_rng(0))
    labels = mixture.explain(blobs(count))[0].argmax(axis=1).reshape(count, -1)
    assert mixture.clusters == count
    assert (labels == labels[:, :1]).all()


def test_k_can_be_fixed_even_past_the_distinct_windows():
    points = np.repeat(np.eye(2), 3, axis=0)
    mixture = fit_mixture(points, np.random.default_rng(0), clusters=4)
    assert mixture.clusters == 4
    assert np.isfinite(mixture.explain(points)[0]).all()


def test_posteriors_and_description_length_agree_with_scipy():
    rng = np.random.default_rng(0)
    mixture = Mixture(np.array([0.3, 0.7]), rng.normal(size=(2, 3)), rng.uniform(0.5, 2, (2, 3)))
    points = rng.normal(size=(10, 3))
    densities = [multivariate_normal(mixture.means[k], mixture.variances[k]).pdf(points) for k in (0, 1)]
    joint = mixture.weights * np.transpose(densities)
    assert mixture.explain(points)[0] == pytest.approx(joint / joint.sum(axis=1, keepdims=True))
    length = 13 / 2 * np.log(10) - np.log(joint.sum(axis=1)).sum()
    assert mixture.description_length(points) == pytest.approx(length)


def test_one_sure_window_outvotes_two_unsure_ones():
    assert segment_label(np.array([[0.6, 0.4], [0.6, 0.4], [0, 1]])) == 1


def test_similarity_on_paper():
    p, q = label_shares([0, 0, 1, 2], 4), label_shares([1, 1, 1, 2], 4)
    assert p == (0.5, 0.25, 0.25, 0)
    assert similarity(p, q) == 1 - (0.5 + 0.5) / 2
    assert (similarity(p, p), similarity(p, (0, 0, 0, 1))) == (1, 0)
