"""Blocks: their impressions, their kinds, what people have said of them, and which are evidence."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from statistics import median_low

from oakgall.collection import Collection
from oakgall.collection.decisions import Action
from oakgall.collection.descriptions import said_of_blocks
from oakgall.collection.grouping import resolve_block
from oakgall.collection.impressions import (
    DETECTED_KIND,
    Impression,
    each_impression,
    impressions_of_blocks,
    measured,
)
from oakgall.errors import UsageError, as_number
from oakgall.vision.detection import Kind

CAST_KINDS = (Kind.FLEURON,)  # were cast by the hundred and sold to many shops


class NoEvidence(Enum):
    """Why a block links no books, names no printer and orders no editions."""

    EXCLUDED = auto()
    CAST = auto()

    @classmethod
    def of(cls, kind: Kind, excluded: bool) -> "NoEvidence | None":
        return cls.EXCLUDED if excluded else cls.CAST if kind in CAST_KINDS else None


@dataclass(frozen=True, slots=True)
class Block:
    """The piece of wood or metal, or a cast of it: the impressions that came from it."""

    number: int
    kind: Kind
    impressions: tuple[Impression, ...] = field(repr=False)
    name: str = ""  # this and the rest are as a person has decided
    letter: str = ""
    note: str = field(default="", repr=False)
    excluded: bool = False  # as evidence

    @property
    def books(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(impression.page.book for impression in self.impressions))

    @property
    def millimetres(self) -> tuple[float, float] | None:
        """The median width and height of those of its impressions whose scale is known."""
        if not (sizes := [size for impression in self.impressions if (size := impression.millimetres)]):
            return None
        return median_low(width for width, _ in sizes), median_low(height for _, height in sizes)

    def measured(self, scales: Mapping[str, float]) -> "Block":
        return replace(self, impressions=tuple(measured(self.impressions, scales))) if scales else self

    @property
    def is_evidence(self) -> bool:
        return NoEvidence.of(self.kind, self.excluded) is None


def block_kind(detected: str, said: Mapping[Action, str]) -> Kind:
    """A kind that a person gave outranks the one that `DETECTED_KIND` gives."""
    return Kind(said.get(Action.KIND) or detected)


def read_blocks(collection: Collection, numbers: Iterable[int] | None = None) -> list[Block]:
    """Return all of the blocks, or those with these present numbers, in order."""
    wanted = None if numbers is None else list(numbers)
    members = defaultdict(list)
    for impression in (
        each_impression(collection) if wanted is None else impressions_of_blocks(collection, wanted)
    ):
        members[impression.block].append(impression)
    said, blocks = said_of_blocks(collection, blocks=wanted), []
    for number, own in sorted(members.items()):
        given = said.get(number, {})
        name, letter, note = (given.get(action, "") for action in (Action.NAME, Action.LETTER, Action.NOTE))
        blocks.append(Block(number, own[0].kind, tuple(own), name, letter, note, Action.EXCLUDE in given))
    return blocks


def read_block(collection: Collection, cited: int) -> Block:
    """Return a block by any number that it has had, or by that of any of its impressions."""
    if (number := resolve_block(collection, as_number(cited))) is None:
        raise UsageError(f"The collection has no block {cited}. Take its number from the list of blocks.")
    if not (blocks := read_blocks(collection, [number])):
        raise UsageError(f"Block {cited} has been withdrawn.")
    return blocks[0]


def _detected_kinds(collection: Collection, blocks: Iterable[int]) -> dict[int, str]:
    select = f"""SELECT block, {DETECTED_KIND} FROM impressions
        WHERE block IN (SELECT value FROM json_each(?)) AND +page IS NOT NULL GROUP BY block"""
    return dict(collection.execute(select, (json.dumps(list(blocks)),)).fetchall())


def blocks_in(collection: Collection, books: Iterable[str]) -> set[int]:
    select = """SELECT block FROM books JOIN pages ON book = books.id JOIN impressions ON page = pages.id
        WHERE name IN (SELECT value FROM json_each(?))"""
    return {block for (block,) in collection.execute(select, (json.dumps(list(books)),))}


def blocks_in_several_books(collection: Collection) -> list[int]:
    select = """SELECT block FROM impressions JOIN pages ON pages.id = page
        GROUP BY block HAVING min(book) != max(book)"""
    return [block for (block,) in collection.execute(select)]


def blocks_by_book(collection: Collection) -> dict[str, set[int]]:
    rows = collection.execute(
        """SELECT name, (SELECT json_group_array(block) FROM pages JOIN impressions ON page = pages.id
        WHERE book = books.id) FROM books"""
    )
    return {name: set(json.loads(blocks)) for name, blocks in rows}


def blocks_that_are_no_evidence(collection: Collection) -> dict[int, NoEvidence]:
    """Return the cause for each, without reading the blocks that cannot be among them."""
    said = said_of_blocks(collection, [Action.KIND, Action.EXCLUDE])
    select = "SELECT DISTINCT block FROM impressions WHERE kind IN (SELECT value FROM json_each(?))"
    suspects = {block for (block,) in collection.execute(select, (json.dumps(CAST_KINDS),))} | said.keys()
    return {
        block: cause
        for block, detected in _detected_kinds(collection, suspects).items()
        if (
            cause := NoEvidence.of(
                block_kind(detected, given := said.get(block, {})), Action.EXCLUDE in given
            )
        )
    }
