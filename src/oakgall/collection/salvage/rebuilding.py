"""Put a rebuilt database in the place of a damaged one, which is kept."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from sqlite3 import Connection

from oakgall.collection.backup import add_to_backup, read_backup
from oakgall.collection.database import transaction
from oakgall.collection.decisions import has_its_subjects
from oakgall.collection.migrations import migrate
from oakgall.collection.salvage.copying import copy_tables, enter_log, read_damaged_log, tie_up
from oakgall.collection.salvage.reading import open_damaged
from oakgall.collection.subjects import as_it_stands
from oakgall.errors import CollectionError
from oakgall.records.books import COLLECTION_FILE
from oakgall.records.checks import BACKUP_FILE
from oakgall.records.decisions import Decision

_COMPANIONS = ("-wal", "-shm")  # SQLite's own files beside a database


@dataclass(frozen=True, slots=True)
class Rebuilt:
    damaged: Path  # the folder in which the old file is kept
    lost: tuple[str, ...]  # the tables of which not every row could be read


def rebuild_database(folder: Path) -> Rebuilt:
    """No connection may be open. Until the last step, which is one rename, the damaged file stays."""
    path, partial = folder / COLLECTION_FILE, folder / "rebuilding.part"
    if shutil.disk_usage(folder).free < 2 * path.stat().st_size:
        raise CollectionError(f"Rebuilding {path} takes twice its size in free space. Make room on its disk.")
    kept = _keep(path)
    _delete(partial, "", *_COMPANIONS)
    with closing(sqlite3.connect(partial, isolation_level=None)) as fresh:
        migrate(fresh, partial)
    with (
        open_damaged(path, partial) as damaged,
        closing(sqlite3.connect(partial, isolation_level=None)) as fresh,
    ):
        fresh.row_factory = sqlite3.Row
        with transaction(fresh):
            lost = copy_tables(damaged, fresh)
            tie_up(fresh, lost)
            enter_log(fresh, _whole_log(damaged, fresh, folder), lost)
    _delete(path, *_COMPANIONS)
    partial.replace(path)
    return Rebuilt(kept, tuple(sorted(lost)))


def _whole_log(damaged: Connection, fresh: Connection, folder: Path) -> list[Decision]:
    """Return the decisions of the database and of the backup. What the backup lacks is put into it first."""
    held = read_backup(folder).decisions
    ours = {}
    for one in filter(has_its_subjects, read_damaged_log(damaged, fresh)):
        was = held.get(one.key, one)
        # The backup is believed on what was said, and the database on what has since become of its pages.
        if len(one.subjects) == len(was.subjects):
            said = replace(was, subjects=one.subjects, number=one.number, undone=False)
            ours[one.key] = as_it_stands(fresh, said)
    add_to_backup(folder, (one for key, one in ours.items() if key not in held))
    # Those of this database go first, so that none loses its number to one of an earlier database.
    return [*ours.values(), *(one for key, one in held.items() if key not in ours)]


def _keep(path: Path) -> Path:
    places = (path.parent / BACKUP_FILE.parent / f"damaged-{number}" for number in count(1))
    kept = next(place for place in places if not place.exists())
    kept.mkdir(parents=True)
    for file in (path, path.with_name(f"{path.name}-wal")):
        if file.exists():
            shutil.copy2(file, kept)
    return kept


def _delete(database: Path, *endings: str) -> None:
    for ending in endings:
        database.with_name(database.name + ending).unlink(missing_ok=True)
