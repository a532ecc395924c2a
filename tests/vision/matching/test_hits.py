import pytest

from oakgall.vision.matching.descriptors import extract_features
from oakgall.vision.matching.hits import Hit, judge_hits, look_twice
from oakgall.vision.matching.picture import Picture, encode_picture
from oakgall.vision.matching.shortlist import QUICK, THOROUGH, Candidate, place_on
from oakgall.vision.matching.verdict import Verdict


@pytest.fixture
def judge():
    """Return the judgements on (block, picture) pairs by their places, and the places that were examined."""

    def judge_against(query, stored):
        jpegs, examined = [encode_picture(grey) for _, grey in stored], []
        hits = [
            Hit(place, block, place_on(extract_features(Picture(query)), extract_features(Picture(grey))))
            for place, (block, grey) in enumerate(stored)
        ]
        judged = judge_hits(Picture(query), hits, lambda place: examined.append(place) or jpegs[place])
        return {hit.impression: hit.judgement for hit in judged}, examined

    return judge_against


def test_an_impression_that_is_surely_proved_speaks_for_its_block(judge, printed):
    judged, examined = judge(printed(1, 9), [(7, printed(1, pull)) for pull in range(4)])
    assert examined == [0]
    assert [judged[place].verdict for place in range(4)] == ["same block"] * 4
    assert "grouped with no. 0" in judged[3].reason


def test_one_impression_speaks_for_a_mirrored_copy_only_once_the_own_block_is_sure(judge, printed):
    mirrored = [(8, printed(1, pull)[:, ::-1].copy()) for pull in range(3)]
    assert judge(printed(1, 9), mirrored)[1] == [0, 1, 2]
    judged, examined = judge(printed(1, 9), [(7, printed(1, 5)), *mirrored])
    assert examined == [0, 1]
    assert (judged[3].verdict, judged[3].through) == (Verdict.COPY, (1,))


def test_a_detail_is_looked_for_in_every_impression(judge, printed):
    detail = printed(1, 9, size=380)[30:250, 30:250]
    judged, examined = judge(detail, [(7, printed(1, pull, size=380)) for pull in range(3)])
    assert examined == [0, 1, 2]
    assert judged[0].verdict == judged[1].verdict == "same block"


def test_a_block_that_is_plainly_another_is_listed_only_twice(judge, printed):
    judged, _ = judge(printed(1), [*((7, printed(2, pull)) for pull in range(4)), (8, printed(1, 1))])
    assert {place: judgement.verdict for place, judgement in judged.items()} == {
        0: "different",
        1: "different",
        4: "same block",
    }


@pytest.fixture
def look(printed):
    """Return the verdicts by design when each budget lists these designs unplaced, and the budgets made."""

    def look_for(query, listed):
        made, picture = [], Picture(query)

        def hits_by(budget):
            made.append(budget)
            return [Hit(design, design, Candidate(design, (), (0,))) for design in listed[budget]]

        judged = look_twice(
            picture,
            extract_features(picture),
            hits_by,
            lambda design: encode_picture(printed(design, size=380)),
        )
        return {hit.impression: hit.judgement.verdict for hit in judged}, made

    return look_for


def test_a_search_that_finds_its_block_looks_only_once(look, printed):
    verdicts, made = look(printed(1, 9), {QUICK: [2, 1], THOROUGH: [2, 1]})
    assert verdicts == {1: "same block", 2: "different"}
    assert made == [QUICK]


def test_a_second_look_goes_on_past_any_number_of_strangers(look, printed):
    verdicts, _ = look(printed(1, 9), {QUICK: [2], THOROUGH: [*range(2, 13), 1]})
    assert list(verdicts.items()) == [(1, "same block"), (2, "different")]


def test_a_second_look_finds_where_a_detail_lies(look, printed):
    verdicts, made = look(printed(1, 9, size=380)[30:250, 30:250], {QUICK: [1], THOROUGH: [1]})
    assert verdicts == {1: "same block"}
    assert made == [QUICK, THOROUGH]
