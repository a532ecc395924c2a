"""What a person has said. It outranks every verdict, and outlives every later analysis."""

from dataclasses import dataclass
from enum import StrEnum

from oakgall.geometry import Box
from oakgall.records.ornaments import Impression, Judgement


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
        sides = ([str(one) for one in self.subjects if one.apart == apart] for apart in (False, True))
        return self.spelling or " from ".join(" and ".join(side) for side in sides if side)

    def __str__(self) -> str:
        said = " ".join(filter(None, (self.action, self.about, self.value and f"= {self.value}")))
        return f"decision {self.number}, {said} ({self.author}, {self.made_at[:10]})"


@dataclass(frozen=True, slots=True)
class Contradiction:
    """A decision that does not hold, because later ones say otherwise."""

    overruled: Decision
    by: tuple[Decision, ...]

    def __str__(self) -> str:
        return f"{self.overruled} is overruled by {' with '.join(map(str, self.by))}"


@dataclass(frozen=True, slots=True)
class OpenPair:
    """Two impressions in different blocks, which may be one, and on which nobody has ruled."""

    a: Impression
    b: Impression
    judgement: Judgement
    links_editions: bool  # as one block, it would be the first that two editions share
