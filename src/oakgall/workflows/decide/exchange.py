"""Carry decisions to a colleague's collection of the same scans, whose numbers differ."""

import json
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path
from sqlite3 import Connection

import cattrs

from oakgall.collection.database import connect
from oakgall.collection.decisions import find_decision, read_log
from oakgall.collection.subjects import find_impression_at, find_page_of, impression_subject, page_subject
from oakgall.errors import InputError, UsageError
from oakgall.geometry import Box
from oakgall.records.books import Failure
from oakgall.records.decisions import ON_GROUPING, Action, Decision, Subject
from oakgall.workflows.decide.recording import recording
from oakgall.workflows.paths import DEFAULT_COLLECTION, Location

FORMAT = "oakgall decisions 1"
MAX_BYTES = 500_000_000  # about a million decisions


@dataclass(frozen=True, slots=True)
class Imported:
    taken: tuple[Decision, ...]
    known: int  # were here already
    failures: tuple[Failure, ...]  # are about something that this collection lacks


def export_decisions(file: Location, *, collection: Location = DEFAULT_COLLECTION) -> int:
    """Write the whole log as JSON, with no path in it. Return how many decisions it has."""
    with connect(Path(collection)) as connection:
        log = read_log(connection)
    try:
        with Path(file).open("x", encoding="utf-8") as out:
            json.dump(
                {"format": FORMAT, "decisions": list(map(asdict, log))}, out, ensure_ascii=False, indent=1
            )
    except FileExistsError:
        raise UsageError(f"{file} is already there. Give the decisions another name.") from None
    return len(log)


def import_decisions(file: Location, *, collection: Location = DEFAULT_COLLECTION) -> Imported:
    """Take in the decisions that are new, under their authors and times. Doing it again changes nothing."""
    folder, log = Path(collection), _read(Path(file))
    taken, failures = [], []
    with connect(folder) as connection:
        new = [
            one for one in {one.key: one for one in log}.values() if not find_decision(connection, one.key)
        ]
        with recording(connection, folder, new) as record:
            for theirs in new:
                try:
                    taken.append(record(_ours(connection, theirs)))
                except (InputError, UsageError, ValueError) as error:
                    cause = f"Decision {theirs.number} of {file} ({theirs.action}) was left out: {error}"
                    failures.append(Failure(str(file), cause))
    return Imported(tuple(taken), len(log) - len(new), tuple(failures))


def _read(path: Path) -> list[Decision]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over {MAX_BYTES // 10**6} MB, which no log of decisions is.")
        document = json.loads(path.read_bytes())
        if document["format"] != FORMAT:
            raise InputError(f"{path} is in the format '{document['format']}'. Upgrade oakgall.")
        return cattrs.structure(document["decisions"], list[Decision])
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError, RecursionError, cattrs.BaseValidationError) as error:
        raise InputError(f"{path} is not a whole file from `oakgall decide export`.") from error


def _ours(connection: Connection, theirs: Decision) -> Decision:
    """Return a decision with this collection's pages and impressions as its subjects."""
    datetime.fromisoformat(theirs.made_at)
    action, count = theirs.action, len(theirs.subjects)
    if count < 2 if action in ON_GROUPING else count != (action not in (Action.PRINTER, Action.UNDO)):
        raise InputError("it does not say what it is about")
    if action is Action.UNDO and not find_decision(connection, theirs.value):
        raise InputError("it undoes a decision that is not here")
    subjects = tuple(_our_subject(connection, theirs, one) for one in theirs.subjects)
    return replace(theirs, subjects=subjects, undone=False)


def _our_subject(connection: Connection, decision: Decision, theirs: Subject) -> Subject:
    page, box = find_page_of(connection, theirs.place), theirs.place.box
    if decision.action is Action.ADD_BOX:  # it may have been detected here, or drawn by both
        there = find_impression_at(connection, page, Box.parse(decision.value))
        return impression_subject(connection, there) if there else page_subject(connection, page)
    if decision.action in (Action.LABEL, Action.SCALE):
        return page_subject(connection, page)
    if box is None or (number := find_impression_at(connection, page, box)) is None:
        raise InputError(f"there is no impression at {box} on {theirs.place.book}, {theirs.place.label}")
    return impression_subject(connection, number, apart=theirs.apart)
