"""Write a collection's findings as one HTML file."""

from collections import Counter
from importlib.metadata import version
from pathlib import Path

from oakgall.collection.books import read_books
from oakgall.collection.catalogue import read_blocks
from oakgall.collection.database import connect, snapshot
from oakgall.collection.inks import read_results
from oakgall.collection.pages import detector_versions, read_pages
from oakgall.collection.pictures import Jpegs
from oakgall.collection.verdicts import verdict_methods
from oakgall.records.ink_types import InkTyping
from oakgall.records.inks import InkComparison
from oakgall.records.report import ReportContents
from oakgall.records.survey import InkSurvey
from oakgall.reports.html import write_report
from oakgall.workflows.paths import DEFAULT_COLLECTION, DEFAULT_REPORT, Location


def report(
    output: Location = DEFAULT_REPORT, *, collection: Location = DEFAULT_COLLECTION, title: str | None = None
) -> Path:
    """Write the blocks, the books that share them and the ink results. Return the file's full path."""
    folder, path = Path(collection), Path(output).absolute()
    with connect(folder) as connection, snapshot(connection):
        books = read_books(connection)
        methods = {"detection": detector_versions(connection), "verdicts": verdict_methods(connection)}
        contents = ReportContents(
            title=title or folder.resolve().name,
            version=version("oakgall"),
            methods={step: ", ".join(versions) for step, versions in methods.items() if versions},
            synthetic=any(book.is_synthetic for book in books),
            books=books,
            page_counts=Counter(page.book for page in read_pages(connection)),
            blocks=read_blocks(connection),
            pictures=Jpegs(connection),
            ink_comparisons=read_results(connection, InkComparison),
            ink_surveys=read_results(connection, InkSurvey),
            ink_typings=read_results(connection, InkTyping),
        )
        write_report(contents, path)
    return path
