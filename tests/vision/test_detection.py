import csv
import importlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib import resources

import cv2
import numpy as np
import pytest

from oakgall.geometry import Box
from oakgall.specimens.printed.library import make_library
from oakgall.vision.detection import Detection, Kind
from oakgall.vision.detection.detector import (
    PAGE_SIZE,
    as_blocks,
    checked_against_the_ink,
    detections_in,
    find_ornaments,
    in_reading_order,
    kind_of_crop,
    likeliest_kind,
    resized_for_network,
)
from oakgall.vision.detection.gate import may_have_ornaments
from oakgall.vision.detection.network import KINDS, Prediction, input_planes


@pytest.fixture(scope="module")
def pages():
    """A book that played no part in training: every kind, plain capitals, and figures side by side."""
    (book,) = make_library(np.random.default_rng(7), printers=1, books_each=1, pages_each=5)
    return [(cv2.cvtColor(page.image, cv2.COLOR_RGB2GRAY), page.ornaments) for page in book.pages]


def assert_finds(picture, ornaments, overlap=0.7):
    found = find_ornaments(picture)
    assert len(found) == len(ornaments)
    for ornament in ornaments:
        best = max(found, key=lambda detection: detection.box.overlap(ornament.box))
        if ornament.kind == Kind.FLEURON:  # a row of them is thinner than the thinnest box of the network
            assert best.box.intersection(ornament.box).area >= 0.9 * ornament.box.area
            assert best.box.overlap(ornament.box) >= 0.45
        else:
            assert best.box.overlap(ornament.box) >= overlap
        assert best.kind == ornament.kind


@pytest.mark.slow
def test_a_page_of_plain_text_never_reaches_the_detector(pages):
    assert all(may_have_ornaments(resized_for_network(page, PAGE_SIZE)) for page, shown in pages if shown)
    text = np.full((1500, 1000), 225, np.uint8)
    letters = np.random.default_rng(0).choice(list("aeioumnrstlhdg   "), (36, 60))
    for line, row in enumerate(letters):
        cv2.putText(text, "".join(row), (80, 110 + 37 * line), cv2.FONT_HERSHEY_COMPLEX, 0.8, 40, 2)
    assert find_ornaments(text, network=object()) == []


@pytest.mark.slow
def test_finds_and_names_every_ornament_of_a_book(pages):
    assert {ornament.kind for _, ornaments in pages for ornament in ornaments} == set(Kind)
    for picture, ornaments in pages:
        assert_finds(picture, ornaments)


@pytest.mark.parametrize("scale", [0.35, 3])
def test_boxes_are_in_the_pixels_of_the_page_given(pages, scale):
    picture, ornaments = pages[1]
    resized = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    assert_finds(
        resized, [replace(ornament, box=ornament.box.scaled(scale, scale)) for ornament in ornaments]
    )


def test_bitonal_microfilm(pages):
    picture, ornaments = pages[1]
    assert_finds(cv2.threshold(picture, 0, 255, cv2.THRESH_OTSU)[1], ornaments)


def test_initials_in_a_deep_shadow(pages):
    picture, ornaments = pages[1]
    assert_finds((picture * np.linspace(0.25, 1, picture.shape[1])).astype(np.uint8), ornaments)


def test_two_page_opening(pages):
    (left, on_left), (right, on_right) = pages[1:3]
    moved = [replace(found, box=replace(found.box, x=found.box.x + left.shape[1])) for found in on_right]
    assert_finds(np.hstack([left, right]), [*on_left, *moved])


def test_framed_blocks_that_nearly_touch_stay_apart(pages):
    picture, ornaments = pages[1]
    page, placed, x = np.full_like(picture, np.percentile(picture, 90)), [], 150
    for initial in (ornament for ornament in ornaments if ornament.kind == Kind.INITIAL):
        box = replace(initial.box, x=x, y=500)
        page[box.slices] = picture[initial.box.slices]
        placed.append(replace(initial, box=box))
        x = box.right + 6
    assert len(placed) > 1
    assert_finds(page, placed)


def test_music_and_a_ruled_table_are_not_ornaments():
    rng, page = np.random.default_rng(0), np.full((1500, 1000), 220, np.uint8)
    for top in range(100, 700, 130):
        page[top : top + 61 : 15, 100:900] = 30
        for x in range(130, 880, 32):
            y = top + int(rng.integers(9) * 7.5)
            cv2.ellipse(page, (x, y), (9, 7), -20, 0, 360, 30, -1)
            cv2.line(page, (x + 8, y), (x + 8, y - 45), 30, 2)
    for y in range(850, 1350, 50):
        for x in range(100, 900, 100):
            cv2.rectangle(page, (x, y), (x + 100, y + 50), 30, 2)
            cv2.putText(page, str(rng.integers(999)), (x + 15, y + 36), cv2.FONT_HERSHEY_COMPLEX, 1, 30, 2)
    assert find_ornaments(page) == []


