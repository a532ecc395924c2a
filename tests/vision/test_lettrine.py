import cv2
import numpy as np
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist
from skimage.measure import regionprops

from oakgall.ornaments.evaluate import repeated, score_rankings
from oakgall.vision.lettrine import Method
from oakgall.vision.lettrine.layers import Axes, LayerKind, find_axes, find_layers
from oakgall.vision.lettrine.signature import (
    cast_votes,
    histogram_signature,
    relate,
    sign,
    similarities,
    spanning_tree,
    tree_signature,
)

METHODS = [Method.MST, Method.PGH]


def segments(*ends, elongation=1.0):
    a, b = np.array(ends, float).transpose(1, 0, 2)
    lengths = np.linalg.norm(b - a, axis=1)
    return Axes((a + b) / 2, (b - a) / lengths[:, None], lengths, np.full(len(a), elongation))


def test_solid_ink_hatching_and_a_lone_line_fall_in_their_own_layers():
    grey = np.full((320, 320), 230, np.uint8)
    grey[20:140, 20:140] = 20
    for x in range(180, 300, 8):
        grey[20:140, x : x + 3] = 20
    grey[239:242, 20:300] = 20
    layers = find_layers(grey)[-3:]
    assert [
        [layer.kind for layer in layers if layer.area[y, x]] for x, y in ((40, 40), (120, 40), (80, 120))
    ] == [
        [LayerKind.HOMOGENEOUS],
        [LayerKind.TEXTURE],
        [LayerKind.OUTLINE],
    ]
    assert (sum(layer.area.astype(int) for layer in layers) == 1).all()


def test_a_bar_is_its_own_axis_and_a_square_has_no_elongation():
    mask = np.zeros((30, 30), bool)
    mask[2:4, 5:25] = mask[10:16, 10:16] = mask[28, 28] = True
    axes = find_axes([mask])
    assert axes.centres.tolist() == [[15, 3], [13, 13]]
    assert axes.lengths == pytest.approx([20, 6])
    assert axes.elongations == pytest.approx([1 - (2 / 20) ** 2, 0], abs=1e-9)


def test_axes_agree_with_scikit_image():
    mask = cv2.ellipse(np.zeros((90, 90), np.uint8), (45, 40), (35, 9), 25, 0, 360, 1, -1)
    axes, (region,) = find_axes([mask > 0]), regionprops(mask)
    assert axes.lengths[0] == pytest.approx(region.axis_major_length * 12**0.5 / 4, rel=1e-3)
    assert abs(axes.directions[0] @ (np.sin(region.orientation), np.cos(region.orientation))) > 0.99999


@pytest.mark.parametrize(
    ("points", "length"),
    [
        ([], 0),
        ([(0, 0), (3, 0), (3, 4), (3, 4)], 7),
        ([(x // 2, 1) for x in range(100)], 49),
        ([(1, 1)] * 5, 0),
    ],
)
def test_trees_worked_on_paper(points, length):
    tree = spanning_tree(np.array(points, float).reshape(-1, 2))
    assert (tree.length, len(tree.edges)) == (pytest.approx(length), max(len(points) - 1, 0))


def test_the_tree_is_as_short_as_one_chosen_from_every_pair():
    points = np.random.default_rng(1).random((300, 2))
    assert spanning_tree(points).length == pytest.approx(minimum_spanning_tree(cdist(points, points)).sum())


@pytest.mark.parametrize(
    ("other", "degrees", "position"),
    [
        (((1, 1), (2, 2)), 45, 1 / (0.5 + 6 / 4)),
        (((2, 2), (1, 1)), 45, 1 / (0.5 + 6 / 4)),
        (((-1, 1), (-2, 2)), 135, 1 / (0.5 + 6 / 4)),
        (((4, 1), (4, 5)), 90, 1),
        (((9, 3), (2, 3)), 0, 0),
        (((7, 0), (9, 0)), 0, 0),
    ],
)
def test_pairwise_attributes_worked_on_paper(other, degrees, position):
    angle, found = relate(segments(((2, 0), (6, 0)), other), np.array([0]), np.array([1]))
    assert (np.degrees(angle[0]), found[0]) == pytest.approx((degrees, position))


def test_a_vote_weighs_the_mean_length_times_both_elongations():
    axes = segments(((0, 0), (4, 0)), ((0, 1), (0, 10)), elongation=0.5)
    assert cast_votes(axes).sum(axis=(1, 2)) == pytest.approx([1.5, 1.5])
    assert cast_votes(axes, by_elongation=False).sum(axis=(1, 2)) == pytest.approx([6, 6])


def test_the_zones_add_up_to_the_papers_signatures(printed):
    layers = find_layers(printed(1))
    lengths = [spanning_tree(layer.axes.centres).length / layer.size for layer in layers]
    assert (tree_signature(layers) ** 2).sum(axis=(0, 1)) == pytest.approx(lengths, rel=1e-4)
    whole = histogram_signature(layers, zones=1).ravel() ** 2
    assert (histogram_signature(layers) ** 2).sum(axis=(0, 1)) == pytest.approx(whole, abs=1e-5)


def test_histograms_are_compared_by_the_bhattacharyya_coefficient():
    p, q = np.sqrt([[[0.5, 0.5, 0]]]), np.sqrt([[[[0.5, 0, 0.5]]]])
    assert similarities(p, q) == pytest.approx([0.5])


@pytest.mark.parametrize("method", METHODS)
def test_another_impression_is_nearest_however_it_lies(printed, method):
    stored = np.array([sign(printed(number), method) for number in range(6)])
    for number, change in enumerate((np.asarray, np.rot90, np.fliplr, np.transpose)):
        query = sign(np.ascontiguousarray(change(printed(number, 1, size=260))), method)
        assert similarities(query, stored).argmax() == number


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(100, 100), (8, 3000)])
def test_blank_paper_is_like_nothing(printed, method, shape):
    blank = sign(np.full(shape, 200, np.uint8), method)
    assert similarities(blank, np.array([blank, sign(printed(1), method)])).tolist() == [0, 0]


def test_retrieval_figures_worked_on_paper():
    labels = {1: "a", 2: "a", 3: "a", 4: "b"}
    assert repeated(labels) == [1, 2, 3]
    result = score_rankings("m", {1: [1, 2, 4, 3], 2: [4, 2, 1], 3: []}, labels, top=3)
    assert result.mean_average_precision == pytest.approx(((1 + 2 / 3) / 2 + (1 / 2) / 2 + 0) / 3)
    assert result.precision == pytest.approx((1 / 3, 1 / 3, 1 / 3))
    assert result.recall == pytest.approx((1 / 6, 1 / 3, 1 / 2))
    assert score_rankings("m", {1: [2, 3]}, labels, top=1).mean_average_precision == 1
