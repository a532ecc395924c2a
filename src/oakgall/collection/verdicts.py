"""Verdicts on pairs of impressions, each with its evidence."""

import json
from collections import deque
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from sqlite3 import Cursor

from oakgall.collection import Collection
from oakgall.vision.matching.verdict import METHOD, Agreement, Judgement, Verdict


@dataclass(frozen=True, slots=True)
class JudgedPair:
    """What was concluded about two impressions."""

    a: int
    b: int
    judgement: Judgement


def store_verdict(collection: Collection, pair: JudgedPair) -> None:
    judgement = pair.judgement
    collection.execute(
        "INSERT OR REPLACE INTO verdicts VALUES (?, ?, ?, ?, ?, ?, ?)",
        (
            *sorted((pair.a, pair.b)),
            judgement.verdict,
            judgement.score,
            judgement.reason,
            json.dumps(asdict(judgement.agreement)),
            judgement.method,
        ),
    )


def verdicts_on(collection: Collection, impression: int) -> list[JudgedPair]:
    rows = collection.execute(
        "SELECT a, b, verdict, score, reason, agreement, method FROM verdicts WHERE a = ?1 OR b = ?1",
        (impression,),
    )
    return _pairs(rows)


def verdicts_on_block(collection: Collection, block: int) -> list[JudgedPair]:
    """Return the verdicts on a block's impressions, each once."""
    rows = collection.execute(
        """WITH members AS (SELECT id FROM impressions WHERE block = ?)
        SELECT a, b, verdict, score, reason, agreement, method FROM verdicts
        WHERE a IN members OR b IN members""",
        (block,),
    )
    return _pairs(rows)


def nearest_matches(collection: Collection, leaving: Iterable[int]) -> dict[int, int]:
    """Return for each of these impressions the nearest that stays, by `same block` verdicts in its block."""
    select = """SELECT other.id FROM verdicts JOIN impressions AS other ON other.id = iif(a = ?1, b, a)
        WHERE (a = ?1 OR b = ?1) AND verdict = ?2
        AND +other.block = (SELECT block FROM impressions WHERE id = ?1) ORDER BY 1"""
    matches = {
        number: [row[0] for row in collection.execute(select, (number, Verdict.SAME))] for number in leaving
    }
    nearest = {
        number: staying
        for number, own in matches.items()
        if (staying := next((other for other in own if other not in matches), None))
    }
    waiting = deque(nearest)
    while waiting:
        for other in matches[reached := waiting.popleft()]:
            if other in matches and other not in nearest:
                nearest[other] = nearest[reached]
                waiting.append(other)
    return nearest


def outdated_verdicts(collection: Collection, limit: int) -> list[JudgedPair]:
    """Return some of those that another method gave, of the pairs that have their pictures."""
    select = """SELECT a, b, verdict, score, reason, agreement, method FROM verdicts
        INDEXED BY verdicts_by_method WHERE method {} ?1
        AND EXISTS (SELECT 1 FROM pictures WHERE impression = a)
        AND EXISTS (SELECT 1 FROM pictures WHERE impression = b)"""
    either = f"{select.format('<')} UNION ALL {select.format('>')} LIMIT ?2"
    return _pairs(collection.execute(either, (METHOD, limit)))


def read_verdict(collection: Collection, a: int, b: int) -> JudgedPair:
    select = "SELECT a, b, verdict, score, reason, agreement, method FROM verdicts WHERE a = ? AND b = ?"
    return _pairs(collection.execute(select, (a, b)))[0]


def _pairs(rows: Cursor) -> list[JudgedPair]:
    return [
        JudgedPair(
            a, b, Judgement(Verdict(verdict), score, reason, Agreement(**json.loads(agreement)), method)
        )
        for a, b, verdict, score, reason, agreement, method in rows
    ]


def drop_verdicts(collection: Collection, impression: int) -> list[int]:
    """Return the later impressions that this leaves with no link to an earlier one."""
    stranded = collection.execute(
        """SELECT b FROM verdicts AS lost WHERE a = ?1 AND verdict = ?2
        AND NOT EXISTS (SELECT 1 FROM verdicts WHERE b = lost.b AND a != ?1 AND verdict = ?2)""",
        (impression, Verdict.SAME),
    ).fetchall()
    collection.execute("DELETE FROM verdicts WHERE a = ?1 OR b = ?1", (impression,))
    return [row[0] for row in stranded]


def verdict_methods(collection: Collection) -> list[str]:
    return [row[0] for row in collection.execute("SELECT DISTINCT method FROM verdicts ORDER BY 1")]


def open_verdicts(collection: Collection) -> list[tuple[int, int, int, int]]:
    """Return the pairs whose verdict leaves open whether two blocks are one, and those blocks, best first."""
    return collection.execute(
        """SELECT a, b, one.block, other.block FROM verdicts
        JOIN impressions AS one ON one.id = a JOIN impressions AS other ON other.id = b
        WHERE verdict IN (?, ?) AND one.block != other.block ORDER BY score DESC, a, b""",
        (Verdict.SAME, Verdict.CANNOT_TELL),
    ).fetchall()
