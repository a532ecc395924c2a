"""The catalogue of a printer's stock of blocks."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

import cv2
import numpy as np

from oakgall.collection import Collection
from oakgall.collection.blocks import Block
from oakgall.collection.books import printer_namer
from oakgall.collection.impressions import Impression
from oakgall.collection.pictures import Jpegs
from oakgall.collection.volumes import read_scales
from oakgall.errors import InputError, UsageError, suggest
from oakgall.ornaments.attribution.attribute import StoredHoldings
from oakgall.ornaments.attribution.evidence import (
    Holdings,
    blocks_in,
    by_printer,
    is_bookplate,
    span_of,
    witnesses_of,
)
from oakgall.ornaments.attribution.result import Imprint
from oakgall.ornaments.detection.scans import read_grey_crop
from oakgall.parallel import start_workers
from oakgall.reports.html import Document, write_html
from oakgall.reports.thumbnails import PIXEL_BUDGET, Thumbnails
from oakgall.sources.books import MM_PER_INCH, edition_of
from oakgall.sources.imprints import Years
from oakgall.vision.arrays import Floats
from oakgall.vision.detection import Kind
from oakgall.vision.matching.picture import MAX_SIZE, Picture, resized, with_margin


@dataclass(frozen=True, slots=True)
class StockEdition:
    number: int  # from 1, in order of date
    copies: tuple[Imprint, ...]

    @property
    def imprint(self) -> Imprint:
        return self.copies[0]

    @property
    def inferred(self) -> bool:
        """No copy names the printer itself."""
        return all(copy.printer.inferred for copy in self.copies)


@dataclass(frozen=True, slots=True)
class Use:
    edition: StockEdition
    impressions: tuple[Impression, ...]


@dataclass(frozen=True, slots=True)
class StockEntry:
    block: Block
    uses: tuple[Use, ...]  # by this printer, in order of date
    other_printers: tuple[str, ...]
    bookplate: bool  # probably, and so no part of the stock

    @property
    def counts(self) -> dict[int, int]:
        """How many impressions there are, by the edition's number."""
        return {use.edition.number: len(use.impressions) for use in self.uses}

    @property
    def impressions(self) -> list[Impression]:
        return [impression for use in self.uses for impression in use.impressions]


@dataclass(frozen=True, slots=True)
class Plate:
    """A block's best impression."""

    entry: StockEntry
    impression: Impression
    jpeg: bytes  # with the margin of a working picture
    dpi: float | None  # of the scan, where a person has given it


@dataclass(frozen=True, slots=True)
class Stock:
    printer: str
    editions: tuple[StockEdition, ...]
    plates: tuple[Plate, ...]  # by kind, letter and number


# -- Take stock of one printer's blocks, for a catalogue.

WORTH_WORKERS = 200  # plates. Starting a worker takes as long as making fifty


def take_stock(collection: Collection, printer: str, imprints: Sequence[Imprint], jobs: int | None) -> Stock:
    """Return a printer's editions and blocks. A plate comes from a book with a known scale if it can."""
    name = _find_printer(printer_namer(collection)(printer).text, imprints)
    editions = list_editions(name, imprints)
    entries = list_stock(editions, imprints, StoredHoldings(collection))
    jpegs, scales = Jpegs(collection), read_scales(collection)
    choices = (
        [impression for impression in entry.impressions if impression.page.book in scales]
        or entry.impressions
        for entry in entries
    )
    tasks = ({impression: jpegs[impression.id] for impression in impressions} for impressions in choices)
    with start_workers(jobs) as workers:
        workers.in_process = workers.jobs == 1 or len(entries) < WORTH_WORKERS
        chosen = workers.map(
            partial(choose_picture, size=plate_pixels(len(entries)), folder=collection.folder), tasks
        )
        plates = [
            Plate(entry, best, jpeg, scales.get(best.page.book))
            for entry, (best, jpeg) in zip(entries, chosen, strict=True)
        ]
    return Stock(name, tuple(editions), tuple(plates))


def choose_picture(choices: Mapping[Impression, bytes], size: int, folder: Path) -> tuple[Impression, bytes]:
    """Return the best of these impressions, given their working pictures, and its picture for a plate."""
    jpegs = {impression.id: jpeg for impression, jpeg in choices.items()}
    best = best_impression(list(choices), jpegs)
    return best, _picture(best, size, jpegs, folder)


def _find_printer(name: str, imprints: Sequence[Imprint]) -> str:
    names = {
        imprint.printer.text.casefold(): imprint.printer.text for imprint in imprints if imprint.printer.text
    }
    wanted = name.casefold()
    if wanted in names:
        return names[wanted]
    advice = suggest(name, names.values()) or "Take a name from the list of books."
    raise UsageError(f"No book in the collection is given to the printer “{name}”. {advice}")


def _picture(impression: Impression, size: int, jpegs: Mapping[int, bytes], folder: Path) -> bytes:
    """Return the impression from its scan if that is at hand and finer than the working picture."""
    page = impression.page
    box = with_margin(impression.box, page.width, page.height)
    if page.canvas is not None or min(size, box.size) <= MAX_SIZE:
        return jpegs[impression.id]
    try:
        grey = read_grey_crop(page, impression.box, folder)
    except InputError:  # a collection does without its scans
        return jpegs[impression.id]
    return cv2.imencode(".jpg", resized(grey, min(size, box.size)))[1].tobytes()


# -- Gather one printer's editions and blocks, and choose the impression that shows each block best.

