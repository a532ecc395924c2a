import re

import cv2
import numpy as np
import pytest

import oakgall
from oakgall.collection.impressions import Impression
from oakgall.geometry import Box
from oakgall.ornaments.catalogue.plates import best_impression, without_neighbours
from oakgall.reports.tables import save_csv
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


def test_type_is_painted_out_and_a_piece_of_broken_frame_is_not():
    grey = np.full((260, 300), 225, np.uint8)
    cv2.rectangle(grey, (20, 30), (280, 215), 30, 3)
    grey[20:40, 100:200] = 225
    cv2.line(grey, (130, 30), (170, 30), 30, 3)
    block = grey.copy()
    cv2.putText(grey, "GLASGOW", (60, 240), cv2.FONT_HERSHEY_COMPLEX, 0.7, 30, 1)
    cv2.putText(grey, "Songs", (60, 16), cv2.FONT_HERSHEY_COMPLEX, 0.7, 30, 1)
    assert np.abs(without_neighbours(grey, Box(18, 28, 265, 215)).astype(int) - block).max() < 30


def test_a_long_catalogue_has_states_owners_and_attributed_books(
    tmp_path, woodblock, collection, monkeypatch
):
    shelf = [
        ("Ames", 1520, 0),
        *(("Bell", 1530 + n, n // 2 * 2) for n in range(4)),
        ("Cole", 1540, 2),
        ("", 1533, 2),
    ]
    for seed, (_, _, damage) in enumerate(shelf):
        (tmp_path / "books" / f"b{seed}").mkdir(parents=True)
        image = print_impression(
            woodblock(3), np.random.default_rng(seed), 240, damage=damage, work=Presswork()
        )
        cv2.imwrite(str(tmp_path / "books" / f"b{seed}" / "crop.png"), image)
    save_csv(
        ("book", "printer", "date"),
        [(f"b{n}", *row[:2]) for n, row in enumerate(shelf)],
        tmp_path / "books.csv",
    )
    oakgall.add(
        tmp_path / "books", collection=collection, crops=True, metadata=tmp_path / "books.csv", jobs=1
    )
    monkeypatch.setattr("oakgall.ornaments.catalogue.document.EDITIONS_ACROSS", 3)
    page = oakgall.report(tmp_path / "c.html", collection=collection, printer="Bell").read_text("utf-8")
    text = " ".join(re.sub("<[^>]*>", " ", page).replace("\N{EN DASH}", "-").split())
    said = (
        "state 1 of 2 · 1530-1531",
        "state 2 of 2 · 1532-1533",
        "Unsigned: A1. Earlier: Ames (1520). Later: Cole (1540).",
    )
    places = [
        text.index(words) for words in (*said, "A1 1533 . b6", "went to Cole by 1540", "Block 1 1, 2, 3, 4")
    ]
    assert places == sorted(places)
