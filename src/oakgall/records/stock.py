"""A printer's stock of blocks, as a catalogue shows it."""

from dataclasses import dataclass

from oakgall.records.attribution import Imprint
from oakgall.records.ornaments import Block, Impression


@dataclass(frozen=True, slots=True)
class StockEdition:
    number: int  # from 1, in order of date
    copies: tuple[Imprint, ...]

    @property
    def imprint(self) -> Imprint:
        return self.copies[0]

    @property
    def inferred(self) -> bool:
        """No copy names the printer itself."""
        return all(copy.printer.inferred for copy in self.copies)


@dataclass(frozen=True, slots=True)
class Use:
    edition: StockEdition
    impressions: tuple[Impression, ...]


@dataclass(frozen=True, slots=True)
class StockEntry:
    block: Block
    uses: tuple[Use, ...]  # by this printer, in order of date
    other_printers: tuple[str, ...]
    bookplate: bool  # probably, and so no part of the stock

    @property
    def counts(self) -> dict[int, int]:
        """How many impressions there are, by the edition's number."""
        return {use.edition.number: len(use.impressions) for use in self.uses}

    @property
    def impressions(self) -> list[Impression]:
        return [impression for use in self.uses for impression in use.impressions]


@dataclass(frozen=True, slots=True)
class Plate:
    """A block's best impression."""

    entry: StockEntry
    impression: Impression
    jpeg: bytes  # with the margin of a working picture
    dpi: float | None  # of the scan, where a person has given it


@dataclass(frozen=True, slots=True)
class Stock:
    printer: str
    editions: tuple[StockEdition, ...]
    plates: tuple[Plate, ...]  # by kind, letter and number
