"""What a survey finds: the groups of ink and where each lies, as rows and as a map."""

import textwrap
from collections.abc import Callable
from dataclasses import astuple, dataclass, field
from typing import TYPE_CHECKING, ClassVar

from oakgall.errors import Failure
from oakgall.geometry import Box, Region
from oakgall.inks.maps import DOUBTFUL, FURTHER, MAX_LEAVES, ShownLeaf, colour_of, draw_leaves, height_of
from oakgall.inks.results import (
    BOX_COLUMNS,
    PROVENANCE,
    InkResult,
    curves_figure,
    curves_table,
    pairs_table,
    places_of,
    sources_of,
)
from oakgall.reports.figures import PALETTE, TEXT_WIDTH, new_figure
from oakgall.reports.tables import Table
from oakgall.sources.captures import CapturePicture
from oakgall.vision.ink_verdicts import InkPair
from oakgall.vision.spectrum.verdict import InkCurve

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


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
    group: int | None  # None for writing that is in no group


@dataclass(frozen=True, slots=True)
class InkMap:
    """The survey of one capture."""

    capture: str
    strokes: bytes = field(repr=False)  # a reduced grey PNG of BLANK, UNASSIGNED and group numbers
    main_group: int | None
    unassigned: float  # share of the strokes
    cause: str = ""  # why there is no main group
    apart: str = ""  # why the leaf stands apart from the manuscript, if it does
    leaf: Box | None = None  # what was taken for the leaf. Nothing beyond it was measured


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
    like: Region | None = None  # if the question was where else this writing's ink is

    KIND: ClassVar[str] = "survey"

    def question(self) -> list[object]:
        return places_of([self.like] if self.like else [])

    @property
    def measured(self) -> tuple[bytes, ...]:
        return tuple(leaf.strokes for leaf in self.maps)

    def table(self) -> Table:
        """With its names, this table will do as the regions of another question."""
        sources = sources_of(self.captures)
        rows = [
            (
                own.capture,
                *astuple(own.box),
                own.group,
                f"passage {number}",
                *sources.get(own.capture, ("", "")),
                self.version,
            )
            for number, own in enumerate(self.passages, start=1)
        ]
        return Table(("capture", *BOX_COLUMNS, "group", "name", *PROVENANCE), rows)

    def tables(self) -> dict[str, Table]:
        curves = curves_table(group.curve for group in self.groups)
        return {"passages": self.table(), "verdicts": pairs_table(self.differences), "curves": curves}

    def figures(self) -> dict[str, Callable[[], "Figure"]]:
        return {"map": self._draw, **curves_figure([group.curve for group in self.groups])}

    def _draw(self) -> "Figure":
        return draw_survey(self)


def draw_survey(survey: InkSurvey) -> "Figure":
    pictures = {picture.name: picture for picture in survey.captures}
    shown = [_shown(leaf, pictures[leaf.capture], survey) for leaf in _most_telling(survey)]
    heights = height_of(shown), 2.0
    figure = new_figure(TEXT_WIDTH, sum(heights))
    above, below = figure.subfigures(2, 1, height_ratios=heights, squeeze=False).ravel()
    draw_leaves(above, shown)
    key, curves = below.subplots(1, 2, width_ratios=(2, 3))
    _draw_key(key, survey)
    _draw_curves(curves, survey)
    part = f"{len(shown)} of {len(survey.maps)} captures are shown. " if len(shown) < len(survey.maps) else ""
    note = f"{part}{' '.join(survey.notes)} oakgall, method spectrum {survey.version}."
    below.supxlabel(textwrap.fill(note, 135), fontsize=6.5, color="0.35")
    return figure


def _most_telling(survey: InkSurvey) -> list[InkMap]:
    def interest(leaf: InkMap) -> tuple[bool, int]:
        return bool(leaf.apart), sum(leaf.capture in group.captures for group in survey.groups)

    chosen = {leaf.capture for leaf in sorted(survey.maps, key=interest, reverse=True)[:MAX_LEAVES]}
    return [leaf for leaf in survey.maps if leaf.capture in chosen]


def _shown(leaf: InkMap, picture: CapturePicture, survey: InkSurvey) -> ShownLeaf:
    small = {group.number for group in survey.groups if group.share < SMALL_GROUP}
    boxes = [
        (own.box, colour_of(own.group))
        for own in survey.passages
        if own.capture == leaf.capture and own.group and own.group in small
    ]
    title = "Stands apart" if leaf.apart else "Not grouped" if leaf.cause else "By ink"
    return ShownLeaf(picture, leaf.strokes, title, [*boxes, *([(leaf.leaf, DOUBTFUL)] if leaf.leaf else [])])


def _draw_key(panel: "Axes", survey: InkSurvey) -> None:
    from matplotlib.patches import Patch

    named, further = survey.groups[: len(PALETTE)], survey.groups[len(PALETTE) :]
    entries = [(colour_of(group.number), f"Group {group.number}: {group.share:.1%}") for group in named]
    if further:
        entries.append((FURTHER, f"Later groups: {sum(group.share for group in further):.1%}"))
    entries.append((DOUBTFUL, "In no group: lines, edges, crossings, doubts"))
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
