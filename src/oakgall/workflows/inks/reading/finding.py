"""From what the user named to captures and regions. No pixel is read."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from oakgall.errors import UsageError
from oakgall.records.captures import Capture, CaptureOptions, Region
from oakgall.sources.captures import finding
from oakgall.sources.regions import named_apart, read_regions

Named: TypeAlias = Path | str | Capture
Marked: TypeAlias = Path | str | Sequence[Region]  # a table of regions, or the regions themselves


def find_captures(names: Sequence[Named], options: CaptureOptions) -> list[Capture]:
    """Return the captures that are named. Records hold their own options, and are taken as they are."""
    records = [one for one in names if isinstance(one, Capture)]
    if not records:
        return finding.find_captures([one for one in names if not isinstance(one, Capture)], options)
    if len({one.name for one in records}) < len(names) or options != CaptureOptions():
        raise UsageError("Give each Capture a name of its own, and no paths or options beside them.")
    return records


def find_marked(
    names: Sequence[Named], options: CaptureOptions | None, regions: Marked | None
) -> tuple[list[Capture], list[Region] | None]:
    """Return the captures asked for or, given regions, those that they mark and the regions."""
    captures = find_captures(names, options or CaptureOptions())
    if regions is None:
        return captures, None
    known = [capture.name for capture in captures]
    if names and options and options.bands:  # the table of regions may cover the rest of the manuscript
        known += [capture.name for capture in find_captures((), CaptureOptions(options.bands))]
    if isinstance(regions, Path | str):
        rows = read_regions(Path(regions), dict.fromkeys(known))
    else:
        rows = _checked(named_apart(regions), known)
    captures = [capture for capture in captures if any(capture.name == row.capture for row in rows)]
    return captures, [row for row in rows if any(capture.name == row.capture for capture in captures)]


def _checked(regions: list[Region], captures: Sequence[str]) -> list[Region]:
    if not regions or len({region.name for region in regions}) < len(regions):
        raise UsageError("Give one region or more, each with a name of its own.")
    for region in regions:
        if region.capture not in captures:
            raise UsageError(
                f"The region {region.name} is on {region.capture}, which is not among the captures."
            )
    return regions
