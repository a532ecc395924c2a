"""The pages and blocks that patches are made from, kept in memory at about the network's scale."""

from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import cv2

from oakgall.geometry import Box
from oakgall.vision.arrays import Grey
from oakgall.vision.detection import Kind
from oakgall.vision.detection.detector import PAGE_SIZE, resized_for_network
from training.detector.labelled import labelled_crops, labelled_pages, read_grey
from training.detector.sheet import Sheet, as_block, paper_level

PAGE_SCALES = (0.7, 0.85, 1.0, 1.18, 1.4, 1.65)  # of PAGE_SIZE: from wide surrounds to an oblong book
BLOCK_SIZE = 260  # pixels: blocks are kept no larger
CROP_MARGIN = 0.06  # of an ornament's width and height, on each side of its crop


@dataclass(slots=True)
class Stock:
    pages: list[list[Sheet]] = field(default_factory=list)  # each at every one of PAGE_SCALES
    blocks: dict[Kind, list[Sheet]] = field(default_factory=lambda: defaultdict(list))
    crops: dict[Kind, list[Grey]] = field(default_factory=lambda: defaultdict(list))
    others: list[Sheet] = field(default_factory=list)  # what may pass for an ornament, and is none

    def add_page(self, page: Sheet, others: Iterable[Box] = ()) -> None:
        scale = PAGE_SIZE / page.box.size
        for box in (other.grown(4, 4).intersection(page.box) for other in others):
            if not any(label.box.intersection(box).area for label in page.labels):
                cutting = page.picture[box.slices]
                whitened = cv2.convertScaleAbs(cutting, alpha=255 / paper_level(cutting))
                self.others.append(Sheet(whitened, []).scaled(scale, scale))
        self.pages.append([page.scaled(scale * factor, scale * factor) for factor in PAGE_SCALES])
        for label in page.labels:
            crop = label.box.grown(label.box.width * CROP_MARGIN, label.box.height * CROP_MARGIN)
            self.add_crop(page.picture[crop.intersection(page.box).slices], label.kind)

    def add_crop(self, crop: Grey, kind: Kind) -> None:
        crop = resized_for_network(crop, min(BLOCK_SIZE, crop.size**0.5))
        self.crops[kind].append(crop)
        whole, margin = Box(0, 0, crop.shape[1], crop.shape[0]), CROP_MARGIN / (1 + 2 * CROP_MARGIN)
        inside = crop[whole.grown(-margin * whole.width, -margin * whole.height).slices]
        self.blocks[kind].append(as_block(cv2.convertScaleAbs(inside, alpha=255 / paper_level(crop)), kind))


def read_books(folder: Path) -> dict[str, Stock]:
    """Return the stock of each book in a folder."""
    books: dict[str, Stock] = defaultdict(Stock)
    for page in labelled_pages(folder):
        sheet = Sheet(read_grey(page.file), list(page.labels), page.flowers_boxed)
        books[page.book].add_page(sheet, page.others)
    for crop in labelled_crops(folder):
        books[crop.book].add_crop(read_grey(crop.file), crop.kind)
    return books


def pooled(folders: list[dict[str, Stock]], without: Container[str] = ()) -> Stock:
    """Return the stock of all books but some. Each folder's pages are there about as often as any other's."""
    kept = [[stock for book, stock in books.items() if book not in without] for books in folders]
    pages = [[page for stock in stocks for page in stock.pages] for stocks in kept]
    most = max(map(len, pages))
    pool = Stock([page for some in pages if some for page in some * round(most / len(some))])
    for stock in chain.from_iterable(kept):
        pool.others += stock.others
        for kind in stock.crops:
            pool.crops[kind] += stock.crops[kind]
            pool.blocks[kind] += stock.blocks[kind]
    return pool
