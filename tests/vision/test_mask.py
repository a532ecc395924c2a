import cv2
import numpy as np
import pytest

from oakgall.geometry import Box
from oakgall.specimens.scribe import Hand, write
from oakgall.vision.light import Light
from oakgall.vision.mask import find_writing
from oakgall.vision.stack import Stack, planes_of

SHAPE = (420, 560)


def strokes(seed, box):
    rng = np.random.default_rng(seed)
    amount = np.zeros(SHAPE, np.float32)
    amount[box.slices] = write(box, Hand.random(rng, 26), rng)
    return amount


TEXT = strokes(0, Box(110, 90, 340, 240))


def stack_of(**bands):
    rng = np.random.default_rng(0)
    planes = []
    for exposure, (name, light) in enumerate(bands.items()):
        seen = cv2.GaussianBlur(np.float32(light), (0, 0), 0.6) + rng.normal(0, 0.004, light.shape)
        planes += planes_of(np.uint16(seen.clip(0, 1) * 65535), Light(float(name[2:])), exposure)
    return Stack("leaf", tuple(planes))


def f_measure(found, amount):
    truth = amount > 0.3
    return 2 * (found & truth).sum() / (found.sum() + truth.sum())


@pytest.mark.parametrize("density", [0.25, 2.0])
def test_pale_and_black_writing_are_found_under_a_stain_and_uneven_light(density):
    stain = cv2.GaussianBlur(cv2.circle(np.zeros(SHAPE, np.float32), (200, 200), 110, 0.6, -1), (0, 0), 3)
    writing = find_writing(stack_of(nm550=np.linspace(0.5, 0.9, SHAPE[1]) * np.exp(-density * TEXT - stain)))
    assert f_measure(writing.ink, TEXT) > 0.85
    assert TEXT[writing.support].mean() < 0.01


def test_show_through_is_left_out():
    behind = cv2.GaussianBlur(strokes(1, Box(20, 20, 520, 380))[:, ::-1], (0, 0), 2)
    ink = find_writing(stack_of(nm550=0.8 * np.exp(-1.5 * TEXT - 0.3 * behind))).ink
    assert f_measure(ink, TEXT) > 0.85
    assert ink[(behind > 0.3) & (cv2.dilate(TEXT, np.ones((7, 7))) == 0)].mean() < 0.02


@pytest.mark.parametrize("level", [0, 0.7, 1.1])
def test_a_blank_leaf_has_no_writing(level):
    assert not find_writing(stack_of(nm550=np.full(SHAPE, level))).ink.any()


def test_each_ink_is_taken_from_a_band_that_shows_it():
    note = strokes(2, Box(110, 330, 340, 80))
    blank = np.full(SHAPE, 0.8)
    writing = find_writing(stack_of(nm450=blank * np.exp(-note), nm700=blank, nm940=blank * np.exp(-TEXT)))
    assert {plane.name for plane in writing.planes} == {"450 nm", "940 nm"}
    assert f_measure(writing.ink, TEXT + note) > 0.85


def test_backing_and_repair_tissue_are_neither_ink_nor_support():
    fragment = np.zeros(SHAPE, bool)
    fragment[70:350, 90:470] = True
    tissue = np.zeros(SHAPE, bool)
    tissue[:70, 200:330] = tissue[335:345, 100:300] = True  # a hinge, and a crack that it shows through
    fibres = np.random.default_rng(0).uniform(0.6, 1.4, SHAPE)
    blue = np.where(tissue, 0.3 * fibres, np.where(fragment, 0.06, 0.04))
    infrared = np.where(tissue, 0.25 * fibres, np.where(fragment, 0.6 * np.exp(-1.3 * TEXT), 0.05))
    writing = find_writing(stack_of(nm445=blue, nm924=infrared))
    assert f_measure(writing.ink, TEXT) > 0.8  # in infrared it keeps the strokes' cores
    assert not (writing.ink | writing.support)[~fragment | tissue].any()


def test_the_stroke_width_of_a_large_capture_is_in_its_own_pixels():
    light = 0.8 * np.exp(-1.5 * TEXT)
    small = find_writing(stack_of(nm550=light)).stroke_width
    large = find_writing(stack_of(nm550=cv2.resize(light, None, fx=4, fy=4))).stroke_width
    assert large == pytest.approx(4 * small, rel=0.3)


@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (300, 2), (9, 9)])
def test_a_sliver_gives_a_mask_of_its_size(shape):
    writing = find_writing(stack_of(nm550=np.full(shape, 0.7), nm940=np.full(shape, 0.7)))
    assert (writing.ink.shape, writing.ink.any()) == (shape, False)
