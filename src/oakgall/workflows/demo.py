"""Run both jobs on synthetic books and a synthetic manuscript."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from oakgall.errors import UsageError
from oakgall.records.books import SYNTHETIC
from oakgall.records.captures import CaptureOptions
from oakgall.records.inks import InkComparison
from oakgall.records.ornaments import Block
from oakgall.reports.tables import save_csv
from oakgall.specimens.printed import SpecimenBook, make_library
from oakgall.workflows.add.run import add
from oakgall.workflows.inks.compare import compare_inks
from oakgall.workflows.inks.specimen import write_specimen_manuscript
from oakgall.workflows.listings import blocks
from oakgall.workflows.paths import DEFAULT_DEMO, Location
from oakgall.workflows.progress import Progress, silent
from oakgall.workflows.report import report

SEED = 1
NOTICE = "SYNTHETIC.txt"


@dataclass(frozen=True, slots=True)
class Demo:
    collection: Path
    blocks: tuple[Block, ...]
    inks: InkComparison
    report: Path


def demo(folder: Location = DEFAULT_DEMO, *, jobs: int | None = None, progress: Progress = silent) -> Demo:
    """Make specimens, analyse them and write a report, in a new folder or an earlier demo's."""
    root = Path(folder)
    _claim(root)
    collection = root / "collection"
    progress("Making specimens", 0, 2)
    catalogue = write_specimen_books(root / "books", make_library(np.random.default_rng(SEED), printers=3))
    progress("Making specimens", 1, 2)
    manuscript = write_specimen_manuscript(root / "manuscript", np.random.default_rng(SEED))
    progress("Making specimens", 2, 2)
    add(root / "books", collection=collection, metadata=catalogue, jobs=jobs, progress=progress)
    inks = compare_inks(
        options=CaptureOptions(manuscript.bands), regions=manuscript.regions, collection=collection
    )
    written = report(root / "report.html", collection=collection, title="A demonstration on specimens")
    return Demo(collection, tuple(blocks(collection=collection)), inks, written)


def write_specimen_books(folder: Path, library: list[SpecimenBook]) -> Path:
    """Write each book as a folder of JPEGs. Return the path of their catalogue table."""
    for specimen in library:
        (folder / specimen.book.name).mkdir(parents=True, exist_ok=True)
        for page in specimen.pages:
            Image.fromarray(page.image).save(folder / specimen.book.name / f"{page.label}.jpg", quality=88)
    rows = [(one.book.name, one.book.title, one.book.printer, one.book.date, "yes") for one in library]
    save_csv(("book", "title", "printer", "date", SYNTHETIC), rows, folder / "books.csv")
    return folder / "books.csv"


def _claim(root: Path) -> None:
    """Mark the folder as the demo's, so that nothing of the user's is ever written over."""
    if root.exists() and not (root / NOTICE).exists() and (root.is_file() or any(root.iterdir())):
        raise UsageError(f"{root} already holds other things. Name a new folder for the demo.")
    root.mkdir(parents=True, exist_ok=True)
    (root / NOTICE).write_text(
        "Everything here was made by `oakgall demo`. No book in it is real.\n", "utf-8"
    )
