"""Cut the working picture of a box that a person has drawn."""

from pathlib import Path

import cv2

from oakgall.geometry import Box
from oakgall.ornaments.detection.detect import classify_crop
from oakgall.ornaments.matching.picture import encode_picture, with_margin
from oakgall.records.books import Page
from oakgall.records.ornaments import Sighting
from oakgall.workflows.pictures.sight import read_crop


def sight_box(page: Page, box: Box, folder: Path) -> Sighting:
    crop = read_crop(page, with_margin(box, page.width, page.height), folder)
    grey = cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY) if crop.ndim == 3 else crop
    if grey.itemsize > 1:  # cameras use any part of the 16 bits
        grey = cv2.convertScaleAbs(grey, alpha=255 / max(int(grey.max()), 1))
    return Sighting(box, classify_crop(grey), encode_picture(grey))
