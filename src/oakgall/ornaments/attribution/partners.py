"""A signed book may be shared work too. The partner's blocks in it were then not used by the signer."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby

from oakgall.ornaments.attribution.holdings import Holdings
from oakgall.ornaments.attribution.stretches import SEVERAL, count_independent
from oakgall.ornaments.sharing import edition_of
from oakgall.records.attribution import Imprint
from oakgall.records.ornaments import Block, Kind


class Partners:
    def __init__(self, imprints: Mapping[str, Imprint], holdings: Holdings) -> None:
        self._signed = {
            name: (one.printer.text, edition_of(one.book))
            for name, one in imprints.items()
            if one.printer.text
        }
        self._holdings = holdings
        self._editions: dict[int, Counter[str]] = {}
        self._found: dict[str, set[int]] = {}

    def brought(self, block: Block, imprint: Imprint) -> bool:
        """Tell whether a block in a signed book is a partner's.

        Those are several that another shop uses again and again, on a stretch of pages with none that the
        signer uses elsewhere, in a book that has several of those too.
        """
        if not (imprint.printer.text and _can_tell(block)):
            return False
        if imprint.book.name not in self._found:
            self._found[imprint.book.name] = self._find(imprint)
        return block.number in self._found[imprint.book.name]

    def _find(self, imprint: Imprint) -> set[int]:
        ornaments = self._holdings.ornaments(imprint.book.name).values()
        pages = [telling for page in ornaments if (telling := list(filter(_can_tell, page)))]
        own = {one.number for page in pages for one in page if self._users(one)[imprint.printer.text] > 1}
        found: set[int] = set()
        for is_own, run in groupby(pages, lambda page: any(one.number in own for one in page)):
            if len(own) >= SEVERAL and not is_own:
                found |= self._of_one_shop([block for page in run for block in page], imprint.printer.text)
        return found

    def _of_one_shop(self, blocks: Sequence[Block], signer: str) -> set[int]:
        recurring = defaultdict(list)
        for block in blocks:
            for name, editions in self._users(block).items():
                if editions > 1 and name != signer:
                    recurring[name].append(block)
        partners = [
            name
            for name, own in recurring.items()
            if len(own) >= SEVERAL and count_independent(own) >= SEVERAL
        ]
        return {one.number for one in blocks if any(self._users(one)[name] for name in partners)}

    def _users(self, block: Block) -> Counter[str]:
        """Count each printer's editions that have the block."""
        if block.number not in self._editions:
            editions = {self._signed[name] for name in block.books if name in self._signed}
            self._editions[block.number] = Counter(name for name, _ in editions)
        return self._editions[block.number]


def _can_tell(block: Block) -> bool:
    return len(block.impressions) > 1 and block.kind is not Kind.FLEURON and not block.excluded
