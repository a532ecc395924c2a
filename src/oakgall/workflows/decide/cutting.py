"""Cut the working picture of a box that a person has drawn."""

from pathlib import Path

from oakgall.geometry import Box
from oakgall.ornaments.detection.detect import classify_crop
from oakgall.ornaments.matching.picture import encode_picture, with_margin
from oakgall.records.books import Page
from oakgall.records.ornaments import Sighting
from oakgall.sources.images.tones import to_grey
from oakgall.workflows.pictures.sight import read_crop


def sight_box(page: Page, box: Box, folder: Path) -> Sighting:
    grey = to_grey(read_crop(page, with_margin(box, page.width, page.height), folder))
    return Sighting(box, classify_crop(grey), encode_picture(grey))
