"""Verify a collection, and repair what can be derived again."""

import os
import time
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from pathlib import Path

from oakgall.collection import Collection
from oakgall.collection.backup import back_up_all, read_backup
from oakgall.collection.database import is_damage
from oakgall.collection.decisions import Decision
from oakgall.collection.index import drop_damaged, open_index
from oakgall.collection.pages import read_page
from oakgall.collection.pictures import drop_picture, store_picture, unmatched_pictures
from oakgall.collection.salvage import rebuild_database
from oakgall.collection.soundness import (
    count_pictures,
    derive_blocks_afresh,
    files_by_book,
    first_fault,
    impressions_without_pictures,
    unread_pages,
    verify_pictures,
)
from oakgall.collection.subjects import impression_subject
from oakgall.curation.add.enter import identify
from oakgall.curation.add.match import match_waiting_pictures
from oakgall.curation.decide.exchange import take_in
from oakgall.curation.dropped import DROPPED, is_as_dropped
from oakgall.errors import CollectionError, InputError
from oakgall.files import ABANDONED_AFTER_S, TEMPORARY_NAME
from oakgall.ornaments.detection.scans import crop_box
from oakgall.ornaments.indexing import update_index
from oakgall.parallel import Workers, start_workers
from oakgall.paths import BACKUP_FILE, DEFAULT_COLLECTION, WEB_CACHE, Location
from oakgall.progress import Progress, counted, silent
from oakgall.reports.tables import Table
from oakgall.reports.wording import count_of
from oakgall.sources.iiif.web import damaged_downloads


class CheckedPart(StrEnum):
    DATABASE = "database"
    SCANS = "scans"
    PICTURES = "pictures"
    DECISIONS = "decisions"
    BACKUP = "backup"
    WORK = "unfinished work"
    BLOCKS = "blocks"
    CACHE = "cache"


class CheckState(StrEnum):
    SOUND = "sound"
    REPAIRED = "repaired"
    WRONG = "wrong"  # still
    UNCHECKED = "not checked"


@dataclass(frozen=True, slots=True)
class Observation:
    part: CheckedPart
    state: CheckState
    detail: str = ""  # what was found, and what was done about it or what the user can do


@dataclass(frozen=True, slots=True)
class Checked:
    """What a check found, part by part."""

    observations: tuple[Observation, ...]  # at least one for each part that could be looked at

    @property
    def is_sound(self) -> bool:
        """Whether nothing is wrong any more."""
        return all(observation.state is not CheckState.WRONG for observation in self.observations)

    def table(self) -> Table:
        rows = [(seen.part, seen.state, seen.detail) for seen in self.observations]
        return Table(("part", "state", "detail"), rows)


# -- The steps of `check`, in order: each may leave work for those that follow.

WAITING = "This waits until the pictures are sound."
DERIVED = ("pictures", "unmatched_pictures", "uploads_folder", "verdicts")  # tables that fill up again


