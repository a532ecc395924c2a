"""Name the printer of a book."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from oakgall.collection import Collection
from oakgall.collection.blocks import Block, read_blocks
from oakgall.collection.books import book_name, find_book, printer_namer, read_books
from oakgall.collection.impressions import impressions_numbered, read_impressions
from oakgall.collection.pages import PAGE_COLUMNS, each_page, page_from
from oakgall.collection.verdicts import verdicts_on
from oakgall.errors import UsageError, suggest
from oakgall.ornaments.attribution.evidence import complete_imprints
from oakgall.ornaments.attribution.findings import Attributor
from oakgall.ornaments.attribution.result import Attribution, Attributions, Imprint
from oakgall.paths import DEFAULT_COLLECTION, Location
from oakgall.sources.books import Page
from oakgall.sources.imprints import read_name, read_years
from oakgall.vision.matching.verdict import Verdict


class StoredHoldings:
    """It remembers what it has read, so it must not outlive the connection's snapshot."""

    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._pages: dict[str, tuple[Page, ...]] = {}
        self._ornaments: dict[str, dict[Page, list[Block]]] = {}
        self._blocks: dict[int, Block] = {}

    def pages(self, book: str) -> tuple[Page, ...]:
        if book not in self._pages:
            self._pages[book] = tuple(each_page(self._collection, book))
        return self._pages[book]

    def ornaments(self, book: str) -> dict[Page, list[Block]]:
        if book not in self._ornaments:
            rows = self._collection.execute(
                f"""SELECT block, {PAGE_COLUMNS} FROM books JOIN pages ON book = books.id
                JOIN impressions ON page = pages.id WHERE name = ? ORDER BY position, block""",
                (book,),
            ).fetchall()
            self._read({row["block"] for row in rows})
            found = defaultdict(list)
            for row in rows:
                found[page_from(row)].append(self._blocks[row["block"]])
            self._ornaments[book] = dict(found)
        return self._ornaments[book]

    def block(self, number: int) -> Block:
        self._read({number})
        return self._blocks[number]

    def _read(self, numbers: set[int]) -> None:
        if missing := [number for number in numbers if number not in self._blocks]:
            self._blocks |= {block.number: block for block in read_blocks(self._collection, missing)}


def attribute(
    book: str | Sequence[str], *, collection: Location = DEFAULT_COLLECTION, dossier: Location | None = None
) -> Attribution:
    """Rank printers by the blocks that their editions share with a book, whatever its own imprint says.

    Several books are judged as the work of one shop. `dossier` names an HTML file in which to picture the
    evidence. The finding is not stored.
    """
    with Collection(collection).reading() as opened:
        if not (books := _named(opened, [book] if isinstance(book, str) else book)):
            raise UsageError("Name a book.")
        imprints = read_imprints(opened)
        found = Attributor(imprints, StoredHoldings(opened)).attribute(*books, copies=_copies(opened, books))
        if dossier is not None:
            _write_dossier(opened, found, imprints, Path(dossier))
    return found


def attribute_each(
    books: Sequence[str] | None = None, *, collection: Location = DEFAULT_COLLECTION
) -> Attributions:
    """Rank the printers of each of these books, or of every book that names none."""
    with Collection(collection).reading() as opened:
        imprints = read_imprints(opened)
        unsigned = [imprint.book.name for imprint in imprints if not read_name(imprint.book.printer).text]
        attributor = Attributor(imprints, StoredHoldings(opened))
        names = unsigned if books is None else _named(opened, books)
        return Attributions(
            tuple(attributor.attribute(name, copies=_copies(opened, [name])) for name in names)
        )


def _named(collection: Collection, books: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(book_name(collection, find_book(collection, book)) for book in books))


def read_imprints(collection: Collection) -> list[Imprint]:
    name_of, years_of = printer_namer(collection), cache(read_years)
    return complete_imprints(
        [Imprint(book, name_of(book.printer), years_of(book.date)) for book in read_books(collection)]
    )


def _copies(collection: Collection, books: Sequence[str]) -> list[tuple[int, int]]:
    """Return the pairs of blocks of which one is in these books, and one was recut from the other."""
    pairs = [
        pair
        for book in books
        for impression in read_impressions(collection, book=book)
        for pair in verdicts_on(collection, impression.id)
        if pair.judgement.verdict is Verdict.COPY
    ]
    ends = impressions_numbered(collection, (end for pair in pairs for end in (pair.a, pair.b)))
    return [(ends[pair.a].block, ends[pair.b].block) for pair in pairs]


def _write_dossier(collection: Collection, found: Attribution, imprints: list[Imprint], path: Path) -> None:
    # Pictures and templates take longer to load than a finding takes to reach.
    from oakgall.collection.provenance import begin_document, check_destination
    from oakgall.ornaments.attribution.dossier import write_dossier

    check_destination(collection, path)
    title = f"Who printed {found.imprint.book.name}?"
    document = begin_document(collection, title, [imprint.book for imprint in imprints])
    write_dossier(document, found, path)


def printers(*, collection: Location = DEFAULT_COLLECTION) -> dict[str, int]:
    """Return how many books each printer has, with merged spellings as one, in alphabetical order."""
    with Collection(collection).reading() as opened:
        name_of = printer_namer(opened)
        counts = Counter(name_of(book.printer).text for book in read_books(opened))
    return {name: counts[name] for name in sorted(counts, key=str.casefold) if name}


def find_printer(collection: Collection, spelling: str, imprints: Sequence[Imprint]) -> str:
    """Return a printer's name as the imprints have it."""
    name = printer_namer(collection)(spelling).text
    names = {
        imprint.printer.text.casefold(): imprint.printer.text for imprint in imprints if imprint.printer.text
    }
    if name.casefold() in names:
        return names[name.casefold()]
    advice = suggest(name, names.values()) or "Take a name from the list of books."
    raise UsageError(f"No book in the collection is given to the printer “{name}”. {advice}")
