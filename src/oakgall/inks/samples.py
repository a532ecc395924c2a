"""Take the ink of each region out of a capture's bands."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from oakgall.imaging.illumination import flatten
from oakgall.inks.mask import Visibility, blank_support, ink_mask, visibility
from oakgall.records.arrays import Array, Floats, Mask
from oakgall.records.captures import Light, Region


@dataclass(frozen=True, slots=True)
class InkSample:
    """The strokes of one region in every band. Only their pixels are kept, so that many pages fit."""

    region: Region
    ink: Mask  # of the region's size
    masked_in: Light
    greys: Mapping[Light, Floats]  # of the pixels in `ink`, row by row; blank support is 1
    visibility: Mapping[Light, Visibility]

    @property
    def has_writing(self) -> bool:
        return self.visibility[self.masked_in].shows


def sample_inks(regions: Sequence[Region], crops: Mapping[Light, Sequence[Array]]) -> list[InkSample]:
    """Sample the regions of one capture, given each band's grey crops of them.

    Every region is masked in the same band, the one in which the writing shows best: usually a visible
    one, since iron-gall fades in infrared, but on darkened parchment only infrared shows anything.
    """
    masks = {light: [ink_mask(crop) for crop in band] for light, band in crops.items()}
    best = next(iter(crops))
    if len(crops) > 1:
        best = max(crops, key=lambda light: _legibility(crops[light], masks[light]))
    return [
        _sample(region, masks[best][index], best, {light: band[index] for light, band in crops.items()})
        for index, region in enumerate(regions)
    ]


def _legibility(crops: Sequence[Array], masks: Sequence[Mask]) -> tuple[int, float]:
    """Rank a band by how many regions show in it, and then by how clearly."""
    seen = []
    for crop, ink in zip(crops, masks, strict=True):
        support = blank_support(ink)
        seen.append(visibility(flatten(crop, support), ink, support))
    return sum(one.shows for one in seen), float(np.median([one.clarity for one in seen]))


def _sample(region: Region, ink: Mask, masked_in: Light, crops: Mapping[Light, Array]) -> InkSample:
    support = blank_support(ink)
    greys, seen = {}, {}
    for light, crop in crops.items():
        flat = flatten(crop, support)
        greys[light], seen[light] = flat[ink], visibility(flat, ink, support)
    return InkSample(region, ink, masked_in, greys, seen)
