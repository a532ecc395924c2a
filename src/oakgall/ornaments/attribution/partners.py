"""A signed book may be shared work too. The partner's blocks in it were then not used by the signer."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby

from oakgall.ornaments.attribution.shops import witnesses_of
from oakgall.ornaments.attribution.stretches import SEVERAL, count_independent
from oakgall.ornaments.sharing import edition_of
from oakgall.records.attribution import Imprint
from oakgall.records.books import Page
from oakgall.records.ornaments import Block, Kind


class Partners:
    def __init__(self, imprints: Mapping[str, Imprint], blocks: Sequence[Block]) -> None:
        self._imprints = imprints
        self._on_page: dict[Page, list[Block]] = defaultdict(list)
        for block in blocks:
            if len(block.impressions) > 1 and block.kind is not Kind.FLEURON and not block.excluded:
                for impression in block.impressions:
                    self._on_page[impression.page].append(block)
        self._editions: dict[int, Counter[str]] = {}
        self._found: dict[str, set[int]] = {}

    def blocks_in(self, imprint: Imprint) -> set[int]:
        """Return the numbers of a partner's blocks in a signed book.

        They are several that another shop uses again and again, on a stretch of pages with none that the
        signer uses elsewhere, in a book that has several of those too.
        """
        if imprint.book.name not in self._found:
            self._found[imprint.book.name] = self._find(imprint)
        return self._found[imprint.book.name]

    def _find(self, imprint: Imprint) -> set[int]:
        pages = [self._on_page[page] for page in imprint.pages if page in self._on_page]
        own = {one.number for page in pages for one in page if self._users(one)[imprint.printer.text] > 1}
        found: set[int] = set()
        for is_own, run in groupby(pages, lambda page: any(one.number in own for one in page)):
            if len(own) >= SEVERAL and not is_own:
                found |= self._of_one_shop([block for page in run for block in page], imprint.printer.text)
        return found

    def _of_one_shop(self, blocks: Sequence[Block], signer: str) -> set[int]:
        shops = {name for block in blocks for name in self._users(block)} - {signer}
        partners = [
            name
            for name in shops
            if count_independent(one for one in blocks if self._users(one)[name] > 1) >= SEVERAL
        ]
        return {one.number for one in blocks if any(self._users(one)[name] for name in partners)}

    def _users(self, block: Block) -> Counter[str]:
        """Count each printer's editions that have the block."""
        if block.number not in self._editions:
            imprints = (one.imprint for one in witnesses_of(block, self._imprints))
            editions = {(one.printer.text, edition_of(one.book)) for one in imprints if one.printer.text}
            self._editions[block.number] = Counter(name for name, _ in editions)
        return self._editions[block.number]
