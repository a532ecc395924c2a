"""List the decisions, each with whether it applies and, if it does not, why."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from oakgall.collection import Collection
from oakgall.collection.books import corrected_fields
from oakgall.collection.decisions import (
    ON_A_BOX,
    ON_A_LEAF,
    ON_A_MARK,
    ON_A_REGION,
    ON_GROUPING,
    Action,
    Decision,
    find_decision,
    read_latest,
    read_log,
    standing,
)
from oakgall.collection.descriptions import read_descriptions, replacements
from oakgall.collection.grouping import present_blocks, ruling_of
from oakgall.curation.decide.contradictions import all_contradictions
from oakgall.paths import DEFAULT_COLLECTION, Location
from oakgall.reports.tables import Table

STANDS, WAITS = "stands", "waits"  # the second, for a book, a leaf or an ornament that is gone and may return


def decisions(*, collection: Location = DEFAULT_COLLECTION) -> list[Decision]:
    """Return every decision, by number, with its state. The undone are among them, as is each undoing."""
    with Collection(collection).reading() as opened:
        return _with_states(opened, read_log(opened))


def latest_decisions(folder: Path, count: int, skip: int) -> list[Decision]:
    with Collection(folder).reading() as collection:
        return _with_states(collection, read_latest(collection, count, skip))


def decisions_table(log: Iterable[Decision]) -> Table:
    """Return the decisions, less those that only undo others."""

    def row(said: Decision) -> tuple[object, ...]:
        state = "undone" if said.undone else said.state or "not undone"
        return said.number, said.made_at, said.author, said.action, said.about, said.value, state

    rows = [row(decision) for decision in log if decision.action is not Action.UNDO]
    return Table(("decision", "time", "author", "action", "about", "value", "state"), rows)


def _with_states(collection: Collection, log: Sequence[Decision]) -> list[Decision]:
    """Each of these causes outranks those before it."""
    states = dict(_replaced(collection)) | dict(_on_grouping(collection, log)) | dict(_on_blocks(collection))
    for found in all_contradictions(collection):
        verb = "clashes with" if found.both_hold else "overruled by"
        states[found.overruled.key] = f"{verb} {' with '.join(str(later.number) for later in found.by)}"

    def state_of(decision: Decision) -> str:
        if decision.undone:
            return "undone"
        return states.get(decision.key) or (STANDS if _has_its_subject(collection, decision) else WAITS)

    return [replace(decision, state=state_of(decision)) for decision in log]


def _on_grouping(collection: Collection, log: Sequence[Decision]) -> Iterator[tuple[str, str]]:
    said = [decision for decision in log if decision.action in ON_GROUPING]
    block_of, stand_ins = present_blocks(collection, said)
    for decision in said:
        ruling = ruling_of(decision, block_of, stand_ins)
        together, apart = ({block_of[member] for member in side} for side in (ruling.together, ruling.apart))
        if not together or not (ruling.apart or len(ruling.together) > 1):
            yield decision.key, WAITS
        else:
            yield decision.key, STANDS if len(together) == 1 and together.isdisjoint(apart) else "overruled"


def _on_blocks(collection: Collection) -> Iterator[tuple[str, str]]:
    descriptions = read_descriptions(collection)
    replaced = replacements(descriptions)
    for description in descriptions:
        if (successor := replaced.get(description.key)) and (
            later := find_decision(collection, successor.key)
        ):
            yield description.key, f"replaced by {later.number}"
        else:
            select = "SELECT 1 FROM impressions WHERE block = ? AND +page"
            yield (
                description.key,
                STANDS if collection.execute(select, (description.block,)).fetchone() else WAITS,
            )


def _replaced(collection: Collection) -> Iterator[tuple[str, str]]:
    """Yield the decisions on whose every topic a later one has spoken."""
    latest: dict[Hashable, Decision] = {}
    for decision in reversed(
        standing(
            collection, (*ON_A_BOX, *ON_A_LEAF, Action.LABEL, Action.SCALE, Action.DESCRIBE, Action.NAME_BOOK)
        )
    ):
        successors = [latest.setdefault(topic, decision) for topic in _topics(decision)]
        if successors and decision not in successors:
            yield decision.key, f"replaced by {successors[0].number}"
    for decision in standing(collection, ON_A_MARK):
        yield from ((key, f"replaced by {decision.number}") for key in decision.concerns)


def _topics(decision: Decision) -> list[Hashable]:
    action, (subject,) = decision.action, decision.subjects
    if action in ON_A_BOX:
        return [(ON_A_BOX, subject.impression)]
    if action in ON_A_REGION:
        return [decision.concerns]
    if action is Action.DESCRIBE:
        return [(subject.book, field) for field in corrected_fields(decision.value)]
    return [(action, subject.leaf or subject.book, None if subject.book else subject.page)]


def _has_its_subject(collection: Collection, decision: Decision) -> bool:
    if not decision.subjects:
        return True
    # The last of a division names the new book.
    subject = decision.subjects[-1 if decision.action is Action.DIVIDE else 0]
    if subject.leaf:
        rows, number = "kept_captures WHERE id = ? AND NOT removed", subject.leaf
    elif subject.book:
        rows, number = "pages WHERE book = ?", subject.book
    elif subject.impression and decision.action is not Action.DELETE_BOX:
        rows, number = "impressions WHERE id = ? AND page", subject.impression
    else:
        rows, number = "pages WHERE id = ? AND book", subject.page or 0
    return bool(collection.execute(f"SELECT 1 FROM {rows}", (number,)).fetchone())
