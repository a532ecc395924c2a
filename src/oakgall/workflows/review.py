"""List the pairs that a person could settle, and say which are settled."""

from collections import defaultdict
from itertools import product
from pathlib import Path

from oakgall.collection.blocks import resolve_block
from oakgall.collection.books import read_books
from oakgall.collection.catalogue import read_block, read_blocks
from oakgall.collection.database import connect, snapshot
from oakgall.collection.decisions import standing, standing_on
from oakgall.collection.verdicts import verdicts_across_blocks, verdicts_on
from oakgall.ornaments.rulings import rulings_of
from oakgall.ornaments.sharing import edition_of
from oakgall.records.decisions import ON_GROUPING, OpenPair
from oakgall.records.ornaments import Kind, Verdict
from oakgall.workflows.paths import DEFAULT_COLLECTION, Location


def review(*, collection: Location = DEFAULT_COLLECTION) -> list[OpenPair]:
    """Return the likeliest undecided pair for every two blocks that may be one, the most useful first.

    First come those that would link two editions for the first time, then other links between editions,
    then repeats within one. Fleurons and excluded blocks, which are no evidence, come last.
    """
    with connect(Path(collection)) as connection, snapshot(connection):
        blocks, pairs = read_blocks(connection), verdicts_across_blocks(connection)
        edition = {book.name: edition_of(book) for book in read_books(connection)}
        rulings = [ruling for one in standing(connection, ON_GROUPING) for ruling in rulings_of(one)]
    impression = {one.id: one for block in blocks for one in block.impressions}
    editions = {block.number: {edition[book] for book in block.books} for block in blocks}
    evidence = {block.number for block in blocks if block.kind is not Kind.FLEURON and not block.excluded}
    blocks_in = defaultdict(set)
    for number in evidence:
        for one in editions[number]:
            blocks_in[one].add(number)
    settled = {
        frozenset(impression[end].block for end in (one.a, one.b) if end in impression) for one in rulings
    }
    ranked = []
    for pair in pairs:
        a, b = impression[pair.a], impression[pair.b]
        if (both := frozenset((a.block, b.block))) not in settled:
            settled.add(both)
            across = [(x, y) for x, y in product(editions[a.block], editions[b.block]) if x != y]
            first_link = both <= evidence and any(blocks_in[x].isdisjoint(blocks_in[y]) for x, y in across)
            ranked.append(
                ((both <= evidence, first_link, bool(across)), OpenPair(a, b, pair.judgement, first_link))
            )
    return [pair for _, pair in sorted(ranked, key=lambda one: one[0], reverse=True)]


def standings(impression: int, *, collection: Location = DEFAULT_COLLECTION) -> dict[int, str]:
    """Say how blocks stand to this impression: its own, those left open, and those ruled apart."""
    with connect(Path(collection)) as connection, snapshot(connection):
        block = read_block(connection, impression)
        members = {one.id for one in block.impressions}
        left_open = {
            other: "The collection keeps them as two blocks until someone decides."
            for pair in verdicts_on(connection, impression)
            if pair.judgement.verdict in (Verdict.SAME, Verdict.CANNOT_TELL)
            if (other := resolve_block(connection, pair.b if pair.a == impression else pair.a))
        }
        apart = {
            other: f"{decision.author} has decided that these are two blocks (decision {decision.number})."
            for decision in standing_on(connection, impressions=members)
            for ruling in rulings_of(decision)
            for ours, theirs in ((ruling.a, ruling.b), (ruling.b, ruling.a))
            if not ruling.same and ours in members and (other := resolve_block(connection, theirs))
        }
    return left_open | apart | {block.number: f"The collection has both in block {block.number}."}
