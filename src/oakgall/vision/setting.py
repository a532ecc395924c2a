"""Tell whether two pages were printed from one setting of type, or only have the same words set again.

A compositor who follows a printed copy keeps its lines, but not its spaces and sorts. So two pages are
laid on one another, and each tile of print must find itself in the other nearly letter for letter.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from oakgall.geometry import Box
from oakgall.vision.arrays import Array, Floats, Grey, Mask
from oakgall.vision.matching.measures import ink_of
from oakgall.vision.matching.overlay import Overlay
from oakgall.vision.matching.picture import Part, blurred, resized

METHOD = "tiles-1"
PAGE_SIZE, QUALITY = 512, 50  # px, as the square root of the area. The page's picture costs about 29 kB

LAYOUT_CELLS = (90, 40)  # rows and columns round an ornament, each an eightieth of the page's size
LAYOUT_SCALES = np.geomspace(0.85, 1 / 0.85, 11)  # scans of one page show more or less of its margins
LAYOUT_REACH = 2  # cells: two boxes of one ornament are never quite alike
LIKE_LAYOUTS = 0.36  # nine in ten other pages with the block stay under 0.31

KEYPOINTS, MIN_INLIERS = 700, 12
CURL = 25  # px that a curled page may stray from a flat one
TILE, REACH = 28, 4  # px
MIN_TILES = 25  # about three lines of text. Fewer may be a standing imprint or a running title
PRINTED = 0.6  # of the detail that the busier tiles have. With less, a tile is paper or show-through
WEAKEST = 30  # the percentile of the tiles that speaks for a page: a stamp or a corrected line spoils a few
ONE_SETTING = 0.67  # small type that was set again line for line reaches 0.63
DIFFERING = 0.5  # for one tile


def encode_page(grey: Grey) -> bytes:
    """Return the picture of a whole page, as the JPEG that a collection keeps."""
    small = resized(grey, min(PAGE_SIZE, grey.size**0.5))
    return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, QUALITY, cv2.IMWRITE_JPEG_OPTIMIZE, 1])[
        1
    ].tobytes()


class PrintedPage:
    """A page's picture, and where its ornaments are. Those say nothing of the type."""

    def __init__(self, jpeg: bytes, ornaments: Sequence[Part]) -> None:
        self.grey: Grey = np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE))
        self.is_type = np.ones(self.grey.shape, np.uint8)
        for part in ornaments:
            self.is_type[self._box(part).grown(5, 5).intersection(self._box(Part())).slices] = 0

    def _box(self, part: Part) -> Box:
        return part.box(*self.grey.shape[::-1])

    @cached_property
    def detail(self) -> Floats:
        image = self.grey.astype(np.float32)
        return blurred(image, 0.7) - blurred(image, 2.7)

    @cached_property
    def keypoints(self) -> tuple[Floats, Array | None]:
        even = cv2.normalize(self.detail, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
        found, codes = cv2.ORB_create(KEYPOINTS, nlevels=3, edgeThreshold=16).detectAndCompute(
            even, self.is_type
        )
        return np.array([keypoint.pt for keypoint in found], np.float32), codes

    @cached_property
    def _words(self) -> Floats:
        small = cv2.resize(self.grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA).astype(np.float32)
        words = blurred(small, 1.3) - blurred(small, 3.5)
        words *= cv2.resize(self.is_type, words.shape[::-1])
        return np.clip(words / (words.std() + 1e-6), -2, 2)

    def layout(self, ornament: Part, scale: float = 1, reach: int = 0) -> Floats:
        """Return the lines and gaps round an ornament as unit rows, one for each shift within reach."""
        (rows, columns), (height, width) = LAYOUT_CELLS, self._words.shape
        cell = scale * self._words.size**0.5 / 80
        x = width * (ornament.left + ornament.right) / 2 - cell * (columns / 2 + reach)
        y = height * (ornament.top + ornament.bottom) / 2 - cell * (rows / 2 + reach)
        shape = columns + 2 * reach, rows + 2 * reach
        matrix = np.array([[cell, 0, x], [0, cell, y]])
        cells = cv2.warpAffine(self._words, matrix, shape, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
        shifted = sliding_window_view(cells, LAYOUT_CELLS).reshape(-1, rows * columns)
        return shifted / (np.linalg.norm(shifted, axis=1, keepdims=True) + 1e-6)

    def likeness_of_layouts(self, ornament: Part, others: Floats) -> Floats:
        """Return how well each of these layouts, round other impressions of the block, fits this page."""
        own = np.concatenate([self.layout(ornament, scale, LAYOUT_REACH) for scale in LAYOUT_SCALES])
        return (own @ others.T).max(axis=0)


@dataclass(frozen=True, slots=True, eq=False)
class Collation:
    """A second page laid on a first, and compared tile by tile."""

    homography: Floats  # from the first's pixels to the second's
    correlations: Floats
    compared: Mask  # the tiles in which either has type

    @property
    def agreement(self) -> float:
        found = self.correlations[self.compared]
        return float(np.percentile(found, WEAKEST)) if len(found) >= MIN_TILES else 0.0

    def differing(self) -> list[Box]:
        places = np.argwhere(self.compared & (self.correlations < DIFFERING)).tolist()
        return [Box(column * TILE, row * TILE, TILE, TILE) for row, column in places]


def collate(a: PrintedPage, b: PrintedPage) -> Collation | None:
    """Return None if their type cannot be laid together."""
    if (homography := _register(a, b)) is None:
        return None
    other, is_type = (_laid_on(a, image, homography) for image in (b.detail, b.is_type))
    rows, columns = (side // TILE for side in a.grey.shape)
    usable = (a.is_type & is_type).astype(np.float32)
    own, other = a.detail * usable, other * usable

    def tiles(image: Floats) -> Floats:
        return cv2.resize(
            image[: rows * TILE, : columns * TILE], (columns, rows), interpolation=cv2.INTER_AREA
        )

    strengths = [np.sqrt(tiles(image * image)) for image in (own, other)]
    printed = np.maximum(*(strength / (np.percentile(strength, 90) + 1e-6) for strength in strengths))
    compared = (printed > PRINTED) & (tiles(usable) > 0.7)
    padded, correlations = np.pad(other, REACH), np.zeros((rows, columns), np.float32)
    for row, column in np.argwhere(compared):
        tile = Box(column * TILE, row * TILE, TILE, TILE)
        around = padded[Box(tile.x, tile.y, TILE + 2 * REACH, TILE + 2 * REACH).slices]
        correlations[row, column] = cv2.matchTemplate(around, own[tile.slices], cv2.TM_CCOEFF_NORMED).max()
    return Collation(homography, correlations, compared)


def lay_page_over(a: PrintedPage, b: PrintedPage, collation: Collation) -> Overlay:
    own, other = (ink_of(page.grey, np.ones(page.grey.shape, bool)) for page in (a, b))
    shown = _laid_on(a, np.ones_like(b.grey), collation.homography) > 0
    return Overlay(own, _laid_on(a, other, collation.homography), np.zeros_like(own), shown)


def _laid_on(page: PrintedPage, image: Array, homography: Floats) -> Array:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(image, homography, page.grey.shape[::-1], flags=flags)


def _register(a: PrintedPage, b: PrintedPage) -> Floats | None:
    (here, own), (there, other) = a.keypoints, b.keypoints
    if min(len(here), len(there)) < MIN_INLIERS:
        return None
    matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(own, other)
    if len(matches) < MIN_INLIERS:
        return None
    here, there = here[[match.queryIdx for match in matches]], there[[match.trainIdx for match in matches]]
    stiff, near = cv2.estimateAffinePartial2D(here, there, ransacReprojThreshold=8)
    if stiff is None or near.sum() < MIN_INLIERS:
        return None
    about = np.linalg.norm(cv2.transform(here[None], stiff)[0] - there, axis=1) < CURL
    here, there = here[about], there[about]
    near = cv2.estimateAffine2D(here, there, ransacReprojThreshold=5)[1].ravel() > 0
    return cv2.findHomography(here[near], there[near])[0] if near.sum() >= MIN_INLIERS else None
