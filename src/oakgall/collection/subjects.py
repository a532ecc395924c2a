"""Turn this collection's numbers into a decision's subjects, and another collection's subjects into ours."""

import base64
import json
from dataclasses import replace

from oakgall.collection import Collection
from oakgall.collection.decisions import ON_A_BLOCK, Action, Decision, Place, Subject
from oakgall.collection.impressions import SAME_BOX_OVERLAP
from oakgall.collection.pages import as_json
from oakgall.errors import InputError, UsageError, as_number
from oakgall.geometry import Box
from oakgall.sources.zones import WHOLE_IMAGE


def page_subject(collection: Collection, page: int, *, of_book: bool = False) -> Subject:
    """With `of_book`, the page stands for the book that it is now in."""
    book, *place = collection.execute(
        """SELECT books.id, name, label, digest, frame, width, height FROM pages
        JOIN books ON books.id = coalesce(book, volume) WHERE pages.id = ?""",
        (page,),
    ).fetchone()
    return Subject(Place(*place), page, book=book if of_book else None)


def impression_subject(collection: Collection, number: int, *, apart: bool = False) -> Subject:
    number = as_number(number)
    row = collection.execute(
        "SELECT page, x, y, width, height FROM impressions WHERE id = ?", (number,)
    ).fetchone()
    if row is None or row["page"] is None:
        raise UsageError(f"The collection has no impression {number}, or it has been withdrawn.")
    page, *box = row
    return Subject(replace(page_subject(collection, page).place, box=Box(*box)), page, number, apart)


def find_page_of(collection: Collection, place: Place) -> int:
    """Return our page with the same image. Where several have it, the book's name and the label decide."""
    select = """SELECT pages.id, 2 * (name = :book) + (label = :label) AS fit, jpeg FROM pages
        JOIN books ON books.id = book LEFT JOIN fingerprints ON fingerprints.id = pages.id
        WHERE width IS NOT NULL AND {} ORDER BY fit DESC"""
    named = {"book": place.book, "label": place.label, "digest": place.digest, "frame": place.frame}
    rows = collection.execute(select.format("digest = :digest AND frame = :frame"), named).fetchall()
    if not rows and place.fingerprint:
        from oakgall.vision.fingerprint import Fingerprint, is_same_image

        theirs = Fingerprint(base64.b64decode(place.fingerprint))
        alike = (
            "pages.id IN (SELECT page FROM page_hashes WHERE hash IN (SELECT value FROM json_each(:hashes)))"
        )
        found = collection.execute(select.format(alike), named | {"hashes": json.dumps(theirs.hashes())})
        rows = [
            row for row in found if not theirs.is_blank and is_same_image(theirs, Fingerprint(row["jpeg"]))
        ]
    if not rows:
        raise InputError(f"page {place.label} of {place.book} is not in this collection")
    if len(rows) > 1 and rows[0]["fit"] == rows[1]["fit"]:
        raise InputError(f"the image of {place.book}, {place.label} is on several pages here")
    return rows[0]["id"]


def find_leaf_of(collection: Collection, place: Place) -> int:
    """Return our leaf with the same first image. Where several have it, the name decides."""
    select = "SELECT id, digest, fingerprint FROM kept_captures WHERE NOT removed ORDER BY name != ?, id"
    leaves = collection.execute(select, (place.label,)).fetchall()
    found = [number for number, digest, _ in leaves if digest and digest == place.digest]
    if not found and place.fingerprint:
        from oakgall.vision.fingerprint import Fingerprint, is_same_image

        theirs = Fingerprint(base64.b64decode(place.fingerprint))
        found = [
            number
            for number, _, ours in leaves
            if ours and not theirs.is_blank and is_same_image(theirs, Fingerprint(ours))
        ]
    if not found:
        raise InputError(f"the leaf {place.label} is not in this collection")
    return found[0]


def find_impression_at(collection: Collection, page: int, box: Box) -> int | None:
    return next(iter(impressions_at(collection, page, box)), None)


def impressions_at(collection: Collection, page: int, box: Box) -> list[int]:
    """Return the impressions that this box may be, the best fit first."""
    rows = collection.execute("SELECT id, x, y, width, height FROM impressions WHERE page = ?", (page,))
    fits = sorted((-Box(*row[1:]).overlap(box), row[0]) for row in rows)
    return [number for misfit, number in fits if -misfit >= SAME_BOX_OVERLAP]


def as_it_stands(collection: Collection, decision: Decision) -> Decision:
    """Return a decision in terms of the present scans, by which it can be placed again."""
    return replace(
        decision, subjects=tuple(_on_present_scan(collection, subject) for subject in decision.subjects)
    )


def for_a_colleague(collection: Collection, decision: Decision) -> Decision:
    """Return a decision that can be placed among other files of the same pages, and without removed books."""
    subjects = [_passed_on(collection, decision, subject) for subject in decision.subjects]
    shown = as_it_stands(collection, replace(decision, subjects=tuple(subjects)))
    return replace(
        shown, subjects=tuple(_with_fingerprint(collection, subject) for subject in shown.subjects)
    )


def _passed_on(collection: Collection, decision: Decision, subject: Subject) -> Subject:
    """What was said of a block, or of a join, outlasts the impression of which it was said."""
    if decision.action in (*ON_A_BLOCK, Action.JOIN):
        other = collection.execute(
            f"""SELECT id FROM impressions WHERE page AND id = (
                SELECT {"stand_in" if decision.action is Action.JOIN else "heir"}
                FROM impressions WHERE id = ?
            )""",
            (subject.impression,),
        ).fetchone()
        if other:
            return impression_subject(collection, other["id"])
    if collection.execute("SELECT 1 FROM pages WHERE id = ? AND book IS NULL", (subject.page,)).fetchone():
        return replace(subject, page=None)
    if collection.execute("SELECT 1 FROM kept_captures WHERE id = ? AND removed", (subject.leaf,)).fetchone():
        return replace(subject, leaf=None)
    return subject


def _with_fingerprint(collection: Collection, subject: Subject) -> Subject:
    select = """SELECT jpeg FROM fingerprints JOIN pages USING (id) WHERE id = ? AND marks IS NOT ?
        UNION ALL SELECT fingerprint FROM kept_captures WHERE id = ? AND fingerprint IS NOT NULL"""
    # That of a crop is too small to tell it from another impression of its block.
    for (jpeg,) in collection.execute(select, (subject.page, as_json(WHOLE_IMAGE), subject.leaf)):
        return replace(subject, place=replace(subject.place, fingerprint=base64.b64encode(jpeg).decode()))
    return subject


def _on_present_scan(collection: Collection, subject: Subject) -> Subject:
    select = """SELECT digest, frame FROM pages WHERE id = ?
        UNION ALL SELECT digest, 0 FROM kept_captures WHERE id = ?"""
    for digest, frame in collection.execute(select, (subject.page, subject.leaf)):
        if digest:
            return replace(subject, place=replace(subject.place, digest=digest, frame=frame))
    return subject
