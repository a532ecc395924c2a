"""Find the ornaments on a page, and name their kinds. docs/detection.md has the method and figures."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import reduce
from itertools import chain, pairwise

import cv2
import numpy as np

from oakgall.geometry import Box
from oakgall.vision.arrays import Array, Grey, Mask
from oakgall.vision.detection import Detection, Kind
from oakgall.vision.detection.gate import may_have_ornaments
from oakgall.vision.detection.network import (
    CORE_CELL,
    CORE_INSET,
    KINDS,
    Network,
    Prediction,
    input_planes,
    shipped_network,
)

VERSION = "6"  # changes whenever the same page could give other boxes
PAGE_SIZE = 512  # pixels: the square root of the area at which the network reads a page
CROP_SIZE = 88  # pixels: the same for a picture of one ornament
CROP_SURROUND = 12  # pixels of blank paper around that picture
MAX_STRIP_LENGTH = 8  # times the size: a thinner strip is read smaller, which bounds the memory that it takes
OPENING_SHAPES = (1.0, 2.0)  # width over height: two upright pages, each from a half to once as wide as tall
# With so many blocks under so many pixels, a page is read again at twice the size.
CROWD, SMALL_BLOCK = 16, 40
SLIVER = 0.1  # of the scan's width. No labelled ornament of the training books is so narrow and cut off
FAINTEST_PRINT = 0.35  # of the page's ink, below which it is show-through. The palest real label has 0.58

CORE_LEVEL = 0.4
# For the 70th percentile of a core, whose rim is always doubtful. A capital is far likelier than any blank
# or stain to pass for an ornament, so a core that is no larger than one must be surer.
MIN_CONFIDENCE, SMALL_CONFIDENCE, SMALL_CORE = 0.8, 0.92, 120  # the last in cells
SEAM = 0.65  # the mean along a straight line, between two sure cores, under which they are two blocks
MIN_CORE_CELLS = 6  # half the core of the smallest initial in training, which is 24 pixels across
NECK_CELLS = 5  # narrower links are cut: an initial that touched a held-out picture hung on by less
SPUR_WIDTH = 0.25  # of a core's width or height: true cores are rectangles, whatever the ornament's outline
SURE_FLEURON = 0.8  # a probability, which no real block on a page has reached
SURE_FLEURON_CROP = 0.5  # the network is less sure of any crop. The likest of 802 blocks has 0.35


def find_ornaments(page: Grey, network: Network | None = None) -> list[Detection]:
    """Return the ornaments on an upright page of any size, in its pixels and in reading order."""
    network, size = network or shipped_network(), PAGE_SIZE * math.sqrt(pages_in(page))
    found = found_at(size, page, network, is_gated=True)
    smallest = SMALL_BLOCK * math.sqrt(page.size) / size
    if sum(seen.box.size < smallest and seen.kind is not Kind.FLEURON for seen in found) >= CROWD:
        found = found_at(2 * size, page, network)
    return in_reading_order(found)


def found_at(size: float, page: Grey, network: Network, *, is_gated: bool = False) -> list[Detection]:
    small = resized_for_network(page, size)
    if is_gated and not may_have_ornaments(small):
        return []
    down, across = page.shape[0] / small.shape[0], page.shape[1] / small.shape[1]
    whole = Box(0, 0, page.shape[1], page.shape[0])
    found = (
        replace(detection, box=detection.box.scaled(across, down).intersection(whole))
        for detection in checked_against_the_ink(detections_in(network.read(small)), small)
    )
    return [detection for detection in found if detection.box.area]


def kind_of_crop(crop: Grey, network: Network | None = None) -> Kind:
    """Return the kind of the one ornament that fills a picture but for a small margin."""
    small = resized_for_network(crop, CROP_SIZE)
    alone = np.pad(small, CROP_SURROUND, constant_values=np.percentile(small, 90))
    kinds = (network or shipped_network()).read(alone).kinds
    inside = Box(CROP_SURROUND, CROP_SURROUND, small.shape[1], small.shape[0]).grown(2, 2)
    return likeliest_kind(
        kinds[inside.scaled(1 / CORE_CELL, 1 / CORE_CELL).slices].mean(axis=(0, 1)), SURE_FLEURON_CROP
    )


def pages_in(scan: Grey) -> int:
    """Return 2 for a scan shaped like an opening, so that each of its pages is read at a page's scale."""
    return 2 if OPENING_SHAPES[0] < scan.shape[1] / scan.shape[0] < OPENING_SHAPES[1] else 1


