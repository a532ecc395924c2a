"""The learned projections that turn histograms into short vectors, and those into binary codes."""

import hashlib
import io
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from oakgall.ornaments.matching.cells import Cells
from oakgall.records.arrays import Array, Floats


@dataclass(frozen=True, slots=True)
class Projection:
    mean: Floats
    axes: Floats  # bins x dimensions
    spread: Floats  # dimensions x bits
    cells: Cells

    def vectors(self, histograms: Floats) -> Floats:
        """Return a unit vector for each histogram, as rows."""
        vectors = (histograms.reshape(-1, len(self.mean)) - self.mean) @ self.axes
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def codes(self, vectors: Floats) -> Array:
        """Return the side of each plane on which each vector lies, in words of 64 bits."""
        return np.packbits(vectors @ self.spread > 0, axis=1).view(np.int64)


@dataclass(frozen=True, slots=True)
class LearnedCodes:
    spot: Projection
    outline: Projection
    version: str  # changes with the numbers above, so that an index of older codes is rebuilt


@cache
def learned() -> LearnedCodes:
    """Return what `training.codes` learned, from the file that ships in the package."""
    content = (files("oakgall.ornaments") / "learned" / "codes.npz").read_bytes()
    with np.load(io.BytesIO(content)) as stored:
        spot, outline = (
            Projection(
                stored[f"{name}_mean"],
                stored[f"{name}_axes"],
                stored[f"{name}_spread"],
                Cells(tuple(np.split(stored[f"{name}_centres"], stored[f"{name}_levels"].cumsum()[:-1]))),
            )
            for name in ("spot", "outline")
        )
    return LearnedCodes(spot, outline, hashlib.sha256(content).hexdigest()[:12])
