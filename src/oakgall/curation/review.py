"""List the pairs that a person could settle, and say which are settled."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from oakgall.collection import Collection
from oakgall.collection.blocks import NoEvidence, blocks_by_book, blocks_that_are_no_evidence, read_block
from oakgall.collection.books import read_books
from oakgall.collection.decisions import Action, Decision, standing, standing_on
from oakgall.collection.grouping import present_blocks, resolve_block, ruling_of
from oakgall.collection.impressions import Impression, impressions_numbered
from oakgall.collection.verdicts import open_verdicts, read_verdict, verdicts_on
from oakgall.paths import DEFAULT_COLLECTION, Location
from oakgall.reports.tables import Table
from oakgall.reports.wording import yes_or_no
from oakgall.sources.books import edition_of
from oakgall.vision.matching.verdict import Judgement, Verdict

SEPARATING = (Action.NOT_SAME, Action.SPLIT)


@dataclass(frozen=True, slots=True)
class OpenPair:
    """Two impressions in different blocks, which may be one, and on which nobody has ruled."""

    a: Impression
    b: Impression
    judgement: Judgement
    links_editions: bool  # as one block, it would be the first that two editions share


@dataclass(frozen=True, slots=True)
class Queue:
    total: int
    pairs: list[OpenPair]


def review(*, collection: Location = DEFAULT_COLLECTION, fleurons: bool = False) -> list[OpenPair]:
    """Return the likeliest undecided pair for every two blocks that may be one, the most useful first.

    First come those that would link two editions for the first time, then other links between editions,
    then repeats within one. Excluded blocks, which are no evidence, come last. So do pairs of fleurons,
    which are left out unless `fleurons` asks for them.
    """
    return review_queue(Path(collection), fleurons=fleurons).pairs


def review_queue(folder: Path, limit: int | None = None, *, fleurons: bool = False) -> Queue:
    """Return the first of the undecided pairs, and how many there are."""
    with Collection(folder).reading() as collection:
        ranked = sorted(_rank(collection, fleurons), key=lambda ranking: ranking[0], reverse=True)
        found = impressions_numbered(collection, (end for _, *ends in ranked[:limit] for end in ends))
        pairs = [
            OpenPair(found[a], found[b], read_verdict(collection, a, b).judgement, first_link)
            for (_, first_link, _), a, b in ranked[:limit]
            if a in found and b in found
        ]
    return Queue(len(ranked), pairs)


def _rank(collection: Collection, fleurons: bool) -> Iterator[tuple[tuple[bool, bool, bool], int, int]]:
    """Yield each pair after its uses: as evidence, as two editions' first link, and as any link."""
    verdicts, idle = open_verdicts(collection), blocks_that_are_no_evidence(collection)
    if not fleurons:
        cast = {block for block, cause in idle.items() if cause is NoEvidence.CAST}
        verdicts = [row for row in verdicts if not cast.issuperset(row[2:])]
    in_doubt = {block for _, _, *blocks in verdicts for block in blocks}
    held = blocks_by_book(collection)
    evidence_in: dict[Hashable, set[int]] = defaultdict(set)
    editions: dict[int, set[Hashable]] = defaultdict(set)
    for book in read_books(collection):
        edition = edition_of(book)
        evidence_in[edition] |= {block for block in held[book.name] if block not in idle}
        for block in held[book.name] & in_doubt:
            editions[block].add(edition)
    settled = _ruled_apart(collection, standing(collection, SEPARATING))
    linked = {edition: {edition} for edition in evidence_in}

    def meets_a_stranger(edition: Hashable, others: set[Hashable]) -> bool:
        """Common blocks ask this of the same editions again and again, so links are remembered."""
        for other in others - linked[edition]:
            if evidence_in[edition].isdisjoint(evidence_in[other]):
                return True
            linked[edition].add(other)
        return False

    for a, b, first, second in verdicts:
        if (both := frozenset((first, second))) not in settled:
            settled.add(both)
            counts = idle.keys().isdisjoint(both)
            small, large = sorted((editions[first], editions[second]), key=len)
            first_link = counts and any(meets_a_stranger(edition, large) for edition in small)
            yield (counts, first_link, len(large) > 1 or small != large), a, b


def standings(impression: int, *, collection: Location = DEFAULT_COLLECTION) -> dict[int, str]:
    """Say how blocks stand to this impression: its own, those left open, and those ruled apart."""
    with Collection(collection).reading() as opened:
        own = read_block(opened, impression).number
        said = {}
        for pair in verdicts_on(opened, impression):
            other = resolve_block(opened, pair.b if pair.a == impression else pair.a)
            if other and pair.judgement.verdict in (Verdict.SAME, Verdict.CANNOT_TELL):
                said[other] = "The collection keeps them as two blocks until someone decides."
        for decision in standing_on(opened, blocks=[own], actions=SEPARATING):
            others = {block for both in _ruled_apart(opened, [decision]) if own in both for block in both}
            decided = f"{decision.author} has decided that these are two blocks (decision {decision.number})."
            said |= dict.fromkeys(others, decided)
    return said | {own: f"The collection has both in block {own}."}


def _ruled_apart(collection: Collection, decisions: list[Decision]) -> set[frozenset[int]]:
    """Return the pairs of blocks that these decisions separate."""
    block_of, _ = present_blocks(collection, decisions)
    pairs: set[frozenset[int]] = set()
    for decision in decisions:
        ruling = ruling_of(decision, block_of)
        together, apart = ({block_of[member] for member in side} for side in (ruling.together, ruling.apart))
        pairs.update(map(frozenset, product(together, apart)))
    return pairs


def review_table(pairs: Iterable[OpenPair]) -> Table:
    def row(pair: OpenPair) -> tuple[object, ...]:
        a, b, judgement = pair.a, pair.b, pair.judgement
        found = (judgement.score, judgement.verdict, judgement.reason)
        return a.id, b.id, a.page.book, b.page.book, yes_or_no(pair.links_editions), *found

    return Table(("a", "b", "book_a", "book_b", "first_link", "score", "verdict", "reason"), map(row, pairs))
