"""How well a method tells apart inks that are already known."""

from collections.abc import Mapping
from dataclasses import dataclass

from oakgall.records.books import Failure
from oakgall.records.inks import InkMethod, InkVerdict


@dataclass(frozen=True, slots=True)
class Classification:
    """The ink that one region was taken for, judged by the other regions alone."""

    name: str
    ink: str  # the known one
    taken_for: str | None
    cause: str = ""  # why it was taken for none


@dataclass(frozen=True, slots=True)
class InkEvaluation:
    """How well a method parts regions of known ink."""

    method: InkMethod
    inks: tuple[str, ...]  # the order of both matrices' rows and columns
    regions: tuple[Classification, ...]
    distances: tuple[tuple[float | None, ...], ...]  # mean of 1 - similarity; None with no pair to measure
    auc: float | None  # the chance that a pair in one ink is more alike than a pair in two
    one_ink: Mapping[InkVerdict, int]  # the verdicts on the pairs in one ink
    two_inks: Mapping[InkVerdict, int]
    failures: tuple[Failure, ...] = ()

    @property
    def confusion(self) -> tuple[tuple[int, ...], ...]:
        """How many regions of each ink (rows) were taken for each ink (columns) or, last, for none."""
        found = [(one.ink, one.taken_for) for one in self.regions]
        return tuple(tuple(found.count((ink, other)) for other in (*self.inks, None)) for ink in self.inks)

    @property
    def right(self) -> int:
        """How many regions were taken for their own ink."""
        return sum(one.ink == one.taken_for for one in self.regions)
