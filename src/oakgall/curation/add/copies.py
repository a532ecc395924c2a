"""Pages that a download has twice: in two formats or sizes, or as images and as a PDF.

Names say which files to compare, and only their look says that one repeats another.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from oakgall.curation.add.offers import OfferedBook, OfferedPage
from oakgall.errors import InputError
from oakgall.files import size_of
from oakgall.parallel import Workers
from oakgall.parallel.worker import time_limit
from oakgall.progress import Progress, counted
from oakgall.sources.derivatives import home_of, page_name
from oakgall.sources.images.reading import read_grey
from oakgall.vision.fingerprint import Fingerprint, is_same_image, take_fingerprint

DECODED_SIZE = 400  # px
PDF_WORTH = 0.8  # of its pixels, beside an image: a PDF's pictures have been compressed once more
MAX_COMPARED = 4  # pages that are most like one of a PDF


@dataclass(frozen=True, slots=True, eq=False)
class _Seen:
    page: OfferedPage
    rank: tuple[bool, float, int]  # the greatest is kept
    look: Fingerprint
    name: str


def without_copies(
    books: Sequence[OfferedBook], workers: Workers, progress: Progress
) -> tuple[list[OfferedBook], list[Path]]:
    """Return the books with only the best version of each page, and the files that lost pages."""
    families = list(_families(books))
    pages = list(dict.fromkeys(page for family in families for page in family))
    if not pages:
        return list(books), []
    looks = counted(workers.attempt(_look_at, pages), len(pages), "Looking for copies", progress)
    seen = {
        page: _Seen(page, look[0], Fingerprint(look[1]), page_name(_file(page)))
        for page, look in zip(pages, looks, strict=True)
        if not isinstance(look, InputError)  # which is named when the page is read
    }
    homes: dict[Path, list[_Seen]] = defaultdict(list)
    for page, look in seen.items():
        homes[home_of(_file(page))].append(look)
    seen = {look.page: look for home in homes.values() if not _repeats_itself(home) for look in home}
    copies: set[OfferedPage] = set()
    for family in families:
        copies |= _copies_among([seen[page] for page in family if page in seen and page not in copies])
    kept = (replace(book, pages=tuple(page for page in book.pages if page not in copies)) for book in books)
    return [book for book in kept if book.pages], [_file(page) for page in copies]


def _families(books: Sequence[OfferedBook]) -> Iterator[list[OfferedPage]]:
    """Yield pages among which there may be copies."""
    namesakes: dict[tuple[Path, str, int], list[OfferedPage]] = defaultdict(list)
    pdfs: dict[Path, list[OfferedPage]] = defaultdict(list)
    images: dict[Path, list[OfferedPage]] = defaultdict(list)
    for page in (page for book in books for page in book.pages):
        file = _file(page)
        namesakes[home := home_of(file), page_name(file), page.frame].append(page)
        (pdfs[file] if _is_in_pdf(page) else images[home]).append(page)
    yield from (family for family in namesakes.values() if len(family) > 1)
    beside: dict[Path, list[OfferedPage]] = defaultdict(list)
    for file, pages in pdfs.items():
        within = [home for home in images if home_of(file) in (home, *home.parents[:2])]
        named = [home for home in within if home == home_of(file) or page_name(home) == page_name(file)]
        for home in named or (within if len(within) == 1 else []):
            beside[home] += pages
    yield from ([*images[home], *pages] for home, pages in beside.items())


def _repeats_itself(folder: Sequence[_Seen]) -> bool:
    """Where most pictures are there under three names or more, a likeness points to no one original."""
    images = (seen for seen in folder if not (_is_in_pdf(seen.page) or seen.look.is_blank))
    if len(looks := list({seen.name: seen.look for seen in images}.values())) < 3:
        return False
    gists = np.array([look.gist for look in looks])
    thirds = (looks[np.argpartition(-(gists @ look.gist), 2)[2]] for look in looks)
    return sum(map(is_same_image, looks, thirds)) > len(looks) / 2


def _copies_among(family: Sequence[_Seen]) -> set[OfferedPage]:
    """Of a PDF that mostly repeats images, the blank leaves and cover sheets go too."""
    kept: list[_Seen] = []
    copies: set[OfferedPage] = set()
    for seen in sorted(family, key=lambda seen: seen.rank, reverse=True):
        others = [other for other in kept if _may_repeat(seen, other)]
        others.sort(key=lambda other: -float(other.look.gist @ seen.look.gist))
        if any(is_same_image(other.look, seen.look) for other in others[:MAX_COMPARED]):
            copies.add(seen.page)
        else:
            kept.append(seen)
    for source in {page.scan.source for page in copies if _is_in_pdf(page)}:
        rest = [seen for seen in kept if seen.page.scan.source == source]
        if len(rest) <= sum(page.scan.source == source for page in copies):
            copies.update(seen.page for seen in rest if not seen.look.is_telling)
    return copies


def _may_repeat(seen: _Seen, other: _Seen) -> bool:
    a, b = seen.page, other.page
    if a.scan.source == b.scan.source:
        return False
    is_namesake = (seen.name, a.frame) == (other.name, b.frame)
    return is_namesake or (_is_in_pdf(a) != _is_in_pdf(b) and not seen.look.is_blank)


@time_limit()
def _look_at(page: OfferedPage) -> tuple[tuple[bool, float, int], bytes]:
    image = read_grey(_file(page), page.frame, at_least=DECODED_SIZE)
    area = image.whole.area * (PDF_WORTH if _is_in_pdf(page) else 1)
    return (page.zoning is not None, area, size_of(_file(page))), take_fingerprint(image.pixels)


def _file(page: OfferedPage) -> Path:
    return Path(page.scan.source)


def _is_in_pdf(page: OfferedPage) -> bool:
    return page.scan.source.lower().endswith(".pdf")
