"""Write a catalogue: the sizes of its plates, the scale of its timeline, and its credits."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from oakgall.collection import Collection
from oakgall.collection.provenance import begin_document
from oakgall.ornaments.attribution.evidence import span_of
from oakgall.ornaments.attribution.findings import VERSION as ATTRIBUTION_METHOD
from oakgall.ornaments.attribution.result import Imprint
from oakgall.ornaments.catalogue.plates import Plate, make_plates, plate_pixels
from oakgall.ornaments.catalogue.stock import Stock, StockEdition, Use, take_stock
from oakgall.ornaments.wear.order import METHOD as WEAR_METHOD
from oakgall.parallel import start_workers
from oakgall.reports.html import write_html
from oakgall.reports.thumbnails import Thumbnails
from oakgall.sources.books import CREDITS, MM_PER_INCH
from oakgall.sources.imprints import Years
from oakgall.vision.detection import Kind

MAX_PLATE_WIDTH, MAX_PLATE_HEIGHT = 176, 205  # mm: what A4 and Letter both hold, with a heading and a caption
EDITIONS_ACROSS = 16  # columns of a table that fit that width
# The square root of the area in mm at which a plate is shown if its scale is not known, and its longest
# side, at which three stand side by side.
_UNSCALED = {Kind.INITIAL: 36, Kind.FLEURON: 30}
_UNSCALED_OTHERS, _UNSCALED_SIDE = 48, 55
_MAX_YEARS_NAMED = 9


def write_catalogue(
    collection: Collection,
    printer: str,
    imprints: Sequence[Imprint],
    title: str | None,
    path: Path,
    jobs: int | None,
) -> None:
    with start_workers(jobs) as workers:
        workers.in_process = True
        stock = take_stock(collection, printer, imprints, workers)
        plates = make_plates(collection, stock, workers)
    books = [imprint.book for imprint in imprints]
    document = begin_document(collection, title or f"The blocks of {stock.printer}", books)
    unsigned = defaultdict(list)
    for book in stock.attributed:
        for block in book.blocks:
            unsigned[block.number].append(book.siglum)
    write_html(
        "catalogue.html",
        path,
        {
            helper.__name__: helper
            for helper in (credits_of, short_date, siglum, size_of, timeline_of, years_of)
        },
        contents=document.crediting("wear", WEAR_METHOD).crediting("attribution", ATTRIBUTION_METHOD),
        stock=stock,
        plates=plates,
        unsigned=unsigned,
        plate_size=plate_pixels(stock),
        has_grid=len(stock.editions) <= EDITIONS_ACROSS,
        pictures=Thumbnails({}, (), ()),
        printed=True,
        inks=[],
    )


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


def siglum(edition: StockEdition) -> str:
    return f"[{edition.number}]" if edition.inferred else str(edition.number)


def short_date(years: Years | None) -> str:
    """Return a date for the head of a narrow column, where it may break after the dash."""
    if years is None:
        return "n.d."
    return "\N{EN DASH}".join(dict.fromkeys(str(year or "") for year in (years.earliest, years.latest)))


def timeline_of(stock: Stock) -> Timeline | None:
    span = span_of(edition.imprint for edition in stock.editions)
    if not (span and span.earliest and span.latest):
        return None
    steps = (1, 2, 5, 10, 20, 50, 100)
    step = next((step for step in steps if (span.latest - span.earliest) / step < _MAX_YEARS_NAMED - 1), 200)
    first = span.earliest // step * step
    return Timeline(first, max(first + step, -(-span.latest // step) * step), step)


def years_of(uses: Iterable[Use]) -> str:
    return short_date(span_of(use.edition.imprint for use in uses))


def size_of(plate: Plate) -> PlateSize:
    """Return a plate's true size if its scale is known and it fits the page."""
    impression, shown = plate.impression, plate.shown
    fitting = min(MAX_PLATE_WIDTH / shown.width, MAX_PLATE_HEIGHT / shown.height)  # mm to a pixel, as below
    if impression.dpi is None:
        scale, caption = min(fitting, _UNSCALED.get(impression.kind, _UNSCALED_OTHERS) / shown.size), ""
        if shown.width < 2.5 * shown.height:  # a headpiece may run across the page
            scale = min(scale, _UNSCALED_SIDE / max(shown.width, shown.height))
    else:
        true = MM_PER_INCH / impression.dpi
        scale = min(fitting, true)
        box = impression.box
        caption = f"{box.height * true:.0f} \N{MULTIPLICATION SIGN} {box.width * true:.0f} mm, "
        caption += "true size" if scale == true else f"reduced to {100 * scale / true:.0f}%"
    return PlateSize(round(shown.width * scale, 2), round(shown.height * scale, 2), caption)


def credits_of(stock: Stock) -> dict[str, list[str]]:
    """Return each statement of rights or credit once, with the editions that it covers."""
    covered: dict[str, list[str]] = defaultdict(list)
    for edition in stock.editions:
        others = (item for copy in edition.copies for item in copy.book.other.items())
        for text in dict.fromkeys(f"{column}: {text}" for column, text in others if column in CREDITS):
            covered[text].append(siglum(edition))
    return covered
