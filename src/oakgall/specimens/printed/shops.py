"""Imaginary printing shops and their stocks of blocks."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from oakgall.records.ornaments import Kind
from oakgall.specimens.chance import pick
from oakgall.specimens.latin import INITIALS
from oakgall.specimens.printed.cutting import cut_block
from oakgall.specimens.printed.designs import draw_design
from oakgall.specimens.printed.fonts import Face
from oakgall.specimens.printed.forme import MEASURE, StockBlock
from oakgall.specimens.printed.typesetting import Fount

_SIGNS = (
    "Heron", "Pomegranate", "Salamander", "Astrolabe", "Hedgehog", "Lantern",
    "Tortoise", "Quince", "Comet", "Otter", "Thistle", "Hourglass",
)  # fmt: skip
_INITIALS_EACH = 4  # few, so that they recur even in short books


@dataclass(frozen=True, slots=True, eq=False)
class Shop:
    name: str
    fount: Fount
    initials: tuple[StockBlock, ...]
    headpiece: StockBlock
    tailpiece: StockBlock
    device: StockBlock
    illustration: StockBlock
    fleurons: StockBlock
    figures: tuple[StockBlock, ...]

    def aged(self, damage: int) -> "Shop":
        """Return the shop once its initials, headpiece and device have each had so many mishaps."""
        return replace(
            self,
            initials=tuple(replace(initial, damage=damage) for initial in self.initials),
            headpiece=replace(self.headpiece, damage=damage),
            device=replace(self.device, damage=damage),
        )


def shop_name(number: int) -> str:
    round_, sign = divmod(number, len(_SIGNS))
    return f"Shop of the {_SIGNS[sign]}" + (f" {round_ + 1}" if round_ else "")


def found_shop(number: int, rival: Shop | None, rng: Generator) -> Shop:
    """Return a shop with new blocks. Its first initial is a recut copy of the rival's second."""
    initials = []
    if rival:
        model = rival.initials[1]
        initials.append(replace(model, block=cut_block(model.block.design, rng)))
    letters = [letter for letter in INITIALS if all(letter != copy.block.design.letter for copy in initials)]
    for letter in rng.permutation(letters)[len(initials) : _INITIALS_EACH]:
        initials.append(_commission(Kind.INITIAL, rng, rng.uniform(205, 280), letter=str(letter)))
    return Shop(
        name=shop_name(number),
        fount=Fount(pick(rng, (Face.ROMAN, Face.ROMAN, Face.ITALIC)), int(rng.integers(29, 34))),
        initials=tuple(initials),
        headpiece=_commission(Kind.HEADPIECE, rng, MEASURE),
        tailpiece=_commission(Kind.TAILPIECE, rng, rng.uniform(240, 300)),
        device=_commission(Kind.DEVICE, rng, rng.uniform(380, 440)),
        illustration=_commission(Kind.ILLUSTRATION, rng, rng.uniform(430, 500), tallest=520),
        fleurons=_commission(Kind.FLEURON, rng, MEASURE),
        figures=tuple(_commission(Kind.ILLUSTRATION, rng, 290, tallest=400, figure=True) for _ in range(2)),
    )


def _commission(
    kind: Kind,
    rng: Generator,
    size: float,
    letter: str | None = None,
    tallest: float = 560,
    figure: bool = False,
) -> StockBlock:
    """Return a new block of this size, or as large as fits the page."""
    block = cut_block(draw_design(kind, rng, letter, figure=figure), rng)
    height, width = block.face.shape
    return StockBlock(block, min(size, np.sqrt(width * height) * min(MEASURE / width, tallest / height)))
