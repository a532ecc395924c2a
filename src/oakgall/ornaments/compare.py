"""Tell whether two pictures come from one block, and show them laid on one another."""

from dataclasses import dataclass, field, replace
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
from oakgall.reports.figures import Plotted, check_figure_path, save_plot
from oakgall.reports.tables import Table
from oakgall.vision.arrays import Floats, Grey
from oakgall.vision.matching.overlay import Overlay, agreeing_part, lay_beside, lay_over, with_pictures
from oakgall.vision.matching.picture import Picture
from oakgall.vision.matching.verdict import Judgement, Verdict
from oakgall.vision.matching.verify import Verification, verify_pair

if TYPE_CHECKING:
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
        from oakgall.ornaments.comparison_figure import draw_comparison

        return draw_comparison(lay_out_lightbox(self))


@dataclass(frozen=True, slots=True, eq=False)
class Slide:
    """One of the two pictures."""

    query: QueryImage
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
    return Slide(side.query, side.picture.grey if sharp is None else sharp, sharp is None, part)


def two_colours(overlay: Overlay) -> Floats:
    """Return the overlay as RGB, paler where the pictures were not compared."""
    taken = overlay.ink_a[..., None] * TAKEN_BY_A + overlay.ink_b[..., None] * TAKEN_BY_B
    return np.clip(1 - taken * np.where(overlay.compared, 1, 0.12)[..., None], 0, 1)


def shaded(overlay: Overlay) -> Floats:
    """Return as RGB the ink that both have, in grey, shaded where the strokes disagree."""
    grey = 1 - np.minimum(overlay.ink_a, overlay.ink_b) * overlay.compared / 2.2
    depth = 0.85 * np.clip((overlay.disagreement - UNSHADED) / (1 - UNSHADED), 0, 1)
    return (grey * (1 - depth))[..., None] + depth[..., None] * SHADE
