"""Cutting a design in wood, and the lasting damage that the block then suffers."""

from dataclasses import dataclass, replace
from enum import StrEnum

import cv2
import numpy as np
from numpy.random import Generator

from oakgall.geometry import Box
from oakgall.specimens.chance import mottle, pick
from oakgall.specimens.curves import SUBPIXEL_BITS, Path, bounds, fixed_point, oval, ribbon
from oakgall.specimens.printed.designs.drawing import RULED, Cut, Design, Drawing, Element
from oakgall.vision.arrays import Array, Grey

# -- The lasting damage that a block suffers in use.

MISHAPS = 6  # in the life of a block


class DamageKind(StrEnum):
    CRACK = "crack"
    BREAK = "break"  # in the frame, or whatever else is outermost
    WORMHOLE = "wormhole"


@dataclass(frozen=True, slots=True, eq=False)
class Damage:
    """Wood that no longer prints."""

    kind: DamageKind
    outline: Path  # in pixels of the block's face

    @property
    def box(self) -> Box:
        return bounds(self.outline)

    def inflict(self, face: Grey) -> None:
        cv2.fillPoly(face, [fixed_point(self.outline)], 0, cv2.LINE_8, SUBPIXEL_BITS)


def foretell_damage(face: Grey, rng: Generator) -> tuple[Damage, ...]:
    """Return a block's mishaps in order. Each takes away wood that the earlier ones left."""
    face, size = face.copy(), float(np.sqrt(face.size))
    kinds = [*DamageKind, *(pick(rng, (DamageKind.BREAK, DamageKind.WORMHOLE)) for _ in range(MISHAPS - 3))]
    shapes = {DamageKind.CRACK: _crack, DamageKind.BREAK: _break, DamageKind.WORMHOLE: _wormhole}
    mishaps = []
    for index in rng.permutation(MISHAPS):
        mishaps.append(Damage(kinds[index], shapes[kinds[index]](face, size, rng)))
        mishaps[-1].inflict(face)
    return tuple(mishaps)


def _outermost(face: Grey, rng: Generator) -> tuple[complex, complex]:
    """Return the first wood that is met from above or below, and the direction inwards."""
    columns = np.flatnonzero(face.any(axis=0))
    column = columns[int(rng.uniform(0.08, 0.92) * len(columns))]
    rows = np.flatnonzero(face[:, column])
    return pick(rng, ((complex(column, rows[0]), 1j), (complex(column, rows[-1]), -1j)))


def _crack(face: Grey, size: float, rng: Generator) -> Path:
    """A crack opens at an edge and runs along the grain, narrowing as it goes."""
    start, inwards = _outermost(face, rng)
    along = np.linspace(0, face.shape[0] * rng.uniform(0.45, 0.95), 24)
    drift = np.cumsum(rng.normal(rng.normal(0, 0.002), 0.003, len(along))) * size
    width = size * rng.uniform(0.011, 0.017) * np.linspace(1, 0.3, len(along))
    return ribbon(start + inwards * (along - 2) + drift - drift[0], width)


def _break(face: Grey, size: float, rng: Generator) -> Path:
    centre, _ = _outermost(face, rng)
    return centre + oval(0, size * rng.uniform(0.03, 0.06), size * 0.035, 9) * rng.uniform(0.8, 1.2, 9)


def _wormhole(face: Grey, size: float, rng: Generator) -> Path:
    """Of some places in the wood, the blackest is taken: elsewhere a hole would not show."""
    radius = size * rng.uniform(0.014, 0.022)
    spots = rng.choice(np.flatnonzero(face), 12)
    blackness = cv2.blur(face, (round(3 * radius),) * 2).ravel()[spots]
    row, column = divmod(spots[np.argmax(blackness)], face.shape[1])
    return oval(complex(column, row), radius)


# -- Cutting a design in wood. Every cutter keeps to its outlines, and no two make the same fine cuts.

_FACE_SIZE = 640  # pixels to a design's size, so that its finest line is three wide
# How far a cutter strays, as shares of the design's size. Two cuttings of an initial then agree in their fine
# cuts by 0.28 to 0.44 (mean phase, 15 pairs), a little more than real recut copies (0.12 to 0.30, 38 pairs).
# With 0.4 of this drift they reached 0.55, like real prints of one block; with more, coils look crushed.
_SLIP = 0.005  # of each mark as a whole
_DRIFT, _DRIFT_REACH = 0.009, 0.18  # of whole neighbourhoods, and their width
_HATCH_PITCH = 2.8  # line widths from one hatch line to the next: any closer, and ink fills the gaps
_WOOD, _CUT_AWAY = 255, 0


