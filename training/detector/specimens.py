"""Write synthetic books as a folder of labelled pages."""

import csv
from pathlib import Path

import numpy as np
from PIL import Image

from oakgall.specimens.printed.library import make_library

PAGES_EACH = 5  # the fifth has figures side by side


def write_specimens(folder: Path, printers: int, seed: int) -> None:
    rows: list[list[object]] = [["file", "x", "y", "w", "h", "kind"]]
    for specimen in make_library(np.random.default_rng(seed), printers, 1, PAGES_EACH):
        book = Path("pages", specimen.book.name)
        (folder / book).mkdir(parents=True)
        for number, page in enumerate(specimen.pages, 1):
            file = book / f"{number}.jpg"
            Image.fromarray(page.image).save(folder / file, quality=85)
            for ornament in page.ornaments:
                box = ornament.box
                rows.append([file.as_posix(), box.x, box.y, box.width, box.height, ornament.kind])
    with (folder / "pages.csv").open("w", encoding="utf-8", newline="") as table:
        csv.writer(table).writerows(rows)
