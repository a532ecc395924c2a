"""A small shop whose collection can be copied, harmed and compared with what it was."""

import shutil
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis.stateful import run_state_machine_as_test
from PIL import Image, ImageDraw

import oakgall
from oakgall.parallel import Workers
from oakgall.specimens.printed.library import make_library

# Impressions 1, 2 and 5 are from one block, and 3 and 6 from another.
BOOKS = {"a": [(1, 0), (1, 1), (2, 0), (3, 0)], "b": [(1, 2), (2, 1), (4, 0)]}


@pytest.fixture(scope="module", autouse=True)
def in_this_process():
    """Starting workers would be most of these tests' time."""
    start = Workers.__init__

    def start_here(self, *arguments, **options):
        start(self, *arguments, **options)
        self.in_process = True

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Workers, "__init__", start_here)
        yield


@pytest.fixture(scope="module")
def shop(tmp_path_factory, printed, in_this_process):
    root = tmp_path_factory.mktemp("shop")
    for name, crops in BOOKS.items():
        (root / name).mkdir()
        for page, crop in enumerate(crops, start=1):
            Image.fromarray(printed(*crop)).save(root / name / f"f{page}.png")
    for order in ("ab", "ba"):
        oakgall.add([root / book for book in order], collection=root / order, crops=True, jobs=1)
    return root


@pytest.fixture
def say(shop, collection):
    shutil.copytree(shop / "ab", collection)
    return oakgall.decide(collection=collection, author="AB")


@pytest.fixture(scope="module")
def catalogue():
    """Return all that a collection says of its blocks, in terms that hold whatever its numbers."""

    def read(collection):
        blocks = defaultdict(list)
        for block in oakgall.blocks(collection=collection):
            places = sorted(
                (impression.page.book, impression.page.label, str(impression.box))
                for impression in block.impressions
            )
            blocks[block.name, block.note, block.excluded].append(places)
        log = {
            (decision.key, decision.author, decision.value, decision.undone)
            for decision in oakgall.decisions(collection=collection)
        }
        return {said: sorted(places) for said, places in blocks.items()}, log

    return read


@pytest.fixture(scope="module")
def faults():
    """Check a collection, and return the state of each part that was not sound."""

    def check(collection, **options):
        found = oakgall.check(collection=collection, jobs=1, **options).observations
        return {observation.part: observation.state for observation in found if observation.state != "sound"}

    return check


@pytest.fixture(scope="module")
def sheets():
    """Grey specimen pages by name: a1 to a4 and b1 to b4 of two books, and what libraries put among them."""
    books = make_library(np.random.default_rng(7), printers=2, books_each=1, pages_each=4)
    made = {
        f"{book}{number}": Image.fromarray(page.image).convert("L").resize((660, 990))
        for book, specimen in zip("ab", books, strict=True)
        for number, page in enumerate(specimen.pages, 1)
    }
    made["blank"], made["cover"] = (Image.new("L", (660, 990), 250) for _ in range(2))
    ImageDraw.Draw(made["cover"]).text((150, 450), "Digitised by the Library", fill=0, font_size=26)
    return made


@pytest.fixture(scope="module")
def shelve(sheets):
    """Fill a folder afresh with sheets, given by name or as images, as 1.jpg, 2.jpg and so on."""

    def write(folder, *pages, suffix="jpg", quality=85):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        for number, page in enumerate(pages, 1):
            image = sheets[page] if isinstance(page, str) else page
            image.save(folder / f"{number}.{suffix}", quality=quality)
        return folder

    return write


@pytest.fixture
def play():
    """Run a state machine on seeded sequences, and without shrinking, which would take hours."""

    def run(machine, games, steps):
        seeded = settings(
            max_examples=games,
            stateful_step_count=steps,
            derandomize=True,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        run_state_machine_as_test(machine, settings=seeded)

    return run