@dataclass(frozen=True, slots=True, eq=False)
class Woodblock:
    """One cutting of a design."""

    name: str
    design: Design
    mirrored: bool
    face: Grey  # as it prints when new, trimmed to the ink: 255 is wood that takes ink
    damage: tuple[Damage, ...]  # all that it will suffer, in order
    mended: frozenset[int] = frozenset()  # the mishaps, counted from 0, that no longer show

    def repaired(self, *mishaps: int) -> "Woodblock":
        """Return the block with these mishaps plugged or closed so well that no trace is left."""
        return replace(self, mended=self.mended | set(mishaps))

    def showing(self, damage: int) -> list[int]:
        """Return which of its first `damage` mishaps show."""
        return [number for number in range(min(damage, len(self.damage))) if number not in self.mended]

    def face_at(self, size: float, damage: int = 0) -> Grey:
        """Return the face after its first `damage` mishaps, with an area of `size` squared pixels."""
        face = self.face.copy()
        for number in self.showing(damage):
            self.damage[number].inflict(face)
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
        across, down = (mottle(rng, self.face.shape, _DRIFT_REACH * self.scale) for _ in range(2))
        self.drift = (across + 1j * down) * (_DRIFT * self.scale * drawing.freedom)
        self.slip = _SLIP * self.scale * drawing.freedom

    def cut(self, mark: Element) -> None:
        rings = self._trace(mark)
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
        """Return the face with the slightly ragged edges and blunt corners that a knife leaves."""
        face = cv2.GaussianBlur(self.face, (5, 5), 1.0)
        level = np.clip(120 + 20 * mottle(self.rng, face.shape, 9), 50, 205)
        return (face > level).astype(np.uint8) * _WOOD

    def _trace(self, mark: Element) -> list[Path]:
        """Return a mark's paths in pixels, as this hand places, slants and bends them."""
        rings = [ring * self.scale + self.centre for ring in (mark.path, *mark.holes)]
        middle = rings[0].mean()
        reach = np.abs(rings[0] - middle).max() + 1
        # Small marks slip less, or eyes would leave their faces.
        slip = min(self.slip, 0.12 * reach) * (mark.freedom > RULED)
        shift, slant = self.rng.normal(0, slip, 4).view(complex)
        traced = []
        for ring in rings:
            at = np.ravel_multi_index((ring.imag.astype(int), ring.real.astype(int)), self.face.shape, "clip")
            traced.append(ring + shift + slant * (ring - middle) / reach + mark.freedom * self.drift.flat[at])
        return traced

    def _contour(self, rings: list[Path], weight: float, inside: int) -> None:
        # Moved a little down and to the right, the contour swells on the shaded side.
        outline = [fixed_point(ring + 0.15 * weight * (1 + 1j)) for ring in rings]
        thickness = round(2 * weight) + 1
        cv2.polylines(self.face, outline, True, 255 - inside, thickness, cv2.LINE_8, SUBPIXEL_BITS)
        _fill(self.face, rings, inside)

    def _line(self, path: Path, weight: float, value: int) -> None:
        """A knife enters and leaves the wood gradually, so a line tapers."""
        swell = 0.35 + 0.75 * np.sin(0.2 + np.arange(len(path)) * (2.9 / (len(path) - 1)))
        _fill(self.face, [ribbon(path, (weight - 0.5) * swell)], value)

    def _shade(self, mark: Element, rings: list[Path], weight: float) -> None:
        height, width = self.face.shape
        box = bounds(rings[0]).intersection(Box(0, 0, width, height))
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
        lines = (rows * np.cos(angle) - columns * np.sin(angle)) / (_HATCH_PITCH * weight) + self.rng.random()
        lines += 0.11 * mottle(self.rng, lines.shape, 7 * weight)
        return lines - np.floor(lines) < 1 / _HATCH_PITCH

    def _dots(self, box: Box, weight: float) -> Grey:
        ground = np.full((box.height, box.width), _WOOD, np.uint8)
        pitch = 4 * weight
        rows, columns = np.mgrid[: int(box.height / pitch) + 2, : int(box.width / pitch) + 2]
        spots = (columns + rows % 2 / 2 + 1j * rows).ravel() - complex(*self.rng.random(2))
        spots += self.rng.normal(0, 0.14, (len(spots), 2)) @ [1, 1j]
        radii = self.rng.uniform(0.7, 1.05, len(spots)) * weight * 2**SUBPIXEL_BITS
        for spot, radius in zip(fixed_point(spots * pitch).tolist(), radii, strict=True):
            cv2.circle(ground, spot, round(radius), _CUT_AWAY, -1, cv2.LINE_8, SUBPIXEL_BITS)
        return ground


def _fill(face: Grey, rings: list[Path], value: int) -> None:
    cv2.fillPoly(face, [fixed_point(ring) for ring in rings], value, cv2.LINE_8, SUBPIXEL_BITS)
