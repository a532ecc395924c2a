"""The figure of a comparison: both pictures, their overlay, and where they disagree."""

import math
import textwrap
from importlib.metadata import version

import cv2
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from oakgall.ornaments.compare import Lightbox, Slide, shaded, two_colours
from oakgall.reports.figures import DPI, GREEN, TEXT_WIDTH, new_figure
from oakgall.vision.arrays import Floats

MIN_ENLARGEMENT = 2


def draw_comparison(lightbox: Lightbox) -> Figure:
    judgement, overlay, slides = lightbox.judgement, lightbox.overlay, (lightbox.a, lightbox.b)
    tallest = max(slide.grey.shape[0] / slide.grey.shape[1] for slide in slides)
    columns = 1 if tallest < 0.35 else 2  # headpieces go one above the other
    rows = (4 if overlay else 2) // columns
    figure = new_figure(TEXT_WIDTH, 1.0 + rows * (min(tallest, 1.2) * (TEXT_WIDTH - 0.3) / columns + 0.35))
    figure.suptitle(f"{judgement.verdict.capitalize()}\n{judgement.reason}", fontsize=11)
    panels = figure.subplots(rows, columns, squeeze=False, subplot_kw={"xticks": [], "yticks": []}).ravel()
    for panel in panels:
        panel.set_axis_off()
    for panel, letter, slide in zip(panels, "AB", slides, strict=False):
        _draw_picture(panel, letter, slide)
    if overlay:
        _show(panels[2], two_colours(overlay))
        panels[2].set_title("Overlay: A alone is blue, B alone orange, both black", fontsize=8)
        _show(panels[3], shaded(overlay))
        panels[3].set_title("Where the strokes disagree: darker is more", fontsize=8)
    note = "Not to scale." if overlay else "The two could not be laid on one another."
    figure.supxlabel(
        f"{note} oakgall {version('oakgall')}, method {judgement.method}.", fontsize=7, color="0.35"
    )
    return figure


def _draw_picture(panel: Axes, letter: str, slide: Slide) -> None:
    darkest, lightest = np.percentile(slide.grey[::2, ::2], (0.5, 99)).tolist()
    tones = ((slide.grey - np.float32(darkest)) / max(lightest - darkest, 1)).clip(0, 1)
    shown = slide.query.shown
    _show(panel, tones, (shown.x, shown.right, shown.bottom, shown.y))
    title = textwrap.fill(f"{letter}: {slide.query.name}", 55)
    if box := slide.part:
        panel.add_patch(
            Rectangle((box.x, box.y), box.width, box.height, fill=False, color=GREEN, lw=2, clip_on=False)
        )
        title += "\nThe part that agrees is outlined"
    if slide.is_reduced:
        title += "\nA reduced picture, as its scan is not at hand"
    panel.set_title(title, fontsize=8)


def _show(panel: Axes, image: Floats, extent: tuple[int, int, int, int] | None = None) -> None:
    """OpenCV enlarges a small picture to about its size in print far faster than Matplotlib does."""
    pixels = cv2.convertScaleAbs(image.astype(np.float32), alpha=255)
    scale = DPI * TEXT_WIDTH / 2 / math.sqrt(math.prod(pixels.shape[:2]))
    if is_small := scale >= MIN_ENLARGEMENT:
        pixels = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    pixels = cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGBA if pixels.ndim == 2 else cv2.COLOR_RGB2RGBA)
    panel.imshow(pixels, extent=extent, interpolation="none" if is_small else "hanning")
