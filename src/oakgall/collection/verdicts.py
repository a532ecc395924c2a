"""Verdicts on pairs of impressions, each with its evidence."""

import json
from dataclasses import asdict, dataclass
from sqlite3 import Connection, Cursor

from oakgall.vision.matching.verdict import Agreement, Judgement, Verdict


@dataclass(frozen=True, slots=True)
class JudgedPair:
    """What was concluded about two impressions."""

    a: int
    b: int
    judgement: Judgement


def store_verdict(connection: Connection, pair: JudgedPair) -> None:
    judgement = pair.judgement
    connection.execute(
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


def verdicts_on(connection: Connection, impression: int) -> list[JudgedPair]:
    rows = connection.execute(
        "SELECT a, b, verdict, score, reason, agreement, method FROM verdicts WHERE a = ?1 OR b = ?1",
        (impression,),
    )
    return _pairs(rows)


def verdicts_on_block(connection: Connection, block: int) -> list[JudgedPair]:
    """Return the verdicts on a block's impressions, each once."""
    rows = connection.execute(
        """WITH members AS (SELECT id FROM impressions WHERE block = ?)
        SELECT a, b, verdict, score, reason, agreement, method FROM verdicts
        WHERE a IN members OR b IN members""",
        (block,),
    )
    return _pairs(rows)


def first_match_in_block(connection: Connection, impression: int) -> int | None:
    """Return the lowest-numbered impression of its block that was judged `same block` with this one."""
    return connection.execute(
        """SELECT min(other.id) FROM verdicts JOIN impressions AS other ON other.id = iif(a = ?1, b, a)
        WHERE (a = ?1 OR b = ?1) AND verdict = ?2
        AND +other.block = (SELECT block FROM impressions WHERE id = ?1)""",
        (impression, Verdict.SAME),
    ).fetchone()[0]


def read_verdict(connection: Connection, a: int, b: int) -> JudgedPair:
    select = "SELECT a, b, verdict, score, reason, agreement, method FROM verdicts WHERE a = ? AND b = ?"
    return _pairs(connection.execute(select, (a, b)))[0]


def _pairs(rows: Cursor) -> list[JudgedPair]:
    return [
        JudgedPair(
            a, b, Judgement(Verdict(verdict), score, reason, Agreement(**json.loads(agreement)), method)
        )
        for a, b, verdict, score, reason, agreement, method in rows
    ]


def drop_verdicts(connection: Connection, impression: int) -> list[int]:
    """Return the later impressions that this leaves with no link to an earlier one."""
    stranded = connection.execute(
        """SELECT b FROM verdicts AS lost WHERE a = ?1 AND verdict = ?2
        AND NOT EXISTS (SELECT 1 FROM verdicts WHERE b = lost.b AND a != ?1 AND verdict = ?2)""",
        (impression, Verdict.SAME),
    ).fetchall()
    connection.execute("DELETE FROM verdicts WHERE a = ?1 OR b = ?1", (impression,))
    return [row[0] for row in stranded]


def verdict_methods(connection: Connection) -> list[str]:
    return [row[0] for row in connection.execute("SELECT DISTINCT method FROM verdicts ORDER BY 1")]


def open_verdicts(connection: Connection) -> list[tuple[int, int, int, int]]:
    """Return the pairs whose verdict leaves open whether two blocks are one, and those blocks, best first."""
    return connection.execute(
        """SELECT a, b, one.block, other.block FROM verdicts
        JOIN impressions AS one ON one.id = a JOIN impressions AS other ON other.id = b
        WHERE verdict IN (?, ?) AND one.block != other.block ORDER BY score DESC, a, b""",
        (Verdict.SAME, Verdict.CANNOT_TELL),
    ).fetchall()
