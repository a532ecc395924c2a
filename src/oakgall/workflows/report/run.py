"""Write a collection's findings, or one printer's catalogue, as one HTML file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from oakgall.collection.catalogue import read_blocks
from oakgall.collection.database import connect, snapshot
from oakgall.collection.inks import read_results
from oakgall.collection.pages import count_pages
from oakgall.errors import UsageError
from oakgall.records.attribution import Attribution
from oakgall.records.ink_types import InkTyping
from oakgall.records.inks import InkComparison
from oakgall.records.survey import InkSurvey
from oakgall.records.wear import Wear
from oakgall.reports.html import write_catalogue, write_report
from oakgall.workflows.attribute import read_imprints
from oakgall.workflows.paths import DEFAULT_COLLECTION, DEFAULT_REPORT, Location
from oakgall.workflows.report.provenance import begin_report, check_destination
from oakgall.workflows.report.stock import take_stock


def report(
    output: Location = DEFAULT_REPORT,
    *,
    collection: Location = DEFAULT_COLLECTION,
    title: str | None = None,
    printer: str | None = None,
    attributions: Sequence[Attribution] = (),
    wear: Sequence[Wear] = (),
    jobs: int | None = None,
) -> Path:
    """Write the blocks, the books that share them and the ink results. Return the file's full path.

    `attributions` and `wear` are findings on this collection to show with them. With `printer`, write that
    printer's catalogue instead: plates, blocks against editions, and a timeline.
    """
    if printer is not None and (attributions or wear):
        raise UsageError("A printer's catalogue shows no attributions or wear. Write two reports.")
    folder, path = Path(collection), Path(output).absolute()
    with connect(folder) as connection, snapshot(connection):
        imprints = read_imprints(connection)
        books = [one.book for one in imprints]
        check_destination(connection, folder, path)
        if printer is not None:
            stock = take_stock(connection, folder, printer, imprints, jobs)
            title = title or f"The blocks of {stock.printer}"
            write_catalogue(begin_report(connection, folder, title, books), stock, path)
            return path
        contents = replace(
            begin_report(connection, folder, title or folder.resolve().name, books),
            books=books,
            page_counts=count_pages(connection),
            blocks=read_blocks(connection),
            attributions=attributions,
            wear=wear,
            ink_comparisons=read_results(connection, InkComparison),
            ink_surveys=read_results(connection, InkSurvey),
            ink_typings=read_results(connection, InkTyping),
        )
        write_report(contents, path)
    return path
