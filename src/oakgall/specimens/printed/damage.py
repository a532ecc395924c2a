"""The lasting damage that a block suffers in use."""

from dataclasses import dataclass
from enum import StrEnum

import cv2
import numpy as np
from numpy.random import Generator

from oakgall.geometry import Box
from oakgall.records.arrays import Grey
from oakgall.specimens.chance import pick
from oakgall.specimens.curves import SUBPIXEL_BITS, Path, bounds, fixed_point, oval, ribbon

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
