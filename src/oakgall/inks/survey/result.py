"""What a survey finds: the groups of ink and where each lies, as rows and as a map."""

import math
import textwrap
from collections.abc import Callable
from dataclasses import astuple, dataclass, field
from typing import TYPE_CHECKING, ClassVar

import cv2
import numpy as np

from oakgall.errors import Failure
from oakgall.geometry import Box
from oakgall.inks.results import BOX_COLUMNS, InkResult, curves_figure, curves_table, pairs_table
from oakgall.reports.figures import PALETTE, TEXT_WIDTH, new_figure
from oakgall.reports.tables import Table
from oakgall.sources.captures import CapturePicture
from oakgall.vision.arrays import Array
from oakgall.vision.ink_verdicts import InkPair
from oakgall.vision.spectrum.verdict import InkCurve

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

BLANK, UNASSIGNED = 0, 255  # in a map of strokes; any other value is a group's number

MAX_LEAVES = 24  # more would be too small to read; those with most to show are drawn
MAX_COLUMNS = 4
DOUBTFUL, FURTHER = "#9a9a9a", "#000000"  # strokes of no group, and of groups beyond the palette
PAGE_STRENGTH = 0.25  # of the photograph behind the strokes
SMALL_GROUP = 0.05  # share of the writing, below which a group's passages are boxed, to be noticed


@dataclass(frozen=True, slots=True)
class InkGroup:
    """Writing that could not be told apart in the bands at hand, which does not prove it one ink."""

    number: int  # from 1, for the group with the most writing
    share: float  # of all the writing that was assigned
    captures: tuple[str, ...]
    curve: InkCurve = field(repr=False)


@dataclass(frozen=True, slots=True)
class InkPassage:
    """Neighbouring writing of one group."""

    capture: str
    box: Box
    group: int | None  # None where no writing of the capture could be grouped


@dataclass(frozen=True, slots=True)
class InkMap:
    """The survey of one capture."""

    capture: str
    strokes: bytes = field(repr=False)  # a reduced grey PNG of BLANK, UNASSIGNED and group numbers
    main_group: int | None
    unassigned: float  # share of the strokes
    cause: str = ""  # why there is no main group
    apart: str = ""  # why the leaf stands apart from the manuscript, if it does


@dataclass(frozen=True, slots=True)
class InkSurvey(InkResult):
    """The writing of some captures, grouped by ink."""

    captures: tuple[CapturePicture, ...] = field(repr=False)
    maps: tuple[InkMap, ...] = field(repr=False)  # for each capture
    groups: tuple[InkGroup, ...]
    passages: tuple[InkPassage, ...] = field(repr=False)
    differences: tuple[InkPair, ...] = field(repr=False)  # the verdicts that keep the groups apart
    notes: tuple[str, ...]  # what limits the survey as a whole
    version: int = field(repr=False)  # of the spectrum method
    failures: tuple[Failure, ...] = ()

    KIND: ClassVar[str] = "survey"

    def question(self) -> list[object]:
        return []

    def table(self) -> Table:
        """With its names, this table will do as the regions of another question."""
        rows = [
            (passage.capture, *astuple(passage.box), passage.group, f"passage {number}")
            for number, passage in enumerate(self.passages, start=1)
        ]
        return Table(("capture", *BOX_COLUMNS, "group", "name"), rows)

    def tables(self) -> dict[str, Table]:
        curves = curves_table(group.curve for group in self.groups)
        return {"passages": self.table(), "verdicts": pairs_table(self.differences), "curves": curves}

    def figures(self) -> dict[str, Callable[[], "Figure"]]:
        return {"map": self._draw, **curves_figure([group.curve for group in self.groups])}

    def _draw(self) -> "Figure":
        return draw_survey(self)


def draw_survey(survey: InkSurvey) -> "Figure":
    shown = _most_telling(survey)
    pictures = {picture.name: picture for picture in survey.captures}
    columns = min(MAX_COLUMNS, math.ceil(math.sqrt(len(shown)))) if len(shown) != 3 else 3
    rows = math.ceil(len(shown) / columns)
    tallest = min(1.6, max(pictures[leaf.capture].height / pictures[leaf.capture].width for leaf in shown))
    maps_height, key_height = rows * (tallest * TEXT_WIDTH / columns + 0.3), 2.0
    figure = new_figure(TEXT_WIDTH, maps_height + key_height)
    above, below = figure.subfigures(2, 1, height_ratios=(maps_height, key_height), squeeze=False).ravel()
    panels = above.subplots(rows, columns, squeeze=False).ravel()
    for panel in panels:
        panel.set_axis_off()
    for panel, leaf in zip(panels, shown, strict=False):
        _draw_leaf(panel, leaf, pictures[leaf.capture], survey)
    key, curves = below.subplots(1, 2, width_ratios=(2, 3))
    _draw_key(key, survey)
    _draw_curves(curves, survey)
    part = f"{len(shown)} of {len(survey.maps)} captures are shown. " if len(shown) < len(survey.maps) else ""
    note = f"{part}{' '.join(survey.notes)} oakgall, method spectrum {survey.version}."
    below.supxlabel(textwrap.fill(note, 135), fontsize=6.5, color="0.35")
    return figure


