"""Measure whether two pictures follow one design, however freely it was copied."""

import cv2
import numpy as np

from oakgall.ornaments.matching.align import Aligned
from oakgall.ornaments.matching.picture import strokes_of

SIZE = 56  # px
FRAME = 0.16  # of each side; any two framed pictures agree there
MIN_SIDE = 16  # px; the optical flow needs two of its patches


def measure_likeness(aligned: Aligned) -> float:
    """Return the correlation of the coarse shapes, once optical flow has taken up a copyist's liberties.

    It is the mean of the whole interior's and of its worst quarter's, so that two initials are not
    alike for their letter alone.
    """
    a, b = strokes_of(aligned.frame), strokes_of(aligned.other)
    height, width = a.shape
    core = np.zeros_like(aligned.inside)
    core[
        round(FRAME * height) : round((1 - FRAME) * height), round(FRAME * width) : round((1 - FRAME) * width)
    ] = 1
    core &= aligned.inside
    if min(height, width) >= MIN_SIDE:
        matcher = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
        matcher.setFinestScale(0)
        matcher.setVariationalRefinementIterations(3)
        flow = matcher.calc(*(np.clip(one * 50 + 128, 0, 255).astype(np.uint8) for one in (a, b)), None)
        y, x = np.indices(a.shape, np.float32)
        b = cv2.remap(
            b, x + flow[..., 0], y + flow[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )
    side = SIZE // 6 | 1
    shared, energy = (cv2.blur(one * aligned.inside, (side, side)) for one in (2 * a * b, a * a + b * b))
    detailed = core & (energy > 0.5 * energy[aligned.inside].mean())
    if not detailed.any():
        return 0.0
    whole = (a * b)[core].sum() / np.sqrt((a * a)[core].sum() * (b * b)[core].sum() + 1e-6)
    return float(whole + np.percentile(shared[detailed] / energy[detailed], 25)) / 2
