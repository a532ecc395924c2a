"""Boxes, in pixels from the top left of an upright image."""

import math
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Box:
    """The pixels from `x` and `y` up to, but not including, `right` and `bottom`."""

    x: int
    y: int
    width: int
    height: int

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
