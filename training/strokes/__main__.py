"""Rebuild the network that finds writing from fresh weights: `python -m training.strokes MASKED SCANS`."""

import argparse
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader, IterableDataset

from oakgall.vision.strokes import input_planes
from training.__main__ import SHIPPED
from training.descent import Descent
from training.strokes.network import StrokeFinder, export
from training.strokes.patches import MaskedPage, Patches, read_scan

BATCH = 8  # patches
RATE = 5e-3
REPORT_EVERY = 1000  # steps


class Batches(IterableDataset[list[Tensor]]):
    def __init__(self, patches: Patches) -> None:
        self.patches = patches

    def __iter__(self) -> Iterator[list[Tensor]]:
        cv2.setNumThreads(1)
        while True:
            greys, inks, known = zip(*(self.patches() for _ in range(BATCH)), strict=True)
            parts = [input_planes(grey.astype(np.float32)) for grey in greys], inks, known
            yield [torch.from_numpy(np.array(part, np.float32)) for part in parts]


def fit(finder: StrokeFinder, patches: Patches, steps: int) -> None:
    descent = Descent(finder, steps, RATE, decay=0.03, max_norm=1.0)
    recent, start = 0.0, time.monotonic()
    batches = DataLoader(Batches(patches), batch_size=None, num_workers=1)
    for step, (planes, ink, known) in enumerate(islice(batches, steps), 1):
        logits = functional.pixel_shuffle(finder(planes.contiguous(memory_format=torch.channels_last)), 2)[
            :, 0
        ]
        found = logits.sigmoid() * known
        # Each patch's own F-measure, so that thin, sparse writing counts as much as bold.
        dice = 1 - (2 * (found * ink).sum((1, 2)) + 200) / ((found + ink).sum((1, 2)) + 200)
        loss = functional.binary_cross_entropy_with_logits(logits, ink, known) + 0.3 * dice.mean()
        descent.step(loss)
        recent += loss.item() / REPORT_EVERY
        if step % REPORT_EVERY == 0:
            print(f"step {step}: loss {recent:.4f}, {time.monotonic() - start:.0f} s", flush=True)
            recent = 0


def main() -> None:
    parser = argparse.ArgumentParser("python -m training.strokes", description=__doc__)
    parser.add_argument("masked", type=Path, help="a folder of SET_NAME_source.png and SET_NAME_target.png")
    parser.add_argument("scans", type=Path, help="a folder of whole leaves as JPEG, for their borders")
    parser.add_argument("--hold-out", required=True, metavar="SET", help="is left out")
    parser.add_argument("--steps", type=int, default=8_000)
    parser.add_argument("--out", type=Path, default=SHIPPED / "strokes.onnx")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    sources = sorted(options.masked.glob("*_source.png"))
    pages = [MaskedPage.read(file) for file in sources if not file.name.startswith(options.hold_out)]
    scans = [read_scan(file) for file in sorted(options.scans.glob("*.jpg"))]
    print(f"{len(pages)} pages with masks, and {len(scans)} scans", flush=True)
    finder = StrokeFinder()
    fit(finder, Patches(pages, scans, np.random.default_rng(0)), options.steps)
    export(finder, options.out)


if __name__ == "__main__":
    main()
