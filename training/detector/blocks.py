"""Blocks to print on a patch: alone, side by side, and as loose figures."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from oakgall.geometry import Box
from oakgall.specimens.chance import pick
from oakgall.vision.arrays import Grey
from oakgall.vision.detection import Kind
from training.detector.scanning import cloud
from training.detector.sheet import Sheet, as_block, blank
from training.detector.stock import Stock

# The least and greatest size of each kind, in the network's pixels, and how often it is drawn.
SIZES = {
    Kind.INITIAL: (24, 150),
    Kind.HEADPIECE: (70, 190),
    Kind.TAILPIECE: (50, 170),
    Kind.DEVICE: (85, 200),
    Kind.ILLUSTRATION: (85, 260),
    Kind.FLEURON: (50, 150),
}
SHARES = (Kind.INITIAL, Kind.INITIAL, Kind.INITIAL, Kind.HEADPIECE, *Kind)


def any_kind(rng: Generator, stock: Stock) -> Kind:
    return pick(rng, [kind for kind in SHARES if stock.blocks[kind]])


def block(rng: Generator, stock: Stock, kind: Kind, size: float | None = None) -> Sheet:
    """Return a block of this kind, stretched a little, perhaps mirrored or turned."""
    cut = pick(rng, stock.blocks[kind])
    size = size or math.exp(rng.uniform(*np.log(SIZES[kind])))
    if kind == Kind.FLEURON and cut.box.width < 2 * cut.box.height:
        size /= 2.2  # one flower, not a row
    scale, stretch = size / cut.box.size, math.exp(rng.uniform(-0.13, 0.13))
    cut = cut.scaled(scale * stretch, scale / stretch)
    if kind != Kind.HEADPIECE and rng.random() < 0.05:
        cut = cut.transposed()
    return cut.mirrored() if rng.random() < 0.5 else cut


def any_block(rng: Generator, stock: Stock) -> Sheet:
    return block(rng, stock, any_kind(rng, stock))


def row_of_flowers(rng: Generator, stock: Stock) -> Sheet:
    """Return one small piece of ornament repeated, since repetition is what marks cast flowers."""
    source = block(rng, stock, any_kind(rng, stock), 110).picture
    side = min(int(rng.integers(12, 34)), *source.shape)
    y, x = (rng.integers(length - side + 1) for length in source.shape)
    sort = source[y : y + side, x : x + side]
    sort = np.hstack([sort[:, : side // 2 + 1], sort[:, side // 2 :: -1]])
    sort = np.pad(
        cv2.normalize(sort, None, 20, 255, cv2.NORM_MINMAX), int(rng.integers(2)), constant_values=255
    )
    rows = np.vstack([sort, sort[::-1], sort][: rng.integers(1, 4)])
    return as_block(np.tile(rows, (1, int(rng.integers(130, 330)) // side)), Kind.FLEURON)


def figure(rng: Generator, stock: Stock, height: int) -> Sheet:
    """Return an unframed standing figure: a piece of a picture, cut to a ragged outline."""
    source = block(rng, stock, Kind.ILLUSTRATION, height * rng.uniform(1.3, 1.9)).picture
    height, width = min(height, len(source)), min(round(height * rng.uniform(0.35, 0.7)), source.shape[1])
    y, x = rng.integers(len(source) - height + 1), rng.integers(source.shape[1] - width + 1)
    rows, columns = np.abs(np.indices((height, width)) / [[[height / 2]], [[width / 2]]] - 1)
    ragged = cv2.resize(cloud(rng, 7, 32), (width, height))
    body = (rows**4 + columns**2 + 0.8 * ragged < 1.15).astype(np.uint8)
    picture = np.where(body, source[y : y + height, x : x + width], 255).astype(np.uint8)
    if rng.random() < 0.4:  # a coat in solid black, as chapbook cutters left them
        coat = cv2.resize(cloud(rng, 5, 32), (width, height)) > rng.uniform(0.5, 0.8)
        picture[coat & (body > 0)] //= 4
    if rng.random() < 0.4:  # legs
        legs = np.array([(0.5, rng.uniform(0.55, 0.75)), (0.35, 1), (0.65, 1)]) * (width, height)
        cv2.fillPoly(body, [legs.astype(np.int32)], 0)
        picture[body == 0] = 255
    cv2.drawContours(picture, cv2.findContours(body, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], -1, 40, 1)
    return as_block(picture[Box(*cv2.boundingRect(body)).slices], Kind.ILLUSTRATION)


def open_initial(rng: Generator, stock: Stock, letter: Grey) -> Sheet:
    """Return an initial with no frame: a letter with foliage or a figure about it, on white ground."""
    height = round(math.exp(rng.uniform(*np.log([36, 120]))))
    shape = round(height * rng.uniform(0.75, 1.15)), height
    kind = any_kind(rng, stock)
    ground = block(rng, stock, kind, height * (1 if kind == Kind.INITIAL else 2)).picture
    if kind == Kind.INITIAL:  # it has its letter already, and loses its frame and corners
        rim = len(ground) // 10
        ground = cv2.resize(ground[rim:-rim, rim:-rim], shape)
    else:
        y, x = (rng.integers(max(1, side - height)) for side in ground.shape)
        ground = cv2.resize(ground[y : y + height, x : x + height], shape)
    rows, columns = np.abs(np.indices(ground.shape) / [[[shape[1] / 2]], [[shape[0] / 2]]] - 1)
    picture = np.where(rows**3 + columns**3 + cv2.resize(cloud(rng, 5, 32), shape) < 1.4, ground, 255)
    if kind != Kind.INITIAL:
        strokes = cv2.resize(letter, shape, interpolation=cv2.INTER_AREA)
        picture = np.where(cv2.erode(strokes, np.ones((3, 3), np.uint8)) < 200, strokes, picture)
    return as_block(picture.astype(np.uint8), Kind.INITIAL).inked(rng.uniform(0.7, 1))


def outline_initial(rng: Generator, stock: Stock, letter: Grey) -> Sheet:
    """Return an initial that is mostly paper: a fat letter in thin lines, with carving and sprigs."""
    height = int(rng.integers(42, 100))
    shape = round(height * rng.uniform(0.75, 1.15)), height
    strokes = cv2.resize(np.pad(letter, 8, constant_values=255), shape, interpolation=cv2.INTER_AREA)
    fat = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (int(rng.integers(3, 9)),) * 2)
    body = (cv2.erode(strokes, fat) < 200).astype(np.uint8)
    sprigs = cv2.resize(cloud(rng, 6, 32), shape) > rng.uniform(0.5, 0.85)
    source = block(rng, stock, pick(rng, [Kind.ILLUSTRATION, any_kind(rng, stock)]), height * 3).picture
    y, x = (rng.integers(max(1, side - height)) for side in source.shape)
    carving = cv2.resize(source[y : y + height, x : x + height], shape)
    picture = np.where(sprigs if rng.random() < 0.3 else body | sprigs, carving, 255).astype(np.uint8)
    for part in (body, sprigs.astype(np.uint8))[: rng.integers(1, 3)]:
        outlines = cv2.findContours(part, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
        cv2.drawContours(picture, outlines, -1, int(rng.integers(30, 130)), 1)
    return as_block(cv2.GaussianBlur(picture, (0, 0), 0.5), Kind.INITIAL).inked(rng.uniform(0.6, 1))


def in_a_row(rng: Generator, blocks: list[Sheet], least_gap: int, most_gap: int) -> Sheet:
    gaps = rng.integers(least_gap, most_gap + 1, len(blocks))
    row = blank(
        sum(sheet.box.width for sheet in blocks) + gaps[:-1].sum(), max(sheet.box.height for sheet in blocks)
    )
    x = 0
    for block, gap in zip(blocks, gaps, strict=True):
        row.stamp(block, x, row.box.height - block.box.height)
        x += block.box.width + int(gap)
    return row


def side_by_side(rng: Generator, stock: Stock) -> Sheet:
    """Return separate blocks that nearly touch, beside or above one another."""
    size = rng.uniform(40, 130)
    blocks = [block(rng, stock, any_kind(rng, stock), size * rng.uniform(0.8, 1.2)) for _ in range(2)]
    if rng.random() < 0.35:
        return in_a_row(rng, [sheet.transposed() for sheet in blocks], 1, 9).transposed()
    return in_a_row(rng, blocks, 1, 9)


def two_pictures(rng: Generator, stock: Stock) -> Sheet:
    """Return two pictures of about one height, as a chapbook's title page has them."""
    height, pictures = rng.uniform(70, 170), []
    for cut in (block(rng, stock, Kind.ILLUSTRATION, 200) for _ in range(2)):
        scale = min(height * rng.uniform(0.85, 1) / cut.box.height, 200 / cut.box.width)
        pictures.append(cut.scaled(scale, scale))
    return in_a_row(rng, pictures, 0, 10)


