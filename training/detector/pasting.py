"""Print real blocks on real pages of other books, to measure blocks whose own pages are not to hand."""

from collections.abc import Iterator

import numpy as np

from oakgall.geometry import Box
from oakgall.specimens.chance import pick
from oakgall.vision.arrays import Grey
from oakgall.vision.detection import Kind
from oakgall.vision.detection.detector import PAGE_SIZE, resized_for_network
from training.detector.blocks import in_a_row
from training.detector.labelled import Label, LabelledCrop, LabelledPage, read_grey
from training.detector.sheet import Sheet, paper_level
from training.detector.stock import Stock


def pasted_pages(
    pages: list[LabelledPage], crops: list[LabelledCrop], seed: int
) -> Iterator[tuple[Grey, tuple[Label, ...]]]:
    """Yield labelled pages until every picture among the crops is printed: one alone, then a pair."""
    rng, stock = np.random.default_rng(seed), Stock()
    for crop in crops:
        if crop.kind == Kind.ILLUSTRATION:
            stock.add_crop(read_grey(crop.file), crop.kind)
    pictures = stock.blocks[Kind.ILLUSTRATION]
    grounds = [at_network_scale(page) for page in pages]
    for three in np.array_split(rng.permutation(len(pictures)), max(1, len(pictures) // 3)):
        for group in (three[:1], three[1:]):
            if len(group):
                ground = pick(rng, grounds)
                page = Sheet(ground.picture.copy(), list(ground.labels))
                print_across(rng, page, [pictures[number] for number in group])
                yield page.picture, tuple(page.labels)


def at_network_scale(page: LabelledPage) -> Sheet:
    sheet = Sheet(read_grey(page.file), list(page.labels))
    scale = len(resized_for_network(sheet.picture, PAGE_SIZE)) / sheet.box.height
    return sheet.scaled(scale, scale)


def print_across(rng: np.random.Generator, page: Sheet, pictures: list[Sheet]) -> None:
    """Clear a band of the page, with any ornament that it touches, and print the pictures in it."""
    height = rng.uniform(0.18, 0.33) * page.box.height
    even = [sheet.scaled(height / sheet.box.height, height / sheet.box.height) for sheet in pictures]
    row = in_a_row(rng, even, 3, 14)
    scale = min(1, 0.75 * page.box.width / row.box.width)
    row, paper = row.scaled(scale, scale), paper_level(page.picture)
    y = round(rng.uniform(0.2, 0.5) * page.box.height)
    band = Box(0, y - 8, page.box.width, row.box.height + 16)
    for label in [label for label in page.labels if label.box.intersection(band).area]:
        page.labels.remove(label)
        page.erase(label.box.grown(3, 3), paper)
    page.erase(band, paper)
    page.stamp(row, (page.box.width - row.box.width) // 2, y)
