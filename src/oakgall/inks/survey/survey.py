"""Survey captures: find the writing, and group it by ink."""

from collections.abc import Sequence
from dataclasses import replace

from oakgall.errors import InputError
from oakgall.inks.reading import examine_captures, picture_of
from oakgall.inks.results import keep
from oakgall.inks.survey.leaf import LeafSurvey, survey_leaf, working_copy
from oakgall.inks.survey.manuscript import survey_manuscript
from oakgall.inks.survey.result import InkSurvey
from oakgall.paths import Location
from oakgall.progress import Progress, silent
from oakgall.reports.figures import check_figure_path, save_plot
from oakgall.sources.captures import Capture, CaptureOptions, CapturePicture
from oakgall.sources.captures.finding import CaptureLike, find_captures
from oakgall.vision.stack import Stack

MAX_BANDS_AT_ONCE = 4  # files. Colour scans are read side by side, and a capture of many bands alone


def survey_inks(
    captures: CaptureLike | Sequence[CaptureLike] = (),
    options: CaptureOptions | None = None,
    *,
    figure: Location | None = None,
    collection: Location | None = None,
    progress: Progress = silent,
) -> InkSurvey:
    """Find the writing of whole pages and group it by ink, with no regions marked.

    A capture is an image, a cube, a folder of bands, a IIIF manifest, a name in `options.bands`, a `Page`, or
    a dict of images by wavelength. One that cannot be read is named in the result's `failures`. `figure`
    names a PNG, SVG or PDF file for the map. If `collection` names one that exists, the survey is kept in it.
    """
    check_figure_path(figure)
    found = find_captures(captures, options)
    at_once = max(1, MAX_BANDS_AT_ONCE // max(len(capture.bands) for capture in found))
    examined = examine_captures(_survey, found, progress, "Surveying", at_once)
    if not examined.findings:
        raise InputError("\n".join(failure.cause for failure in examined.failures))
    survey = replace(survey_manuscript(examined.findings, examined.pictures), failures=examined.failures)
    keep(collection, survey)
    save_plot(survey, figure)
    return survey


def _survey(capture: Capture, stack: Stack) -> tuple[CapturePicture, list[LeafSurvey]]:
    copy = working_copy(stack)
    del stack  # which may be far larger than the copy
    picture = picture_of(capture, copy.stack, clearest=copy.seen.exposures[0][0])
    return replace(picture, width=copy.original.width, height=copy.original.height), [survey_leaf(copy)]
