"""What an address may ask for: a part of a list, or a picture.

A picture is named as `12`, `page-7@X,Y,W,H`, `file-KEY` or `file-KEY@X,Y,W,H`.
"""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import fastapi
from fastapi import Depends, Query, Request
from fastapi.responses import HTMLResponse
from pydantic import BeforeValidator

from oakgall.collection.browsing import Window
from oakgall.collection.filters import Filters, read_choices
from oakgall.collection.impressions import Impression
from oakgall.collection.pages import page_by_id
from oakgall.curation.dropped import KEY, open_dropped
from oakgall.errors import UsageError
from oakgall.geometry import Box
from oakgall.ornaments.queries import (
    QueryImage,
    queries_in,
    query_from_box,
    query_from_image,
    query_from_impression,
)
from oakgall.vision.detection import Kind
from oakgall.workbench.responses import Bench, render
from oakgall.workbench.zoom import is_at_hand

MAX_NUMBER = 2**53  # that JavaScript and SQLite both hold exactly
MAX_LISTED = 500

_OrBlank = BeforeValidator(lambda given: given or None)  # a form sends its empty fields too
Number = Annotated[int, fastapi.Path(ge=1, lt=MAX_NUMBER)]
Count = Annotated[int, Query(ge=0, lt=MAX_NUMBER)]

_NUMBER = "[0-9]{1,15}"
_BOX = "@([0-9]{1,7}(?:,[0-9]{1,7}){3})"


@dataclass(frozen=True, slots=True)
class About:
    """A picture, as the API tells of it."""

    picture: str  # its reference
    name: str
    shown: Box  # what it shows of its file or page
    impression: Impression | None

    @classmethod
    def of(cls, reference: str, query: QueryImage) -> "About":
        return cls(reference, query.name, query.shown, query.impression)


def _filters(
    text: str = "",
    book: str = "",
    printer: str = "",
    earliest: Annotated[int | None, _OrBlank] = None,
    latest: Annotated[int | None, _OrBlank] = None,
    kind: Annotated[Kind | None, _OrBlank] = None,
    letter: str = "",
) -> Filters:
    return Filters(text.strip(), book, printer, earliest, latest, kind, letter)


def _window(offset: Count = 0, limit: Annotated[int, Query(ge=1, le=MAX_LISTED)] = Window().limit) -> Window:
    return Window(offset, limit)


FiltersGiven = Annotated[Filters, Depends(_filters)]
WindowGiven = Annotated[Window, Depends(_window)]


def render_list(request: Request, bench: Bench, name: str, filters: Filters, **values: Any) -> HTMLResponse:
    """Show a list under the form that filters it."""
    with bench.reading() as collection:
        choices = read_choices(collection)
    values |= {"filters": filters, "choices": choices, "kinds": Kind, "is_at_hand": is_at_hand}
    return render(request, f"browse/{name}.html", **values)


def resolve(folder: Path, reference: str) -> QueryImage:
    if re.fullmatch(_NUMBER, reference):
        return query_from_impression(int(reference), folder)
    if found := re.fullmatch(f"page-({_NUMBER}){_BOX}", reference):
        return query_from_box(page_by_id(folder, int(found[1])), Box.parse(found[2]), folder)
    if found := re.fullmatch(f"file-({KEY})(?:{_BOX})?", reference):
        with open_dropped(folder, found[1]) as file:
            return query_from_image(file.path, Box.parse(found[2]) if found[2] else None, file.name)
    raise UsageError(f"“{reference}” names no picture. Give an impression's number, or drop a picture.")


def resolve_searched(folder: Path, reference: str, *, page: bool) -> dict[str, QueryImage]:
    """Return what to search for, by reference: each ornament on a dropped page, or else the picture."""
    if not (found := re.fullmatch(f"file-({KEY})", reference)):
        if page:
            raise UsageError("Every ornament can be searched for only on a whole dropped picture.")
        return {reference: resolve(folder, reference)}
    with open_dropped(folder, found[1]) as file:
        queries = queries_in(file.path, name=file.name, page=page)
    if not page and queries[0].box == queries[0].shown:
        return {reference: queries[0]}
    return {f"{reference}@{query.shown}": query for query in queries}
