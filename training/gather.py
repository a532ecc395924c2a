"""Make a folder of labelled pages from one of the tables in labels/."""

import argparse
import csv
from collections import defaultdict
from pathlib import Path

from PIL import Image

from oakgall.geometry import Box
from oakgall.sources.tables import Row, read_table
from oakgall.vision.detection.detector import resized_for_network
from training.detector.labelled import box_in, read_grey

LARGEST = 700  # pixels: the square root of a page's area
COLUMNS = ["file", *"xywh", "kind", "flowers"]


def gather(table: Path, clones: Path, folder: Path) -> None:
    pages: dict[tuple[Path, str], list[Row]] = defaultdict(list)
    for row in read_table(table, ["repository", "path", "book", *COLUMNS[1:]]):
        source = clones / row.required_text("repository") / row.required_text("path")
        pages[source, row.required_text("book")].append(row)
    labels: list[list[object]] = []
    others: list[list[object]] = []
    for number, ((source, book), rows) in enumerate(pages.items()):
        file = Path("pages", book, f"{number}.jpg")
        scale = copy_page(source, folder / file)
        for row in rows:
            box = box_in(row).scaled(scale, scale) if row.text("kind") else Box(0, 0, 0, 0)
            cells = [file.as_posix(), box.x, box.y, box.width, box.height, *map(row.text, COLUMNS[-2:])]
            (others if row.text("kind") == "other" else labels).append(cells)
    for name, written in (("pages.csv", labels), ("others.csv", others)):
        with (folder / name).open("w", encoding="utf-8", newline="") as file_:
            csv.writer(file_).writerows([COLUMNS, *written])


def copy_page(source: Path, target: Path) -> float:
    """Return the scale of the copy."""
    page = read_grey(source)
    small = resized_for_network(page, min(LARGEST, page.size**0.5))
    target.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(small).save(target, quality=60, optimize=True)
    return len(small) / len(page)


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m training.gather", description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("clones", type=Path, help="holds a clone of each repository that the table names")
    parser.add_argument("folder", type=Path)
    gather(**vars(parser.parse_args()))
