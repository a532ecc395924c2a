"""Tell whether two pictures come from one block."""

from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from oakgall.collection.database import connect
from oakgall.collection.impressions import read_impression
from oakgall.collection.pictures import Jpegs
from oakgall.errors import UsageError
from oakgall.geometry import Box
from oakgall.ornaments.matching.overlay import agreeing_part, lay_over
from oakgall.ornaments.matching.picture import Picture, with_margin
from oakgall.ornaments.matching.verify import Verification, verify_pair
from oakgall.records.ornaments import Judgement
from oakgall.records.overlay import Shown
from oakgall.workflows.paths import DEFAULT_COLLECTION, Location
from oakgall.workflows.sight import sight_region


@dataclass(frozen=True, slots=True)
class Comparison:
    """A verdict and, where only a part of a picture agrees with the other, that part in its file's pixels."""

    judgement: Judgement
    part_a: Box | None
    part_b: Box | None


@dataclass(frozen=True, slots=True)
class _Side:
    name: str
    box: Box  # what the picture shows of its file
    picture: Picture


def compare(
    a: Location | int,
    b: Location | int,
    *,
    collection: Location = DEFAULT_COLLECTION,
    figure: Location | None = None,
) -> Comparison:
    """Return the verdict on two pictures. Each is an image file, or the number of an impression.

    `figure` names a PNG, SVG or PDF file in which to draw both, their overlay and where they disagree.
    """
    sides = _read(a, Path(collection)), _read(b, Path(collection))
    found = verify_pair(sides[0].picture, sides[1].picture)
    if figure is not None:
        _draw(sides, found, Path(figure))
    return Comparison(found.judgement, *(_agreeing(found, side.picture, side.box) for side in sides))


def _read(which: Location | int, folder: Path) -> _Side:
    if not isinstance(which, int):
        box, jpeg = sight_region(Path(which))
        return _Side(Path(which).name, box, Picture.decode(jpeg))
    with connect(folder) as connection:
        if (impression := read_impression(connection, which)) is None:
            raise UsageError(f"{folder} has no impression {which}, or it has been withdrawn.")
        page = impression.page
        box = with_margin(impression.box, page.width, page.height)
        return _Side(f"no. {which}, {page.book}, {page.label}", box, Picture.decode(Jpegs(connection)[which]))


def _agreeing(found: Verification, picture: Picture, within: Box) -> Box | None:
    if (part := agreeing_part(found, picture)) is None:
        return None
    box = part.box(within.width, within.height)
    return Box(within.x + box.x, within.y + box.y, box.width, box.height)


def _draw(sides: tuple[_Side, _Side], found: Verification, path: Path) -> None:
    # Matplotlib takes longer to load than the comparison takes.
    from oakgall.reports.figures.overlay import draw_comparison
    from oakgall.reports.figures.sheet import save_figure

    a, b = (
        Shown(name, picture.grey, _agreeing(found, picture, Box(0, 0, *picture.grey.shape[::-1])))
        for name, picture in ((side.name, side.picture) for side in sides)
    )
    overlay = lay_over(found.registration, sides[0].picture) if found.registration else None
    save_figure(draw_comparison(a, b, overlay, found.judgement, version("oakgall")), path)