def checked_against_the_ink(detections: list[Detection], page: Grey) -> list[Detection]:
    """Drop what is not printed on this side of this leaf, and settle where each picture ends."""
    whole = Box(0, 0, page.shape[1], page.shape[0])
    on_page = [
        detection
        for detection in detections
        if detection.box.intersection(whole).area and not is_sliver(detection.box, whole)
    ]
    if not on_page or min(page.shape) < 2 * CORE_INSET:
        return []
    darkness = input_planes(page)[0]
    faintest = FAINTEST_PRINT * np.percentile(darkness[::3, ::3], 99)
    printed = [
        detection
        for detection in on_page
        if np.percentile(darkness[detection.box.intersection(whole).slices], 97) >= faintest
    ]
    return as_blocks(printed, darkness)


def is_sliver(box: Box, scan: Box) -> bool:
    """Tell a sliver that the side of the scan cuts off: the binding, or the facing page's picture."""
    is_cut_off = box.x <= 0 or box.right >= scan.right
    return is_cut_off and box.intersection(scan).width < min(SLIVER * scan.width, 0.75 * box.height)


def resized_for_network(picture: Grey, size: float) -> Grey:
    """Return a picture of the same shape whose area is the square of `size`."""
    height, width = picture.shape
    scale = size * min(1 / math.sqrt(height * width), MAX_STRIP_LENGTH / max(height, width))
    shape = max(1, round(width * scale)), max(1, round(height * scale))
    return cv2.resize(picture, shape, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)


def detections_in(reading: Prediction) -> list[Detection]:
    """Return an ornament for each connected core that the network is sure of, in the pixels that it read."""
    blocks = list(sure_of(cores_in(without_seams(reading.block)), reading.block, reading.kinds))
    flowers = sure_of(rows_in(reading.flowers > CORE_LEVEL), reading.flowers)
    return blocks + [
        row
        for row in flowers
        if all(row.box.intersection(block.box).area < row.box.area / 2 for block in blocks)
    ]


def without_seams(chances: Array) -> Mask:
    """Return the cores, parted where the network doubts all along a line, as between blocks that touch."""
    mask = chances > CORE_LEVEL
    for cells, _ in list(cores_in(mask)):
        for lines, cut in (
            (chances[cells.slices], mask[cells.slices]),
            (chances[cells.slices].T, mask[cells.slices].T),
        ):
            along = lines.mean(axis=1)
            before, after = np.maximum.accumulate(along), np.maximum.accumulate(along[::-1])[::-1]
            cut[(along < SEAM) & (np.minimum(before, after) > SMALL_CONFIDENCE)] = False
    return mask


def sure_of(
    cores: Iterable[tuple[Box, Mask]], chances: Array, kinds: Array | None = None
) -> Iterator[Detection]:
    for cells, inside in cores:
        confidence = float(np.percentile(chances[cells.slices][inside], 70))
        needed = SMALL_CONFIDENCE if inside.sum() < SMALL_CORE else MIN_CONFIDENCE
        if confidence >= needed and inside.sum() >= MIN_CORE_CELLS:
            kind = Kind.FLEURON if kinds is None else likeliest_kind(kinds[cells.slices][inside].mean(axis=0))
            box = without_spurs(cells, inside).scaled(CORE_CELL, CORE_CELL).grown(CORE_INSET, CORE_INSET)
            yield Detection(box, kind, confidence)


def rows_in(mask: Mask) -> Iterator[tuple[Box, Mask]]:
    """Yield the cores of cast flowers, with a border that turns a corner taken one side at a time."""
    for cells, inside in cores_in(mask):
        across = inside.mean(axis=1, keepdims=True) > 0.5
        sides = [inside] if inside.mean() > 0.5 else [inside & across, inside & ~across]
        for box, side in chain.from_iterable(map(cores_in, sides)):
            yield replace(box, x=box.x + cells.x, y=box.y + cells.y), side


