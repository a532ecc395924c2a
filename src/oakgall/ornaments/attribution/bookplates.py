"""An owner's bookplate is a print too, but was pasted in long after the book left the shop."""

import re
from collections.abc import Sequence

from oakgall.ornaments.attribution.holdings import Holdings
from oakgall.ornaments.attribution.shops import by_printer, span_of
from oakgall.records.attribution import Witness
from oakgall.records.books import Page
from oakgall.records.ornaments import Block, Kind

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
    if _PLATE.search(block.name) or any(_on_the_binding(one, holdings) for one in witnesses):
        return True
    if block.kind is Kind.INITIAL or len(block.impressions) > len(witnesses):
        return False
    span = span_of(one.imprint for one in witnesses)
    lasted = (span.latest or 0) - (span.earliest or 0) if span else 0
    unrelated = len(by_printer(witnesses)) >= _MANY_PRINTERS or lasted > _LIFETIME
    return unrelated and all(_alone_at_an_end(one, holdings) for one in witnesses)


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
    outermost = (next((one for one in end if one in ornaments), None) for end in ends)
    return len(ornaments[page]) == 1 and page in outermost
