"""Measure whether two registered pictures show the very same cuts of the knife.

A second cutter can follow a design, but cannot put each line within a fraction of its own width. So
the finest detail of two impressions is in phase only if one block printed both. Phase ignores how
thick or dark the lines are, which is what changes from one printing to the next.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from oakgall.ornaments.matching.align import Aligned
from oakgall.ornaments.matching.picture import blurred, evened
from oakgall.records.arrays import Array, Floats, Grey, Mask

# Where each octave starts, in cycles per size, and about the most that real recut copies agree in it.
CEILINGS = {10: 0.68, 14: 0.58, 20: 0.46, 28: 0.33, 40: 0.21, 56: 0.12, 80: 0.075}
DRIFT_BAND = (14, 60)  # cycles per size
DRIFT_REACH = 0.011  # of the size: about the pitch of fine hatching
MAX_SIZE = 320  # px; the last band ends at this size's finest detail
TILES = 8  # along a side, not counting their overlap
MIN_TILE = 16  # px


@dataclass(frozen=True, slots=True)
class Cuts:
    phase: float  # the best band's agreement, where 1 is the most that two real blocks have reached
    crosswise: float  # the same for upright lines alone or for level ones, whichever is less
    drift: float  # the share of the agreement that is lost for want of moving each tile on its own


def measure_cuts(aligned: Aligned) -> Cuts:
    """With X the tiles' cross-spectrum, a band agrees by h = sum(Re X / sqrt|X|) / sum(sqrt|X|)."""
    size = aligned.frame.size**0.5
    side = min(max(MIN_TILE, 2 * round(size / TILES / 2)), min(aligned.frame.shape) // 2 * 2)
    a, b = (_spectra(_detail(grey, aligned.inside), side) for grey in (aligned.frame, aligned.other))
    cross = a * np.conj(b)
    root = np.sqrt(np.abs(cross)) + np.float32(1e-6)
    cross /= root
    cycles = _frequencies(side) * size
    real, weight = cross.real.sum(axis=0), root.sum(axis=0)
    phase, *by_direction = (_phase(real, weight, cycles * kept, size) for kept in (1, *_directions(side)))
    band = (cycles >= DRIFT_BAND[0]) & (cycles < DRIFT_BAND[1])
    detail = root @ band.astype(np.float32)
    drift = _drift(cross[detail >= 0.6 * detail.mean()] * band, side, max(1.2, size * DRIFT_REACH))
    return Cuts(phase, min(by_direction), drift)


def _phase(real: Floats, weight: Floats, cycles: Floats, size: float) -> float:
    """Return the agreement of the best octave, over its ceiling."""
    phase = 0.0
    for start, ceiling in CEILINGS.items():
        band = (cycles >= start) & (cycles < 2 * start)
        if 2.8 * start <= size and band.any():
            agreement = min(float(real[band].sum() / weight[band].sum()), 0.99)
            phase = max(phase, math.atanh(max(agreement, 0)) / math.atanh(ceiling))
    return phase


def _drift(cross: Array, side: int, reach: float) -> float:
    """Compare the tiles' correlation where they lie with the best that each finds within reach pixels.

    Dirt and poor inking lower both alike. Only lines that were cut in other places part the two.
    """
    shifts = np.linspace(-reach, reach, 13)
    across = np.exp(2j * np.pi * np.outer(shifts, np.fft.rfftfreq(side))).astype(np.complex64)
    down = np.exp(2j * np.pi * np.outer(np.fft.fftfreq(side), shifts)).astype(np.complex64)
    surfaces = (across @ (cross.reshape(-1, side) @ down).reshape(len(cross), -1, len(shifts))).real
    return 1 - float(surfaces[:, 6, 6].sum() / (surfaces.max(axis=(1, 2)).sum() + 1e-6))


def _detail(grey: Grey, inside: Mask) -> Floats:
    image = grey.astype(np.float32)
    return evened(image - blurred(image, 3), reach=11) * inside


def _spectra(detail: Floats, side: int) -> Array:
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
def _waves(side: int) -> Array:
    """Return the matrix of a Fourier transform under a sine window."""
    place = np.arange(side)
    window = np.sin(np.pi * (place + 0.5) / side)
    return (window[:, None] * np.exp(-2j * np.pi * np.outer(place, place) / side)).astype(np.complex64)


@cache
def _frequencies(side: int) -> Floats:
    """Return the cycles per pixel of each entry of a tile's spectrum; none beyond what pixels can show."""
    radius = np.hypot(np.fft.rfftfreq(side)[:, None], np.fft.fftfreq(side)).ravel()
    return np.where(radius <= 0.5, radius, 0)


@cache
def _directions(side: int) -> tuple[Mask, Mask]:
    """Return the entries of a tile's spectrum that come from upright lines, and those from level ones."""
    across, down = np.abs(np.fft.rfftfreq(side))[:, None], np.abs(np.fft.fftfreq(side))
    return (across > down).ravel(), (across < down).ravel()
