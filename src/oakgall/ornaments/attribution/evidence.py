"""Which shops used a book's blocks, which are bookplates, and which books were shared work."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Protocol

from oakgall.collection.blocks import Block
from oakgall.ornaments.attribution.result import Imprint, SharedBlock, Stretch, Witness
from oakgall.sources.books import Page, edition_of
from oakgall.sources.imprints import Years
from oakgall.vision.detection import Kind

# -- What a finding may ask of a collection. It asks only about books that can bear on it, which are few.


class Holdings(Protocol):
    def pages(self, book: str) -> tuple[Page, ...]: ...

    def ornaments(self, book: str) -> Mapping[Page, Sequence[Block]]:
        """Return the pages that have any, in order, each with the block of every impression on it."""

    def block(self, number: int) -> Block: ...


def blocks_in(books: Iterable[str], holdings: Holdings) -> list[Block]:
    """Return the blocks that these books have, by number."""
    found = {
        block.number: block for book in books for page in holdings.ornaments(book).values() for block in page
    }
    return [found[number] for number in sorted(found)]


# -- The shops of a collection, as the imprints of its books show them.


def complete_imprints(imprints: Sequence[Imprint]) -> list[Imprint]:
    """Give each printer one spelling whatever the capitals, and each copy its edition's printer and date.

    A copy may lack its title page, and a partbook its colophon.
    """
    spellings: dict[str, str] = {}
    editions = defaultdict(list)
    for imprint in imprints:
        spellings.setdefault(imprint.printer.text.casefold(), imprint.printer.text)
        editions[edition_of(imprint.book)].append(imprint)
    completed = []
    for imprint in imprints:
        copies = [imprint, *editions[edition_of(imprint.book)]]
        printer = next((copy.printer for copy in copies if copy.printer.text), imprint.printer)
        years = next((copy.years for copy in copies if copy.years), None)
        printer = replace(printer, text=spellings[printer.text.casefold()])
        completed.append(replace(imprint, printer=printer, years=years))
    return completed


def find_careers(imprints: Iterable[Imprint]) -> dict[str, Years | None]:
    """Return each shop's years, from the first book that it signed to the last."""
    books = defaultdict(list)
    for imprint in imprints:
        if imprint.printer.text:
            books[imprint.printer.text].append(imprint)
    return {
        name: span_of([imprint for imprint in own if not imprint.printer.inferred] or own)
        for name, own in books.items()
    }


def witnesses_of(block: Block, imprints: Mapping[str, Imprint]) -> list[Witness]:
    """Return the block's first impression in each of these books that has it."""
    first: dict[str, Witness] = {}
    for impression in block.impressions:
        if (imprint := imprints.get(impression.page.book)) and imprint.book.name not in first:
            first[imprint.book.name] = Witness(imprint, impression)
    return list(first.values())


def by_printer(witnesses: Iterable[Witness]) -> dict[str, list[Witness]]:
    """Return the witnesses that name a printer, under that name."""
    groups = defaultdict(list)
    for witness in witnesses:
        if witness.imprint.printer.text:
            groups[witness.imprint.printer.text].append(witness)
    return dict(groups)


def span_of(imprints: Iterable[Imprint]) -> Years | None:
    """Return the years from the first of these books to the last. An open end adds nothing."""
    ends = [
        year
        for imprint in imprints
        if imprint.years
        for year in (imprint.years.earliest, imprint.years.latest)
        if year
    ]
    return Years(min(ends), max(ends)) if ends else None


def gap_between(a: Years | None, b: Years | None) -> int | None:
    return a.gap_to(b) if a and b else None


# -- Follow the evidence along a book's pages: shops that shared a book each printed whole gatherings.

SEVERAL = 3  # independent blocks. One or two were often borrowed
_IN_STRETCHES = 0.75  # the share of each shop's blocks that must lie in its own stretches


def count_independent(blocks: Iterable[Block]) -> int:
    """Count blocks that are never seen but on the same pages as one: a border's pieces, a standing forme."""
    return len({frozenset(impression.page for impression in block.impressions) for block in blocks})


def divide_between(
    firm: Mapping[str, Sequence[SharedBlock]], pages: Sequence[Page]
) -> dict[str, tuple[Stretch, ...]]:
    """Return each shop's parts of the book, or nothing unless several shops' blocks keep apart."""
    contenders = {
        name: shared
        for name, shared in firm.items()
        if count_independent(common.block for common in shared) >= SEVERAL
    }
    stretches = [
        stretch for stretch in _runs(contenders, pages) if count_independent(stretch.blocks) >= SEVERAL
    ]
    parts = {name: tuple(stretch for stretch in stretches if stretch.printer == name) for name in contenders}
    keep_apart = all(
        len({block.number for stretch in parts[name] for block in stretch.blocks})
        >= _IN_STRETCHES * len(shared)
        for name, shared in contenders.items()
    )
    return parts if len(parts) > 1 and keep_apart else {}


