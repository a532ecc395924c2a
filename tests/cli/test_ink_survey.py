import csv
import io

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from oakgall.cli.main import app
from oakgall.collection import Collection
from oakgall.collection.ink_results import read_results
from oakgall.geometry import Box
from oakgall.inks.survey.result import InkSurvey
from oakgall.specimens.manuscripts import IRON_GALL, VERMILION, Passage, colour_scan, write_leaf
from oakgall.specimens.scribe import Hand

RUBRIC, TEXT = Box(40, 30, 480, 62), Box(40, 110, 480, 300)


@pytest.fixture(scope="module")
def leaf():
    rng = np.random.default_rng(0)
    hand = Hand.random(rng)
    return write_leaf(
        560, 440, [Passage("", RUBRIC, VERMILION, hand), Passage("", TEXT, IRON_GALL, hand)], rng
    )


@pytest.fixture
def scan(leaf, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(np.uint8(colour_scan(leaf, np.random.default_rng(0)) >> 8)).save("f1r.png")
    return tmp_path / "f1r.png"


def ink(*arguments):
    return CliRunner().invoke(app, ["ink", *map(str, arguments)])


@pytest.mark.parametrize("name", ["mask.png", "mask.tif"])
def test_the_mask_is_black_on_white_and_can_be_written_again(leaf, scan, name):
    assert [ink("mask", scan, "-o", name).exit_code for _ in range(2)] == [0, 0]
    with Image.open(name) as mask:
        black = np.asarray(mask.convert("L")) == 0
    assert (black == leaf.strokes).mean() > 0.96


@pytest.mark.parametrize(
    "command",
    [
        ("mask", "f1r.png", "-o", "f1r.png"),
        ("mask", "f1r.png", "-o", "f1v.png"),
        ("survey", "f1r.png", "-o", "f1r.png"),
        ("survey", "f1r.png", "f1v.png", "--figure", "f1v.png"),
    ],
)
def test_no_photograph_is_written_over(scan, command):
    before = scan.read_bytes()
    scan.with_name("f1v.png").write_bytes(before)
    assert ink(*command).exit_code != 0
    assert scan.read_bytes() == scan.with_name("f1v.png").read_bytes() == before


@pytest.mark.parametrize("name", ["traced.png", "traced.tif"])
def test_a_one_bit_image_of_the_users_is_not_taken_for_an_earlier_mask(scan, name):
    Image.new("1", (40, 30)).save(name)
    assert ink("mask", scan, "-o", name).exit_code != 0
    with Image.open(name) as kept:
        assert kept.size == (40, 30)


@pytest.mark.slow
def test_a_survey_lists_draws_and_keeps_the_groups_and_names_what_it_could_not_read(scan, tmp_path):
    (tmp_path / "torn.png").write_bytes(scan.read_bytes()[:200])
    with Collection(tmp_path / "kept").open(create=True) as collection:
        result = ink("survey", scan, "torn.png", "--format", "csv", "--figure", "map.svg", "-c", "kept")
        (kept,) = read_results(collection, InkSurvey)
    header, text, rubric = csv.reader(io.StringIO(result.stdout))
    assert header == ["capture", "x", "y", "width", "height", "group", "name", "file", "checksum", "version"]
    assert (text[0], text[5], rubric[5]) == ("f1r", "1", "2")
    assert Box(*map(int, text[1:5])).overlap(TEXT) > 0.7
    assert Box(*map(int, rubric[1:5])).overlap(RUBRIC) > 0.4
    assert (result.exit_code, "torn.png" in result.stderr) == (1, True)
    assert len(kept.groups) == 2
    assert "Group 2" in (tmp_path / "map.svg").read_text(encoding="utf-8")


def test_the_table_of_bands_is_not_written_over(scan):
    table = scan.with_name("bands.csv")
    table.write_text("capture,file,wavelength_nm\nf1r,f1r.png,\n")
    assert ink("survey", "--bands", table, "-o", "bands.csv").exit_code != 0
    assert table.read_text().startswith("capture,file,")


def test_a_survey_says_when_many_of_the_marks_are_in_no_group(scan):
    assert "in no group" not in ink("survey", scan).stderr
    ruled = np.array(Image.open(scan))
    for top in range(6, len(ruled), 22):
        ruled[top : top + 3] = 60
    Image.fromarray(ruled).save(scan)
    assert "in no group" in ink("survey", scan).stderr
