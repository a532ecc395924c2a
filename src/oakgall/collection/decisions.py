"""The log of what people have decided, and each decision as a sentence."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from sqlite3 import Row

from oakgall.collection import Collection
from oakgall.geometry import UNMOVED, Affine, Box

_CLEARED = "the block of {these} has no {action}."
_MAX_NAMED = 6  # impressions; a block that is split may have hundreds

_SELECT = """SELECT *, action != 'undo'
    AND NOT EXISTS (SELECT 1 FROM standing_decisions WHERE id = log.id) AS undone FROM decisions AS log"""
_IN_ORDER = "ORDER BY made_at, id"


class Action(StrEnum):
    """What a decision does."""

    JOIN = "join"
    NOT_SAME = "not the same"
    SPLIT = "split"
    NAME = "name"
    LETTER = "letter"
    NOTE = "note"
    KIND = "kind"
    EXCLUDE = "exclude"
    ADD_BOX = "add box"
    MOVE_BOX = "move box"
    DELETE_BOX = "delete box"
    LABEL = "label"
    SCALE = "scale"
    PRINTER = "printer"
    DESCRIBE = "describe"
    DIVIDE = "divide"
    NAME_BOOK = "name book"
    TWO_EDITIONS = "two editions"
    MARK = "mark"
    NO_MARK = "no mark"
    REGION = "region"
    DELETE_REGION = "delete region"
    NAME_LEAF = "name leaf"
    UNDO = "undo"


ON_GROUPING = (Action.JOIN, Action.NOT_SAME, Action.SPLIT)
ON_A_BLOCK = (Action.NAME, Action.LETTER, Action.NOTE, Action.KIND, Action.EXCLUDE)
ON_A_BOX = (Action.ADD_BOX, Action.MOVE_BOX, Action.DELETE_BOX)
ON_A_MARK = (Action.MARK, Action.NO_MARK)

ON_A_BOOK = (Action.DESCRIBE, Action.DIVIDE, Action.NAME_BOOK, Action.SCALE, Action.TWO_EDITIONS)
ON_A_REGION = (Action.REGION, Action.DELETE_REGION)
ON_A_LEAF = (*ON_A_REGION, Action.NAME_LEAF)


@dataclass(frozen=True, slots=True)
class Place:
    """A page, a leaf or a box on one, as it was when the decision was made, in terms that hold anywhere."""

    book: str
    label: str
    digest: str
    frame: int
    width: int
    height: int
    box: Box | None = None

    moved: Affine = field(default=UNMOVED, repr=False)  # from then to the scan that has `digest`
    fingerprint: str = field(default="", repr=False, compare=False)  # in Base64, and only in an export

    def carry(self, box: Box, width: int, height: int) -> Box:
        """Return where a box that was drawn then lies on the present scan, which has this size."""
        return self.moved.carry(box, (self.width, self.height), (width, height))


@dataclass(frozen=True, slots=True)
class Subject:
    """What a decision is about."""

    place: Place
    page: int | None = None  # this and the other numbers are the collection's own
    impression: int | None = None
    apart: bool = False  # on the other side of a split or of `not the same`, or without a mark's loss

    book: int | None = None
    leaf: int | None = None

    def __str__(self) -> str:
        return str(self.impression or f"{self.place.book} {self.place.label}".strip())


@dataclass(frozen=True, slots=True)
class Decision:
    """One thing that a person has said, with who said it and when."""

    key: str  # the same in every collection that it is taken into
    made_at: str  # ISO 8601, UTC
    author: str
    action: Action
    subjects: tuple[Subject, ...] = ()
    value: str = ""  # the name, letter, box or the like that was given; for `undo`, the other's key
    spelling: str = ""  # for `printer`, the one that is read as `value`; for a region, its name
    number: int = 0  # in this collection
    undone: bool = False

    # The keys of earlier decisions: those that a name, a mark or the like replaces, those that a split leaves
    # with the rest of the block, or the one that first drew a region.
    concerns: tuple[str, ...] = field(default=(), repr=False)
    state: str = field(default="", compare=False)  # in a listing: `stands`, or why it does not apply

    @property
    def named(self) -> tuple[Subject, ...]:
        """A join has further subjects: those of its two blocks that had been ruled apart."""
        return self.subjects[:2] if self.action is Action.JOIN else self.subjects

    @property
    def about(self) -> str:
        places = [subject.place for subject in self.subjects]
        if self.action is Action.DIVIDE:
            return f"{places[0].book} from {places[0].label} to {places[1].label}"
        if self.action in ON_A_BOOK:
            return " and ".join(place.book for place in places)
        if self.action in ON_A_REGION:
            return f"{self.spelling} on {places[0].label}"
        sides = (
            [str(subject) for subject in self.named if subject.apart == apart] for apart in (False, True)
        )
        return self.spelling or " from ".join(" and ".join(side) for side in sides if side)

    def __str__(self) -> str:
        said = " ".join(filter(None, (self.action, self.about, self.value and f"= {self.value}")))
        return f"decision {self.number}, {said} ({self.author}, {self.made_at[:10]})"


_SENTENCES = {
    Action.JOIN: "{these} are from one block.",
    Action.NOT_SAME: "{these} and {others} are not from one block.",
    Action.SPLIT: "{these} split off from {others}.",
    Action.NAME: "the block of {these} is named “{value}”.",
    Action.LETTER: "the block of {these} is the letter {value}.",
    Action.NOTE: "the block of {these} has the note “{value}”.",
    Action.KIND: "the block of {these} is of the kind “{value}”.",
    Action.EXCLUDE: "the block of {these} is no evidence for a printer{why}.",
    Action.ADD_BOX: "there is an ornament, {these}, on {page}.",
    Action.MOVE_BOX: "{these} has a new box on {page}.",
    Action.DELETE_BOX: "{these}, on {page}, is no ornament.",
    Action.LABEL: "{page} is labelled “{value}”.",
    Action.SCALE: "{about} was scanned at {value} pixels an inch.",
    Action.PRINTER: "“{about}” stands for the printer {value}.",
    Action.DESCRIBE: "{about} has {value}.",
    Action.DIVIDE: "the pages of {about} are the book “{value}”.",
    Action.NAME_BOOK: "the book {about} is named “{value}”.",
    Action.TWO_EDITIONS: "{about} are two editions, whatever type they share.",
    Action.MARK: "wood is lost in {these} that prints in {others}.",
    Action.NO_MARK: "what is seen at {value} in {these} is no damage.",
    Action.REGION: "the region {about} lies at {value}.",
    Action.DELETE_REGION: "the region {about} is deleted.",
    Action.NAME_LEAF: "the leaf {about} is named “{value}”.",
    Action.UNDO: "an earlier decision is taken back.",
}


def in_words(decision: Decision) -> str:
    """Return what was decided, as a sentence to follow a colon."""
    cleared = decision.action in (Action.NAME, Action.LETTER, Action.NOTE) and not decision.value
    return (_CLEARED if cleared else _SENTENCES[decision.action]).format(
        these=_named(decision, apart=False),
        others=_named(decision, apart=True),
        page=next(
            (f"page {subject.place.label} of {subject.place.book}" for subject in decision.subjects), ""
        ),
        about=decision.about,
        action=decision.action,
        value=_corrections(decision.value) if decision.action is Action.DESCRIBE else decision.value,
        why=decision.value and f" ({decision.value})",
    )


def _corrections(value: str) -> str:
    fields = json.loads(value)
    changes = {**fields.pop("other", {}), **fields}
    return ", ".join(f"the {name} “{text}”" if text else f"no {name}" for name, text in changes.items())


def _named(decision: Decision, *, apart: bool) -> str:
    names = [_name(subject) for subject in decision.named if subject.apart == apart]
    if len(names) > _MAX_NAMED:
        names[_MAX_NAMED - 1 :] = [f"{len(names) - _MAX_NAMED + 1} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def _name(subject: Subject) -> str:
    """A decision about a book that has been removed has only its place to go by."""
    if subject.impression is None:
        return f"a withdrawn impression ({subject.place.book}, {subject.place.label})"
    return f"no. {subject.impression}"


def append_decision(collection: Collection, decision: Decision) -> Decision:
    """Write a decision in the log, and return it with its number: the next, unless it has one."""
    (number,) = collection.execute(
        """INSERT INTO decisions (id, key, made_at, author, action, value, spelling, concerns)
        VALUES (nullif(:number, 0), :key, :made_at, :author, :action, :value, :spelling, :concerns)
        RETURNING id""",
        asdict(replace(decision, subjects=())) | {"concerns": " ".join(decision.concerns)},
    ).fetchone()
    collection.executemany(
        """INSERT INTO subjects (decision, page, impression, apart, book, leaf, place)
        VALUES (:decision, :page, :impression, :apart, :book, :leaf, :place)""",
        [
            asdict(subject) | {"decision": number, "place": json.dumps(place_as_fields(subject.place))}
            for subject in decision.subjects
        ],
    )
    return replace(decision, number=number)


def place_as_fields(place: Place) -> dict[str, object]:
    """Return what is written of a place, which leaves out what is usual."""
    usual = {"moved": place.moved == UNMOVED, "fingerprint": not place.fingerprint}
    return {name: value for name, value in asdict(place).items() if not usual.get(name)}


def carry_subjects(
    collection: Collection, placement: Affine, *, page: int | None = None, leaf: int | None = None
) -> None:
    """Make what was said of a page or a leaf follow it to a new scan, on which it lies otherwise."""
    select = "SELECT id, place FROM subjects WHERE page = ? OR leaf = ?"
    for number, stored in collection.execute(select, (page, leaf)).fetchall():
        place = _place(stored)
        carried = place_as_fields(replace(place, moved=place.moved.then(placement)))
        collection.execute("UPDATE subjects SET place = ? WHERE id = ?", (json.dumps(carried), number))


def struck_out(collection: Collection, page: int) -> set[int]:
    """Return the impressions of a page that a person has deleted, or has drawn and taken back."""
    rows = collection.execute(
        """SELECT impression FROM subjects JOIN decisions ON decisions.id = decision WHERE page = ?1
        AND action = iif(EXISTS (SELECT 1 FROM standing_decisions WHERE id = decision), ?2, ?3)
        AND (action = ?2 OR NOT EXISTS (
            SELECT 1 FROM subjects AS other JOIN decisions AS earlier ON earlier.id = other.decision
            WHERE other.impression = subjects.impression AND earlier.id < decisions.id
            AND earlier.action IN (?3, ?4)
        ))""",
        (page, Action.DELETE_BOX, Action.ADD_BOX, Action.MOVE_BOX),
    )
    return {number for (number,) in rows}


def read_log(collection: Collection, after: int = 0) -> list[Decision]:
    """Return every decision after the one of this number, undone or not, in the order of their numbers."""
    return _read(collection, "WHERE id > ? ORDER BY id", after)


def latest_standing_by(collection: Collection, author: str) -> Decision | None:
    condition = "WHERE author = ? AND action != 'undo' AND NOT undone ORDER BY id DESC LIMIT 1"
    return next(iter(_read(collection, condition, author)), None)


def has_its_subjects(decision: Decision) -> bool:
    """Tell whether a decision that was read from a file is about as many things as its action takes."""
    count = len(decision.subjects)
    if decision.action in (*ON_GROUPING, Action.MARK):
        return count >= 2
    if decision.action in (Action.DIVIDE, Action.TWO_EDITIONS):
        return count == 2
    return count == (decision.action not in (Action.PRINTER, Action.UNDO))


def count_standing(collection: Collection) -> int:
    return collection.execute("SELECT count(*) FROM standing_decisions").fetchone()[0]


def last_number(collection: Collection) -> int | None:
    return collection.execute("SELECT max(id) FROM decisions").fetchone()[0]


def read_latest(collection: Collection, count: int, skip: int) -> list[Decision]:
    """Return a page of the log, the latest first and less the entries that only undo others."""
    return _read(collection, "WHERE action != 'undo' ORDER BY id DESC LIMIT ? OFFSET ?", count, skip)


def find_decision(collection: Collection, number_or_key: int | str) -> Decision | None:
    column = "id" if isinstance(number_or_key, int) else "key"
    return next(iter(_read(collection, f"WHERE {column} = ?", number_or_key)), None)


def standing(collection: Collection, actions: Iterable[Action]) -> list[Decision]:
    """Return the decisions of these kinds that have not been undone, the earliest first."""
    condition = "action IN (SELECT value FROM json_each(?))"
    return _read(collection, f"WHERE {condition} AND NOT undone {_IN_ORDER}", json.dumps(list(actions)))


def standing_on(
    collection: Collection,
    *,
    impressions: Iterable[int] = (),
    pages: Iterable[int] = (),
    blocks: Iterable[int] = (),
    books: Iterable[int] = (),
    leaves: Iterable[int] = (),
    actions: Iterable[Action] = Action,
) -> list[Decision]:
    """Return the decisions that have not been undone and are about any of these, the earliest first."""
    about = """SELECT decision FROM subjects WHERE impression IN (SELECT value FROM json_each(?))
        UNION SELECT decision FROM subjects WHERE page IN (SELECT value FROM json_each(?))
        UNION SELECT decision FROM subjects JOIN impressions ON impressions.id = impression
        WHERE block IN (SELECT value FROM json_each(?))
        UNION SELECT decision FROM subjects WHERE book IN (SELECT value FROM json_each(?))
        UNION SELECT decision FROM subjects WHERE leaf IN (SELECT value FROM json_each(?))"""
    wanted = f"id IN ({about}) AND +action IN (SELECT value FROM json_each(?))"
    lists = [json.dumps(list(wanted)) for wanted in (impressions, pages, blocks, books, leaves, actions)]
    return _read(collection, f"WHERE {wanted} AND NOT undone {_IN_ORDER}", *lists)


def _read(collection: Collection, condition: str, *values: object) -> list[Decision]:
    return [
        _decision(collection, row) for row in collection.execute(f"{_SELECT} {condition}", values).fetchall()
    ]


def _decision(collection: Collection, row: Row) -> Decision:
    rows = collection.execute(
        "SELECT place, page, impression, apart, book, leaf FROM subjects WHERE decision = ? ORDER BY id",
        (row["id"],),
    )
    subjects = tuple(
        Subject(_place(place), page, impression, bool(apart), book, leaf)
        for place, page, impression, apart, book, leaf in rows
    )
    said = (
        row["key"],
        row["made_at"],
        row["author"],
        Action(row["action"]),
        subjects,
        row["value"],
        row["spelling"],
    )
    return Decision(*said, row["id"], bool(row["undone"]), tuple(row["concerns"].split()))


def _place(stored: str) -> Place:
    fields = json.loads(stored)
    return Place(
        **fields | {"box": fields["box"] and Box(**fields["box"]), "moved": Affine(**fields.get("moved", {}))}
    )
