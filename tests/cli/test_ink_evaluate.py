import csv
import io

import numpy as np
import pytest
import tifffile
from typer.testing import CliRunner

from oakgall.cli.main import app
from oakgall.errors import InputError, UsageError
from oakgall.geometry import Box
from oakgall.specimens.manuscripts import CARBON, PALE_IRON_GALL, Passage, colour_scan, write_leaf
from oakgall.specimens.scribe import Hand

INKS = [CARBON, PALE_IRON_GALL] * 2


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("known"), np.random.default_rng(0)
    hand = Hand.random(rng)
    passages = [Passage(str(n), Box(40, 40 + 130 * n, 400, 130), ink, hand) for n, ink in enumerate(INKS)]
    scan = colour_scan(write_leaf(480, 600, passages, rng, stains=0), rng)
    tifffile.imwrite(folder / "leaf.tif", scan, photometric="rgb")
    (folder / "bands.csv").write_text("capture,file,wavelength_nm\nleaf,leaf.tif,")
    rows = [f"{passage.name},leaf,{passage.box},{passage.ink.name}" for passage in passages]
    for name, heading in (("regions", "ink"), ("unlabelled", "note")):
        (folder / f"{name}.csv").write_text("\n".join([f"name,capture,x,y,w,h,{heading}", *rows]))
    return folder


def run(folder, *words, regions="regions"):
    tables = ["--bands", folder / "bands.csv", "--regions", folder / f"{regions}.csv", "--format", "csv"]
    return CliRunner().invoke(app, [*map(str, (*words, *tables))])


def rows(result):
    return list(csv.reader(io.StringIO(result.stdout)))


@pytest.mark.parametrize("method", ["texture", "spectrum"])
def test_both_commands_give_the_matrices(folder, method):
    result = run(folder, "ink", "evaluate", "--method", method)
    heading, *confusion, first, _ = rows(result)
    assert heading[2:] == ["carbon", "pale iron-gall", "(none)"]
    assert [row[2:] for row in confusion] == [["2", "0", "0"], ["0", "2", "0"]]
    assert float(first[2]) < float(first[3])
    assert f"By {method}, 4 of 4 regions" in result.stderr
    assert run(folder, "evaluate", "--method", method).stdout == result.stdout


def test_with_its_only_page_held_out_no_region_is_judged(folder, tmp_path):
    result = run(folder, "ink", "evaluate", "--hold-out", "capture", "--each", "--figure", tmp_path / "a.svg")
    assert {tuple(row[2:]) for row in rows(result)[1:]} == {("", "It could not be compared with any other.")}
    assert "0 of 4 right" in (tmp_path / "a.svg").read_text(encoding="utf-8")


def test_regions_with_no_inks_and_mixed_questions_are_refused(folder):
    unlabelled, mixed = run(folder, "evaluate", regions="unlabelled"), run(folder, "evaluate", "blocks.csv")
    assert (type(unlabelled.exception), type(mixed.exception)) == (InputError, UsageError)
    assert "In a column 'ink'" in str(unlabelled.exception)
    assert "Give either" in str(mixed.exception)
