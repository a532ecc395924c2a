"""Choose the exposures in which the writing shows best, from a sample of their pixels."""

import math
from dataclasses import dataclass
from typing import TypeAlias

import cv2
import numpy as np

from oakgall.geometry import Box
from oakgall.imaging.shapes import grown
from oakgall.imaging.thresholds import otsu
from oakgall.inks.mask.outline import outline
from oakgall.inks.mask.relief import Relief, flattened, measure_stroke_width, roughly_flattened
from oakgall.inks.stack import Plane, Stack
from oakgall.records.arrays import Floats, Mask

Exposure: TypeAlias = tuple[Plane, ...]  # one band, or the three channels of a colour image

PREVIEW_PIXELS = 700_000  # to this or up to four times as many, every n-th row and column is kept
MOST_EXPOSURES = 3  # each one more adds its noise and its blur
LEAST_CLARITY = 7.0  # grains; scroll parchment at 445 nm, where nothing can be read, measures up to 6
LEAST_GAIN = 0.005  # the writing that a further exposure must add, as a share of what is already found
WINDOWS, WINDOW = 9, 256  # how many close looks measure the strokes of a large capture, and their side
CLOSE_WIDTH = 12  # pixels that the preview's stroke width spans in them, at least


@dataclass(frozen=True, slots=True, eq=False)
class Preview:
    """What a first look at a capture settles."""

    exposures: tuple[Exposure, ...]  # the clearest first
    stroke_width: float  # in the capture's pixels
    inside: Mask  # the object without its backing, at the preview's size

    def inside_at(self, shape: tuple[int, ...]) -> Mask:
        return _resized(self.inside, shape)

    def of_reduced(self, small: Stack, factor: int) -> "Preview":
        """Return the same findings for a copy of the capture that is `factor` times smaller."""
        exposures = tuple(_exposure(small, one[0].exposure) for one in self.exposures)
        return Preview(exposures, self.stroke_width / factor, self.inside)


def preview(stack: Stack) -> Preview:
    exposures = [_exposure(stack, one) for one in dict.fromkeys(plane.exposure for plane in stack.planes)]
    step = max(1, math.isqrt(stack.width * stack.height // PREVIEW_PIXELS))
    greys = [grey_of(exposure, step) for exposure in exposures]
    inside = outline(greys)
    chosen = [0]
    if len(greys) > 1:
        chosen = _choose([Relief.of(roughly_flattened(grey, inside), inside) for grey in greys])
    width = _stroke_width(exposures[chosen[0]], inside, step)
    return Preview(tuple(exposures[at] for at in chosen), width, inside)


def grey_of(exposure: Exposure, step: int = 1) -> Floats:
    """Return the mean of the channels, from 0 to 1, at every `step`-th pixel."""
    grey = exposure[0].pixels[::step, ::step].astype(np.float32)
    for plane in exposure[1:]:
        grey += plane.pixels[::step, ::step]
    grey /= len(exposure) * exposure[0].full_scale
    return grey


def _exposure(stack: Stack, number: int) -> Exposure:
    return tuple(plane for plane in stack.planes if plane.exposure == number)


def _choose(reliefs: list[Relief]) -> list[int]:
    """Take the clearest, and then whichever clear one adds most: no one band need show every ink."""
    best = max(range(len(reliefs)), key=lambda at: reliefs[at].clarity * math.sqrt(reliefs[at].depth))
    deep = reliefs[best].depth / 4
    marks = {
        at: relief.flat < relief.blank - max(deep, LEAST_CLARITY * relief.grain)
        for at, relief in enumerate(reliefs)
        if at == best or relief.clarity >= LEAST_CLARITY
    }
    chosen, found = [best], marks.pop(best)
    while marks and len(chosen) < MOST_EXPOSURES:
        elsewhere = ~grown(found, 2)
        gains = {at: np.count_nonzero(mask & elsewhere) for at, mask in marks.items()}
        most = max(gains, key=gains.__getitem__)
        if gains[most] <= LEAST_GAIN * np.count_nonzero(found):
            break
        chosen.append(most)
        found |= marks.pop(most)
    return chosen


def _stroke_width(exposure: Exposure, inside: Mask, step: int) -> float:
    """Measure roughly in the preview, and then closely, with a closing that passes over stains."""
    flat = roughly_flattened(grey_of(exposure, step), inside)
    width = measure_stroke_width(flat, inside)
    if step == 1:
        return measure_stroke_width(flattened(grey_of(exposure), inside, width), inside)
    # Small writing runs together in a preview, so it is looked at through windows, spread as the ink is.
    rows, columns = np.nonzero(otsu(flat) & inside)
    if not rows.size:
        return width * step
    finer = max(1, int(width * step / CLOSE_WIDTH))
    side = max(1, WINDOW * finer // step)
    widths = []
    for at in np.linspace(0, rows.size, WINDOWS + 2).astype(int)[1:-1]:
        window = Box(max(0, int(columns[at]) - side // 2), max(0, int(rows[at]) - side // 2), side, side)
        grey = grey_of(tuple(plane.crop(window.scaled(step, step)) for plane in exposure), finer)
        within = _resized(inside[window.slices], grey.shape)
        widths.append(measure_stroke_width(flattened(grey, within, width * step / finer), within))
    return finer * float(np.median(widths))


def _resized(mask: Mask, shape: tuple[int, ...]) -> Mask:
    return cv2.resize(mask.view(np.uint8), shape[::-1], interpolation=cv2.INTER_NEAREST).view(bool)
