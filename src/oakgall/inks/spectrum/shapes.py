"""Turn tiles into optical densities, and take the amount of ink out of them."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from oakgall.inks.spectrum.tiles import Axis, Tiles
from oakgall.records.arrays import Floats

LEAST_AMOUNT = 1e-3  # optical density: keeps a tile of no contrast from dividing by zero
FAINT_SHARE = 0.5  # of the amount in well-inked tiles. Ruling and show-through lie below it


class Tone(StrEnum):
    """How to read the values of a band that is not known to be linear."""

    LINEAR = "linear"
    SRGB = "sRGB"
    SRGB_SCAN = "sRGB in the scan alone"  # an ordinary photograph, with bands from a scientific camera

    def encodes(self, axis: Axis) -> bool:
        scan = axis.light.wavelength is None
        return not axis.linear and (self is Tone.SRGB or (self is Tone.SRGB_SCAN and scan))


def tones_of(*sets: Tiles) -> tuple[Tone, ...]:
    """Return the readings that a conclusion about these tiles must survive."""
    readings: dict[tuple[bool, ...], Tone] = {}
    for tone in Tone:
        readings.setdefault(tuple(tone.encodes(axis) for one in sets for axis in one.axes), tone)
    return tuple(readings.values())


def likeliest_tone(tiles: Tiles) -> Tone:
    """For showing only. Scans and 8-bit files are made for the eye; a scientific camera's bands are not."""
    return Tone.SRGB_SCAN if any(axis.deep and axis.light.wavelength for axis in tiles.axes) else Tone.SRGB


@dataclass(frozen=True, slots=True, eq=False)
class Shapes:
    """Tiles under one reading of the tone curve: a row for each tile, and a column for each axis.

    Twice the ink has twice the density in every band (Beer and Lambert), so `shape` does not change.
    """

    axes: tuple[Axis, ...]
    amount: Floats  # the length of each tile's vector of densities in reflected light
    shape: Floats  # ln(support / ink), over the amount
    support: Floats  # ln(support)
    noise: Floats  # of a blank pixel, as a density

    @property
    def density(self) -> Floats:
        return self.shape * self.amount[:, None]


def shapes_of(tiles: Tiles, tone: Tone) -> Shapes:
    """Fluorescence is part of the shape, but no measure of the amount: ink can quench it or add to it."""
    encoded = np.array([tone.encodes(axis) for axis in tiles.axes], bool)

    def log_light(values: Floats) -> Floats:
        return np.log(np.where(encoded, _from_srgb(values), values))

    support = log_light(tiles.support)
    density = support - log_light(tiles.ink)
    reflected = np.array([not axis.light.fluorescence for axis in tiles.axes], bool)
    amount = np.maximum(np.linalg.norm(density[:, reflected], axis=1), LEAST_AMOUNT)
    noise = log_light(tiles.support * (1 + tiles.noise)) - support
    return Shapes(tiles.axes, amount, density / amount[:, None], support, noise)


def without_faint(tiles: Tiles) -> Tiles:
    """Return the tiles of a region's own writing."""
    if not len(tiles):
        return tiles
    amount = shapes_of(tiles, Tone.LINEAR).amount
    return tiles.take(amount >= FAINT_SHARE * np.percentile(amount, 75))


def _from_srgb(values: Floats) -> Floats:
    """IEC 61966-2-1."""
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)
