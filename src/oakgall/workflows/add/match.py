"""Last step of `add`: match each new picture against the earlier ones, and bring the blocks up to date.

Looking only backwards matters. The first impression of a headpiece in a new book then meets those of
other books, where otherwise its fifty repeats in its own book would fill its shortlist.
"""

from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from sqlite3 import Connection

from oakgall.collection import pictures
from oakgall.collection.blocks import regroup
from oakgall.collection.database import transaction
from oakgall.collection.index import SearchIndex, save_index
from oakgall.collection.verdicts import store_verdict
from oakgall.ornaments.matching.describe import Description
from oakgall.ornaments.matching.picture import Picture
from oakgall.ornaments.matching.verdict import judge
from oakgall.ornaments.matching.verify import verify
from oakgall.ornaments.matching.vote import Candidate
from oakgall.records.ornaments import JudgedPair, Verdict
from oakgall.workflows.indexing import current_index, describe_stored
from oakgall.workflows.progress import Progress
from oakgall.workflows.workers import Workers

BATCH = 64  # pictures committed together. Each sees the blocks as they stood before its batch
SHORTLIST = 24
CANDIDATES, CANDIDATES_OF_A_BLOCK = 12, 3  # sent for verification
ENOUGH_LINKS, LINKS_TO_A_BLOCK = 4, 2  # one link groups a picture, and more let it join groups safely
ENOUGH_STRANGERS = 3


@dataclass(frozen=True, slots=True)
class Rival:
    stored: pictures.StoredPicture
    candidate: Candidate
    jpeg: bytes


@dataclass(frozen=True, slots=True)
class Trial:
    """A new impression, and the earlier ones that may be from its block, likeliest first."""

    impression: int
    jpeg: bytes
    rivals: tuple[Rival, ...]


def match_waiting_pictures(
    connection: Connection, folder: Path, workers: Workers, progress: Progress
) -> None:
    index = current_index(connection, folder, workers, progress)
    waiting = pictures.unmatched_pictures(connection)
    described = zip(waiting, describe_stored(connection, waiting, workers), strict=True)
    for start in range(0, len(waiting), BATCH):
        progress("Matching", start, len(waiting))
        trials = (_prepare(connection, index, *one) for one in islice(described, BATCH))
        judged = [pair for pairs in workers.map(run_trial, filter(None, trials)) for pair in pairs]
        with transaction(connection):
            for pair in judged:
                store_verdict(connection, pair)
            for picture in waiting[start : start + BATCH]:
                pictures.mark_matched(connection, picture)
            regroup(connection, [pair.b for pair in judged])
    if waiting:
        save_index(connection, folder, index)
        progress("Matching", len(waiting), len(waiting))


def run_trial(trial: Trial) -> list[JudgedPair]:
    """Verify the rivals in turn, until more of them would change nothing."""
    query = Picture.decode(trial.jpeg)
    judged = []
    links: Counter[int] = Counter()
    strangers = 0
    for rival in trial.rivals if query.is_legible else ():
        if links.total() >= ENOUGH_LINKS or strangers >= ENOUGH_STRANGERS:
            break
        if links[rival.stored.block] < LINKS_TO_A_BLOCK:
            found = verify(query, Picture.decode(rival.jpeg), rival.candidate)
            judgement = judge(found.judgement.agreement, wholes=True)
            judged.append(JudgedPair(rival.stored.impression, trial.impression, judgement))
            links[rival.stored.block] += judgement.verdict is Verdict.SAME
            strangers += judgement.verdict is Verdict.DIFFERENT
    return judged


def _prepare(
    connection: Connection, index: SearchIndex, picture: int, description: Description
) -> Trial | None:
    """Shortlist a picture, and then enter it in the index for those that follow."""
    shortlist = index.codes.shortlist(description, SHORTLIST)
    index.add(picture, description)
    new = pictures.find_picture(connection, picture)
    if new is None or new.is_duplicate:
        return None
    rivals: list[Rival] = []
    for candidate in shortlist:
        stored = pictures.find_picture(connection, candidate.number)
        if stored is None or stored.is_duplicate or len(rivals) == CANDIDATES:
            continue
        if sum(rival.stored.block == stored.block for rival in rivals) < CANDIDATES_OF_A_BLOCK:
            rivals.append(Rival(stored, candidate, pictures.read_jpeg(connection, stored.id)))
    return Trial(new.impression, pictures.read_jpeg(connection, picture), tuple(rivals))
