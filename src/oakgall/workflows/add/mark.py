"""Gather what the user says about where the ornaments are."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from oakgall.records.books import Failure
from oakgall.records.marks import CROP, Marks
from oakgall.sources.folders import BookFiles
from oakgall.sources.zones.reading import find_zones


@dataclass(frozen=True, slots=True)
class Marked:
    marks: dict[str, Marks] = field(default_factory=dict)  # by source
    failures: tuple[Failure, ...] = ()
    unmarked: int = 0


def mark_files(books: Sequence[BookFiles], *, crops: bool, zones: bool) -> Marked:
    files = [file for book in books for file in book.files]
    if not zones:
        return Marked({str(file): CROP for file in files} if crops else {})
    found = [find_zones(book.files) for book in books]
    marks = {str(file): one for own, _ in found for file, one in own.items()}
    failures = dict.fromkeys(failure for _, own in found for failure in own)
    return Marked(marks, tuple(failures), len(files) - len(marks))
