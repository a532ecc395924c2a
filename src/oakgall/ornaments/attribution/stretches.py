"""Follow the evidence along a book's pages: shops that shared a book each printed whole gatherings."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from oakgall.records.attribution import SharedBlock, Stretch
from oakgall.records.books import Page
from oakgall.records.ornaments import Block

SEVERAL = 3  # independent blocks. One or two were often borrowed
_IN_STRETCHES = 0.75  # the share of each shop's blocks that must lie in its own stretches


def count_independent(blocks: Iterable[Block]) -> int:
    """Count blocks that are never seen but on the same pages as one: a border's pieces, a standing forme."""
    return len({frozenset(one.page for one in block.impressions) for block in blocks})


def divide_between(
    firm: Mapping[str, Sequence[SharedBlock]], pages: Sequence[Page]
) -> dict[str, tuple[Stretch, ...]]:
    """Return each shop's parts of the book, or nothing unless several shops' blocks keep apart."""
    contenders = {
        name: shared
        for name, shared in firm.items()
        if count_independent(one.block for one in shared) >= SEVERAL
    }
    stretches = [one for one in _runs(contenders, pages) if count_independent(one.blocks) >= SEVERAL]
    parts = {name: tuple(one for one in stretches if one.printer == name) for name in contenders}
    keep_apart = all(
        len({block.number for one in parts[name] for block in one.blocks}) >= _IN_STRETCHES * len(shared)
        for name, shared in contenders.items()
    )
    return parts if len(parts) > 1 and keep_apart else {}


def _runs(firm: Mapping[str, Sequence[SharedBlock]], pages: Sequence[Page]) -> list[Stretch]:
    """A page with blocks of two shops belongs to neither, and ends a run."""
    seen: dict[Page, dict[str, list[Block]]] = defaultdict(lambda: defaultdict(list))
    for name, shared in firm.items():
        for one in shared:
            for impression in one.impressions:
                seen[impression.page][name].append(one.block)
    runs = []
    for names, group in groupby((page for page in pages if page in seen), lambda page: tuple(seen[page])):
        if len(names) == 1:
            run = list(group)
            blocks = {block.number: block for page in run for block in seen[page][names[0]]}
            runs.append(Stretch(names[0], run[0], run[-1], tuple(blocks.values())))
    return runs
