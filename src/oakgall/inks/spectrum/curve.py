"""The curve that a reader is shown: an ink's density in each band."""

import numpy as np

from oakgall.inks.spectrum.sample import Sample
from oakgall.inks.spectrum.shapes import likeliest_tone, shapes_of
from oakgall.records.inks import BandDensity, InkCurve


def curve_of(sample: Sample) -> InkCurve:
    name, tiles = sample.name, sample.tiles
    if not len(tiles) or not tiles.axes:
        return InkCurve(name, 0, ())
    shapes = shapes_of(tiles, likeliest_tone(tiles))
    columns = np.vstack(
        [np.median(shapes.density, axis=0), np.percentile(shapes.shape, (50, 10, 90), axis=0)]
    ).T
    bands = (
        BandDensity(axis.name, axis.wavelength, axis.light.fluorescence, *values.tolist())
        for axis, values in zip(shapes.axes, columns, strict=True)
    )
    return InkCurve(name, tiles.word_count, tuple(bands))
