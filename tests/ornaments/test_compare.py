import numpy as np
import pytest
from PIL import Image

import oakgall
from oakgall import Box, Verdict


@pytest.fixture
def assembled(tmp_path, printed):
    """Write a picture of blocks side by side, each 150 x 300 pixels, and return its path."""

    def write(name, *blocks):
        path = tmp_path / "book" / f"{name}.png"
        path.parent.mkdir(exist_ok=True)
        pieces = [printed(block, pull=ord(name), size=320)[25:325, 100:250] for block in blocks]
        Image.fromarray(np.pad(np.hstack(pieces), 20, constant_values=220)).save(path)
        return path

    return write


def test_one_shared_piece_is_shown_in_both_pictures(assembled):
    found = oakgall.compare(assembled("a", 1, 2, 3), assembled("b", 4, 5, 1))
    assert found.judgement.verdict is Verdict.CANNOT_TELL
    assert found.part_a.overlap(Box(20, 20, 150, 300)) > 0.5
    assert found.part_b.overlap(Box(320, 20, 150, 300)) > 0.5


@pytest.mark.parametrize("blocks", [(4, 2, 3), (1, 4, 3), (1, 2, 4), (2, 3, 4)])
def test_two_shared_pieces_of_three_are_not_one_block(assembled, blocks):
    found = oakgall.compare(assembled("a", 1, 2, 3), assembled("b", *blocks))
    assert (found.judgement.verdict, found.part_a is None) == (Verdict.CANNOT_TELL, False)


def test_a_piece_finds_its_picture_but_is_not_grouped_with_it(assembled, collection):
    piece, whole, _ = assembled("d", 2), assembled("a", 1, 2, 3), assembled("b", 1, 2, 3)
    assembled("c", 4, 2, 5)
    found = oakgall.compare(piece, whole)
    assert (found.judgement.verdict, found.part_a) == (Verdict.SAME, None)
    oakgall.add(piece.parent, collection=collection, crops=True, jobs=1)
    assert [impression.block for impression in oakgall.impressions(collection=collection)] == [1, 1, 3, 4]


@pytest.mark.slow
def test_the_figure_names_the_verdict_and_never_replaces_a_picture(assembled, tmp_path):
    a, b = assembled("a", 1, 2, 3), assembled("b", 4, 5, 1)
    b = b.rename(b.with_name("$frac$.png"))
    oakgall.compare(a, b, figure=tmp_path / "figure.svg")
    drawing = (tmp_path / "figure.svg").read_text("utf-8")
    assert all(words in drawing for words in ("Cannot tell", "part that agrees", "Overlay", "$frac$"))
    before = a.read_bytes()
    with pytest.raises(oakgall.UsageError, match="another name"):
        oakgall.compare(a, b, figure=a)
    assert a.read_bytes() == before
