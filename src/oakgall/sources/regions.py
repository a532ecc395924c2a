"""regions.csv: the boxes of writing that a user wants compared."""

from collections.abc import Collection
from pathlib import Path

from oakgall.geometry import Box
from oakgall.records.captures import Region
from oakgall.sources.tables import Row, read_table

_COLUMNS = ("name", "capture", "x", "y", "width", "height")
_ALIASES = {"w": "width", "h": "height", "region": "name", "left": "x", "top": "y"}


def read_regions(path: Path, captures: Collection[str]) -> list[Region]:
    """Return the table's regions in its order, each in one of `captures`.

    A name that several captures use becomes `capture:name`, so that every region has its own.
    """
    regions: dict[tuple[str, str], Region] = {}
    users: dict[str, set[str]] = {}
    for row in read_table(path, _COLUMNS, _ALIASES):
        region = _region(row, captures)
        if regions.setdefault((region.capture, region.name), region) != region:
            raise row.error(f"{region.capture} already has a region named '{region.name}'. Rename one.")
        users.setdefault(region.name, set()).add(region.capture)
    return [
        region if len(users[name]) == 1 else Region(f"{capture}:{name}", capture, region.box, region.other)
        for (capture, name), region in regions.items()
    ]


def _region(row: Row, captures: Collection[str]) -> Region:
    capture = row.required_text("capture")
    if capture not in captures:
        known = ", ".join(captures)[:200]
        raise row.error(f"the bands table has no capture named '{capture}'. It has: {known}.")
    x, y, width, height = (row.number(column) for column in _COLUMNS[2:])
    if min(width, height) < 1:
        raise row.error(f"the box is {width:g} x {height:g}. Give its width and height in pixels.")
    box = Box.from_edges(x, y, x + width, y + height)
    return Region(row.required_text("name"), capture, box, row.others(_COLUMNS))
