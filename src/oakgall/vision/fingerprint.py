"""Know a page by what it shows, whatever file it is in: a thumbnail, and a perceptual hash to find it by.

Two copies of an edition have the same words in the same places, and must still be two pages. So thumbnails
are registered and then compared in their finest detail, where inking, stains and curl differ.
docs/collection.md has the measurements.
"""

import math
from dataclasses import astuple, dataclass
from functools import cached_property

import cv2
import numpy as np

from oakgall.geometry import UNMOVED, Affine, Box
from oakgall.vision.arrays import Floats, Grey

PAGE_SIZE, CROP_SIZE = 96, 48  # px, as the square root of the area. A crop has its working picture as well
MIN_SIDE = 16  # px
QUALITY = 85
HASH_BANDS, BAND_BITS = 5, 28  # a file that is saved again keeps at least one band of its hash whole
TILES = 6  # along each side
SAME_PAGE = 0.8  # for most tiles. Another page with the same cuts and layout reaches 0.76
SAME_COPY, SAME_IMAGE = 0.965, 0.985  # for the median tile. Another copy of one setting reaches 0.96
UNTOUCHED = 0.8  # the correlation in any one part of a page that is only saved again stays above this
MIN_CONTRAST = 2.5  # grey levels of deviation in the detail, under which a tile is blank
MIN_PRINTED = 0.11  # of a page, for it to tell which book this is. A colour target has up to 0.08
MIN_INLIERS = 6
MIN_OVERLAP = 0.45  # of each thumbnail


