"""The decisions that a person can make, and what each one changes."""

import getpass
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from uuid import uuid4

from oakgall.collection import Collection
from oakgall.collection.backup import back_up_latest
from oakgall.collection.blocks import read_block
from oakgall.collection.books import find_page, read_books
from oakgall.collection.decisions import (
    ON_A_BOX,
    ON_GROUPING,
    Action,
    Decision,
    Subject,
    append_decision,
    find_decision,
    latest_standing_by,
    standing_on,
)
from oakgall.collection.grouping import regroup
from oakgall.collection.impressions import place_impression, read_impression, withdraw_impression
from oakgall.collection.pages import read_page, reset_label
from oakgall.collection.subjects import find_impression_at, impression_subject, page_subject
from oakgall.errors import UsageError, as_number
from oakgall.geometry import Box
from oakgall.paths import DEFAULT_COLLECTION, Location
from oakgall.progress import silent
from oakgall.sources.books import MM_PER_INCH
from oakgall.sources.imprints import read_name
from oakgall.vision.detection import Kind

# -- The decisions that a person can make.


def decide(*, collection: Location = DEFAULT_COLLECTION, author: str | None = None) -> "Decider":
    """Return the means to record decisions, by `author`, else OAKGALL_AUTHOR, else the user's login."""
    return Decider(Path(collection), author or os.environ.get("OAKGALL_AUTHOR") or getpass.getuser())


@dataclass(frozen=True, slots=True)
class Decider:
    """Each method records one decision and returns it. A block is given by its number or an impression's."""

    folder: Path
    author: str

    def join(self, a: int, b: int) -> Decision:
        """Two impressions, and so their blocks, are one block."""
        with Collection(self.folder).open() as collection:
            return self._record(collection, Action.JOIN, _pair(collection, a, b, apart=False))

    def not_same(self, a: int, b: int) -> Decision:
        """Two impressions are not from one block."""
        with Collection(self.folder).open() as collection:
            return self._record(collection, Action.NOT_SAME, _pair(collection, a, b, apart=True))

    def split(self, *impressions: int) -> Decision:
        """These impressions are a block of their own, apart from the rest of the one that they are in."""
        with Collection(self.folder).open() as collection:
            taken = [impression_subject(collection, number) for number in dict.fromkeys(impressions)]
            block = read_block(collection, impressions[0]).impressions if impressions else ()
            members, chosen = {impression.id for impression in block}, set(impressions)
            if not chosen < members:
                raise UsageError("Name some impressions of one block, and leave at least one in it.")
            rest = [impression_subject(collection, member, apart=True) for member in sorted(members - chosen)]
            return self._record(collection, Action.SPLIT, taken + rest)

    def name(self, block: int, name: str) -> Decision:
        """The block has this name. Empty text clears it."""
        return self._on_block(Action.NAME, block, name)

    def letter(self, block: int, letter: str) -> Decision:
        """The initial shows this letter. Empty text clears it."""
        return self._on_block(Action.LETTER, block, letter)

    def note(self, block: int, note: str) -> Decision:
        """This is the block's note, in place of any that it has."""
        return self._on_block(Action.NOTE, block, note)

    def kind(self, block: int, kind: Kind | str) -> Decision:
        """The block and all of its impressions are of this kind."""
        return self._on_block(Action.KIND, block, kind)

    def exclude(self, block: int, reason: str = "") -> Decision:
        """The block is no evidence for a printer: a bookplate, say."""
        return self._on_block(Action.EXCLUDE, block, reason)

    def add_box(self, book: str, page: str, box: Box) -> Decision:
        """There is an ornament here. The page is given by its label, or by its place as `#12`."""
        with Collection(self.folder).open() as collection:
            number = find_page(collection, book, page)
            if there := find_impression_at(collection, number, box):
                raise UsageError(f"Impression {there} is already there. Move its box instead.")
            return self._record(collection, Action.ADD_BOX, [page_subject(collection, number)], str(box))

    def move_box(self, impression: int, box: Box) -> Decision:
        """An impression is here instead. It keeps its number, and is matched again."""
        with Collection(self.folder).open() as collection:
            return self._record(
                collection, Action.MOVE_BOX, [impression_subject(collection, impression)], str(box)
            )

    def delete_box(self, impression: int) -> Decision:
        """This is no ornament. Its number is withdrawn."""
        with Collection(self.folder).open() as collection:
            return self._record(collection, Action.DELETE_BOX, [impression_subject(collection, impression)])

    def label(self, book: str, page: str, label: str) -> Decision:
        """The page has this signature or number."""
        with Collection(self.folder).open() as collection:
            subject = page_subject(collection, find_page(collection, book, page))
            return self._record(collection, Action.LABEL, [subject], label)

    def scale(
        self, book: str, *, dpi: float | None = None, height: float | None = None, page: str = "#1"
    ) -> Decision:
        """A book was scanned at `dpi` pixels an inch, or so that the image of `page` is `height` mm tall."""
        if (dpi is None) == (height is None):
            raise UsageError("Give a scale either in pixels an inch or as a page's height in millimetres.")
        with Collection(self.folder).open() as collection:
            subject = page_subject(collection, find_page(collection, book, page))
            if height:
                dpi = subject.place.height * MM_PER_INCH / height
            return self._record(collection, Action.SCALE, [subject], f"{dpi or 0:g}")

    def printer(self, spelling: str, name: str) -> Decision:
        """Wherever the catalogue has this spelling, the printer called `name` is meant."""
        with Collection(self.folder).open() as collection:
            check_printer(collection, spelling)
            return self._record(collection, Action.PRINTER, [], name, spelling)

    def undo(self, number: int | None = None) -> Decision:
        """Take back a decision, by default the author's latest. Return the one that was taken back."""
        with Collection(self.folder).open() as collection:
            if number is None:
                chosen = latest_standing_by(collection, self.author)
            else:
                chosen = find_decision(collection, as_number(number))
            if chosen is None or chosen.undone or chosen.action is Action.UNDO:
                raise UsageError(
                    "There is no such decision to undo. Find its number in the list of decisions."
                )
            self._record(collection, Action.UNDO, [], chosen.key)
            return replace(chosen, undone=True)

    def _on_block(self, action: Action, block: int, value: str) -> Decision:
        with Collection(self.folder).open() as collection:
            first = read_block(collection, block).impressions[0]
            return self._record(collection, action, [impression_subject(collection, first.id)], value)

    def _record(
        self,
        collection: Collection,
        action: Action,
        subjects: Sequence[Subject],
        value: str = "",
        spelling: str = "",
    ) -> Decision:
        now = datetime.now(UTC).isoformat(timespec="microseconds")
        decision = Decision(
            uuid4().hex, now, self.author, action, tuple(subjects), str(value).strip(), spelling
        )
        with recording(collection, [decision]) as record:
            return record(decision)


