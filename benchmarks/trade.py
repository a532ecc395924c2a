"""Measure editions, attribution and wear on real books whose imprints are known.

The folder holds pages/BOOK/, books.csv, and settings.csv with the columns a, b and relation. Two books
share a setting of type only if that lists them as `same`. wear.csv, with the columns earlier, later and
block, has the orders that plain damage shows.
"""

import argparse
import tempfile
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from statistics import fmean

import oakgall
from oakgall.collection import Collection
from oakgall.ornaments.attribution.attribute import StoredHoldings, read_imprints
from oakgall.ornaments.attribution.findings import Attributor
from oakgall.ornaments.attribution.model import LIKELY
from oakgall.ornaments.attribution.result import Imprint, PrinterCandidate
from oakgall.sources.books import edition_of, read_books_table
from oakgall.sources.imprints import Name
from oakgall.sources.tables import read_table

FOLDS, LARGEST_SHOPS = 5, 6
BANDS = (0, 0.3, 0.6, LIKELY, 1)


def print_editions(folder: Path, collection: Path) -> None:
    rows = read_table(folder / "settings.csv", ["a", "b", "relation"])
    true = {frozenset((row.text("a"), row.text("b"))) for row in rows if row.text("relation") == "same"}
    said = {
        frozenset((twins.a.name, twins.b.name)) for twins in oakgall.editions(collection=collection).twins
    }
    print(f"Pairs of one setting: {len(said & true)} of {len(true)} found, and {len(said - true)} others.")


def asked(
    withheld: list[Imprint], imprints: list[Imprint], holdings: StoredHoldings
) -> Iterator[tuple[Imprint, PrinterCandidate]]:
    """Yield the first candidate of each of these books that has any, with all their printers unknown."""
    names = {imprint.book.name for imprint in withheld}
    blind = [replace(own, printer=Name("")) if own.book.name in names else own for own in imprints]
    attributor = Attributor(blind, holdings)
    for imprint in withheld:
        yield from ((imprint, first) for first in attributor.attribute(imprint.book.name).candidates[:1])


def print_printers(imprints: list[Imprint], holdings: StoredHoldings) -> None:
    signed = [imprint for imprint in imprints if imprint.book.printer]
    answers = []
    for fold in range(FOLDS):
        withheld = [own for own in signed if zlib.crc32(edition_of(own.book)[1].encode()) % FOLDS == fold]
        editions = {edition_of(own.book) for own in withheld}
        copies = [own for own in imprints if edition_of(own.book) in editions]
        answers += [answer for answer in asked(copies, imprints, holdings) if answer[0].book.printer]
    right = [(first.probability, first.printer == own.printer.text) for own, first in answers]
    print(
        f"Signed books: {len(signed)}. The first is right for {sum(hit for _, hit in right)} of {len(right)}."
    )
    for low, high in pairwise(BANDS):
        hits = [hit for probability, hit in right if low <= probability < high]
        print(f"  at a probability from {low} to {high}: {sum(hits)} of {len(hits)}")
    likely = dated = 0
    for shop, _ in Counter(own.printer.text for own in signed).most_common(LARGEST_SHOPS):
        books = [own for own in imprints if own.printer.text == shop]
        dated += sum(bool(own.years) for own in books)
        likely += sum(
            bool(own.years) and first.probability >= LIKELY for own, first in asked(books, imprints, holdings)
        )
    print(f"With its whole shop withheld, another is likely for {likely} of {dated} dated books.")


def print_wear(folder: Path, collection: Path) -> None:
    """Call this while the collection has no dates, or they would flag its mistakes."""
    rows = read_table(folder / "wear.csv", ["earlier", "later", "block"])
    shown = {(row.text("earlier"), row.text("later")): row.text("block") for row in rows}
    years = {
        book.name: int(book.date) for book in read_books_table(folder / "books.csv") if book.date.isdecimal()
    }
    orderings = oakgall.wear_of_collection(collection=collection).orderings()
    said = {(ordering.earlier.name, ordering.later.name) for ordering in orderings}
    checked = [
        (a, b) in shown if (a, b) in shown or (b, a) in shown else years[a] < years[b]
        for a, b in said
        if (a, b) in shown or (b, a) in shown or (a in years and b in years and years[a] != years[b])
    ]
    found = [fmean(pair in said for pair in shown if shown[pair] == block) for block in set(shown.values())]
    print(f"Orders that plain damage shows: {fmean(found):.2f} found, as a mean over {len(found)} blocks.")
    print(f"Orders that damage or dates can check: {sum(checked)} of {len(checked)} right.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    with tempfile.TemporaryDirectory() as scratch:
        oakgall.add(folder / "pages", collection=scratch)
        print_wear(folder, Path(scratch))
        oakgall.add([], collection=scratch, metadata=folder / "books.csv")
        print_editions(folder, Path(scratch))
        with Collection(scratch).reading() as collection:
            print_printers(read_imprints(collection), StoredHoldings(collection))


if __name__ == "__main__":
    main()
