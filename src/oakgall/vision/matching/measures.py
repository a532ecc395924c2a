"""Measure how well two registered pictures agree: in cuts, inking, design and parts."""

import math
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from oakgall.geometry import Box
from oakgall.vision.arrays import Array, Floats, Grey, Mask
from oakgall.vision.matching.picture import Part, blurred, evened, strokes_of
from oakgall.vision.matching.registration import COARSE, Aligned, Registration, align

# -- Measure whether two registered pictures show the very same cuts of the knife.
# A second cutter can follow a design, but cannot put each line within a fraction of its own width. So the
# finest detail of two impressions is in phase only if one block printed both. Phase ignores how thick or
# dark the lines are, which is what changes from one printing to the next.

# Where each octave starts, in cycles per size, and about the most that real recut copies agree in it.
CEILINGS = {10: 0.68, 14: 0.58, 20: 0.46, 28: 0.33, 40: 0.21, 56: 0.12, 80: 0.075}
DRIFT_BAND = (14, 60)  # cycles per size
DRIFT_REACH = 0.011  # of the size: about the pitch of fine hatching
CUTS_SIZE = 320  # px; the last band ends at this size's finest detail
TILES = 8  # along a side, not counting their overlap
MIN_TILE = 16  # px
BESIDE = np.ones((5, 5), np.uint8)
FAINT_INK, PLAIN_INK = 0.2, 0.45  # of the darkest

Inks = tuple[Floats, Floats]  # how much covers each pixel of the frame, and of the other picture


@dataclass(frozen=True, slots=True)
class Cuts:
    phase: float  # the best band's agreement, where 1 is the most that two real blocks have reached
    crosswise: float  # the same for upright lines alone or for level ones, whichever is less
    drift: float  # the share of the agreement that is lost for want of moving each tile on its own
    grain: float  # the finest band's agreement, from 0 to 1


