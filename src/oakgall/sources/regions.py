"""regions.csv: the boxes and polygons of writing that a user wants compared."""

import math
import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from oakgall.errors import InputError
from oakgall.geometry import Box, Point, Region
from oakgall.paths import as_typed
from oakgall.sources.tables import Row, read_table

MAX_CORNERS = 10_000
MAX_COORDINATE = 10**6  # pixels

_BOX = ("x", "y", "width", "height")
_COLUMNS = ("name", "capture", *_BOX, "polygon")
_NUMBER = r"-?\d+(?:\.\d+)?"
_CORNER = re.compile(rf"({_NUMBER})\s*,\s*({_NUMBER})")
_ALIASES = {"w": "width", "h": "height", "region": "name", "left": "x", "top": "y", "points": "polygon"}


def read_regions(path: Path, captures: Collection[str]) -> list[Region]:
    """Return the table's regions in its order, each in one of `captures`.

    Where there is only one capture, rows need not name it. A name that several captures use
    becomes `capture:name`, so that every region has its own.
    """
    regions: dict[tuple[str, str], Region] = {}
    required = ["name"] if len(captures) == 1 else ["name", "capture"]
    by_typed_name = {as_typed(capture): capture for capture in captures}
    for row in read_table(path, required, _ALIASES):
        region = _region(row, _capture(row, by_typed_name))
        if regions.setdefault((region.capture, region.name), region) != region:
            raise row.error(f"{region.capture} already has a region named '{region.name}'. Rename one.")
    if not regions:
        raise InputError(f"{path} lists no regions. Add a row for each.")
    return named_apart(regions.values())


def named_apart(regions: Collection[Region]) -> list[Region]:
    """Put the capture's name before any name that is used more than once."""
    uses = Counter(region.name for region in regions)
    return [
        region if uses[region.name] == 1 else replace(region, name=f"{region.capture}:{region.name}")
        for region in regions
    ]


def _capture(row: Row, captures: Mapping[str, str]) -> str:
    unsaid = len(captures) == 1 and not row.text("capture")
    name = next(iter(captures)) if unsaid else row.required_text("capture")
    if name not in captures:
        known = ", ".join(captures)[:200]
        raise row.error(f"there is no capture named '{name}'. The captures are: {known}.")
    return captures[name]


def _region(row: Row, capture: str) -> Region:
    polygon = _polygon(row) if row.text("polygon") else ()
    box = _around(polygon) if polygon else _box(row)
    if max(map(abs, (box.x, box.y, box.right, box.bottom))) > MAX_COORDINATE:
        raise row.error("the region lies beyond any image. Give its place in pixels.")
    return Region(row.required_text("name"), capture, box, row.others(_COLUMNS), polygon)


def _box(row: Row) -> Box:
    if missing := [column for column in _BOX if column not in row.headings]:
        raise row.error(f"there is no polygon, and no column named {' or '.join(missing)}. Add a heading.")
    x, y, width, height = (row.number(column) for column in _BOX)
    if min(width, height) < 1:
        raise row.error(f"the box is {width:g} x {height:g}. Give its width and height in pixels.")
    return Box.from_edges(x, y, x + width, y + height)


def _polygon(row: Row) -> tuple[Point, ...]:
    """Read corners as SVG and PAGE write them, `10,20 90,20 50,70`, with or without brackets."""
    text = row.text("polygon")
    pairs = _CORNER.findall(text) if len(text) < 40 * MAX_CORNERS and not re.search(r"\d{20}", text) else []
    corners = tuple((float(x), float(y)) for x, y in pairs)
    # With no spaces or brackets between corners, a decimal comma could not be told from a separator.
    if (
        not 3 <= len(corners) <= MAX_CORNERS
        or _CORNER.sub("", text).strip(" \t\r\n;,()[]")
        or re.search(r"\d,\d+,\d", text)
    ):
        raise row.error(
            f"polygon is '{text[:60]}'. Give 3 to {MAX_CORNERS} corners as x,y pairs: 10,20 90,20 50,70."
        )
    xs, ys = zip(*corners, strict=True)
    if min(max(xs) - min(xs), max(ys) - min(ys)) <= 1:
        raise row.error("the polygon is no more than a pixel across. Give its corners in pixels.")
    return corners


def _around(polygon: tuple[Point, ...]) -> Box:
    xs, ys = zip(*polygon, strict=True)
    return Box.from_edges(math.floor(min(xs)), math.floor(min(ys)), math.ceil(max(xs)), math.ceil(max(ys)))
