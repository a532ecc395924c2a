import cv2
import numpy as np
import pytest

from oakgall.collection.impressions import Impression
from oakgall.geometry import Box
from oakgall.ornaments.catalogue import best_impression
from oakgall.sources.books import Page
from oakgall.specimens.printed.press import Presswork, print_impression
from oakgall.vision.detection import Kind
from oakgall.vision.matching.picture import encode_picture


@pytest.mark.parametrize("number", [1, 2, 3])
def test_the_best_impression_is_whole_and_neither_clogged_starved_nor_blurred(woodblock, number):
    def pull(**work):
        colour = print_impression(woodblock(number), np.random.default_rng(0), 250, work=Presswork(**work))
        return cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY)

    good = pull()
    greys = [pull(spread=1, wear=1), pull(spread=-1), cv2.blur(good, (3, 3)), good[30:-30], good]
    page = Page("book", "f1", "", 0, 999, 999)
    impressions = [
        Impression(n, page, Box(0, 0, *grey.shape[::-1]), Kind.INITIAL, 0) for n, grey in enumerate(greys)
    ]
    assert best_impression(impressions, dict(enumerate(map(encode_picture, greys)))).id == 4
