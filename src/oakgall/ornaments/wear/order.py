"""From the marks of blocks to the order of editions, and to one book's place among them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import permutations, product

from oakgall.collection.blocks import Block, NoEvidence
from oakgall.collection.impressions import Impression
from oakgall.geometry import Box
from oakgall.ornaments.wear.result import BookWear, Edition, Repair, State, Step, Wear
from oakgall.sources.books import Book, edition_of
from oakgall.sources.imprints import Years
from oakgall.vision.damage.marks import Mark, Shape
from oakgall.vision.damage.stack import Laid

# -- Which impressions of a block can bear one another out.

SAME_PLACE = 0.5  # overlap of two boxes on their pages, at which one worm may have gone through both


@dataclass(frozen=True, slots=True)
class MarkEvidence:
    """What the editions say of one mark."""

    mark: Mark
    damaged: frozenset[Edition]
    whole: frozenset[Edition]
    confirmed: bool  # by a person, or by two independent sights of the loss and of the wood before it

    def crosses(self, other: "MarkEvidence") -> bool:
        """Tell whether each mark is in an edition that lacks the other, so that neither came first."""
        return bool(self.damaged & other.whole and self.whole & other.damaged)

    def among(self, editions: frozenset[Edition]) -> "MarkEvidence":
        return replace(self, damaged=self.damaged & editions, whole=self.whole & editions)


def editions_of(books: Iterable[Book], years: Mapping[str, Years | None]) -> dict[str, Edition]:
    """Return each book's edition, whose years take in those of all its books."""
    members = defaultdict(list)
    for book in books:
        members[edition_of(book)].append(book)
    editions: dict[str, Edition] = {}
    for own in members.values():
        spans = [span for book in own if (span := years[book.name])]
        first, last = [span.earliest or 0 for span in spans], [span.latest or 0 for span in spans]
        span = Years(min(first) or None, max(last) if all(last) else None) if spans else None
        editions |= dict.fromkeys((book.name for book in own), Edition(tuple(own), span))
    return editions


def evidence_of(
    mark: Mark, impressions: Mapping[int, Impression], editions: Mapping[str, Edition]
) -> MarkEvidence:
    """Return a mark's testimony. An edition that shows it only in some impressions is on neither side."""
    sides = [[impressions[number] for number in sorted(side)] for side in (mark.damaged, mark.whole)]
    damaged, whole = (frozenset(editions[impression.page.book] for impression in side) for side in sides)
    both = damaged & whole
    if mark.decision:
        return MarkEvidence(mark, damaged - both, whole - both, True)
    if len(both) > 1:  # wood breaks once, so what comes and goes in two editions is ink
        return MarkEvidence(mark, frozenset(), frozenset(), False)
    lost, printed = (
        _seen_twice(
            [impression for impression in side if editions[impression.page.book] not in both], editions
        )
        for side in sides
    )
    # A blot on one sheet makes all the others look damaged, but seldom starkly so.
    printed = printed or mark.stark
    return MarkEvidence(mark, damaged - both, whole - both, lost and printed)


def apart(a: Impression, b: Impression) -> bool:
    """Tell whether no one crease or hole can have crossed two impressions in a book."""
    if a.page == b.page:
        return False
    here, there = (
        impression.box.scaled(1000 / impression.page.width, 1000 / impression.page.height)
        for impression in (a, b)
    )
    overleaf = Box(1000 - there.right, there.y, there.width, there.height)
    return max(here.overlap(there), here.overlap(overleaf)) < SAME_PLACE


def _seen_twice(impressions: list[Impression], editions: Mapping[str, Edition]) -> bool:
    """Copies of an edition share their formes, and with them a day's ink, packing and dirt.

    A block stands only once in a forme, so two pages of one book are two formes.
    """
    if len({editions[impression.page.book] for impression in impressions}) > 1:
        return True
    first: dict[str, Impression] = {}
    return any(
        apart(first.setdefault(impression.page.book, impression), impression) for impression in impressions
    )


# -- Find the marks that disappear, as when a block is mended or a cast stands in for it.


def find_repairs(lasting: Sequence[MarkEvidence]) -> list[Repair]:
    """Return the marks that the dates show to have gone, and those that cannot both have stayed."""
    repairs = {evidence.mark: repair for evidence in lasting if (repair := _gone_by_date(evidence))}
    for this, other in permutations([evidence for evidence in lasting if evidence.mark not in repairs], 2):
        if this.crosses(other):
            shown, gone = _first(this.damaged & other.whole), _first(this.whole & other.damaged)
            repairs.setdefault(this.mark, Repair(this.mark, shown.books[0], gone.books[0], other.mark))
    return sorted(repairs.values(), key=lambda repair: repair.mark.number)


