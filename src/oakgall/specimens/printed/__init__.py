"""Synthetic printed books with known answers.

A design is drawn (`designs`), cut in wood (`cutting`), damaged over the years (`damage`), set among type
(`typesetting`, `layout`) and printed (`press`). `library` does all that for several shops. `trade` prints
crops instead, from shops that lend, copy and inherit blocks (`dealings`). The same `rng` state always gives
the same result.
"""

from oakgall.specimens.printed.cutting import Woodblock, cut_block
from oakgall.specimens.printed.damage import Damage, DamageKind
from oakgall.specimens.printed.designs import draw_design
from oakgall.specimens.printed.designs.marks import Design
from oakgall.specimens.printed.forme import SpecimenOrnament, SpecimenPage
from oakgall.specimens.printed.library import SpecimenBook, make_library
from oakgall.specimens.printed.press import RED, Presswork, print_impression

__all__ = [
    "RED",
    "Damage",
    "DamageKind",
    "Design",
    "Presswork",
    "SpecimenBook",
    "SpecimenOrnament",
    "SpecimenPage",
    "Woodblock",
    "cut_block",
    "draw_design",
    "make_library",
    "print_impression",
]
