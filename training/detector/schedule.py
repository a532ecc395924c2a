"""Train the detector, first without the books of one folder, so that it can be measured on them."""

import tempfile
from copy import deepcopy
from pathlib import Path

import numpy as np

from training.detector.fit import fit
from training.detector.labelled import FOLDS, books_in_fold, labelled_pages
from training.detector.network import Detector, export
from training.detector.patches import Patches
from training.detector.specimens import write_specimens
from training.detector.stock import pooled, read_books

SPECIMEN_PRINTERS, SPECIMEN_SEED = 10, 100
# The side of a patch, the share of the steps and the rate. Small patches cost less.
STAGES = ((320, 0.5, 5e-3), (256, 0.5, 3e-3))
LAST_SHARE, LAST_RATE = 0.02, 7e-4  # further steps, with the held-out books


def train_detector(folders: list[Path], held_out: Path, steps: int, run: Path) -> None:
    """Write unseen.onnx, then from it fold-N.onnx without each fifth of those books, and detector.onnx."""
    with tempfile.TemporaryDirectory() as scratch:
        write_specimens(Path(scratch), SPECIMEN_PRINTERS, SPECIMEN_SEED)
        specimens = pooled([read_books(Path(scratch))])
    books = [read_books(folder) for folder in (*folders, held_out)]
    patches = Patches(np.random.default_rng(0), pooled(books, without=books[-1]), specimens)
    unseen = Detector()
    for side, share, rate in STAGES:
        patches.side = side
        fit(unseen, patches, round(share * steps), rate)
    export(unseen, run / "unseen.onnx")
    pages = labelled_pages(held_out)
    folds = {f"fold-{fold}": books_in_fold(pages, fold) for fold in range(FOLDS)}
    for name, left_out in ({"detector": set()} | folds).items():
        detector, patches.real = deepcopy(unseen), pooled(books, without=left_out)
        fit(detector, patches, round(LAST_SHARE * steps), LAST_RATE)
        export(detector, run / f"{name}.onnx")
