"""The shops of a collection, as the imprints of its books show them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from oakgall.ornaments.sharing import edition_of
from oakgall.records.attribution import Imprint, Witness
from oakgall.records.imprints import Years
from oakgall.records.ornaments import Block


@dataclass(frozen=True, slots=True)
class Shop:
    name: str
    editions: int  # that it signed
    career: Years | None  # from the first of them to the last


def complete_imprints(imprints: Sequence[Imprint]) -> list[Imprint]:
    """Give each printer one spelling whatever the capitals, and each copy its edition's printer and date.

    A copy may lack its title page, and a partbook its colophon.
    """
    spellings: dict[str, str] = {}
    editions = defaultdict(list)
    for one in imprints:
        spellings.setdefault(one.printer.text.casefold(), one.printer.text)
        editions[edition_of(one.book)].append(one)
    completed = []
    for one in imprints:
        copies = [one, *editions[edition_of(one.book)]]
        printer = next((copy.printer for copy in copies if copy.printer.text), one.printer)
        years = next((copy.years for copy in copies if copy.years), None)
        printer = replace(printer, text=spellings[printer.text.casefold()])
        completed.append(replace(one, printer=printer, years=years))
    return completed


def find_shops(imprints: Iterable[Imprint]) -> dict[str, Shop]:
    books = defaultdict(list)
    for imprint in imprints:
        if imprint.printer.text:
            books[imprint.printer.text].append(imprint)
    shops = {}
    for name, own in books.items():
        signed = [one for one in own if not one.printer.inferred]
        shops[name] = Shop(name, len({edition_of(one.book) for one in signed}), span_of(signed or own))
    return shops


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
    ends = [year for one in imprints if one.years for year in (one.years.earliest, one.years.latest) if year]
    return Years(min(ends), max(ends)) if ends else None


def gap_between(a: Years | None, b: Years | None) -> int | None:
    return a.gap_to(b) if a and b else None
