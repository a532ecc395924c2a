"""Survey captures: find the writing, and group it by ink."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2

from oakgall.errors import InputError, UsageError
from oakgall.geometry import Box, Region
from oakgall.inks.images import check_exact_image, write_image
from oakgall.inks.maps import from_map
from oakgall.inks.reading import examine_captures, picture_of, samples_of
from oakgall.inks.results import keep
from oakgall.inks.survey.leaf import LeafSurvey, survey_leaf
from oakgall.inks.survey.manuscript import survey_manuscript
from oakgall.inks.survey.result import InkSurvey
from oakgall.inks.survey.working_copy import working_copy
from oakgall.paths import Location
from oakgall.progress import Progress, silent
from oakgall.reports.figures import check_figure_path, save_plot
from oakgall.sources.captures import Capture, CaptureOptions, CapturePicture
from oakgall.sources.captures.finding import CaptureLike, find_captures
from oakgall.vision.stack import Stack

MAKER = "oakgall ink survey"
MAX_BANDS_AT_ONCE = 4  # files. Colour scans are read side by side, and a capture of many bands alone


def survey_inks(
    captures: CaptureLike | Sequence[CaptureLike] = (),
    options: CaptureOptions | None = None,
    *,
    like: Region | Box | None = None,
    figure: Location | None = None,
    labels: Location | None = None,
    collection: Location | None = None,
    progress: Progress = silent,
) -> InkSurvey:
    """Find the writing of whole pages and group it by ink, with no regions marked.

    A capture is an image, a cube, a folder of bands, a IIIF manifest, a name in `options.bands`, a `Page`, or
    a dict of images by wavelength. One that cannot be read is named in the result's `failures`. `figure`
    names a PNG, SVG or PDF file for the map. If `collection` names one that exists, the survey is kept in it.

    With `like`, a region or a box on the first capture, group 1 is wherever else that ink may be. `labels`
    names a grey PNG of one capture's size: 0 for no writing, a group's number, or 255 for other writing.
    """
    check_figure_path(figure)
    found = find_captures(captures, options)
    if labels is not None:
        _check_labels(Path(labels), found)
    like = Region("the box", found[0].name, like) if isinstance(like, Box) else like
    wanted = samples_of(found, [like]) if like else []
    at_once = max(1, MAX_BANDS_AT_ONCE // max(len(capture.bands) for capture in found))

    # No wrapper may stand between this and its caller: it would keep the stack alive.
    def examine(capture: Capture, stack: Stack) -> tuple[CapturePicture, list[LeafSurvey]]:
        copy = working_copy(stack)
        del stack  # which may be far larger than the copy
        picture = picture_of(capture, copy.stack, clearest=copy.seen.exposures[0][0])
        whole = replace(picture, width=copy.original.width, height=copy.original.height)
        return whole, [survey_leaf(copy, wanted)]

    examined = examine_captures(examine, found, progress, "Surveying", at_once)
    if not examined.findings:
        raise InputError("\n".join(failure.cause for failure in examined.failures))
    survey = replace(
        survey_manuscript(examined.findings, examined.pictures, like), failures=examined.failures
    )
    keep(collection, survey)
    save_plot(survey, figure)
    if labels is not None:
        size = survey.captures[0].width, survey.captures[0].height
        write_image(
            Path(labels),
            cv2.resize(from_map(survey.maps[0].strokes), size, interpolation=cv2.INTER_NEAREST_EXACT),
            MAKER,
        )
    return survey


def _check_labels(path: Path, captures: Sequence[Capture]) -> None:
    if len(captures) > 1:
        raise UsageError("A file of labels is for one capture. Survey them singly.")
    check_exact_image(path, captures[0], MAKER)
