"""A leaf's tiles as points in a space of inks, each with its neighbours on the page."""

from dataclasses import dataclass

import cv2
import numpy as np

from oakgall.inks.spectrum.shapes import shapes_of, tones_of
from oakgall.inks.spectrum.tiles import Tiles
from oakgall.records.arrays import Array, Floats, Mask

NEIGHBOURS = 11  # tiles, with the tile itself: a word or two
REACH = (4, 2)  # tiles across and down within which they are sought
LEAST_NEIGHBOURS = 6  # with fewer, a tile is a speck or a lone sign
FINEST_SHAPE = 0.003  # no difference of shape below this is magnified: it is the rounding of 8 bits
# ln(support) may differ so much from the leaf's usual, in brightness and in hue. Beyond lie paint, bindings
# and the heart of a stain.
ODD_BRIGHTNESS, ODD_HUE = 0.8, 0.3
UNEVEN_SUPPORT = 0.15  # deviation of ln(support) over a tile's neighbours: an edge of the leaf, or paint


@dataclass(frozen=True, slots=True, eq=False)
class Field:
    """A row for each tile. One unit is the deviation between neighbouring tiles, which share their ink."""

    tiles: Tiles
    cells: Array  # the column and row of each tile
    neighbours: Array  # the nearest tiles, itself first; -1 where there are too few
    own: Floats  # the shape of the tile's spectrum
    local: Floats  # the median of that over its neighbours
    sound: Mask  # among other writing and on ordinary support, and so fit to found a group

    def grid(self, values: Array, empty: int) -> Array:
        """Lay one value for each tile out as the tiles lie on the page."""
        return _grid(self.cells, values, empty)

    def chosen(self, rows: Array) -> Mask:
        return np.bincount(rows, minlength=len(self.own)) > 0

    def beside(self, chosen: Mask) -> Mask:
        """Say which tiles lie within two of a chosen one."""
        near = cv2.dilate(self.grid(chosen.astype(np.uint8), 0), np.ones((5, 5), np.uint8))
        return np.asarray(near[self.cells[:, 1], self.cells[:, 0]] > 0)

    def patches(self, chosen: Mask) -> Array:
        """Number the chosen tiles from 1, alike where they lie within a tile or two of each other."""
        present = self.grid(chosen.astype(np.uint8), 0)
        _, patches = cv2.connectedComponents(cv2.dilate(present, np.ones((2, 3), np.uint8)))
        return np.asarray(patches[self.cells[:, 1], self.cells[:, 0]] * chosen)


def field_of(tiles: Tiles) -> Field:
    shapes = shapes_of(tiles.along(tiles.measured), tones_of(tiles)[-1])
    cells = tiles.places // tiles.side
    neighbours = _nearest(cells)
    own = _whitened(shapes.shape, neighbours[:, 1])
    counts = (neighbours >= 0).sum(axis=1)
    ordered = np.sort(np.where(neighbours[..., None] >= 0, own[neighbours], np.inf), axis=1)
    rows = np.arange(len(own))
    local = (ordered[rows, (counts - 1) // 2] + ordered[rows, counts // 2]) / 2

    odd = shapes.support - np.median(shapes.support, axis=0)
    brightness = odd.mean(axis=1)
    ordinary = (np.abs(brightness) < ODD_BRIGHTNESS) & (odd.std(axis=1) < ODD_HUE)
    around = np.where(neighbours >= 0, brightness[neighbours], np.nan)
    ordinary &= np.nanstd(around, axis=1) < UNEVEN_SUPPORT
    return Field(tiles, cells, neighbours, own, local, ordinary & (counts >= LEAST_NEIGHBOURS))


def _grid(cells: Array, values: Array, empty: int) -> Array:
    grid = np.full(cells.max(axis=0)[::-1] + 1, empty, values.dtype)
    grid[cells[:, 1], cells[:, 0]] = values
    return grid


def _nearest(cells: Array) -> Array:
    across, down = REACH
    steps = [(x, y) for x in range(-across, across + 1) for y in range(-down, down + 1)]
    # Along the line first: the next word is more surely in the same ink than the line below.
    x, y = np.array(sorted(steps, key=lambda step: step[0] ** 2 + (1.8 * step[1]) ** 2)).T
    numbers = np.pad(_grid(cells, np.arange(len(cells)), -1), ((down,), (across,)), constant_values=-1)
    around = numbers[cells[:, 1:] + y + down, cells[:, :1] + x + across]
    return np.take_along_axis(around, np.argsort(around < 0, axis=1, kind="stable")[:, :NEIGHBOURS], axis=1)


def _whitened(shapes: Floats, nearest: Array) -> Floats:
    steps = (shapes - shapes[nearest])[nearest >= 0] / np.sqrt(2)
    if len(steps):  # the longest cross from one ink to another
        lengths = np.linalg.norm(steps, axis=1)
        steps = steps[lengths <= 3 * np.median(lengths)]
    variances, axes = np.linalg.eigh(steps.T @ steps / max(len(steps), 1))
    return np.asarray((shapes - np.median(shapes, axis=0)) @ axes / np.sqrt(variances + FINEST_SHAPE**2))
