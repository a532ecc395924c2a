"""First step of `add`: what is offered, as books of pages, each with the digest of its file."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from oakgall.errors import Failure, InputError
from oakgall.files import sha256_of
from oakgall.parallel import Workers
from oakgall.parallel.worker import time_limit
from oakgall.paths import as_typed
from oakgall.progress import Progress, counted
from oakgall.sources.books import Book, Scan
from oakgall.sources.folders import BookFiles
from oakgall.sources.iiif import Canvas
from oakgall.sources.images.reading import count_frames
from oakgall.sources.zones import WHOLE_IMAGE, Zoning


@dataclass(frozen=True, slots=True)
class OfferedPage:
    scan: Scan
    frame: int
    zoning: Zoning | None
    slot: str  # where it was offered, since one image may be offered twice

    @property
    def key(self) -> str:
        """What its reading is kept under."""
        said = ascii((self.slot, self.scan.source, self.scan.digest, self.frame, self.zoning))
        return hashlib.sha256(said.encode()).hexdigest()[:32]

    @property
    def place(self) -> tuple[str, int]:
        return place_of(self.scan.source, self.scan.canvas), self.frame


@dataclass(frozen=True, slots=True)
class OfferedBook:
    name: str
    origin: str  # its folder, file or address
    pages: tuple[OfferedPage, ...]
    entry: Book | None = None  # what its manifest says of it
    into: int | None = None  # the volume that the user says it belongs to

    @classmethod
    def of(
        cls, name: str, origin: str, scans: Sequence[tuple[Scan, Zoning | None]], entry: Book | None = None
    ) -> "OfferedBook":
        pages = (
            OfferedPage(scan, frame, zoning, f"{origin} {number}")
            for number, (scan, zoning) in enumerate(scans)
            for frame in range(scan.frames)
        )
        return cls(name, origin, tuple(pages), entry)


def place_of(source: str, canvas: Canvas | None) -> str:
    """Windows and macOS find a file whatever its path's case, and macOS however its accents are stored."""
    if canvas:
        return f"{canvas.manifest} {canvas.id}" if canvas.id else source
    return as_typed(source).casefold()


def offer_files(
    found: Sequence[BookFiles], zonings: Mapping[str, Zoning], workers: Workers, progress: Progress
) -> tuple[list[OfferedBook], list[Failure]]:
    files = [file for book in found for file in book.files]
    outcomes = counted(workers.attempt(identify, files), len(files), "Reading files", progress)
    by_file = dict(zip(files, outcomes, strict=True))
    offered, failures = [], []
    for book in found:
        scans = []
        for file in book.files:
            if isinstance(outcome := by_file[file], InputError):
                failures.append(Failure.of(str(file), outcome))
            elif outcome.frames > 1 and zonings.get(outcome.source, WHOLE_IMAGE) != WHOLE_IMAGE:
                cause = (
                    f"{file} holds {outcome.frames} pages, and its layout file marks one. Save them singly."
                )
                failures.append(Failure(str(file), cause))
            else:
                scans.append((outcome, zonings.get(outcome.source)))
        if scans:
            offered.append(OfferedBook.of(book.name, str(book.folder), scans))
    return offered, failures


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
