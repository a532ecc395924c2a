"""First step of `add`: know each file by its content, and enter it as pages of the right book."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from oakgall.collection import Collection
from oakgall.collection.books import book_by_content, book_name, books_from, create_book, move_book
from oakgall.collection.impressions import withdraw_pages
from oakgall.collection.pages import PageEntry, enter_page, entries_of, order_pages, update_page
from oakgall.errors import Failure, InputError
from oakgall.files import sha256_of
from oakgall.parallel import Workers
from oakgall.parallel.worker import time_limit
from oakgall.paths import as_typed
from oakgall.progress import Progress, counted
from oakgall.sources.books import Scan
from oakgall.sources.folders import BookFiles, natural_key
from oakgall.sources.images.reading import count_frames
from oakgall.sources.zones import WHOLE_IMAGE, Zoning

Identity: TypeAlias = tuple[str, str]  # a page's digest, and where it is


@dataclass(frozen=True, slots=True)
class Entered:
    names: dict[str, str] = field(default_factory=dict)  # each folder's name, and its book's
    failures: list[Failure] = field(default_factory=list)


def enter_books(
    collection: Collection,
    found: Sequence[BookFiles],
    zonings: Mapping[str, Zoning],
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
            elif outcome.frames > 1 and zonings.get(outcome.source, WHOLE_IMAGE) != WHOLE_IMAGE:
                cause = (
                    f"{file} holds {outcome.frames} pages, and its layout file marks one. Save them singly."
                )
                entered.failures.append(Failure(str(file), cause))
            else:
                scans.append(outcome)
        if scans:
            with collection.transaction():
                number = _book_of(collection, book, scans)
                _enter_pages(collection, number, scans, zonings)
                entered.names[book.name] = book_name(collection, number)
    return entered


@time_limit()
def count_pages(file: Path) -> int:
    return count_frames(file)


def identify(file: Path) -> Scan:
    """Read every file, every time: programs that retouch or copy scans can keep a file's size and date."""
    frames = count_pages(file)
    try:
        return Scan(str(file), as_typed(file.stem), sha256_of(file), frames)
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}.") from error


def _book_of(collection: Collection, files: BookFiles, scans: Sequence[Scan]) -> int:
    """Return the book that these scans belong to: by its folder, by its content, or a new one."""
    origin, now = str(files.folder), {scan.source: scan.digest for scan in scans}
    digests = set(now.values())
    # A folder that has been emptied and filled with other scans is no longer the book that it was.
    for book in books_from(collection, origin):
        for entry in entries_of(collection, book):
            if entry.digest in digests or (entry.source not in now and Path(entry.source).exists()):
                return book
    if (moved := book_by_content(collection, scans)) is None:
        return create_book(collection, files.name, origin)
    if not any(Path(entry.source).exists() for entry in entries_of(collection, moved)):
        move_book(collection, moved, origin)
    return moved


def _enter_pages(
    collection: Collection, book: int, scans: Sequence[Scan], zonings: Mapping[str, Zoning]
) -> None:
    """Pair each scan with the pages that it was before, and enter what is left as new."""
    held: dict[tuple[str, str], list[PageEntry]] = defaultdict(list)
    for entry in entries_of(collection, book):
        held[entry.digest, entry.source].append(entry)
    now = {_place(scan.source) for scan in scans}
    for scan, before in _pair_up(scans, list(held)).items():
        entries = held[before] if before else []
        if before and _place(before[1]) not in now and Path(before[1]).exists():
            continue  # a second copy of a file that is still in its place
        for entry in entries[: scan.frames]:
            update_page(collection, entry, scan, zonings.get(scan.source))
        if cut_off := entries[scan.frames :]:
            withdraw_pages(collection, [entry.id for entry in cut_off])
        for frame in sorted(set(range(scan.frames)) - {entry.frame for entry in entries}):
            enter_page(collection, book, scan, frame, zonings.get(scan.source))
    entries = entries_of(collection, book)
    order_pages(
        collection,
        sorted(entries, key=lambda entry: (natural_key(Path(Path(entry.source).name)), entry.frame)),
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


def pair_up(now: Sequence[Identity], held: Sequence[Identity]) -> dict[int, int]:
    """Return the place in `held` of each page in `now` that has one: unchanged, else moved, else replaced."""
    paired: dict[int, int] = {}
    for part in (slice(0, 2), slice(0, 1), slice(1, 2)):
        taken, free = set(paired.values()), defaultdict(list)
        for place, page in enumerate(held):
            if place not in taken:
                free[page[part]].append(place)
        for place, page in enumerate(now):
            if place not in paired and (fitting := free[page[part]]):
                paired[place] = fitting.pop(0)
    return paired
