"""Last step of `add`: match each new picture against the earlier ones, and bring the blocks up to date.

Looking only backwards matters. The first impression of a headpiece in a new book then meets those of
other books, where otherwise its fifty repeats in its own book would fill its shortlist.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from sqlite3 import Connection

from oakgall.collection import pictures
from oakgall.collection.blocks import regroup
from oakgall.collection.database import connect, transaction
from oakgall.collection.index import extend_index, open_index
from oakgall.collection.verdicts import store_verdict
from oakgall.ornaments.matching.describe import Description
from oakgall.ornaments.matching.vote import Candidate
from oakgall.workflows.add.trial import SHORTLIST, prepare_trial, run_trial, worth_trying
from oakgall.workflows.progress import Progress
from oakgall.workflows.search.indexing import describe_stored, stored_jpegs, update_index
from oakgall.workflows.workers import Workers, handfuls
from oakgall.workflows.workers.serving import keep_for_next_task

# Pictures are committed in batches, and each sees the blocks as they stood before its batch. A batch grows
# with the collection, because the blocks that it touches are derived afresh, and those grow too.
LEAST_BATCH, MOST_BATCH, BATCH_SHARE = 128, 1024, 1 / 4


def match_waiting_pictures(
    connection: Connection, folder: Path, workers: Workers, progress: Progress
) -> None:
    indexed = update_index(connection, folder, workers, progress)
    waiting = pictures.unmatched_pictures(connection)
    described = workers.map_each(describe_stored, stored_jpegs(connection, waiting))
    done = 0
    for batch in _batches(waiting):
        progress("Matching", done, len(waiting))
        new = {picture: next(described) for picture in batch}
        extend_index(connection, folder, indexed, {picture: codes for picture, (_, codes) in new.items()})
        queries = handfuls((picture, description) for picture, (description, _) in new.items())
        shortlists = workers.local.map(partial(_shortlist, folder), queries)
        trials = (prepare_trial(connection, *one) for handful in shortlists for one in handful)
        judged = []
        for pairs in workers.map_each(run_trial, trials):
            judged += pairs
            progress("Matching", done := done + 1, len(waiting))
        with transaction(connection):
            for pair in judged:
                store_verdict(connection, pair)
            for picture in batch:
                pictures.mark_matched(connection, picture)
            regroup(connection, [pair.b for pair in judged])
        indexed = max(indexed, batch[-1])


def _batches(waiting: list[int]) -> Iterator[list[int]]:
    """A batch's length follows from its first id alone, so an `add` that was killed makes the same ones."""
    start = 0
    while start < len(waiting):
        length = min(max(LEAST_BATCH, int(BATCH_SHARE * waiting[start])), MOST_BATCH)
        yield waiting[start : start + length]
        start += length


def _shortlist(folder: Path, queries: list[tuple[int, Description]]) -> list[tuple[int, list[Candidate]]]:
    with connect(folder) as connection:
        index = open_index(connection, folder, at_least=queries[-1][0])
    keep_for_next_task(index)
    return [
        (picture, worth_trying(replace(index, before=picture).shortlist(description, SHORTLIST)))
        for picture, description in queries
    ]
