"""Named writing, made ready to be judged against any other."""

from functools import cached_property

import numpy as np

from oakgall.inks.spectrum.difference import Summary, summarise
from oakgall.inks.spectrum.shapes import Tone, shapes_of, without_faint
from oakgall.inks.spectrum.tiles import Tiles

LEAST_TILES = 4  # two or three letters. With three tiles, one ink was called different
LEAST_CLARITY = 3.0  # density in the best band, in deviations of the blank support


class Sample:
    """Use one for all the pairs that it is in: it keeps its summaries."""

    def __init__(self, name: str, capture: str, tiles: Tiles) -> None:
        self.name, self.capture = name, capture
        self.marks = tiles.along(tiles.measured)  # with ruling, show-through and any paler writing
        self.tiles = without_faint(self.marks)
        self.clipped = tuple(axis.name for axis in tiles.axes if axis not in self.tiles.axes)
        self._summaries: dict[tuple[tuple[str, ...], Tone], Summary] = {}

    @cached_property
    def lack(self) -> str:
        """Why nothing can be said of this writing, or an empty string."""
        if self.clipped and all(axis.light.fluorescence for axis in self.tiles.axes):
            return f"The ink or the support of {self.name} is clipped to black or white in every band."
        if all(axis.light.fluorescence for axis in self.tiles.axes):
            return f"{self.name} has only fluorescence. Add a visible or infrared image."
        if not len(self.tiles):
            return f"Too little ink: no writing was found in {self.name}."
        if len(self.tiles) < LEAST_TILES:
            return f"Too little ink: {self.name} has only a letter or two that can be measured."
        shapes = shapes_of(self.tiles, Tone.LINEAR)
        if not (np.median(shapes.density - LEAST_CLARITY * shapes.noise, axis=0) > 0).any():
            return f"Too little ink: the marks in {self.name} hardly stand out from the grain of the support."
        return ""

    def summary(self, axes: tuple[str, ...], tone: Tone) -> Summary:
        if (axes, tone) not in self._summaries:
            # Seeded by the writing alone, so that neither names nor other regions change a verdict.
            rng = np.random.default_rng([len(self.tiles), *np.abs(self.tiles.places.sum(axis=0))])
            self._summaries[axes, tone] = summarise(self.tiles.along(axes), tone, rng)
        return self._summaries[axes, tone]