def _pair(collection: Collection, a: int, b: int, *, apart: bool) -> list[Subject]:
    """A block keeps its number when its first impression is withdrawn, and another then stands for it."""
    a, b = (
        number if read_impression(collection, number) else read_block(collection, number).impressions[0].id
        for number in (a, b)
    )
    if a == b:
        raise UsageError(f"Name two impressions, not {a} twice.")
    return [impression_subject(collection, a), impression_subject(collection, b, apart=apart)]


# -- Check decisions and record them, wherever they come from.

SCALES = (20, 10_000)  # pixels an inch, from a thumbnail to a microscope
MIN_BOX = 16  # px; nothing can be seen in less
MAX_TEXT_LENGTH = 20_000  # characters


@contextmanager
def recording(
    collection: Collection, decisions: Sequence[Decision]
) -> Iterator[Callable[[Decision], Decision]]:
    """Give the function that records these decisions. At the end they are backed up, and boxes matched."""
    record = partial(_record, collection)
    if not any(changes_pictures(collection, decision) for decision in decisions):
        yield record
        back_up_latest(collection)
        return
    # Loaded here, so that a name or a note does not wait for the index.
    from oakgall.curation.add.match import match_waiting_pictures
    from oakgall.parallel import start_workers

    with collection.changing_boxes() as is_alone, start_workers(None) as workers:
        yield record
        back_up_latest(collection)
        workers.in_process = len(decisions) == 1
        if is_alone:
            match_waiting_pictures(collection, workers, silent)


