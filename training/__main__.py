"""Rebuild the detector and the codes from fresh weights: `python -m training FOLDER...`."""

import argparse
import shutil
from pathlib import Path

import cv2
import torch

from training.codes import learn_codes
from training.detector.labelled import labelled_crops
from training.detector.schedule import train_detector

SHIPPED = Path(__file__).parent.parent / "src/oakgall/vision/learned"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    parser.add_argument(
        "folders", type=Path, nargs="+", help="labelled pages, as training/README.md describes"
    )
    parser.add_argument(
        "--hold-out", type=Path, required=True, help="one more such folder, whose books are left out at first"
    )
    parser.add_argument("--steps", type=int, default=26_000, help="before those books are taken in")
    parser.add_argument(
        "--run", type=Path, default=Path("run"), help="for the models that have not seen them"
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
    train_detector(options.folders, options.hold_out, options.steps, options.run)
    for name in ("codes.npz", "detector.onnx"):
        shutil.copyfile(options.run / name, options.out / name)


if __name__ == "__main__":
    main()
