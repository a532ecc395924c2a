import numpy as np
import pytest
from scipy.spatial.distance import cdist

from oakgall.vision.matching.inverted_file import (
    ProbeBudget,
    ResidualQuantiser,
    find_neighbours,
    inverted_lists,
    learned,
    merged,
)

SPOT = learned().keypoint


def pairs(found):
    return list(zip(found.query.tolist(), found.distance.tolist(), found.label.tolist(), strict=True))


@pytest.fixture(scope="module")
def descriptors():
    return SPOT.mean + np.random.default_rng(0).normal(0, 0.03, (3000, 128)).astype(np.float32)


def test_a_key_has_a_digit_for_each_level():
    cells = ResidualQuantiser((np.float32([[0], [10], [20]]), np.float32([[-2], [2]])))
    assert cells.keys(np.float32([[-1], [1], [9], [23]])).tolist() == [0, 1, 2, 5]
    assert set(*cells.nearest(np.float32([[14.5]]), depth=1, probes=2)) == {2, 4}
    assert set(*cells.nearest(np.float32([[14.5]]), depth=2, probes=2)) == {3, 4}


def test_reading_every_cell_is_an_exact_search(descriptors):
    table = inverted_lists(SPOT, descriptors, np.arange(3000))
    bits = SPOT.vectors(descriptors) @ SPOT.spread > 0
    distances = np.rint(128 * cdist(bits[:20], bits, "hamming")).astype(int)
    exact = sorted((query, distances[query, label], label) for query, label in np.argwhere(distances <= 45))
    for plan in ((0, 1), (1, SPOT.cells.count(1))):
        assert pairs(find_neighbours(SPOT, descriptors[:20], [table], plan, 45).nearest(3000)) == exact
    first = pairs(find_neighbours(SPOT, descriptors[:20], [table], (0, 1), 45).nearest(2))
    assert first == [pair for query in range(20) for pair in [row for row in exact if row[0] == query][:2]]


@pytest.mark.parametrize("plan", [(1, 3), (3, 4)])
def test_how_the_rows_are_shared_among_tables_changes_nothing(descriptors, plan):
    parts = [
        inverted_lists(SPOT, descriptors[rows], rows) for rows in np.split(np.arange(3000), [0, 7, 2000])
    ]
    apart, together = (
        pairs(find_neighbours(SPOT, descriptors[:200], tables, plan, 50).nearest(3))
        for tables in (parts, [merged(parts)])
    )
    assert apart == together
    assert sum(distance == 0 for _, distance, _ in apart) > 150


@pytest.mark.parametrize("stored", [0, 50, 10**4, 10**6, 10**8])
def test_the_rows_to_read_do_not_grow_with_the_table(stored):
    depth, probes = ProbeBudget(rows=100, min_probes=3, max_probes=4).plan(SPOT, stored)
    assert probes * stored / SPOT.cells.count(depth) <= 100
