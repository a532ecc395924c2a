"""The learned projections that turn histograms into short binary codes."""

import hashlib
import io
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from oakgall.records.arrays import Array, Floats


@dataclass(frozen=True, slots=True)
class Projection:
    mean: Floats
    axes: Floats  # bins x bits

    def encode(self, histograms: Floats) -> Array:
        """Return a bit for each axis: on which side of the mean the histogram lies."""
        return np.packbits((histograms - self.mean) @ self.axes > 0, axis=-1)


@dataclass(frozen=True, slots=True)
class LearnedCodes:
    spot: Projection
    outline: Projection
    centres: Array  # typical spot codes: the index keeps one list for each
    version: str  # changes with the numbers above, so that an index of older codes is rebuilt


@cache
def learned() -> LearnedCodes:
    """Return what `training.codes` learned, from the file that ships in the package."""
    content = (files("oakgall.ornaments") / "learned" / "codes.npz").read_bytes()
    with np.load(io.BytesIO(content)) as stored:
        spot, outline = (
            Projection(stored[f"{name}_mean"], stored[f"{name}_axes"]) for name in ("spot", "outline")
        )
        return LearnedCodes(spot, outline, stored["centres"], hashlib.sha256(content).hexdigest()[:12])
