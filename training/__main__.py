"""Rebuild both learned files from fresh weights: `python -m training FOLDER...`."""

import argparse
import shutil
import tempfile
from pathlib import Path

import cv2
import numpy as np
import torch

from training.codes import learn_codes
from training.detector.fit import fit
from training.detector.labelled import FOLDS, labelled_crops
from training.detector.network import Detector, export
from training.detector.patches import Patches
from training.detector.specimens import write_specimens
from training.detector.stock import read_stock

SHIPPED = Path(__file__).parent.parent / "src/oakgall/vision/learned"
SPECIMEN_SHARE = 0.15  # of pages and blocks: specimens are much alike, and real scans are what matters
SPECIMEN_PRINTERS, SPECIMEN_SEED = 10, 100
FIRST_RATE, LAST_RATE = 4e-3, 1e-3
LAST_SHARE = 0.12  # further steps, on all the books


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    parser.add_argument(
        "folders", type=Path, nargs="+", help="labelled pages, as training/README.md describes"
    )
    parser.add_argument(
        "--hold-out",
        type=int,
        choices=range(FOLDS),
        default=0,
        help="the fifth of the books to leave out at first",
    )
    parser.add_argument("--steps", type=int, default=17_000, help="before those books are taken in")
    parser.add_argument(
        "--run", type=Path, default=Path("run"), help="for held.onnx, which has not seen them"
    )
    parser.add_argument("--out", type=Path, default=SHIPPED, help="for detector.onnx and codes.npz")
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    torch.manual_seed(0)
    torch.set_flush_denormal(True)  # dead units otherwise slow a CPU down
    for folder in (options.run, options.out):
        folder.mkdir(parents=True, exist_ok=True)
    learn_codes(
        [crop.file for folder in options.folders for crop in labelled_crops(folder)],
        options.run / "codes.npz",
    )
    with tempfile.TemporaryDirectory() as scratch:
        write_specimens(Path(scratch), SPECIMEN_PRINTERS, SPECIMEN_SEED)
        specimens = read_stock([Path(scratch)])
    detector = Detector()
    stages = (
        ("held.onnx", options.hold_out, options.steps, FIRST_RATE),
        ("detector.onnx", None, round(LAST_SHARE * options.steps), LAST_RATE),
    )
    for seed, (name, held_out, steps, rate) in enumerate(stages):
        stocks = [read_stock(options.folders, held_out), specimens]
        fit(
            detector,
            Patches(np.random.default_rng(seed), stocks, [1 - SPECIMEN_SHARE, SPECIMEN_SHARE]),
            steps,
            rate,
        )
        export(detector, options.run / name)
    for name in ("codes.npz", "detector.onnx"):
        shutil.copyfile(options.run / name, options.out / name)


if __name__ == "__main__":
    main()
