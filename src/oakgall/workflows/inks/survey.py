"""Survey captures: find the writing, and group it by ink."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from oakgall.errors import InputError
from oakgall.inks.survey.leaf import LeafSurvey, survey_leaf
from oakgall.inks.survey.manuscript import survey_manuscript
from oakgall.inks.survey.reduction import working_copy
from oakgall.records.books import Failure
from oakgall.records.captures import Capture, CaptureOptions, CapturePicture
from oakgall.records.survey import InkSurvey
from oakgall.workflows.inks.output.guards import protect_sources
from oakgall.workflows.inks.output.keeping import keep
from oakgall.workflows.inks.reading.finding import Named, find_captures
from oakgall.workflows.inks.reading.loading import load_stack
from oakgall.workflows.inks.reading.pictures import picture_of
from oakgall.workflows.progress import Progress, counted, silent

MOST_BANDS_AT_ONCE = 4  # files. Colour scans are read side by side, and a capture of many bands alone


@dataclass(frozen=True, slots=True)
class _Read:
    leaf: LeafSurvey | None
    picture: CapturePicture | None
    failures: tuple[Failure, ...]


def survey_inks(
    captures: Sequence[Named] = (),
    options: CaptureOptions | None = None,
    *,
    figure: Path | str | None = None,
    collection: Path | str | None = None,
    progress: Progress = silent,
) -> InkSurvey:
    """Group the writing of the captures by ink. A capture that cannot be read is named in the failures.

    `figure` is where to draw the map. If the `collection` exists, the survey is kept in it.
    """
    found = find_captures(captures, options or CaptureOptions())
    if figure:
        from oakgall.reports.figures.sheet import check_figure_path

        check_figure_path(Path(figure))
        protect_sources([figure], found)
    at_once = max(1, MOST_BANDS_AT_ONCE // max(len(capture.bands) for capture in found))
    # Threads are enough: decoding and filtering release the interpreter's lock.
    pool = ThreadPoolExecutor(min(at_once, os.cpu_count() or 1))
    try:
        read = list(counted(pool.map(_survey, found), len(found), "Surveying", progress))
    finally:
        pool.shutdown(cancel_futures=True)
    failures = tuple(failure for one in read for failure in one.failures)
    leaves = [one.leaf for one in read if one.leaf]
    if not leaves:
        raise InputError("\n".join(failure.cause for failure in failures))
    survey = replace(
        survey_manuscript(leaves, [one.picture for one in read if one.picture]), failures=failures
    )
    keep(collection, survey)
    if figure:
        from oakgall.reports.figures.sheet import save_figure
        from oakgall.reports.figures.survey import draw_survey

        save_figure(draw_survey(survey), Path(figure))
    return survey


def _survey(capture: Capture) -> _Read:
    try:
        copy = working_copy(load_stack(capture))
    except InputError as error:
        return _Read(None, None, (Failure(capture.bands[0].source, str(error)),))
    picture = replace(picture_of(capture, copy.stack), width=copy.original.width, height=copy.original.height)
    return _Read(survey_leaf(copy), picture, copy.stack.failures)
