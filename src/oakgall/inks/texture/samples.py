"""Take the ink of a region out of a capture's bands, for the texture method."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from oakgall.imaging.illumination import flatten
from oakgall.inks.stack import Channel, Plane, Stack
from oakgall.records.arrays import Floats, Mask
from oakgall.records.captures import Light, Region

LUMINANCE = {Channel.RED: 0.299, Channel.GREEN: 0.587, Channel.BLUE: 0.114}  # ITU-R BT.601
# Blank parchment that a threshold had split measured a clarity of up to 3.3. The faintest real
# marks measured 4.9 (pencil at 1000 nm), and a contrast of 0.06 (a stamp).
LEAST_CONTRAST = 0.05
LEAST_CLARITY = 4.0
# On stained or crowded parchment, writing measured a clarity of only 3.6, but a contrast of 0.26 or more.
# A specimen's tide line measured 3.9 and 0.10.
PLAIN_CONTRAST = 0.2
NEARLY_AS_CLEAR = 0.9  # of its best band, which is enough for such writing
MOST_CLIPPED = 0.5  # share of the ink, beyond which the rest is no fair sample of it


@dataclass(frozen=True, slots=True)
class Visibility:
    """How well strokes stand out from the support in one band."""

    contrast: float = 0.0  # 1 - ink / support
    clarity: float = 0.0  # the contrast, in deviations of the blank support
    clipped: bool = False

    @property
    def stands_out(self) -> bool:
        return self.contrast >= (LEAST_CONTRAST if self.clarity >= LEAST_CLARITY else PLAIN_CONTRAST)


@dataclass(frozen=True, slots=True, eq=False)
class InkSample:
    """The strokes of one region in every band. Only their pixels are kept, so that many pages fit."""

    region: Region
    ink: Mask  # of the size of the region's box
    greys: Mapping[Light, Floats]  # of the pixels in `ink`, row by row. Blank support is 1, and clipped NaN
    colours: Mapping[str, Floats]  # the same, in each visible plane
    visibility: Mapping[Light, Visibility]

    @property
    def has_writing(self) -> bool:
        return any(seen.stands_out for seen in self.visibility.values())

    def shows(self, light: Light) -> bool:
        """Whether the strokes can be measured in a band."""
        seen, clearest = self.visibility[light], max(one.clarity for one in self.visibility.values())
        clear = seen.clarity >= min(LEAST_CLARITY, NEARLY_AS_CLEAR * clearest)
        return clear and seen.stands_out and not seen.clipped

    def spread(self, values: Floats) -> Floats:
        """Return values of the ink pixels as an image, which is NaN off the ink."""
        image = np.full(self.ink.shape, np.nan, np.float32)
        image[self.ink] = values
        return image

    def measurable(self, light: Light) -> Mask:
        """Return the ink pixels that are not clipped in a band."""
        return np.isfinite(self.spread(self.greys[light]))


def sample_ink(region: Region, crop: Stack, ink: Mask, support: Mask) -> InkSample:
    """Sample a region, given its box of the stack and of the masks. A colour band counts as its luminance."""
    ink = ink & region.mask()
    bands: dict[Light, list[Plane]] = {}
    for plane in crop.reflected:
        bands.setdefault(plane.light, []).append(plane)
    greys, visibility = {}, {}
    colours: dict[str, Floats] = {}
    for light, planes in bands.items():
        greys[light], visibility[light] = _read(planes, ink, support)
        if not light.infrared:
            colours |= {
                one.name: _read([one], ink, support)[0] if one.channel else greys[light] for one in planes
            }
    return InkSample(region, ink, greys, colours, visibility)


def _read(planes: Sequence[Plane], ink: Mask, support: Mask) -> tuple[Floats, Visibility]:
    """Return the evenly lit greys of the ink in one band, and how well it shows there."""
    weights = np.array([LUMINANCE[one.channel] if one.channel else 1 for one in planes], np.float32)
    grey = sum(weight * one.pixels for weight, one in zip(weights, planes, strict=True))
    # Paper that is burnt out to white still gives the light's level, so only the ink is held to be unclipped.
    support = support & planes[0].covered()
    flat = flatten(np.asarray(grey), support)
    usable = np.all([plane.usable()[ink] for plane in planes], axis=0)
    greys = np.where(usable, flat[ink], np.float32(np.nan))
    if not ink.any() or not support.any():
        return greys, Visibility()
    blank = flat[support]
    contrast = float(blank.mean() - flat[ink].mean())
    # Not a robust deviation: in a band that is out of register, strokes fall on the support and must count.
    clarity = contrast / max(float(blank.std()), 1e-3)
    return greys, Visibility(contrast, clarity, clipped=bool(1 - usable.mean() > MOST_CLIPPED))