def within_one_piece(lasting: Sequence[MarkEvidence], heard: Iterable[MarkEvidence]) -> list[MarkEvidence]:
    """Return what the marks say among editions that shared damage ties to one piece, between two repairs."""
    tied = []
    for tie in lasting:
        among = [
            evidence for other in heard if (evidence := other.among(tie.damaged)).damaged and evidence.whole
        ]
        if not find_repairs([seen for seen in among if seen.confirmed]):
            tied += among
    return tied


def contest(ours: MarkEvidence, theirs: MarkEvidence, block: int) -> tuple[MarkEvidence, Repair | None]:
    """Return our testimony without the editions that another block's mark puts on the other side.

    One of the two blocks was mended. Unless the dates clear ours, being whole no longer makes those early.
    """
    shown = ours.damaged & theirs.whole
    gone = {edition for edition in ours.whole & theirs.damaged if not all(map(edition.precedes, shown))}
    if not gone or (ours.mark.decision and not theirs.mark.decision):
        return ours, None
    repair = Repair(ours.mark, _first(shown).books[0], _first(gone).books[0], other_block=block)
    return replace(ours, whole=ours.whole - gone), repair


def _gone_by_date(testimony: MarkEvidence) -> Repair | None:
    """One edition out of turn may bear a false date, and is flagged as a conflict. Two are a repair."""
    damaged, whole = (sorted(side, key=_name) for side in (testimony.damaged, testimony.whole))
    first = min(damaged, key=lambda edition: (edition.years and edition.years.latest) or float("inf"))
    last = max(whole, key=lambda edition: (edition.years and edition.years.earliest) or 0)
    too_late, too_early = sum(map(first.precedes, whole)), sum(edition.precedes(last) for edition in damaged)
    return Repair(testimony.mark, first.books[0], last.books[0]) if min(too_late, too_early) > 1 else None


def _first(editions: Iterable[Edition]) -> Edition:
    return min(editions, key=_name)


def _name(edition: Edition) -> str:
    return edition.books[0].name


# -- Sift a block's marks into those that last, those that went, and those that need another block.


@dataclass(frozen=True, slots=True)
class Study:
    """What one block says on its own."""

    block: Block
    editions: Mapping[Edition, Sequence[Impression]]
    lasting: tuple[MarkEvidence, ...]
    doubtful: tuple[MarkEvidence, ...]  # these need a mark on another block to agree
    untied: tuple[MarkEvidence, ...]  # these may compare two casts, and need a lasting mark on another block
    repairs: tuple[Repair, ...]
    marks: tuple[Mark, ...]  # all that were found
    laid: Mapping[int, Laid]
    obstacle: str


def find_obstacle(block: Block, editions: Mapping[str, Edition]) -> str:
    """Return why no damage could make this block order anything, or nothing if it could."""
    if why := NoEvidence.of(block.kind, block.excluded):
        return {
            NoEvidence.EXCLUDED: "it has been excluded as evidence",
            NoEvidence.CAST: "it is a fleuron, and those were cast by the hundred",
        }[why]
    if len({impression.page for impression in block.impressions}) < len(block.impressions):
        return "it stands twice on one page, so there were several casts of it"
    if len({editions[name] for name in block.books}) < 2:
        return "all its impressions are in one edition"
    return ""


def study_block(
    block: Block, marks: Sequence[Mark], laid: Mapping[int, Laid], editions: Mapping[str, Edition]
) -> Study:
    impressions = {impression.id: impression for impression in block.impressions if impression.id in laid}
    members = defaultdict(list)
    for impression in impressions.values():
        members[editions[impression.page.book]].append(impression)
    heard = [
        evidence
        for mark in marks
        if not mark.faint
        and (evidence := evidence_of(mark, impressions, editions)).damaged
        and evidence.whole
    ]
    decided = [seen for seen in heard if seen.mark.decision]
    heard = [seen for seen in heard if seen.mark.decision or not any(map(seen.crosses, decided))]
    heard = [seen for seen in heard if seen.confirmed or (seen.mark.stark and not seen.mark.creaselike)]
    confirmed = [seen for seen in heard if seen.confirmed]
    repairs = find_repairs(confirmed)
    # Once a mark has gone, a whole place may be a mended one or a fresh cast, and no longer means early.
    usable = within_one_piece(confirmed, heard) if repairs else _without_strays(heard, confirmed)
    lasting, doubtful = (
        tuple(seen for seen in usable if seen.confirmed is wanted) for wanted in (True, False)
    )
    untied = tuple(seen for seen in confirmed if seen not in usable)
    obstacle = find_obstacle(block, editions)
    return Study(block, members, lasting, doubtful, untied, tuple(repairs), tuple(marks), laid, obstacle)


