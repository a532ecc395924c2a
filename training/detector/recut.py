"""New designs made from pieces of the real ones, which are too few to teach a kind by themselves."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from oakgall.geometry import Box
from oakgall.specimens.chance import pick
from oakgall.vision.arrays import Grey
from oakgall.vision.detection import Kind
from training.detector.blocks import SIZES, any_kind, block, row_of_flowers
from training.detector.scanning import cloud
from training.detector.sheet import Sheet, as_block
from training.detector.stock import Stock

PICTURES = (Kind.ILLUSTRATION, Kind.DEVICE)


def carving(rng: Generator, stock: Stock, kind: Kind, width: int, height: int) -> Grey:
    """Return a piece of a block of this kind, mirrored about its edges as far as is needed."""
    source = block(rng, stock, kind if stock.blocks[kind] else any_kind(rng, stock), rng.uniform(80, 260))
    rim = min(source.picture.shape) // 10
    inner = source.picture[source.box.grown(-rim, -rim).slices]
    y, x = (
        rng.integers(max(1, side - want)) for side, want in zip(inner.shape, (height, width), strict=True)
    )
    piece = inner[y : y + height, x : x + width]
    return np.pad(piece, ((0, height - len(piece)), (0, width - piece.shape[1])), "symmetric")


def symmetric(picture: Grey) -> Grey:
    half = picture[:, : picture.shape[1] // 2]
    return np.hstack([half, half[:, ::-1]])


def outlined(rng: Generator, picture: Grey, kind: Kind) -> Grey:
    """Return a picture cut to a tailpiece's taper, a device's oval or a vignette's ragged edge."""
    height, width = picture.shape
    down, across = np.indices(picture.shape) / [[[height / 2]], [[width / 2]]] - 1
    ragged = cv2.resize(cloud(rng, int(rng.integers(5, 14)), 48), (width, height)) - 0.5
    if kind == Kind.TAILPIECE:
        reach = np.abs(across) + np.abs(down + rng.uniform(0, 0.7)) * rng.uniform(0.5, 0.9) + 0.5 * ragged
    elif kind == Kind.DEVICE:
        reach = np.hypot(down, across) + rng.uniform(0, 0.3) * ragged
    else:
        reach = down**4 + across**4 + 1.3 * ragged + 0.2
    body = (reach < 1).astype(np.uint8)
    body = symmetric(body) if kind == Kind.TAILPIECE else body
    cut = np.where(body, picture, 255).astype(np.uint8)
    if kind == Kind.DEVICE:
        cv2.drawContours(cut, cv2.findContours(body, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], -1, 50, 2)
    return cut[Box(*cv2.boundingRect(body)).slices]


def new_design(rng: Generator, stock: Stock) -> Sheet:
    """Return a headpiece, a tailpiece, a device or an unframed picture that no book has."""
    kind = pick(rng, [Kind.HEADPIECE, Kind.TAILPIECE, Kind.TAILPIECE, Kind.ILLUSTRATION, *PICTURES])
    size = math.exp(rng.uniform(*np.log(SIZES[kind])))
    aspects = {Kind.HEADPIECE: (3, 7), Kind.DEVICE: (0.7, 1), Kind.TAILPIECE: (0.9, 1.8)}
    stretch = math.sqrt(rng.uniform(*aspects.get(kind, (0.7, 1.7))))
    source = pick(rng, PICTURES if kind in PICTURES else [Kind.HEADPIECE, Kind.INITIAL, Kind.TAILPIECE])
    source = Kind.ILLUSTRATION if kind == Kind.ILLUSTRATION else source
    if kind == Kind.HEADPIECE:  # from one block: repeats of a small piece would be cast flowers
        whole = block(rng, stock, pick(rng, [source, Kind.ILLUSTRATION]), size * stretch / 2).picture
        strip = whole[rng.integers(len(whole) // 3 + 1) :][: round(size / stretch)]
        return as_block(np.hstack([strip, strip[:, ::-1]]), kind)
    picture = carving(rng, stock, source, 2 * round(size * stretch / 2), round(size / stretch))
    return as_block(outlined(rng, symmetric(picture) if kind == Kind.TAILPIECE else picture, kind), kind)


def framed_initial(rng: Generator, stock: Stock, letter: Grey) -> Sheet:
    """Return a black or white letter on carved, dotted or hatched ground."""
    side = round(math.exp(rng.uniform(*np.log([26, 110]))))
    ground = carving(rng, stock, any_kind(rng, stock), side, side)
    chance = rng.random()
    if chance < 0.2:
        ground = np.where(cloud(rng, side // 2, side) > 0.75, 220, 30).astype(np.uint8)
    elif chance < 0.35:
        ground = 255 - ground
    rim = int(side * rng.uniform(0.02, 0.16))
    fattened = cv2.erode(letter, np.ones((5, 5), np.uint8))
    strokes = cv2.resize(fattened, (side - 2 * rim,) * 2, interpolation=cv2.INTER_AREA)
    body = np.pad(1 - strokes / 255, rim).astype(np.float32)
    halo = cv2.dilate(body, np.ones((3, 3), np.uint8))
    ink, against = (255, 40) if chance < 0.2 or rng.random() < 0.6 else (20, 255)
    picture = ((ground * (1 - halo) + against * halo) * (1 - body) + ink * body).astype(np.uint8)
    if rng.random() < 0.8:
        cv2.rectangle(picture, (0, 0), (side - 1, side - 1), 40, int(rng.integers(1, 3)))
    return as_block(picture, Kind.INITIAL)


def factotum(rng: Generator, stock: Stock, letter: Grey) -> Sheet:
    """Return a letter of type in the hole of a block, or among cast flowers."""
    height = int(rng.integers(36, 100))
    width = round(height * rng.uniform(0.55, 1.1))
    if rng.random() < 0.5:
        flowers = row_of_flowers(rng, stock).scaled(0.7, 0.7).picture
        ground = np.pad(flowers, ((0, height), (0, width)), "wrap")[:height, :width]
    else:
        ground = carving(rng, stock, pick(rng, [Kind.FLEURON, any_kind(rng, stock)]), width, height)
    sheet = as_block(symmetric(ground), Kind.INITIAL)
    side = min(width, height) * rng.uniform(0.35, 0.6)
    hole = sheet.box.grown((side - sheet.box.width) / 2, (side - height) / 2)
    sheet.picture[hole.slices] = cv2.resize(letter, (hole.width, hole.height), interpolation=cv2.INTER_AREA)
    return sheet


def with_tail(rng: Generator, initial: Sheet) -> Sheet:
    """Return an initial with a flourish that hangs below it, as the tail of a Q or a P does."""
    height, width = initial.picture.shape
    drop = round(height * rng.uniform(0.2, 0.55))
    picture = np.pad(initial.picture, ((0, drop), (0, 0)), constant_values=255)
    start, end, along = rng.uniform(0.2, 0.6) * width, rng.uniform(0, 0.3) * width, np.linspace(0, 1, 9)
    for bow in rng.uniform(-0.05, 0.25, 3) * width:
        x = start + (end - start) * along + bow * np.sin(np.pi * along**0.6)
        path = np.c_[x, 0.85 * height + (0.15 * height + drop) * along].astype(np.int32)
        cv2.polylines(picture, [path], False, int(rng.integers(40, 150)), 1, cv2.LINE_AA)
    return as_block(picture, Kind.INITIAL)
