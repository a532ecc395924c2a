"""Train the ornament detector on a folder of labelled pages, and export it."""

import argparse
from pathlib import Path

import cv2
import numpy as np
import torch

from training.detector.fit import fit
from training.detector.labelled import FOLDS
from training.detector.network import Detector, export
from training.detector.patches import Patches
from training.detector.stock import read_stock

SPECIMEN_SHARE = 0.18  # of pages and blocks: specimens are much alike, and real scans are what matters


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m training.detector", description=__doc__)
    parser.add_argument("folder", type=Path, help="labelled pages, as training/README.md describes")
    parser.add_argument("--specimens", type=Path, help="a folder of synthetic pages to mix in")
    parser.add_argument(
        "--hold-out", type=int, choices=range(FOLDS), help="leave out this fifth of the books"
    )
    parser.add_argument("--resume", type=Path, help="a checkpoint to start from")
    parser.add_argument(
        "--out", type=Path, default=Path("detector.onnx"), help="its checkpoint goes beside it"
    )
    parser.add_argument("--steps", type=int, default=8000)
    parser.add_argument("--rate", type=float, default=4e-3, help="the highest learning rate")
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    cv2.setNumThreads(1)
    torch.manual_seed(options.seed)
    torch.set_flush_denormal(True)  # dead units otherwise slow a CPU down
    stocks, shares = [read_stock(options.folder, options.hold_out)], [1.0]
    if options.specimens:
        stocks, shares = [*stocks, read_stock(options.specimens)], [1 - SPECIMEN_SHARE, SPECIMEN_SHARE]
    detector = Detector()
    if options.resume:
        detector.load_state_dict(torch.load(options.resume, weights_only=True))
    options.out.parent.mkdir(parents=True, exist_ok=True)
    patches = Patches(np.random.default_rng(options.seed), stocks, shares)
    fit(detector, patches, options.steps, options.rate, options.out.with_suffix(".pt"))
    export(detector, options.out)


if __name__ == "__main__":
    main()
