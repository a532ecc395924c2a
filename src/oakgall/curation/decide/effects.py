"""Write a decision in the log, and bring the collection into line with it, as one change."""

from dataclasses import replace

from oakgall.collection import Collection
from oakgall.collection.books import settle_catalogue, settle_name
from oakgall.collection.decisions import (
    ON_A_BOX,
    ON_A_LEAF,
    ON_GROUPING,
    Action,
    Decision,
    Subject,
    append_decision,
    find_decision,
    standing_on,
    struck_out,
)
from oakgall.collection.grouping import regroup
from oakgall.collection.impressions import move_withdrawn, numbered_on, place_impression, withdraw_impressions
from oakgall.collection.pages import read_page, reset_label
from oakgall.collection.regions import settle_leaf
from oakgall.collection.subjects import impressions_at
from oakgall.collection.volumes import receiver, settle_divisions, volume_of
from oakgall.errors import UsageError
from oakgall.geometry import Box


def apply(collection: Collection, decision: Decision) -> Decision:
    """Return the decision with its number. The caller holds the transaction."""
    logged = append_decision(collection, _completed(collection, decision))
    changed = find_decision(collection, decision.value) if decision.action is Action.UNDO else logged
    assert changed is not None
    action, subject = changed.action, next(iter(changed.subjects), None)
    if subject is None:
        return logged
    if action in ON_A_BOX and decision.action is not Action.ADD_BOX:
        _settle_box(collection, changed)
    if action in (*ON_GROUPING, *ON_A_BOX):
        regroup(collection, [subject.impression for subject in changed.subjects if subject.impression])
    elif action is Action.LABEL and subject.page:
        as_found = _first_about(collection, changed, (Action.LABEL,)).subjects[0].place
        reset_label(collection, subject.page, as_found.label)
    elif action is Action.DESCRIBE and subject.book:
        settle_catalogue(collection, subject.book)
    elif action is Action.NAME_BOOK and subject.book:
        settle_name(collection, subject.book)
    elif action is Action.DIVIDE and subject.page:
        settle_divisions(collection, volume_of(collection, subject.page))
    elif action in ON_A_LEAF and subject.leaf:
        settle_leaf(collection, subject.leaf)
    return logged


def _completed(collection: Collection, decision: Decision) -> Decision:
    """Return a decision with the number of the impression or the book that it makes."""
    if decision.action is Action.ADD_BOX:
        (subject,) = decision.subjects
        number = _put(collection, subject, Box.parse(decision.value))
        return replace(decision, subjects=(replace(subject, impression=number),))
    if decision.action is Action.DIVIDE:
        first, last = decision.subjects
        if (volume := volume_of(collection, first.page or 0)) != volume_of(collection, last.page or 0):
            raise UsageError("Its first and last pages are in two volumes here.")
        return replace(
            decision, subjects=(first, replace(last, book=receiver(collection, decision.value, volume)))
        )
    return decision


def changes_pictures(collection: Collection, decision: Decision) -> bool:
    target = find_decision(collection, decision.value) if decision.action is Action.UNDO else decision
    return target is not None and target.action in ON_A_BOX


def _settle_box(collection: Collection, changed: Decision) -> None:
    """Put an impression where its standing decisions leave it, whichever of them have been undone."""
    (subject,) = changed.subjects
    if subject.page is None or subject.impression is None:
        return
    if subject.impression in struck_out(collection, subject.page):
        withdraw_impressions(collection, [subject.impression])
        return
    if any(old.id == subject.impression and old.last_digest for old in numbered_on(collection, subject.page)):
        if changed.action is Action.DELETE_BOX:
            raise UsageError(
                f"Impression {subject.impression} cannot come back, since its page no longer shows it."
            )
        return
    said = standing_on(collection, impressions=[subject.impression], actions=ON_A_BOX)
    then = (said[-1] if said else _first_about(collection, changed, ON_A_BOX)).subjects[0]
    if not (box := Box.parse(said[-1].value) if said else then.place.box):
        return
    select = "SELECT width, height FROM pages WHERE id = ? AND book IS NULL"
    if removed := collection.execute(select, (subject.page,)).fetchone():
        move_withdrawn(collection, subject.impression, subject.page, then.place.carry(box, *removed))
    else:
        _put(collection, then, box)


def _first_about(collection: Collection, changed: Decision, actions: tuple[Action, ...]) -> Decision:
    """Return the first decision on the same thing, which remembers it as it was before any."""
    (subject,) = changed.subjects
    numbers = collection.execute(
        "SELECT decision FROM subjects WHERE page = ? AND impression IS ? ORDER BY decision",
        (subject.page, subject.impression),
    ).fetchall()
    earlier = (find_decision(collection, number) for (number,) in numbers)
    return next(decision for decision in earlier if decision and decision.action in actions)


def _put(collection: Collection, subject: Subject, box: Box) -> int:
    """Cut a box's picture from the scan, which may have been replaced by another of the page since."""
    from oakgall.ornaments.detection.scans import crop_box  # other decisions need no image library

    assert subject.page is not None
    page = read_page(collection, subject.page)
    box = subject.place.carry(box, page.width, page.height)
    if others := set(impressions_at(collection, subject.page, box)) - {subject.impression}:
        raise UsageError(
            f"Impression {min(others)} is there, and one ornament cannot have two. Delete or move it first."
        )
    crop = crop_box(page, box, collection.folder)
    for (kind,) in collection.execute("SELECT kind FROM impressions WHERE id = ?", (subject.impression,)):
        crop = replace(crop, kind=kind)
    return place_impression(collection, subject.impression, subject.page, crop)
