"""An attribution as a table and in words, the same on the screen and in the dossier."""

from collections import Counter
from collections.abc import Iterator

from oakgall.records.attribution import Attribution, Candidate, Ground, SetAside
from oakgall.reports.tables import Table
from oakgall.reports.wording import count_of


def attribution_table(attribution: Attribution) -> Table:
    columns = ("printer", "finding", "blocks", "independent", "gap_years", "kinds", "block_numbers", "reason")
    rows = [
        (
            one.printer,
            one.finding,
            len(one.blocks),
            one.independent,
            one.gap,
            kinds_of(one),
            " ".join(str(shared.block.number) for shared in one.blocks),
            one.reason,
        )
        for one in attribution.candidates
    ]
    return Table(columns, rows)


def kinds_of(candidate: Candidate) -> str:
    """Return such as `4 initials, 1 device`."""
    kinds = Counter(one.block.kind for one in candidate.blocks)
    return ", ".join(count_of(count, kind) for kind, count in kinds.most_common())


def by_ground(attribution: Attribution) -> dict[Ground, list[SetAside]]:
    groups = {ground: [one for one in attribution.set_aside if one.ground is ground] for ground in Ground}
    return {ground: group for ground, group in groups.items() if group}


def remarks_on(attribution: Attribution) -> Iterator[str]:
    """Yield what a table of printers leaves unsaid."""
    if not attribution.candidates:
        yield f"No block links {attribution.imprint.book.name} to a printer. That rules nobody out."
    for ground, group in by_ground(attribution).items():
        if ground is Ground.COPY:  # the block itself may well count
            yield f"A recut copy is another block, and no link: {'; '.join(map(_likeness, group))}."
            continue
        numbers = ", ".join(str(one.block.number) for one in group)
        yield f"Not counted, {ground}: block{'s' * (len(group) > 1)} {numbers}."
        if ground is Ground.TWO_SHOPS:
            names = sorted({seen.imprint.printer.text for one in group for seen in one.witnesses} - {""})
            yield f"  Those shops: {'; '.join(names)}. `oakgall decide printer` merges two spellings of one."


def _likeness(aside: SetAside) -> str:
    copied = sorted({one.impression.block for one in aside.witnesses})
    return f"block {aside.block.number} resembles {' and '.join(map(str, copied))}"
