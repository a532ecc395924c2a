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
from oakgall.reports.figures import A4, BLUE, TEXT_WIDTH, VERMILION, new_figure
from oakgall.vision.arrays import Grey
from oakgall.vision.damage.marks import Mark

MAX_ROWS = 24  # of one figure
MAX_ENLARGED = 3  # marks in a row
ENLARGED_HEIGHT, MARGIN = 0.85, 0.7  # inches
TITLE_WIDTH = 75  # characters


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


@dataclass(frozen=True, slots=True)
class WearFigure:
    """Its rows make one tall figure, or A4 pages."""

    title: str
    rows: Sequence[_Row]
    method: str

    @classmethod
    def of_block(cls, wear: Wear) -> "WearFigure":
        rows = [*(_step_row(wear, step) for step in _nearest(wear.steps)), *_repair_rows(wear)]
        title = f"Block {wear.block.number}: the order of its lasting damage"
        return cls(title if wear.steps else wear.remarks()[0], rows, wear.method)

    @classmethod
    def of_book(cls, found: BookWear) -> "WearFigure":
        rows = [
            _step_row(wear, step, found.book.name)
            for wear in found.blocks
            for step in _steps_that_place(found, wear)
        ]
        return cls(place_book(found), rows, found.blocks[0].method if found.blocks else "")

    def tall(self) -> Figure:
        shown, more = self.rows[:MAX_ROWS], len(self.rows) - MAX_ROWS
        figure = new_figure(TEXT_WIDTH, self._height(shown))
        self._draw(figure, shown, f"{more} more steps are only in the PDF. " if more > 0 else "")
        return figure

    def pages(self) -> Iterator[Figure]:
        (width, height), pages = A4, list[list[_Row]]([[]])
        for row in self.rows:
            if pages[-1] and self._height([*pages[-1], row]) > height - 2 * MARGIN:
                pages.append([])
            pages[-1].append(row)
        for number, rows in enumerate(pages, 1):
            figure, used = new_figure(width, height), self._height(rows)
            side = (width - TEXT_WIDTH) / 2
            grid = figure.add_gridspec(
                3,
                3,
                width_ratios=(side, TEXT_WIDTH, side),
                height_ratios=(MARGIN, used, max(MARGIN, height - MARGIN - used)),
            )
            self._draw(figure.add_subfigure(grid[1, 1]), rows, f"Page {number} of {len(pages)}. ")
            yield figure

    def _height(self, rows: Sequence[_Row]) -> float:
        return 0.6 + 0.2 * len(textwrap.wrap(self.title, TITLE_WIDTH)) + sum(map(_row_height, rows))

    def _draw(self, figure: Figure | SubFigure, rows: Sequence[_Row], remark: str) -> None:
        figure.suptitle(textwrap.fill(self.title, TITLE_WIDTH), fontsize=11)
        if rows:
            parts = figure.subfigures(len(rows), squeeze=False, height_ratios=list(map(_row_height, rows)))
            for part, row in zip(parts.ravel(), rows, strict=True):
                _draw_row(part, row)
        credit = f"oakgall {version('oakgall')}{self.method and f', method {self.method}'}"
        note = f"{remark}Damage gives an order, never a year. Not to scale. {credit}."
        figure.supxlabel(note, fontsize=7, color="0.35")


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


def _row_height(row: _Row) -> float:
    return _picture_height(row) + ENLARGED_HEIGHT + 0.95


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
