"""Rank the printers of a book, and say how far the evidence goes for each."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from oakgall.ornaments.attribution.doubts import MANY, Case, doubt
from oakgall.ornaments.attribution.holdings import Holdings, blocks_in
from oakgall.ornaments.attribution.shops import Shop, by_printer, find_shops, gap_between, witnesses_of
from oakgall.ornaments.attribution.sifting import Sieve
from oakgall.ornaments.attribution.stretches import SEVERAL, count_independent, divide_between
from oakgall.ornaments.attribution.weighing import GENERATION, GRACE, TRAVELLERS, weigh
from oakgall.records.attribution import Attribution, Candidate, Finding, Imprint, SharedBlock, Stretch
from oakgall.records.ornaments import Block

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
) -> list[Candidate]:
    firm = {name: [one for one in shared if not one.caveats] for name, shared in evidence.items()}
    parts = divide_between(firm, sieve.holdings.pages(sieve.book.book.name))
    candidates = []
    for name, shared in evidence.items():
        partners = parts if name in parts else {name: ()}
        known = {one.block.number for partner in partners for one in evidence[partner]}
        rivals = {
            other: count_independent(one.block for one in blocks)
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
        key=lambda one: (
            one.finding is Finding.LEAD,
            -round(sum(shared.weight for shared in one.blocks), 6),
            -one.independent,
            -sum(len(shared.witnesses) for shared in one.blocks),
            one.printer,
        ),
    )


def _candidate(case: Case, stretches: tuple[Stretch, ...]) -> Candidate:
    if why := doubt(case):
        finding, reason = Finding.LEAD, f"Only a lead: {why}."
    else:
        finding, reason = Finding.LIKELY, f"{case.independent} independent blocks of the shop's own stock."
    if stretches:
        pages = ", ".join(f"{one.first.label} to {one.last.label}" for one in stretches)
        reason += f" The book seems to be shared work, and this shop's blocks are on {pages}."
    blocks = sorted(case.shared, key=lambda one: (bool(one.caveats), -one.weight, one.block.number))
    return Candidate(case.shop.name, finding, reason, tuple(blocks), case.independent, stretches)


def _kin(sieve: Sieve, shop: Shop, shops: Mapping[str, Shop]) -> list[Shop]:
    """Return the earlier and later owners of the same stock."""
    books = (name for name, one in sieve.others.items() if one.printer.text == shop.name)
    common = defaultdict(list)
    # The rarest first: to weigh a block is to examine every book that has it, and a few blocks suffice.
    for block in sorted(blocks_in(books, sieve.holdings), key=lambda one: len(one.impressions)):
        for other in by_printer(witnesses_of(block, sieve.others)):
            if gap_between(shop.career, shops[other].career):
                common[other].append(block)

    def is_kin(other: str) -> bool:
        used = (one for one in common[other] if {shop.name, other} <= by_printer(sieve.witnesses(one)).keys())
        return len(list(islice((one for one in used if not sieve.void(one)), SEVERAL))) == SEVERAL

    return [shops[other] for other in sorted(common) if len(common[other]) >= SEVERAL and is_kin(other)]