def contested(study: Study, others: Sequence[Study]) -> Study:
    """Return the study without what the lasting marks of other blocks contradict."""
    lasting, repairs = list(study.lasting), {repair.mark: repair for repair in study.repairs}
    for other in others:
        for place, theirs in product(range(len(lasting)), other.lasting):
            lasting[place], repair = contest(lasting[place], theirs, other.block.number)
            if repair:
                repairs.setdefault(repair.mark, repair)
    witnesses = [evidence for other in others for evidence in other.lasting]
    doubtful = tuple(evidence for evidence in study.doubtful if not any(map(evidence.crosses, witnesses)))
    return replace(study, lasting=tuple(lasting), doubtful=doubtful, repairs=tuple(repairs.values()))


def _without_strays(heard: Sequence[MarkEvidence], confirmed: Sequence[MarkEvidence]) -> list[MarkEvidence]:
    """Leave out the editions with a stark mark that a later state lacks.

    It may be a flaw of the leaf, or the only sight of another cast. Either way they cannot be called early.
    """
    usable = []
    for evidence in heard:
        rivals = [other for other in heard if other.crosses(evidence)]
        if evidence.confirmed or not any(other.confirmed for other in rivals):
            strays = {edition for other in rivals for edition in other.damaged}
            usable.append(replace(evidence, whole=evidence.whole - strays))
    return usable + (within_one_piece(confirmed, heard) if usable != list(heard) else [])


# -- From a block's marks to the order of its editions.

METHOD = "wear-2"

Pair = tuple[Edition, Edition]  # earlier, later


@dataclass(frozen=True, slots=True)
class _Grounds:
    marks: frozenset[Mark]
    agreeing: frozenset[int] = frozenset()


def order_editions(study: Study, companions: Sequence[Study]) -> Wear:
    """Return the order. Other blocks of the same books can contradict a mark, or bear out a doubtful one."""
    study = contested(study, companions)
    borne_out = _borne_out(study, companions)
    states = _states(study, borne_out)
    grounds = {}
    for (i, before), (j, after) in permutations(enumerate(states), 2):
        pair = before.editions[0], after.editions[0]
        if lasting := between(study.lasting, *pair):
            grounds[i, j] = _Grounds(frozenset(evidence.mark for evidence in lasting))
        elif pair in borne_out:
            grounds[i, j] = borne_out[pair]
    grounds = _closed(grounds, len(states))
    earlier = [sum((i, j) in grounds for i in range(len(states))) for j in range(len(states))]
    steps = tuple(
        Step(states[i], states[j], tuple(sorted(why.marks, key=_number)), tuple(sorted(why.agreeing)))
        for (i, j), why in sorted(grounds.items(), key=lambda item: [(earlier[k], k) for k in item[0]])
    )
    return _wear(study, [states[i] for i in sorted(range(len(states)), key=earlier.__getitem__)], steps)


def _borne_out(study: Study, companions: Sequence[Study]) -> dict[Pair, _Grounds]:
    weak = (*study.doubtful, *study.untied)
    # A pair is put only to the blocks that speak of both editions, or the cost would be pairs times blocks.
    speaking: dict[Pair, list[Study]] = defaultdict(list)
    for other in companions:
        if other.lasting or other.doubtful or other.untied:
            known = other.editions.keys()
            for pair in {
                pair
                for evidence in weak
                for pair in product(evidence.whole & known, evidence.damaged & known)
            }:
                speaking[pair].append(other)
    return {
        pair: _Grounds(frozenset(evidence.mark for evidence in between(weak, *pair)), frozenset(blocks))
        for pair, others in speaking.items()
        if not between(study.lasting, *pair) and (blocks := agreeing_blocks(study, *pair, others))
    }


def _states(study: Study, borne_out: dict[Pair, _Grounds]) -> list[State]:
    """Gather the editions of which all the evidence says the same, so that few pairs are left to compare."""
    links = defaultdict(set)
    for (earlier, later), grounds in borne_out.items():
        links[earlier].add((later, grounds, "later"))
        links[later].add((earlier, grounds, "earlier"))
    alike = defaultdict(list)
    for edition in study.editions:
        shows = tuple((edition in evidence.damaged, edition in evidence.whole) for evidence in study.lasting)
        alike[shows, frozenset(links[edition])].append(edition)
    return [
        State(
            tuple(editions),
            tuple(impression.id for edition in editions for impression in study.editions[edition]),
        )
        for editions in alike.values()
    ]


