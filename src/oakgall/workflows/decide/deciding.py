"""The decisions that a person can make."""

import getpass
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from sqlite3 import Connection
from uuid import uuid4

from oakgall.collection.catalogue import read_block
from oakgall.collection.database import connect
from oakgall.collection.decisions import find_decision, latest_standing_by
from oakgall.collection.impressions import read_impression
from oakgall.collection.subjects import find_impression_at, impression_subject, page_subject
from oakgall.collection.volumes import find_page
from oakgall.errors import UsageError
from oakgall.geometry import Box
from oakgall.records.books import MM_PER_INCH
from oakgall.records.decisions import Action, Decision, Subject
from oakgall.records.ornaments import Kind
from oakgall.workflows.decide.recording import check_printer, recording
from oakgall.workflows.paths import DEFAULT_COLLECTION, Location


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
        with connect(self.folder) as connection:
            return self._record(connection, Action.JOIN, _pair(connection, a, b, apart=False))

    def not_same(self, a: int, b: int) -> Decision:
        """Two impressions are not from one block."""
        with connect(self.folder) as connection:
            return self._record(connection, Action.NOT_SAME, _pair(connection, a, b, apart=True))

    def split(self, *impressions: int) -> Decision:
        """These impressions are a block of their own, apart from the rest of the one that they are in."""
        with connect(self.folder) as connection:
            taken = [impression_subject(connection, one) for one in dict.fromkeys(impressions)]
            block = read_block(connection, impressions[0]).impressions if impressions else ()
            members, chosen = {one.id for one in block}, set(impressions)
            if not chosen < members:
                raise UsageError("Name some impressions of one block, and leave at least one in it.")
            rest = [impression_subject(connection, one, apart=True) for one in sorted(members - chosen)]
            return self._record(connection, Action.SPLIT, taken + rest)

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
        with connect(self.folder) as connection:
            number = find_page(connection, book, page)
            if there := find_impression_at(connection, number, box):
                raise UsageError(f"Impression {there} is already there. Move its box instead.")
            return self._record(connection, Action.ADD_BOX, [page_subject(connection, number)], str(box))

    def move_box(self, impression: int, box: Box) -> Decision:
        """An impression is here instead. It keeps its number, and is matched again."""
        with connect(self.folder) as connection:
            return self._record(
                connection, Action.MOVE_BOX, [impression_subject(connection, impression)], str(box)
            )

    def delete_box(self, impression: int) -> Decision:
        """This is no ornament. Its number is withdrawn."""
        with connect(self.folder) as connection:
            return self._record(connection, Action.DELETE_BOX, [impression_subject(connection, impression)])

    def label(self, book: str, page: str, label: str) -> Decision:
        """The page has this signature or number."""
        with connect(self.folder) as connection:
            subject = page_subject(connection, find_page(connection, book, page))
            return self._record(connection, Action.LABEL, [subject], label)

    def scale(
        self, book: str, *, dpi: float | None = None, height: float | None = None, page: str = "#1"
    ) -> Decision:
        """A book was scanned at `dpi` pixels an inch, or so that the image of `page` is `height` mm tall."""
        if (dpi is None) == (height is None):
            raise UsageError("Give a scale either in pixels an inch or as a page's height in millimetres.")
        with connect(self.folder) as connection:
            subject = page_subject(connection, find_page(connection, book, page))
            if height:
                dpi = subject.place.height * MM_PER_INCH / height
            return self._record(connection, Action.SCALE, [subject], f"{dpi or 0:g}")

    def printer(self, spelling: str, name: str) -> Decision:
        """Wherever the catalogue has this spelling, the printer called `name` is meant."""
        with connect(self.folder) as connection:
            check_printer(connection, spelling)
            return self._record(connection, Action.PRINTER, [], name, spelling)

    def undo(self, number: int | None = None) -> Decision:
        """Take back a decision, by default the author's latest. Return the one that was taken back."""
        with connect(self.folder) as connection:
            if number is None:
                chosen = latest_standing_by(connection, self.author)
            else:
                chosen = find_decision(connection, number)
            if chosen is None or chosen.undone or chosen.action is Action.UNDO:
                raise UsageError(
                    "There is no such decision to undo. Find its number in the list of decisions."
                )
            self._record(connection, Action.UNDO, [], chosen.key)
            return replace(chosen, undone=True)

    def _on_block(self, action: Action, block: int, value: str) -> Decision:
        with connect(self.folder) as connection:
            first = read_block(connection, block).impressions[0]
            return self._record(connection, action, [impression_subject(connection, first.id)], value)

    def _record(
        self,
        connection: Connection,
        action: Action,
        subjects: Sequence[Subject],
        value: str = "",
        spelling: str = "",
    ) -> Decision:
        now = datetime.now(UTC).isoformat(timespec="microseconds")
        decision = Decision(
            uuid4().hex, now, self.author, action, tuple(subjects), str(value).strip(), spelling
        )
        with recording(connection, self.folder, [decision]) as record:
            return record(decision)


def _pair(connection: Connection, a: int, b: int, *, apart: bool) -> list[Subject]:
    """A block keeps its number when its first impression is withdrawn, and another then stands for it."""
    a, b = (
        one if read_impression(connection, one) else read_block(connection, one).impressions[0].id
        for one in (a, b)
    )
    if a == b:
        raise UsageError(f"Name two impressions, not {a} twice.")
    return [impression_subject(connection, a), impression_subject(connection, b, apart=apart)]
