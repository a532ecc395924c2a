"""The figure behind an order: each step as two impressions, with its marks ringed and enlarged."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import Rectangle

from oakgall.geometry import Box
from oakgall.ornaments.wear.result import (
    AGAINST_DATES,
    BookWear,
    State,
    Step,
    Wear,
    describe_repair,
    name_books,
    name_marks,
    place_book,
)
from oakgall.reports.figures import BLUE, TEXT_WIDTH, VERMILION, new_figure
from oakgall.vision.arrays import Grey
from oakgall.vision.damage.marks import Mark

MAX_ROWS = 24  # a taller figure is of no use in print
MAX_ENLARGED = 3  # marks in a row
ENLARGED_HEIGHT = 0.85  # inches


@dataclass(frozen=True, slots=True)
class _Side:
    grey: Grey
    caption: str
    damaged: bool


@dataclass(frozen=True, slots=True)
class _Row:
    heading: str
    sides: tuple[_Side, ...]
    marks: tuple[Mark, ...]


def draw_wear(wear: Wear) -> Figure:
    rows = [*(_step_row(wear, step) for step in _nearest(wear.steps)), *_repair_rows(wear)]
    title = (
        f"Block {wear.block.number}: the order of its lasting damage"
        if wear.steps
        else next(iter(wear.remarks()))
    )
    return _draw(title, rows, f"oakgall {version('oakgall')}, method {wear.method}")


def draw_book_wear(found: BookWear) -> Figure:
    rows = []
    for wear in found.blocks:
        rows += [_step_row(wear, step, found.book.name) for step in _steps_that_place(found, wear)]
    method = "".join(f", method {wear.method}" for wear in found.blocks[:1])
    return _draw(place_book(found), rows, f"oakgall {version('oakgall')}{method}")


def _steps_that_place(found: BookWear, wear: Wear) -> list[Step]:
    """Return the steps of one block that order the book: those that pass over no state, or else the first."""
    pairs = [
        (ordering.earlier, ordering.later)
        for ordering in found.orderings
        if ordering.block == wear.block.number
    ]
    own = [
        step
        for step in wear.steps
        if any(a in step.earlier.books and b in step.later.books for a, b in pairs)
    ]
    nearest = _nearest(wear.steps)
    return [step for step in own if step in nearest] or own[:1]


def _nearest(steps: Sequence[Step]) -> list[Step]:
    """Return the steps that pass over no state."""
    following: dict[int, set[int]] = {}
    preceding: dict[int, set[int]] = {}
    for step in steps:
        following.setdefault(id(step.earlier), set()).add(id(step.later))
        preceding.setdefault(id(step.later), set()).add(id(step.earlier))
    return [step for step in steps if not following[id(step.earlier)] & preceding[id(step.later)]]


def _step_row(wear: Wear, step: Step, wanted: str = "") -> _Row:
    heading = f"Block {wear.block.number}: {name_marks(step.marks)}"
    if step.agreeing:
        heading += f". Borne out by block {', '.join(map(str, step.agreeing))}"
    if any(b.precedes(a) for a in step.earlier.editions for b in step.later.editions):
        heading += f". This {AGAINST_DATES}"
    sides = (
        _state_side(wear, "Earlier", step.earlier, [mark.whole for mark in step.marks], wanted),
        _state_side(wear, "Later", step.later, [mark.damaged for mark in step.marks], wanted),
    )
    return _Row(heading, sides, step.marks)


def _state_side(wear: Wear, word: str, state: State, clear: list[frozenset[int]], wanted: str) -> _Side:
    book_of = {impression.id: impression.page.book for impression in wear.block.impressions}
    number = max(
        state.impressions,
        key=lambda impression: (
            book_of[impression] == wanted,
            sum(impression in readable for readable in clear),
        ),
    )
    tied = [book for book in state.books if book.name != book_of[number]]
    caption = f"{word}: {name_books([book for book in state.books if book not in tied])}, impression {number}"
    return _Side(
        wear.pictures[number],
        caption + (f"\nTied with {name_books(tied, 2)}" if tied else ""),
        word == "Later",
    )


def _repair_rows(wear: Wear) -> Iterator[_Row]:
    for repair in wear.repairs:
        sides = []
        for book, shows in ((repair.shown_in, repair.mark.damaged), (repair.gone_in, repair.mark.whole)):
            own = max(
                (impression for impression in wear.block.impressions if impression.id in shows),
                key=lambda impression: impression.page.book == book.name,
            )
            sides.append(
                _Side(
                    wear.pictures[own.id],
                    f"{own.page.book}, impression {own.id}",
                    shows is repair.mark.damaged,
                )
            )
        yield _Row(describe_repair(repair, wear.block.number), tuple(sides), (repair.mark,))


def _draw(title: str, rows: Sequence[_Row], credit: str) -> Figure:
    shown = rows[:MAX_ROWS]
    heights = [_picture_height(row) + ENLARGED_HEIGHT + 0.95 for row in shown]
    figure = new_figure(TEXT_WIDTH, 0.8 + sum(heights))
    figure.suptitle(textwrap.fill(title, 75), fontsize=11)
    if shown:
        for part, row in zip(
            figure.subfigures(len(shown), squeeze=False, height_ratios=heights).ravel(), shown, strict=True
        ):
            _draw_row(part, row)
    more = f"{len(rows) - len(shown)} more steps are not pictured. " if len(rows) > len(shown) else ""
    figure.supxlabel(
        f"{more}Damage gives an order, never a year. Not to scale. {credit}.", fontsize=7, color="0.35"
    )
    return figure


def _picture_height(row: _Row) -> float:
    height, width = row.sides[0].grey.shape
    return min(2.4, TEXT_WIDTH / 2 * height / width)


def _draw_row(part: SubFigure, row: _Row) -> None:
    part.suptitle(textwrap.fill(row.heading, 100), fontsize=8.5, fontweight="bold")
    enlarged = row.marks[:MAX_ENLARGED]
    count = len(enlarged)
    grid = part.add_gridspec(2, 2 * count, height_ratios=(_picture_height(row), ENLARGED_HEIGHT))
    for column, side in enumerate(row.sides):
        panel = _show(part.add_subplot(grid[0, column * count : (column + 1) * count]), side.grey)
        panel.set_title("\n".join(textwrap.fill(line, 58) for line in side.caption.splitlines()), fontsize=7)
        for mark in row.marks:
            _ring(panel, mark, VERMILION if side.damaged else BLUE)
        for place, mark in enumerate(enlarged):
            _enlarge(_show(part.add_subplot(grid[1, column * count + place]), side.grey), mark)


def _show(panel: Axes, grey: Grey) -> Axes:
    darkest, lightest = np.percentile(grey, (0.5, 99))
    panel.imshow(grey, cmap="gray", vmin=darkest, vmax=lightest, interpolation="bicubic")
    panel.set_axis_off()
    return panel


def _ring(panel: Axes, mark: Mark, colour: str) -> None:
    box = mark.box.grown(5, 5)
    panel.add_patch(
        Rectangle(
            (box.x - 0.5, box.y - 0.5), box.width, box.height, fill=False, color=colour, lw=1.2, clip_on=False
        )
    )
    label = {"facecolor": colour, "edgecolor": "none", "pad": 1}
    panel.text(box.right + 1, box.y, str(mark.number), color="white", fontsize=6.5, va="top", bbox=label)


def _enlarge(panel: Axes, mark: Mark) -> None:
    side = max(mark.box.width, mark.box.height) + 24
    view: Box = mark.box.grown((side - mark.box.width) / 2, (side - mark.box.height) / 2)
    panel.set(xlim=(view.x, view.right), ylim=(view.bottom, view.y))
    panel.set_title(str(mark), fontsize=6.5, pad=2)
