"""Name the printer of a book."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from sqlite3 import Connection

from oakgall.collection.books import book_name, read_books
from oakgall.collection.catalogue import printer_namer
from oakgall.collection.database import connect, snapshot
from oakgall.collection.holdings import StoredHoldings
from oakgall.collection.impressions import impressions_numbered, read_impressions
from oakgall.collection.verdicts import verdicts_on
from oakgall.collection.volumes import find_book
from oakgall.ornaments.attribution.findings import attribute_book
from oakgall.ornaments.attribution.shops import complete_imprints
from oakgall.records.attribution import Attribution, Imprint
from oakgall.records.ornaments import Verdict
from oakgall.sources.imprints import read_years
from oakgall.workflows.paths import DEFAULT_COLLECTION, Location


def attribute(
    book: str, *, collection: Location = DEFAULT_COLLECTION, dossier: Location | None = None
) -> Attribution:
    """Rank printers by the blocks that their editions share with a book, whatever its own imprint says.

    `dossier` names an HTML file in which to picture the evidence. The finding is not stored.
    """
    folder = Path(collection)
    with connect(folder) as connection, snapshot(connection):
        book = book_name(connection, find_book(connection, book))
        imprints = read_imprints(connection)
        own = next(one for one in imprints if one.book.name == book)
        found = attribute_book(own, imprints, StoredHoldings(connection), _copies(connection, book))
        if dossier is not None:
            _write_dossier(connection, folder, found, imprints, Path(dossier))
    return found


def read_imprints(connection: Connection) -> list[Imprint]:
    name_of, years_of = printer_namer(connection), cache(read_years)
    return complete_imprints(
        [Imprint(book, name_of(book.printer), years_of(book.date)) for book in read_books(connection)]
    )


def _copies(connection: Connection, book: str) -> list[tuple[int, int]]:
    """Return the pairs of blocks of which one is in this book, and one was recut from the other."""
    pairs = [
        pair
        for one in read_impressions(connection, book=book)
        for pair in verdicts_on(connection, one.id)
        if pair.judgement.verdict is Verdict.COPY
    ]
    ends = impressions_numbered(connection, (end for pair in pairs for end in (pair.a, pair.b)))
    return [(ends[pair.a].block, ends[pair.b].block) for pair in pairs]


def _write_dossier(
    connection: Connection, folder: Path, found: Attribution, imprints: list[Imprint], path: Path
) -> None:
    # Pictures and templates take longer to load than a finding takes to reach.
    from oakgall.reports.html import write_dossier
    from oakgall.workflows.report.provenance import begin_report, check_destination

    check_destination(connection, folder, path)
    title = f"Who printed {found.imprint.book.name}?"
    contents = begin_report(connection, folder, title, [one.book for one in imprints])
    write_dossier(replace(contents, attributions=[found]), path)
