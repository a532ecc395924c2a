"""Measure how well ink similarity ranks labelled pairs of regions (docs/texture.md has the folder's form).

The AUC is the chance that a pair in one ink scores above a pair in two. Ties, and pairs that could not
be measured, count half. Only dark inks count: a rubric against text is too easy.
"""

import argparse
import csv
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from oakgall.records.inks import InkComparison, InkMethod
from oakgall.sources.tables import Row, read_table
from oakgall.workflows.inks.compare import compare_inks


def compare_group(folder: Path, regions: Sequence[Row], method: InkMethod) -> InkComparison:
    """Compare one group's regions, with none of their labels."""
    with tempfile.TemporaryDirectory() as scratch:
        table = Path(scratch) / "regions.csv"
        with table.open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(["name", "capture", *"xywh"])
            writer.writerows([name(row), row.text("capture"), *map(row.text, "xywh")] for row in regions)
        return compare_inks(folder / "bands.csv", table, method=method)


def name(row: Row, side: str = "") -> str:
    return f"{row.text('capture' + side)}:{row.text('region' + side)}"


def labelled_scores(comparison: InkComparison, labels: Sequence[Row], relation: str) -> Iterator[float]:
    scores = {frozenset((pair.a, pair.b)): pair.similarity for pair in comparison.pairs}
    for row in labels:
        pair = frozenset((name(row, "_a"), name(row, "_b")))
        if pair in scores and (row.text("relation"), row.text("kind")) == (relation, "dark"):
            yield np.nan if (score := scores[pair]) is None else score


def summary(same: Sequence[float], different: Sequence[float]) -> str:
    counts = f"{len(same)} pairs in one ink, {len(different)} in two"
    if not same or not different:
        return counts
    a, b = np.array(same)[:, None], np.array(different)
    auc = (1 + (a > b).mean() - (a < b).mean()) / 2
    return f"{counts}, AUC {auc:.3f}, medians {np.nanmedian(a):.2f} and {np.nanmedian(b):.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--method", type=InkMethod, choices=list(InkMethod), default=InkMethod.AUTO)
    options = parser.parse_args()
    labels = read_table(options.folder / "pairs.csv", ["capture_a", "region_a", "relation", "kind"])
    groups = defaultdict(list)
    for row in read_table(options.folder / "regions.csv", ["capture", "region", "group", *"xywh"]):
        groups[row.text("group")].append(row)

    start = time.process_time()
    same: list[float] = []
    different: list[float] = []
    for group, regions in groups.items():
        if len(regions) > 1:
            comparison = compare_group(options.folder, regions, options.method)
            one, two = (list(labelled_scores(comparison, labels, kind)) for kind in ("same", "different"))
            print(f"{group}: {summary(one, two)} ({comparison.settings})")
            same += one
            different += two
    print(f"All: {summary(same, different)}; {time.process_time() - start:.1f} s of CPU")


if __name__ == "__main__":
    main()
