"""Carry decisions to another collection of the same scans, whose numbers may differ."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection

from oakgall.collection.database import connect, snapshot
from oakgall.collection.decision_lines import as_line, read_decision_file
from oakgall.collection.decisions import find_decision, read_log
from oakgall.collection.subjects import as_it_stands
from oakgall.errors import InputError, UsageError
from oakgall.records.books import Failure
from oakgall.records.decisions import Decision
from oakgall.workflows.decide.placing import Placer
from oakgall.workflows.decide.recording import recording
from oakgall.workflows.paths import DEFAULT_COLLECTION, Location


@dataclass(frozen=True, slots=True)
class Imported:
    """What became of the decisions in a file."""

    taken: tuple[Decision, ...]
    known: int  # were here already
    failures: tuple[Failure, ...]  # are damaged, or about something that this collection lacks


def export_decisions(file: Location, *, collection: Location = DEFAULT_COLLECTION) -> int:
    """Write the whole log as JSON Lines, with no path in it. Return how many decisions it has."""
    with connect(Path(collection)) as connection, snapshot(connection):
        lines = [as_line(as_it_stands(connection, one)) for one in read_log(connection)]
    try:
        with Path(file).open("xb") as out:
            out.writelines(lines)
    except FileExistsError:
        raise UsageError(f"{file} is already there. Give the decisions another name.") from None
    return len(lines)


def import_decisions(file: Location, *, collection: Location = DEFAULT_COLLECTION) -> Imported:
    """Take in the decisions that are new, under their authors and times. Doing it again changes nothing."""
    folder, read = Path(collection), read_decision_file(Path(file))
    if read.damaged and not read.decisions:
        raise InputError(f"{file} is not a whole file from `oakgall decide export`.")
    with connect(folder) as connection:
        taken, left_out = take_in(connection, folder, read.decisions.values())
    causes = [f"Line {line} of {file} is damaged or cut short, and was left out." for line in read.damaged]
    causes += [
        f"Decision {one.number} of {file} ({one.action}) was left out: {why}" for one, why in left_out.items()
    ]
    known = len(read.decisions) - len(taken) - len(left_out)
    return Imported(tuple(taken), known, tuple(Failure(str(file), cause) for cause in causes))


def take_in(
    connection: Connection, folder: Path, log: Collection[Decision]
) -> tuple[list[Decision], dict[Decision, str]]:
    """Record the decisions that are new here. Return them, and why any other could not be placed."""
    new = [one for one in log if not find_decision(connection, one.key)]
    taken, left_out, placer = [], {}, Placer(connection)
    if new:
        with recording(connection, folder, new) as record:
            for theirs in new:
                try:
                    taken.append(record(placer.ours(theirs)))
                    placer.learn(theirs, taken[-1])
                except (InputError, UsageError, ValueError) as error:
                    left_out[theirs] = str(error)
    return taken, left_out
