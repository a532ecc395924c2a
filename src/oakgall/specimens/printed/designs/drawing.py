"""What a designer puts on paper for the cutter. Lengths are shares of the design's size."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto

from oakgall.specimens.curves import Path
from oakgall.vision.detection import Kind

RULED = 0.08  # the freedom of a mark that is cut against a straightedge
FINE = 0.0042  # the weight of a picture's lines: just under 3 pixels of a block's face


class Cut(Enum):
    """How a mark is to be cut. For HATCHED and DOTTED, each line and dot is left to the cutter."""

    BLACK = auto()
    WHITE = auto()
    OUTLINED = auto()  # white, within a black contour
    HALOED = auto()  # black, within a white contour
    LINE = auto()
    WHITE_LINE = auto()
    HATCHED = auto()
    DOTTED = auto()  # criblé: black, with punched holes


@dataclass(frozen=True, slots=True, eq=False)
class Element:
    """A line or an area, which hides the marks before it."""

    cut: Cut
    path: Path
    weight: float = 0.006  # the width of a line or contour, or the radius of a dot
    holes: tuple[Path, ...] = ()
    angle: float = 0.0  # of hatching, in radians
    freedom: float = 1.0  # how far the cutter may stray: less for rules and letters than for a leaf

    def placed(self, origin: complex, scale: complex = 1, mirrored: bool = False) -> "Element":
        """Return the mark mirrored about x = 0 if asked, multiplied by `scale` and moved to `origin`."""
        path, *holes = (
            origin + scale * (-ring.conj() if mirrored else ring) for ring in (self.path, *self.holes)
        )
        return replace(self, path=path, holes=tuple(holes), angle=-self.angle if mirrored else self.angle)


def outlined(path: Path, weight: float = FINE) -> Element:
    return Element(Cut.OUTLINED, path, weight)


def strokes(paths: Iterable[Path]) -> list[Element]:
    return [Element(Cut.LINE, path, FINE) for path in paths]


def place(
    marks: Iterable[Element], origin: complex, scale: complex = 1, mirrored: bool = False
) -> list[Element]:
    """Return the marks moved as one. Their lines keep their weight."""
    return [mark.placed(origin, scale, mirrored) for mark in marks]


def with_reflection(marks: list[Element]) -> list[Element]:
    """Return the marks and their mirror images about x = 0."""
    return [*marks, *place(marks, 0, mirrored=True)]


@dataclass(frozen=True, slots=True, eq=False)
class Drawing:
    """Marks about the origin. Whatever lies beyond the width and height is sawn off."""

    marks: list[Element]
    width: float
    height: float
    freedom: float = 1.0  # as for a mark: faces, walls and mottoes bear less straying than foliage
    repeats: int = 1  # pieces cast from one punch, and set in a row


@dataclass(frozen=True, slots=True, eq=False)
class Design:
    """What a block and its recut copies have in common."""

    name: str
    kind: Kind
    letter: str  # empty but for an initial
    drawing: Drawing
