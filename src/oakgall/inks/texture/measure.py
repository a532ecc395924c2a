"""Describe each window of each sample."""

from collections.abc import Sequence

import numpy as np

from oakgall.geometry import Box
from oakgall.inks.texture.colour import colour_features
from oakgall.inks.texture.features import FEATURE_NAMES, describe_window
from oakgall.inks.texture.samples import InkSample
from oakgall.inks.texture.windows import quantise
from oakgall.records.arrays import Floats
from oakgall.records.captures import Light


def measure_windows(
    samples: Sequence[InkSample],
    windows: Sequence[Sequence[Box]],
    band: Light,
    levels: int,
    colours: Sequence[str] = (),
) -> list[Floats]:
    """Return, for each sample, a row for each window: the paper's features and then one for each colour.

    A window whose ink is all clipped in this band has a row of NaN.
    """
    quantised = quantise([one.greys[band][np.isfinite(one.greys[band])] for one in samples], levels)
    measured = []
    for sample, boxes, greys in zip(samples, windows, quantised, strict=True):
        ink = sample.measurable(band)
        image = np.zeros(ink.shape, np.uint8)
        image[ink] = greys
        planes = [sample.spread(sample.colours[name]) for name in colours]
        rows = np.full((len(boxes), len(FEATURE_NAMES) + len(colours)), np.nan)
        for row, box in zip(rows, boxes, strict=True):
            if ink[box.slices].any():
                row[: len(FEATURE_NAMES)] = describe_window(image[box.slices], ink[box.slices], levels)
                if planes:
                    row[len(FEATURE_NAMES) :] = colour_features([one[box.slices] for one in planes])
        measured.append(rows)
    return measured
