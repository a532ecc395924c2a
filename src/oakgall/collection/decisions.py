"""A decision as a sentence."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from sqlite3 import Row

from oakgall.collection import Collection
from oakgall.geometry import Box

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
    UNDO = "undo"


ON_GROUPING = (Action.JOIN, Action.NOT_SAME, Action.SPLIT)
ON_A_BLOCK = (Action.NAME, Action.LETTER, Action.NOTE, Action.KIND, Action.EXCLUDE)
ON_A_BOX = (Action.ADD_BOX, Action.MOVE_BOX, Action.DELETE_BOX)


@dataclass(frozen=True, slots=True)
class Place:
    """A page, or a box on it, as it was when the decision was made, in terms that hold in any collection."""

    book: str
    label: str
    digest: str
    frame: int
    width: int
    height: int
    box: Box | None = None


@dataclass(frozen=True, slots=True)
class Subject:
    """What a decision is about."""

    place: Place
    page: int | None = None  # in this collection; None once it has been removed
    impression: int | None = None
    apart: bool = False  # on the other side of a split, or of `not the same`

    def __str__(self) -> str:
        return str(self.impression or f"{self.place.book} {self.place.label}")


@dataclass(frozen=True, slots=True)
class Decision:
    """One thing that a person has said, with who said it and when."""

    key: str  # the same in every collection that it is taken into
    made_at: str  # ISO 8601, UTC
    author: str
    action: Action
    subjects: tuple[Subject, ...] = ()
    value: str = ""  # the name, letter, box or the like that was given; for `undo`, the other's key
    spelling: str = ""  # for `printer`, the one that is read as `value`
    number: int = 0  # in this collection
    undone: bool = False

    @property
    def about(self) -> str:
        if self.action is Action.SCALE:
            return self.subjects[0].place.book
        sides = (
            [str(subject) for subject in self.subjects if subject.apart == apart] for apart in (False, True)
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
        value=decision.value,
        why=decision.value and f" ({decision.value})",
    )


def _named(decision: Decision, *, apart: bool) -> str:
    names = [_name(subject) for subject in decision.subjects if subject.apart == apart]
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
        """INSERT INTO decisions (id, key, made_at, author, action, value, spelling)
        VALUES (nullif(:number, 0), :key, :made_at, :author, :action, :value, :spelling) RETURNING id""",
        asdict(replace(decision, subjects=())),
    ).fetchone()
    collection.executemany(
        "INSERT INTO subjects (decision, page, impression, apart, place) VALUES (?, ?, ?, ?, ?)",
        [
            (number, subject.page, subject.impression, subject.apart, json.dumps(asdict(subject.place)))
            for subject in decision.subjects
        ],
    )
    return replace(decision, number=number)


def read_log(collection: Collection, after: int = 0) -> list[Decision]:
    """Return every decision after the one of this number, undone or not, in the order of their numbers."""
    return _read(collection, "WHERE id > ? ORDER BY id", after)


def latest_standing_by(collection: Collection, author: str) -> Decision | None:
    condition = "WHERE author = ? AND action != 'undo' AND NOT undone ORDER BY id DESC LIMIT 1"
    return next(iter(_read(collection, condition, author)), None)


def has_its_subjects(decision: Decision) -> bool:
    """Tell whether a decision that was read from a file is about as many things as its action takes."""
    count = len(decision.subjects)
    if decision.action in ON_GROUPING:
        return count >= 2
    return count == (decision.action not in (Action.PRINTER, Action.UNDO))


def count_standing(collection: Collection) -> int:
    return collection.execute("SELECT count(*) FROM standing_decisions").fetchone()[0]


def last_number(collection: Collection) -> int | None:
    return collection.execute("SELECT max(id) FROM decisions").fetchone()[0]


def read_latest(collection: Collection, count: int, skip: int) -> list[Decision]:
    """Return a page of the log, the latest first and less the entries that only undo others."""
    return _read(collection, "WHERE action != 'undo' ORDER BY id DESC LIMIT ? OFFSET ?", count, skip)


def on_blocks_with_rival_values(collection: Collection) -> list[Decision]:
    """Return the standing decisions on each block of which one thing has been said in two ways."""
    rivals = """SELECT json_group_array(decision) FROM decisions
        JOIN subjects ON decision = decisions.id JOIN impressions ON impressions.id = impression
        WHERE action IN (SELECT value FROM json_each(?))
        GROUP BY block, action HAVING min(value) != max(value)"""
    rows = collection.execute(rivals, (json.dumps(ON_A_BLOCK),))
    numbers = json.dumps([number for (group,) in rows for number in json.loads(group)])
    return _read(
        collection, f"WHERE id IN (SELECT value FROM json_each(?)) AND NOT undone {_IN_ORDER}", numbers
    )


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
    actions: Iterable[Action] = Action,
) -> list[Decision]:
    """Return the decisions that have not been undone and are about any of these, the earliest first."""
    about = """SELECT decision FROM subjects WHERE impression IN (SELECT value FROM json_each(?))
        UNION SELECT decision FROM subjects WHERE page IN (SELECT value FROM json_each(?))
        UNION SELECT decision FROM subjects JOIN impressions ON impressions.id = impression
        WHERE block IN (SELECT value FROM json_each(?))"""
    wanted = f"id IN ({about}) AND +action IN (SELECT value FROM json_each(?))"
    lists = [json.dumps(list(wanted)) for wanted in (impressions, pages, blocks, actions)]
    return _read(collection, f"WHERE {wanted} AND NOT undone {_IN_ORDER}", *lists)


def _read(collection: Collection, condition: str, *values: object) -> list[Decision]:
    return [
        _decision(collection, row) for row in collection.execute(f"{_SELECT} {condition}", values).fetchall()
    ]


def _decision(collection: Collection, row: Row) -> Decision:
    rows = collection.execute("SELECT * FROM subjects WHERE decision = ? ORDER BY id", (row["id"],))
    subjects = tuple(
        Subject(_place(row["place"]), row["page"], row["impression"], bool(row["apart"])) for row in rows
    )
    said = (row["key"], row["made_at"], row["author"], Action(row["action"]))
    return Decision(*said, subjects, row["value"], row["spelling"], row["id"], bool(row["undone"]))


def _place(stored: str) -> Place:
    fields = json.loads(stored)
    return Place(**fields | {"box": fields["box"] and Box(**fields["box"])})


def said_of_blocks(
    collection: Collection, actions: Iterable[Action] = ON_A_BLOCK, blocks: list[int] | None = None
) -> dict[int, dict[Action, str]]:
    """Return the latest name, letter and so on that each block, or each of these, has been given."""
    # The plus keeps SQLite from starting at the decisions, of which there may be thousands.
    only = "action" if blocks is None else "block IN (SELECT value FROM json_each(:blocks)) AND +action"
    rows = collection.execute(
        f"""SELECT block, action, value FROM standing_decisions AS given
        JOIN subjects ON decision = given.id JOIN impressions ON impressions.id = impression
        WHERE {only} IN (SELECT value FROM json_each(:actions)) ORDER BY made_at, given.id""",
        {"actions": json.dumps(list(actions)), "blocks": json.dumps(blocks)},
    )
    said: dict[int, dict[Action, str]] = defaultdict(dict)
    for block, action, value in rows:
        said[block][Action(action)] = value
    return dict(said)


def present_blocks(collection: Collection, decisions: Iterable[Decision]) -> dict[int, int]:
    """Return the block of each impression that these decisions name, unless it has been withdrawn."""
    named = {subject.impression for decision in decisions for subject in decision.subjects}
    rows = collection.execute(
        "SELECT id, block FROM impressions WHERE id IN (SELECT value FROM json_each(?)) AND page IS NOT NULL",
        (json.dumps(list(named)),),
    )
    return dict(rows.fetchall())
