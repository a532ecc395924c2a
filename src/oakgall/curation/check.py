"""Verify a collection, and repair what can be derived again."""

import time
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from oakgall.collection import Collection
from oakgall.collection.backup import back_up_all, read_backup
from oakgall.collection.database import is_damage
from oakgall.collection.decisions import Decision
from oakgall.collection.index import drop_damaged, open_index
from oakgall.collection.pages import PageEntry, entries_in_files, store_fingerprint
from oakgall.collection.pictures import unmatched_pictures
from oakgall.collection.readings import unfinished_books
from oakgall.collection.register import save_register
from oakgall.collection.salvage import rebuild_database
from oakgall.collection.scans import still_shows
from oakgall.collection.soundness import (
    count_pictures,
    derive_blocks_afresh,
    first_fault,
    impressions_without_pictures,
    unread_pages,
    verify_pictures,
)
from oakgall.curation.add.collate import collate_waiting_pages
from oakgall.curation.add.match import match_waiting_pictures
from oakgall.curation.add.recognise import is_in_place
from oakgall.curation.add.rejudge import judge_again
from oakgall.curation.decide.exchange import take_in
from oakgall.curation.dropped import DROPPED, is_as_dropped
from oakgall.curation.restore import cut_again, hash_fingerprints, picture_pages, restore_lost_work
from oakgall.errors import CollectionError, InputError
from oakgall.files import ABANDONED_AFTER_S, TEMPORARY_NAME, is_present
from oakgall.ornaments.detection.scans import analyse_crop, analyse_scan
from oakgall.ornaments.indexing import update_index
from oakgall.parallel import Workers, start_workers
from oakgall.parallel.worker import time_limit
from oakgall.paths import BACKUP_FILE, CACHE, DEFAULT_COLLECTION, REGISTER_FILE, WEB_CACHE, Location
from oakgall.progress import Progress, counted, silent
from oakgall.reports.tables import Table
from oakgall.reports.wording import count_of
from oakgall.sources.iiif.web import damaged_downloads
from oakgall.sources.zones import WHOLE_IMAGE
from oakgall.vision.fingerprint import Fingerprint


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
RESTORED = "It was lost or out of date. Its books, numbers and decisions were restored from the backup."
DERIVED = (  # tables that fill up again, or whose work is done again
    "added_uploads",
    "page_hashes",
    "page_pictures",
    "pictures",
    "reading_crops",
    "readings",
    "settings",
    "uncollated_pages",
    "unfinished_books",
    "unmatched_pictures",
    "uploads_folder",
    "verdicts",
)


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
            if restore_lost_work(opened, workers, progress):
                found.append(Observation(CheckedPart.DATABASE, CheckState.REPAIRED, RESTORED))
            found += check_caches(folder)
            found += check_scans(opened, workers, progress)
            found += restore_decisions(opened)
            hold_pictures()
            pictures = list(check_pictures(opened, workers, progress))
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
        with Collection(folder).open(create=(folder / REGISTER_FILE).is_file()) as collection:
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
    cache = folder / CACHE
    strays = [path for path in (*folder.iterdir(), *cache.rglob("*")) if _is_abandoned(path)]
    arrays = [path for path in cache.glob("*.npz") if not TEMPORARY_NAME.fullmatch(path.name)]
    damaged = [
        *(path for path in arrays if not _is_whole_archive(path)),
        *damaged_downloads(cache / WEB_CACHE),
        *(name for name in (cache / DROPPED).glob("*/name") if not is_as_dropped(name.parent)),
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


def check_scans(collection: Collection, workers: Workers, progress: Progress) -> Iterator[Observation]:
    with collection.transaction():
        hash_fingerprints(collection)
    pages = entries_in_files(collection)
    looks = workers.attempt(_look_at, [entry for _, entry in pages])
    missing: dict[str, dict[str, None]] = defaultdict(dict)
    changed: dict[str, dict[str, None]] = defaultdict(dict)
    for (book, entry), look in zip(
        pages, counted(looks, len(pages), "Checking scans", progress), strict=True
    ):
        if isinstance(look, InputError):
            (changed if is_present(Path(entry.source)) else missing)[book][entry.source] = None
        elif look:
            with collection.transaction():
                store_fingerprint(collection, entry.id, look, Fingerprint(look).hashes())
    for book, sources in missing.items():
        yield Observation(
            CheckedPart.SCANS,
            CheckState.WRONG,
            f"{book} lacks {count_of(len(sources), 'file')}, such as {next(iter(sources))}. "
            "Connect the disk or, if the book has moved, add it from its new place: "
            "its numbers and decisions stay.",
        )
    for book, sources in changed.items():
        yield Observation(
            CheckedPart.SCANS,
            CheckState.WRONG,
            f"{book} has {count_of(len(sources), 'file')} that changed since it was read, such as "
            f"{next(iter(sources))}. Add the book again, from wherever its scans now are.",
        )


@time_limit()
def _look_at(entry: PageEntry) -> bytes | None:
    """Raise an InputError unless the file still shows the page. Return its fingerprint, if it lacks one."""
    path = Path(entry.source)
    if is_in_place(entry):
        if entry.fingerprint or not entry.size:
            return None
        return (analyse_crop if entry.zoning == WHOLE_IMAGE else analyse_scan)(path, entry.frame).fingerprint
    if not (entry.size and still_shows(path, entry.frame, entry.size, entry.fingerprint)):
        raise InputError(f"{path} has changed.")
    return None


def check_pictures(collection: Collection, workers: Workers, progress: Progress) -> Iterator[Observation]:
    total = count_pictures(collection)
    verified = counted(verify_pictures(collection), total, "Checking pictures", progress)
    damaged = [impression for impression, is_whole in verified if not is_whole]
    wanting = sorted(damaged + impressions_without_pictures(collection))
    failed = cut_again(collection, wanting, workers, progress)
    if repaired := len(wanting) - sum(map(len, failed.values())):
        done = f"Cut {count_of(repaired, 'damaged or missing picture')} from the scans again."
        yield Observation(CheckedPart.PICTURES, CheckState.REPAIRED, done)
    for why, impressions in failed.items():
        numbers = ", ".join(map(str, impressions))
        yield Observation(
            CheckedPart.PICTURES, CheckState.WRONG, f"No sound picture is kept of no. {numbers}. {why}"
        )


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
    save_register(collection, whole=True)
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
    if judged := judge_again(collection, workers, progress):
        done = f"Judged {count_of(judged, 'verdict')} of an earlier oakgall again."
        yield Observation(CheckedPart.WORK, CheckState.REPAIRED, done)
    unread = unread_pages(collection)
    for book, count in unread:
        yield Observation(
            CheckedPart.WORK, CheckState.WRONG, f"{book} has {count_of(count, 'unread page')}. Add it again."
        )
    for book in (unfinished := unfinished_books(collection)):
        yield Observation(
            CheckedPart.WORK, CheckState.WRONG, f"The adding of {book} was stopped. Add it again."
        )
    if not (unread or unfinished) and (waiting := unmatched_pictures(collection)):
        match_waiting_pictures(collection, workers, progress)
        yield Observation(
            CheckedPart.WORK, CheckState.REPAIRED, f"Matched {count_of(len(waiting), 'waiting picture')}."
        )
    if not (unread or unfinished):
        picture_pages(collection, workers)
        if collated := collate_waiting_pages(collection, workers, progress):
            yield Observation(
                CheckedPart.WORK, CheckState.REPAIRED, f"Compared the type of {count_of(collated, 'page')}."
            )


def check_blocks(collection: Collection) -> Iterator[Observation]:
    if changed := derive_blocks_afresh(collection):
        yield Observation(
            CheckedPart.BLOCKS,
            CheckState.REPAIRED,
            f"Put {count_of(len(changed), 'impression')}, from no. {changed[0]}, in the block that verdicts "
            "and decisions give.",
        )
