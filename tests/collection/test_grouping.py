import random
from itertools import combinations

from oakgall.collection.grouping import Ruling, group_impressions
from oakgall.collection.verdicts import JudgedPair
from oakgall.vision.matching.verdict import Agreement, Judgement, Verdict


def pair(a, b, verdict=Verdict.SAME, cuts=3.0, grain=0.5):
    agreement = Agreement(cuts=cuts, grain=grain, drift=0.15, crossing=0.1, resolution=300)
    return JudgedPair(a, b, Judgement(verdict, 0.5, "", agreement, "test"))


def clique(*numbers):
    return [pair(a, b) for a, b in combinations(numbers, 2)]


def test_only_same_block_groups():
    pairs = [pair(1, 2), pair(2, 3, Verdict.COPY), pair(3, 4, Verdict.CANNOT_TELL), pair(4, 5)]
    assert group_impressions(range(1, 7), pairs, []) == [[1, 2], [3], [4, 5], [6]]


def test_what_only_repeats_the_pixels_of_an_earlier_impression_joins_no_block():
    pairs = [pair(1, 2, Verdict.CANNOT_TELL, grain=0.97), pair(1, 3), pair(2, 3)]
    assert group_impressions(range(1, 4), pairs, []) == [[1, 3], [2]]


def test_one_weak_link_does_not_chain_two_blocks_but_two_do():
    apart = [*clique(1, 2, 3), *clique(4, 5), pair(3, 4, cuts=1.4)]
    assert group_impressions(range(1, 6), apart, []) == [[1, 2, 3], [4, 5]]
    assert group_impressions(range(1, 6), [*apart, pair(1, 5, cuts=1.4)], []) == [[1, 2, 3, 4, 5]]


def test_weak_links_do_not_chain_two_blocks_whose_other_pairs_are_in_doubt():
    linked = [*clique(1, 2, 3), *clique(4, 5), pair(3, 4, cuts=1.4), pair(1, 5, cuts=1.4)]
    doubts = [pair(2, 4, Verdict.CANNOT_TELL), pair(2, 5, Verdict.CANNOT_TELL)]
    assert group_impressions(range(1, 6), [*linked, doubts[0]], []) == [[1, 2, 3, 4, 5]]
    assert group_impressions(range(1, 6), [*linked, *doubts], []) == [[1, 2, 3], [4, 5]]
    assert group_impressions(range(1, 6), [*linked, *doubts, pair(1, 4)], []) == [[1, 2, 3, 4, 5]]


def test_a_link_that_another_verdict_contradicts_joins_nothing():
    pairs = [*clique(1, 2), pair(2, 3, cuts=2.5), pair(1, 3, Verdict.COPY)]
    assert group_impressions(range(1, 4), pairs, []) == [[1, 2], [3]]


def test_rulings_outrank_verdicts_even_through_a_third_impression():
    pairs = [pair(1, 2, cuts=4), pair(2, 3), pair(1, 3), pair(3, 4, Verdict.DIFFERENT)]
    rulings = [Ruling([1], [3]), Ruling([3, 4])]
    assert group_impressions(range(1, 5), pairs, rulings) == [[1, 2], [3, 4]]


def test_the_rest_of_a_block_holds_when_the_impression_that_surely_linked_it_is_split_off():
    split = [Ruling([1], [2, 3, 4])]
    star = [pair(1, 2), pair(1, 3), pair(3, 4)]
    assert group_impressions(range(1, 5), star, split) == [[1], [2, 3, 4]]
    bridge = [pair(1, 2, cuts=1.4), pair(1, 3), pair(3, 4)]
    assert group_impressions(range(1, 5), bridge, split) == [[1], [2], [3, 4]]


def test_the_later_of_two_rulings_holds():
    assert group_impressions([1, 2], [], [Ruling([1, 2]), Ruling([1], [2])]) == [[1], [2]]
    assert group_impressions([1, 2], [], [Ruling([1], [2]), Ruling([1, 2])]) == [[1, 2]]


def test_the_order_of_the_pairs_makes_no_difference():
    rng = random.Random(0)
    verdicts = [Verdict.SAME] * 4 + [Verdict.COPY, Verdict.CANNOT_TELL]
    chosen = rng.sample(list(combinations(range(30), 2)), 40)
    pairs = [pair(a, b, rng.choice(verdicts), rng.choice([1.4, 3])) for a, b in chosen]
    expected = group_impressions(range(30), pairs, [])
    assert 1 < len(expected) < 30
    for _ in range(10):
        rng.shuffle(pairs)
        assert group_impressions(range(30), pairs, []) == expected
