"""How blocks come into the shops of a town: cut, copied, cast, bought from a foundry or inherited."""

from dataclasses import dataclass, replace

from numpy.random import Generator

from oakgall.records.ornaments import Kind
from oakgall.specimens.printed.cutting import Woodblock, cut_block
from oakgall.specimens.printed.damage import MISHAPS, foretell_damage
from oakgall.specimens.printed.designs import draw_design
from oakgall.specimens.printed.shops import shop_name

CAREER = 20  # years in which a shop prints
_YEARS_TO_A_MISHAP = 9  # on average, so that a block suffers about two in one shop
_REPAIRED = 0.2  # the share of blocks that are mended once
_OWN = (*[Kind.INITIAL] * 4, Kind.HEADPIECE, Kind.TAILPIECE, Kind.DEVICE, Kind.ILLUSTRATION)
_BOUGHT_BY_AN_HEIR = (Kind.INITIAL, Kind.INITIAL, Kind.HEADPIECE, Kind.TAILPIECE)
_BETWEEN_OWNERS = 2  # years from a shop's last book to its heir's first


@dataclass(frozen=True, slots=True, eq=False)
class Piece:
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
    stock: tuple[Piece, ...]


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


def commission(kind: Kind, year: int, rng: Generator) -> Piece:
    size = rng.uniform(200, 270) if kind in (Kind.INITIAL, Kind.FLEURON) else rng.uniform(260, 330)
    return _begin_life(cut_block(draw_design(kind, rng), rng), size, year, rng)


def _cast(piece: Piece, year: int, rng: Generator) -> Piece:
    """A cast has the face of its pattern as it was when new, and damage of its own."""
    damage = foretell_damage(piece.block.face, rng)
    block = replace(piece.block, name=f"cast-{rng.bytes(6).hex()}", damage=damage)
    return replace(_begin_life(block, piece.size, year, rng), pattern=piece.pattern)


def _begin_life(block: Woodblock, size: float, year: int, rng: Generator) -> Piece:
    mishaps = year + 1 + rng.exponential(_YEARS_TO_A_MISHAP, MISHAPS).cumsum()
    repair = year + int(rng.integers(CAREER // 2, CAREER)) if rng.random() < _REPAIRED else None
    return Piece(block, block.name, size, tuple(mishaps.astype(int).tolist()), repair)
