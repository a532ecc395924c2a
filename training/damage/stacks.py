"""The real impressions to learn from: those of each block of a collection, on one grid."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from oakgall.collection import Collection
from oakgall.collection.blocks import read_blocks
from oakgall.collection.pictures import Jpegs
from oakgall.vision.arrays import Floats, Grey, Mask
from oakgall.vision.damage.stack import depth_in_block, stack_impressions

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
                own = {impression.id: jpegs[impression.id] for impression in block.impressions[:MOST]}
                if laid := stack_impressions(own).values():
                    inks = [impression.ink() for impression in laid]
                    if (depth := depth_in_block(inks)).max() > 10:
                        shown = np.array([impression.shown for impression in laid])
                        yield Stack((np.array(inks) * 255).astype(np.uint8), shown, depth)
