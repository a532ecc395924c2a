"""See that the scans are in their places, and cut again the working pictures that are damaged or missing."""

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from sqlite3 import Connection

from oakgall.collection import soundness
from oakgall.collection.database import transaction
from oakgall.collection.pictures import drop_picture, store_picture
from oakgall.collection.subjects import impression_subject, read_page
from oakgall.errors import InputError
from oakgall.records.checks import Observation, Part, State
from oakgall.reports.wording import count_of
from oakgall.workflows.add.enter import identify
from oakgall.workflows.decide.cutting import sight_box
from oakgall.workflows.progress import Progress, counted


def check_scans(connection: Connection) -> Iterator[Observation]:
    missing = defaultdict(list)
    for book, source in soundness.files_by_book(connection):
        if not os.path.isfile(source):  # noqa: PTH113 (never raises)
            missing[book].append(source)
    for book, sources in missing.items():
        yield Observation(
            Part.SCANS,
            State.WRONG,
            f"{book} lacks {count_of(len(sources), 'file')}, such as {sources[0]}. Connect the disk or, if "
            "the book has moved, add it from its new place: its numbers and decisions stay.",
        )


def check_pictures(connection: Connection, folder: Path, progress: Progress) -> Iterator[Observation]:
    total = soundness.count_pictures(connection)
    verified = counted(soundness.verify_pictures(connection), total, "Checking pictures", progress)
    damaged = [impression for impression, is_whole in verified if not is_whole]
    wanting = sorted(damaged + soundness.impressions_without_pictures(connection))
    failed, cut = defaultdict(list), _Cutter(connection, folder)
    for impression in counted(wanting, len(wanting), "Cutting pictures", progress):
        try:
            cut.again(impression)
        except InputError as error:
            failed[str(error)].append(impression)
    if repaired := len(wanting) - sum(map(len, failed.values())):
        done = f"Cut {count_of(repaired, 'damaged or missing picture')} from the scans again."
        yield Observation(Part.PICTURES, State.REPAIRED, done)
    for why, impressions in failed.items():
        numbers = ", ".join(map(str, impressions))
        yield Observation(Part.PICTURES, State.WRONG, f"No sound picture is kept of no. {numbers}. {why}")


class _Cutter:
    def __init__(self, connection: Connection, folder: Path) -> None:
        self._connection, self._folder = connection, folder
        self._identify = lru_cache(maxsize=1)(identify)  # a PDF may hold a whole book

    def again(self, impression: int) -> None:
        subject = impression_subject(self._connection, impression)
        assert subject.page is not None
        assert subject.place.box is not None
        page = read_page(self._connection, subject.page)
        if page.canvas is None and self._identify(Path(page.source)).digest != subject.place.digest:
            raise InputError(f"{page.source} has changed since it was read. Add its book again.")
        picture = sight_box(page, subject.place.box, self._folder).picture
        with transaction(self._connection):
            drop_picture(self._connection, impression)
            store_picture(self._connection, impression, picture)
