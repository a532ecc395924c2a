"""Say whether two sets of tiles are in different inks, and why."""

from dataclasses import dataclass

import numpy as np

from oakgall.inks.spectrum.difference import difference, summarise
from oakgall.inks.spectrum.shapes import tones_of
from oakgall.inks.spectrum.tiles import Tiles
from oakgall.records.inks import InkPair, InkVerdict

VERSION = 1
DIFFERENT_FROM = 2.0


@dataclass(frozen=True, slots=True, eq=False)
class Sample:
    """Named writing to judge. Use one for all the pairs that it is in: it keeps its summaries."""

    name: str
    capture: str
    tiles: Tiles


def judge(a: Sample, b: Sample) -> InkPair:
    """Compare two samples, using nothing but themselves."""
    shared = [name for name in a.tiles.measured if name in b.tiles.measured]
    if len(shared) < 2 or min(len(a.tiles), len(b.tiles)) < 6:
        return InkPair(a.name, b.name, None, InkVerdict.INCONCLUSIVE, "Too little ink, or too few bands.")
    found = [
        difference(*(summarise(one.tiles.along(shared), tone, np.random.default_rng(0)) for one in (a, b)))
        for tone in tones_of(a.tiles, b.tiles)
    ]
    size, low, high = (
        min(one.size for one in found),
        min(one.low for one in found),
        max(one.high for one in found),
    )
    verdict = InkVerdict.INCONCLUSIVE
    if low > DIFFERENT_FROM:
        verdict = InkVerdict.DIFFERENT
    if high < DIFFERENT_FROM:
        verdict = InkVerdict.INDISTINGUISHABLE
    reason = f"They are {size:.1f} deviations apart."
    return InkPair(a.name, b.name, 1 / (1 + (size / DIFFERENT_FROM) ** 2), verdict, reason, size, low, high)
