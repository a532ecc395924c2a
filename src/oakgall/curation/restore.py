"""Bring a lost database back from backup/ and the scans, under the same numbers."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from oakgall.collection import Collection
from oakgall.collection.backup import read_backup
from oakgall.collection.impressions import Impression, impressions_numbered
from oakgall.collection.pages import PageEntry, entries_in_files, store_fingerprint, unhashed_fingerprints
from oakgall.collection.pictures import drop_picture, store_picture
from oakgall.collection.register import is_behind_register, restore_rows
from oakgall.collection.salvage import enter_log, tie_up
from oakgall.collection.scans import check_scan
from oakgall.collection.settings import pages_without_pictures, store_page_picture
from oakgall.collection.soundness import derive_blocks_afresh, impressions_without_pictures
from oakgall.collection.uploads import follow_uploads, have_uploads_moved
from oakgall.curation.add.collate import collate_waiting_pages
from oakgall.curation.add.match import match_waiting_pictures
from oakgall.curation.add.recognise import is_in_place
from oakgall.errors import InputError
from oakgall.ornaments.detection.scans import cut_pictures, picture_of_page
from oakgall.parallel import Workers
from oakgall.paths import CACHE, WEB_CACHE
from oakgall.progress import Progress, counted
from oakgall.sources.books import FROM_STOCK, Page
from oakgall.sources.iiif.web import Web
from oakgall.sources.zones import WHOLE_IMAGE
from oakgall.vision.detection.crops import MIN_PAGE_SIZE
from oakgall.vision.fingerprint import Fingerprint


def restore_lost_work(collection: Collection, workers: Workers, progress: Progress) -> bool:
    """Tell whether the database was new, or an old copy, and has been filled. The caller holds the job."""
    if not is_behind_register(collection):
        return False
    with collection.transaction():
        restore_rows(collection)
        tie_up(collection, set())
        if have_uploads_moved(collection):
            follow_uploads(collection)
        hash_fingerprints(collection)
        enter_log(collection, read_backup(collection.folder).decisions.values(), set())
    out_of_reach = cut_again(collection, impressions_without_pictures(collection), workers, progress)
    match_waiting_pictures(collection, workers, progress)
    if not out_of_reach:
        derive_blocks_afresh(collection)
    picture_pages(collection, workers)
    collate_waiting_pages(collection, workers, progress)
    return True


def hash_fingerprints(collection: Collection) -> None:
    """The register keeps no hashes. The caller holds the transaction."""
    for page, stored in unhashed_fingerprints(collection):
        store_fingerprint(collection, page, stored, Fingerprint(stored).hashes())


def picture_pages(collection: Collection, workers: Workers) -> None:
    """Give pictures to the pages with blocks that lack them, where their scans are in place."""
    lacking = pages_without_pictures(collection)
    entries = [
        entry
        for _, entry in (entries_in_files(collection) if lacking else ())
        if entry.id in lacking and entry.zoning != WHOLE_IMAGE
    ]
    for entry, picture in zip(entries, workers.attempt(_picture_of, entries), strict=True):
        if isinstance(picture, bytes) and picture:
            with collection.transaction():
                store_page_picture(collection, entry.id, picture)


def _picture_of(entry: PageEntry) -> bytes:
    is_page = entry.size and math.prod(entry.size) >= MIN_PAGE_SIZE**2
    return picture_of_page(Path(entry.source), entry.frame) if is_page and is_in_place(entry) else b""


def cut_again(
    collection: Collection, numbers: Sequence[int], workers: Workers, progress: Progress
) -> dict[str, list[int]]:
    """Give these impressions their pictures from the scans. Return any that could have none, by the cause."""
    on_page: dict[Page, list[Impression]] = defaultdict(list)
    for impression in impressions_numbered(collection, numbers).values():
        on_page[impression.page].append(impression)
    outcomes = workers.attempt(partial(_cut, collection.folder), on_page.values())
    failed: dict[str, list[int]] = defaultdict(list)
    for own, outcome in zip(
        on_page.values(), counted(outcomes, len(on_page), "Cutting pictures", progress), strict=True
    ):
        if isinstance(outcome, InputError):
            failed[str(outcome)] += [impression.id for impression in own]
            continue
        with collection.transaction():
            for impression, picture in zip(own, outcome, strict=True):
                drop_picture(collection, impression.id)
                store_picture(collection, impression.id, picture)
    return failed


def _cut(folder: Path, impressions: list[Impression]) -> list[bytes]:
    page, boxes = impressions[0].page, [impression.box for impression in impressions]
    if page.is_from_stock:
        raise InputError(f"Add the stock “{page.source.removeprefix(FROM_STOCK)}” again.")
    if page.canvas is None:
        check_scan(page, folder)
    return cut_pictures(page, Web(folder / CACHE / WEB_CACHE), boxes)
