"""Judge again the verdicts that an earlier oakgall stored. Numbers and decisions are not touched."""

from dataclasses import replace

from oakgall.collection import Collection
from oakgall.collection.grouping import regroup
from oakgall.collection.pictures import Jpegs
from oakgall.collection.verdicts import outdated_verdicts, store_verdict
from oakgall.parallel import Workers
from oakgall.progress import Progress
from oakgall.vision.matching.picture import Picture
from oakgall.vision.matching.verdict import Judgement, is_settled, judge
from oakgall.vision.matching.verify import verify_pair

AT_ONCE = 2000  # verdicts, in one transaction
NEAR_IDENTICAL = 0.02  # of crossing: only the grain can tell whether such a pair is one printing seen twice


def judge_again(collection: Collection, workers: Workers, progress: Progress) -> int:
    """Return how many there were. Most need only their stored measures, and the rest their pictures."""
    done, jpegs = 0, Jpegs(collection)
    while pairs := outdated_verdicts(collection, AT_ONCE):
        progress("Judging earlier verdicts again", done, done + len(pairs))
        lacking = [pair for pair in pairs if _needs_measuring(pair.judgement)]
        measured = workers.map_each(_measure, ((jpegs[pair.a], jpegs[pair.b]) for pair in lacking))
        afresh = dict(zip(lacking, measured, strict=True))
        with collection.transaction():
            changed: list[int] = []
            for pair in pairs:
                now = afresh.get(pair) or judge(pair.judgement.agreement, wholes=True)
                store_verdict(collection, replace(pair, judgement=now))
                if now.verdict is not pair.judgement.verdict:
                    changed += (pair.a, pair.b)
            regroup(collection, changed)
        done += len(pairs)
    return done


def _needs_measuring(stored: Judgement) -> bool:
    now = judge(stored.agreement, wholes=True)
    return (
        now.verdict is not stored.verdict or not is_settled(now) or stored.agreement.crossing < NEAR_IDENTICAL
    )


def _measure(jpegs: tuple[bytes, bytes]) -> Judgement:
    return verify_pair(*map(Picture.decode, jpegs), wholes=True).judgement
