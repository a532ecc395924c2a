"""See how the writing of regions, or of whole captures, behaves in infrared."""

from collections.abc import Sequence

from oakgall.errors import InputError
from oakgall.inks.ink_type.fading import VERSION, ink_type
from oakgall.inks.spectrum.sample import Sample
from oakgall.records.captures import CaptureOptions
from oakgall.records.ink_types import InkTyping
from oakgall.workflows.inks.methods.measuring import measure_captures
from oakgall.workflows.inks.output.figures import check_figure, write_curves
from oakgall.workflows.inks.output.keeping import keep
from oakgall.workflows.inks.reading.finding import Marked, Named, find_marked
from oakgall.workflows.paths import Location
from oakgall.workflows.progress import Progress, silent


def type_inks(
    captures: Named | Sequence[Named] = (),
    options: CaptureOptions | None = None,
    *,
    regions: Marked | None = None,
    figure: Location | None = None,
    collection: Location | None = None,
    progress: Progress = silent,
) -> InkTyping:
    """Say whether each region's ink fades in infrared, and which kinds of ink fit that.

    `regions` is a table's path or a list of `Region`s. With none, all the writing of each capture is judged
    together. `figure` names a PNG, SVG or PDF file for the curves. The rest is as for `survey_inks`.
    """
    check_figure(figure)
    measured = measure_captures(*find_marked(captures, options, regions), progress)
    if not measured.regions:
        raise InputError("\n".join(failure.cause for failure in measured.failures))
    types = tuple(
        ink_type(Sample(region.name, region.capture, tiles))
        for region, tiles in zip(measured.regions, measured.tiles, strict=True)
    )
    typing = InkTyping(VERSION, measured.captures, measured.regions, types, measured.failures)
    write_curves(figure, [one.curve for one in types], [one.seen for one in types])
    keep(collection, typing)
    return typing
