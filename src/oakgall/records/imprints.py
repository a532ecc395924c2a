"""What a catalogue's dates and names come to."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Years:
    """The years in which a book may have been printed. An open end is None."""

    earliest: int | None
    latest: int | None
    inferred: bool = False  # by the cataloguer: in brackets, queried or approximate

    def gap_to(self, other: "Years") -> int:
        """Return the fewest years that can lie between the two: 0 if they may be the same."""
        ends = ((self.latest, other.earliest), (other.latest, self.earliest))
        return max([0, *(later - earlier for earlier, later in ends if earlier and later)])


@dataclass(frozen=True, slots=True)
class Name:
    text: str  # without the brackets; empty if the catalogue names nobody
    inferred: bool = False  # the book does not say so itself
