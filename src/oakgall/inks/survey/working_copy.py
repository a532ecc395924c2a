"""Reduce a capture to the size that its strokes need, so that time and memory follow the writing."""

import math
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import cv2

from oakgall.geometry import Box
from oakgall.vision.mask import Preview, preview
from oakgall.vision.stack import Plane, Stack

NARROWEST_STROKE = 4.5  # pixels: a narrower stroke has no core that is free of its blurred edges
CHEAP_PIXELS = 5_000_000  # a smaller capture is left alone, for the sake of its thinnest notes
MAX_PIXELS = 16_000_000  # whatever the strokes: finding them takes about 40 bytes a pixel


@dataclass(frozen=True, slots=True, eq=False)
class WorkingCopy:
    """A reduced capture. It does not keep the full-size planes alive."""

    stack: Stack
    seen: Preview
    factor: int
    original: Box

    def restore(self, box: Box) -> Box:
        """Return a box of this copy in the capture's own pixels."""
        return box.scaled(self.factor, self.factor).intersection(self.original)


def working_copy(stack: Stack) -> WorkingCopy:
    seen = preview(stack)
    factor = _factor(stack, seen.stroke_width)
    small = _reduced(stack, factor)
    return WorkingCopy(small, seen.of_reduced(small, factor), factor, stack.box)


def _factor(stack: Stack, stroke_width: float) -> int:
    """Return how many pixels, across and down, are to be averaged into one."""
    pixels = stack.width * stack.height
    wanted = min(math.ceil(math.sqrt(pixels / CHEAP_PIXELS)), int(stroke_width / NARROWEST_STROKE))
    return min(max(wanted, math.ceil(math.sqrt(pixels / MAX_PIXELS))), stack.width, stack.height)


def _reduced(stack: Stack, factor: int) -> Stack:
    if factor == 1:
        return stack
    width, height = stack.width // factor, stack.height // factor

    def reduce(plane: Plane) -> Plane:
        whole_cells = plane.pixels[: height * factor, : width * factor]
        return replace(
            plane,
            pixels=cv2.resize(whole_cells, (width, height), interpolation=cv2.INTER_AREA),
            footprint=tuple((x / factor, y / factor) for x, y in plane.footprint),
        )

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return replace(stack, planes=tuple(pool.map(reduce, stack.planes)), leaf=None)
