from itertools import combinations, pairwise

import cv2
import numpy as np
import pytest

from oakgall.errors import UsageError
from oakgall.specimens.printed.cutting import DamageKind, cut_block
from oakgall.specimens.printed.designs import draw_design
from oakgall.specimens.printed.press import RED, Presswork, print_impression
from oakgall.vision.detection import Kind


@pytest.fixture(scope="module")
def block():
    rng = np.random.default_rng(0)
    return cut_block(draw_design(Kind.INITIAL, rng, "Q"), rng)


def pulled(block, seed=0, **work):
    return print_impression(block, np.random.default_rng(seed), work=Presswork(**work))


def likeness(first, second, scale):
    """Correlate the structure of two pictures that is about `scale` of their size."""

    def band(image):
        grey = cv2.resize(np.atleast_3d(image).mean(axis=2), (400, 400), interpolation=cv2.INTER_AREA)
        return cv2.GaussianBlur(grey, (0, 0), 400 * scale) - cv2.GaussianBlur(grey, (0, 0), 800 * scale)

    return np.corrcoef(band(first).ravel(), band(second).ravel())[0, 1]


@pytest.mark.parametrize("kind", Kind)
def test_an_impression_has_the_size_and_margin_asked_for(kind):
    rng = np.random.default_rng(1)
    image = print_impression(cut_block(draw_design(kind, rng), rng), rng, size=320, work=Presswork())
    _, _, width, height = cv2.boundingRect((image[..., 1] < 170).astype(np.uint8))
    assert image.dtype == np.uint8
    assert np.sqrt(width * height) == pytest.approx(320, rel=0.03)
    assert image.shape == pytest.approx((height * 1.12, width * 1.12, 3), rel=0.03)


@pytest.mark.parametrize("kind", Kind)
def test_a_seed_gives_the_same_impression_again(kind):
    def make(seed):
        rng = np.random.default_rng(seed)
        return print_impression(cut_block(draw_design(kind, rng), rng), rng, size=100)

    assert np.array_equal(make(2), make(2))
    assert not np.array_equal(make(2), make(3))


@pytest.mark.parametrize("seed", range(4))
def test_a_copy_shares_the_outline_but_not_the_fine_cuts(seed):
    rng = np.random.default_rng(seed)
    design = draw_design(Kind.INITIAL, rng)
    original, copy = cut_block(design, rng), cut_block(design, rng)
    lean, fat, copied = pulled(original, 1, spread=-0.4), pulled(original, 2, spread=0.5), pulled(copy, 3)
    assert original.name != copy.name
    assert likeness(lean, copied, 0.02) > 0.8
    assert likeness(lean, fat, 0.003) > 0.85
    assert likeness(lean, copied, 0.003) < 0.7


def test_a_mirrored_copy_prints_in_reverse(block):
    plain, mirrored = (cut_block(block.design, np.random.default_rng(1), flip) for flip in (False, True))
    assert np.array_equal(mirrored.face, plain.face[:, ::-1])
    assert not np.array_equal(mirrored.face, plain.face)


def test_designs_with_one_letter_differ_in_their_drawing():
    rng = np.random.default_rng(4)
    faces = [cut_block(draw_design(Kind.INITIAL, rng, "A"), rng).face for _ in range(8)]
    assert max(likeness(*pair, 0.008) for pair in combinations(faces, 2)) < 0.5


def test_each_mishap_takes_wood_away_for_good_where_it_says(block):
    states = [block.face_at(np.sqrt(block.face.size), count) for count in range(len(block.damage) + 1)]
    assert {mishap.kind for mishap in block.damage} == set(DamageKind)
    for mishap, (before, after) in zip(block.damage, pairwise(states), strict=True):
        rows, columns = np.nonzero(before != after)
        box = mishap.box.grown(2, 2)
        assert (after <= before).all()
        assert len(rows) > 50
        assert box.x <= columns.min() <= columns.max() < box.right
        assert box.y <= rows.min() <= rows.max() < box.bottom


def test_damage_shows_in_the_print(block):
    new, old = (print_impression(block, np.random.default_rng(0), damage=count) for count in (0, 6))
    assert (old[..., 1].astype(int) - new[..., 1] > 100).sum() > 200


def test_spread_and_wear_thicken_lines(block):
    works = ({"spread": -0.8}, {}, {"spread": 0.8}, {"spread": 0.8, "wear": 1})
    inked = [(pulled(block, **work)[..., 1] < 130).mean() for work in works]
    assert (np.diff(inked) > 0.01).all()


def test_red_ink_is_red(block):
    image = pulled(block, ink=RED)
    red, green, _ = image[image[..., 1] < 100].mean(axis=0)
    assert red > 2 * green


def test_the_back_of_the_leaf_shows_through(block):
    darkening = pulled(block).astype(int) - pulled(block, show_through=0.2)
    assert darkening.min() == 0
    assert 15 < darkening.max() < 55


@pytest.mark.parametrize("letter", ["", "a", "AB", " "])
def test_an_initial_needs_one_capital(letter):
    with pytest.raises(UsageError, match="A to Z"):
        draw_design(Kind.INITIAL, np.random.default_rng(0), letter)


@pytest.mark.parametrize("damage", [-1, 7])
def test_damage_that_never_happens_is_refused(block, damage):
    with pytest.raises(UsageError, match="0 to 6"):
        print_impression(block, np.random.default_rng(0), damage=damage)


@pytest.mark.parametrize("size", [0, 1e6, float("nan")])
def test_an_absurd_size_is_refused(block, size):
    with pytest.raises(UsageError, match="8 to 4000"):
        print_impression(block, np.random.default_rng(0), size)
