"""Measure surveys and verdicts on whole leaves whose inks are labelled.

leaves.csv has the columns capture, file, document and the leaf's box: x, y, w, h. regions.csv has capture,
a box, ink, role (main or addition) and, for an addition, kind (coloured, dark or pencil).
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np

import oakgall
from oakgall import Box, InkVerdict
from oakgall.inks.maps import BLANK, UNASSIGNED, from_map
from oakgall.sources.tables import Row, read_table

SPLIT, OFF_THE_LEAF = 0.2, 0.02  # of a box of the main ink, and of all grouped writing: in another group


def box_of(row: Row) -> Box:
    return Box(*(int(row.number(side)) for side in "xywh"))


def kind_of(row: Row) -> str:
    return "coloured" if row.text("kind") == "coloured" else "dark"


def surveyed(file: Path, leaf: Box, regions: Sequence[Row]) -> Iterator[tuple[str, bool]]:
    survey = oakgall.survey_inks(file)
    whole = Box(0, 0, survey.captures[0].width, survey.captures[0].height)
    labels = cv2.resize(
        from_map(survey.maps[0].strokes), (whole.width, whole.height), None, 0, 0, cv2.INTER_NEAREST
    )
    texts = [labels[box_of(row).slices] for row in regions if row.text("role") == "main"]
    main = (
        1
        + np.bincount(np.concatenate([text.ravel() for text in texts]), minlength=256)[1:UNASSIGNED].argmax()
    )
    grouped = (labels != BLANK) & (labels != UNASSIGNED)
    others = grouped & (labels != main)
    shares = [
        others[box_of(row).slices].sum() / max(1, np.count_nonzero(labels[box_of(row).slices]))
        for row in regions
    ]
    on_leaf = others[leaf.grown(whole.height / 100, whole.height / 100).intersection(whole).slices].sum()
    is_split = any(
        share > SPLIT for row, share in zip(regions, shares, strict=True) if row.text("role") == "main"
    )
    yield "Leaves with a false group", is_split or others.sum() - on_leaf > OFF_THE_LEAF * grouped.sum()
    yield from (("Boxes of the main ink with no writing found", not text.any()) for text in texts)
    for row, share in zip(regions, shares, strict=True):
        if row.text("role") == "addition":
            yield f"Additions mapped, {kind_of(row)}", share > 0.5


def compared(file: Path, regions: Sequence[Row]) -> Iterator[tuple[str, bool]]:
    pairs = oakgall.compare_inks(file, regions=list(map(box_of, regions))).pairs
    for both, pair in zip(combinations(regions, 2), pairs, strict=True):
        a, b = sorted(both, key=lambda row: row.text("role"))
        if a.text("ink") == b.text("ink"):
            yield "One ink called different", pair.verdict is InkVerdict.DIFFERENT
        elif (a.text("role"), b.text("role")) == ("addition", "main"):
            yield f"Additions told from the main ink, {kind_of(a)}", pair.verdict is InkVerdict.DIFFERENT


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    regions = list(read_table(folder / "regions.csv", ["capture", *"xywh", "ink", "role"]))
    outcomes, documents = defaultdict(list), defaultdict(list)
    for leaf in read_table(folder / "leaves.csv", ["capture", "file", "document", *"xywh"]):
        file = folder / leaf.text("file")
        own = [row for row in regions if row.text("capture") == leaf.text("capture")]
        for measure, outcome in (*surveyed(file, box_of(leaf), own), *compared(file, own)):
            outcomes[measure].append(outcome)
        if len(inks := {row.text("ink") for row in own}) == 1:
            documents[leaf.text("document"), *inks].append(file)
    for files in (files for files in documents.values() if files[1:]):
        outcomes["One ink called different"] += [
            pair.verdict is InkVerdict.DIFFERENT for pair in oakgall.compare_inks(files).pairs
        ]
    for measure, own in sorted(outcomes.items()):
        print(f"{measure}: {sum(own)} of {len(own)}")


if __name__ == "__main__":
    main()
