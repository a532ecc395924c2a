"""Check decisions and record them, wherever they come from."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from sqlite3 import Connection

from oakgall.collection.backup import back_up_latest
from oakgall.collection.books import read_books
from oakgall.collection.database import transaction
from oakgall.collection.lock import changing_boxes
from oakgall.errors import UsageError
from oakgall.geometry import Box
from oakgall.records.decisions import Action, Decision
from oakgall.records.ornaments import Kind
from oakgall.sources.imprints import read_name
from oakgall.workflows.decide.applying import apply, changes_pictures
from oakgall.workflows.progress import silent

SCALES = (20, 10_000)  # pixels an inch, from a thumbnail to a microscope
LEAST_BOX = 16  # px; nothing can be seen in less
LONGEST_TEXT = 20_000  # characters


@contextmanager
def recording(
    connection: Connection, folder: Path, decisions: Sequence[Decision]
) -> Iterator[Callable[[Decision], Decision]]:
    """Give the function that records these decisions. At the end they are backed up, and boxes matched."""
    record = partial(_record, connection, folder)
    if not any(changes_pictures(connection, decision) for decision in decisions):
        yield record
        back_up_latest(connection, folder)
        return
    # Loaded here, so that a name or a note does not wait for the index.
    from oakgall.workflows.add.match import match_waiting_pictures
    from oakgall.workflows.workers import start_workers

    with changing_boxes(folder) as is_alone, start_workers(None) as workers:
        yield record
        back_up_latest(connection, folder)
        workers.in_process = len(decisions) == 1
        if is_alone:
            match_waiting_pictures(connection, folder, workers, silent)


def check_printer(connection: Connection, spelling: str) -> None:
    known = {read_name(book.printer).text.casefold() for book in read_books(connection)} - {""}
    if read_name(spelling).text.casefold() not in known:
        raise UsageError(f"No book has the printer {spelling}. Spell it as the list of books does.")


def _record(connection: Connection, folder: Path, decision: Decision) -> Decision:
    _check(decision)
    with transaction(connection):
        return apply(connection, folder, decision)


def _check(decision: Decision) -> None:
    action, value = decision.action, decision.value
    if len(value) > LONGEST_TEXT:
        raise UsageError(f"A {action} may have up to {LONGEST_TEXT:,} characters.")
    if action is Action.KIND and value not in list(Kind):
        raise UsageError(f"{value} is no kind. Choose from {', '.join(Kind)}.")
    if action in (Action.LABEL, Action.PRINTER) and not value:
        raise UsageError(f"The {action} cannot be empty.")
    if action is Action.SCALE and not SCALES[0] <= float(value) <= SCALES[1]:
        raise UsageError(f"That is {value} pixels an inch, and scans have from {SCALES[0]} to {SCALES[1]:,}.")
    if action in (Action.ADD_BOX, Action.MOVE_BOX):
        box, page = Box.parse(value), decision.subjects[0].place
        if (
            box.intersection(Box(0, 0, page.width, page.height)) != box
            or min(box.width, box.height) < LEAST_BOX
        ):
            raise UsageError(
                f"The box {box} must lie on its page, which is {page.width}x{page.height}, "
                f"and be at least {LEAST_BOX} pixels each way."
            )
