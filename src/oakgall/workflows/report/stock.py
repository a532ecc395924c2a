"""Take stock of one printer's blocks, for a catalogue."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from sqlite3 import Connection

import cv2

from oakgall.collection.catalogue import printer_namer, read_scales
from oakgall.collection.holdings import StoredHoldings
from oakgall.collection.pictures import Jpegs
from oakgall.errors import InputError, UsageError, suggest
from oakgall.ornaments.matching.picture import MAX_SIZE, resized, with_margin
from oakgall.ornaments.stock import best_impression, list_editions, list_stock
from oakgall.records.attribution import Imprint
from oakgall.records.ornaments import Impression
from oakgall.records.stock import Plate, Stock
from oakgall.reports.layouts.catalogue import plate_pixels
from oakgall.sources.images.tones import to_grey
from oakgall.workflows.pictures.sight import read_crop
from oakgall.workflows.workers import start_workers

WORTH_WORKERS = 200  # plates. Starting a worker takes as long as making fifty


def take_stock(
    connection: Connection, folder: Path, printer: str, imprints: Sequence[Imprint], jobs: int | None
) -> Stock:
    """Return a printer's editions and blocks. A plate comes from a book with a known scale if it can."""
    name = _find_printer(printer_namer(connection)(printer).text, imprints)
    editions = list_editions(name, imprints)
    entries = list_stock(editions, imprints, StoredHoldings(connection))
    jpegs, scales = Jpegs(connection), read_scales(connection)
    choices = (
        [one for one in entry.impressions if one.page.book in scales] or entry.impressions
        for entry in entries
    )
    tasks = ({one: jpegs[one.id] for one in impressions} for impressions in choices)
    with start_workers(jobs) as workers:
        workers.in_process = workers.jobs == 1 or len(entries) < WORTH_WORKERS
        chosen = workers.map(partial(choose_picture, size=plate_pixels(len(entries)), folder=folder), tasks)
        plates = [
            Plate(entry, best, jpeg, scales.get(best.page.book))
            for entry, (best, jpeg) in zip(entries, chosen, strict=True)
        ]
    return Stock(name, tuple(editions), tuple(plates))


def choose_picture(choices: Mapping[Impression, bytes], size: int, folder: Path) -> tuple[Impression, bytes]:
    """Return the best of these impressions, given their working pictures, and its picture for a plate."""
    jpegs = {one.id: jpeg for one, jpeg in choices.items()}
    best = best_impression(list(choices), jpegs)
    return best, _picture(best, size, jpegs, folder)


def _find_printer(name: str, imprints: Sequence[Imprint]) -> str:
    names = {one.printer.text.casefold(): one.printer.text for one in imprints if one.printer.text}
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
        crop = read_crop(page, box, folder)
    except InputError:  # a collection does without its scans
        return jpegs[impression.id]
    return cv2.imencode(".jpg", resized(to_grey(crop), min(size, box.size)))[1].tobytes()
