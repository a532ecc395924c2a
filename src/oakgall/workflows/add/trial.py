"""Verify one new picture against the earlier ones that its shortlist puts forward."""

from collections import Counter
from dataclasses import dataclass
from sqlite3 import Connection

from oakgall.collection import pictures
from oakgall.ornaments.blocks import SURE_STRENGTH
from oakgall.ornaments.matching.picture import Picture
from oakgall.ornaments.matching.verdict import judge, strength
from oakgall.ornaments.matching.verify import verify
from oakgall.ornaments.matching.vote import Candidate
from oakgall.records.ornaments import JudgedPair, Verdict

SHORTLIST = 24
CANDIDATES, CANDIDATES_OF_A_BLOCK = 12, 3  # sent for verification
ENOUGH_LINKS, LINKS_TO_A_BLOCK = 4, 2  # one link groups a picture, and more let it join groups safely
STRANGERS = 3  # end the trial. After a sure link one does
ALWAYS_TRIED = 2  # at the head of the shortlist, however little speaks for them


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


def worth_trying(shortlist: list[Candidate]) -> list[Candidate]:
    return [one for place, one in enumerate(shortlist) if place < ALWAYS_TRIED or one.is_promising]


def prepare_trial(connection: Connection, picture: int, shortlist: list[Candidate]) -> Trial | None:
    new = pictures.find_picture(connection, picture)
    if new is None or new.is_duplicate:
        return None
    rivals: list[Rival] = []
    for candidate in shortlist:
        stored = pictures.find_picture(connection, candidate.number)
        if stored is None or stored.is_duplicate:
            continue
        if sum(rival.stored.block == stored.block for rival in rivals) < CANDIDATES_OF_A_BLOCK:
            rivals.append(Rival(stored, candidate, pictures.read_jpeg(connection, stored.id)))
        if len(rivals) == CANDIDATES:
            break
    return Trial(new.impression, pictures.read_jpeg(connection, picture), tuple(rivals))


def run_trial(trial: Trial | None) -> list[JudgedPair]:
    """Verify the rivals in turn, until more of them would change nothing."""
    if trial is None or not (query := Picture.decode(trial.jpeg)).is_legible:
        return []
    judged = []
    links: Counter[int] = Counter()
    patience, sure = STRANGERS, False
    for rival in trial.rivals:
        if links.total() >= ENOUGH_LINKS or patience <= 0:
            break
        if links[rival.stored.block] < LINKS_TO_A_BLOCK:
            found = verify(query, Picture.decode(rival.jpeg), rival.candidate)
            judgement = judge(found.judgement.agreement, wholes=True)
            judged.append(JudgedPair(rival.stored.impression, trial.impression, judgement))
            links[rival.stored.block] += judgement.verdict is Verdict.SAME
            if judgement.verdict is Verdict.SAME and strength(judgement.agreement) >= SURE_STRENGTH:
                sure = True
            elif judgement.verdict is Verdict.DIFFERENT:
                patience = 0 if sure else patience - 1
    return judged
