"""From what the user named to captures and regions. No pixel is read."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from oakgall.errors import InputError, UsageError
from oakgall.records.captures import Capture, CaptureOptions, Region
from oakgall.sources.captures import finding
from oakgall.sources.regions import named_apart, read_regions

Named: TypeAlias = Path | str | Capture
Marked: TypeAlias = Path | str | Sequence[Region]  # a table of regions, or the regions themselves


def find_captures(names: Named | Sequence[Named], options: CaptureOptions | None) -> list[Capture]:
    """Return the captures that are named. Records hold their own options, and are taken as they are."""
    names, options = _listed(names), options or CaptureOptions()
    records = [one for one in names if isinstance(one, Capture)]
    if records:
        if len({one.name for one in records}) < len(names) or options != CaptureOptions():
            raise UsageError("Give each Capture a name of its own, and no paths or options beside them.")
        return records
    found = finding.find_captures([one for one in names if not isinstance(one, Capture)], options)
    if not options.bands:
        _refuse_loose_bands(found)
    return found


def find_capture(name: Named | None, options: CaptureOptions | None) -> Capture:
    first, *others = find_captures(name or (), options)
    if others:
        raise UsageError(f"That is {len(others) + 1} captures. Name one of them, such as {first.name}.")
    return first


def _listed(names: Named | Sequence[Named]) -> Sequence[Named]:
    return [names] if isinstance(names, Named) else names


def _refuse_loose_bands(captures: Sequence[Capture]) -> None:
    """Images that are each in another light are one page's bands. As pages, no two could be compared."""
    lights = [band.light for capture in captures for band in capture.bands]
    if len(captures) > 1 and len(captures) == len(lights) == len(set(lights)):
        first, second = captures[:2]
        raise UsageError(
            f"{first.name} and {second.name} are in different lights, but each would be taken for a page "
            "of its own. Give one page's images as --visible and --infrared, or as a folder of their own."
        )


def find_marked(
    names: Named | Sequence[Named], options: CaptureOptions | None, regions: Marked | None
) -> tuple[list[Capture], list[Region] | None]:
    """Return the captures asked for or, given regions, those that they mark and the regions."""
    captures = find_captures(names, options)
    if regions is None:
        return captures, None
    known = [capture.name for capture in captures]
    if names and options and options.bands:  # the table of regions may cover the rest of the manuscript
        known += [capture.name for capture in find_captures((), CaptureOptions(options.bands))]
    if isinstance(regions, Path | str):
        rows = read_regions(Path(regions), dict.fromkeys(known))
    else:
        rows = _checked(named_apart(regions), known)
    marked = {row.capture for row in rows} & {capture.name for capture in captures}
    if not marked:
        raise InputError(f"None of the regions is on {', '.join(one.name for one in captures)}.")
    return [one for one in captures if one.name in marked], [row for row in rows if row.capture in marked]


def _checked(regions: list[Region], captures: Sequence[str]) -> list[Region]:
    if not regions or len({region.name for region in regions}) < len(regions):
        raise UsageError("Give one region or more, each with a name of its own.")
    for region in regions:
        if region.capture not in captures:
            raise UsageError(
                f"The region {region.name} is on {region.capture}, which is not among the captures."
            )
    return regions
