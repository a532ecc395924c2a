"""Gather a collection's books, or one printer's, as a stock."""

import hashlib
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path, PureWindowsPath

from oakgall.collection import Collection
from oakgall.collection.books import find_book, printer_namer
from oakgall.collection.decisions import (
    ON_A_MARK,
    ON_GROUPING,
    Action,
    Decision,
    Subject,
    read_log,
    standing,
)
from oakgall.collection.descriptions import read_descriptions
from oakgall.collection.impressions import each_impression, read_impressions_on
from oakgall.collection.pages import as_json
from oakgall.collection.pictures import Jpegs
from oakgall.collection.subjects import for_a_colleague, impression_subject, page_subject
from oakgall.collection.verdicts import nearest_matches
from oakgall.collection.volumes import page_ids, read_scales
from oakgall.curation.decide.exchange import is_needed
from oakgall.curation.stock.file import (
    FORMAT,
    SHARED_ACTIONS,
    SharedBook,
    SharedOrnament,
    SharedPage,
    SharedStock,
    save_stock,
)
from oakgall.errors import UsageError
from oakgall.ornaments.attribution.attribute import find_printer, read_imprints
from oakgall.sources.books import Book
from oakgall.sources.zones import WHOLE_IMAGE


def write_stock(collection: Collection, path: Path, printer: str | None, credit: str) -> None:
    imprints = read_imprints(collection)
    title = (
        collection.folder.resolve().name if printer is None else find_printer(collection, printer, imprints)
    )
    chosen = [imprint.book for imprint in imprints if printer is None or imprint.printer.text == title]
    editions = {book.twin: book.edition for book in chosen if book.twin and book.edition}
    books = [
        SharedBook(entry=_entry(book, editions), pages=pages)
        for book in chosen
        if (pages := tuple(_pages(collection, book.name)))
    ]
    if not books:
        raise UsageError("The collection has no books to share. Add some first.")
    numbers = {own.number for book in books for page in book.pages for own in page.ornaments}
    decisions = [*_decisions(collection, chosen, numbers), *_scales(collection, chosen)]
    stock = SharedStock(
        format=FORMAT,
        title=title,
        credit=credit,
        made_at=datetime.now(UTC),
        books=tuple(books),
        decisions=tuple(decisions),
    )
    save_stock(stock, Jpegs(collection), path)


def _entry(book: Book, editions: Mapping[str, str]) -> Book:
    """Type cannot be compared without the pages, so books that share a setting are given one edition."""
    edition = editions.get(book.twin, f"set as {book.twin}") if book.twin else book.edition
    other = {column: text for column, text in book.other.items() if not PureWindowsPath(text).root}
    return replace(book, edition=edition, other=other, twin="")


def _pages(collection: Collection, book: str) -> Iterator[SharedPage]:
    select = "SELECT * FROM pages WHERE book = ? AND width IS NOT NULL ORDER BY position"
    rows = collection.execute(select, (find_book(collection, book),)).fetchall()
    impressions = read_impressions_on(collection, [row["id"] for row in rows])
    for row in rows:
        own = sorted(impressions.get(row["id"], ()), key=lambda impression: impression.id)
        yield SharedPage(
            **{column: row[column] for column in ("label", "digest", "frame", "width", "height")},
            is_crop=row["marks"] == as_json(WHOLE_IMAGE),
            method=row["analysed_by"] or "unknown",
            ornaments=tuple(SharedOrnament(number=one.id, box=one.box, kind=one.kind) for one in own),
        )


def _decisions(collection: Collection, books: Sequence[Book], shared: Container[int]) -> Iterator[Decision]:
    """Yield the standing ones on these impressions, and the undoings, for an earlier version's sake."""
    impressions = list(each_impression(collection))
    first = {own.block: own.id for own in reversed(impressions) if own.id in shared}
    # What was said of a block in another printer's book, and a join made there, hold for these books too.
    bearers = {said.key: first[said.block] for said in read_descriptions(collection) if said.block in first}
    stand_ins = nearest_matches(
        collection, (own.id for own in impressions if own.block in first and own.id not in shared)
    )
    name_of = printer_namer(collection)
    printers = {name_of(book.printer).text for book in books}
    for said in read_log(collection):
        if said.undone or said.action not in (*SHARED_ACTIONS, Action.UNDO):
            continue
        if said.key in bearers:
            yield replace(said, subjects=(impression_subject(collection, bearers[said.key]),))
        elif said.action in (*ON_GROUPING, *ON_A_MARK):
            passing = stand_ins if said.action is Action.JOIN else {}
            if subjects := _among(collection, for_a_colleague(collection, said), shared, passing):
                yield replace(said, subjects=subjects)
        elif said.action is Action.UNDO or (
            said.action is Action.PRINTER and name_of(said.spelling).text in printers
        ):
            yield said


def _among(
    collection: Collection, said: Decision, shared: Container[int], stand_ins: Mapping[int, int]
) -> tuple[Subject, ...]:
    """Return a decision's subjects that are in the stock, or none if it cannot do without the rest."""
    subjects = []
    for subject in said.subjects:
        if (number := subject.impression or 0) in shared:
            subjects.append(replace(subject, place=replace(subject.place, fingerprint="")))
        elif number in stand_ins:
            subjects.append(impression_subject(collection, stand_ins[number]))
        elif said.action is not Action.SPLIT and is_needed(subject, said):
            return ()
    has_its_sides = {subject.apart for subject in subjects} == {subject.apart for subject in said.subjects}
    return tuple(subjects) if has_its_sides else ()


def _scales(collection: Collection, books: Sequence[Book]) -> Iterator[Decision]:
    """Yield each book's scale as it now stands, which may be that of the volume that it was divided from."""
    given = {said.subjects[0].book: said for said in standing(collection, [Action.SCALE])}
    scales = read_scales(collection)
    for book in books:
        if book.name in scales:
            subject = page_subject(collection, page_ids(collection, book.name)[0], of_book=True)
            said = given.get(subject.book)
            if said is None:
                key = hashlib.sha256(f"{subject.place.digest} {scales[book.name]}".encode()).hexdigest()[:32]
                said = Decision(key, datetime.now(UTC).isoformat(), "", Action.SCALE)
            yield replace(said, subjects=(subject,), value=f"{scales[book.name]:g}")
