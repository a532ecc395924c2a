"""Compare the search methods on a folder of labelled crops, and as their strokes thicken and thin.

The folder holds crops/ and crops.csv, with the columns file and block. Rows with 1 under `uncertain`
are left out. The changes to the strokes are synthetic.
"""

import argparse
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from oakgall.ornaments.detection.scans import crop_region
from oakgall.ornaments.evaluate import rank, repeated, score_rankings
from oakgall.parallel import Workers
from oakgall.sources.tables import read_table
from oakgall.vision.arrays import Floats, Grey
from oakgall.vision.lettrine import Method
from oakgall.vision.lettrine.layers import Layer, find_layers
from oakgall.vision.lettrine.signature import best_first, histogram_signature, similarities, tree_signature
from oakgall.vision.matching.picture import Picture, blurred, encode_picture, resized

TOP = 20
SAMPLE = 40  # queries for each change


def reinked(grey: Grey, level: float) -> Grey:
    """Return a print in which all that is darker than `level` is ink, from 0 for ink to 1 for paper.

    Against a level of 0.5, 0.65 moves an edge out by about 0.6 px in 320, and 0.8 by 1.3 px.
    """
    image = resized(grey, 320).astype(np.float32)
    ink, paper = np.percentile(image, (3, 90))
    tone = blurred(np.clip((image - ink) / max(paper - ink, 1), 0, 1), 1.5)
    return (30 + 200 * np.clip((tone - level) * 6 + 0.5, 0, 1)).astype(np.uint8)


CHANGES: dict[str, Callable[[Grey], Grey]] = {
    "much thinner": partial(reinked, level=0.2),
    "thinner": partial(reinked, level=0.35),
    "thicker": partial(reinked, level=0.65),
    "much thicker": partial(reinked, level=0.8),
    "left half": lambda grey: grey[:, : grey.shape[1] // 2],
}
VARIANTS: dict[str, Callable[[Sequence[Layer]], Floats]] = {
    "mst, one zone": partial(tree_signature, zones=1),
    "mst, one zone and one size": lambda layers: tree_signature(layers[-3:], zones=1),
    "pgh, no elongation": partial(histogram_signature, by_elongation=False),
    "pgh, one zone": partial(histogram_signature, zones=1),
    "pgh, one zone, no elongation": partial(histogram_signature, zones=1, by_elongation=False),
    "pgh, one zone and one size": lambda layers: histogram_signature(layers[-3:], zones=1),
}


def print_method(method: Method, jpegs: Mapping[int, bytes], labels: Mapping[int, str]) -> None:
    """Print the figures on real repeats, then how often a changed picture's first result is its block."""
    workers = Workers(1)
    workers.in_process = True
    real, sample = repeated(labels), np.linspace(0, len(jpegs) - 1, SAMPLE).astype(int).tolist()
    greys = [Picture.decode(jpegs[number]).grey for number in sample]
    changed = [encode_picture(change(grey)) for change in CHANGES.values() for grey in greys]
    start = time.process_time()
    rankings = list(rank(method, jpegs, [jpegs[number] for number in real] + changed, TOP + 1, workers))
    seconds = time.process_time() - start
    result = score_rankings(method, dict(zip(real, rankings, strict=False)), labels, TOP)
    print(f"{method}: mAP {result.mean_average_precision:.3f}, top-1 {result.top1:.3f}", end=", ")
    print(f"{len(real)} queries among {len(jpegs)}, {seconds:.0f} s of CPU")
    for place, name in enumerate(CHANGES):
        own = zip(sample, rankings[len(real) + place * SAMPLE :], strict=False)
        right = [bool(ranking) and labels[ranking[0]] == labels[number] for number, ranking in own]
        print(f"  {name:14}{np.mean(right):.2f}", flush=True)


def print_variants(jpegs: Mapping[int, bytes], labels: Mapping[int, str]) -> None:
    layers = [find_layers(Picture.decode(jpeg).grey) for jpeg in jpegs.values()]
    for name, sign in VARIANTS.items():
        values = np.array([sign(layer) for layer in layers], np.float32)
        rankings = {
            query: best_first(similarities(values[query], values)).tolist() for query in repeated(labels)
        }
        print(f"{name:30}mAP {score_rankings(name, rankings, labels, TOP).mean_average_precision:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    rows = [
        row for row in read_table(folder / "crops.csv", ["file", "block"]) if row.text("uncertain") != "1"
    ]
    jpegs = {number: crop_region(folder / row.text("file"))[1] for number, row in enumerate(rows)}
    labels = {number: row.text("block") for number, row in enumerate(rows)}
    print_variants(jpegs, labels)
    for method in reversed(Method):
        print_method(method, jpegs, labels)


if __name__ == "__main__":
    main()
