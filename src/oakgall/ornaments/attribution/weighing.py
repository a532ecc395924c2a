"""What one shared block is worth as evidence for one shop."""

from collections.abc import Iterator, Mapping, Sequence

from oakgall.ornaments.attribution.shops import Shop, gap_between
from oakgall.ornaments.sharing import edition_of
from oakgall.records.attribution import SharedBlock, Witness
from oakgall.records.imprints import Years
from oakgall.records.ornaments import Block, Impression, Kind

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
        rivals = [one for one in users if one != name and not ruled_out(shops[one], shops[name], years)]
        caveats = tuple(_caveats(block, witnesses, years, bool(rivals), in_shared_work))
        outside = gap_between(years, shops[name].career) or 0
        inferred = all(one.imprint.printer.inferred for one in witnesses)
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
    signed = [one.imprint for one in witnesses if not one.imprint.printer.inferred]
    if block.kind in TRAVELLERS:
        yield TRAVELLERS[block.kind]
    if not signed:
        # The cataloguer may have gone by these very blocks, and the argument would be a circle.
        yield "a printer's name in brackets is only the cataloguer's inference"
    elif all((gap_between(years, one.years) or 0) > GENERATION for one in signed):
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