def cores_in(mask: Mask) -> Iterator[tuple[Box, Mask]]:
    """Yield the box of each connected core and its cells in that box, cutting cores apart at narrow necks."""
    count, labels, stats, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8), connectivity=4)
    for label in range(1, count):
        cells = Box(*map(int, stats[label, :4]))
        inside = labels[cells.slices] == label
        bodies = cv2.erode(
            inside.astype(np.uint8), np.ones((NECK_CELLS, NECK_CELLS), np.uint8), borderValue=0
        )
        pieces, bodies = cv2.connectedComponents(bodies)
        if pieces <= 2:  # the background and at most one body
            yield cells, inside
            continue
        for piece in range(1, pieces):
            body = cv2.dilate((bodies == piece).astype(np.uint8), np.ones((NECK_CELLS, NECK_CELLS), np.uint8))
            yield cells, body.astype(bool)


def without_spurs(cells: Box, inside: Mask) -> Box:
    """Return the box of a core, less the thin spurs that a stamp or a blot beside it draws out."""
    rows, columns = (
        np.flatnonzero(filled >= SPUR_WIDTH * filled.max())
        for filled in (inside.sum(axis=1), inside.sum(axis=0))
    )
    return Box.from_edges(
        cells.x + columns[0], cells.y + rows[0], cells.x + columns[-1] + 1, cells.y + rows[-1] + 1
    )


def likeliest_kind(probabilities: Array, sure: float = SURE_FLEURON) -> Kind:
    """Name a fleuron only when sure: fleurons link no books, so a block taken for one is evidence lost."""
    chances = dict(zip(KINDS, probabilities, strict=True))
    if chances.pop(Kind.FLEURON) >= sure:
        return Kind.FLEURON
    return max(chances, key=lambda kind: chances[kind])


def in_reading_order(detections: list[Detection]) -> list[Detection]:
    """Sort into rows from the top, and each row from the left.

    An ornament joins a row if it starts above the middle of the row's first one.
    """
    rows: list[list[Detection]] = []
    for detection in sorted(detections, key=lambda found: (found.box.y, found.box.x)):
        if rows and detection.box.y < rows[-1][0].box.y + rows[-1][0].box.height / 2:
            rows[-1].append(detection)
        else:
            rows.append([detection])
    return [ornament for row in rows for ornament in sorted(row, key=lambda found: found.box.x)]


# -- Settle by the ink where a picture ends: bare paper parts blocks, and a frame or ground joins them.

# These split none of the 88 real pictures of the training books, at sizes of 130 and 250 pixels.
FAINTEST_INK = 0.3  # of the darkest ink in the box: so low that a worn frame still joins what it holds
TALL = 0.6  # of the box's height: the least for a piece that stands by itself
MIN_PIECE_WIDTH = 0.18  # of a piece's height: anything thinner is a rule or the side of a broken frame
MAX_OVERLAP = 0.2  # of the narrower neighbour's width: an arm or a staff may reach over the next block
GROUND = 0.25  # of each neighbour's width: a stroke that runs this far under both is ground that they share
FRAMED = 0.85  # of a piece's box, lying inside its outline
MIN_FRAME = 0.25  # of the box's height, for each of the frames that are stacked in it
MAX_GAP = 0.35  # of a picture's height, between two parts of it
STROKE_REACH = 10  # pixels that a joining stroke runs on into each part
RULED = 0.85  # of a box's height, inked in a straight line: the side of a frame


def as_blocks(detections: list[Detection], darkness: Array) -> list[Detection]:
    """Return the detections with the parts of each picture joined, and separate pictures parted."""
    pictures: list[Detection] = []
    for detection in sorted(detections, key=lambda found: found.box.x):
        if detection.kind == Kind.ILLUSTRATION:
            left = next(
                (picture for picture in pictures if one_picture(darkness, picture.box, detection.box)), None
            )
            if left:
                pictures.remove(left)
            pictures.append(replace(detection, box=spanning(left.box, detection.box)) if left else detection)
    parted = [
        replace(picture, box=box) for picture in pictures for box in separate_blocks(darkness, picture.box)
    ]
    return [other for other in detections if other.kind != Kind.ILLUSTRATION] + parted


def ink_in(darkness: Array, box: Box) -> tuple[Box, Mask]:
    """Return a box with a little margin, and which of its pixels are inked."""
    around = box.grown(2, 2).intersection(Box(0, 0, darkness.shape[1], darkness.shape[0]))
    inside = darkness[around.slices]
    return around, inside > FAINTEST_INK * np.percentile(inside, 99)


