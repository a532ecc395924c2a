from dataclasses import replace

import cv2
import numpy as np
import pytest

from oakgall.geometry import Box
from oakgall.inks.maps import BLANK, UNASSIGNED
from oakgall.inks.survey.leaf import survey_leaf
from oakgall.inks.survey.lines import ruled
from oakgall.inks.survey.manuscript import survey_manuscript
from oakgall.inks.survey.working_copy import working_copy
from oakgall.specimens.manuscripts import (
    CARBON,
    IRON_GALL,
    SEPIA,
    Passage,
    colour_scan,
    photograph,
    write_leaf,
)
from oakgall.specimens.scribe import Hand
from oakgall.vision.light import Light
from oakgall.vision.stack import Stack, planes_of

WIDTH, HEIGHT = 760, 700
TEXT, NOTE = Box(50, 40, 660, 520), Box(250, 580, 300, 62)
UPPER, LOWER = Box(50, 40, 660, 300), Box(50, 340, 660, 300)


def leaf_of(seed, *parts, stains=2):
    rng = np.random.default_rng(seed)
    hand = Hand.random(rng)
    passages = [Passage("", box, ink, other[0] if other else hand) for box, ink, *other in parts]
    return write_leaf(WIDTH, HEIGHT, passages, rng, stains)


def stack_of(leaf, name="leaf", colour=True, infrared=True):
    rng = np.random.default_rng(list(name.encode()))
    planes = planes_of(colour_scan(leaf, rng), Light()) if colour else ()
    return Stack(name, planes + (planes_of(photograph(leaf, 940, rng), Light(940), 1) if infrared else ()))


def survey(*stacks):
    return survey_manuscript([survey_leaf(working_copy(stack)) for stack in stacks], [])


def strokes_of(found, at=0):
    return cv2.imdecode(np.frombuffer(found.maps[at].strokes, np.uint8), cv2.IMREAD_GRAYSCALE)


def share(strokes, box, group):
    inside = strokes[box.slices]
    return (inside == group).sum() / (inside != BLANK).sum()


@pytest.mark.parametrize("seed", range(4))
def test_one_ink_is_not_split_by_hands_dips_or_stains(seed):
    other = Hand.random(np.random.default_rng(seed + 50), 15, cursive=True)
    leaf = leaf_of(seed, (UPPER, IRON_GALL), (LOWER, IRON_GALL, other), stains=4)
    leaf = replace(leaf, amounts=(leaf.amounts[0], 0.6 * leaf.amounts[1]))
    found = survey(stack_of(leaf, infrared=seed % 2))
    assert len(found.groups) == 1
    assert found.maps[0].unassigned < 0.35


def test_an_ink_that_changes_by_degrees_is_not_split():
    leaf = leaf_of(1, (TEXT, IRON_GALL), stains=0)
    aged = np.clip(np.linspace(2, -3, TEXT.width, dtype=np.float32), 0, 1)
    amount = leaf.amounts[0]
    passages = (leaf.passages[0], replace(leaf.passages[0], ink=SEPIA))
    leaf = replace(leaf, passages=passages, amounts=(amount * (1 - aged), amount * aged))
    assert len(survey(stack_of(leaf)).groups) == 1


def test_a_few_words_in_the_same_hand_are_found_by_infrared_alone():
    found = survey(stack_of(leaf_of(2, (TEXT, IRON_GALL), (NOTE, SEPIA))))
    strokes = strokes_of(found)
    (addition,) = (passage.box for passage in found.passages if passage.group == 2)
    assert addition.intersection(NOTE).area > 0.8 * addition.area
    assert share(strokes, NOTE, 2) > 0.7
    assert share(strokes, TEXT, 1) > 0.9
    assert share(strokes, TEXT, 2) == 0
    assert [pair.verdict for pair in found.differences] == ["different"]


def test_writing_over_other_writing_is_left_unassigned():
    crossed = Box(57, 243, 650, 200)
    leaf = leaf_of(3, (Box(50, 40, 660, 400), IRON_GALL), (Box(57, 243, 650, 420), CARBON), stains=0)
    found = survey(stack_of(leaf))
    strokes = strokes_of(found)
    assert len(found.groups) == 2
    assert share(strokes, crossed.grown(0, -30), UNASSIGNED) > 0.6
    assert share(strokes, Box(50, 40, 660, 170), UNASSIGNED) < 0.1


@pytest.mark.slow
def test_the_supplied_leaf_stands_apart():
    inks = {"f1": IRON_GALL, "f2": SEPIA, "f3": IRON_GALL, "f4": IRON_GALL}
    stacks = [stack_of(leaf_of(at, (UPPER, ink)), name) for at, (name, ink) in enumerate(inks.items())]
    found = survey(*stacks)
    assert [mapped.main_group for mapped in found.maps] == [1, 2, 1, 1]
    assert [mapped.capture for mapped in found.maps if mapped.apart] == ["f2"]
    assert set(np.unique(strokes_of(found, 1))) <= {BLANK, 2, UNASSIGNED}
    assert not any(mapped.apart for mapped in survey(*stacks[:2]).maps)


@pytest.mark.slow
def test_a_leaf_without_infrared_does_not_bridge_inks_that_only_infrared_parts():
    found = survey(
        stack_of(leaf_of(0, (UPPER, IRON_GALL)), "f1"),
        stack_of(leaf_of(1, (TEXT, IRON_GALL)), "f2", infrared=False),
        stack_of(leaf_of(2, (UPPER, SEPIA)), "f3"),
    )
    assert {found.maps[0].main_group, found.maps[2].main_group} == {1, 2}
    assert found.maps[1].main_group is None


def test_one_band_gives_the_writing_and_no_groups():
    found = survey(stack_of(leaf_of(0, (UPPER, CARBON)), colour=False))
    assert not found.groups
    assert "One band" in found.maps[0].cause
    assert [(passage.group, passage.box.overlap(UPPER) > 0.7) for passage in found.passages] == [(None, True)]


def test_a_blank_leaf_says_so():
    found = survey(stack_of(leaf_of(0)))
    assert (found.groups, found.passages) == ((), ())
    assert found.maps[0].cause


def test_ruling_is_set_aside_and_the_letters_on_it_are_kept():
    letters = leaf_of(0, (TEXT, CARBON)).strokes
    lines = np.zeros(letters.shape, np.uint8)
    for y in (20, 150, 600):
        cv2.line(lines, (20, y), (740, y + 6), 1, 2)
    kept = ~ruled(letters | (lines > 0), 4)
    assert kept[(lines > 0) & ~letters].mean() < 0.2
    assert kept[letters].mean() > 0.95
