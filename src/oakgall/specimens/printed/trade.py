"""The book trade of a town, and the truth about it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from numpy.random import Generator

from oakgall.errors import UsageError
from oakgall.sources.books import SYNTHETIC, Book
from oakgall.specimens.printed.cutting import MISHAPS, Woodblock, cut_block, foretell_damage
from oakgall.specimens.printed.designs import draw_design
from oakgall.specimens.printed.library import shop_name
from oakgall.specimens.printed.press import Presswork, print_impression
from oakgall.vision.arrays import Array
from oakgall.vision.detection import Kind

# -- How blocks come into the shops of a town: cut, copied, cast, bought from a foundry or inherited.

CAREER = 20  # years in which a shop prints
_YEARS_TO_A_MISHAP = 9  # on average, so that a block suffers about two in one shop
_REPAIRED = 0.2  # the share of blocks that are mended once
_OWN = (*[Kind.INITIAL] * 4, Kind.HEADPIECE, Kind.TAILPIECE, Kind.DEVICE, Kind.ILLUSTRATION)
_BOUGHT_BY_AN_HEIR = (Kind.INITIAL, Kind.INITIAL, Kind.HEADPIECE, Kind.TAILPIECE)
_BETWEEN_OWNERS = 2  # years from a shop's last book to its heir's first


@dataclass(frozen=True, slots=True, eq=False)
class TradeBlock:
    """One piece of wood or metal, and its life."""

    block: Woodblock
    pattern: str  # the name of the block that it was cast from, or its own
    size: float  # the square root of its area as it prints, in pixels
    mishaps: tuple[int, ...]  # the year of each
    repair: int | None  # the year in which all its damage until then is mended

    def suffered(self, year: int) -> int:
        return sum(mishap <= year for mishap in self.mishaps)

    def in_year(self, year: int) -> Woodblock:
        if self.repair is None or year < self.repair:
            return self.block
        return self.block.repaired(*range(self.suffered(self.repair - 1)))


@dataclass(frozen=True, slots=True, eq=False)
class House:
    """A shop, from the year in which it opens."""

    name: str
    opens: int
    stock: tuple[TradeBlock, ...]


def found_houses(count: int, rng: Generator) -> list[House]:
    """Return rival shops of the same years.

    Each owns a recut copy of an initial of the one before, and a cast of its headpiece. Every second one
    has bought a cast of one tailpiece from a foundry, and all have the same row of flowers.
    """
    flowers, tailpiece = (commission(kind, 1525, rng) for kind in (Kind.FLEURON, Kind.TAILPIECE))
    houses: list[House] = []
    for number in range(count):
        opens = int(rng.integers(1525, 1533))
        stock = [commission(kind, opens, rng) for kind in _OWN]
        stock.append(_cast(flowers, opens, rng))
        if number % 2 == 0:
            stock.append(_cast(tailpiece, opens, rng))
        if houses:
            initial, headpiece = (houses[-1].stock[_OWN.index(k)] for k in (Kind.INITIAL, Kind.HEADPIECE))
            stock.append(_begin_life(cut_block(initial.block.design, rng), initial.size, opens, rng))
            stock.append(_cast(headpiece, opens, rng))
        houses.append(House(shop_name(number), opens, tuple(stock)))
    return houses


def succeed(house: House, number: int, rng: Generator) -> House:
    """Return the shop that takes over this one's whole stock, device and all, and adds a little to it."""
    opens = house.opens + CAREER - 1 + _BETWEEN_OWNERS
    bought = (commission(kind, opens, rng) for kind in _BOUGHT_BY_AN_HEIR)
    return House(shop_name(number), opens, (*house.stock, *bought))


def commission(kind: Kind, year: int, rng: Generator) -> TradeBlock:
    size = rng.uniform(200, 270) if kind in (Kind.INITIAL, Kind.FLEURON) else rng.uniform(260, 330)
    return _begin_life(cut_block(draw_design(kind, rng), rng), size, year, rng)


def _cast(piece: TradeBlock, year: int, rng: Generator) -> TradeBlock:
    """A cast has the face of its pattern as it was when new, and damage of its own."""
    damage = foretell_damage(piece.block.face, rng)
    block = replace(piece.block, name=f"cast-{rng.bytes(6).hex()}", damage=damage)
    return replace(_begin_life(block, piece.size, year, rng), pattern=piece.pattern)


def _begin_life(block: Woodblock, size: float, year: int, rng: Generator) -> TradeBlock:
    mishaps = year + 1 + rng.exponential(_YEARS_TO_A_MISHAP, MISHAPS).cumsum()
    repair = year + int(rng.integers(CAREER // 2, CAREER)) if rng.random() < _REPAIRED else None
    return TradeBlock(block, block.name, size, tuple(mishaps.astype(int).tolist()), repair)


# -- The book trade of a town, with all that misleads about printers and dates, and the truth about it.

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
            others = [
                rival for rival in rivals if rival is not house and rival.opens <= year < rival.opens + CAREER
            ]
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
) -> tuple[list[House], list[TradeBlock]]:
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


def _choose(house: House, count: int, rng: Generator) -> list[TradeBlock]:
    return [house.stock[index] for index in rng.choice(len(house.stock), count, replace=False)]


def _pull(label: str, piece: TradeBlock, year: int, rng: Generator) -> Pull:
    block, damage = piece.in_year(year), piece.suffered(year)
    work = Presswork.random(rng).squared_for(block.face)
    work = replace(work, creases=int(rng.random() < _CREASED), holes=int(rng.random() < _HOLED))
    image = print_impression(block, rng, piece.size, damage=damage, work=work)
    return Pull(label, image, block, piece.pattern, tuple(block.showing(damage)), work)
