"""Write a decision in the log, and bring the collection into line with it, as one change."""

from dataclasses import replace
from pathlib import Path
from sqlite3 import Connection

from oakgall.collection.blocks import regroup
from oakgall.collection.decisions import append_decision, find_decision, standing_on
from oakgall.collection.impressions import place_impression, withdraw_impression
from oakgall.collection.subjects import read_page, reset_label
from oakgall.errors import UsageError
from oakgall.geometry import Box
from oakgall.records.decisions import ON_A_BOX, ON_GROUPING, Action, Decision, Subject


def apply(connection: Connection, folder: Path, decision: Decision) -> Decision:
    """Return the decision with its number. The caller holds the transaction."""
    if decision.action is Action.ADD_BOX and decision.subjects[0].page:
        (subject,) = decision.subjects
        number = _put(connection, folder, subject, Box.parse(decision.value))
        decision = replace(decision, subjects=(replace(subject, impression=number),))
    logged = append_decision(connection, decision)
    changed = find_decision(connection, decision.value) if decision.action is Action.UNDO else logged
    assert changed is not None
    if changed.action in ON_A_BOX and decision.action is not Action.ADD_BOX:
        _settle_box(connection, folder, changed)
    if changed.action is Action.LABEL and changed.subjects[0].page:
        as_found = _first_about(connection, changed, (Action.LABEL,)).subjects[0].place
        reset_label(connection, changed.subjects[0].page, as_found.label)
    if changed.action in (*ON_GROUPING, *ON_A_BOX):
        regroup(connection, [one.impression for one in changed.subjects if one.impression])
    return logged


def changes_pictures(connection: Connection, decision: Decision) -> bool:
    target = find_decision(connection, decision.value) if decision.action is Action.UNDO else decision
    return target is not None and target.action in ON_A_BOX


def _settle_box(connection: Connection, folder: Path, changed: Decision) -> None:
    """Put an impression where its standing decisions leave it, whichever of them have been undone."""
    (subject,) = changed.subjects
    if subject.page is None or subject.impression is None:
        return
    first = _first_about(connection, changed, ON_A_BOX)
    said = standing_on(connection, impressions=[subject.impression], actions=ON_A_BOX)
    is_deleted = any(one.action is Action.DELETE_BOX for one in said)
    if is_deleted or (first.action is Action.ADD_BOX and first.undone):
        withdraw_impression(connection, subject.impression)
    elif said:
        _put(connection, folder, said[-1].subjects[0], Box.parse(said[-1].value))
    elif found := first.subjects[0].place.box:
        _put(connection, folder, first.subjects[0], found)


def _first_about(connection: Connection, changed: Decision, actions: tuple[Action, ...]) -> Decision:
    """Return the first decision on the same thing, which remembers it as it was before any."""
    (subject,) = changed.subjects
    numbers = connection.execute(
        "SELECT decision FROM subjects WHERE page = ? AND impression IS ? ORDER BY decision",
        (subject.page, subject.impression),
    ).fetchall()
    earlier = (find_decision(connection, number) for (number,) in numbers)
    return next(one for one in earlier if one and one.action in actions)


def _put(connection: Connection, folder: Path, subject: Subject, box: Box) -> int:
    """Cut a box's picture from the scan, which may have been replaced by a larger one since."""
    if subject.page is None:
        raise UsageError(f"Page {subject.place.label} of {subject.place.book} has been removed.")
    from oakgall.workflows.decide.cutting import sight_box  # other decisions need no image library

    page = read_page(connection, subject.page)
    box = box.scaled(page.width / subject.place.width, page.height / subject.place.height)
    sighting = sight_box(page, box, folder)
    for (kind,) in connection.execute("SELECT kind FROM impressions WHERE id = ?", (subject.impression,)):
        sighting = replace(sighting, kind=kind)
    return place_impression(connection, subject.impression, subject.page, sighting)
