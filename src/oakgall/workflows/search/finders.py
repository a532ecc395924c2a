"""Put forward the stored pictures that are most like a query, by any of the methods, and judge them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from sqlite3 import Connection

from oakgall.collection.database import connect, snapshot
from oakgall.collection.impressions import impressions_numbered
from oakgall.collection.index import open_index
from oakgall.collection.pictures import Jpegs, find_picture
from oakgall.collection.signatures import Signatures
from oakgall.ornaments.lettrine.signature import best_first, similarities
from oakgall.ornaments.matching.describe import describe
from oakgall.ornaments.matching.neighbours import Effort
from oakgall.ornaments.matching.picture import Picture
from oakgall.ornaments.matching.shortlist import QUICK, CodeIndex
from oakgall.records.arrays import Floats
from oakgall.records.lettrine import Method
from oakgall.records.ornaments import Match
from oakgall.workflows.pictures.pictured import Pictured, locate, shown_of
from oakgall.workflows.search.leads import MIN_SHORTLIST, JudgedLead, Lead, judge_leads, look_twice
from oakgall.workflows.search.signing import sign_jpeg
from oakgall.workflows.workers.serving import keep_for_next_task


@dataclass(frozen=True, slots=True)
class Query:
    pictured: Pictured
    signature: Floats | None = None  # for the lettrine methods
    leads: list[Lead] | None = None  # which the signature has chosen

    @classmethod
    def of(cls, pictured: Pictured, method: Method) -> "Query":
        return cls(pictured, None if method is Method.AUTO else sign_jpeg(pictured.jpeg, method))


def led_by_signature(connection: Connection, signatures: Signatures, top: int, query: Query) -> Query:
    """Return the query with the pictures whose signatures are nearest to its own."""
    assert query.signature is not None
    alike = similarities(query.signature, signatures.values)
    leads = (
        Lead(stored.impression, stored.block, None, float(alike[row]))
        for row in best_first(alike)
        if (stored := find_picture(connection, int(signatures.pictures[row])))
    )
    return replace(query, leads=list(islice(leads, top + 1)))


def find_matches(folder: Path, indexed: int, top: int, queries: list[Query]) -> list[list[Match]]:
    """Return up to `top` matches for each query. An impression is no match for itself."""
    with connect(folder) as connection:
        index = open_index(connection, folder, at_least=indexed)
        keep_for_next_task(index)
        with snapshot(connection):
            judged = [_judge(connection, index, top, query) for query in queries]
            return [
                _matches(connection, query.pictured, one) for query, one in zip(queries, judged, strict=True)
            ]


def _judge(connection: Connection, index: CodeIndex, top: int, query: Query) -> list[JudgedLead]:
    picture, jpegs = Picture.decode(query.pictured.jpeg), Jpegs(connection)
    described, itself = describe(picture), query.pictured.impression and query.pictured.impression.id

    def by_codes(effort: Effort) -> Iterator[Lead]:
        for candidate in index.shortlist(described, max(top + 1, MIN_SHORTLIST), effort):
            if (stored := find_picture(connection, candidate.number)) and stored.impression != itself:
                yield Lead(stored.impression, stored.block, candidate)

    if query.leads is None:
        return look_twice(picture, described, by_codes, jpegs.__getitem__)[:top]
    verifiable = {lead.impression: lead.candidate for lead in by_codes(QUICK)}
    others = (lead for lead in query.leads if lead.impression != itself)
    leads = (replace(lead, candidate=verifiable.get(lead.impression)) for lead in others)
    return judge_leads(picture, leads, jpegs.__getitem__)[:top]


def _matches(connection: Connection, query: Pictured, judged: list[JudgedLead]) -> list[Match]:
    impressions = impressions_numbered(connection, [one.impression for one in judged])
    return [
        Match(
            query.name,
            query.box,
            rank,
            impression,
            one.judgement,
            locate(one.query_part, query.shown),
            locate(one.part, shown_of(impression)),
        )
        for rank, one in enumerate(judged, start=1)
        if (impression := impressions.get(one.impression))
    ]
