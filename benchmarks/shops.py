"""Print specimen ornaments by the thousand, as folders of crops whose names give their blocks."""

from pathlib import Path

import cv2
import numpy as np

from oakgall.specimens.printed.cutting import Woodblock, cut_block
from oakgall.specimens.printed.designs import draw_design
from oakgall.specimens.printed.press import print_impression
from oakgall.vision.detection import Kind

BOOKS, CROPS = 10, 50  # of a shop, and of a book
SIZES = (120, 260)  # px
STOCK = {Kind.INITIAL: 36, Kind.HEADPIECE: 8, Kind.TAILPIECE: 6, Kind.ILLUSTRATION: 5, Kind.DEVICE: 2}
COPIES = 3  # recut from the shop's other blocks


def print_shop(folder: Path, shop: int) -> list[Path]:
    """Return the books of a shop that has blocks of its own. Those already in the folder are kept."""
    books = [folder / f"shop{shop:03}-book{book}" for book in range(BOOKS)]
    done = folder / f".shop{shop:03}"
    if not done.exists():
        rng = np.random.default_rng([1, shop])
        designs = [draw_design(kind, rng) for kind, count in STOCK.items() for _ in range(count)]
        designs += [designs[index] for index in rng.choice(len(designs), COPIES, replace=False)]
        blocks = [cut_block(design, rng) for design in designs]
        for book in books:
            print_book(book, [blocks[index] for index in rng.integers(len(blocks), size=CROPS)], rng)
        done.touch()
    return books


def print_book(folder: Path, blocks: list[Woodblock], rng: np.random.Generator, damage: int = 0) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    size = rng.uniform(*SIZES)
    for place, block in enumerate(blocks):
        grey = cv2.cvtColor(print_impression(block, rng, size, damage=damage), cv2.COLOR_RGB2GRAY)
        (folder / f"{place:04} {block.name}.jpg").write_bytes(cv2.imencode(".jpg", grey)[1].tobytes())


def block_of(file: str) -> str:
    return Path(file).stem.split()[-1]
