"""Repeat the experiment of Licata et al. (section 4.1) on synthetic specimens: 8 inks, 240 images.

Each of 30 hands, with a pen of its own, writes once in every ink, so neither gives the ink away. Each
image is then taken for the ink whose other images are most like it. As a control, the same similarities
are asked for the hand.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import tifffile
from numpy.random import Generator

from oakgall.geometry import Box, Region
from oakgall.inks.compare import InkComparison, compare_sampled
from oakgall.inks.evaluate import evaluate_comparison
from oakgall.inks.reading import sample_captures
from oakgall.progress import silent
from oakgall.sources.captures import Band, Capture
from oakgall.specimens.manuscripts import (
    BISTRE,
    CARBON,
    IRON_GALL,
    PALE_IRON_GALL,
    SEPIA,
    Material,
    Passage,
    colour_scan,
    photograph,
    write_leaf,
)
from oakgall.specimens.scribe import Hand
from oakgall.vision.ink_verdicts import Unit
from oakgall.vision.light import Light

IMAGE = Box(0, 0, 480, 480)  # four of the paper's windows
HANDS = 30
INFRARED = 850  # nm
LETTER_HEIGHTS = (20, 32)  # pixels


def mixed(a: Material, b: Material) -> Material:
    """Return equal parts of two inks, whose densities add."""
    reflectances = np.sqrt(np.multiply(a.reflectances, b.reflectances))
    return Material(f"{a.name} + {b.name}", tuple(reflectances.tolist()), (a.grain + b.grain) / 2)


INKS = (
    *(IRON_GALL, PALE_IRON_GALL, SEPIA, BISTRE, CARBON),
    *(mixed(IRON_GALL, CARBON), mixed(IRON_GALL, BISTRE), mixed(SEPIA, CARBON)),
)


def write_specimens(
    folder: Path, scribes: Sequence[Hand], rng: Generator
) -> Iterator[tuple[Capture, Region]]:
    for ink in INKS:
        for number, hand in enumerate(scribes, 1):
            name = f"{ink.name} {number}"
            leaf = write_leaf(IMAGE.width, IMAGE.height, [Passage(name, IMAGE, ink, hand)], rng, stains=0)
            colour, infrared = folder / f"{name}.tif", folder / f"{name} infrared.tif"
            tifffile.imwrite(colour, colour_scan(leaf, rng), photometric="rgb")
            tifffile.imwrite(infrared, photograph(leaf, INFRARED, rng))
            capture = Capture(name, (Band(str(colour), Light()), Band(str(infrared), Light(INFRARED))))
            yield capture, Region(name, name, IMAGE, {"ink": ink.name, "hand": str(scribes.index(hand))})


def summary(comparison: InkComparison) -> str:
    inks = evaluate_comparison(comparison)
    relabelled = tuple(replace(region, other={"ink": region.other["hand"]}) for region in comparison.regions)
    hands = evaluate_comparison(replace(comparison, regions=relabelled))
    distances = np.array(inks.distances, float)
    others = np.where(np.eye(len(distances), dtype=bool), np.inf, distances).min(axis=1)
    control = "" if hands.auc is None else f"; AUC for the hand {hands.auc:.3f}"
    return (
        f"{comparison.settings}\n  {inks.right} of {len(inks.regions)} right; AUC {inks.auc:.3f}; "
        f"{(distances.diagonal() < others).sum()} of {len(INKS)} inks are nearest to themselves{control}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--one-hand", action="store_true", help="one hand and pen write every image")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--figures", type=Path, help="a folder for the figures of the first run")
    options = parser.parse_args()
    if options.figures:
        options.figures.mkdir(parents=True, exist_ok=True)

    rng = np.random.default_rng(options.seed)
    scribes = [Hand.random(rng, rng.uniform(*LETTER_HEIGHTS), cursive=bool(n % 2)) for n in range(HANDS)]
    if options.one_hand:
        scribes = scribes[:1] * HANDS
    with tempfile.TemporaryDirectory() as scratch:
        captures, regions = zip(*write_specimens(Path(scratch), scribes, rng), strict=True)
        sampled = sample_captures(captures, regions, silent)
    print(f"Synthetic. Inks: {len(INKS)}; hands: {len(set(scribes))}; images: {len(captures)}")
    print(summary(compare_sampled(sampled, Unit.REGION, clusters=len(INKS), folder=options.figures)))
    print(summary(compare_sampled(sampled, Unit.REGION)))
    print(summary(compare_sampled(sampled, Unit.REGION, clusters=len(INKS), colour=True)))
    print(f"{time.process_time():.0f} s of CPU")


if __name__ == "__main__":
    main()
