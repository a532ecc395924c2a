"""Synthetic pictures for what takes no collection: two leaves in colour and infrared, and two ornaments."""

import csv
from pathlib import Path

import cv2
import numpy as np
import tifffile
from PIL import Image

from oakgall.specimens.printed.press import print_impression
from oakgall.specimens.printed.trade import commission
from oakgall.specimens.saving import write_specimen_manuscript
from oakgall.vision.detection import Kind


def write_pictures(folder: Path, times: int) -> None:
    """Write them so many times the specimens' size each way."""
    rng = np.random.default_rng(0)
    tables = write_specimen_manuscript(folder / "inks", rng)
    for file in (folder / "inks").glob("*.tif"):
        tifffile.imwrite(file, cv2.resize(tifffile.imread(file), None, fx=times, fy=times))
    with tables.regions.open(newline="", encoding="utf-8") as file:
        heading, *rows = csv.reader(file)
    with tables.regions.open("w", newline="", encoding="utf-8") as file:
        scaled = [[*row[:2], *(int(side) * times for side in row[2:6]), row[6]] for row in rows]
        csv.writer(file).writerows([heading, *scaled])
    block = commission(Kind.INITIAL, 1520, rng).block
    for name in "ab":
        image = cv2.resize(print_impression(block, rng), None, fx=times**2, fy=times**2)
        Image.fromarray(image).save(folder / f"{name}.jpg")
