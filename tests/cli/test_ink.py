import csv
import io

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from oakgall.cli.main import app
from oakgall.collection import Collection
from oakgall.collection.ink_results import read_results
from oakgall.inks.compare import InkComparison
from oakgall.specimens.saving import write_specimen_manuscript


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    return write_specimen_manuscript(tmp_path_factory.mktemp("manuscript"), np.random.default_rng(1))


def compare(bands, regions, collection):
    options = ["--bands", bands, "--regions", regions, "-c", collection, "--format", "csv", "--clusters", 3]
    return CliRunner().invoke(app, ["ink", "compare", *map(str, options)])


@pytest.mark.slow
def test_every_pair_is_listed_with_the_settings_and_no_collection_is_made(tables, tmp_path):
    result = compare(*tables, tmp_path / "collection")
    rows = list(csv.DictReader(io.StringIO(result.stdout)))
    assert (result.exit_code, len(rows)) == (0, 15)
    assert {(row["band"], row["window"], row["levels"], row["clusters"]) for row in rows} == {
        ("940 nm", "64", "64", "3")
    }
    assert "not a verdict" in result.stderr
    assert not (tmp_path / "collection").exists()


@pytest.mark.slow
def test_a_collection_keeps_one_copy_with_pictures(tables, tmp_path):
    with Collection(tmp_path).open(create=True) as collection:
        compare(*tables, tmp_path)
        compare(*tables, tmp_path)
        (comparison,) = read_results(collection, InkComparison)
    leaf = comparison.captures[0]
    picture = Image.open(io.BytesIO(leaf.jpeg))
    assert (leaf.width, leaf.height) == (1050, 1400)
    assert picture.width / picture.height == pytest.approx(0.75, abs=0.01)


@pytest.mark.slow
def test_a_missing_band_is_named_and_the_rest_is_compared(tables, tmp_path):
    bands = tables.bands.with_name("more bands.csv")
    bands.write_text(tables.bands.read_text() + "f1r,lost.tif,1100\n")
    result = compare(bands, tables.regions, tmp_path)
    assert (result.exit_code, len(result.stdout.splitlines())) == (1, 16)
    assert "lost.tif" in result.stderr


def rows_of(*arguments):
    result = CliRunner().invoke(app, ["ink", *map(str, arguments), "--format", "csv"])
    assert result.exit_code == 0
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_a_verdict_comes_with_its_interval_its_reason_and_a_figure(tables, tmp_path):
    figure = tmp_path / "curves.png"
    _, gloss, *_ = rows_of(
        "compare", "f1r", "--bands", tables.bands, "--regions", tables.regions, "--figure", figure
    )
    assert (gloss["b"], gloss["verdict"], gloss["method"]) == ("f1r upper gloss", "different", "spectrum")
    assert float(gloss["low"]) <= float(gloss["difference"]) <= float(gloss["high"])
    assert "fades more than f1r upper gloss" in gloss["reason"]
    assert Image.open(figure).width > 1000


def test_two_photographs_are_enough_for_a_type_and_one_is_not(tables):
    visible, infrared = (tables.bands.with_name(f"f2r_{band}.tif") for band in ("colour", "940nm"))
    (row,) = rows_of("type", "--visible", visible, "--infrared", infrared)
    assert "stays dark" in row["seen"]
    assert "sepia" in row["fits"]
    assert row["curve"].startswith("blue: ")
    in_words = CliRunner().invoke(app, ["ink", "type", str(visible)]).stdout
    assert in_words.startswith("f2r_colour: cannot tell\n  There is no infrared band")
    assert "fits" not in in_words
