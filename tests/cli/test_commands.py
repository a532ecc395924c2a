import csv
import io
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image


def rows(done):
    assert done.returncode == 0, done.stderr
    return list(csv.DictReader(io.StringIO(done.stdout)))


@pytest.mark.slow
def test_the_demo_finds_shared_blocks_and_ends_with_its_report(run, demo_made, demo):
    printed, said = ((demo_made / name).read_text("utf-8") for name in ("stdout", "stderr"))
    assert "synthetic" in said
    page = Path(printed.strip()).read_text("utf-8")
    assert "synthetic" in page.lower()
    assert "data:image/jpeg" in page
    assert "Shop of the Heron: likely" in said
    assert re.search("puts it after speculum.*; before theatrum", said)
    assert all(part in page for part in ("Who printed", "finding likely", "The lasting damage to block"))
    blocks = rows(run("blocks", "-c", demo / "collection", "--format", "csv"))
    assert sum(int(block["books"]) > 1 for block in blocks) >= 6

    first = rows(run("impressions", "-c", demo / "collection", "--format", "csv"))[0]
    found = rows(run("search", first["file"], "--page", "-c", demo / "collection", "--format", "csv"))
    assert (found[0]["block"], found[0]["verdict"]) == (first["block"], "same block")


@pytest.mark.slow
def test_the_demo_leaves_a_users_folder_alone(run, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    assert run("demo", ".").returncode == 2
    assert (tmp_path / "report.html").read_text() == "mine"


@pytest.mark.slow
def test_listings_search_and_compare(run, crop_book, printed, tmp_path):
    folder = crop_book("=livre é", f1=(1, 0), f2=(2, 0), f3=(1, 1))
    assert run("add", folder, "--crops").returncode == 0
    assert rows(run("books", "--format", "csv"))[0]["book"] == "'=livre é"
    assert json.loads(run("pages", "--format", "json").stdout)[2]["file"] == str(folder / "f3.png")
    assert [row["id"] for row in rows(run("impressions", "--block", 3, "--format", "csv"))] == ["1", "3"]
    run("blocks", "-o", "blocks.csv")
    assert (tmp_path / "blocks.csv").read_bytes().startswith(b"\xef\xbb\xbfblock,kind,impressions,books,")

    part = printed(2, 1)
    Image.fromarray(np.pad(part, 300, constant_values=220)).save(tmp_path / "wide.png")
    region = f"300,300,{part.shape[1]},{part.shape[0]}"
    (best,) = rows(run("search", "wide.png", "--region", region, "--top", 1, "--format", "csv"))
    assert (best["query_box"], best["impression"], best["verdict"]) == (region, "2", "same block")
    assert rows(run("compare", folder / "f1.png", 3, "--format", "csv"))[0]["verdict"] == "same block"


@pytest.mark.slow
def test_exit_statuses_and_no_tracebacks(run, crop_book):
    folder = crop_book("a", f1=(1, 0))
    (folder / "f2.jpg").touch()
    outcomes = [
        (2, "no collection", run("blocks")),
        (1, "f2.jpg", run("add", folder, "--crops")),
        (1, "f2.jpg", run("search", folder / "f1.png", folder / "f2.jpg")),
        (2, "9000", run("search", folder / "f1.png", "--region", "9000,0,50,50")),
        (2, "no impression 5", run("compare", 1, 5)),
        (2, "being read", run("evaluate", folder / "f2.jpg", "-o", folder / "f2.jpg")),
        (1, "nowhere", run("books", "-o", "nowhere/books.csv")),
    ]
    for status, cause, done in outcomes:
        assert (done.returncode, cause in done.stderr, "Traceback" in done.stderr) == (status, True, False)


def test_help_loads_no_numerical_library():
    program = "import sys, oakgall.cli.main; print({'numpy', 'cv2', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
