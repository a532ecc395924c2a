"""Everything that a report shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from oakgall.records.attribution import Attribution
from oakgall.records.books import Book
from oakgall.records.ink_types import InkTyping
from oakgall.records.inks import InkComparison
from oakgall.records.ornaments import Block
from oakgall.records.survey import InkSurvey
from oakgall.records.wear import Wear


@dataclass(frozen=True, slots=True, kw_only=True)
class ReportContents:
    title: str
    version: str  # of oakgall
    methods: Mapping[str, str] = field(default_factory=dict)  # each step's name, and its version
    settings: Mapping[str, str] = field(default_factory=dict)
    synthetic: bool = False  # made from specimens, and not from real books
    books: Sequence[Book] = ()
    page_counts: Mapping[str, int] = field(default_factory=dict)  # by the book's name
    blocks: Sequence[Block] = ()
    pictures: Mapping[int, bytes] = field(default_factory=dict)  # a JPEG by impression id; each is read once
    attributions: Sequence[Attribution] = ()
    wear: Sequence[Wear] = ()
    ink_comparisons: Sequence[InkComparison] = ()
    ink_surveys: Sequence[InkSurvey] = ()
    ink_typings: Sequence[InkTyping] = ()

    @property
    def all_methods(self) -> dict[str, str]:
        steps = [("attribution", one.method) for one in self.attributions]
        return {**self.methods, **dict(steps + [("wear", one.method) for one in self.wear])}

    @property
    def all_settings(self) -> dict[str, str]:
        return {**self.settings, **dict(pair for one in self.attributions for pair in one.settings.items())}
