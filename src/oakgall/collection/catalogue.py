"""Blocks, scales and printers' names, with what people have decided about them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache
from sqlite3 import Connection

from oakgall.collection.blocks import resolve_block, said_of_blocks
from oakgall.collection.decisions import standing
from oakgall.collection.impressions import each_impression, impressions_of_blocks
from oakgall.errors import UsageError
from oakgall.records.decisions import Action
from oakgall.records.imprints import Name
from oakgall.records.ornaments import Block, Impression
from oakgall.sources.imprints import read_name


def read_blocks(connection: Connection, numbers: Iterable[int] | None = None) -> list[Block]:
    """Return all of the blocks, or those with these present numbers, in order."""
    if numbers is None:
        return _blocks(each_impression(connection), said_of_blocks(connection))
    wanted = list(numbers)
    return _blocks(impressions_of_blocks(connection, wanted), said_of_blocks(connection, blocks=wanted))


def read_block(connection: Connection, cited: int) -> Block:
    """Return a block by any number that it has had, or by that of any of its impressions."""
    if (number := resolve_block(connection, cited)) is None:
        raise UsageError(f"The collection has no block {cited}. Take its number from the list of blocks.")
    if not (blocks := read_blocks(connection, [number])):
        raise UsageError(f"Block {cited} has been withdrawn.")
    return blocks[0]


def read_scales(connection: Connection) -> dict[str, float]:
    """Return the pixels per inch of each book that has been given a scale, allowing for a new scan."""
    select = "SELECT name, height FROM books JOIN pages ON pages.book = books.id WHERE pages.id = ?"
    return {
        name: float(decision.value) * height / decision.subjects[0].place.height
        for decision in standing(connection, [Action.SCALE])
        for name, height in connection.execute(select, (decision.subjects[0].page,))
    }


def printer_namer(connection: Connection) -> Callable[[str], Name]:
    """Return the function that reads a catalogue's printer, with merged spellings given as one."""
    merged: dict[str, str] = {}
    for decision in standing(connection, [Action.PRINTER]):
        name = read_name(decision.value).text
        # Whatever either spelling stood for until now takes the name too, so no chain or ring can form.
        earlier = {read_name(one).text.casefold() for one in (decision.spelling, name)}
        joined = {merged.get(one, one).casefold() for one in earlier}
        merged = {key: name if text.casefold() in joined else text for key, text in merged.items()}
        merged |= dict.fromkeys(earlier, name)

    @cache
    def name_of(printer: str) -> Name:
        name = read_name(printer)
        return replace(name, text=merged.get(name.text.casefold(), name.text))

    return name_of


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
