"""Blocks: their impressions, their kinds, what people have said of them, and which are evidence."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from oakgall.collection import Collection
from oakgall.collection.decisions import Action, said_of_blocks
from oakgall.collection.grouping import resolve_block
from oakgall.collection.impressions import Impression, each_impression, impressions_of_blocks
from oakgall.errors import UsageError
from oakgall.vision.detection import Kind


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


def read_blocks(collection: Collection, numbers: Iterable[int] | None = None) -> list[Block]:
    """Return all of the blocks, or those with these present numbers, in order."""
    if numbers is None:
        return _blocks(each_impression(collection), said_of_blocks(collection))
    wanted = list(numbers)
    return _blocks(impressions_of_blocks(collection, wanted), said_of_blocks(collection, blocks=wanted))


def read_block(collection: Collection, cited: int) -> Block:
    """Return a block by any number that it has had, or by that of any of its impressions."""
    if (number := resolve_block(collection, cited)) is None:
        raise UsageError(f"The collection has no block {cited}. Take its number from the list of blocks.")
    if not (blocks := read_blocks(collection, [number])):
        raise UsageError(f"Block {cited} has been withdrawn.")
    return blocks[0]


def _blocks(impressions: Iterable[Impression], said: Mapping[int, Mapping[Action, str]]) -> list[Block]:
    members = defaultdict(list)
    for impression in impressions:
        members[impression.block].append(impression)
    blocks = []
    for number, own in sorted(members.items()):
        given = said.get(number, {})
        kinds = [one.kind for one in own]
        kind = max(dict.fromkeys(kinds), key=kinds.count)
        name, letter, note = (given.get(action, "") for action in (Action.NAME, Action.LETTER, Action.NOTE))
        blocks.append(Block(number, kind, tuple(own), name, letter, note, Action.EXCLUDE in given))
    return blocks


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


def blocks_that_link_nobody(collection: Collection) -> set[int]:
    """Return the fleurons, and the blocks that a person has excluded."""
    rows = collection.execute(
        """SELECT block FROM impressions WHERE page IS NOT NULL
        AND block IN (SELECT block FROM impressions WHERE kind = ?1)
        GROUP BY block HAVING 2 * sum(kind = ?1) > count(*)""",
        (Kind.FLEURON,),
    )
    said = said_of_blocks(collection, [Action.KIND, Action.EXCLUDE])
    corrected = {block for block, given in said.items() if Action.KIND in given}
    named = {
        block
        for block, given in said.items()
        if Action.EXCLUDE in given or given[Action.KIND] == Kind.FLEURON
    }
    return {block for (block,) in rows} - corrected | named
