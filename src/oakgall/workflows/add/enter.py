"""First step of `add`: know each file by its content, and enter it as pages of the right book."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from sqlite3 import Connection

from oakgall.collection import books, pages
from oakgall.collection.database import transaction
from oakgall.collection.impressions import withdraw_pages
from oakgall.errors import InputError
from oakgall.records.books import Failure, Scan
from oakgall.records.marks import CROP, Marks
from oakgall.sources.folders import BookFiles, natural_key
from oakgall.sources.images import count_frames
from oakgall.sources.paths import as_typed
from oakgall.workflows.add.copies import digest_of
from oakgall.workflows.add.pairing import pair_up
from oakgall.workflows.progress import Progress, counted
from oakgall.workflows.workers import Workers
from oakgall.workflows.workers.serving import time_limit


@dataclass(frozen=True, slots=True)
class Entered:
    names: dict[str, str] = field(default_factory=dict)  # each folder's name, and its book's
    failures: list[Failure] = field(default_factory=list)


def enter_books(
    connection: Connection,
    found: Sequence[BookFiles],
    marks: Mapping[str, Marks],
    workers: Workers,
    progress: Progress,
) -> Entered:
    files = [file for book in found for file in book.files]
    outcomes = counted(workers.attempt(identify, files), len(files), "Reading files", progress)
    by_file = dict(zip(files, outcomes, strict=True))
    entered = Entered()
    for book in found:
        scans = []
        for file in book.files:
            if isinstance(outcome := by_file[file], InputError):
                entered.failures.append(Failure.of(str(file), outcome))
            elif outcome.frames > 1 and marks.get(outcome.source, CROP) != CROP:
                cause = (
                    f"{file} holds {outcome.frames} pages, and its layout file marks one. Save them singly."
                )
                entered.failures.append(Failure(str(file), cause))
            else:
                scans.append(outcome)
        if scans:
            with transaction(connection):
                number = _book_of(connection, book, scans)
                _enter_pages(connection, number, scans, marks)
                entered.names[book.name] = books.book_name(connection, number)
    return entered


@time_limit()
def count_pages(file: Path) -> int:
    return count_frames(file)


def identify(file: Path) -> Scan:
    """Read every file, every time: programs that retouch or copy scans can keep a file's size and date."""
    frames = count_pages(file)
    try:
        return Scan(str(file), as_typed(file.stem), digest_of(file), frames)
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}.") from error


def _book_of(connection: Connection, files: BookFiles, scans: Sequence[Scan]) -> int:
    """Return the book that these scans belong to: by its folder, by its content, or a new one."""
    origin, now = str(files.folder), {scan.source: scan.digest for scan in scans}
    digests = set(now.values())
    # A folder that has been emptied and filled with other scans is no longer the book that it was.
    for book in books.books_from(connection, origin):
        for entry in pages.entries_of(connection, book):
            if entry.digest in digests or (entry.source not in now and Path(entry.source).exists()):
                return book
    if (moved := books.book_by_content(connection, scans)) is None:
        return books.create_book(connection, files.name, origin)
    if not any(Path(entry.source).exists() for entry in pages.entries_of(connection, moved)):
        books.move_book(connection, moved, origin)
    return moved


def _enter_pages(
    connection: Connection, book: int, scans: Sequence[Scan], marks: Mapping[str, Marks]
) -> None:
    """Pair each scan with the pages that it was before, and enter what is left as new."""
    held: dict[tuple[str, str], list[pages.PageEntry]] = defaultdict(list)
    for entry in pages.entries_of(connection, book):
        held[entry.digest, entry.source].append(entry)
    now = {_place(scan.source) for scan in scans}
    for scan, before in _pair_up(scans, list(held)).items():
        entries = held[before] if before else []
        if before and _place(before[1]) not in now and Path(before[1]).exists():
            continue  # a second copy of a file that is still in its place
        for entry in entries[: scan.frames]:
            pages.update_page(connection, entry, scan, marks.get(scan.source))
        if cut_off := entries[scan.frames :]:
            withdraw_pages(connection, [entry.id for entry in cut_off])
        for frame in sorted(set(range(scan.frames)) - {entry.frame for entry in entries}):
            pages.enter_page(connection, book, scan, frame, marks.get(scan.source))
    entries = pages.entries_of(connection, book)
    pages.order_pages(
        connection, sorted(entries, key=lambda one: (natural_key(Path(Path(one.source).name)), one.frame))
    )


def _pair_up(scans: Sequence[Scan], held: list[tuple[str, str]]) -> dict[Scan, tuple[str, str] | None]:
    """Return the digest and source under which each scan is held, if it is."""
    paired = pair_up(
        [(scan.digest, _place(scan.source)) for scan in scans],
        [(digest, _place(source)) for digest, source in held],
    )
    return {scan: held[paired[place]] if place in paired else None for place, scan in enumerate(scans)}


def _place(source: str) -> str:
    """Windows and macOS find a file whatever its path's case, and macOS however its accents are stored."""
    return as_typed(source).casefold()
