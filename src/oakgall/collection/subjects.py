"""Turn this collection's numbers into a decision's subjects, and another collection's subjects into ours."""

from dataclasses import replace

from oakgall.collection import Collection
from oakgall.collection.decisions import ON_A_BLOCK, Decision, Place, Subject
from oakgall.collection.impressions import SAME_BOX_OVERLAP
from oakgall.errors import InputError, UsageError, as_number
from oakgall.geometry import Box


def page_subject(collection: Collection, page: int) -> Subject:
    row = collection.execute(
        """SELECT name, label, digest, frame, width, height FROM pages JOIN books ON books.id = book
        WHERE pages.id = ?""",
        (page,),
    ).fetchone()
    return Subject(Place(*row), page)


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
    rows = collection.execute(
        """SELECT pages.id, 2 * (name = ?) + (label = ?) AS fit FROM pages JOIN books ON books.id = book
        WHERE digest = ? AND frame = ? AND width IS NOT NULL ORDER BY fit DESC LIMIT 2""",
        (place.book, place.label, place.digest, place.frame),
    ).fetchall()
    if not rows:
        raise InputError(f"page {place.label} of {place.book} is not in this collection")
    if len(rows) > 1 and rows[0]["fit"] == rows[1]["fit"]:
        raise InputError(f"the image of {place.book}, {place.label} is on several pages here")
    return rows[0]["id"]


def find_impression_at(collection: Collection, page: int, box: Box) -> int | None:
    return next(iter(impressions_at(collection, page, box)), None)


def impressions_at(collection: Collection, page: int, box: Box) -> list[int]:
    """Return the impressions that this box may be, the best fit first."""
    rows = collection.execute("SELECT id, x, y, width, height FROM impressions WHERE page = ?", (page,))
    fits = sorted((-Box(*row[1:]).overlap(box), row[0]) for row in rows)
    return [number for misfit, number in fits if -misfit >= SAME_BOX_OVERLAP]


def as_it_stands(collection: Collection, decision: Decision) -> Decision:
    """Return a decision in terms of the scans that the collection has now, by which it can be placed again.

    What was said of a block outlasts the book in which it was said, so another impression then stands for it.
    """
    subjects = decision.subjects
    if decision.action in ON_A_BLOCK and subjects[0].page is None:
        heir = collection.execute(
            "SELECT id FROM impressions WHERE id = (SELECT heir FROM impressions WHERE id = ?) AND page",
            (subjects[0].impression,),
        ).fetchone()
        if heir:
            subjects = (impression_subject(collection, heir["id"]),)
    return replace(decision, subjects=tuple(_on_present_scan(collection, subject) for subject in subjects))


def _on_present_scan(collection: Collection, subject: Subject) -> Subject:
    for (digest,) in collection.execute("SELECT digest FROM pages WHERE id = ?", (subject.page,)):
        if digest and digest != subject.place.digest:
            return replace(subject, place=replace(subject.place, digest=digest))
    return subject
