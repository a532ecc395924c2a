import csv

import numpy as np
import pytest
import tifffile

from oakgall.errors import UsageError
from oakgall.geometry import Box, Region
from oakgall.inks.compare import compare_by_texture
from oakgall.reports import figures as sheet
from oakgall.reports.figures import FigureFormat
from oakgall.sources.captures import Band, Capture
from oakgall.specimens.manuscripts import CARBON, PALE_IRON_GALL, Passage, colour_scan, photograph, write_leaf
from oakgall.specimens.scribe import Hand
from oakgall.vision.ink_verdicts import Unit
from oakgall.vision.light import Light

BOXES = [Box(40, 40 + 130 * row, 400, 130) for row in range(4)]
INKS = [CARBON, PALE_IRON_GALL, CARBON, PALE_IRON_GALL]
REGIONS = [Region(f"={n}$", "leaf", BOXES[n], {"ink": INKS[n].name}) for n in range(4)]


FIGURES = {
    "fig2-segments-1",
    "fig3-features",
    "fig4-votes",
    "fig5-known-inks",
    "fig6-clusters",
    "similarities",
}


@pytest.fixture(scope="module")
def capture(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("leaf"), np.random.default_rng(0)
    hand = Hand.random(rng)
    leaf = write_leaf(
        480, 600, [Passage("", *written, hand) for written in zip(BOXES, INKS, strict=True)], rng, 0
    )
    tifffile.imwrite(folder / "colour.tif", colour_scan(leaf, rng), photometric="rgb")
    tifffile.imwrite(folder / "850.tif", photograph(leaf, 850, rng))
    colour = Band(str(folder / "colour.tif"), Light(), {"Shelfmark": "MS 1", "Date": "1504"})
    return Capture("leaf", (colour, Band(str(folder / "850.tif"), Light(850))))


@pytest.fixture(scope="module")
def drawn(capture, tmp_path_factory):
    folder = tmp_path_factory.mktemp("figures")
    for name in ("fig2-segments-7.png", "notes.txt"):
        (folder / name).write_text("from before")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sheet, "DPI", 40)
        return folder, compare_by_texture([capture], REGIONS, Unit.REGION, figures=folder)


def table(folder, name):
    with (folder / f"{name}.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.mark.slow
def test_every_figure_is_written_once_and_no_old_one_stays(drawn):
    folder, _ = drawn
    assert {path.stem for path in folder.glob("*.png") if path.read_bytes().startswith(b"\x89PNG")} == FIGURES
    assert not [*folder.glob("*.svg"), *folder.glob("*.pdf")]
    assert (folder / "notes.txt").exists()


@pytest.mark.slow
def test_the_figures_come_in_the_format_that_is_asked_for(capture, tmp_path, monkeypatch):
    monkeypatch.setattr(sheet, "DPI", 40)
    compare_by_texture([capture], REGIONS, Unit.REGION, figures=tmp_path, figure_format=FigureFormat.PDF)
    assert {path.stem for path in tmp_path.glob("*.pdf") if path.read_bytes().startswith(b"%PDF")} == FIGURES
    assert not list(tmp_path.glob("*.png"))


@pytest.mark.slow
def test_drawing_changes_no_similarity(capture, drawn):
    assert compare_by_texture([capture], REGIONS, Unit.REGION).pairs == drawn[1].pairs


@pytest.mark.slow
def test_the_windows_lie_in_their_segments_and_give_the_profiles(drawn):
    folder, comparison = drawn
    windows = table(folder, "fig2-windows")
    for region, profile in zip(REGIONS, comparison.profiles, strict=True):
        own = [row for row in windows if row["segment"] == f"'{region.name}"]
        boxes = [Box(*(int(row[key]) for key in ("x", "y", "width", "height"))) for row in own]
        assert [box.intersection(region.box) for box in boxes] == boxes
        counts = np.bincount([int(row["cluster"]) - 1 for row in own], minlength=len(profile.shares))
        assert counts / profile.windows == pytest.approx(profile.shares)


def test_the_tables_agree_with_each_other(drawn):
    folder, comparison = drawn
    count = sum(profile.windows for profile in comparison.profiles)
    assert [row["band"] for row in table(folder, "fig3-features")] == ["broadband"] * count + [
        "850 nm"
    ] * count
    assert sum(int(row["windows"]) for row in table(folder, "fig6-clusters")) == count
    for row in table(folder, "fig4-votes"):
        votes = [float(value) for key, value in row.items() if key.startswith("cluster_")]
        assert (np.argmax(votes) + 1, round(sum(votes))) == (int(row["label"]), int(row["windows"]))
    assert [row[row["(ink)"]] for row in table(folder, "fig5-confusion")] == ["2", "2"]
    first = table(folder, "similarities")[0]
    assert (first["book"], first["'=0$"]) == ("MS 1, 1504", "")
    assert float(first["'=2$"]) == round(comparison.pairs[1].similarity, 3)


def test_colour_tells_apart_inks_of_one_luminance(tmp_path):
    rng = np.random.default_rng(0)
    leaf = write_leaf(480, 300, [Passage("", Box(0, 0, 480, 300), CARBON, Hand.random(rng))], rng, 0)
    depth = leaf.amounts[0].clip(0, 1)[..., None]
    tints = ((130, 60, 60), (60, 84, 120))  # both have a luminance of 81
    page = np.vstack([220 - depth * (220 - np.array(tint)) for tint in tints])
    tifffile.imwrite(tmp_path / "page.tif", (page * 256).astype(np.uint16), photometric="rgb")
    captures = [Capture("page", (Band(str(tmp_path / "page.tif"), Light()),))]
    regions = [Region(str(y), "page", Box(0, y, 480, 300)) for y in (0, 300)]
    plain, coloured = (
        compare_by_texture(captures, regions, Unit.REGION, clusters=2, colour=colour)
        for colour in (False, True)
    )
    assert plain.pairs[0].similarity > 0.8
    assert coloured.pairs[0].similarity < 0.2


def test_colour_needs_a_colour_scan_and_figures_a_folder(capture):
    with pytest.raises(UsageError, match="need a colour scan"):
        compare_by_texture([Capture("leaf", capture.bands[1:])], REGIONS, Unit.REGION, colour=True)
    with pytest.raises(UsageError, match="cannot be a folder"):
        compare_by_texture([capture], REGIONS, Unit.REGION, figures=capture.bands[0].source)
