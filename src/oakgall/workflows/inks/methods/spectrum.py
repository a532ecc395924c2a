"""Compare inks by spectrum."""

import math
from collections import defaultdict
from itertools import combinations

from oakgall.errors import InputError
from oakgall.inks.spectrum.curve import curve_of
from oakgall.inks.spectrum.sample import Sample
from oakgall.inks.spectrum.tiles import Tiles, join_tiles
from oakgall.inks.spectrum.verdict import VERSION, judge
from oakgall.records.inks import InkComparison, InkMethod, Unit
from oakgall.workflows.inks.methods.measuring import Measured
from oakgall.workflows.progress import Progress, counted


def compare_by_spectrum(measured: Measured, by: Unit, progress: Progress) -> InkComparison:
    """Judge every pair. By capture, a page's regions are pooled, and the ink of most of them is judged."""
    parts: dict[tuple[str, str], list[Tiles]] = defaultdict(list)
    for region, tiles in zip(measured.regions, measured.tiles, strict=True):
        parts[region.name if by is Unit.REGION else region.capture, region.capture].append(tiles)
    if len(parts) < 2:
        causes = [failure.cause for failure in measured.failures]
        raise InputError("\n".join([*causes, f"That leaves fewer than two {by}s to compare."]))
    samples = [Sample(name, capture, join_tiles(tiles)) for (name, capture), tiles in parts.items()]
    pairs = (judge(a, b) for a, b in combinations(samples, 2))
    return InkComparison(
        InkMethod.SPECTRUM,
        VERSION,
        by,
        settings=None,
        captures=measured.captures,
        regions=measured.regions,
        profiles=(),
        pairs=tuple(counted(pairs, math.comb(len(samples), 2), "Comparing inks", progress)),
        failures=measured.failures,
        curves=tuple(curve_of(sample) for sample in samples),
    )
