"""Tell whether two pictures come from one block, and show them laid on one another."""

import textwrap
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from oakgall.geometry import Box
from oakgall.ornaments.queries import (
    QueryImage,
    locate,
    query_from_image,
    query_from_impression,
    refuse_pages,
)
from oakgall.paths import DEFAULT_COLLECTION, Location
from oakgall.reports.figures import GREEN, TEXT_WIDTH, new_figure
from oakgall.vision.arrays import Floats, Grey
from oakgall.vision.matching.overlay import Overlay, agreeing_part, lay_over
from oakgall.vision.matching.picture import Picture
from oakgall.vision.matching.verdict import Judgement
from oakgall.vision.matching.verify import Verification, verify_pair

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# What each ink takes from red, green and blue light. Alone they look blue and orange; together, black.
TAKEN_BY_A, TAKEN_BY_B = np.array([0.95, 0.5, 0.1]), np.array([0.05, 0.45, 0.9])
SHADE = np.array([213, 94, 0]) / 255  # Okabe and Ito's vermilion
UNSHADED = 0.3  # the disagreement up to which nothing is shaded


@dataclass(frozen=True, slots=True)
class Comparison:
    """A verdict and, where only a part of a picture agrees with the other, that part in its file's pixels."""

    judgement: Judgement
    part_a: Box | None
    part_b: Box | None


@dataclass(frozen=True, slots=True)
class Shown:
    """One of the two pictures."""

    name: str
    grey: Grey
    agreeing: Box | None  # in its pixels; None unless just a part of it agrees with the other


def compare(
    a: Location | int,
    b: Location | int,
    *,
    collection: Location = DEFAULT_COLLECTION,
    figure: Location | None = None,
) -> Comparison:
    """Return the verdict on two pictures. Each is an image file, or the number of an impression.

    A whole page is refused. `figure` names a PNG, SVG or PDF file in which to draw both, their overlay
    and where they disagree.
    """
    sides = (
        query_from_impression(one, Path(collection)) if isinstance(one, int) else query_from_image(Path(one))
        for one in (a, b)
    )
    return compare_pictures(*sides, figure=figure)


def compare_pictures(a: QueryImage, b: QueryImage, *, figure: Location | None = None) -> Comparison:
    refuse_pages(a, b)
    first, second = Picture.decode(a.jpeg), Picture.decode(b.jpeg)
    found = verify_pair(first, second, wholes=bool(a.impression and b.impression))
    if figure is not None:
        _draw(_shown(found, first, a.name), _shown(found, second, b.name), found, first, Path(figure))
    part_a, part_b = agreeing_part(found, first), agreeing_part(found, second)
    return Comparison(found.judgement, locate(part_a, a.shown), locate(part_b, b.shown))


def _shown(found: Verification, picture: Picture, name: str) -> Shown:
    whole = Box(0, 0, *picture.grey.shape[::-1])
    return Shown(name, picture.grey, locate(agreeing_part(found, picture), whole))


def _draw(a: Shown, b: Shown, found: Verification, first: Picture, path: Path) -> None:
    # Matplotlib takes longer to load than the comparison takes.

    from oakgall.reports.figures import save_figure

    overlay = lay_over(found.registration, first) if found.registration else None
    save_figure(draw_comparison(a, b, overlay, found.judgement, version("oakgall")), path)


def draw_comparison(
    a: Shown, b: Shown, overlay: Overlay | None, judgement: Judgement, version: str
) -> "Figure":
    tallest = max(one.grey.shape[0] / one.grey.shape[1] for one in (a, b))
    columns = 1 if tallest < 0.35 else 2  # headpieces go one above the other
    rows = (4 if overlay else 2) // columns
    figure = new_figure(TEXT_WIDTH, 1.0 + rows * (min(tallest, 1.2) * (TEXT_WIDTH - 0.3) / columns + 0.35))
    figure.suptitle(f"{judgement.verdict.capitalize()}\n{judgement.reason}", fontsize=11)
    panels = figure.subplots(rows, columns, squeeze=False).ravel()
    for panel in panels:
        panel.set_axis_off()
    _draw_picture(panels[0], "A", a)
    _draw_picture(panels[1], "B", b)
    if overlay:
        panels[2].imshow(two_colours(overlay))
        panels[2].set_title("Overlay: A alone is blue, B alone orange, both black", fontsize=8)
        panels[3].imshow(shaded(overlay))
        panels[3].set_title("Where the strokes disagree: darker is more", fontsize=8)
    note = "Not to scale." if overlay else "The two could not be laid on one another."
    figure.supxlabel(f"{note} oakgall {version}, method {judgement.method}.", fontsize=7, color="0.35")
    return figure


def _draw_picture(panel: "Axes", letter: str, shown: Shown) -> None:
    from matplotlib.patches import Rectangle

    darkest, lightest = np.percentile(shown.grey, (0.5, 99))
    panel.imshow(shown.grey, cmap="gray", vmin=darkest, vmax=lightest, interpolation="bicubic")
    title = textwrap.fill(f"{letter}: {shown.name}", 55)
    if box := shown.agreeing:
        corner = (box.x - 0.5, box.y - 0.5)
        panel.add_patch(
            Rectangle(corner, box.width, box.height, fill=False, color=GREEN, lw=2, clip_on=False)
        )
        title += "\nThe part that agrees is outlined"
    panel.set_title(title, fontsize=8)


def two_colours(overlay: Overlay) -> Floats:
    """Return the overlay as RGB, paler where the pictures were not compared."""
    taken = overlay.ink_a[..., None] * TAKEN_BY_A + overlay.ink_b[..., None] * TAKEN_BY_B
    return np.clip(1 - taken * np.where(overlay.compared, 1, 0.12)[..., None], 0, 1)


def shaded(overlay: Overlay) -> Floats:
    """Return as RGB the ink that both have, in grey, shaded where the strokes disagree."""
    grey = 1 - np.minimum(overlay.ink_a, overlay.ink_b) * overlay.compared / 2.2
    depth = 0.85 * np.clip((overlay.disagreement - UNSHADED) / (1 - UNSHADED), 0, 1)
    return (grey * (1 - depth))[..., None] + depth[..., None] * SHADE
