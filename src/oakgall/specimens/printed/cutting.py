"""Cutting a design in wood. Each cutter keeps to its outlines, and makes the fine cuts in a way of his own."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from oakgall.geometry import Box
from oakgall.records.arrays import Array, Grey
from oakgall.specimens.printed.chance import mottle
from oakgall.specimens.printed.curves import SUBPIXEL_BITS, Path, fixed_point
from oakgall.specimens.printed.damage import Damage, foretell_damage
from oakgall.specimens.printed.designs.marks import Cut, Design, Drawing, Mark

_FACE_SIZE = 640  # pixels to a design's size, so that its finest line is three wide
_SLIP = 0.0035  # how far a cutter strays from the drawing, as a share of its size: half a line's width
_WOOD, _CUT_AWAY = 255, 0


@dataclass(frozen=True, slots=True, eq=False)
class Woodblock:
    """One cutting of a design."""

    name: str
    design: Design
    mirrored: bool
    face: Grey  # as it prints when new, trimmed to the ink: 255 is wood that takes ink
    damage: tuple[Damage, ...]  # all that it will suffer, in order

    def face_at(self, size: float, damage: int = 0) -> Grey:
        """Return the face after its first `damage` mishaps, with an area of `size` squared pixels."""
        face = self.face.copy()
        for mishap in self.damage[:damage]:
            mishap.inflict(face)
        scale = size / np.sqrt(face.size)
        height, width = (max(1, round(side * scale)) for side in face.shape)
        return cv2.resize(
            face, (width, height), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
        )


def cut_block(design: Design, rng: Generator, mirrored: bool = False) -> Woodblock:
    """Return a new block. Two from one design are an original and its recut copy.

    A `mirrored` copy was traced straight from a print, and so prints in reverse.
    """
    cutter = _Cutter(design.drawing, rng)
    for mark in design.drawing.marks:
        cutter.cut(mark)
    face = np.tile(cutter.finish(), design.drawing.repeats)
    face = face[Box(*cv2.boundingRect(face)).slices]
    face = np.ascontiguousarray(face[:, ::-1] if mirrored else face)
    return Woodblock(f"block-{rng.bytes(6).hex()}", design, mirrored, face, foretell_damage(face, rng))


class _Cutter:
    def __init__(self, drawing: Drawing, rng: Generator) -> None:
        self.rng = rng
        self.scale = _FACE_SIZE / np.sqrt(drawing.repeats)
        height, width = round(drawing.height * self.scale), round(drawing.width * self.scale)
        self.face = np.zeros((height, width), np.uint8)
        self.centre = complex(width, height) / 2
        self.boldness = rng.uniform(0.88, 1.12)

    def cut(self, mark: Mark) -> None:
        slip = complex(*self.rng.normal(0, _SLIP * self.scale * 0.5, 2))
        rings = [ring * self.scale + self.centre + slip for ring in (mark.path, *mark.holes)]
        weight = mark.weight * self.scale * self.boldness * self.rng.uniform(0.85, 1.15)
        match mark.cut:
            case Cut.BLACK | Cut.WHITE:
                _fill(self.face, rings, _WOOD if mark.cut is Cut.BLACK else _CUT_AWAY)
            case Cut.OUTLINED | Cut.HALOED:
                self._contour(rings, weight, _CUT_AWAY if mark.cut is Cut.OUTLINED else _WOOD)
            case Cut.LINE | Cut.WHITE_LINE:
                self._line(rings[0], weight, _WOOD if mark.cut is Cut.LINE else _CUT_AWAY)
            case Cut.HATCHED | Cut.DOTTED:
                self._shade(mark, rings, weight)

    def finish(self) -> Grey:
        """Return the face with the waver of a hand in every line, and corners that a knife could cut."""
        shape = self.face.shape
        rows, columns = np.indices(shape, dtype=np.float32)
        across, down = (
            grid + mottle(self.rng, shape, 0.06 * self.scale) * np.float32(_SLIP * self.scale * 0.6)
            for grid in (columns, rows)
        )
        face = cv2.GaussianBlur(cv2.remap(self.face, across, down, cv2.INTER_LINEAR), (5, 5), 1.1)
        level = np.clip(128 + 22 * mottle(self.rng, shape, 9), 50, 205)
        return (face > level).astype(np.uint8) * _WOOD

    def _contour(self, rings: list[Path], weight: float, inside: int) -> None:
        # Moved a little down and to the right, the contour swells on the shaded side.
        outline = [fixed_point(ring + 0.25 * weight * (1 + 1j)) for ring in rings]
        thickness = max(1, round(2 * weight) - 1)
        cv2.polylines(self.face, outline, True, 255 - inside, thickness, cv2.LINE_8, SUBPIXEL_BITS)
        _fill(self.face, rings, inside)

    def _line(self, path: Path, weight: float, value: int) -> None:
        """A knife enters and leaves the wood gradually, so a line tapers."""
        heading = np.gradient(path)
        swell = 0.35 + 0.75 * np.sin(np.linspace(0.2, np.pi, len(path)))
        side = 0.5j * (weight - 0.5) * swell * heading / (np.abs(heading) + 1e-9)
        _fill(self.face, [np.concatenate([path + side, (path - side)[::-1]])], value)

    def _shade(self, mark: Mark, rings: list[Path], weight: float) -> None:
        height, width = self.face.shape
        left, top, right, bottom = (
            edge(part) for edge in (np.min, np.max) for part in (rings[0].real, rings[0].imag)
        )
        box = Box.from_edges(left, top, right, bottom).intersection(Box(0, 0, width, height))
        if not box.area:
            return
        within = np.zeros((box.height, box.width), np.uint8)
        _fill(within, [ring - complex(box.x, box.y) for ring in rings], 1)
        area = self.face[box.slices]
        if mark.cut is Cut.DOTTED:
            np.copyto(area, self._dots(box, weight), where=within > 0)
        else:
            area[(within > 0) & self._hatching(box, weight, mark.angle)] = _WOOD

    def _hatching(self, box: Box, weight: float, angle: float) -> Array:
        angle += self.rng.normal(0, 0.03)
        rows, columns = np.ogrid[: box.height, : box.width]
        lines = (rows * np.cos(angle) - columns * np.sin(angle)) / (2 * weight) + self.rng.random()
        lines += 0.11 * mottle(self.rng, lines.shape, 7 * weight)
        return lines - np.floor(lines) < 0.45

    def _dots(self, box: Box, weight: float) -> Grey:
        ground = np.full((box.height, box.width), _WOOD, np.uint8)
        pitch = 3.3 * weight
        rows, columns = np.mgrid[: int(box.height / pitch) + 2, : int(box.width / pitch) + 2]
        spots = (columns + rows % 2 / 2 + 1j * rows).ravel() - complex(*self.rng.random(2))
        spots += self.rng.normal(0, 0.14, (len(spots), 2)) @ [1, 1j]
        radii = self.rng.uniform(0.5, 0.8, len(spots)) * weight * 2**SUBPIXEL_BITS
        for spot, radius in zip(fixed_point(spots * pitch).tolist(), radii, strict=True):
            cv2.circle(ground, spot, round(radius), _CUT_AWAY, -1, cv2.LINE_8, SUBPIXEL_BITS)
        return ground


def _fill(face: Grey, rings: list[Path], value: int) -> None:
    cv2.fillPoly(face, [fixed_point(ring) for ring in rings], value, cv2.LINE_8, SUBPIXEL_BITS)
