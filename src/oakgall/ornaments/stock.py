"""Gather one printer's editions and blocks, and choose the impression that shows each block best."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import median

import cv2
import numpy as np

from oakgall.ornaments.attribution.bookplates import is_bookplate
from oakgall.ornaments.attribution.holdings import Holdings, blocks_in
from oakgall.ornaments.attribution.shops import by_printer, witnesses_of
from oakgall.ornaments.matching.picture import MAX_SIZE, Picture
from oakgall.ornaments.sharing import edition_of
from oakgall.records.arrays import Floats
from oakgall.records.attribution import Imprint
from oakgall.records.ornaments import Impression, Kind
from oakgall.records.stock import StockEdition, StockEntry, Use

_MOST_EXAMINED = 12  # impressions of one block, the largest first
_MISSHAPEN = 0.1  # how far a box's proportions may be from the usual before it has lost or gained a part


def list_editions(printer: str, imprints: Sequence[Imprint]) -> list[StockEdition]:
    """Return the editions that the catalogue gives to a printer, in order of date and the undated last."""

    def date(imprint: Imprint) -> tuple[bool, int]:
        year = imprint.years and (imprint.years.earliest or imprint.years.latest)
        return not year, year or 0

    copies = defaultdict(list)
    for imprint in sorted((one for one in imprints if one.printer.text == printer), key=date):
        copies[edition_of(imprint.book)].append(imprint)
    return [StockEdition(number, tuple(own)) for number, own in enumerate(copies.values(), 1)]


def list_stock(
    editions: Sequence[StockEdition], imprints: Sequence[Imprint], holdings: Holdings
) -> list[StockEntry]:
    """Return the blocks of these editions by kind, letter and number."""
    named = {one.book.name: one for one in imprints}
    numbers = {copy.book.name: place for place, one in enumerate(editions) for copy in one.copies}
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
    return sorted(entries, key=lambda one: (kinds.index(one.block.kind), one.block.letter, one.block.number))


def best_impression(impressions: Sequence[Impression], jpegs: Mapping[int, bytes]) -> Impression:
    """Return the whole impression that is crispest, and neither starved nor clogged."""
    usual = median(one.box.width / one.box.height for one in impressions)
    whole = [one for one in impressions if abs(one.box.width / one.box.height / usual - 1) <= _MISSHAPEN]
    largest = sorted(whole or impressions, key=lambda one: -one.box.area)[:_MOST_EXAMINED]
    if len(largest) == 1:
        return largest[0]
    size = round(min(MAX_SIZE, largest[0].box.size))
    inks = [_ink(Picture.decode(jpegs[one.id]), size) for one in largest]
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