@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (5000, 3), (33, 65), (900, 600)])
@pytest.mark.parametrize("grey", [0, 128, 255])
def test_blank_pictures_of_any_shape(shape, grey):
    blank = np.full(shape, grey, np.uint8)
    assert find_ornaments(blank) == []
    assert isinstance(kind_of_crop(blank), Kind)  # any will do, but it must not raise


def test_answers_do_not_depend_on_order_or_thread(pages):
    pictures = [picture[: 1500 - 100 * number] for number, (picture, _) in enumerate(pages)]
    one_by_one = [find_ornaments(picture) for picture in pictures]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(find_ornaments, pictures[::-1])) == one_by_one[::-1]


def test_names_the_kind_of_a_crop(pages):
    for picture, ornaments in pages:
        for ornament in ornaments:
            box = ornament.box.grown(0.06 * ornament.box.width, 0.06 * ornament.box.height)
            assert kind_of_crop(picture[box.slices]) == ornament.kind


def test_a_doubtful_fleuron_stays_a_block():
    def chances(fleuron):
        return [{Kind.FLEURON: fleuron, Kind.HEADPIECE: 1 - fleuron}.get(kind, 0) for kind in KINDS]

    assert likeliest_kind(chances(0.55)) == Kind.HEADPIECE
    assert likeliest_kind(chances(0.99)) == Kind.FLEURON


def test_a_sure_core_grows_back_into_its_box():
    core, kinds = np.zeros((40, 40)), np.zeros((40, 40, len(KINDS)))
    core[5:15, 10:30] = 1  # pixels 20 to 60 down and 40 to 120 across
    core[25:35, 10:30] = 0.7  # doubtful
    kinds[..., KINDS.index(Kind.DEVICE)] = 1
    assert list(detections_in(Prediction(core, 0 * core, kinds))) == [
        Detection(Box(35, 15, 90, 50), Kind.DEVICE, 1)
    ]


def test_cores_joined_by_a_neck_or_drawn_out_by_a_spur_keep_their_boxes():
    core = np.zeros((50, 60))
    core[5:25, 5:25] = core[5:25, 28:48] = core[30:45, 5:20] = 1
    core[10:13, 25:28] = core[35:37, 20:30] = 1
    found = detections_in(Prediction(core, 0 * core, np.zeros((50, 60, len(KINDS)))))
    assert [detection.box for detection in found] == [
        Box(15, 15, 90, 90),
        Box(107, 15, 90, 90),
        Box(15, 115, 70, 70),
    ]


def test_blocks_that_touch_are_parted_where_the_network_doubts():
    core = np.zeros((40, 60))
    core[5:30, 5:50] = 1
    core[5:30, 27:29] = 0.5
    found = detections_in(Prediction(core, 0 * core, np.zeros((40, 60, len(KINDS)))))
    assert [detection.box for detection in found] == [Box(15, 15, 98, 110), Box(111, 15, 94, 110)]


def test_a_border_is_boxed_a_side_at_a_time_and_apart_from_its_picture():
    block, flowers = np.zeros((2, 60, 60))
    flowers[5:55, 5:55] = 1
    flowers[8:52, 8:52] = 0
    block[9:51, 9:51] = 1
    picture, *sides = detections_in(Prediction(block, flowers, np.zeros((60, 60, len(KINDS)))))
    assert picture.box == Box(31, 31, 178, 178)
    assert [(side.kind, min(side.box.width, side.box.height)) for side in sides] == [(Kind.FLEURON, 22)] * 4


@pytest.mark.slow
def test_a_sheet_of_small_cuttings_is_found_whole(printed):
    sheet = np.full((1900, 1420), 255, np.uint8)
    for place in range(15 * 11):
        y, x = (50 + 120 * step for step in divmod(place, 11))
        sheet[y : y + 96, x : x + 96] = cv2.resize(printed(place % 6), (96, 96), interpolation=cv2.INTER_AREA)
    assert len(find_ornaments(sheet)) == 15 * 11


def test_reading_order_is_by_rows():
    boxes = [Box(0, 12, 50, 100), Box(60, 10, 50, 100), Box(0, 130, 50, 50)]
    detections = [Detection(box, Kind.ILLUSTRATION, 1) for box in boxes]
    assert in_reading_order(detections[::-1]) == detections


