"""The real impressions to learn from: those of each block of a collection, on one grid."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from oakgall.collection import Collection
from oakgall.collection.blocks import read_blocks
from oakgall.collection.pictures import Jpegs
from oakgall.specimens.printed.cutting import cut_block
from oakgall.specimens.printed.designs import draw_design
from oakgall.specimens.printed.press import print_impression
from oakgall.vision.arrays import Floats, Grey, Mask
from oakgall.vision.damage.stack import depth_in_block, stack_impressions
from oakgall.vision.detection import Kind
from oakgall.vision.matching.picture import encode_picture

MOST = 16  # impressions of one block


@dataclass(frozen=True, slots=True)
class Stack:
    inks: Grey  # for each impression, from 0 to 255
    shown: Mask
    depth: Floats  # within the block's outline


def read_stacks(folder: Path, held_out: set[str]) -> Iterator[Stack]:
    """Yield the blocks that printed more than once, and in none of the books that are held out."""
    with Collection(folder).reading() as collection:
        jpegs = Jpegs(collection)
        for block in read_blocks(collection):
            if block.is_evidence and held_out.isdisjoint(block.books):
                yield from _stacked([jpegs[impression.id] for impression in block.impressions[:MOST]])


def specimen_stacks(count: int, rng: np.random.Generator) -> Iterator[Stack]:
    """Yield synthetic initials and headpieces, whose dense grounds chapbooks lack."""
    for number in range(count):
        block = cut_block(draw_design(Kind.INITIAL if number % 4 else Kind.HEADPIECE, rng), rng)
        size = int(rng.integers(130, 300))
        pulls = [print_impression(block, rng, size) for _ in range(rng.choice((3, 3, 3, 4, 4, 5)))]
        yield from _stacked([encode_picture(cv2.cvtColor(pull, cv2.COLOR_RGB2GRAY)) for pull in pulls])


def _stacked(jpegs: list[bytes]) -> Iterator[Stack]:
    if laid := stack_impressions(dict(enumerate(jpegs))).values():
        inks = [impression.ink() for impression in laid]
        if (depth := depth_in_block(inks)).max() > 10:
            shown = np.array([impression.shown for impression in laid])
            yield Stack((np.array(inks) * 255).astype(np.uint8), shown, depth)
