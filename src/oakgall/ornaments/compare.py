"""Tell whether two pictures come from one block, and show them laid on one another."""

import textwrap
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from oakgall.geometry import Box
from oakgall.ornaments.queries import (
    QueryImage,
    QueryLike,
    as_query,
    locate,
    read_sharp,
    refuse_pages,
    resolve_query,
)
from oakgall.paths import DEFAULT_COLLECTION, Location
from oakgall.reports.figures import GREEN, TEXT_WIDTH, Plotted, check_figure_path, new_figure, save_plot
from oakgall.reports.tables import Table
from oakgall.vision.arrays import Floats, Grey
from oakgall.vision.matching.overlay import Overlay, agreeing_part, lay_beside, lay_over, with_pictures
from oakgall.vision.matching.picture import Picture
from oakgall.vision.matching.verdict import Judgement, Verdict
from oakgall.vision.matching.verify import Verification, verify_pair

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# What each ink takes from red, green and blue light. Alone they look blue and orange; together, black.
TAKEN_BY_A, TAKEN_BY_B = np.array([0.95, 0.5, 0.1]), np.array([0.05, 0.45, 0.9])
SHADE = np.array([213, 94, 0]) / 255  # Okabe and Ito's vermilion
UNSHADED = 0.3  # the disagreement up to which nothing is shaded


@dataclass(frozen=True, slots=True, eq=False)
class _Side:
    query: QueryImage
    picture: Picture


@dataclass(frozen=True, slots=True)
class Comparison(Plotted):
    """A verdict and, where only a part of a picture agrees with the other, that part in its file's pixels."""

    judgement: Judgement
    part_a: Box | None
    part_b: Box | None
    a: str = field(compare=False)  # as it was named
    b: str = field(compare=False)
    _sides: tuple[_Side, _Side] = field(repr=False, compare=False)
    _verification: Verification = field(repr=False, compare=False)

    @property
    def verdict(self) -> Verdict:
        return self.judgement.verdict

    def table(self) -> Table:
        parts = (str(part) if part else None for part in (self.part_a, self.part_b))
        row = (self.a, self.b, self.judgement.score, self.verdict, self.judgement.reason, *parts)
        return Table(("a", "b", "score", "verdict", "reason", "part_a", "part_b"), [row])

    def _draw(self) -> "Figure":
        found, (a, b) = self._verification, self._sides
        overlay = lay_over(found.registration, a.picture) if found.registration else None
        return draw_comparison(_shown(found, a), _shown(found, b), overlay, self.judgement)


@dataclass(frozen=True, slots=True)
class Shown:
    """One of the two pictures."""

    name: str
    grey: Grey
    agreeing: Box | None  # in its pixels; None unless just a part of it agrees with the other


@dataclass(frozen=True, slots=True, eq=False)
class Slide:
    """One of the two pictures."""

    grey: Grey
    is_reduced: bool  # its scan has more pixels, but is not at hand
    part: Box | None  # what agrees, in the pixels of its file or page, unless that is all of it or none
    aligned: Grey | None = None
    is_moved: bool = False  # turned, scaled and bent to lie on the other


@dataclass(frozen=True, slots=True, eq=False)
class Lightbox:
    judgement: Judgement
    a: Slide
    b: Slide
    overlay: Overlay | None  # None if the two could not be laid on one another


def compare(
    a: QueryLike, b: QueryLike, *, collection: Location = DEFAULT_COLLECTION, figure: Location | None = None
) -> Comparison:
    """Return the verdict on two pictures. Each is an image, or an impression or its number.

    A whole page is refused. `figure` names a PNG, SVG or PDF file in which to draw both, their overlay
    and where they disagree.
    """
    check_figure_path(figure)
    queries = [
        as_query(resolve_query(given, Path(collection), name))
        for given, name in ((a, "first image"), (b, "second image"))
    ]
    refuse_pages(*queries)
    first, second = sides = [_Side(query, Picture.decode(query.jpeg)) for query in queries]
    found = verify_pair(first.picture, second.picture, wholes=all(query.is_whole for query in queries))
    part_a, part_b = (locate(agreeing_part(found, side.picture), side.query.shown) for side in sides)
    names = _as_named(a, first.query), _as_named(b, second.query)
    comparison = Comparison(found.judgement, part_a, part_b, *names, (first, second), found)
    save_plot(comparison, figure)
    return comparison


def _as_named(given: QueryLike, query: QueryImage) -> str:
    if isinstance(given, str | PathLike):
        return str(given)
    return str(query.impression.id) if query.impression else query.name


def lay_out_lightbox(comparison: Comparison) -> Lightbox:
    """Return the two for a close look. The verdict is on working pictures, and these are cut from scans."""
    found, (first, second) = comparison._verification, comparison._sides
    a, b = _slide(first, comparison.part_a), _slide(second, comparison.part_b)
    if found.registration is None:
        return Lightbox(found.judgement, a, b, None)
    sharp = Picture(a.grey)
    registration = with_pictures(found.registration, first.picture, sharp, Picture(b.grey))
    aligned_a, aligned_b = lay_beside(registration, sharp)
    return Lightbox(
        found.judgement,
        replace(a, aligned=aligned_a, is_moved=registration.other is sharp),
        replace(b, aligned=aligned_b, is_moved=registration.frame is sharp),
        lay_over(registration, sharp),
    )


def _slide(side: _Side, part: Box | None) -> Slide:
    sharp = read_sharp(side.query)
    return Slide(side.picture.grey if sharp is None else sharp, sharp is None, part)


def _shown(found: Verification, side: _Side) -> Shown:
    whole = Box(0, 0, *side.picture.grey.shape[::-1])
    return Shown(side.query.name, side.picture.grey, locate(agreeing_part(found, side.picture), whole))


def draw_comparison(a: Shown, b: Shown, overlay: Overlay | None, judgement: Judgement) -> "Figure":
    tallest = max(shown.grey.shape[0] / shown.grey.shape[1] for shown in (a, b))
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
    figure.supxlabel(
        f"{note} oakgall {version('oakgall')}, method {judgement.method}.", fontsize=7, color="0.35"
    )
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
