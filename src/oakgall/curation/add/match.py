"""A step of `add`: match each new picture against the earlier ones, and bring the blocks up to date.

Looking only backwards matters. The first impression of a headpiece in a new book then meets those of
other books, where otherwise its fifty repeats in its own book would fill its shortlist.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from oakgall.collection import Collection
from oakgall.collection.grouping import regroup
from oakgall.collection.index import extend_index, open_index
from oakgall.collection.pictures import (
    Jpegs,
    find_picture,
    mark_matched,
    unmatched_pictures,
)
from oakgall.collection.replicas import Replica, Replicas
from oakgall.collection.verdicts import JudgedPair, store_verdict
from oakgall.ornaments.indexing import features_of_stored, stored_jpegs, update_index
from oakgall.parallel import Workers, chunks
from oakgall.parallel.worker import keep_for_next_task, scratch_folder
from oakgall.progress import Progress
from oakgall.vision.matching.descriptors import Features
from oakgall.vision.matching.hits import Hit, JudgedHit, judge_hits, may_change_a_block
from oakgall.vision.matching.picture import Picture
from oakgall.vision.matching.shortlist import Candidate

# Pictures are committed in batches, and each sees the blocks as they stood before its batch. A batch grows
# with the collection, because the blocks that it touches are derived afresh, and those grow too.
MIN_BATCH, MAX_BATCH, BATCH_SHARE = 128, 1024, 1 / 4

SHORTLIST = 24
CANDIDATES, CANDIDATES_OF_A_BLOCK = 12, 3  # sent for verification
ALWAYS_TRIED = 2  # at the head of the shortlist, however little speaks for them
RIVALS, RIVAL_VOTES = 2, 0.2  # blocks that are tried after a sure link, with this share of its votes


@dataclass(frozen=True, slots=True)
class Shortlisted:
    """A new impression, and the earlier ones that may be from its block, likeliest first."""

    impression: int
    block: int
    hits: tuple[Hit, ...]


def match_waiting_pictures(collection: Collection, workers: Workers, progress: Progress) -> None:
    indexed = update_index(collection, workers, progress)
    waiting = unmatched_pictures(collection)
    described = workers.map_each(features_of_stored, stored_jpegs(collection, waiting))
    replicas, done = None if workers is workers.local else Replicas(workers), 0
    for batch in _batches(waiting):
        progress("Matching", done, len(waiting))
        new = {picture: next(described) for picture in batch}
        extend_index(collection, indexed, {picture: codes for picture, (_, codes) in new.items()})
        queries = chunks((picture, features) for picture, (features, _) in new.items())
        replica = replicas.update(open_index(collection)) if replicas else None
        shortlists = workers.map(partial(_shortlist, collection.folder, replica), queries)
        shortlisted = [
            own for chunk in shortlists for found in chunk if (own := _shortlisted(collection, *found))
        ]
        first = []
        for hits in _verify(collection, workers, shortlisted):
            first.append(hits)
            progress("Matching", done + len(first), len(waiting))
        rivals = _rivals(shortlisted, first)
        judged = [
            JudgedPair(hit.impression, own.impression, hit.judgement)
            for own, hits in zip(
                shortlisted + rivals, [*first, *_verify(collection, workers, rivals)], strict=True
            )
            for hit in hits
        ]
        progress("Matching", done := done + len(batch), len(waiting))
        with collection.transaction():
            for pair in judged:
                store_verdict(collection, pair)
            for picture in batch:
                mark_matched(collection, picture)
            regroup(collection, [pair.b for pair in judged])
        indexed = max(indexed, batch[-1])
    if replicas and waiting:
        replicas.discard()


def _batches(waiting: list[int]) -> Iterator[list[int]]:
    """A batch's length follows from its first id alone, so an `add` that was killed makes the same ones."""
    start = 0
    while start < len(waiting):
        length = min(max(MIN_BATCH, int(BATCH_SHARE * waiting[start])), MAX_BATCH)
        yield waiting[start : start + length]
        start += length


def _shortlist(
    folder: Path, replica: Replica | None, queries: list[tuple[int, Features]]
) -> list[tuple[int, list[Candidate]]]:
    if replica and scratch_folder():
        index = replica.open()
    else:
        with Collection(folder).open() as collection:
            index = open_index(collection, at_least=queries[-1][0])
    keep_for_next_task(index)
    return [
        (picture, worth_trying(replace(index, before=picture).shortlist(features, SHORTLIST)))
        for picture, features in queries
    ]


def worth_trying(shortlist: list[Candidate]) -> list[Candidate]:
    return [
        candidate
        for place, candidate in enumerate(shortlist)
        if place < ALWAYS_TRIED or candidate.is_promising
    ]


def _shortlisted(collection: Collection, picture: int, shortlist: list[Candidate]) -> Shortlisted | None:
    new = find_picture(collection, picture)
    if new is None or new.is_duplicate:
        return None
    hits: list[Hit] = []
    for candidate in shortlist:
        stored = find_picture(collection, candidate.number)
        if stored is None or stored.is_duplicate:
            continue
        if sum(hit.block == stored.block for hit in hits) < CANDIDATES_OF_A_BLOCK:
            hits.append(Hit(stored.impression, stored.block, candidate))
        if len(hits) == CANDIDATES:
            break
    return Shortlisted(new.impression, new.block, tuple(hits))


def _rivals(shortlisted: list[Shortlisted], judged: list[list[JudgedHit]]) -> list[Shortlisted]:
    """Return the hits that a sure link left untried, unless the sure links have joined them to it."""
    groups: dict[int, set[int]] = {}  # of blocks
    linked = []
    for own, results in zip(shortlisted, judged, strict=True):
        proved = {result.impression for result in results if result.is_sure}
        if sure := next((hit for hit in own.hits if hit.impression in proved), None):
            joined = groups.get(own.block, {own.block}) | groups.get(sure.block, {sure.block})
            groups |= dict.fromkeys(joined, joined)
            linked.append((own, sure, {result.impression for result in results}))
    rivals = []
    for own, sure, tried in linked:
        met, hits = set(groups[own.block]), []
        for hit in own.hits:
            if hit.block not in met and hit.impression not in tried and hit.votes >= RIVAL_VOTES * sure.votes:
                hits.append(hit)
            met |= groups.get(hit.block, {hit.block})
        rivals += [replace(own, hits=tuple(hits[:RIVALS]))] if hits else []
    return rivals


def _verify(
    collection: Collection, workers: Workers, shortlisted: list[Shortlisted]
) -> Iterator[list[JudgedHit]]:
    jpegs = Jpegs(collection)
    tasks = (
        (jpegs[own.impression], own.hits, {hit.impression: jpegs[hit.impression] for hit in own.hits})
        for own in shortlisted
    )
    return workers.map_each(verify_hits, tasks)


def verify_hits(task: tuple[bytes, tuple[Hit, ...], dict[int, bytes]]) -> list[JudgedHit]:
    jpeg, hits, jpegs = task
    if not hits or not (query := Picture.decode(jpeg)).is_legible:
        return []
    results = judge_hits(query, hits, jpegs.__getitem__, may_change_a_block, wholes=True)
    return [hit for hit in results if not hit.judgement.through]
