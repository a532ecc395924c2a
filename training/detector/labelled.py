"""Read a folder of labelled pages. training/README.md describes its form."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from oakgall.geometry import Box
from oakgall.sources.tables import Row, read_table
from oakgall.vision.arrays import Grey
from oakgall.vision.detection import Kind

FOLDS = 5


@dataclass(frozen=True, slots=True)
class Label:
    box: Box
    kind: Kind


@dataclass(frozen=True, slots=True)
class LabelledPage:
    file: Path
    book: str
    labels: tuple[Label, ...]
    others: tuple[Box, ...] = ()  # stamps, display type and the like, which may pass for ornaments
    flowers_boxed: bool = True  # if not, it may have cast flowers that have no label


@dataclass(frozen=True, slots=True)
class LabelledCrop:
    file: Path
    book: str
    kind: Kind


def read_grey(file: Path) -> Grey:
    with Image.open(file) as image:
        return np.asarray(ImageOps.exif_transpose(image).convert("L"))


def labelled_pages(folder: Path) -> list[LabelledPage]:
    """Return every image in pages/BOOK/. One with no kind in pages.csv has no ornament."""
    labels, unboxed = defaultdict(list), set()
    for row in read_table(folder / "pages.csv", ["file", *"xywh", "kind"]):
        file = folder / row.required_text("file")
        labels[file] += [Label(box_in(row), _kind(row))] if row.text("kind") else []
        if row.text("flowers").casefold() == "unboxed":
            unboxed.add(file)
    others, table = defaultdict(list), folder / "others.csv"
    for row in read_table(table, ["file", *"xywh"]) if table.exists() else ():
        others[folder / row.required_text("file")].append(box_in(row))
    images = Image.registered_extensions()
    files = sorted(file for file in folder.glob("pages/*/*") if file.suffix.lower() in images)
    if missing := sorted(labels.keys() - files):
        raise FileNotFoundError(f"pages.csv names {missing[0]}, which is not an image in pages/BOOK/.")
    return [
        LabelledPage(file, file.parent.name, tuple(labels[file]), tuple(others[file]), file not in unboxed)
        for file in files
    ]


def labelled_crops(folder: Path) -> list[LabelledCrop]:
    table = folder / "crops.csv"
    rows = read_table(table, ["file", "kind", "book"]) if table.exists() else []
    return [
        LabelledCrop(folder / row.required_text("file"), row.required_text("book"), _kind(row))
        for row in rows
    ]


def box_in(row: Row) -> Box:
    return Box(*(round(row.number(column)) for column in "xywh"))


def _kind(row: Row) -> Kind:
    try:
        return Kind(row.text("kind").casefold())
    except ValueError as error:
        raise row.error(f"kind is '{row.text('kind')}'. Give one of: {', '.join(Kind)}.") from error


def books_in_fold(pages: list[LabelledPage], fold: int) -> set[str]:
    """Return every fifth book in the order of their names, starting at number `fold`."""
    return set(sorted({page.book for page in pages})[fold::FOLDS])
