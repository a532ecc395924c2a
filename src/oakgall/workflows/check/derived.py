"""Bring the index, the verdicts and the blocks into line with the pictures and decisions."""

from collections.abc import Iterator
from pathlib import Path
from sqlite3 import Connection

from oakgall.collection.index import drop_damaged, open_index
from oakgall.collection.pictures import unmatched_pictures
from oakgall.collection.soundness import derive_blocks_afresh, unread_pages
from oakgall.records.checks import Observation, Part, State
from oakgall.reports.wording import count_of
from oakgall.workflows.add.match import match_waiting_pictures
from oakgall.workflows.progress import Progress
from oakgall.workflows.search.indexing import update_index
from oakgall.workflows.workers import Workers


def check_index(
    connection: Connection, folder: Path, workers: Workers, progress: Progress
) -> Iterator[Observation]:
    drop_damaged(connection, folder)
    sound = open_index(connection, folder).last
    if update_index(connection, folder, workers, progress) > sound:
        yield Observation(Part.CACHE, State.REPAIRED, "The search index was missing, damaged or behind.")


def finish_work(
    connection: Connection, folder: Path, workers: Workers, progress: Progress
) -> Iterator[Observation]:
    """Matching waits for every page, as it does in `add`, so that a stop changes no block."""
    unread = unread_pages(connection)
    for book, count in unread:
        yield Observation(
            Part.WORK, State.WRONG, f"{book} has {count_of(count, 'unread page')}. Add it again."
        )
    if not unread and (waiting := unmatched_pictures(connection)):
        match_waiting_pictures(connection, folder, workers, progress)
        yield Observation(Part.WORK, State.REPAIRED, f"Matched {count_of(len(waiting), 'waiting picture')}.")


def check_blocks(connection: Connection) -> Iterator[Observation]:
    if changed := derive_blocks_afresh(connection):
        yield Observation(
            Part.BLOCKS,
            State.REPAIRED,
            f"Put {count_of(len(changed), 'impression')}, from no. {changed[0]}, in the block that verdicts "
            "and decisions give.",
        )
