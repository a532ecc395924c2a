"""What an address may ask of a list, and the page that answers it."""

from typing import Annotated, Any

from fastapi import Depends, Path, Query, Request
from fastapi.responses import HTMLResponse
from pydantic import BeforeValidator

from oakgall.records.browsing import Filters, Window
from oakgall.records.ornaments import Kind
from oakgall.workbench.rendering import Bench, render
from oakgall.workflows.browsing import choices
from oakgall.workflows.pictures.showing import is_at_hand

MOST = 2**53  # that JavaScript and SQLite both hold exactly
LONGEST_LIST = 500

_OrBlank = BeforeValidator(lambda given: given or None)  # a form sends its empty fields too
Number = Annotated[int, Path(ge=1, lt=MOST)]
Count = Annotated[int, Query(ge=0, lt=MOST)]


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


def _window(
    offset: Count = 0, limit: Annotated[int, Query(ge=1, le=LONGEST_LIST)] = Window().limit
) -> Window:
    return Window(offset, limit)


FiltersGiven = Annotated[Filters, Depends(_filters)]
WindowGiven = Annotated[Window, Depends(_window)]


def render_list(request: Request, bench: Bench, name: str, filters: Filters, **values: Any) -> HTMLResponse:
    """Show a list under the form that filters it."""
    values |= {"filters": filters, "choices": choices(bench.folder), "kinds": Kind, "is_at_hand": is_at_hand}
    return render(request, f"browse/{name}.html", **values)
