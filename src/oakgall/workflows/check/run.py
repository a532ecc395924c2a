"""The steps of `check`, in order: each may leave work for those that follow."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from oakgall.collection.database import connect, is_damage
from oakgall.collection.lock import sole_job
from oakgall.collection.salvage.rebuilding import rebuild_database
from oakgall.collection.soundness import first_fault
from oakgall.errors import CollectionError
from oakgall.records.checks import Checked, Observation, Part, State
from oakgall.workflows.check.caches import check_caches
from oakgall.workflows.check.decisions import check_backup, restore_decisions
from oakgall.workflows.check.derived import check_blocks, check_index, finish_work
from oakgall.workflows.check.pictures import check_pictures, check_scans
from oakgall.workflows.paths import DEFAULT_COLLECTION, Location
from oakgall.workflows.progress import Progress, silent
from oakgall.workflows.workers import start_workers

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
    with sole_job(folder) as hold_pictures, start_workers(jobs) as workers:
        found = []
        if fault := fault or _fault(folder, thorough=True):
            found.append(_rebuild(folder, fault) if rebuild else _damaged(fault))
            if not rebuild:
                return Checked(tuple(found))
        with connect(folder) as connection:
            found += check_caches(folder)
            found += check_scans(connection)
            found += restore_decisions(connection, folder)
            hold_pictures()
            pictures = list(check_pictures(connection, folder, progress))
            found += pictures
            if all(one.state is not State.WRONG for one in pictures):  # nothing is derived from a bad one
                found += check_index(connection, folder, workers, progress)
                found += finish_work(connection, folder, workers, progress)
            else:
                found += [Observation(part, State.UNCHECKED, WAITING) for part in (Part.WORK, Part.CACHE)]
            found += check_blocks(connection)
            found += check_backup(connection, folder)
    return Checked(tuple(_by_part(found)))


def _fault(folder: Path, *, thorough: bool) -> str:
    try:
        with connect(folder) as connection:
            return first_fault(connection) if thorough else ""
    except CollectionError as error:
        if not is_damage(error.__cause__):
            raise
        return str(error.__cause__)


def _damaged(fault: str) -> Observation:
    return Observation(
        Part.DATABASE,
        State.WRONG,
        f"It is damaged ({fault}), so nothing else was checked. Close every other oakgall, and run "
        "`oakgall check --rebuild`. That saves all that can be read, and keeps the damaged file.",
    )


def _rebuild(folder: Path, fault: str) -> Observation:
    rebuilt = rebuild_database(folder)
    done = f"It was damaged ({fault}), and has been rebuilt. The damaged file is in {rebuilt.damaged}."
    if not (gone := [table for table in rebuilt.lost if table not in DERIVED]):
        return Observation(Part.DATABASE, State.REPAIRED, done)
    return Observation(
        Part.DATABASE,
        State.WRONG,
        f"{done} Rows of these tables were lost: {', '.join(gone)}. Add your books and catalogue again, "
        "which reads only what is missing, and run `oakgall check` to restore the decisions about that.",
    )


def _by_part(found: Sequence[Observation]) -> Iterator[Observation]:
    for part in Part:
        yield from [one for one in found if one.part is part] or [Observation(part, State.SOUND)]