def bordered(rng: Generator, stock: Stock) -> Sheet:
    """Return a picture with cast flowers set close round it, or on two sides."""
    picture, row = block(rng, stock, Kind.ILLUSTRATION, rng.uniform(90, 200)), row_of_flowers(rng, stock)
    if (real := block(rng, stock, Kind.FLEURON, 100)).box.width > 5 * real.box.height:
        row = real
    thickness = int(rng.integers(9, 24))
    strip = np.tile(row.scaled(thickness / row.box.height, thickness / row.box.height).picture, 30)
    across, down = thickness + rng.integers(2, 14, 2)
    sheet = blank(picture.box.width + 2 * across, picture.box.height + 2 * down)
    sheet.stamp(picture, across, down)
    level = as_block(strip[:, : sheet.box.width], Kind.FLEURON)
    upright = as_block(strip[:, : sheet.box.height - 2 * thickness], Kind.FLEURON).transposed()
    sides = [(level, 0, 0), (level, 0, sheet.box.height - thickness)]
    sides += [(upright, 0, thickness), (upright, sheet.box.width - thickness, thickness)]
    for side in pick(rng, [sides, sides, sides[:2], sides[2:]]):
        sheet.stamp(*side)
    return sheet


def figures(rng: Generator, stock: Stock) -> Sheet:
    """Return figures in a row: each its own block, or one picture if ground or a frame joins them."""
    height = rng.uniform(70, 210)
    standing = [figure(rng, stock, round(height * rng.uniform(0.85, 1.1))) for _ in range(rng.integers(1, 4))]
    if rng.random() < 0.6:
        return in_a_row(rng, standing, 2, 18)
    scene = in_a_row(rng, standing, 2, 30)
    width, height = scene.box.width, scene.box.height
    if rng.random() < 0.4:
        cv2.rectangle(scene.picture, (0, 0), (width - 1, height - 1), 30, int(rng.integers(1, 4)))
    for y in range(height - int(rng.integers(6, 22)), height, 3):
        ground = np.c_[np.linspace(0, width, 12), y + rng.normal(0, 1, 12)].astype(np.int32)
        cv2.polylines(scene.picture, [ground], False, int(rng.integers(100)), 1, cv2.LINE_AA)
    return as_block(scene.picture, Kind.ILLUSTRATION)