def take_fingerprint(grey: Grey, size: int = PAGE_SIZE) -> bytes:
    """Return the thumbnail as it is stored: a JPEG, with its tones spread from black to white."""
    small = _resized(grey, size)
    darkest, lightest = int(small.min()), int(small.max())
    gain = min(255 / max(lightest - darkest, 1), 2)  # but the grain of a blank leaf stays faint
    small = cv2.convertScaleAbs(small, alpha=gain, beta=-gain * darkest)
    options = [cv2.IMWRITE_JPEG_QUALITY, QUALITY, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
    return cv2.imencode(".jpg", small, options)[1].tobytes()


@dataclass(frozen=True, slots=True)
class Likeness:
    """How one page lies on another, and how well the two then agree."""

    placement: Affine  # from shares of the first's width and height to those of the second
    typical: float  # the median correlation of the tiles
    most: float  # that which four in five of them reach
    worst: float

    @property
    def is_one_page(self) -> bool:
        """Two pages with the same cuts and the same spacing of lines agree in half of their tiles or more."""
        return self.most >= SAME_PAGE or self.typical >= SAME_COPY


UNLIKE = Likeness(UNMOVED, 0, 0, 0)


class Fingerprint:
    """A stored thumbnail, opened."""

    def __init__(self, stored: bytes) -> None:
        self.grey: Grey = np.asarray(cv2.imdecode(np.frombuffer(stored, np.uint8), cv2.IMREAD_GRAYSCALE))

    @cached_property
    def detail(self) -> Floats:
        return _detail(self.grey)

    @cached_property
    def keypoints(self) -> tuple[Floats, Floats | None]:
        return _keypoints(self.grey)

    @cached_property
    def gist(self) -> Floats:
        """A unit vector of its coarse shapes, to choose the pages that are worth registering."""
        coarse = _detail(cv2.resize(self.grey, (24, 24), interpolation=cv2.INTER_AREA)).ravel()
        return coarse / (np.linalg.norm(coarse) + 1e-6)

    @cached_property
    def is_blank(self) -> bool:
        return not (_tile_means(self.detail**2) > MIN_CONTRAST**2).any()

    @cached_property
    def printed(self) -> float:
        """The share of it that has print or writing. A lone line, or the edge of a patch, is too thin."""
        busy = cv2.medianBlur(np.abs(self.detail), 5) > MIN_CONTRAST
        return float(cv2.erode(busy.view(np.uint8), np.ones((9, 9), np.uint8)).mean())

    @property
    def is_of_crop(self) -> bool:
        return self.grey.size < (1.5 * CROP_SIZE) ** 2

    @property
    def is_telling(self) -> bool:
        """Whether it has enough on it to identify a book, as blanks, cover sheets and targets have not."""
        return not self.is_blank if self.is_of_crop else self.printed >= MIN_PRINTED

    def hashes(self) -> list[int]:
        """Return the bands of a perceptual hash: the signs of its lowest frequencies."""
        spectrum = cv2.dct(cv2.resize(self.grey, (32, 32), interpolation=cv2.INTER_AREA).astype(np.float32))
        bits = spectrum[1:13, 1:13].ravel()[: HASH_BANDS * BAND_BITS] > 0
        bands = bits.reshape(BAND_BITS, HASH_BANDS).T @ (1 << np.arange(BAND_BITS))
        return [band << BAND_BITS | int(value) for band, value in enumerate(bands)]


def open_fingerprint(stored: bytes | None) -> Fingerprint | None:
    return Fingerprint(stored) if stored else None


def as_they_lie(a: Fingerprint, b: Fingerprint) -> Likeness:
    """Compare two pages edge to edge, as when one is the other saved again."""
    other = _detail(cv2.resize(b.grey, a.grey.shape[::-1], interpolation=cv2.INTER_CUBIC))
    return Likeness(UNMOVED, *_agreement(a.detail, other, _inside(other)))


def is_same_image(a: Fingerprint, b: Fingerprint) -> bool:
    """Tell whether one is the other saved again, with everything in its place."""
    if a.is_blank and b.is_blank:
        return True
    likeness = as_they_lie(a, b)
    return likeness.typical >= SAME_COPY and likeness.worst >= UNTOUCHED


def agrees_in(box: Box, size: tuple[int, int], a: Fingerprint, b: Fingerprint, placement: Affine) -> bool:
    """Tell whether a box of the first page, which has this width and height, shows the same in the second."""
    shares = np.array([*astuple(placement), 0, 0, 1]).reshape(3, 3)
    matrix = (_to_pixels(b.detail) @ shares @ np.linalg.inv(_to_pixels(a.detail)))[:2]
    shape = a.detail.shape[::-1]
    laid = cv2.warpAffine(b.detail, matrix, shape, flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP)
    here, there = (detail[UNMOVED.carry(box, size, shape).slices] for detail in (a.detail, laid))
    floor = here.size * MIN_CONTRAST**2 / 4  # so that blank agrees with blank
    return bool(2 * (here * there).sum() + floor >= UNTOUCHED * ((here**2).sum() + (there**2).sum() + floor))


def register_pages(a: Fingerprint, b: Fingerprint) -> Likeness:
    """Compare two pages where they fit best, even if one is turned."""
    if (unmoved := as_they_lie(a, b)).typical >= SAME_IMAGE:
        return unmoved
    fixed, moving = a.detail, b.detail
    matrix = _by_keypoints(a.keypoints, b.keypoints)
    if matrix is None:
        return UNLIKE
    top, left = (side // 10 for side in fixed.shape)  # the edges of a leaf change from scan to scan
    inner = np.array([[1, 0, left], [0, 1, top], [0, 0, 1]])
    criteria = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 20, 1e-4)
    try:
        start, middle = (matrix @ inner).astype(np.float32), fixed[top:-top, left:-left]
        matrix = cv2.findTransformECC(middle, moving, start, cv2.MOTION_AFFINE, criteria, None, 1)[
            1
        ] @ np.linalg.inv(inner)
    except cv2.error:  # which is how ECC says that nothing fits
        return UNLIKE
    shape = fixed.shape[::-1]
    laid = cv2.warpAffine(moving, matrix, shape, flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP)
    inside = cv2.warpAffine(_inside(moving), matrix, shape, flags=cv2.WARP_INVERSE_MAP) * _inside(fixed)
    shares = np.linalg.inv(_to_pixels(moving)) @ np.vstack([matrix, [0, 0, 1]]) @ _to_pixels(fixed)
    if inside.mean() * min(1, abs(np.linalg.det(shares))) < MIN_OVERLAP:
        return UNLIKE
    return Likeness(Affine(*shares[:2].ravel().round(5).tolist()), *_agreement(fixed, laid, inside))


def _keypoints(grey: Grey) -> tuple[Floats, Floats | None]:
    found, descriptors = cv2.SIFT_create(300, contrastThreshold=0.01).detectAndCompute(
        np.ascontiguousarray(grey), None
    )
    return np.array([keypoint.pt for keypoint in found], np.float32), descriptors


def _by_keypoints(a: tuple[Floats, Floats | None], b: tuple[Floats, Floats | None]) -> Floats | None:
    """Return the turn, scale and shift that most matching keypoints agree on."""
    if min(len(a[0]), len(b[0])) < MIN_INLIERS:
        return None
    matches = cv2.BFMatcher(crossCheck=True).match(a[1], b[1])
    here, there = a[0][[match.queryIdx for match in matches]], b[0][[match.trainIdx for match in matches]]
    if len(matches) < MIN_INLIERS:
        return None
    matrix, inliers = cv2.estimateAffinePartial2D(here, there, ransacReprojThreshold=2)
    return matrix if matrix is not None and inliers.sum() >= MIN_INLIERS else None


def _inside(image: Floats) -> Floats:
    return np.pad(np.ones((image.shape[0] - 8, image.shape[1] - 8), np.float32), 4)


def _agreement(a: Floats, b: Floats, inside: Floats) -> tuple[float, float, float]:
    """Return the three correlations of `Likeness`, over the tiles in which either has detail."""
    shared, energy_a, energy_b = (_tile_means(product * inside) for product in (a * b, a * a, b * b))
    energy = np.maximum(energy_a, energy_b)
    detailed = energy > max(MIN_CONTRAST**2, 0.1 * float(energy.mean()))
    if not detailed.any():
        return 0.0, 0.0, 0.0
    correlations = shared[detailed] / np.sqrt(energy_a * energy_b + 1e-6)[detailed]
    typical, most, worst = np.percentile(correlations, [50, 20, 0]).tolist()
    return typical, most, worst


def _tile_means(image: Floats) -> Floats:
    return cv2.resize(image, (TILES, TILES), interpolation=cv2.INTER_AREA)


def _detail(grey: Grey) -> Floats:
    image = grey.astype(np.float32)
    return cv2.GaussianBlur(image, (0, 0), 0.7) - cv2.GaussianBlur(image, (0, 0), 1.6)


def _to_pixels(image: Floats) -> Floats:
    """Return the matrix from shares of the width and height to the centres of pixels."""
    return np.array([[image.shape[1], 0, -0.5], [0, image.shape[0], -0.5], [0, 0, 1]])


def _resized(grey: Grey, size: float) -> Grey:
    """Averaging over areas alone would turn lines of text into a moiré that differs from scan to scan."""
    scale = size / math.sqrt(grey.size)
    height, width = (min(max(MIN_SIDE, round(side * scale)), round(8 * size)) for side in grey.shape)
    twice = cv2.resize(grey, (2 * width, 2 * height), interpolation=cv2.INTER_AREA)
    return cv2.resize(cv2.GaussianBlur(twice, (5, 5), 0.8), (width, height), interpolation=cv2.INTER_AREA)
