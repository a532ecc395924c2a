"""Picture each ink of a capture alone, as if the others were not there."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from oakgall.errors import Failure, InputError, UsageError
from oakgall.inks.images import check_replaceable, folder_for, protect_sources, safe_name, write_image
from oakgall.inks.maps import from_map
from oakgall.inks.reading import RegionsLike, find_with_regions, samples_of
from oakgall.inks.survey.leaf import LeafSurvey, survey_leaf
from oakgall.inks.survey.working_copy import WorkingCopy, working_copy
from oakgall.paths import Location
from oakgall.reports.figures import TEXT_WIDTH, Plotted, new_figure
from oakgall.reports.tables import Table
from oakgall.sources.captures import Capture, CaptureOptions
from oakgall.sources.captures.finding import CaptureLike
from oakgall.sources.captures.loading import load_stack
from oakgall.vision.arrays import Floats, Grey
from oakgall.vision.morphology import grown
from oakgall.vision.spectrum.densities import Tone
from oakgall.vision.spectrum.verdict import Sample
from oakgall.vision.unmixing import unmix

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAKER = "oakgall ink separate"
MAX_INKS = 12
ALIKE = 0.978  # the cosine of two inks' densities, 12 degrees. Unmixing nearer inks would give mostly noise
SHOWN_DENSITY = 1.8  # of an ink's usual strokes, in its picture


@dataclass(frozen=True, slots=True, eq=False)
class SeparateInk:
    name: str  # a region's, or `group 1` and so on
    image: Grey = field(repr=False)  # dark on white, in the pixels of the capture's first band
    like: tuple[str, ...]  # inks that it could not be unmixed from, and is parted from passage by passage
    file: Path | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Separation(Plotted):
    """A picture of each ink of a capture."""

    capture: str
    inks: tuple[SeparateInk, ...]
    failures: tuple[Failure, ...]

    def table(self) -> Table:
        rows = [(self.capture, ink.name, str(ink.file or ""), "; ".join(ink.like)) for ink in self.inks]
        return Table(("capture", "ink", "picture", "not_unmixed_from"), rows)

    def _draw(self) -> "Figure":
        (height, width), columns = self.inks[0].image.shape, min(3, len(self.inks))
        rows = -(-len(self.inks) // columns)
        figure = new_figure(TEXT_WIDTH, rows * (0.3 + min(height / width, 1.6) * TEXT_WIDTH / columns))
        for place, ink in enumerate(self.inks, 1):
            panel = figure.add_subplot(rows, columns, place, xticks=[], yticks=[])
            panel.imshow(ink.image, cmap="gray", vmin=0, vmax=255)
            panel.set_title(ink.name, fontsize=8)
        return figure


def separate_inks(
    capture: CaptureLike | None = None,
    options: CaptureOptions | None = None,
    *,
    regions: RegionsLike | None = None,
    output: Location | None = None,
) -> Separation:
    """Return a picture of each ink alone: of the survey's groups, or of the ink in each of the `regions`.

    Draw each region where its ink stands alone. `output` names a folder for the pictures, as PNG. If it is
    empty text, that is `NAME-inks`.
    """
    found, marked = find_with_regions(() if capture is None else capture, options, regions)
    if len(found) > 1:
        raise UsageError(f"That is {len(found)} captures. Name one of them, such as {found[0].name}.")
    if marked and len(marked) > MAX_INKS:
        raise UsageError(f"There are {len(marked)} regions. Give one for each ink, and up to {MAX_INKS}.")
    folder = None if output is None else folder_for(found[0], output, "inks")
    given = samples_of(found, marked) if marked else []
    copy = working_copy(load_stack(found[0]))
    survey = survey_leaf(copy, given)
    if not (samples := given or [group.sample for group in survey.groups]):
        raise InputError(f"The inks of {survey.capture} cannot be parted. {survey.cause}")
    names = [sample.name for sample in given] or [f"group {n}" for n in range(1, len(samples) + 1)]
    files = _files(folder, names, found[0]) if folder else [None] * len(names)
    inks = []
    for name, file, (image, alike) in zip(names, files, _pictures(copy, survey, samples), strict=True):
        inks.append(SeparateInk(name, image, tuple(names[at] for at in alike), file))
        if file:
            write_image(file, image, MAKER)
    return Separation(survey.capture, tuple(inks), copy.stack.failures)


def _files(folder: Path, names: Sequence[str], capture: Capture) -> Sequence[Path | None]:
    files = [
        folder / f"{number}-{safe_name(name.removeprefix(f'group {number}') or 'group')[:80]}.png"
        for number, name in enumerate(names, 1)
    ]
    protect_sources(files, capture)
    for file in files:
        check_replaceable(file, MAKER)
    folder.mkdir(parents=True, exist_ok=True)
    return files


def _pictures(
    copy: WorkingCopy, survey: LeafSurvey, samples: Sequence[Sample]
) -> list[tuple[Grey, list[int]]]:
    """Return each ink's picture, and the others that are too like it to be unmixed."""
    planes = [
        plane
        for plane in copy.stack.reflected
        if all(plane.name in sample.tiles.measured for sample in samples)
    ]
    if len(planes) < 2:
        raise InputError("Too few bands are left in which none of these inks is clipped to black or white.")
    summaries = [sample.summary(tuple(plane.name for plane in planes), Tone.LINEAR) for sample in samples]
    shapes = np.array([summary.shape / np.linalg.norm(summary.shape) for summary in summaries])
    families = _families(shapes)
    leaders = sorted(set(families))
    amounts = dict(zip(leaders, unmix(planes, shapes[leaders], copy.seen.stroke_width), strict=True))
    shape = planes[0].pixels.shape
    groups = cv2.resize(from_map(survey.strokes), shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    pictures = []
    for at, (family, summary) in enumerate(zip(families, summaries, strict=True)):
        alike = [other for other, own in enumerate(families) if own == family and other != at]
        where = (
            grown(groups == at + 1, max(2, round(copy.seen.stroke_width)))
            if alike
            else copy.seen.inside_at(shape)
        )
        shown = (255 * np.exp(-SHOWN_DENSITY / summary.amount * amounts[family] * where)).astype(np.uint8)
        pictures.append((cv2.resize(shown, (copy.original.width, copy.original.height)), alike))
    return pictures


def _families(shapes: Floats) -> list[int]:
    """Return for each ink the first that it is too like: itself, if it is like none before it."""
    families: list[int] = []
    for at, shape in enumerate(shapes):
        families.append(next((first for first in families if shapes[first] @ shape > ALIKE), at))
    return families
