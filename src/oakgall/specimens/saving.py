"""Save specimens as a user would bring real books: folders of images, and tables."""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import astuple
from pathlib import Path
from typing import NamedTuple

import tifffile
from numpy.random import Generator
from PIL import Image

from oakgall.reports.tables import save_csv
from oakgall.sources.books import SYNTHETIC, Book
from oakgall.specimens.manuscripts import VERMILION, colour_scan, make_manuscript, photograph
from oakgall.specimens.printed.forme import SpecimenPage
from oakgall.specimens.printed.library import SpecimenBook
from oakgall.specimens.printed.trade import Pull, TradeBook

INFRARED = (850, 940)  # nm


class SpecimenTables(NamedTuple):
    bands: Path
    regions: Path


def write_specimen_books(folder: Path, library: Sequence[SpecimenBook]) -> Path:
    """Write each book's pages. Return the path of their catalogue table."""
    return _write(folder, {specimen.book: specimen.pages for specimen in library})


def write_trade(folder: Path, trade: Sequence[TradeBook]) -> Path:
    """Write each book's impressions, to be added as crops. Return the path of their catalogue table."""
    return _write(folder, {specimen.book: specimen.pulls for specimen in trade})


def _write(folder: Path, books: dict[Book, Iterable[SpecimenPage | Pull]]) -> Path:
    for book, pages in books.items():
        (folder / book.name).mkdir(parents=True, exist_ok=True)
        for page in pages:
            Image.fromarray(page.image).save(folder / book.name / f"{page.label}.jpg", quality=88)
    rows = [(book.name, book.title, book.printer, book.date, "yes") for book in books]
    save_csv(("book", "title", "printer", "date", SYNTHETIC), rows, folder / "books.csv")
    return folder / "books.csv"


def write_specimen_manuscript(folder: Path, rng: Generator) -> SpecimenTables:
    """Write 16-bit colour and infrared images of each leaf. The regions' `ink` column has the answers."""
    folder.mkdir(parents=True, exist_ok=True)
    bands: list[Sequence[object]] = [("capture", "file", "wavelength_nm")]
    regions: list[Sequence[object]] = [("name", "capture", "x", "y", "width", "height", "ink")]
    for name, leaf in make_manuscript(rng).items():
        tifffile.imwrite(folder / f"{name}_colour.tif", colour_scan(leaf, rng), photometric="rgb")
        bands.append((name, f"{name}_colour.tif", ""))
        for wavelength in INFRARED:
            tifffile.imwrite(folder / f"{name}_{wavelength}nm.tif", photograph(leaf, wavelength, rng))
            bands.append((name, f"{name}_{wavelength}nm.tif", wavelength))
        # Anyone can see that a rubric differs, and it would hold the texture method to the visible band.
        dark = [passage for passage in leaf.passages if passage.ink is not VERMILION]
        regions += [
            (f"{name} {passage.name}", name, *astuple(passage.box), passage.ink.name) for passage in dark
        ]
    tables = SpecimenTables(folder / "bands.csv", folder / "regions.csv")
    for path, rows in zip(tables, (bands, regions), strict=True):
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    return tables