def check_printer(collection: Collection, spelling: str) -> None:
    known = {read_name(book.printer).text.casefold() for book in read_books(collection)} - {""}
    if read_name(spelling).text.casefold() not in known:
        raise UsageError(f"No book has the printer {spelling}. Spell it as the list of books does.")


def _record(collection: Collection, decision: Decision) -> Decision:
    _check(decision)
    with collection.transaction():
        return apply(collection, decision)


def _check(decision: Decision) -> None:
    action, value = decision.action, decision.value
    if len(value) > MAX_TEXT_LENGTH:
        raise UsageError(f"A {action} may have up to {MAX_TEXT_LENGTH:,} characters.")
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
            or min(box.width, box.height) < MIN_BOX
        ):
            raise UsageError(
                f"The box {box} must lie on its page, which is {page.width}x{page.height}, "
                f"and be at least {MIN_BOX} pixels each way."
            )


# -- Write a decision in the log, and bring the collection into line with it, as one change.


def apply(collection: Collection, decision: Decision) -> Decision:
    """Return the decision with its number. The caller holds the transaction."""
    if decision.action is Action.ADD_BOX and decision.subjects[0].page:
        (subject,) = decision.subjects
        number = _put(collection, subject, Box.parse(decision.value))
        decision = replace(decision, subjects=(replace(subject, impression=number),))
    logged = append_decision(collection, decision)
    changed = find_decision(collection, decision.value) if decision.action is Action.UNDO else logged
    assert changed is not None
    if changed.action in ON_A_BOX and decision.action is not Action.ADD_BOX:
        _settle_box(collection, changed)
    if changed.action is Action.LABEL and changed.subjects[0].page:
        as_found = _first_about(collection, changed, (Action.LABEL,)).subjects[0].place
        reset_label(collection, changed.subjects[0].page, as_found.label)
    if changed.action in (*ON_GROUPING, *ON_A_BOX):
        regroup(collection, [subject.impression for subject in changed.subjects if subject.impression])
    return logged


def changes_pictures(collection: Collection, decision: Decision) -> bool:
    target = find_decision(collection, decision.value) if decision.action is Action.UNDO else decision
    return target is not None and target.action in ON_A_BOX


def _settle_box(collection: Collection, changed: Decision) -> None:
    """Put an impression where its standing decisions leave it, whichever of them have been undone."""
    (subject,) = changed.subjects
    if subject.page is None or subject.impression is None:
        return
    first = _first_about(collection, changed, ON_A_BOX)
    said = standing_on(collection, impressions=[subject.impression], actions=ON_A_BOX)
    is_deleted = any(decision.action is Action.DELETE_BOX for decision in said)
    if is_deleted or (first.action is Action.ADD_BOX and first.undone):
        withdraw_impression(collection, subject.impression)
    elif said:
        _put(collection, said[-1].subjects[0], Box.parse(said[-1].value))
    elif found := first.subjects[0].place.box:
        _put(collection, first.subjects[0], found)


def _first_about(collection: Collection, changed: Decision, actions: tuple[Action, ...]) -> Decision:
    """Return the first decision on the same thing, which remembers it as it was before any."""
    (subject,) = changed.subjects
    numbers = collection.execute(
        "SELECT decision FROM subjects WHERE page = ? AND impression IS ? ORDER BY decision",
        (subject.page, subject.impression),
    ).fetchall()
    earlier = (find_decision(collection, number) for (number,) in numbers)
    return next(decision for decision in earlier if decision and decision.action in actions)


def _put(collection: Collection, subject: Subject, box: Box) -> int:
    """Cut a box's picture from the scan, which may have been replaced by a larger one since."""
    if subject.page is None:
        raise UsageError(f"Page {subject.place.label} of {subject.place.book} has been removed.")
    from oakgall.ornaments.detection.scans import crop_box  # other decisions need no image library

    page = read_page(collection, subject.page)
    box = box.scaled(page.width / subject.place.width, page.height / subject.place.height)
    crop = crop_box(page, box, collection.folder)
    for (kind,) in collection.execute("SELECT kind FROM impressions WHERE id = ?", (subject.impression,)):
        crop = replace(crop, kind=kind)
    return place_impression(collection, subject.impression, subject.page, crop)
