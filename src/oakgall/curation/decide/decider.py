"""The decisions that a person can make about impressions, blocks and pages."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from oakgall.collection import Collection
from oakgall.collection.blocks import read_block
from oakgall.collection.decisions import (
    ON_A_MARK,
    Action,
    Decision,
    Subject,
    find_decision,
    latest_standing_by,
    standing_on,
)
from oakgall.collection.descriptions import in_force, left_with_the_rest, read_descriptions
from oakgall.collection.grouping import resolve_block
from oakgall.collection.impressions import read_impression
from oakgall.collection.subjects import find_impression_at, impression_subject, page_subject
from oakgall.collection.volumes import find_page
from oakgall.curation.decide.recording import author_or_user, check_printer, record
from oakgall.errors import UsageError, as_number
from oakgall.geometry import Box
from oakgall.paths import DEFAULT_COLLECTION, Location
from oakgall.sources.books import MM_PER_INCH
from oakgall.vision.detection import Kind

if TYPE_CHECKING:
    from oakgall.vision.damage.marks import Mark


def decide(*, collection: Location = DEFAULT_COLLECTION, author: str | None = None) -> "Decider":
    """Return the means to record decisions, by `author`, else OAKGALL_AUTHOR, else the user's login."""
    return Decider(Path(collection), author_or_user(author))


@dataclass(frozen=True, slots=True)
class Decider:
    """Each method records one decision and returns it. A block is given by its number or an impression's."""

    folder: Path
    author: str

    def join(self, a: int, b: int) -> Decision:
        """Two impressions, and so their blocks, are one block, whatever was said before."""
        with Collection(self.folder).open() as collection:
            pair = _pair(collection, a, b, apart=False)
            return record(collection, self.author, Action.JOIN, [*pair, *_ruled_apart(collection, pair)])

    def not_same(self, a: int, b: int) -> Decision:
        """Two impressions are not from one block."""
        with Collection(self.folder).open() as collection:
            return record(collection, self.author, Action.NOT_SAME, _pair(collection, a, b, apart=True))

    def split(self, *impressions: int) -> Decision:
        """These impressions are a block of their own, apart from the rest, which keeps its name and note."""
        with Collection(self.folder).open() as collection:
            taken = [impression_subject(collection, number) for number in dict.fromkeys(impressions)]
            block = read_block(collection, impressions[0]).impressions if impressions else ()
            members, chosen = {impression.id for impression in block}, set(impressions)
            if not chosen < members:
                raise UsageError("Name some impressions of one block, and leave at least one in it.")
            bearer, left = left_with_the_rest(collection, block[0].block, chosen, members - chosen)
            staying = dict.fromkeys([bearer, *sorted(members - chosen)])
            rest = [impression_subject(collection, member, apart=True) for member in staying]
            return record(collection, self.author, Action.SPLIT, taken + rest, concerns=left)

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
            return record(
                collection, self.author, Action.ADD_BOX, [page_subject(collection, number)], str(box)
            )

    def move_box(self, impression: int, box: Box) -> Decision:
        """An impression is here instead. It keeps its number, and is matched again."""
        with Collection(self.folder).open() as collection:
            return record(
                collection,
                self.author,
                Action.MOVE_BOX,
                [impression_subject(collection, impression)],
                str(box),
            )

    def delete_box(self, impression: int) -> Decision:
        """This is no ornament. Its number is withdrawn."""
        with Collection(self.folder).open() as collection:
            return record(
                collection, self.author, Action.DELETE_BOX, [impression_subject(collection, impression)]
            )

    def label(self, book: str, page: str, label: str) -> Decision:
        """The page has this signature or number."""
        with Collection(self.folder).open() as collection:
            subject = page_subject(collection, find_page(collection, book, page))
            return record(collection, self.author, Action.LABEL, [subject], label)

    def scale(
        self, book: str, *, dpi: float | None = None, height: float | None = None, page: str = "#1"
    ) -> Decision:
        """A book was scanned at `dpi` pixels an inch, or so that the image of `page` is `height` mm tall."""
        if (dpi is None) == (height is None):
            raise UsageError("Give a scale either in pixels an inch or as a page's height in millimetres.")
        with Collection(self.folder).open() as collection:
            subject = page_subject(collection, find_page(collection, book, page), of_book=True)
            if height:
                dpi = subject.place.height * MM_PER_INCH / height
            return record(collection, self.author, Action.SCALE, [subject], f"{dpi or 0:g}")

    def two_editions(self, a: str, b: str) -> Decision:
        """Two books are of two editions, though they have a page from one setting of type."""
        with Collection(self.folder).open() as collection:
            pair = [
                page_subject(collection, find_page(collection, book, "#1"), of_book=True) for book in (a, b)
            ]
            if pair[0].book == pair[1].book:
                raise UsageError(f"Name two books, not {a} twice.")
            return record(collection, self.author, Action.TWO_EDITIONS, pair)

    def mark(self, box: Box, *, lost: Sequence[int], whole: Sequence[int], replaces: int = 0) -> Decision:
        """Wood is lost in some impressions of a block that prints in others.

        The box is on the page of the first that has lost it. `replaces` is a decision that this corrects.
        """
        with Collection(self.folder).open() as collection:
            if not (lost and whole) or set(lost) & set(whole):
                raise UsageError("Name impressions that show the loss, and others in which the wood prints.")
            subjects = [
                impression_subject(collection, number, apart=number in whole)
                for number in dict.fromkeys([*lost, *whole])
            ]
            if len({resolve_block(collection, number) for number in (*lost, *whole)}) > 1:
                raise UsageError("A mark is on one block. Name impressions of one, or join the blocks first.")
            concerns = _mark_keys(collection, replaces)
            return record(collection, self.author, Action.MARK, subjects, str(box), concerns=concerns)

    def no_mark(self, impression: int, box: Box, *, replaces: int = 0) -> Decision:
        """What is seen in this box of an impression's page is no damage to its block."""
        with Collection(self.folder).open() as collection:
            subject, concerns = impression_subject(collection, impression), _mark_keys(collection, replaces)
            return record(collection, self.author, Action.NO_MARK, [subject], str(box), concerns=concerns)

    def confirm_mark(self, block: int, number: int) -> Decision:
        """The mark that `wear` gives this number is lasting damage, in the impressions where it was read."""
        mark, shown_in, box = self._find_mark(block, number)
        lost = [shown_in, *sorted(mark.damaged)]
        return self.mark(box, lost=lost, whole=sorted(mark.whole), replaces=mark.decision)

    def reject_mark(self, block: int, number: int) -> Decision:
        """The mark that `wear` gives this number is no damage."""
        mark, shown_in, box = self._find_mark(block, number)
        return self.no_mark(shown_in, box, replaces=mark.decision)

    def printer(self, spelling: str, name: str) -> Decision:
        """Wherever the catalogue has this spelling, the printer called `name` is meant."""
        with Collection(self.folder).open() as collection:
            check_printer(collection, spelling)
            return record(collection, self.author, Action.PRINTER, [], name, spelling=spelling)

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
            record(collection, self.author, Action.UNDO, [], chosen.key)
            return replace(chosen, undone=True)

    def _find_mark(self, block: int, number: int) -> tuple["Mark", int, Box]:
        """Return a mark, an impression that shows it, and where it is on that page."""
        from oakgall.ornaments.wear.examine import wear  # other decisions need no image library

        found = wear(block, collection=self.folder)
        for mark in found.every_mark:
            if mark.number == number:
                return mark, min(mark.damaged), found.on_page(min(mark.damaged), mark.box)
        raise UsageError(
            f"Block {found.block.number} has no mark {number}. Its wear lists those that it has."
        )

    def _on_block(self, action: Action, block: int, value: str) -> Decision:
        with Collection(self.folder).open() as collection:
            first = read_block(collection, block).impressions[0]
            replaced = [said.key for said in in_force(read_descriptions(collection, [action], [first.block]))]
            subject = impression_subject(collection, first.id)
            return record(collection, self.author, action, [subject], value, concerns=replaced)


