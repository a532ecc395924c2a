import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from oakgall.geometry import Box

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)
scales = st.floats(0.1, 9)
boxes = st.builds(Box, st.integers(-50, 50), st.integers(-50, 50), st.integers(1, 60), st.integers(1, 60))


def pixels(box):
    return {(x, y) for x in range(box.x, box.right) for y in range(box.y, box.bottom)}


@seeded
@given(boxes, boxes)
def test_intersection_and_overlap_count_pixels(a, b):
    assert pixels(a.intersection(b)) == pixels(a) & pixels(b)
    assert a.overlap(b) == len(pixels(a) & pixels(b)) / len(pixels(a) | pixels(b))


@seeded
@given(boxes, boxes, scales, scales)
def test_scaling_keeps_what_touches_and_what_lies_within(a, b, across, down):
    assert a.scaled(across, down).right == Box(a.right, a.y, 5, 5).scaled(across, down).x
    part = a.intersection(b).scaled(across, down)
    assert not part.area or part == a.scaled(across, down).intersection(b.scaled(across, down))


@seeded
@given(boxes, st.floats(1, 9), st.floats(1, 9))
def test_a_box_comes_back_from_a_larger_scan_and_from_its_text(box, across, down):
    assert box.scaled(across, down).scaled(1 / across, 1 / down) == box == Box.parse(str(box))


@seeded
@given(boxes, st.integers(-40, 40), st.integers(-40, 40))
def test_growing_is_undone_by_shrinking_and_gives_no_negative_side(box, across, down):
    grown = box.grown(across, down)
    assert min(grown.width, grown.height) >= 0
    assert not grown.area or grown.grown(-across, -down) == box


@seeded
@given(boxes)
def test_slices_cut_out_the_boxs_own_pixels(box):
    image, inside = np.zeros((40, 30), bool), box.intersection(Box(0, 0, 30, 40))
    image[inside.slices] = True
    assert {(x, y) for y, x in np.argwhere(image)} == pixels(inside)