def colour_of(group: int) -> str:
    if group in (BLANK, UNASSIGNED):
        return DOUBTFUL
    return PALETTE[group - 1] if group <= len(PALETTE) else FURTHER


def coloured_strokes(leaf: InkMap, picture: CapturePicture) -> Array:
    """Return the map in RGB: the strokes in their groups' colours, over a faint photograph."""
    from matplotlib.colors import to_rgb

    strokes = np.asarray(cv2.imdecode(np.frombuffer(leaf.strokes, np.uint8), cv2.IMREAD_GRAYSCALE))
    page = np.asarray(cv2.imdecode(np.frombuffer(picture.jpeg, np.uint8), cv2.IMREAD_GRAYSCALE))
    gain = 255 * PAGE_STRENGTH / max(float(np.percentile(page, 90)), 1)
    faint = cv2.convertScaleAbs(page, alpha=gain, beta=250 * (1 - PAGE_STRENGTH))
    image = cv2.cvtColor(cv2.resize(faint, strokes.shape[::-1]), cv2.COLOR_GRAY2RGB)
    colours = [colour_of(number) for number in range(256)]
    written = strokes != BLANK
    image[written] = (255 * np.array([to_rgb(colour) for colour in colours]))[strokes[written]]
    return image


def _most_telling(survey: InkSurvey) -> list[InkMap]:
    def interest(leaf: InkMap) -> tuple[bool, int]:
        return bool(leaf.apart), sum(leaf.capture in group.captures for group in survey.groups)

    chosen = {leaf.capture for leaf in sorted(survey.maps, key=interest, reverse=True)[:MAX_LEAVES]}
    return [leaf for leaf in survey.maps if leaf.capture in chosen]


def _draw_leaf(panel: "Axes", leaf: InkMap, picture: CapturePicture, survey: InkSurvey) -> None:
    from matplotlib.patches import Rectangle

    image = coloured_strokes(leaf, picture)
    if len(survey.maps) > MAX_COLUMNS:  # a panel is then some 600 dots wide, and every image is held at once
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    panel.imshow(image, extent=(0, picture.width, picture.height, 0))
    small = {group.number for group in survey.groups if group.share < SMALL_GROUP}
    for passage in survey.passages:
        if passage.capture == leaf.capture and passage.group in small and passage.group:
            box, colour = passage.box, colour_of(passage.group)
            panel.add_patch(
                Rectangle((box.x, box.y), box.width, box.height, fill=False, color=colour, lw=0.5)
            )
    remark = ": stands apart" if leaf.apart else ": not grouped" if leaf.cause else ""
    panel.set_title(
        textwrap.fill(leaf.capture + remark, 30), fontsize=8, fontweight="bold" if leaf.apart else None
    )


def _draw_key(panel: "Axes", survey: InkSurvey) -> None:
    from matplotlib.patches import Patch

    named, further = survey.groups[: len(PALETTE)], survey.groups[len(PALETTE) :]
    entries = [(colour_of(group.number), f"Group {group.number}: {group.share:.1%}") for group in named]
    if further:
        entries.append((FURTHER, f"Later groups: {sum(group.share for group in further):.1%}"))
    entries.append((DOUBTFUL, "Unassigned: lines, paint, crossings, doubts"))
    handles = [Patch(color=colour, label=label) for colour, label in entries]
    panel.legend(handles=handles, loc="upper left", fontsize=7, frameon=False)
    panel.set_axis_off()


def _draw_curves(panel: "Axes", survey: InkSurvey) -> None:
    if not survey.groups:
        panel.text(0, 1, textwrap.fill(survey.maps[0].cause, 60), fontsize=8, va="top")
        panel.set_axis_off()
        return
    for group in survey.groups[: len(PALETTE)]:
        bands = [band for band in group.curve.bands if not band.fluorescence]
        at, colour = [band.wavelength for band in bands], colour_of(group.number)
        panel.plot(at, [band.share for band in bands], "o-", color=colour, markersize=3, linewidth=1)
        panel.fill_between(
            at, [b.low for b in bands], [b.high for b in bands], color=colour, alpha=0.15, lw=0
        )
    panel.set_xlabel("Wavelength (nm)", fontsize=7)
    panel.set_ylabel("Density, for a like\namount of ink", fontsize=7)
    panel.tick_params(labelsize=7)
    panel.spines[["top", "right"]].set_visible(False)
