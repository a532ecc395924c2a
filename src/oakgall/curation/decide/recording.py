"""Check decisions and record them, wherever they come from."""

import getpass
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial
from uuid import uuid4

from oakgall.collection import Collection
from oakgall.collection.backup import back_up_latest
from oakgall.collection.books import corrected_fields, read_books
from oakgall.collection.decisions import ON_A_MARK, ON_A_REGION, Action, Decision, Subject
from oakgall.curation.decide.effects import apply, changes_pictures
from oakgall.errors import UsageError
from oakgall.geometry import Box
from oakgall.progress import silent
from oakgall.sources.imprints import read_name
from oakgall.vision.detection import Kind

SCALES = (20, 10_000)  # pixels an inch, from a thumbnail to a microscope
MIN_BOX = 16  # px; nothing can be seen in less
MAX_TEXT_LENGTH = 20_000  # characters


def author_or_user(author: str | None) -> str:
    return author or os.environ.get("OAKGALL_AUTHOR") or getpass.getuser()


def record(
    collection: Collection,
    author: str,
    action: Action,
    subjects: Sequence[Subject],
    value: str = "",
    *,
    spelling: str = "",
    concerns: Sequence[str] = (),
) -> Decision:
    """Record a decision that is made now, and return it with its number."""
    key, now = uuid4().hex, datetime.now(UTC).isoformat(timespec="microseconds")
    concerns = concerns or ([key] if action is Action.REGION else [])  # a new region is known by this key
    decision = Decision(
        key, now, author, action, tuple(subjects), str(value).strip(), spelling, concerns=tuple(concerns)
    )
    with recording(collection, [decision]) as enter:
        return enter(decision)


@contextmanager
def recording(
    collection: Collection, decisions: Sequence[Decision]
) -> Iterator[Callable[[Decision], Decision]]:
    """Give the function that records these decisions. At the end they are backed up, and boxes matched."""
    collection.check_writable()
    enter = partial(_enter, collection)
    if not any(changes_pictures(collection, decision) for decision in decisions):
        yield enter
        back_up_latest(collection)
        return
    # Loaded here, so that a name or a note does not wait for the index.
    from oakgall.curation.add.match import match_waiting_pictures
    from oakgall.parallel import start_workers

    with collection.changing_boxes() as is_alone, start_workers(None) as workers:
        yield enter
        back_up_latest(collection)
        workers.in_process = len(decisions) == 1
        if is_alone:
            match_waiting_pictures(collection, workers, silent)
            back_up_latest(collection)


def check_printer(collection: Collection, spelling: str) -> None:
    known = {read_name(book.printer).text.casefold() for book in read_books(collection)} - {""}
    if read_name(spelling).text.casefold() not in known:
        raise UsageError(f"No book has the printer {spelling}. Spell it as the list of books does.")


def _enter(collection: Collection, decision: Decision) -> Decision:
    check_decision(decision)
    with collection.transaction():
        return apply(collection, decision)


def check_decision(decision: Decision) -> None:
    action, value = decision.action, decision.value
    if len(value) > MAX_TEXT_LENGTH:
        raise UsageError(f"A {action} may have up to {MAX_TEXT_LENGTH:,} characters.")
    if action is Action.KIND and value not in list(Kind):
        raise UsageError(f"{value} is no kind. Choose from {', '.join(Kind)}.")
    if action in (Action.LABEL, Action.PRINTER) and not value:
        raise UsageError(f"The {action} cannot be empty.")
    if action in (Action.DIVIDE, Action.NAME_BOOK, Action.NAME_LEAF) and not value:
        raise UsageError("The name cannot be empty.")
    if action is Action.DESCRIBE:
        corrected_fields(value)
    if action in ON_A_REGION and not (
        decision.concerns
        and decision.spelling
        and (action is Action.DELETE_REGION or Box.parse(value).area > 0)
    ):
        raise UsageError("A region must have a name and a box.")
    if action is Action.SCALE and not SCALES[0] <= float(value) <= SCALES[1]:
        raise UsageError(f"That is {value} pixels an inch, and scans have from {SCALES[0]} to {SCALES[1]:,}.")
    if action in (Action.ADD_BOX, Action.MOVE_BOX, *ON_A_MARK):
        (_check_mark if action in ON_A_MARK else _check_box)(decision)


def _check_box(decision: Decision) -> None:
    box, page = Box.parse(decision.value), decision.subjects[0].place
    if box.intersection(Box(0, 0, page.width, page.height)) != box or min(box.width, box.height) < MIN_BOX:
        raise UsageError(
            f"The box {box} must lie on its page, which is {page.width}x{page.height}, "
            f"and be at least {MIN_BOX} pixels each way."
        )


def _check_mark(decision: Decision) -> None:
    first, box = decision.subjects[0], Box.parse(decision.value)
    if decision.action is Action.MARK and (first.apart or not decision.subjects[-1].apart):
        raise UsageError("A mark needs an impression that shows the loss, and one in which the wood prints.")
    if (own := first.place.box) and not own.grown(own.width / 10, own.height / 10).intersection(box).area:
        raise UsageError(f"The box {box} must lie on impression {first}, which is at {own} on its page.")
