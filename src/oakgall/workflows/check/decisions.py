"""Make the database and the backup hold the same decisions."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from sqlite3 import Connection

from oakgall.collection.backup import back_up_all, read_backup
from oakgall.records.checks import BACKUP_FILE, Observation, Part, State
from oakgall.records.decisions import Decision
from oakgall.reports.wording import count_of
from oakgall.workflows.decide.exchange import take_in


def restore_decisions(connection: Connection, folder: Path) -> Iterator[Observation]:
    held = read_backup(folder).decisions
    taken, left_out = take_in(connection, folder, held.values())
    if taken:
        restored = f"Restored {count_of(len(taken), 'decision')} from the backup."
        renumbered = {was: now for one in taken for was, now in _numbers(held[one.key], one) if was != now}
        if renumbered:
            was, now = next(iter(renumbered.items()))
            restored += f" Impressions have other numbers than before: {was} is now {now}, for one."
        yield Observation(Part.DECISIONS, State.REPAIRED, restored)
    for why, count in Counter(left_out.values()).items():
        yield Observation(
            Part.DECISIONS,
            State.WRONG,
            f"{count_of(count, 'decision')} in the backup cannot be restored yet: {why.rstrip('.')}. "
            "Add the book as you did before, and check again.",
        )


def check_backup(connection: Connection, folder: Path) -> Iterator[Observation]:
    held = read_backup(folder)
    added = back_up_all(connection, folder, held)
    for one in added:
        if (was := held.decisions.get(one.key)) and (was.value, was.author) != (one.value, one.author):
            differs = f"The database has {one}, but the backup had {was}. If that was right, decide it again."
            yield Observation(Part.DECISIONS, State.WRONG, differs)
    if lacking := [one for one in added if one.key not in held.decisions]:
        yield Observation(
            Part.BACKUP, State.REPAIRED, f"Added {count_of(len(lacking), 'decision')} that it lacked."
        )
        held = read_backup(folder)
    if held.damaged:
        yield Observation(
            Part.BACKUP,
            State.WRONG,
            f"{folder / BACKUP_FILE} has {count_of(len(held.damaged), 'damaged line')}, from line "
            f"{held.damaged[0]}. Its other lines have every decision of the database. If you miss none "
            "there, move the file elsewhere and check again, which writes a new one.",
        )


def _numbers(before: Decision, now: Decision) -> Iterator[tuple[int, int]]:
    for was, one in zip(before.subjects, now.subjects, strict=True):
        if was.impression and one.impression:
            yield was.impression, one.impression
