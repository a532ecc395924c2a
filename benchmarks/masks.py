"""Score `ink mask` against ground truth, by the F-measure of its pixels.

Each folder holds a bands table, bands.csv, and masks.csv with the columns capture, file and white_is.
The rows whose white_is is `ink` are scored.
"""

import argparse
import csv
from pathlib import Path

import numpy as np

from oakgall import CaptureOptions, mask_ink
from oakgall.sources.images import read_image


def f_measures(folder: Path) -> dict[str, float]:
    with (folder / "masks.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["white_is"] == "ink"]
    scores = {}
    for row in rows:
        found = mask_ink(row["capture"], CaptureOptions(bands=folder / "bands.csv")).ink
        truth = np.atleast_3d(read_image(folder / row["file"]))[..., 0] >= 128
        scores[row["capture"]] = float(2 * (found & truth).sum() / (found.sum() + truth.sum()))
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    for folder in parser.parse_args().folders:
        scores = f_measures(folder)
        worst = ", ".join(f"{name} {scores[name]:.2f}" for name in sorted(scores, key=scores.__getitem__)[:3])
        print(f"{folder.name}: mean {np.mean(list(scores.values())):.3f} of {len(scores)}; lowest {worst}")


if __name__ == "__main__":
    main()