def test_darkness_is_measured_against_the_paper_nearby():
    picture = np.full((64, 64), 192, np.uint8)
    picture[30:33] = 42
    against_paper = input_planes(picture)[0]
    assert against_paper[31, 31] == pytest.approx(1 - 50 / 200)
    assert against_paper[5, 5] == 0


def test_the_model_is_small():
    assert len(resources.files("oakgall.vision").joinpath("learned/detector.onnx").read_bytes()) < 3e6


def test_real_music_pages_that_were_not_trained_on(real_data):
    folder, labels = real_data / "repeats", {}
    with (folder / "pages.csv").open(encoding="utf-8") as table:
        for row in csv.DictReader(table):
            labels.setdefault(row["file"], []).append(Box(*(int(row[column]) for column in "xywh")))
    wanted = found = right = 0
    for file, boxes in labels.items():
        detections = find_ornaments(cv2.imread(str(folder / file), cv2.IMREAD_GRAYSCALE))
        blocks = [detection.box for detection in detections if detection.kind != Kind.FLEURON]
        right += sum(any(box.overlap(block) >= 0.5 for block in blocks) for box in boxes)
        wanted, found = wanted + len(boxes), found + len(blocks)
    assert right / wanted >= 0.97
    assert right / found >= 0.97


@pytest.fixture
def trial_pages(monkeypatch, pytestconfig):
    monkeypatch.syspath_prepend(pytestconfig.rootpath)  # training/ is not installed
    return importlib.import_module("training.detector.trials").trial_pages


@pytest.mark.slow
@pytest.mark.parametrize(
    "trial",
    [
        "figures side by side",
        "frames side by side",
        "picture with gaps",
        "plain capital",
        "ornamented type",
        "music",
        "staves, show-through",
        "table",
        "library stamp",
        "show-through",
        "page edges",
        "facing page",
    ],
)
def test_finds_the_blocks_and_nothing_else_on_a_difficult_page(trial_pages, trial):
    for picture, labels in trial_pages(trial, 2, seed=5):
        assert_finds(picture, labels)


def pictures_in(darkness, *boxes):
    found = as_blocks([Detection(box, Kind.ILLUSTRATION, 1) for box in boxes], darkness)
    return sorted((detection.box for detection in found), key=lambda box: (box.x, box.y))


@pytest.fixture
def two_figures():
    darkness = np.zeros((140, 160), np.float32)
    for x in (45, 105):
        cv2.ellipse(darkness, (x, 70), (22, 48), 0, 0, 360, 0.8, 2)
    return darkness


def test_figures_with_bare_paper_between_are_separate_blocks(two_figures):
    left, right = pictures_in(two_figures, Box(20, 20, 110, 100))
    assert left.overlap(Box(22, 21, 47, 99)) > 0.9
    assert right.overlap(Box(82, 21, 47, 99)) > 0.9


@pytest.mark.parametrize("found", [[Box(20, 20, 110, 106)], [Box(20, 20, 50, 106), Box(80, 20, 50, 106)]])
def test_figures_on_common_ground_are_one_picture(two_figures, found):
    two_figures[123:125, 22:128] = 0.8
    assert pictures_in(two_figures, *found) == [Box(20, 20, 110, 106)]


def test_frames_that_touch_are_not_joined():
    darkness, frames = np.zeros((120, 200), np.float32), [Box(10, 10, 80, 90), Box(90, 10, 80, 90)]
    for frame in frames:
        cv2.rectangle(darkness, (frame.x, frame.y), (frame.right - 1, frame.bottom - 1), 0.8, 2)
    assert pictures_in(darkness, *frames) == frames


def test_stacked_frames_are_separate_blocks():
    darkness, frames = np.zeros((160, 120), np.float32), [Box(10, 10, 100, 60), Box(10, 75, 100, 60)]
    for frame in frames:
        cv2.rectangle(darkness, (frame.x, frame.y), (frame.right - 1, frame.bottom - 1), 0.8, 1)
    assert pictures_in(darkness, Box(10, 10, 100, 125)) == frames


def test_slivers_and_show_through_are_dropped_but_an_initial_at_the_edge_is_kept():
    page = np.full((600, 400), 220, np.uint8)
    initial, sliver, ghost = Box(0, 50, 38, 38), Box(375, 50, 25, 120), Box(100, 400, 100, 100)
    page[200:350:4, 40:360] = 30
    for box, grey in ((initial, 30), (sliver, 30), (ghost, 185)):
        page[box.slices][::2] = grey
    seen = [Detection(box, Kind.INITIAL, 1) for box in (initial, sliver, ghost)]
    assert checked_against_the_ink(seen, page) == seen[:1]