def measure_cuts(aligned: Aligned, inks: Inks) -> Cuts:
    """With X the tiles' cross-spectrum, a band agrees by h = sum(Re X / sqrt|X|) / sum(sqrt|X|)."""
    size = aligned.frame.size**0.5
    side = min(max(MIN_TILE, 2 * round(size / TILES / 2)), min(aligned.frame.shape) // 2 * 2)
    printed = _printed_in_both(inks) * aligned.inside
    a, b = (_spectra(_detail(grey) * printed, side) for grey in (aligned.frame, aligned.other))
    cross = a * np.conj(b)
    root = np.sqrt(np.abs(cross)) + np.float32(1e-6)
    cross /= root
    cycles = _frequencies(side) * size
    real, weight = cross.real.sum(axis=0), root.sum(axis=0)
    octaves = [_octaves(real, weight, cycles * kept, size) for kept in (1, *_directions(side))]
    phase, *by_direction = (
        max((math.atanh(h) / math.atanh(CEILINGS[start]) for start, h in bands.items()), default=0.0)
        for bands in octaves
    )
    band = (cycles >= DRIFT_BAND[0]) & (cycles < DRIFT_BAND[1])
    detail = root @ band.astype(np.float32)
    drift = _drift(cross[detail >= 0.6 * detail.mean()] * band, side, max(1.2, size * DRIFT_REACH))
    return Cuts(phase, min(by_direction), drift, octaves[0][max(octaves[0])] if octaves[0] else 0.0)


def _printed_in_both(inks: Inks) -> Floats:
    """Return 1 beside ink that both have, and 0 on paper, which has only show-through and grain."""
    near = np.minimum(*(cv2.blur(cv2.dilate(blurred(ink, 1), BESIDE), BESIDE.shape) for ink in inks))
    return np.clip((near - FAINT_INK) / (PLAIN_INK - FAINT_INK), 0, 1)


def _octaves(real: Floats, weight: Floats, cycles: Floats, size: float) -> dict[int, float]:
    """Return the agreement of each octave that a picture of this size can show."""
    bands = {start: (cycles >= start) & (cycles < 2 * start) for start in CEILINGS if 2.8 * start <= size}
    return {
        start: min(max(float(real[band].sum() / weight[band].sum()), 0), 0.99)
        for start, band in bands.items()
        if band.any()
    }


def _drift(cross: Array, side: int, reach: float) -> float:
    """Compare the tiles' correlation where they lie with the best that each finds within reach pixels.

    Dirt and poor inking lower both alike. Only lines that were cut in other places part the two.
    """
    shifts = np.linspace(-reach, reach, 13)
    across = np.exp(2j * np.pi * np.outer(shifts, np.fft.rfftfreq(side))).astype(np.complex64)
    down = np.exp(2j * np.pi * np.outer(np.fft.fftfreq(side), shifts)).astype(np.complex64)
    surfaces = (across @ (cross.reshape(-1, side) @ down).reshape(len(cross), -1, len(shifts))).real
    return 1 - float(surfaces[:, 6, 6].sum() / (surfaces.max(axis=(1, 2)).sum() + 1e-6))


def _detail(grey: Grey) -> Floats:
    image = grey.astype(np.float32)
    return evened(image - blurred(image, 3), reach=11)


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


# -- Measure whether more ink, or less, can explain how two registered pictures differ.
# At any one place a heavy impression covers a light one of the same block: the difference has one sign. A
# line that was cut again lies a little to one side, so each picture has ink where the other has none.

CROSSING_SIZE = 170  # px; finer than this, the speckle of ink on rough paper crosses too
NEIGHBOURHOOD = 0.1  # of the size: the inking is taken to be even over this much
TONE_SAMPLE = 6000  # about so many pixels tell the tones of ink and paper as well as all do


def measure_crossing(aligned: Aligned, inks: Inks) -> float:
    """Return the weaker sign's share of the local difference, against the local contrast: 0 for none."""
    a, b = inks
    side = round(NEIGHBOURHOOD * a.size**0.5) | 1

    def nearby(image: Floats) -> Floats:
        return cv2.blur(image, (side, side))[aligned.inside]

    difference = (a - b) * aligned.inside
    crossing = np.minimum(nearby(np.maximum(difference, 0) ** 2), nearby(np.minimum(difference, 0) ** 2))
    variance_a, variance_b = (np.maximum(nearby(ink * ink) - nearby(ink) ** 2, 0) for ink in (a, b))
    return float(crossing.sum() / (np.sqrt(variance_a * variance_b).sum() + 1e-6))


def measure_solid(aligned: Aligned) -> float:
    """Return the share of the heavier picture that is mostly ink for a few strokes' width around."""
    side = round(aligned.frame.size**0.5 / 17) | 1
    return max(float((cv2.blur(ink, (side, side))[aligned.inside] > 0.6).mean()) for ink in inks_of(aligned))


def inks_of(aligned: Aligned) -> Inks:
    return ink_of(aligned.frame, aligned.inside), ink_of(aligned.other, aligned.inside)


def ink_of(grey: Grey, inside: Mask) -> Floats:
    """Return how much ink covers each pixel, from 0 on the paper nearby to 1 at the darkest."""
    image = blurred(grey.astype(np.float32), 0.6) + 1
    side = round(image.size**0.5 / 5) | 1
    paper = cv2.blur(cv2.dilate(image, np.ones((side, side), np.uint8)), (side, side))
    sample = np.flatnonzero(inside)[:: image.size // TONE_SAMPLE | 1]
    tones, shares = np.sort(image.take(sample)), np.sort(image.take(sample) / paper.take(sample))
    darkest, light = tones[len(tones) * 3 // 100], tones[len(tones) * 7 // 10]
    paper = np.maximum(paper * shares[len(shares) * 9 // 10], light)
    return np.clip((paper - image) / (paper - darkest + 1), 0, 1)


# -- Measure whether two pictures follow one design, however freely it was copied.

LIKENESS_SIZE = 56  # px
FRAME_WIDTH = 0.16  # of each side; any two framed pictures agree there
MIN_FLOW_SIDE = 16  # px; the optical flow needs two of its patches


def measure_likeness(aligned: Aligned) -> float:
    """Return the correlation of the coarse shapes, once optical flow has taken up a copyist's liberties.

    It is the mean of the whole interior's and of its worst quarter's, so that two initials are not
    alike for their letter alone.
    """
    a, b = strokes_of(aligned.frame), strokes_of(aligned.other)
    height, width = a.shape
    core = np.zeros_like(aligned.inside)
    core[
        round(FRAME_WIDTH * height) : round((1 - FRAME_WIDTH) * height),
        round(FRAME_WIDTH * width) : round((1 - FRAME_WIDTH) * width),
    ] = 1
    core &= aligned.inside
    if min(height, width) >= MIN_FLOW_SIDE:
        matcher = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
        matcher.setFinestScale(0)
        matcher.setVariationalRefinementIterations(3)
        flow = matcher.calc(
            *(np.clip(strokes * 50 + 128, 0, 255).astype(np.uint8) for strokes in (a, b)), None
        )
        y, x = np.indices(a.shape, np.float32)
        b = cv2.remap(
            b, x + flow[..., 0], y + flow[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )
    side = LIKENESS_SIZE // 6 | 1
    shared, energy = (
        cv2.blur(product * aligned.inside, (side, side)) for product in (2 * a * b, a * a + b * b)
    )
    detailed = core & (energy > 0.5 * energy[aligned.inside].mean())
    if not detailed.any():
        return 0.0
    whole = (a * b)[core].sum() / np.sqrt((a * a)[core].sum() * (b * b)[core].sum() + 1e-6)
    return float(whole + np.percentile(shared[detailed] / energy[detailed], 25)) / 2


# -- Find where two registered pictures part company, as those assembled from several blocks do.

# The width and height of each shape that a piece is looked for in, as shares of what is compared.
WINDOWS = ((0.2, 1.0), (1.0, 0.2), (0.45, 0.45))
HOLE = 0.15  # a square this far from every edge may be the hole in a factotum, and is passed over
MIN_DETAIL = 0.6  # of the mean; a window with less is mostly blank paper


@dataclass(frozen=True, slots=True)
class WeakestPiece:
    agreement: float  # the correlation of its coarse shapes, over that of the rest
    rest: Part  # the largest side of the frame that is clear of it


def find_weakest_piece(coarse: Aligned, fine: Aligned) -> WeakestPiece:
    """Return the strip or corner that agrees least. Poor inking lowers that, but another block zeroes it.

    Plain hatching has no coarse shapes and clogged ink no fine ones, so the better of two sizes counts.
    """
    compared = Box(*cv2.boundingRect(coarse.inside.view(np.uint8)))
    tables = [_integrals(aligned, coarse.inside.shape, compared) for aligned in (coarse, fine)]
    down_hole, across_hole = round(HOLE * compared.height), round(HOLE * compared.width)
    weakest, piece = 1.0, Box(0, 0, 0, 0)
    for wide, tall in WINDOWS:
        across, down = max(1, round(wide * compared.width)), max(1, round(tall * compared.height))
        ratio = np.maximum(*(_against_the_rest(shared, energy, across, down) for shared, energy in tables))
        ratio[down_hole:-down_hole, across_hole:-across_hole] = 1
        y, x = divmod(int(ratio.argmin()), ratio.shape[1])
        if ratio[y, x] < weakest:
            weakest, piece = float(ratio[y, x]), Box(compared.x + x, compared.y + y, across, down)
    rows, columns = coarse.inside.shape
    sides = (
        Part(right=piece.x / columns),
        Part(left=piece.right / columns),
        Part(bottom=piece.y / rows),
        Part(top=piece.bottom / rows),
    )
    return WeakestPiece(weakest, max(sides, key=lambda side: side.area))


def _integrals(aligned: Aligned, shape: tuple[int, ...], compared: Box) -> tuple[Array, Array]:
    """Return the summed-area tables of what the strokes share and of their energy, on this grid."""
    a, b = (strokes_of(grey) * aligned.inside for grey in (aligned.frame, aligned.other))
    shared, energy = (
        cv2.integral(cv2.resize(product, shape[::-1], interpolation=cv2.INTER_AREA)[compared.slices])
        for product in (2 * a * b, a * a + b * b)
    )
    return shared, energy


def _against_the_rest(shared: Array, energy: Array, across: int, down: int) -> Array:
    """Return the correlation in each window of this size, over that outside it; 1 for blank paper."""
    here, detail = (_window_sums(table, across, down) for table in (shared, energy))
    elsewhere = (shared[-1, -1] - here) / (energy[-1, -1] - detail + 1e-6)
    usual = energy[-1, -1] * across * down / energy[1:, 1:].size
    return np.where(detail < MIN_DETAIL * usual, 1, here / (detail + 1e-6) / np.maximum(elsewhere, 0.05))


def _window_sums(integral: Array, across: int, down: int) -> Array:
    columns = integral[down:] - integral[:-down]
    return columns[:, across:] - columns[:, :-across]


def coverage(registration: Registration) -> tuple[float, float]:
    """Return the share of the frame's detail that the other picture reaches, and the same the other way."""
    frame, other, warp = registration.frame, registration.other, registration.warp
    here, there = frame.strokes(COARSE) ** 2, other.strokes(COARSE) ** 2
    _, inside = warp.pull(there, other, here.shape)
    reached = warp.carry(Part(), other).slices(there.shape)
    return _share(here[inside], here), _share(there[reached], there)


def overlapping_part(registration: Registration) -> Part:
    """Return the part of the frame that the other picture reaches."""
    inside = align(registration, COARSE).inside
    left, top, width, height = cv2.boundingRect(inside.view(np.uint8))
    rows, columns = inside.shape
    return Part(left / columns, top / rows, (left + width) / columns, (top + height) / rows)


def _share(part: Array, whole: Array) -> float:
    """Margins count for nothing, because a crop may hold more of them or less."""
    return min(
        1.0, float(part.sum() / (whole[Part(0.06, 0.06, 0.94, 0.94).slices(whole.shape)].sum() + 1e-6))
    )
