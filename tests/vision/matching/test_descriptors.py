import numpy as np
import pytest

from oakgall.vision.matching.descriptors import (
    KEYPOINT_CELLS,
    ORIENTATIONS,
    OUTLINE_CELLS,
    STORED_KEYPOINTS,
    extract_features,
    find_keypoints,
    keypoint_descriptors,
    oriented,
    outline_descriptor,
)
from oakgall.vision.matching.inverted_file import learned
from oakgall.vision.matching.picture import MAX_SIZE, Picture, encode_picture
from oakgall.vision.matching.shortlist import THOROUGH, Codes, InvertedFile


def turned(grey, orientation):
    """The picture in an orientation, made with NumPy alone."""
    return np.ascontiguousarray(np.rot90(grey[:, ::-1] if orientation >= 4 else grey, -(orientation % 4)))


@pytest.fixture(scope="module")
def index(printed):
    codes = [Codes.of(number, extract_features(Picture(printed(number)))) for number in range(1, 13)]
    return InvertedFile((Codes.joined(codes),), 12)


@pytest.mark.parametrize("orientation", range(8))
def test_permuting_a_histogram_equals_turning_the_picture(printed, orientation):
    upright, other = Picture(printed(1)), Picture(turned(printed(1), orientation))
    keypoints = find_keypoints(upright, 128)
    permuted = oriented(keypoint_descriptors(upright, 128, keypoints), KEYPOINT_CELLS)[orientation]
    direct = keypoint_descriptors(other, 128, keypoints @ ORIENTATIONS[orientation].T)
    np.testing.assert_allclose(permuted, direct, atol=0.02)
    outline = oriented(outline_descriptor(upright), OUTLINE_CELLS)[orientation]
    np.testing.assert_allclose(outline, outline_descriptor(other), atol=0.01)


@pytest.mark.parametrize("orientation", [0, 1, 2, 5])
def test_another_impression_is_shortlisted_first_with_its_pose(index, printed, orientation):
    best = index.shortlist(extract_features(Picture(turned(printed(4, pull=1), orientation))), 5)[0]
    assert best.number == 4
    np.testing.assert_allclose(best.poses[0].matrix[:, :2], ORIENTATIONS[orientation].T, atol=0.1)


def test_a_fifth_of_a_block_finds_the_whole_and_its_place(index, printed):
    whole = printed(7, pull=1, size=400)
    height, width = whole.shape
    part = whole[height // 10 : height * 55 // 100, width * 45 // 100 : width * 9 // 10]
    best = index.shortlist(extract_features(Picture(part)), 5)[0]
    assert best.number == 7
    np.testing.assert_allclose(best.poses[0].matrix, [[0.45, 0, 0.175], [0, 0.45, -0.175]], atol=0.06)


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (200, 200)])
def test_a_blank_or_degenerate_picture_has_a_features(index, shape):
    picture = Picture.decode(encode_picture(np.full(shape, 200, np.uint8)))
    assert not any(candidate.poses for candidate in index.shortlist(extract_features(picture), 3))


def test_a_working_picture_is_reduced_but_never_enlarged(printed):
    assert Picture.decode(encode_picture(printed(1, size=900))).size == pytest.approx(MAX_SIZE, abs=1)
    assert Picture.decode(encode_picture(printed(1, size=60))).grey.shape == printed(1, size=60).shape


def test_a_thorough_look_reads_every_code_of_one_picture():
    assert THOROUGH.plan(learned().keypoint, STORED_KEYPOINTS) == (0, 1)
