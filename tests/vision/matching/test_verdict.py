import cv2
import numpy as np
import pytest

from oakgall.specimens.printed.press import RED, Presswork, print_impression
from oakgall.vision.detection import Kind
from oakgall.vision.matching.picture import Picture, encode_picture, resized
from oakgall.vision.matching.shortlist import Candidate
from oakgall.vision.matching.verdict import Verdict
from oakgall.vision.matching.verify import verify_hit, verify_pair


def verdict(a, b):
    pictures = (Picture.decode(encode_picture(np.ascontiguousarray(grey))) for grey in (a, b))
    return verify_pair(*pictures).judgement.verdict


@pytest.mark.parametrize("kind", [Kind.INITIAL, Kind.HEADPIECE, Kind.ILLUSTRATION])
def test_two_impressions_at_different_resolutions_are_the_same_block(printed, kind):
    assert verdict(printed(3, 0, 400, kind=kind), printed(3, 1, 180, kind=kind)) is Verdict.SAME


def test_a_copy_closer_than_any_real_one_is_not_called_the_same_block(printed):
    original, copy = (printed(3, n, 340, kind=Kind.ILLUSTRATION, cutter=n) for n in (0, 1))
    assert verdict(original, copy) is not Verdict.SAME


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


@pytest.mark.parametrize(
    "work",
    [
        Presswork(spread=1, wear=0.6),
        Presswork(spread=-0.9, unevenness=0.9),
        Presswork(ink=RED),
        Presswork(show_through=0.35),
        Presswork(skew=2.5, stretch=0.04),
    ],
    ids=["clogged", "starved", "red", "show-through", "stretched"],
)
def test_presswork_and_damage_do_not_sway_the_verdict(printed, woodblock, work):
    def poorly(block):
        colour = print_impression(block, np.random.default_rng(1), 260, damage=4, work=work)
        return cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY)

    assert verdict(printed(6, size=260), poorly(woodblock(6))) is Verdict.SAME
    assert verdict(printed(6, size=260), poorly(woodblock(6, cutter=1))) is Verdict.COPY


def test_neighbouring_text_does_not_sway_the_verdict(printed):
    def in_text(pull, words):
        crop = np.pad(printed(8, pull), ((0, 25), (0, 30)), constant_values=220)
        for row in range(20, len(crop), 22):
            cv2.putText(crop, words[row % 7 :], (crop.shape[1] - 36, row), 0, 0.7, 30, 2)
        return cv2.putText(crop, words, (0, len(crop) - 8), 0, 0.9, 30, 2)

    assert (
        verdict(in_text(0, "in principio erat verbum"), in_text(1, "Beatus vir qui non abiit"))
        is Verdict.SAME
    )


def test_a_factotum_is_one_block_whatever_letter_it_holds(printed):
    def holding(letter, pull):
        crop = printed(9, pull).copy()
        crop[75:150, 75:150] = 220
        return cv2.putText(crop, letter, (88, 137), 0, 2.2, 30, 5)

    assert verdict(holding("L", 0), holding("M", 1)) is Verdict.SAME


def test_too_few_pixels_mean_cannot_tell(printed):
    assert verdict(resized(printed(5), 40), printed(5, 1)) is Verdict.CANNOT_TELL


@pytest.mark.parametrize("size", [56, 70, 90, 130])
@pytest.mark.parametrize("enlarged", [False, True])
def test_a_copy_is_never_the_same_block_for_being_small_or_blurred(printed, size, enlarged):
    for number in range(3):
        pair = [resized(printed(number, cutter, 300, cutter=cutter), size) for cutter in (0, 1)]
        assert verdict(*(resized(grey, 300) if enlarged else grey for grey in pair)) is not Verdict.SAME


def test_nothing_is_concluded_from_a_blank_or_tiny_picture(printed):
    blank = np.full((300, 300), 255, np.uint8)
    assert verdict(blank, blank) is Verdict.CANNOT_TELL
    assert verdict(printed(5), resized(printed(5, 1), 14)) is Verdict.CANNOT_TELL


def test_lines_that_run_one_way_prove_nothing():
    def hatched(seed):
        rng = np.random.default_rng(seed)
        rows = np.random.default_rng(0).choice([40, 220], 100).repeat(3)
        specks = cv2.GaussianBlur(rng.normal(0, 150, (300, 300)), (0, 0), 1)
        return Picture(np.clip(rows[:, None] + specks, 0, 255).astype(np.uint8))

    judgement = verify_pair(hatched(1), hatched(2)).judgement
    assert judgement.verdict == "cannot tell"
    assert "one way" in judgement.reason


def test_half_of_a_recut_design_is_not_enough_to_name_a_copy(printed):
    original, copy = (printed(3, n, 380, cutter=n) for n in (0, 1))
    assert verdict(original, copy) is Verdict.COPY
    assert verdict(original[: len(original) * 55 // 100], copy) is Verdict.CANNOT_TELL


def test_two_pages_are_not_matched_by_their_layout():
    def typeset(seed):
        """Words of the same lengths in the same places, but of other letters."""
        page, rng = np.full((1000, 700), 230, np.uint8), np.random.default_rng(seed)
        for line, place in np.argwhere(np.random.default_rng(0).random((24, 34)) < 0.8).tolist():
            corner = 70 + 16 * place + int(rng.integers(-3, 4)), 100 + 34 * line
            cv2.putText(page, rng.choice(list("adeghlnpstux")), corner, cv2.FONT_HERSHEY_PLAIN, 1.6, 30, 2)
        return Picture.decode(encode_picture(page))

    judgement = verify_pair(typeset(1), typeset(2)).judgement
    assert judgement.verdict is Verdict.CANNOT_TELL
    assert "page of text" in judgement.reason


def test_one_printing_seen_twice_is_no_evidence_of_a_second(printed):
    symbol = cv2.threshold(printed(4, size=300), 0, 255, cv2.THRESH_OTSU)[1]
    a, b = (Picture.decode(encode_picture(crop.copy())) for crop in (symbol[3:, :-5], symbol[:-4, 7:]))
    found = verify_pair(a, b, wholes=True).judgement
    assert found.verdict is Verdict.CANNOT_TELL
    assert "one printing seen twice" in found.reason


def test_a_poor_pose_from_the_shortlist_does_not_change_the_verdict(printed):
    query, stored = (Picture.decode(encode_picture(printed(6, n, 260, cutter=n))) for n in (0, 1))
    by_outline_alone = Candidate(1, (), (0,))
    found = verify_hit(query, stored, by_outline_alone, wholes=True)
    assert found.judgement == verify_pair(stored, query, wholes=True).judgement
