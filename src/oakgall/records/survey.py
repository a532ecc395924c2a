"""What a survey finds: the groups of ink, and where each lies."""

from dataclasses import dataclass, field

from oakgall.geometry import Box
from oakgall.records.books import Failure
from oakgall.records.captures import CapturePicture
from oakgall.records.inks import InkCurve, InkPair

BLANK, UNASSIGNED = 0, 255  # in a map of strokes; any other value is a group's number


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
class InkSurvey:
    """The writing of some captures, grouped by ink."""

    captures: tuple[CapturePicture, ...] = field(repr=False)
    maps: tuple[InkMap, ...] = field(repr=False)  # for each capture
    groups: tuple[InkGroup, ...]
    passages: tuple[InkPassage, ...] = field(repr=False)
    differences: tuple[InkPair, ...] = field(repr=False)  # the verdicts that keep the groups apart
    notes: tuple[str, ...]  # what limits the survey as a whole
    version: int = field(repr=False)  # of the spectrum method
    failures: tuple[Failure, ...] = ()
