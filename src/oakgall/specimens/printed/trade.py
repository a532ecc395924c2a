"""The book trade of a town, with all that misleads about printers and dates, and the truth about it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from numpy.random import Generator

from oakgall.errors import UsageError
from oakgall.records.arrays import Array
from oakgall.records.books import SYNTHETIC, Book
from oakgall.records.ornaments import Kind
from oakgall.specimens.printed.cutting import Woodblock
from oakgall.specimens.printed.dealings import CAREER, House, Piece, commission, found_houses, succeed
from oakgall.specimens.printed.press import Presswork, print_impression

SIGNED, UNSIGNED = 6, 2  # books of each shop in the collection
_OUTSIDERS_BOOKS = 4
_LENT = 2  # blocks at a time
# Shares of the books, and then of the impressions.
_BORROWING, _SHARED, _WITH_BOOKPLATE = 0.25, 0.1, 0.12
_CREASED, _HOLED = 0.1, 0.05


@dataclass(frozen=True, slots=True, eq=False)
class Pull:
    """One impression as a crop, and the truth about it."""

    label: str
    image: Array  # RGB, with a margin of 6% on each side
    block: Woodblock  # the very piece. A cast has a name and damage of its own
    pattern: str  # the name that a block and its casts have in common
    showing: tuple[int, ...]  # which of `block.damage` it shows
    work: Presswork


@dataclass(frozen=True, slots=True, eq=False)
class TradeBook:
    book: Book  # as catalogued: an unsigned book has no printer, and may have no date
    printers: tuple[str, ...]  # in truth. Of two, the first printed the first half
    year: int
    pulls: tuple[Pull, ...]


def make_trade(rng: Generator, printers: int = 10, blocks_each: int = 6) -> list[TradeBook]:
    """Return six signed and dated books of each printer, two unsigned ones, and those of two outsiders.

    A book has `blocks_each` blocks from the stock of each shop that printed it, which is 10 to 16.

    Shops lend blocks, share the printing of a book, and own casts and copies of one another's blocks. The
    last printer inherits the first one's stock. The outsiders sign nothing: one is a rival like the rest,
    and the other inherits the second printer's stock. Half of the unsigned books are undated, except an
    heir's: nothing but wear could tell those from the last owner's. One collector's bookplate is in
    some books of any shop.
    """
    if printers < 3 or not 1 <= blocks_each <= 10:
        raise UsageError("A specimen trade needs at least three printers, and 1 to 10 blocks in each book.")
    rivals = found_houses(printers, rng)
    heirs = [succeed(rivals[number], printers + number, rng) for number in range(2)]
    outsiders = (rivals[-1], heirs[1])
    bookplate = replace(commission(Kind.DEVICE, 1800, rng), repair=None)
    books: list[TradeBook] = []
    for house in (*rivals, *heirs):
        signatures = [False] * _OUTSIDERS_BOOKS if house in outsiders else _signatures(rng)
        years = sorted(house.opens + rng.choice(CAREER, len(signatures), replace=False))
        for signed, year in zip(signatures, map(int, years), strict=True):
            others = [one for one in rivals if one is not house and one.opens <= year < one.opens + CAREER]
            shops, pieces = _plan(house, others, blocks_each, rng)
            dated = signed or house in heirs or rng.random() < 0.5
            book = Book(
                f"book-{len(books) + 1:03}",
                printer=house.name if signed else "",
                date=str(year) if dated else "",
                other={SYNTHETIC: "yes"},
            )
            pieces = [bookplate, *pieces] if rng.random() < _WITH_BOOKPLATE else pieces
            pulls = tuple(_pull(f"p{page:03}", piece, year, rng) for page, piece in enumerate(pieces, 1))
            books.append(TradeBook(book, tuple(shop.name for shop in shops), year, pulls))
    return books


def _signatures(rng: Generator) -> list[bool]:
    """A shop signs its first book, as the catalogue of a real one begins with a signed book."""
    return [True, *rng.permutation([True] * (SIGNED - 1) + [False] * UNSIGNED).tolist()]


def _plan(
    house: House, others: Sequence[House], count: int, rng: Generator
) -> tuple[list[House], list[Piece]]:
    """Return who prints a book, and its blocks in the order of the pages."""
    pieces, luck = _choose(house, count, rng), rng.random()
    if not others or luck > _SHARED + _BORROWING:
        return [house], pieces
    other = others[int(rng.integers(len(others)))]
    if luck < _SHARED:
        return [house, other], pieces + _choose(other, count, rng)
    for piece in _choose(other, _LENT, rng):
        pieces.insert(int(rng.integers(len(pieces) + 1)), piece)
    return [house], pieces


def _choose(house: House, count: int, rng: Generator) -> list[Piece]:
    return [house.stock[index] for index in rng.choice(len(house.stock), count, replace=False)]


def _pull(label: str, piece: Piece, year: int, rng: Generator) -> Pull:
    block, damage = piece.in_year(year), piece.suffered(year)
    work = Presswork.random(rng).squared_for(block.face)
    work = replace(work, creases=int(rng.random() < _CREASED), holes=int(rng.random() < _HOLED))
    image = print_impression(block, rng, piece.size, damage=damage, work=work)
    return Pull(label, image, block, piece.pattern, tuple(block.showing(damage)), work)