def _closed(direct: dict[tuple[int, int], _Grounds], count: int) -> dict[tuple[int, int], _Grounds]:
    """Add what follows through a third state. States that come round in a ring are in no order at all."""
    grounds = dict(direct)
    for k in range(count):
        before, after = (
            [i for i in range(count) if (i, k) in grounds],
            [j for j in range(count) if (k, j) in grounds],
        )
        for i, j in product(before, after):
            if (i, j) not in grounds:
                first, second = grounds[i, k], grounds[k, j]
                grounds[i, j] = _Grounds(first.marks | second.marks, first.agreeing | second.agreeing)
    return {(i, j): why for (i, j), why in grounds.items() if (i, i) not in grounds and (j, j) not in grounds}


def _wear(study: Study, states: Sequence[State], steps: tuple[Step, ...]) -> Wear:
    counted = {mark for step in steps for mark in step.marks}
    explained = counted | {repair.mark for repair in study.repairs}
    unread = [impression.id for impression in study.block.impressions if impression.id not in study.laid]
    return Wear(
        study.block,
        tuple(sorted(counted, key=_number)),
        tuple(states),
        steps,
        study.repairs,
        tuple(mark for mark in study.marks if mark not in explained),
        study.marks,
        () if study.obstacle else tuple(unread),
        study.obstacle,
        METHOD,
        study.laid,
    )


def _number(mark: Mark) -> int:
    return mark.number


# -- Marks that are too seldom seen to count alone, and count because marks on another block agree.


def between(testimonies: Iterable[MarkEvidence], earlier: Edition, later: Edition) -> list[MarkEvidence]:
    return [evidence for evidence in testimonies if earlier in evidence.whole and later in evidence.damaged]


def agreeing_blocks(study: Study, earlier: Edition, later: Edition, others: Sequence[Study]) -> list[int]:
    """Return the other blocks that bear out this order, or none if any block gives the opposite one."""
    if any(
        between((*examined.lasting, *examined.doubtful, *examined.untied), later, earlier)
        for examined in (study, *others)
    ):
        return []
    ours = between(study.doubtful, earlier, later)
    return [other.block.number for other in others if _agrees(study, ours, other, earlier, later)]


def _agrees(study: Study, ours: list[MarkEvidence], other: Study, earlier: Edition, later: Edition) -> bool:
    if between(other.lasting, earlier, later):
        return True
    if not ours or not (theirs := between(other.doubtful, earlier, later)):
        return False
    # A worm that has been at a copy leaves holes in every block that it meets.
    if all(evidence.mark.shape is Shape.HOLE for evidence in (*ours, *theirs)):
        return False
    return any(apart(a, b) for a in study.editions[later] for b in other.editions[later])


# -- Place one book among others by all of its blocks.


def bound_book(book: Book, blocks: Sequence[Wear], editions: Mapping[str, Edition]) -> BookWear:
    """Return the book's place. What is disputed, or goes against the dates, is no bound."""
    found = [ordering for wear in blocks for ordering in _about(wear, editions[book.name]).orderings()]
    earlier = {ordering.earlier for ordering in found if ordering.later == book}
    later = {ordering.later for ordering in found if ordering.earlier == book}
    disputed = earlier & later
    orderings = [
        ordering
        for ordering in found
        if book in (ordering.earlier, ordering.later) and not {ordering.earlier, ordering.later} & disputed
    ]
    earlier, later = earlier - disputed, later - disputed
    # With no date of its own, a book can still follow one that is dated after another that it precedes.
    crossed = {(a, b) for a in earlier for b in later if editions[b.name].precedes(editions[a.name])}
    in_doubt = {book for pair in crossed for book in pair}
    orderings = [
        replace(
            ordering,
            against_dates=ordering.against_dates or bool({ordering.earlier, ordering.later} & in_doubt),
        )
        for ordering in orderings
    ]
    sound = [ordering for ordering in orderings if not ordering.against_dates]
    starts = [
        (span.earliest, ordering.earlier)
        for ordering in sound
        if (span := editions[ordering.earlier.name].years)
    ]
    ends = [
        (span.latest, ordering.later) for ordering in sound if (span := editions[ordering.later.name].years)
    ]
    return BookWear(
        book,
        tuple(
            sorted(
                orderings,
                key=lambda ordering: (ordering.earlier == book, ordering.earlier.name, ordering.later.name),
            )
        ),
        _nearest([(-year, other) for year, other in starts if year and other != book]),
        _nearest([(year, other) for year, other in ends if year and other != book]),
        tuple(sorted(disputed, key=lambda book: book.name)),
        tuple(blocks),
    )


def _about(wear: Wear, edition: Edition) -> Wear:
    return replace(wear, steps=wear.steps_of(edition))


def _nearest(dated: list[tuple[int, Book]]) -> Book | None:
    return min(dated, key=lambda dating: (dating[0], dating[1].name))[1] if dated else None
