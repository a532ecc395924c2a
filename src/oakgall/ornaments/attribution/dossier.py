"""What a dossier pictures, and where its evidence stands along the book."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from oakgall.collection.impressions import Impression
from oakgall.ornaments.attribution.result import (
    Attribution,
    Ground,
    SetAside,
    SharedBlock,
    Witness,
    by_ground,
    kinds_of,
)
from oakgall.reports.html import Document, write_html
from oakgall.reports.thumbnails import Thumbnails
from oakgall.sources.books import Book, Page

MAX_WITNESSES_PICTURED = 3  # of one block. The rest are listed


@dataclass(frozen=True, slots=True)
class Tick:
    """A page that has evidence on it."""

    page: Page
    place: float  # along the book, as a percentage
    blocks: tuple[int, ...]
    firm: bool


@dataclass(frozen=True, slots=True)
class Track:
    name: str
    ticks: Sequence[Tick]


def tracks_of(attribution: Attribution) -> list[Track]:
    """Return a row of pages for each printer, and one for what is not counted."""
    pages = attribution.pages
    tracks = [
        Track(candidate.printer, _ticks(candidate.blocks, pages))
        for candidate in attribution.candidates
        if candidate.blocks
    ]
    void = [aside for aside in attribution.set_aside if aside.ground is not Ground.COPY]
    if tracks and void:
        tracks.append(Track("Not counted", _ticks(void, pages)))
    return tracks


def pictured_witnesses(evidence: SharedBlock | SetAside) -> list[Witness]:
    """Return the first few, but one of each printer before a second of any."""
    seen: dict[str, Iterator[int]] = defaultdict(count)
    turns = sorted(evidence.witnesses, key=lambda witness: next(seen[witness.imprint.printer.text]))
    return turns[:MAX_WITNESSES_PICTURED]


def pictured_in(attribution: Attribution) -> list[Impression]:
    """Return the impressions, each as often as it is shown."""
    return [
        impression
        for evidence in _evidence(attribution)
        for impression in (
            evidence.impressions[0],
            *(witness.impression for witness in pictured_witnesses(evidence)),
        )
    ]


def books_in(attribution: Attribution) -> list[Book]:
    cited = (witness.imprint.book for evidence in _evidence(attribution) for witness in evidence.witnesses)
    return list(dict.fromkeys((attribution.imprint.book, *cited)))


def _evidence(attribution: Attribution) -> list[SharedBlock | SetAside]:
    return [
        *(shared for candidate in attribution.candidates for shared in candidate.blocks),
        *attribution.set_aside,
    ]


def _ticks(evidence: Iterable[SharedBlock | SetAside], pages: Sequence[Page]) -> list[Tick]:
    on_page = defaultdict(list)
    for shared in evidence:
        for page in {impression.page for impression in shared.impressions}:
            on_page[page].append(shared)
    return [
        Tick(
            page,
            round(100 * (place + 0.5) / len(pages), 2),
            tuple(dict.fromkeys(entry.block.number for entry in on_page[page])),
            any(isinstance(entry, SharedBlock) and not entry.caveats for entry in on_page[page]),
        )
        for place, page in enumerate(pages)
        if page in on_page
    ]


# For the templates that show an attribution.
DOSSIER_FILTERS: dict[str, Callable[..., object]] = {
    "books_in": books_in,
    "by_ground": by_ground,
    "kinds_of": kinds_of,
    "pictured_witnesses": pictured_witnesses,
    "tracks_of": tracks_of,
}


def write_dossier(document: Document, attribution: Attribution, path: Path) -> None:
    exhibits = list(pictured_in(attribution))
    reused = [impression for impression, count in Counter(exhibits).items() if count > 1]
    write_html(
        "dossier.html",
        path,
        DOSSIER_FILTERS,
        contents=document.crediting("attribution", attribution.method, attribution.settings),
        attribution=attribution,
        pictures=Thumbnails(document.pictures, exhibits, reused),
        printed=True,
        inks=[],
    )
