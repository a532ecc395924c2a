"""Measure ink verdicts against labelled pairs of regions (docs/spectrum.md has the folders' form).

The AUC is the chance that a pair in one dark ink scores above a pair in two. Ties, and pairs that could
not be measured, count half. By spectrum, each manuscript is also judged with a limit set without it.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from oakgall.geometry import Box, Region
from oakgall.inks.compare import compare_by_texture
from oakgall.inks.reading import measure_captures
from oakgall.progress import silent
from oakgall.sources.captures import Capture, CaptureOptions
from oakgall.sources.captures.finding import find_captures
from oakgall.sources.tables import Row, read_table
from oakgall.vision.ink_verdicts import InkPair, InkVerdict, Unit
from oakgall.vision.spectrum.verdict import DIFFERENT_FROM, Sample, judge

HEADROOM = 0.1  # deviations: the limit lies so far above where any interval of one ink began

Judge = Callable[[str, str, float], InkPair]


@dataclass(frozen=True)
class Labelled:
    manuscript: str
    same: bool
    dark: bool
    one_capture: bool
    judged: Callable[[float], InkPair]  # given the limit


def by_spectrum(captures: Sequence[Capture], regions: Sequence[Region]) -> Judge:
    measured = measure_captures(captures, regions, silent)
    samples = {
        region.name: Sample(region.name, region.capture, tiles)
        for region, tiles in zip(measured.regions, measured.tiles, strict=True)
    }
    return lambda a, b, limit: judge(samples[a], samples[b], limit)


def by_texture(captures: Sequence[Capture], regions: Sequence[Region]) -> Judge:
    pairs = {
        frozenset((pair.a, pair.b)): pair for pair in compare_by_texture(captures, regions, Unit.REGION).pairs
    }
    return lambda a, b, _: pairs[frozenset((a, b))]


def name(row: Row, side: str = "") -> str:
    return f"{row.text('capture' + side)}:{row.text('region' + side)}"


def labelled_pairs(folder: Path, method: str) -> Iterator[Labelled]:
    """Compare each group's regions, with none of their labels."""
    captures = find_captures((), CaptureOptions(folder / "bands.csv"))
    labels = read_table(folder / "pairs.csv", ["capture_a", "region_a", "relation", "kind", "group"])
    groups = defaultdict(list)
    for row in read_table(folder / "regions.csv", ["capture", "region", "group", *"xywh"]):
        box = Box(*(int(row.text(column)) for column in "xywh"))
        groups[row.text("group")].append(Region(name(row), row.text("capture"), box))
    for group in dict.fromkeys(row.text("group") for row in labels):
        used = [
            capture for capture in captures if any(capture.name == region.capture for region in groups[group])
        ]
        judged = {"spectrum": by_spectrum, "texture": by_texture}[method](used, groups[group])
        for row in labels:
            if row.text("group") == group:
                yield Labelled(
                    group.split("_")[0],
                    row.text("relation") == "same",
                    row.text("kind") == "dark",
                    row.text("capture_a") == row.text("capture_b"),
                    partial(judged, name(row, "_a"), name(row, "_b")),
                )


def summary(results: Sequence[tuple[Labelled, InkPair]]) -> str:
    def called(verdict: InkVerdict, chosen: Callable[[Labelled], bool]) -> str:
        hits = [pair.verdict is verdict for label, pair in results if chosen(label)]
        return f"{sum(hits)}/{len(hits)}"

    figures = {
        "false alarms": called(InkVerdict.DIFFERENT, lambda labelled: labelled.same),
        "missed": called(InkVerdict.INDISTINGUISHABLE, lambda labelled: not labelled.same),
        "found": called(InkVerdict.DIFFERENT, lambda labelled: not labelled.same and labelled.dark),
        "coloured": called(InkVerdict.DIFFERENT, lambda labelled: not labelled.same and not labelled.dark),
        "decided": called(
            InkVerdict.INDISTINGUISHABLE, lambda labelled: labelled.same and labelled.one_capture
        ),
    }
    a, b = (
        np.array([pair.similarity for label, pair in results if label.dark and label.same is same], float)
        for same in (True, False)
    )
    if a.size and b.size:
        auc = (1 + (a[:, None] > b).mean() - (a[:, None] < b).mean()) / 2
        figures["AUC"] = f"{auc:.3f} (medians {np.nanmedian(a):.2f} and {np.nanmedian(b):.2f})"
    return ", ".join(f"{figure} {value}" for figure, value in figures.items())


def print_left_out(results: Sequence[tuple[Labelled, InkPair]]) -> None:
    pooled = []
    for manuscript in dict.fromkeys(label.manuscript for label, _ in results):
        lows = [
            pair.low for label, pair in results if label.same and label.manuscript != manuscript and pair.low
        ]
        if lows:
            limit = max(lows) + HEADROOM
            own = [(label, label.judged(limit)) for label, _ in results if label.manuscript == manuscript]
            print(f"{manuscript} left out, limit {limit:.2f}: {summary(own)}")
            pooled += own
    if pooled:
        print(f"All, each left out: {summary(pooled)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--method", choices=("spectrum", "texture"), default="spectrum")
    options = parser.parse_args()
    results = []
    for folder in options.folders:
        start = time.process_time()
        own = [(label, label.judged(DIFFERENT_FROM)) for label in labelled_pairs(folder, options.method)]
        print(f"{folder.name}: {summary(own)}; {time.process_time() - start:.1f} s of CPU")
        results += own
    print(f"All: {summary(results)}")
    print_left_out(results)


if __name__ == "__main__":
    main()
