"""Surveys and masks of real manuscripts, against model-labelled regions and the sources' ground truth."""

import csv
from collections import Counter, defaultdict

import cv2
import numpy as np
import pytest

from oakgall import CaptureOptions, mask_ink, survey_inks
from oakgall.geometry import Box
from oakgall.inks.maps import BLANK, UNASSIGNED


class Surveyed:
    def __init__(self, real_data, source, *captures):
        folder = real_data / "inks" / source
        self.survey = survey_inks(captures, CaptureOptions(bands=folder / "bands.csv"))
        self.inks = defaultdict(Counter)
        with (folder / "regions.csv").open(encoding="utf-8") as file:
            for row in csv.DictReader(file):
                if row["capture"] in captures:
                    self.inks[row["ink"]] += self.within(row["capture"], Box(*(int(row[k]) for k in "xywh")))

    def within(self, capture, box):
        at = [picture.name for picture in self.survey.captures].index(capture)
        strokes = cv2.imdecode(np.frombuffer(self.survey.maps[at].strokes, np.uint8), cv2.IMREAD_GRAYSCALE)
        scale = strokes.shape[1] / self.survey.captures[at].width
        inside = strokes[box.scaled(scale, scale).slices]
        return Counter(inside[inside != BLANK].tolist())

    def group(self, ink):
        """Return the one group that an ink has, having checked that it is not split."""
        counts = self.inks[ink]
        (group, most), *others = (counted for counted in counts.most_common() if counted[0] != UNASSIGNED)
        assert most > 0.6 * counts.total()
        assert sum(count for _, count in others) < 0.02 * counts.total()
        return group


def test_the_first_column_of_the_chansonnier_stands_apart_and_paint_is_not_text(real_data):
    found = Surveyed(real_data, "colour", "fr844_42")
    texts = [found.group(ink) for ink in ("text", "text_col2", "note")]
    assert texts[0] not in texts[1:]
    for painted_or_ruled in (Box(1600, 480, 420, 620), Box(900, 1110, 500, 90)):
        counts = found.within("fr844_42", painted_or_ruled)
        assert sum(counts[group] for group in set(texts)) < 0.1 * counts.total()


def test_pencil_stands_apart_from_pen(real_data):
    found = Surveyed(real_data, "faust", "h58")
    pencil = found.group("pencil")
    assert len(found.survey.groups) > 1
    for pen in (found.inks["ink_verse"], found.inks["ink_inverted"]):
        assert pen[pencil] < 0.05 * pen.total()


def test_pen_stands_apart_from_typing(real_data):
    found = Surveyed(real_data, "mstex", "z35")
    assert found.group("pen_16may") != found.group("typewriter")


def test_two_leaves_in_one_ink_are_one_group(real_data):
    found = Surveyed(real_data, "colour", "cccc165_29", "cccc165_31")
    assert (found.group("text"), len(found.survey.groups)) == (1, 1)


def test_a_stain_does_not_split_the_text(real_data):
    assert Surveyed(real_data, "colour", "btv1b10549431k_f198").group("text") == 1


def test_a_letter_that_has_browned_towards_its_edge_is_not_split(real_data):
    assert len(Surveyed(real_data, "dibco", "2012_H12").survey.groups) == 1


@pytest.mark.parametrize(
    ("source", "capture", "truth"),
    [("dibco", "2011_H04", "2011_H04_mask.png"), ("qumran", "124_006", "124_006/mask_ink.png")],
)
def test_the_mask_agrees_with_the_ground_truth(real_data, source, capture, truth):
    folder = real_data / "inks" / source
    found = mask_ink(capture, CaptureOptions(bands=folder / "bands.csv")).ink
    true = cv2.imread(str(folder / truth), cv2.IMREAD_GRAYSCALE) >= 128
    assert 2 * (found & true).sum() / (found.sum() + true.sum()) > 0.87
