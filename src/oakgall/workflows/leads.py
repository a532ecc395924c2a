"""Judge the stored pictures that a search has put forward, and put them in order."""

from dataclasses import dataclass, replace

from oakgall.ornaments.matching.overlay import agreeing_part
from oakgall.ornaments.matching.picture import Part, Picture
from oakgall.ornaments.matching.verify import verify
from oakgall.ornaments.matching.vote import Candidate
from oakgall.records.ornaments import Agreement, Judgement, Verdict

MIN_SHORTLIST = 20
PATIENCE = 10  # so many `different` in a row end the search: the rest of the shortlist is less alike still
UNEXAMINED = Judgement(
    Verdict.CANNOT_TELL,
    0,
    "Only the signatures were compared. Compare the pair for a verdict.",
    Agreement(),
    "",
)


@dataclass(frozen=True, slots=True)
class Lead:
    impression: int
    jpeg: bytes
    candidate: Candidate | None  # how it may lie on the query, if the search index has found that
    similarity: float | None = None  # of the signatures, where they order the results


@dataclass(frozen=True, slots=True)
class JudgedLead:
    impression: int
    judgement: Judgement
    query_part: Part | None  # what agrees of the query, unless that is all of it or none
    part: Part | None  # and of the stored picture


def judge_leads(task: tuple[bytes, list[Lead]]) -> list[JudgedLead]:
    """Return the impressions with their judgements against a query's picture, best first."""
    jpeg, leads = task
    picture = Picture.decode(jpeg)
    judged = []
    strangers = 0
    for lead in leads:
        judgement, query_part, part = UNEXAMINED, None, None
        if lead.candidate:
            stored = Picture.decode(lead.jpeg)
            found = verify(picture, stored, lead.candidate)
            judgement = found.judgement
            query_part, part = agreeing_part(found, picture), agreeing_part(found, stored)
        if lead.similarity is None:
            strangers = strangers + 1 if judgement.verdict is Verdict.DIFFERENT else 0
        else:
            judgement = replace(judgement, score=round(lead.similarity, 4))
        judged.append(JudgedLead(lead.impression, judgement, query_part, part))
        if strangers == PATIENCE:
            break
    return sorted(judged, key=lambda one: -one.judgement.score)
