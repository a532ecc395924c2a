"""Tell whether two pictures come from one block."""

from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from oakgall.geometry import Box
from oakgall.ornaments.matching.overlay import agreeing_part, lay_over
from oakgall.ornaments.matching.picture import Picture
from oakgall.ornaments.matching.verify import Verification, verify_pair
from oakgall.records.ornaments import Judgement
from oakgall.records.overlay import Shown
from oakgall.workflows.paths import DEFAULT_COLLECTION, Location
from oakgall.workflows.pictures.pictured import (
    Pictured,
    locate,
    picture_file,
    picture_impression,
    refuse_pages,
)


@dataclass(frozen=True, slots=True)
class Comparison:
    """A verdict and, where only a part of a picture agrees with the other, that part in its file's pixels."""

    judgement: Judgement
    part_a: Box | None
    part_b: Box | None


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
        picture_impression(one, Path(collection)) if isinstance(one, int) else picture_file(Path(one))
        for one in (a, b)
    )
    return compare_pictures(*sides, figure=figure)


def compare_pictures(a: Pictured, b: Pictured, *, figure: Location | None = None) -> Comparison:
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
    from oakgall.reports.figures.overlay import draw_comparison
    from oakgall.reports.figures.sheet import save_figure

    overlay = lay_over(found.registration, first) if found.registration else None
    save_figure(draw_comparison(a, b, overlay, found.judgement, version("oakgall")), path)
