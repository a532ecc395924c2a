"""The sizes of a catalogue's plates, the parts of its table, and the scale of its timeline."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from oakgall.ornaments.attribution.shops import span_of
from oakgall.ornaments.matching.picture import with_margin
from oakgall.records.books import MM_PER_INCH
from oakgall.records.imprints import Years
from oakgall.records.ornaments import Kind
from oakgall.records.stock import Plate, Stock, StockEdition
from oakgall.reports.pictures import PIXEL_BUDGET

WIDEST, TALLEST = 176, 205  # mm: what A4 and Letter both hold, with a heading and a caption
EDITIONS_ACROSS = 16  # columns of a table that fit that width
# The square root of the area in mm at which a plate is shown if its scale is not known.
_UNSCALED = {Kind.INITIAL: 38, Kind.FLEURON: 32, Kind.ILLUSTRATION: 62}
_UNSCALED_OTHERS = 50
_MOST_YEARS_NAMED = 9
_FINEST = 1500  # pixels: 300 to the inch for a block of 125 mm


@dataclass(frozen=True, slots=True)
class PlateSize:
    width: float  # mm on the paper, with the picture's margin
    height: float
    caption: str


@dataclass(frozen=True, slots=True)
class Timeline:
    first: int
    last: int
    step: int  # years from one that is named to the next

    @property
    def named(self) -> range:
        return range(self.first, self.last + 1, self.step)

    def place(self, year: int) -> float:
        """Return a year's place along the line, as a percentage, with room for a number at each end."""
        return round(5 + 90 * (year - self.first) / (self.last - self.first), 2)

    def reach(self, years: Years) -> tuple[float, float]:
        return self.place(years.earliest or self.first), self.place(years.latest or self.last)


def plate_pixels(plates: int) -> int:
    """Return the largest size of each of so many plates, as the square root of its area in pixels."""
    return min(_FINEST, math.isqrt(PIXEL_BUDGET // max(1, plates)))


def siglum(edition: StockEdition) -> str:
    return f"[{edition.number}]" if edition.inferred else str(edition.number)


def short_date(years: Years | None) -> str:
    """Return a date for the head of a narrow column, where it may break after the dash."""
    if years is None:
        return "n.d."
    return "\N{EN DASH}".join(dict.fromkeys(str(year or "") for year in (years.earliest, years.latest)))


def size_of(plate: Plate) -> PlateSize:
    """Return a plate's true size if its scale is known and it fits the page."""
    box, page = plate.impression.box, plate.impression.page
    shown = with_margin(box, page.width, page.height)
    fitting = min(WIDEST / shown.width, TALLEST / shown.height)  # mm to a pixel, as below
    if plate.dpi is None:
        scale = min(fitting, _UNSCALED.get(plate.entry.block.kind, _UNSCALED_OTHERS) / shown.size)
        caption = "Not to scale"
    else:
        true = MM_PER_INCH / plate.dpi
        scale = min(fitting, true)
        caption = f"{box.height * true:.0f} \N{MULTIPLICATION SIGN} {box.width * true:.0f} mm, "
        caption += "true size" if scale == true else f"reduced to {100 * scale / true:.0f}%"
    return PlateSize(round(shown.width * scale, 2), round(shown.height * scale, 2), caption)


def timeline_of(stock: Stock) -> Timeline | None:
    span = span_of(edition.imprint for edition in stock.editions)
    if not (span and span.earliest and span.latest):
        return None
    steps = (1, 2, 5, 10, 20, 50, 100)
    step = next((one for one in steps if (span.latest - span.earliest) / one < _MOST_YEARS_NAMED - 1), 200)
    first = span.earliest // step * step
    return Timeline(first, max(first + step, -(-span.latest // step) * step), step)


def table_parts(stock: Stock) -> list[tuple[Sequence[StockEdition], list[Plate]]]:
    """Return the editions a page's width at a time, each lot with the blocks that it uses."""
    parts: list[tuple[Sequence[StockEdition], list[Plate]]] = []
    for start in range(0, len(stock.editions), EDITIONS_ACROSS):
        editions = stock.editions[start : start + EDITIONS_ACROSS]
        numbers = {edition.number for edition in editions}
        used = [one for one in stock.plates if any(use.edition.number in numbers for use in one.entry.uses)]
        parts.append((editions, used))
    return [part for part in parts if part[1]]
