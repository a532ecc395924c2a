"""Share votes between neighbouring bins, so that a small change moves only a small part of a vote."""

import numpy as np

from oakgall.records.arrays import Floats


def shares(values: Floats, bins: int) -> Floats:
    """Return a row for each value from 0 to 1, which sums to 1 over the two nearest bins."""
    places = np.clip(values * bins - 0.5, 0, bins - 1).astype(np.float32)
    return np.maximum(0, 1 - np.abs(places[:, None] - np.arange(bins, dtype=np.float32)))


def grid_shares(down: Floats, across: Floats, rows: int, columns: int) -> Floats:
    """Return a row for each pair of values, over the cells of a grid in reading order."""
    cells = shares(down, rows)[:, :, None] * shares(across, columns)[:, None, :]
    return cells.reshape(len(down), rows * columns)
