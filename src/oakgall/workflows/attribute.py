"""Name the printer of a book."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from sqlite3 import Connection

from oakgall.collection.books import read_books
from oakgall.collection.catalogue import printer_namer, read_blocks
from oakgall.collection.database import connect, snapshot
from oakgall.collection.pages import read_pages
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
        find_book(connection, book)
        imprints, blocks = read_imprints(connection), read_blocks(connection)
        impressions = {one.id: one for block in blocks for one in block.impressions}
        copies = [
            (impressions[pair.a].block, impressions[pair.b].block)
            for one in impressions.values()
            if one.page.book == book
            for pair in verdicts_on(connection, one.id)
            if pair.judgement.verdict is Verdict.COPY
        ]
        own = next(one for one in imprints if one.book.name == book)
        found = attribute_book(own, imprints, blocks, copies)
        if dossier is not None:
            _write_dossier(connection, folder, found, imprints, Path(dossier))
    return found


def read_imprints(connection: Connection) -> list[Imprint]:
    name_of, pages = printer_namer(connection), defaultdict(list)
    for page in read_pages(connection):
        pages[page.book].append(page)
    return complete_imprints(
        [
            Imprint(book, name_of(book.printer), read_years(book.date), tuple(pages[book.name]))
            for book in read_books(connection)
        ]
    )


def _write_dossier(
    connection: Connection, folder: Path, found: Attribution, imprints: list[Imprint], path: Path
) -> None:
    # Pictures and templates take longer to load than a finding takes to reach.
    from oakgall.reports.html import write_dossier
    from oakgall.workflows.provenance import begin_report, check_destination

    check_destination(path, folder, [page for one in imprints for page in one.pages])
    title = f"Who printed {found.imprint.book.name}?"
    contents = begin_report(connection, folder, title, [one.book for one in imprints])
    write_dossier(replace(contents, attributions=[found]), path)
