"""Write specimen books as a user would bring them: a folder of images each, and a catalogue table."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from PIL import Image

from oakgall.records.books import SYNTHETIC, Book
from oakgall.reports.tables import save_csv
from oakgall.specimens.printed import SpecimenBook, SpecimenPage
from oakgall.specimens.printed.trade import Pull, TradeBook


def write_specimen_books(folder: Path, library: Sequence[SpecimenBook]) -> Path:
    """Write each book's pages. Return the path of their catalogue table."""
    return _write(folder, {one.book: one.pages for one in library})


def write_trade(folder: Path, trade: Sequence[TradeBook]) -> Path:
    """Write each book's impressions, to be added as crops. Return the path of their catalogue table."""
    return _write(folder, {one.book: one.pulls for one in trade})


def _write(folder: Path, books: dict[Book, Iterable[SpecimenPage | Pull]]) -> Path:
    for book, pages in books.items():
        (folder / book.name).mkdir(parents=True, exist_ok=True)
        for page in pages:
            Image.fromarray(page.image).save(folder / book.name / f"{page.label}.jpg", quality=88)
    rows = [(book.name, book.title, book.printer, book.date, "yes") for book in books]
    save_csv(("book", "title", "printer", "date", SYNTHETIC), rows, folder / "books.csv")
    return folder / "books.csv"
