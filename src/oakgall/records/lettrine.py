"""The ways to search, and what the method of Uttama et al. (2005) sees in an ornament."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING

from oakgall.errors import UsageError

if TYPE_CHECKING:  # the command line names the methods before it needs NumPy
    from oakgall.records.arrays import Array, Floats, Grey, Mask


class Method(StrEnum):
    """How a search ranks: by the fine cuts, or by the paper's spanning trees or pairwise histograms."""

    AUTO = "auto"
    MST = "mst"
    PGH = "pgh"

    @classmethod
    def named(cls, name: str) -> Method:
        try:
            return cls(name)
        except ValueError:
            raise UsageError(f"There is no method named '{name}'. Choose from {', '.join(cls)}.") from None


class LayerKind(StrEnum):
    HOMOGENEOUS = "homogeneous"
    TEXTURE = "texture"
    OUTLINE = "outline"


@dataclass(frozen=True, slots=True, eq=False)
class Axes:
    """The principal inertia axes of components, one a row, in pixels from the top left corner."""

    centres: Floats  # x, y
    directions: Floats  # unit vectors
    lengths: Floats
    elongations: Floats  # 0 for a round component, whose direction means nothing, and near 1 for a line

    def __len__(self) -> int:
        return len(self.lengths)


@dataclass(frozen=True, slots=True, eq=False)
class Layer:
    """One kind of marking in an ornament that has been brought to one size."""

    kind: LayerKind
    size: int  # px; the square root of the picture's area
    area: Mask
    axes: Axes


@dataclass(frozen=True, slots=True, eq=False)
class Tree:
    """The minimum spanning tree over a layer's centres of gravity."""

    edges: Array  # pairs of rows of the layer's axes
    lengths: Floats  # in units of the ornament's size

    @property
    def length(self) -> float:
        return float(self.lengths.sum())


@dataclass(frozen=True, slots=True, eq=False)
class MeasuredLayer:
    layer: Layer
    tree: Tree
    histogram: Floats  # weighted votes, by angle and then by relative position


@dataclass(frozen=True, slots=True, eq=False)
class Lettrine:
    """An ornament's working picture, and its layers at each size."""

    name: str
    picture: Grey = field(repr=False)
    layers: tuple[MeasuredLayer, ...] = field(repr=False)
