"""Decisions as a file, and the second copy of them that is kept outside the database."""

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from oakgall.collection import Collection
from oakgall.collection.decisions import Decision, find_decision, last_number, place_as_fields, read_log
from oakgall.collection.register import save_register
from oakgall.collection.subjects import as_it_stands
from oakgall.errors import CollectionError, InputError
from oakgall.paths import BACKUP_FILE

# -- The file of decisions, for a backup and for a colleague alike: JSON Lines, one decision to a line.
# Each line stands alone, so one can be added without reading the rest, and damage costs only the lines that
# it touches. Where a decision is on several lines, the last is how it now stands.

FORMAT = "oakgall decisions 2"
READABLE_FORMATS = ("oakgall decisions 1", FORMAT)
MAX_BYTES = 2_000_000_000  # about four million decisions
_UNREADABLE = (ValueError, KeyError, TypeError, RecursionError)


@dataclass(frozen=True, slots=True)
class DecisionFile:
    decisions: dict[str, Decision]  # by key, in the order in which they were first written
    damaged: tuple[int, ...]  # the numbers of the lines that hold no decision


def as_line(decision: Decision) -> bytes:
    fields = asdict(decision)
    del fields["undone"], fields["state"]  # other lines say that
    for subject, written in zip(decision.subjects, fields["subjects"], strict=True):
        written["place"] = place_as_fields(subject.place)
    return json.dumps({"format": FORMAT, **fields}, ensure_ascii=False).encode() + b"\n"


def key_on(line: bytes) -> str | None:
    """Return the key of the decision on a line, if that much of it can be read."""
    with suppress(*_UNREADABLE):
        fields = json.loads(line)
        if fields["format"] in READABLE_FORMATS:
            return str(fields["key"])
    return None


def _from_line(line: bytes, path: Path) -> Decision | None:
    """Return the decision on a line of this file, or None if the line is damaged."""
    import cattrs  # slow to load, and recording a decision needs only `key_on`

    with suppress(*_UNREADABLE, cattrs.BaseValidationError):
        fields = json.loads(line)
        if (named := fields["format"]) in READABLE_FORMATS:
            return cattrs.structure(fields, Decision)
        if re.fullmatch("oakgall decisions [0-9]+", named):
            raise InputError(f"{path} is in the format '{named}'. Upgrade oakgall.")
    return None


def read_decision_file(path: Path) -> DecisionFile:
    decisions = {}
    damaged: list[tuple[int, bytes]] = []
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over {MAX_BYTES // 10**6:,} MB, which no log of decisions is.")
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                if decision := _from_line(line, path):
                    decisions[decision.key] = decision
                    while damaged and line.startswith(damaged[-1][1]):  # was cut short, and written again
                        damaged.pop()
                elif line.strip():
                    damaged.append((number, line.strip()))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    return DecisionFile(decisions, tuple(number for number, _ in damaged))


# -- A second copy of the decisions, outside the database. It is only ever added to.
# Its last line says how far it has come, so nothing in the database can be wrong about that, and a fresh
# database adds its decisions after those of a lost one.

TAIL = 4096  # bytes that are searched first for the last line. A decision takes about 500


def back_up_latest(collection: Collection) -> None:
    """Bring the register and the backup up to date, at a cost that does not grow with the log.

    The decisions on a page that has changed are written again, since a line names a page by its content.
    """
    changed = _on_unsaved_scans(collection)
    save_register(collection)  # first, since the decisions name its numbers
    with collection.transaction():  # which lets one writer at a time at the file too
        key = key_on(_last_line(collection.folder / BACKUP_FILE))
        if key and (last := find_decision(collection, key)):
            # The last line must be the latest decision, so that one is repeated after any others.
            again = [
                said
                for number in changed
                if number < last.number and (said := find_decision(collection, number))
            ]
            again += [last] if again or last.number in changed else []
            log = (*again, *read_log(collection, last.number))
            add_to_backup(collection.folder, (as_it_stands(collection, decision) for decision in log))
        elif last_number(collection):
            add_to_backup(collection.folder, _lacking(collection, read_backup(collection.folder)))


def back_up_all(collection: Collection, held: DecisionFile) -> list[Decision]:
    """Add and return what the backup lacks, or holds as it was before a page was replaced."""
    if lacking := _lacking(collection, held):
        with collection.transaction():
            add_to_backup(collection.folder, lacking)
    return lacking


def _on_unsaved_scans(collection: Collection) -> list[int]:
    rows = collection.execute(
        """SELECT DISTINCT decision FROM subjects
        WHERE page IN (SELECT id FROM unsaved_rows WHERE name = 'pages')
        OR leaf IN (SELECT id FROM unsaved_rows WHERE name = 'kept_captures') ORDER BY 1"""
    )
    return [number for (number,) in rows]


def read_backup(folder: Path) -> DecisionFile:
    path = folder / BACKUP_FILE
    return read_decision_file(path) if path.is_file() else DecisionFile({}, ())


def add_to_backup(folder: Path, decisions: Iterable[Decision]) -> None:
    path = folder / BACKUP_FILE
    if not (lines := b"".join(map(as_line, decisions))):
        return
    try:
        path.parent.mkdir(exist_ok=True)
        is_torn = _last_line(path)[-1:] not in (b"", b"\n")  # by a kill or a full disk
        with path.open("ab") as file:
            file.write(b"\n" + lines if is_torn else lines)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise CollectionError(
            f"Your decisions are recorded, but their backup, {path}, cannot be written: {error.strerror}. "
            "Put that right, and the next decision brings it up to date."
        ) from error


def _lacking(collection: Collection, held: DecisionFile) -> list[Decision]:
    log = (replace(as_it_stands(collection, decision), undone=False) for decision in read_log(collection))
    return [decision for decision in log if held.decisions.get(decision.key) != decision]


def _last_line(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        size, reach = file.seek(0, os.SEEK_END), TAIL
        while True:
            file.seek(max(0, size - reach))
            tail = file.read()
            if (start := tail.rfind(b"\n", 0, -1) + 1) or reach >= size:
                return tail[start:]
            reach *= 8
