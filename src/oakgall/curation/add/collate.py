"""Last step of `add`: compare the type of each new page with other books' pages that share a block."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from oakgall.collection import Collection
from oakgall.collection.settings import SharedSetting, store_settings, uncollated_pages
from oakgall.ornaments.editions import ornaments_on, printed_page
from oakgall.parallel import Workers, chunks
from oakgall.progress import Progress
from oakgall.vision.arrays import Floats
from oakgall.vision.setting import LIKE_LAYOUTS, METHOD, ONE_SETTING, PrintedPage, collate

AT_ONCE = 500  # pages, in one transaction
BLOCKS = 2  # of a page's, the rarest. Another copy of the page has them all
NEAREST = 60  # impressions of each, by their height on the page
COLLATED = 3  # of those, by their layout. Any one of an edition's copies leads to the rest

_RAREST = """SELECT id FROM impressions AS own WHERE page = ? AND kind != 'fleuron' AND (
    SELECT count(*) FROM impressions WHERE block = own.block AND page != own.page
) ORDER BY (SELECT count(*) FROM impressions WHERE block = own.block), id LIMIT ?"""
# Of two pages that are both waiting, the later one looks at the earlier.
_ELSEWHERE = """SELECT other.page, other.id FROM impressions AS own
    CROSS JOIN pages AS here ON here.id = own.page
    CROSS JOIN impressions AS other ON other.block = own.block
    CROSS JOIN pages AS there ON there.id = other.page
    WHERE own.id = ? AND there.book != here.book AND there.id IN (SELECT id FROM page_pictures)
    AND (there.id < here.id OR there.id NOT IN uncollated_pages)
    ORDER BY abs(1.0 * other.y / there.height - 1.0 * own.y / here.height), other.id LIMIT ?"""


def collate_waiting_pages(collection: Collection, workers: Workers, progress: Progress) -> int:
    """Return how many there were."""
    waiting = uncollated_pages(collection)
    for start in range(0, len(waiting), AT_ONCE):
        progress("Comparing settings of type", start, len(waiting))
        batch = waiting[start : start + AT_ONCE]
        sharing = [page for page in batch if any(_candidates(collection, page))]
        found = list(workers.local.map(partial(_settings_of, collection.folder), chunks(sharing)))
        with collection.transaction():
            store_settings(collection, batch, (setting for some in found for setting in some), METHOD)
    return len(waiting)


def _candidates(collection: Collection, page: int) -> Iterator[tuple[int, list[tuple[int, int]]]]:
    """Yield impressions on a page, each with the pages and impressions of its block in other books."""
    for (own,) in collection.execute(_RAREST, (page, BLOCKS)).fetchall():
        if others := [(there, other) for there, other in collection.execute(_ELSEWHERE, (own, NEAREST))]:
            yield own, others


def _settings_of(folder: Path, pages: list[int]) -> list[SharedSetting]:
    with Collection(folder).reading() as collection:
        opened = lru_cache(maxsize=2 * NEAREST)(partial(printed_page, collection))
        return [
            SharedSetting(page, other, round(collation.agreement, 3))
            for page in pages
            for other in _like_layouts(collection, opened, page)
            if (collation := collate(opened(page), opened(other))) and collation.agreement >= ONE_SETTING
        ]


def _like_layouts(collection: Collection, opened: Callable[[int], PrintedPage], page: int) -> list[int]:
    def layout(there: int, impression: int) -> Floats:
        return opened(there).layout(ornaments_on(collection, there)[impression])

    likeness: dict[int, float] = {}
    for own, others in _candidates(collection, page):
        layouts = np.concatenate([layout(*other) for other in others])
        fits = opened(page).likeness_of_layouts(ornaments_on(collection, page)[own], layouts)
        for (there, _), fit in zip(others, fits.tolist(), strict=True):
            likeness[there] = max(fit, likeness.get(there, 0))
    best = sorted(likeness, key=lambda there: -likeness[there])[:COLLATED]
    return [there for there in best if likeness[there] >= LIKE_LAYOUTS]