def _mark_keys(collection: Collection, number: int) -> list[str]:
    if not number:
        return []
    if (decision := find_decision(collection, as_number(number))) and decision.action in ON_A_MARK:
        return [decision.key]
    raise UsageError(f"Decision {number} is not about a mark.")


def _pair(collection: Collection, a: int, b: int, *, apart: bool) -> list[Subject]:
    """A block keeps its number when its first impression is withdrawn, and another then stands for it."""
    a, b = (
        number if read_impression(collection, number) else read_block(collection, number).impressions[0].id
        for number in (a, b)
    )
    if a == b:
        raise UsageError(f"Name two impressions, not {a} twice.")
    return [impression_subject(collection, a), impression_subject(collection, b, apart=apart)]


def _ruled_apart(collection: Collection, pair: Sequence[Subject]) -> list[Subject]:
    """Return the other impressions of two blocks that earlier decisions keep from one another."""
    blocks = {resolve_block(collection, subject.impression or 0) or 0 for subject in pair}
    members: dict[int | None, Subject] = {}
    for decision in standing_on(collection, blocks=blocks, actions=(Action.NOT_SAME, Action.SPLIT)):
        within = [
            subject
            for subject in decision.subjects
            if resolve_block(collection, subject.impression or 0) in blocks
        ]
        if len({subject.apart for subject in within}) == 2:
            members |= {subject.impression: replace(subject, apart=False) for subject in within}
    return [
        subject for number, subject in members.items() if all(number != named.impression for named in pair)
    ]
