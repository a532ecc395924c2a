"""A small shop whose collection can be copied, harmed and compared with what it was."""

import shutil
from collections import defaultdict

import pytest
from PIL import Image

import oakgall
from oakgall.parallel import Workers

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
