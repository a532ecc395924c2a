"""Boxes and regions, in pixels from the top left of an upright image."""

import math
from collections.abc import Mapping
from dataclasses import astuple, dataclass, field
from numbers import Integral
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


Point: TypeAlias = tuple[float, float]  # x, y


@dataclass(frozen=True, slots=True)
class Box:
    """The pixels from `x` and `y` up to, but not including, `right` and `bottom`."""

    x: int
    y: int
    width: int
    height: int

    def __post_init__(self) -> None:
        # NumPy's integers overflow, and neither SQLite nor JSON takes them.
        if not type(self.x) is type(self.y) is type(self.width) is type(self.height) is int:
            for name in ("x", "y", "width", "height"):
                if isinstance(side := getattr(self, name), Integral):
                    object.__setattr__(self, name, int(side))

    @classmethod
    def from_edges(cls, left: float, top: float, right: float, bottom: float) -> "Box":
        """Return the box with these edges, each rounded to the nearest pixel."""
        x, y = round(float(left)), round(float(top))
        return cls(x, y, max(0, round(float(right)) - x), max(0, round(float(bottom)) - y))

    @classmethod
    def parse(cls, text: str) -> "Box":
        """Return the box that is written `x,y,width,height`."""
        x, y, width, height = map(int, text.split(","))
        return cls(x, y, width, height)

    def __str__(self) -> str:
        return f"{self.x},{self.y},{self.width},{self.height}"

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def size(self) -> float:
        """The side of a square with the same area."""
        return math.sqrt(self.area)

    @property
    def slices(self) -> tuple[slice, slice]:
        """The rows and columns of a box that lies inside an array: `image[box.slices]`."""
        return slice(self.y, self.bottom), slice(self.x, self.right)

    def scaled(self, across: float, down: float) -> "Box":
        return Box.from_edges(self.x * across, self.y * down, self.right * across, self.bottom * down)

    def grown(self, across: float, down: float) -> "Box":
        """Return the box with so many more pixels on each side."""
        return Box.from_edges(self.x - across, self.y - down, self.right + across, self.bottom + down)

    def intersection(self, other: "Box") -> "Box":
        """Return what both cover: a box of no area if they are apart."""
        left, top = max(self.x, other.x), max(self.y, other.y)
        return Box.from_edges(left, top, min(self.right, other.right), min(self.bottom, other.bottom))

    def overlap(self, other: "Box") -> float:
        """Return the area of the intersection over that of the union, from 0 to 1."""
        shared = self.intersection(other).area
        return shared / (self.area + other.area - shared) if shared else 0.0


@dataclass(frozen=True, slots=True)
class Affine:
    """Where a place on one scan of a page lies on another. Places are shares of the width and the height."""

    xx: float = 1
    xy: float = 0
    x: float = 0
    yx: float = 0
    yy: float = 1
    y: float = 0

    @property
    def is_slight(self) -> bool:
        """Whether it is within the error with which thumbnails are registered."""
        return all(
            abs(own - unmoved) < 0.004 for own, unmoved in zip(astuple(self), astuple(UNMOVED), strict=True)
        )

    def then(self, later: "Affine") -> "Affine":
        return Affine(
            later.xx * self.xx + later.xy * self.yx,
            later.xx * self.xy + later.xy * self.yy,
            later.xx * self.x + later.xy * self.y + later.x,
            later.yx * self.xx + later.yy * self.yx,
            later.yx * self.xy + later.yy * self.yy,
            later.yx * self.x + later.yy * self.y + later.y,
        )

    def carry(self, box: Box, before: tuple[int, int], after: tuple[int, int]) -> Box:
        """Return where a box lies on the later scan, given the width and height of each."""
        corners = [(x / before[0], y / before[1]) for x in (box.x, box.right) for y in (box.y, box.bottom)]
        xs = [(self.xx * x + self.xy * y + self.x) * after[0] for x, y in corners]
        ys = [(self.yx * x + self.yy * y + self.y) * after[1] for x, y in corners]
        return Box.from_edges(min(xs), min(ys), max(xs), max(ys)).intersection(Box(0, 0, *after))

    def enlargement(self, before: tuple[int, int], after: tuple[int, int]) -> float:
        """Return how many pixels of the later scan one of the earlier is long."""
        return math.hypot(self.xy * after[0], self.yy * after[1]) / before[1]


UNMOVED = Affine()


@dataclass(frozen=True, slots=True)
class Region:
    """An area of writing in a capture: a box, or a polygon and the box around it."""

    name: str
    capture: str
    box: Box
    other: Mapping[str, str] = field(default_factory=dict, hash=False)  # kept, and never evidence
    polygon: tuple[Point, ...] = ()  # in the capture's pixels

    def mask(self, within: Box | None = None) -> "NDArray[np.bool_]":
        """Return which pixels of `within`, by default the region's box, have their centres in the region."""
        import numpy as np  # here, so that `--help` does not wait for it

        within, box = within or self.box, self.box
        x = np.arange(within.x, within.right) + 0.5
        y = np.arange(within.y, within.bottom) + 0.5
        in_box = np.outer((y > box.y) & (y < box.bottom), (x > box.x) & (x < box.right))
        if not self.polygon:
            return in_box
        crossings = np.zeros((within.height, within.width + 1), np.bool_)
        for (x0, y0), (x1, y1) in zip(self.polygon, (*self.polygon[1:], self.polygon[0]), strict=True):
            (rows,) = np.nonzero((y0 <= y) != (y1 <= y))
            if rows.size:
                crossings[rows, np.searchsorted(x, x0 + (y[rows] - y0) * (x1 - x0) / (y1 - y0))] ^= True
        return in_box & np.logical_xor.accumulate(crossings, axis=1)[:, :-1]