def check(
    *,
    collection: Location = DEFAULT_COLLECTION,
    rebuild: bool = False,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Checked:
    """Verify a collection, repair what can be derived again, and restore decisions from their backup.

    With `rebuild`, a damaged database is replaced by one of all that can still be read in it, and is kept.
    """
    folder = Path(collection)
    fault = _fault(folder, thorough=False)  # before any lock is made: it may be a newer oakgall's, or none
    with Collection(folder).sole_job() as hold_pictures, start_workers(jobs) as workers:
        found = []
        if fault := fault or _fault(folder, thorough=True):
            found.append(_rebuild(folder, fault) if rebuild else _damaged(fault))
            if not rebuild:
                return Checked(tuple(found))
        with Collection(folder).open() as opened:
            found += check_caches(folder)
            found += check_scans(opened)
            found += restore_decisions(opened)
            hold_pictures()
            pictures = list(check_pictures(opened, progress))
            found += pictures
            if all(
                observation.state is not CheckState.WRONG for observation in pictures
            ):  # nothing is derived from a bad one
                found += check_index(opened, workers, progress)
                found += finish_work(opened, workers, progress)
            else:
                found += [
                    Observation(part, CheckState.UNCHECKED, WAITING)
                    for part in (CheckedPart.WORK, CheckedPart.CACHE)
                ]
            found += check_blocks(opened)
            found += check_backup(opened)
    return Checked(tuple(_by_part(found)))


def _fault(folder: Path, *, thorough: bool) -> str:
    try:
        with Collection(folder).open() as collection:
            return first_fault(collection) if thorough else ""
    except CollectionError as error:
        if not is_damage(error.__cause__):
            raise
        return str(error.__cause__)


def _damaged(fault: str) -> Observation:
    return Observation(
        CheckedPart.DATABASE,
        CheckState.WRONG,
        f"It is damaged ({fault}), so nothing else was checked. Close every other oakgall, and "
        "rebuild the database. That saves all that can be read, and keeps the damaged file.",
    )


def _rebuild(folder: Path, fault: str) -> Observation:
    rebuilt = rebuild_database(folder)
    done = f"It was damaged ({fault}), and has been rebuilt. The damaged file is in {rebuilt.damaged}."
    if not (gone := [table for table in rebuilt.lost if table not in DERIVED]):
        return Observation(CheckedPart.DATABASE, CheckState.REPAIRED, done)
    return Observation(
        CheckedPart.DATABASE,
        CheckState.WRONG,
        f"{done} Rows of these tables were lost: {', '.join(gone)}. Add your books and catalogue again, "
        "which reads only what is missing, and check again to restore the decisions about that.",
    )


def _by_part(found: Sequence[Observation]) -> Iterator[Observation]:
    for part in CheckedPart:
        yield from [observation for observation in found if observation.part is part] or [
            Observation(part, CheckState.SOUND)
        ]


# -- Clear away damaged caches, which are made again on use, and what killed runs have left behind.


def check_caches(folder: Path) -> Iterator[Observation]:
    cache = folder / "cache"
    strays = [path for path in (*folder.iterdir(), *cache.rglob("*")) if _is_abandoned(path)]
    arrays = [path for path in cache.glob("*.npz") if not TEMPORARY_NAME.fullmatch(path.name)]
    damaged = [
        *(path for path in arrays if not _is_whole_archive(path)),
        *damaged_downloads(folder / WEB_CACHE),
        *(name for name in (folder / DROPPED).glob("*/name") if not is_as_dropped(name.parent)),
    ]
    for paths, what in ((strays, "stray temporary file"), (damaged, "damaged cache file")):
        for path in paths:
            path.unlink(missing_ok=True)
        if paths:
            yield Observation(
                CheckedPart.CACHE, CheckState.REPAIRED, f"Deleted {count_of(len(paths), what)}."
            )


def _is_abandoned(path: Path) -> bool:
    """Readers write caches too, and hold no lock, so a young file may be in use."""
    with suppress(OSError):
        return (
            bool(TEMPORARY_NAME.fullmatch(path.name))
            and time.time() - path.stat().st_mtime > ABANDONED_AFTER_S
        )
    return False


def _is_whole_archive(path: Path) -> bool:
    with (
        suppress(OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile),
        zipfile.ZipFile(path) as file,
    ):
        return file.testzip() is None
    return False


# -- See that the scans are in their places, and cut again the working pictures that are damaged or missing.


def check_scans(collection: Collection) -> Iterator[Observation]:
    missing = defaultdict(list)
    for book, source in files_by_book(collection):
        if not os.path.isfile(source):  # noqa: PTH113 (never raises)
            missing[book].append(source)
    for book, sources in missing.items():
        yield Observation(
            CheckedPart.SCANS,
            CheckState.WRONG,
            f"{book} lacks {count_of(len(sources), 'file')}, such as {sources[0]}. Connect the disk or, if "
            "the book has moved, add it from its new place: its numbers and decisions stay.",
        )


def check_pictures(collection: Collection, progress: Progress) -> Iterator[Observation]:
    total = count_pictures(collection)
    verified = counted(verify_pictures(collection), total, "Checking pictures", progress)
    damaged = [impression for impression, is_whole in verified if not is_whole]
    wanting = sorted(damaged + impressions_without_pictures(collection))
    failed, cut = defaultdict(list), _Recutter(collection)
    for impression in counted(wanting, len(wanting), "Cutting pictures", progress):
        try:
            cut.again(impression)
        except InputError as error:
            failed[str(error)].append(impression)
    if repaired := len(wanting) - sum(map(len, failed.values())):
        done = f"Cut {count_of(repaired, 'damaged or missing picture')} from the scans again."
        yield Observation(CheckedPart.PICTURES, CheckState.REPAIRED, done)
    for why, impressions in failed.items():
        numbers = ", ".join(map(str, impressions))
        yield Observation(
            CheckedPart.PICTURES, CheckState.WRONG, f"No sound picture is kept of no. {numbers}. {why}"
        )


class _Recutter:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._identify = lru_cache(maxsize=1)(identify)  # a PDF may hold a whole book

    def again(self, impression: int) -> None:
        subject = impression_subject(self._collection, impression)
        assert subject.page is not None
        assert subject.place.box is not None
        page = read_page(self._collection, subject.page)
        if page.canvas is None and self._identify(Path(page.source)).digest != subject.place.digest:
            raise InputError(f"{page.source} has changed since it was read. Add its book again.")
        picture = crop_box(page, subject.place.box, self._collection.folder).picture
        with self._collection.transaction():
            drop_picture(self._collection, impression)
            store_picture(self._collection, impression, picture)


# -- Make the database and the backup hold the same decisions.


def restore_decisions(collection: Collection) -> Iterator[Observation]:
    held = read_backup(collection.folder).decisions
    taken, left_out = take_in(collection, list(held.values()))
    if taken:
        restored = f"Restored {count_of(len(taken), 'decision')} from the backup."
        renumbered = {
            was: now
            for decision in taken
            for was, now in _numbers(held[decision.key], decision)
            if was != now
        }
        if renumbered:
            was, now = next(iter(renumbered.items()))
            restored += f" Impressions have other numbers than before: {was} is now {now}, for one."
        yield Observation(CheckedPart.DECISIONS, CheckState.REPAIRED, restored)
    for why, count in Counter(left_out.values()).items():
        yield Observation(
            CheckedPart.DECISIONS,
            CheckState.WRONG,
            f"{count_of(count, 'decision')} in the backup cannot be restored yet: {why.rstrip('.')}. "
            "Add the book as you did before, and check again.",
        )


def check_backup(collection: Collection) -> Iterator[Observation]:
    held = read_backup(collection.folder)
    added = back_up_all(collection, held)
    for decision in added:
        if (was := held.decisions.get(decision.key)) and (was.value, was.author) != (
            decision.value,
            decision.author,
        ):
            differs = (
                f"The database has {decision}, but the backup had {was}. If that was right, decide it again."
            )
            yield Observation(CheckedPart.DECISIONS, CheckState.WRONG, differs)
    if lacking := [unsaved for unsaved in added if unsaved.key not in held.decisions]:
        yield Observation(
            CheckedPart.BACKUP,
            CheckState.REPAIRED,
            f"Added {count_of(len(lacking), 'decision')} that it lacked.",
        )
        held = read_backup(collection.folder)
    if held.damaged:
        yield Observation(
            CheckedPart.BACKUP,
            CheckState.WRONG,
            f"{collection.folder / BACKUP_FILE} has {count_of(len(held.damaged), 'damaged line')}, from line "
            f"{held.damaged[0]}. Its other lines have every decision of the database. If you miss none "
            "there, move the file elsewhere and check again, which writes a new one.",
        )


def _numbers(before: Decision, now: Decision) -> Iterator[tuple[int, int]]:
    for was, subject in zip(before.subjects, now.subjects, strict=True):
        if was.impression and subject.impression:
            yield was.impression, subject.impression


# -- Bring the index, the verdicts and the blocks into line with the pictures and decisions.


def check_index(collection: Collection, workers: Workers, progress: Progress) -> Iterator[Observation]:
    drop_damaged(collection)
    sound = open_index(collection).last
    if update_index(collection, workers, progress) > sound:
        yield Observation(
            CheckedPart.CACHE, CheckState.REPAIRED, "The search index was missing, damaged or behind."
        )


def finish_work(collection: Collection, workers: Workers, progress: Progress) -> Iterator[Observation]:
    """Matching waits for every page, as it does in `add`, so that a stop changes no block."""
    unread = unread_pages(collection)
    for book, count in unread:
        yield Observation(
            CheckedPart.WORK, CheckState.WRONG, f"{book} has {count_of(count, 'unread page')}. Add it again."
        )
    if not unread and (waiting := unmatched_pictures(collection)):
        match_waiting_pictures(collection, workers, progress)
        yield Observation(
            CheckedPart.WORK, CheckState.REPAIRED, f"Matched {count_of(len(waiting), 'waiting picture')}."
        )


def check_blocks(collection: Collection) -> Iterator[Observation]:
    if changed := derive_blocks_afresh(collection):
        yield Observation(
            CheckedPart.BLOCKS,
            CheckState.REPAIRED,
            f"Put {count_of(len(changed), 'impression')}, from no. {changed[0]}, in the block that verdicts "
            "and decisions give.",
        )
