import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest
from filelock import FileLock
from PIL import Image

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
