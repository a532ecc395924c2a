"""Measure whether two registered pictures show the very same cuts of the knife.

A second cutter can follow a design, but cannot put each line within a fraction of its own width. So
the finest detail of two impressions is in phase only if one block printed both. Phase ignores how
thick or dark the lines are, which is what changes from one printing to the next.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from oakgall.ornaments.matching.picture import blurred, evened
from oakgall.ornaments.matching.register import Registration
from oakgall.records.arrays import Floats, Grey, Mask

BANDS = (10, 14, 20, 28, 40, 56, 80)  # cycles per size at which each octave starts
MAX_SIZE = 320  # px; the last band ends at this size's finest detail
TILES = 8  # along a side, not counting their overlap
MIN_TILE = 16  # px


@dataclass(frozen=True, slots=True)
class Aligned:
    """Two pictures on one grid of pixels."""

    frame: Grey
    other: Grey
    inside: Mask  # where both show their ornament


@dataclass(frozen=True, slots=True)
class Cuts:
    phases: Floats  # for each band that the pixels resolve, from -1 (opposed) to 1 (in phase)
    tiles: Floats  # the correlation in each tile that holds any detail


def align(registration: Registration, size: int) -> Aligned:
    frame = registration.frame.at(size)
    moving = registration.other.at(registration.other_size(size))
    return Aligned(frame, *registration.warp.pull(moving, registration.other, frame.shape, cv2.INTER_CUBIC))


def measure_cuts(registration: Registration) -> Cuts:
    """Return, for each band, h = sum(Re X / sqrt|X|) / sum(sqrt|X|), with X the tiles' cross-spectrum."""
    size = round(min(registration.resolution, MAX_SIZE))
    aligned = align(registration, size)
    side = min(max(MIN_TILE, 2 * round(size / TILES / 2)), *aligned.frame.shape)
    a, b = (_spectra(_detail(grey, aligned.inside), side) for grey in (aligned.frame, aligned.other))
    cross = a * np.conj(b)
    root = np.sqrt(np.abs(cross)) + np.float32(1e-6)
    cycles = _frequencies(side) * size
    bands = np.array([(cycles >= start) & (cycles < 2 * start) for start in BANDS if 2.8 * start <= size])
    bands = bands.reshape(-1, len(cycles))
    phases = (bands @ (cross.real / root).sum(axis=0)) / (bands @ root.sum(axis=0) + 1e-6)
    energy_a, energy_b = (np.square(one.view(np.float32)).sum(axis=1) for one in (a, b))
    energy = energy_a + energy_b
    tiles = cross.real.sum(axis=1) / (np.sqrt(energy_a * energy_b) + 1e-6)
    return Cuts(phases, tiles[energy >= 0.5 * energy.mean()])


def _detail(grey: Grey, inside: Mask) -> Floats:
    image = grey.astype(np.float32)
    return evened(image - blurred(image, 3), reach=11) * inside


def _spectra(detail: Floats, side: int) -> Floats:
    """Return half the spectrum of each windowed tile, as a row. At these sizes a product beats an FFT."""
    waves = _waves(side)
    step = side // 2
    top, left = ((length - side) % step // 2 for length in detail.shape)
    strips = sliding_window_view(detail[:, left:], side, axis=1)[:, ::step]
    half = np.ascontiguousarray(waves[:, : step + 1])
    along = (np.ascontiguousarray(strips).reshape(-1, side) @ half.view(np.float32)).view(np.complex64)
    stacks = sliding_window_view(along.reshape(*strips.shape[:2], -1)[top:], side, axis=0)[::step]
    return (np.ascontiguousarray(stacks).reshape(-1, side) @ waves).reshape(-1, side * (step + 1))


@cache
def _waves(side: int) -> Floats:
    """Return the matrix of a Fourier transform under a sine window."""
    place = np.arange(side)
    window = np.sin(np.pi * (place + 0.5) / side)
    return (window[:, None] * np.exp(-2j * np.pi * np.outer(place, place) / side)).astype(np.complex64)


@cache
def _frequencies(side: int) -> Floats:
    """Return the cycles per pixel of each entry of a tile's spectrum; none beyond what pixels can show."""
    radius = np.hypot(np.fft.rfftfreq(side)[:, None], np.fft.fftfreq(side)).ravel()
    return np.where(radius <= 0.5, radius, 0)