def one_picture(darkness: Array, left: Box, right: Box) -> bool:
    """Tell whether a level stroke at the head or foot joins two neighbours that no frame's side parts."""
    both = spanning(left, right)
    if min(left.height, right.height) < TALL * both.height or right.x - left.right > MAX_GAP * both.height:
        return False
    around, ink = ink_in(darkness, both)
    start, stop = sorted((left.right - around.x, right.x - around.x))
    seam = ink[:, max(0, start - STROKE_REACH) : stop + STROKE_REACH]
    upright = cv2.dilate(seam.astype(np.uint8), np.ones((1, 3), np.uint8))  # these allow for a skewed page
    level = cv2.dilate(seam.astype(np.uint8), np.ones((2, 1), np.uint8)).all(axis=1)
    if upright.sum(axis=0).max() >= RULED * min(left.height, right.height):
        return False
    rim = max(1, len(level) // 6)
    return bool(level[:rim].any() or level[-rim:].any())


def separate_blocks(darkness: Array, box: Box) -> list[Box]:
    """Return the blocks in a picture's box: figures or frames side by side, stacked frames, or itself."""
    around, inked = ink_in(darkness, box)
    # Close gaps of one pixel. An even kernel needs the opposite anchor to erode, or the ink shifts.
    pair = np.ones((2, 2), np.uint8)
    ink = cv2.erode(cv2.dilate(inked.astype(np.uint8), pair, anchor=(1, 1)), pair, anchor=(0, 0))
    outlines = cv2.findContours(ink, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    pieces = [Box(*cv2.boundingRect(outline)) for outline in outlines]
    frames = [
        piece
        for piece, outline in zip(pieces, outlines, strict=True)
        if cv2.contourArea(outline) >= FRAMED * piece.area
    ]
    blocks = side_by_side(pieces, around) or stacked(frames, around)
    return [Box(around.x + box.x, around.y + box.y, box.width, box.height) for box in blocks] or [box]


def side_by_side(pieces: list[Box], whole: Box) -> list[Box]:
    """Return the tall pieces, each with the scraps about it, if they stand apart on no common ground."""
    tall = [box for box in pieces if box.height >= TALL * whole.height]
    tall = sorted((box for box in tall if box.width >= MIN_PIECE_WIDTH * box.height), key=lambda box: box.x)
    scraps = [box for box in pieces if box not in tall]
    if len(tall) < 2 or any(joined(left, right, scraps) for left, right in pairwise(tall)):
        return []
    groups = {box: [box] for box in tall}
    for scrap in scraps:
        nearest = max(tall, key=lambda box: shared_width(box, scrap))
        if scrap.area > 9 and shared_width(nearest, scrap) > -3:
            groups[nearest].append(scrap)
    blocks = [reduce(spanning, group) for group in groups.values()]
    if any(joined(left, right, ()) for left, right in pairwise(blocks)):  # one faint picture, in two pieces
        return []
    # Much ink left over means that the picture is more than these pieces.
    strays = sum(box.area for box in scraps if not any(box in group for group in groups.values()))
    return blocks if strays < 0.05 * whole.area else []


def joined(left: Box, right: Box, scraps: Iterable[Box]) -> bool:
    if shared_width(left, right) > MAX_OVERLAP * min(left.width, right.width):
        return True
    return any(
        all(shared_width(scrap, box) > GROUND * box.width for box in (left, right)) for scrap in scraps
    )


def stacked(frames: list[Box], whole: Box) -> list[Box]:
    """Return the frames that lie one above another, if between them they fill the box."""
    large = [box for box in frames if box.height >= MIN_FRAME * whole.height]
    return large if len(large) > 1 and sum(box.area for box in large) > 0.75 * whole.area else []


def shared_width(box: Box, other: Box) -> int:
    """Return how many columns both cover: less than nothing if there is a gap between them."""
    return min(box.right, other.right) - max(box.x, other.x)


def spanning(box: Box, other: Box) -> Box:
    return Box.from_edges(
        min(box.x, other.x), min(box.y, other.y), max(box.right, other.right), max(box.bottom, other.bottom)
    )