def _runs(firm: Mapping[str, Sequence[SharedBlock]], pages: Sequence[Page]) -> list[Stretch]:
    """A page with blocks of two shops belongs to neither, and ends a run."""
    seen: dict[Page, dict[str, list[Block]]] = defaultdict(lambda: defaultdict(list))
    for name, shared in firm.items():
        for common in shared:
            for impression in common.impressions:
                seen[impression.page][name].append(common.block)
    runs = []
    for names, group in groupby((page for page in pages if page in seen), lambda page: tuple(seen[page])):
        if len(names) == 1:
            run = list(group)
            blocks = {block.number: block for page in run for block in seen[page][names[0]]}
            runs.append(Stretch(names[0], run[0], run[-1], tuple(blocks.values())))
    return runs


# -- An owner's bookplate is a print too, but was pasted in long after the book left the shop.

_OUTERMOST = 3  # images at each end of a book: the cover, the pastedown and a flyleaf
_MANY_PRINTERS = 3  # a device on a title page may have had an heir, but seldom two
_LIFETIME = 60  # years
_PLATE = re.compile(r"\b(book-?plate|ex[- ]?libris)\b", re.IGNORECASE)
_BINDING = re.compile(
    r"\b(paste[- ]?down|end[- ]?(paper|leaf)|fly[- ]?leaf|inside (front|back)"
    r"|(front|back|upper|lower) (cover|board)|contre[- ]?plat|garde|plat (sup|inf)érieur"
    r"|(vorder|rück|hinter)?(spiegel|deckel)|vorsatz|contropiatto|(contro)?guardia)\b",
    re.IGNORECASE,
)


def is_bookplate(block: Block, witnesses: Sequence[Witness], holdings: Holdings) -> bool:
    """Tell a bookplate by its name, by a page's label, or by where it stands and in whose books.

    `witnesses` are of every book that has the block.
    """
    if _PLATE.search(block.name) or any(_on_the_binding(witness, holdings) for witness in witnesses):
        return True
    if block.kind is Kind.INITIAL or len(block.impressions) > len(witnesses):
        return False
    span = span_of(witness.imprint for witness in witnesses)
    lasted = (span.latest or 0) - (span.earliest or 0) if span else 0
    unrelated = len(by_printer(witnesses)) >= _MANY_PRINTERS or lasted > _LIFETIME
    return unrelated and all(_alone_at_an_end(witness, holdings) for witness in witnesses)


def _on_the_binding(witness: Witness, holdings: Holdings) -> bool:
    """A word that most of a book's labels have is part of its title, as in the Spiegel of this or that."""
    if not _names_binding(witness.impression.page):
        return False
    pages = holdings.pages(witness.imprint.book.name)
    return 2 * sum(map(_names_binding, pages)) <= len(pages)


def _names_binding(page: Page) -> bool:
    label = page.label.replace("_", " ")
    return bool(_BINDING.search(label) or _PLATE.search(label))


def _alone_at_an_end(witness: Witness, holdings: Holdings) -> bool:
    page = witness.impression.page
    pages, ornaments = holdings.pages(page.book), holdings.ornaments(page.book)
    ends = (pages[:_OUTERMOST], pages[::-1][:_OUTERMOST])
    outermost = (next((page for page in end if page in ornaments), None) for end in ends)
    return len(ornaments[page]) == 1 and page in outermost


# -- A signed book may be shared work too. The partner's blocks in it were then not used by the signer.


class Partners:
    def __init__(self, imprints: Mapping[str, Imprint], holdings: Holdings) -> None:
        self._signed = {
            name: (imprint.printer.text, edition_of(imprint.book))
            for name, imprint in imprints.items()
            if imprint.printer.text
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
        own = {
            block.number for page in pages for block in page if self._users(block)[imprint.printer.text] > 1
        }
        found: set[int] = set()
        for is_own, run in groupby(pages, lambda page: any(block.number in own for block in page)):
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
        return {block.number for block in blocks if any(self._users(block)[name] for name in partners)}

    def _users(self, block: Block) -> Counter[str]:
        """Count each printer's editions that have the block."""
        if block.number not in self._editions:
            editions = {self._signed[name] for name in block.books if name in self._signed}
            self._editions[block.number] = Counter(name for name, _ in editions)
        return self._editions[block.number]


def _can_tell(block: Block) -> bool:
    return len(block.impressions) > 1 and block.is_evidence
