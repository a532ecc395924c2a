"""Tell the leaf or fragment from what lies around it: backing, repair tissue, a ruler or a banner."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from oakgall.vision.arrays import Floats, Mask
from oakgall.vision.morphology import grown, opened, touching_border

# Shares of the support's brightness. At 924 nm the backing of the Dead Sea Scrolls measures 0.08 to 0.2.
DARKEST_SUPPORT = 0.3
BACKING_TOLERANCE = 0.1  # of the way from the backing to the support; their ink starts at about 0.1
MIN_BORDER = 0.2  # share of the image's border that a backing covers; strokes cut by a crop cover less
# Dark grey cloth is below the first share of the support. So are a stain and a dim corner, but they do not
# surround the object, nor end so abruptly that they make up most of what is below the second.
GREY_BACKING, GREY_BORDER, ABRUPT = (0.5, 0.65), 0.5, 0.75
NARROWEST_BACKING = 25  # pixels, or a sixteenth of the image if that is more
# Tissue is 3 to 7 times as bright as scroll parchment at 445 nm, and darker than it at 924 nm.
TISSUE_RATIO = 2.0
TISSUE_BRIGHTNESS = 1.5
WHITE = 0.98  # of full scale
PALEST_ON_WHITE = 0.75  # of full scale: a paler object is paper with burnt-out highlights
SMALLEST_HOLE = 2  # radius in pixels of tissue that shows through the fragment; less is a glint
RIM = 5  # pixels of shadow and fraying at the edge, which are left out too


THUMBNAIL = 300  # px, as the square root of the area
WIPED = 9  # px of that: narrower marks are writing
STEP = 0.07  # the change in ln(light), within two of those pixels, at which one surface ends
# In ln(light). Stained paper is darker and yellower than the rest. Rulers and labels are whiter.
DARKER, LIGHTER, WHITER = 0.6, 0.25, 0.07
FELLOW, SCRAP = 0.4, 0.03  # of the leaf: the least of a facing page, and of a piece that has come off it


def find_sheet(channels: Sequence[Floats]) -> Mask:
    """Return the rectangle round the surface with most writing, and round whatever is of the same stuff."""
    shape, scale = channels[0].shape, THUMBNAIL / math.sqrt(channels[0].size)
    if scale > 1 or min(shape) * scale < 8 * WIPED:
        return np.ones(shape, bool)
    small = np.dstack([cv2.resize(channel, None, None, scale, scale, cv2.INTER_AREA) for channel in channels])
    # Carried on beyond the image, a thin border is broad, and is not wiped off as writing is.
    wider = np.pad(small, ((WIPED,), (WIPED,), (0,)), "edge")
    wiped = np.atleast_3d(cv2.morphologyEx(wider, cv2.MORPH_CLOSE, np.ones((WIPED, WIPED), np.uint8)))
    wiped = wiped[WIPED:-WIPED, WIPED:-WIPED]
    light = np.log(wiped + 0.03)
    main = _written_surface(light, wiped.mean(axis=2), small.mean(axis=2))
    if main.mean() < 0.1:  # it is all mottled, or all painted
        return np.ones(shape, bool)
    apart = light - np.median(light[main], axis=0)
    lighter, whiter = apart.mean(axis=2), apart[..., -1] - apart[..., 0]
    alike = main | opened((lighter > -DARKER) & (lighter < LIGHTER) & (whiter < WHITER), 2)
    is_tinted = np.median(light[main][:, 0] - light[main][:, -1]) > 2 * WHITER
    corners = cv2.boxPoints(
        cv2.minAreaRect(cv2.findNonZero(_with_fellows(main, alike, is_tinted).view(np.uint8)))
    )
    corners = (corners + 0.5 + 0.6 * np.sign(corners - corners.mean(axis=0))) / scale
    sheet = cv2.fillConvexPoly(np.zeros(shape, np.uint8), corners.round().astype(np.int32), 1)
    border = grown(touching_border(lighter < math.log(DARKEST_SUPPORT)), 1)
    return (sheet > 0) & (cv2.resize(border.view(np.uint8), shape[::-1]) == 0)


def _with_fellows(main: Mask, alike: Mask, is_tinted: bool) -> Mask:
    """Return the pieces that adjoin or frame the main one, or are large. A tinted scrap is no white ruler."""
    _, pieces, boxes, centres = cv2.connectedComponentsWithStats(grown(alike, 2).view(np.uint8))
    own, (x, y, width, height, areas) = pieces[main][0], boxes.T
    across, down = centres[own]
    framing = (x < across) & (across < x + width) & (y < down) & (down < y + height)
    return alike & (framing | (areas >= (SCRAP if is_tinted else FELLOW) * areas[own]))[pieces]


def _written_surface(light: Floats, blank: Floats, grey: Floats) -> Mask:
    """A backing may be larger than the leaf, but it is dark or has nothing on it."""
    steps = np.atleast_3d(cv2.morphologyEx(light, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))).max(axis=2)
    is_even = opened(steps < STEP, 1)
    _, surfaces = cv2.connectedComponents(is_even.view(np.uint8), connectivity=4)
    worth = blank * (0.03 + (grey < 0.9 * blank))
    return is_even & (surfaces == np.bincount(surfaces[is_even], worth[is_even], minlength=1).argmax())


def off_backing(greys: Sequence[Floats]) -> Mask:
    """Return all that is not a broad backing, or tissue on one."""
    greys = [cv2.blur(grey, (5, 5)) for grey in greys]
    levels = [np.percentile(grey[::3, ::3], (3, 75)) for grey in greys]
    clearest = max(range(len(greys)), key=lambda at: levels[at][1] / max(levels[at][0], 1e-4))
    grey, support = greys[clearest], float(levels[clearest][1])
    reach = round(max(NARROWEST_BACKING, math.sqrt(grey.size) / 16) / 2)

    black = touching_border(opened(grey < DARKEST_SUPPORT * support, reach))
    if _border_share(black) >= MIN_BORDER:
        level = float(np.median(grey[black]))
        around = black | touching_border(grey < level + BACKING_TOLERANCE * (support - level))
        bare = ~around & (grey > 2 * DARKEST_SUPPORT * support)
        tissue = np.zeros(grey.shape, bool)
        for other in greys:
            if other is not grey and bare.any():
                tissue |= _tissue(grey, other, bare)
        foreign = touching_border(around | tissue) | opened(tissue, SMALLEST_HOLE)
        return ~grown(~opened(~foreign, RIM - 1), RIM)

    dim, dimmish = (touching_border(opened(grey < share * support, reach // 2)) for share in GREY_BACKING)
    if _border_share(dim) >= GREY_BORDER and dim.sum() > ABRUPT * dimmish.sum():
        return ~grown(dim, RIM)

    white = grey >= WHITE
    if _border_share(opened(white, reach // 2)) >= MIN_BORDER and _is_fragment(grey, ~white, reach):
        return ~grown(white, RIM - 2)
    return np.ones(grey.shape, bool)


def _border_share(mask: Mask) -> float:
    return float(np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]]).mean())


def _tissue(grey: Floats, other: Floats, bare: Mask) -> Mask:
    """Return what is far brighter than the support in the `other` band, and not in this one."""
    here, there = (band / max(float(np.median(band[bare])), 1e-4) for band in (grey, other))
    return (there > TISSUE_RATIO * here) & (there > TISSUE_BRIGHTNESS)


def _is_fragment(grey: Floats, marked: Mask, reach: int) -> bool:
    """Say whether what is not white is one broad thing, and not writing on white paper."""
    broad = opened(marked, reach)
    return bool(broad.sum() > marked.sum() / 2 and np.median(grey[broad]) < PALEST_ON_WHITE)
