"""Weigh the shared blocks, rank the printers, and say how far the evidence goes for each."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from oakgall.collection.blocks import Block
from oakgall.collection.impressions import Impression
from oakgall.ornaments.attribution.evidence import (
    SEVERAL,
    Holdings,
    Shop,
    Sieve,
    blocks_in,
    by_printer,
    count_independent,
    divide_between,
    find_shops,
    gap_between,
    witnesses_of,
)
from oakgall.ornaments.attribution.result import (
    Attribution,
    Finding,
    Imprint,
    PrinterCandidate,
    SharedBlock,
    Stretch,
    Witness,
)
from oakgall.sources.books import edition_of
from oakgall.sources.imprints import Years
from oakgall.vision.detection import Kind

# -- What one shared block is worth as evidence for one shop.

# These are judgements, not fitted values: benchmarks/attribution.py measures what they come to.
GRACE = 3  # years outside a shop's signed books in which it may well have been at work
GENERATION = 25  # years; a block that has not been seen for longer may be anybody's
_HALVING = 10  # years outside those books at which a block weighs half. 3 ranked the specimens alike
_INFERRED = 0.5  # the weight of a cataloguer's inference, against an imprint
TRAVELLERS = {
    Kind.ILLUSTRATION: "illustrations travelled with a text",
    Kind.DEVICE: "devices passed to heirs, and were lent to partners",
}


def weigh(
    block: Block,
    impressions: tuple[Impression, ...],
    years: Years | None,
    users: Mapping[str, Sequence[Witness]],
    shops: Mapping[str, Shop],
    in_shared_work: bool,
) -> dict[str, SharedBlock]:
    """Return a block of a book of these years as evidence for each printer who used it.

    Its weight is 1 / (shops that used it) / (1 + years outside this shop's career / 10), halved if the
    printer is only inferred.
    """
    weighed = {}
    for name, all_copies in users.items():
        witnesses = _one_an_edition(all_copies, years)
        gap = gap_between(years, witnesses[0].imprint.years)
        rivals = [
            rival for rival in users if rival != name and not ruled_out(shops[rival], shops[name], years)
        ]
        caveats = tuple(_caveats(block, witnesses, years, bool(rivals), in_shared_work))
        outside = gap_between(years, shops[name].career) or 0
        inferred = all(witness.imprint.printer.inferred for witness in witnesses)
        weight = (_INFERRED if inferred else 1) / len(users) / (1 + outside / _HALVING)
        weighed[name] = SharedBlock(block, impressions, witnesses, gap, weight, caveats)
    return weighed


def ruled_out(rival: Shop, shop: Shop, years: Years | None) -> bool:
    """Tell whether one shop came before or after another, and the book's date falls to that other."""
    outside = gap_between(years, shop.career)
    margin = outside + GRACE if outside else 0
    return bool(gap_between(rival.career, shop.career)) and (gap_between(years, rival.career) or 0) > margin


def _caveats(
    block: Block, witnesses: Sequence[Witness], years: Years | None, rivalled: bool, in_shared_work: bool
) -> Iterator[str]:
    signed = [witness.imprint for witness in witnesses if not witness.imprint.printer.inferred]
    if block.kind in TRAVELLERS:
        yield TRAVELLERS[block.kind]
    if not signed:
        # The cataloguer may have gone by these very blocks, and the argument would be a circle.
        yield "a printer's name in brackets is only the cataloguer's inference"
    elif all((gap_between(years, imprint.years) or 0) > GENERATION for imprint in signed):
        yield f"a block may be anybody's after {GENERATION} years unseen"
    if rivalled:
        yield "a block that another shop had too cannot tell them apart"
    if in_shared_work:
        yield "a block in a book that seems shared with another shop may have been lent"


def _one_an_edition(witnesses: Sequence[Witness], years: Years | None) -> tuple[Witness, ...]:
    def distance(witness: Witness) -> tuple[bool, int, bool]:
        gap = gap_between(years, witness.imprint.years)
        return gap is None, gap or 0, witness.imprint.printer.inferred

    editions: dict[tuple[str, str], Witness] = {}
    for witness in sorted(witnesses, key=distance):
        editions.setdefault(edition_of(witness.imprint.book), witness)
    return tuple(editions.values())


# -- The ways in which several shared blocks can still name the wrong printer.

MANY = 2 * SEVERAL  # independent blocks: more than a loan and a cast or two explain
_WELL_KNOWN = 4  # signed editions, in which a shop's own blocks can be expected to recur
_RECURRING = 2  # blocks that must do so; and so few editions, of thrice as many, may all be shared work


@dataclass(frozen=True, slots=True)
class Case:
    """All that bears on whether one shop printed the book, or its part of a shared one."""

    shop: Shop
    years: Years | None  # the book's
    shared: Sequence[SharedBlock]
    strangers: int  # the initials, headpieces and tailpieces that are not known from this shop
    rivals: Mapping[str, int]  # other shops' independent blocks among them
    kin: Sequence[Shop]  # those that have several blocks of its stock in other years

    @property
    def firm(self) -> list[SharedBlock]:
        return [shared for shared in self.shared if not shared.caveats]

    @property
    def independent(self) -> int:
        return count_independent(shared.block for shared in self.firm)


def doubt(case: Case) -> str:
    """Return why the shop is only a lead, or nothing if it is likely."""
    return _too_few(case) or _changed_hands(case) or _borrowed(case) or _not_recurring(case)


def _too_few(case: Case) -> str:
    if case.independent >= SEVERAL:
        return ""
    caveats = list(dict.fromkeys(caveat for shared in case.shared for caveat in shared.caveats))
    if len(case.firm) > case.independent:
        caveats.append("blocks that always stand on the same pages count as one")
    if case.firm:
        caveats.append(f"it takes {SEVERAL} independent blocks, since one or two may be borrowed or cast")
    return "; ".join(caveats)


def _changed_hands(case: Case) -> str:
    for kin in case.kin:
        if not ruled_out(kin, case.shop, case.years):
            return f"the stock was also {kin.name}'s, and the book's date does not tell the two apart"
    outside = gap_between(case.years, case.shop.career) or 0
    # A new owner soon shows blocks of his own.
    if outside > GRACE or (outside and case.strangers):
        return "the book is dated outside the shop's signed books, and stocks were sold and inherited"
    return ""


def _borrowed(case: Case) -> str:
    for name, count in case.rivals.items():
        if 2 * count > case.independent:
            return f"they are mixed with blocks of {name}, so one shop may have borrowed from the other"
    if case.strangers >= case.independent and case.independent < MANY:
        return "as many of the book's ornaments are not known from this shop, so these may be borrowed"
    return ""


def _not_recurring(case: Case) -> str:
    """A signed book may itself have been shared, and a part of it printed by a shop that is not named."""
    signed = [
        {
            edition_of(witness.imprint.book)
            for witness in shared.witnesses
            if not witness.imprint.printer.inferred
        }
        for shared in case.firm
    ]
    recur = sum(len(editions) > 1 for editions in signed) >= _RECURRING
    confined = len(set().union(*signed)) <= min(_RECURRING, case.shop.editions / 3)
    if case.shop.editions >= _WELL_KNOWN and (confined or not recur):
        return "they hardly recur in the shop's editions, and those that have them may be shared work"
    return ""


# -- Rank the printers of a book, and say how far the evidence goes for each.

VERSION = "shared-blocks-1"
SETTINGS = {
    "independent blocks for likely": str(SEVERAL),
    "the same, among as many unknown blocks": str(MANY),
    "years of grace outside a shop's signed books": str(GRACE),
    "years after which a block gives only a lead": str(GENERATION),
}


def attribute_book(
    book: Imprint,
    imprints: Sequence[Imprint],
    holdings: Holdings,
    copies: Iterable[tuple[int, int]] = (),
) -> Attribution:
    """Return the printers whose editions share blocks with a book, whatever its own imprint says.

    `imprints` are the whole collection's, and `copies` are pairs of block numbers.
    """
    sieve = Sieve(book, imprints, holdings)
    shops = find_shops(sieve.others.values())
    set_aside, unshared, ornaments = [], [], []
    evidence = defaultdict(list)
    for block in blocks_in([book.book.name], holdings):
        if aside := sieve.set_aside(block):
            set_aside.append(aside)
        elif users := by_printer(sieve.witnesses(block)):
            own, in_shared_work = sieve.in_the_book(block), sieve.in_shared_work(block)
            for name, shared in weigh(block, own, book.years, users, shops, in_shared_work).items():
                evidence[name].append(shared)
        else:
            unshared.append(block)
        if block.kind not in TRAVELLERS and not sieve.void(block):
            ornaments.append(block)
    candidates = _judge(sieve, evidence, ornaments, shops)
    set_aside += sieve.copies(copies)
    pages = holdings.pages(book.book.name)
    return Attribution(book, pages, tuple(candidates), tuple(set_aside), tuple(unshared), VERSION, SETTINGS)


def _judge(
    sieve: Sieve,
    evidence: Mapping[str, Sequence[SharedBlock]],
    ornaments: Sequence[Block],
    shops: Mapping[str, Shop],
) -> list[PrinterCandidate]:
    firm = {name: [common for common in shared if not common.caveats] for name, shared in evidence.items()}
    parts = divide_between(firm, sieve.holdings.pages(sieve.book.book.name))
    candidates = []
    for name, shared in evidence.items():
        partners = parts if name in parts else {name: ()}
        known = {shared.block.number for partner in partners for shared in evidence[partner]}
        rivals = {
            other: count_independent(shared.block for shared in blocks)
            for other, blocks in firm.items()
            if other not in partners
        }
        strangers = sum(block.number not in known for block in ornaments)
        # With fewer blocks a shop is only a lead in any case, and its stock need not be followed.
        kin = _kin(sieve, shops[name], shops) if len(firm[name]) >= SEVERAL else []
        case = Case(shops[name], sieve.book.years, shared, strangers, rivals, kin)
        candidates.append(_candidate(case, parts.get(name, ())))
    return sorted(
        candidates,
        key=lambda candidate: (
            candidate.finding is Finding.LEAD,
            -round(sum(shared.weight for shared in candidate.blocks), 6),
            -candidate.independent,
            -sum(len(shared.witnesses) for shared in candidate.blocks),
            candidate.printer,
        ),
    )


def _candidate(case: Case, stretches: tuple[Stretch, ...]) -> PrinterCandidate:
    if why := doubt(case):
        finding, reason = Finding.LEAD, f"Only a lead: {why}."
    else:
        finding, reason = Finding.LIKELY, f"{case.independent} independent blocks of the shop's own stock."
    if stretches:
        pages = ", ".join(f"{stretch.first.label} to {stretch.last.label}" for stretch in stretches)
        reason += f" The book seems to be shared work, and this shop's blocks are on {pages}."
    blocks = sorted(
        case.shared, key=lambda shared: (bool(shared.caveats), -shared.weight, shared.block.number)
    )
    return PrinterCandidate(case.shop.name, finding, reason, tuple(blocks), case.independent, stretches)


def _kin(sieve: Sieve, shop: Shop, shops: Mapping[str, Shop]) -> list[Shop]:
    """Return the earlier and later owners of the same stock."""
    books = (name for name, imprint in sieve.others.items() if imprint.printer.text == shop.name)
    common = defaultdict(list)
    # The rarest first: to weigh a block is to examine every book that has it, and a few blocks suffice.
    for block in sorted(blocks_in(books, sieve.holdings), key=lambda block: len(block.impressions)):
        for other in by_printer(witnesses_of(block, sieve.others)):
            if gap_between(shop.career, shops[other].career):
                common[other].append(block)

    def is_kin(other: str) -> bool:
        used = (
            block
            for block in common[other]
            if {shop.name, other} <= by_printer(sieve.witnesses(block)).keys()
        )
        return len(list(islice((block for block in used if not sieve.void(block)), SEVERAL))) == SEVERAL

    return [shops[other] for other in sorted(common) if len(common[other]) >= SEVERAL and is_kin(other)]
