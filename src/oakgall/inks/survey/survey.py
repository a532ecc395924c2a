"""Survey captures: find the writing, and group it by ink."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from oakgall.errors import Failure, InputError
from oakgall.inks.reading import for_each_capture, picture_of
from oakgall.inks.results import keep
from oakgall.inks.survey.leaf import LeafSurvey, survey_leaf, working_copy
from oakgall.inks.survey.manuscript import survey_manuscript
from oakgall.inks.survey.result import InkSurvey
from oakgall.paths import Location
from oakgall.progress import Progress, silent
from oakgall.reports.figures import check_figure_path, save_plot
from oakgall.sources.captures import Capture, CaptureOptions, CapturePicture
from oakgall.sources.captures.finding import CaptureLike, find_captures
from oakgall.sources.captures.loading import load_stack

MAX_BANDS_AT_ONCE = 4  # files. Colour scans are read side by side, and a capture of many bands alone


@dataclass(frozen=True, slots=True)
class _Read:
    leaf: LeafSurvey | None
    picture: CapturePicture | None
    failures: tuple[Failure, ...]


def survey_inks(
    captures: CaptureLike | Sequence[CaptureLike] = (),
    options: CaptureOptions | None = None,
    *,
    figure: Location | None = None,
    collection: Location | None = None,
    progress: Progress = silent,
) -> InkSurvey:
    """Find the writing of whole pages and group it by ink, with no regions marked.

    A capture is an image, a cube, a folder of bands, a IIIF manifest, or a name in `options.bands`. One that
    cannot be read is named in the result's `failures`. `figure` names a PNG, SVG or PDF file for the map.
    If `collection` names one that exists, the survey is kept in it.
    """
    check_figure_path(figure)
    found = find_captures(captures, options)
    at_once = max(1, MAX_BANDS_AT_ONCE // max(len(capture.bands) for capture in found))
    read = for_each_capture(_survey, found, progress, "Surveying", at_once)
    failures = tuple(failure for one in read for failure in one.failures)
    leaves = [one.leaf for one in read if one.leaf]
    if not leaves:
        raise InputError("\n".join(failure.cause for failure in failures))
    pictures = [one.picture for one in read if one.picture]
    survey = replace(survey_manuscript(leaves, pictures), failures=failures)
    keep(collection, survey)
    save_plot(survey, figure)
    return survey


def _survey(capture: Capture) -> _Read:
    try:
        copy = working_copy(load_stack(capture))
    except InputError as error:
        return _Read(None, None, (Failure(capture.bands[0].source, str(error)),))
    picture = picture_of(capture, copy.stack, clearest=copy.seen.exposures[0][0])
    picture = replace(picture, width=copy.original.width, height=copy.original.height)
    return _Read(survey_leaf(copy), picture, copy.stack.failures)
