import os
import shutil
import string
import subprocess
import sys
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest
from filelock import FileLock
from PIL import Image

import oakgall
from oakgall.reports.tables import save_csv
from oakgall.specimens.printed.cutting import cut_block
from oakgall.specimens.printed.designs import draw_design
from oakgall.specimens.printed.press import print_impression
from oakgall.vision.detection import Kind

# Whatever needs one of these fixtures has the mark. A test of over a second or so marks itself `slow`.
MARKS = {"browser": "browser", "real_data": "slow", "demo_made": "slow", "start": "slow"}


def pytest_collection_modifyitems(items):
    for item in items:
        for fixture in MARKS.keys() & item.fixturenames:
            item.add_marker(MARKS[fixture])


@pytest.fixture(scope="session")
def real_data():
    """The folder of real scans, with ornaments/, repeats/, inks/ and formats/ in it."""
    folder = os.environ.get("OAKGALL_TEST_DATA")
    if not folder:
        pytest.skip("needs real scans: set OAKGALL_TEST_DATA to their folder")
    return Path(folder)


@pytest.fixture(scope="session")
def woodblock():
    """Return the specimen block of a number. Another `cutter` gives a recut copy of it."""

    @cache
    def cut(number, cutter=0, kind=Kind.INITIAL):
        design = draw_design(kind, np.random.default_rng(number))
        return cut_block(design, np.random.default_rng([number, cutter]))

    return cut


@pytest.fixture(scope="session")
def printed(woodblock):
    """Return a grey impression of a block: the same one for the same `pull`."""

    def print_one(number, pull=0, size=200, **block):
        colour = print_impression(woodblock(number, **block), np.random.default_rng([number, pull, 7]), size)
        return cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY)

    return print_one


@pytest.fixture
def crop_book(tmp_path, printed):
    """Write a folder of crops from {file's stem: (block, pull)}, and return it."""

    def write(name, **crops):
        folder = tmp_path / name
        folder.mkdir(parents=True, exist_ok=True)
        for stem, (number, pull) in crops.items():
            Image.fromarray(printed(number, pull)).save(folder / f"{stem}.png")
        return folder

    return write


@pytest.fixture
def collection(tmp_path):
    return tmp_path / "collection"


@pytest.fixture
def run(tmp_path):
    """Run the real program in a scratch folder."""

    def run_oakgall(*arguments):
        command = [sys.executable, "-m", "oakgall", *map(str, arguments)]
        return subprocess.run(
            command, input="", capture_output=True, encoding="utf-8", cwd=tmp_path, check=False
        )

    return run_oakgall


@pytest.fixture(scope="session")
def demo_made(tmp_path_factory):
    """A folder in which `oakgall demo` has run, once for all the test processes, with what it printed."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "demo"
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / "done").exists():
            folder.mkdir(exist_ok=True)
            with (folder / "stdout").open("w") as out, (folder / "stderr").open("w") as errors:
                command = [sys.executable, "-m", "oakgall", "demo"]
                subprocess.run(command, stdout=out, stderr=errors, cwd=folder, check=True)
            (folder / "done").touch()
    return folder


@pytest.fixture
def demo(demo_made, tmp_path):
    """A copy of the demo's folder in the scratch folder, which the test may change."""
    return shutil.copytree(demo_made / "oakgall-demo", tmp_path / "oakgall-demo")


def title_page(picture, compositor, copy):
    """The same words and picture. Each compositor spaces the lines in his own way."""
    words, spaces, press = (np.random.default_rng(seed) for seed in (0, [1, compositor], [2, copy]))
    page = np.full((1000, 640), 232, np.uint8)
    for y in (*range(90, 400, 34), *range(790, 930, 34)):
        x = 60 + int(spaces.integers(14))
        for _ in range(5):
            for letter in words.choice(list(string.ascii_lowercase), words.integers(4, 7)):
                cv2.putText(page, letter, (x, y), cv2.FONT_HERSHEY_COMPLEX, 0.75, 30, 1, cv2.LINE_AA)
                x += 13 + int(spaces.integers(6))
            x += int(spaces.integers(10, 24))
    page[440:740, 140:500] = cv2.resize(picture, (360, 300), interpolation=cv2.INTER_AREA)
    scan = cv2.getRotationMatrix2D(
        tuple(press.uniform(100, 500, 2)), press.uniform(-1, 1), press.uniform(0.95, 1)
    )
    page = cv2.warpAffine(page, scan, (640, 1000), borderValue=232)
    light = cv2.resize(press.uniform(0.6, 1, (14, 9)), (640, 1000), interpolation=cv2.INTER_CUBIC)
    return (page * light + press.normal(0, 3, page.shape)).clip(0, 255).astype(np.uint8)


@pytest.fixture
def twins_shelf(tmp_path, printed, collection):
    """`first` and `reissue` are from one setting, and `reset` from another. All have one picture."""
    for copy, (book, compositor) in enumerate({"first": 0, "reset": 1, "reissue": 0}.items()):
        (tmp_path / "books" / book).mkdir(parents=True)
        page = title_page(printed(2, copy, 330, kind=Kind.ILLUSTRATION), compositor, copy)
        cv2.imwrite(str(tmp_path / "books" / book / "title.jpg"), page)
    rows = [("first", "Ann", "1801"), ("reset", "Ann", "1801"), ("reissue", "Bob", "1801")]
    save_csv(("book", "printer", "date"), rows, tmp_path / "books.csv")
    oakgall.add(tmp_path / "books", collection=collection, metadata=tmp_path / "books.csv", jobs=1)
    return collection
