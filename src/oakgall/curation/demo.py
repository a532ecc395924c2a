"""Run both jobs on synthetic books and a synthetic manuscript."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from oakgall.collection.blocks import Block
from oakgall.curation.add import add
from oakgall.curation.listings import blocks
from oakgall.curation.report.document import report
from oakgall.errors import UsageError
from oakgall.inks.compare import InkComparison, compare_inks
from oakgall.ornaments.attribution.attribute import attribute
from oakgall.ornaments.attribution.result import Attribution
from oakgall.ornaments.wear.examine import wear_of_book
from oakgall.ornaments.wear.result import BookWear
from oakgall.paths import DEFAULT_DEMO, Location
from oakgall.progress import Progress, silent
from oakgall.sources.captures import CaptureOptions
from oakgall.specimens.printed.library import make_library
from oakgall.specimens.saving import write_specimen_books, write_specimen_manuscript

SEED = 1
UNSIGNED = 1  # the second of the first printer's three books
NOTICE = "SYNTHETIC.txt"


@dataclass(frozen=True, slots=True)
class Demo:
    """What `demo` found, and where it put the collection and the report."""

    collection: Path
    blocks: tuple[Block, ...] = field(repr=False)
    attribution: Attribution  # of a book that has no imprint
    wear: BookWear  # of the same book
    inks: InkComparison = field(repr=False)
    report: Path


def demo(folder: Location = DEFAULT_DEMO, *, jobs: int | None = None, progress: Progress = silent) -> Demo:
    """Make specimens, analyse them and write a report, in a new folder or an earlier demo's."""
    root = Path(folder)
    _claim(root)
    collection = root / "collection"
    progress("Making specimens", 0, 2)
    library = make_library(np.random.default_rng(SEED), books_each=3, pages_each=5, unsigned=[UNSIGNED])
    catalogue = write_specimen_books(root / "books", library)
    progress("Making specimens", 1, 2)
    manuscript = write_specimen_manuscript(root / "manuscript", np.random.default_rng(SEED))
    progress("Making specimens", 2, 2)
    add(root / "books", collection=collection, metadata=catalogue, jobs=jobs, progress=progress)
    inks = compare_inks(
        options=CaptureOptions(manuscript.bands), regions=manuscript.regions, collection=collection
    )
    attribution = attribute(library[UNSIGNED].book.name, collection=collection)
    wear = wear_of_book(library[UNSIGNED].book.name, collection=collection, jobs=jobs)
    written = report(
        root / "report.html",
        collection=collection,
        title="A demonstration on specimens",
        attributions=[attribution],
        wear=sorted(wear.blocks, key=lambda wear: -len(wear.steps))[:1],
    )
    return Demo(collection, tuple(blocks(collection=collection)), attribution, wear, inks, written)


def _claim(root: Path) -> None:
    """Mark the folder as the demo's, so that nothing of the user's is ever written over."""
    if root.exists() and not (root / NOTICE).exists() and (root.is_file() or any(root.iterdir())):
        raise UsageError(f"{root} already holds other things. Name a new folder for the demo.")
    root.mkdir(parents=True, exist_ok=True)
    (root / NOTICE).write_text(
        "Everything here was made by `oakgall demo`. No book in it is real.\n", "utf-8"
    )
