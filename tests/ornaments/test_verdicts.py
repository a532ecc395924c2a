import numpy as np
import pytest

from oakgall.ornaments.matching.picture import Picture, encode_picture
from oakgall.ornaments.matching.verify import verify_pair
from oakgall.records.ornaments import Kind, Verdict


def verdict(a, b):
    pictures = (Picture.decode(encode_picture(np.ascontiguousarray(one))) for one in (a, b))
    return verify_pair(*pictures).judgement.verdict


@pytest.mark.parametrize("kind", [Kind.INITIAL, Kind.HEADPIECE, Kind.ILLUSTRATION])
def test_two_impressions_at_different_resolutions_are_the_same_block(printed, kind):
    assert verdict(printed(3, 0, 400, kind=kind), printed(3, 1, 180, kind=kind)) is Verdict.SAME


def test_a_copy_closer_than_any_real_one_is_not_called_the_same_block(printed):
    original, copy = (printed(3, n, 340, kind=Kind.ILLUSTRATION, cutter=n) for n in (0, 1))
    assert verdict(original, copy) is Verdict.CANNOT_TELL


@pytest.mark.parametrize("kind", [Kind.INITIAL, Kind.HEADPIECE])
def test_a_recut_design_is_a_copy(printed, kind):
    assert verdict(printed(3, 0, 340, kind=kind), printed(3, 1, 340, kind=kind, cutter=1)) is Verdict.COPY


def test_other_designs_are_different(printed):
    assert {verdict(printed(1), printed(other)) for other in (2, 3, 4)} == {Verdict.DIFFERENT}


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_block_printed_sideways_or_upside_down_is_the_same_block(printed, turns):
    assert verdict(printed(5), np.rot90(printed(5, 1), turns)) is Verdict.SAME


def test_a_mirror_image_is_a_copy(printed):
    assert verdict(printed(5), np.fliplr(printed(5, 1))) is Verdict.COPY
