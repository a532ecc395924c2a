"""Carry decisions to another collection of the same scans, whose numbers may differ."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from oakgall.collection import Collection
from oakgall.collection.backup import as_line, read_decision_file
from oakgall.collection.decisions import (
    ON_A_BOOK,
    ON_A_BOX,
    ON_A_LEAF,
    Action,
    Decision,
    Place,
    Subject,
    find_decision,
    has_its_subjects,
    read_log,
    standing_on,
)
from oakgall.collection.impressions import SAME_BOX_OVERLAP
from oakgall.collection.subjects import (
    find_leaf_of,
    find_page_of,
    for_a_colleague,
    impression_subject,
    impressions_at,
    page_subject,
)
from oakgall.curation.decide.recording import recording
from oakgall.errors import Failure, InputError, UsageError
from oakgall.geometry import UNMOVED, Box
from oakgall.paths import DEFAULT_COLLECTION, Location


@dataclass(frozen=True, slots=True)
class Imported:
    """What became of the decisions in a file."""

    taken: tuple[Decision, ...]
    known: int  # were here already
    failures: tuple[Failure, ...]  # are damaged, or about something that this collection lacks


@dataclass(frozen=True, slots=True)
class Placer:
    collection: Collection
    _numbers: dict[int | None, int | None] = field(default_factory=dict)  # ours for theirs, as far as met

    def ours(self, theirs: Decision) -> Decision:
        """Return a decision with this collection's pages, impressions and leaves as its subjects."""
        datetime.fromisoformat(theirs.made_at)  # raises ValueError unless it is a time
        if not has_its_subjects(theirs):
            raise InputError("it does not say what it is about")
        if theirs.action is Action.UNDO and not find_decision(self.collection, theirs.value):
            raise InputError("it undoes a decision that is not here")
        subjects = []
        for subject in theirs.subjects:
            try:
                subjects.append(ours := self._subject(theirs, subject))
                if ours.impression:
                    self._numbers[subject.impression] = ours.impression
            except InputError:
                if is_needed(subject, theirs):
                    raise
        if theirs.action in (Action.SPLIT, Action.MARK) and len({subject.apart for subject in subjects}) < 2:
            raise InputError("one side of it is not in this collection")
        return replace(theirs, subjects=tuple(subjects), number=0, undone=False)

    def learn(self, theirs: Decision, ours: Decision) -> None:
        """Remember which impression a new box has become, for where two come to lie near one another."""
        if theirs.action is Action.ADD_BOX:
            self._numbers[theirs.subjects[0].impression] = ours.subjects[0].impression

    def _subject(self, decision: Decision, theirs: Subject) -> Subject:
        place = theirs.place
        if min(place.width, place.height) < 1:
            raise InputError("its page has no size")
        if decision.action in ON_A_LEAF:
            return Subject(replace(place, fingerprint=""), leaf=find_leaf_of(self.collection, place))
        page = find_page_of(self.collection, place)
        ours = page_subject(self.collection, page, of_book=decision.action in ON_A_BOOK)
        if decision.action is Action.ADD_BOX:  # it may have been detected here, or drawn by both
            drawn = _on(ours.place, Box.parse(decision.value), place)
            ours = self._there(page, drawn, theirs) or ours
        elif decision.action not in (Action.LABEL, *ON_A_BOOK):
            box = place.box and _on(ours.place, place.box, place)
            if not (found := box and (self._there(page, box, theirs) or self._once_there(ours, box))):
                raise InputError(f"there is no impression at {place.box} on {place.book}, {place.label}")
            ours = found
        # A box or a scale that the decision gives is in the pixels of the scan on which it was made.
        box = ours.place.box and (
            _on(place, ours.place.box, ours.place) if place.moved == UNMOVED else place.box
        )
        sized = replace(ours.place, width=place.width, height=place.height, box=box, moved=place.moved)
        return replace(ours, place=sized, apart=theirs.apart)

    def _there(self, page: int, box: Box, theirs: Subject) -> Subject | None:
        if not (there := impressions_at(self.collection, page, box)):
            return None
        met = self._numbers.get(theirs.impression)
        return impression_subject(self.collection, met if met is not None and met in there else there[0])

    def _once_there(self, page: Subject, box: Box) -> Subject | None:
        """Return an impression that a decision has since moved from this place, or deleted."""
        for decision in standing_on(self.collection, pages=[page.page or 0], actions=ON_A_BOX):
            (was,) = decision.subjects
            then = was.place.box and _on(page.place, was.place.box, was.place)
            if then and then.overlap(box) >= SAME_BOX_OVERLAP:
                return replace(was, place=replace(page.place, box=then))
        return None


def is_needed(subject: Subject, decision: Decision) -> bool:
    """A mark holds for whichever of its impressions are here, if the one on which it was drawn is."""
    if decision.action is Action.MARK:
        return subject is decision.subjects[0]
    return subject in decision.named and not (decision.action is Action.SPLIT and subject.page is None)


def export_decisions(file: Location, *, collection: Location = DEFAULT_COLLECTION) -> int:
    """Write the whole log as JSON Lines, with no path in it. Return how many decisions it has."""
    with Collection(collection).reading() as opened:
        lines = [as_line(for_a_colleague(opened, decision)) for decision in read_log(opened)]
    try:
        with Path(file).open("xb") as out:
            out.writelines(lines)
    except FileExistsError:
        raise UsageError(f"{file} is already there. Give the decisions another name.") from None
    return len(lines)


def import_decisions(file: Location, *, collection: Location = DEFAULT_COLLECTION) -> Imported:
    """Take in the decisions that are new, under their authors and times. Doing it again changes nothing."""
    read = read_decision_file(Path(file))
    if read.damaged and not read.decisions:
        raise InputError(f"{file} is not a whole file of exported decisions.")
    with Collection(collection).open() as opened:
        known = sum(find_decision(opened, key) is not None for key in read.decisions)
        taken, left_out = take_in(opened, list(read.decisions.values()))
    causes = [f"Line {line} of {file} is damaged or cut short, and was left out." for line in read.damaged]
    causes += [
        f"Decision {decision.number} of {file} ({decision.action}) was left out: {why}"
        for decision, why in left_out.items()
    ]
    return Imported(tuple(taken), known, tuple(Failure(str(file), cause) for cause in causes))


def take_in(collection: Collection, log: Sequence[Decision]) -> tuple[list[Decision], dict[Decision, str]]:
    """Record the decisions that are new here. Return them, and why any other could not be placed.

    One about a book or a leaf that its author had removed is passed over, unless that is here.
    """
    new = [decision for decision in log if not find_decision(collection, decision.key)]
    taken, left_out, placer = [], {}, Placer(collection)
    passed_over = set()
    if new:
        with recording(collection, new) as record:
            for theirs in new:
                try:
                    taken.append(record(placer.ours(theirs)))
                    placer.learn(theirs, taken[-1])
                except (InputError, UsageError, ValueError) as error:
                    is_of_removed = any(not (subject.page or subject.leaf) for subject in theirs.named)
                    if is_of_removed or (theirs.action is Action.UNDO and theirs.value in passed_over):
                        passed_over.add(theirs.key)
                    else:
                        left_out[theirs] = str(error)
    return taken, left_out


def _on(scan: Place, box: Box, drawn_on: Place) -> Box:
    return drawn_on.carry(box, scan.width, scan.height)
