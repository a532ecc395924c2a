from hypothesis import given, settings
from hypothesis import strategies as st

from oakgall.geometry import Box

boxes = st.builds(Box, st.integers(-50, 50), st.integers(-50, 50), st.integers(1, 60), st.integers(1, 60))


def pixels(box):
    return {(x, y) for x in range(box.x, box.right) for y in range(box.y, box.bottom)}


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(boxes, boxes)
def test_intersection_and_overlap_count_pixels(a, b):
    assert pixels(a.intersection(b)) == pixels(a) & pixels(b)
    assert a.overlap(b) == len(pixels(a) & pixels(b)) / len(pixels(a) | pixels(b))


def test_neighbours_stay_neighbours_when_scaled():
    assert Box(0, 0, 5, 5).scaled(1.3, 1).right == Box(5, 0, 5, 5).scaled(1.3, 1).x