_MAX_EXAMINED = 12  # impressions of one block, the largest first
_MISSHAPEN = 0.1  # how far a box's proportions may be from the usual before it has lost or gained a part


def list_editions(printer: str, imprints: Sequence[Imprint]) -> list[StockEdition]:
    """Return the editions that the catalogue gives to a printer, in order of date and the undated last."""

    def date(imprint: Imprint) -> tuple[bool, int]:
        year = imprint.years and (imprint.years.earliest or imprint.years.latest)
        return not year, year or 0

    copies = defaultdict(list)
    for imprint in sorted((imprint for imprint in imprints if imprint.printer.text == printer), key=date):
        copies[edition_of(imprint.book)].append(imprint)
    return [StockEdition(number, tuple(own)) for number, own in enumerate(copies.values(), 1)]


def list_stock(
    editions: Sequence[StockEdition], imprints: Sequence[Imprint], holdings: Holdings
) -> list[StockEntry]:
    """Return the blocks of these editions by kind, letter and number."""
    named = {imprint.book.name: imprint for imprint in imprints}
    numbers = {copy.book.name: place for place, edition in enumerate(editions) for copy in edition.copies}
    entries = []
    for block in blocks_in(numbers, holdings):
        found = defaultdict(list)
        for impression in block.impressions:
            if impression.page.book in numbers:
                found[numbers[impression.page.book]].append(impression)
        uses = tuple(Use(editions[place], tuple(found[place])) for place in sorted(found))
        witnesses = witnesses_of(block, named)
        others = sorted(set(by_printer(witnesses)) - {editions[0].imprint.printer.text})
        entries.append(StockEntry(block, uses, tuple(others), is_bookplate(block, witnesses, holdings)))
    kinds = list(Kind)
    return sorted(
        entries, key=lambda entry: (kinds.index(entry.block.kind), entry.block.letter, entry.block.number)
    )


def best_impression(impressions: Sequence[Impression], jpegs: Mapping[int, bytes]) -> Impression:
    """Return the whole impression that is crispest, and neither starved nor clogged."""
    usual = median(impression.box.width / impression.box.height for impression in impressions)
    whole = [
        impression
        for impression in impressions
        if abs(impression.box.width / impression.box.height / usual - 1) <= _MISSHAPEN
    ]
    largest = sorted(whole or impressions, key=lambda impression: -impression.box.area)[:_MAX_EXAMINED]
    if len(largest) == 1:
        return largest[0]
    size = round(min(MAX_SIZE, largest[0].box.size))
    inks = [_ink(Picture.decode(jpegs[impression.id]), size) for impression in largest]
    usual = median(float(ink.mean()) for ink in inks)
    return largest[int(np.argmax([_merit(ink, usual) for ink in inks]))]


def _ink(picture: Picture, size: int) -> Floats:
    """Return how much light each pixel takes from the paper's, with the paper's grain smoothed."""
    grey = cv2.GaussianBlur(picture.at(size).astype(np.float32), (0, 0), 0.8)
    return np.clip(1 - grey / max(1, float(np.percentile(grey, 95))), 0, 1)


def _merit(ink: Floats, usual: float) -> float:
    """Return the mean squared gradient, less for unusual inking: a clogged print has strong edges too."""
    down, across = np.gradient(ink)
    lighter, heavier = sorted((float(ink.mean()), usual))
    return float(np.mean(down**2 + across**2)) * (lighter / max(heavier, 1e-6)) ** 2


# -- The sizes of a catalogue's plates, the parts of its table, and the scale of its timeline.

MAX_PLATE_WIDTH, MAX_PLATE_HEIGHT = 176, 205  # mm: what A4 and Letter both hold, with a heading and a caption
EDITIONS_ACROSS = 16  # columns of a table that fit that width
# The square root of the area in mm at which a plate is shown if its scale is not known.
_UNSCALED = {Kind.INITIAL: 38, Kind.FLEURON: 32, Kind.ILLUSTRATION: 62}
_UNSCALED_OTHERS = 50
_MAX_YEARS_NAMED = 9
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
    fitting = min(MAX_PLATE_WIDTH / shown.width, MAX_PLATE_HEIGHT / shown.height)  # mm to a pixel, as below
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
    step = next((step for step in steps if (span.latest - span.earliest) / step < _MAX_YEARS_NAMED - 1), 200)
    first = span.earliest // step * step
    return Timeline(first, max(first + step, -(-span.latest // step) * step), step)


def table_parts(stock: Stock) -> list[tuple[Sequence[StockEdition], list[Plate]]]:
    """Return the editions a page's width at a time, each lot with the blocks that it uses."""
    parts: list[tuple[Sequence[StockEdition], list[Plate]]] = []
    for start in range(0, len(stock.editions), EDITIONS_ACROSS):
        editions = stock.editions[start : start + EDITIONS_ACROSS]
        numbers = {edition.number for edition in editions}
        used = [
            plate for plate in stock.plates if any(use.edition.number in numbers for use in plate.entry.uses)
        ]
        parts.append((editions, used))
    return [part for part in parts if part[1]]


def write_catalogue(document: Document, stock: Stock, path: Path) -> None:
    write_html(
        "catalogue.html",
        path,
        {helper.__name__: helper for helper in (short_date, siglum, size_of, table_parts, timeline_of)},
        contents=document,
        stock=stock,
        plate_size=plate_pixels(len(stock.plates)),
        pictures=Thumbnails({}, (), ()),
        printed=True,
        inks=[],
    )
