from itertools import combinations

import pytest

from oakgall.geometry import Box, Region
from oakgall.inks.compare import InkComparison
from oakgall.inks.evaluate import evaluate_comparison, known_inks
from oakgall.vision.ink_verdicts import InkMethod, InkPair, InkVerdict, Unit


def regions_of(**inks):
    return [
        Region(name, "page", Box(100 * place, 0, 50, 50), {"Ink": ink} if ink else {})
        for place, (name, ink) in enumerate(inks.items())
    ]


def evaluated(regions, otherwise=0.0, hold_out=Unit.REGION, **scores):
    names = [region.name for region in regions]
    pairs = tuple(
        InkPair(a, b, scores.get(a + b, otherwise), InkVerdict.INCONCLUSIVE, "")
        for a, b in combinations(names, 2)
    )
    comparison = InkComparison(InkMethod.TEXTURE, 1, Unit.REGION, None, (), tuple(regions), (), pairs)
    return evaluate_comparison(comparison, hold_out)


def test_matrices_that_can_be_worked_out_on_paper():
    regions = regions_of(a="gall", b="gall", c="soot", d="soot", e=None)
    result = evaluated(regions, ab=0.6, cd=0.2, ac=0.8, ad=0.0, bc=0.4, bd=0.0, ae=1.0)
    assert result.inks == ("gall", "soot")
    assert result.confusion == ((2, 0, 0), (1, 1, 0))
    assert result.distances == (pytest.approx((0.4, 0.7)), pytest.approx((0.7, 0.8)))
    assert (result.right, result.auc) == (3, 5 / 8)


def test_a_method_that_finds_everything_alike_gets_nothing_right():
    result = evaluated(regions_of(a="gall", b="gall", c="soot", d="soot"), otherwise=1.0)
    assert (result.right, result.auc) == (0, 0.5)
    assert result.regions[0].cause == "It is equally like gall and soot."


def test_the_only_region_of_an_ink_is_not_judged_by_itself():
    result = evaluated(regions_of(a="gall", b="gall", c="soot"), ab=0.9)
    assert result.confusion == ((2, 0, 0), (0, 0, 1))
    assert result.distances[1][1] is None


def test_regions_that_share_pixels_do_not_vouch_for_each_other():
    box, gall = Box(0, 100, 50, 50), {"ink": "gall"}
    upper = Region("a", "page", box, gall, ((0, 100), (48, 100), (0, 148)))
    lower = Region("b", "page", box, gall, ((50, 150), (50, 102), (2, 150)))
    others = regions_of(c="soot")
    assert evaluated([upper, lower, *others], ab=1.0).right == 2
    assert evaluated([upper, Region("b", "page", box, gall), *others], ab=1.0).right == 0


def test_a_whole_page_can_be_held_out():
    elsewhere = [
        Region(region.name, "next", region.box, region.other) for region in regions_of(c="gall", d="soot")
    ]
    regions = [*regions_of(a="gall", b="gall"), *elsewhere]
    taken = [evaluated(regions, hold_out=unit, ab=1.0, ad=0.3).regions[0].taken_for for unit in Unit]
    assert taken == ["gall", "soot"]


def test_pairs_that_could_not_be_measured_count_half():
    result = evaluated(regions_of(a="gall", b="gall", c="soot"), ab=1.0, bc=None)
    assert result.auc == 0.75


def test_a_page_in_two_inks_has_no_known_ink():
    assert known_inks(regions_of(a="gall", b="gall"), Unit.CAPTURE) == {"page": "gall"}
    assert known_inks(regions_of(a="gall", b="soot"), Unit.CAPTURE) == {}
