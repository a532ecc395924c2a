"""See how the writing of regions, or of whole captures, behaves in infrared."""

from collections.abc import Sequence
from pathlib import Path

from oakgall.errors import InputError
from oakgall.inks.ink_type.fading import VERSION, ink_type
from oakgall.inks.spectrum.sample import Sample
from oakgall.records.captures import CaptureOptions
from oakgall.records.ink_types import InkTyping
from oakgall.workflows.inks.methods.measuring import measure_captures
from oakgall.workflows.inks.output.figures import check_figure, write_curves
from oakgall.workflows.inks.output.keeping import keep
from oakgall.workflows.inks.reading.finding import Marked, Named, find_marked
from oakgall.workflows.progress import Progress, silent


def type_inks(
    captures: Sequence[Named] = (),
    options: CaptureOptions | None = None,
    *,
    regions: Marked | None = None,
    figure: Path | str | None = None,
    collection: Path | None = None,
    progress: Progress = silent,
) -> InkTyping:
    """Say what each region's ink does in infrared and what fits that; with no regions, each capture's.

    `figure` names a file for the curves. If `collection` exists, the result is kept in it.
    """
    check_figure(figure)
    measured = measure_captures(*find_marked(captures, options, regions), progress)
    if not measured.regions:
        table = regions if isinstance(regions, Path | str) else "The list"
        causes = [failure.cause for failure in measured.failures]
        raise InputError("\n".join(causes) or f"{table} has no region in the captures that were named.")
    types = tuple(
        ink_type(Sample(region.name, region.capture, tiles))
        for region, tiles in zip(measured.regions, measured.tiles, strict=True)
    )
    typing = InkTyping(VERSION, measured.captures, measured.regions, types, measured.failures)
    write_curves(figure, [one.curve for one in types], [one.seen for one in types])
    keep(collection, typing)
    return typing
