"""A small library from imaginary shops, with the truth about every ornament in it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import cycle

import numpy as np
from numpy.random import Generator

from oakgall.errors import UsageError
from oakgall.sources.books import Book
from oakgall.specimens.chance import pick
from oakgall.specimens.latin import INITIALS, capitals, noun, prose, roman_numeral
from oakgall.specimens.printed.cutting import MISHAPS, cut_block
from oakgall.specimens.printed.designs import draw_design
from oakgall.specimens.printed.forme import MEASURE, Forme, SpecimenPage, StockBlock
from oakgall.specimens.printed.press import Presswork
from oakgall.specimens.printed.typesetting import Face, Fount, take_line
from oakgall.vision.detection import Kind

# -- Imaginary printing shops and their stocks of blocks.

_SIGNS = (
    "Heron", "Pomegranate", "Salamander", "Astrolabe", "Hedgehog", "Lantern",
    "Tortoise", "Quince", "Comet", "Otter", "Thistle", "Hourglass",
)  # fmt: skip
_INITIALS_EACH = 4  # few, so that they recur even in short books


@dataclass(frozen=True, slots=True, eq=False)
class SpecimenShop:
    name: str
    fount: Fount
    initials: tuple[StockBlock, ...]
    headpiece: StockBlock
    tailpiece: StockBlock
    device: StockBlock
    illustration: StockBlock
    fleurons: StockBlock
    figures: tuple[StockBlock, ...]

    def aged(self, damage: int) -> "SpecimenShop":
        """Return the shop once its initials, headpiece and device have each had so many mishaps."""
        return replace(
            self,
            initials=tuple(replace(initial, damage=damage) for initial in self.initials),
            headpiece=replace(self.headpiece, damage=damage),
            device=replace(self.device, damage=damage),
        )


def shop_name(number: int) -> str:
    round_, sign = divmod(number, len(_SIGNS))
    return f"Shop of the {_SIGNS[sign]}" + (f" {round_ + 1}" if round_ else "")


def found_shop(number: int, rival: SpecimenShop | None, rng: Generator) -> SpecimenShop:
    """Return a shop with new blocks. Its first initial is a recut copy of the rival's second."""
    initials = []
    if rival:
        model = rival.initials[1]
        initials.append(replace(model, block=cut_block(model.block.design, rng)))
    letters = [letter for letter in INITIALS if all(letter != copy.block.design.letter for copy in initials)]
    for letter in rng.permutation(letters)[len(initials) : _INITIALS_EACH]:
        initials.append(_commission(Kind.INITIAL, rng, rng.uniform(205, 280), letter=str(letter)))
    return SpecimenShop(
        name=shop_name(number),
        fount=Fount(pick(rng, (Face.ROMAN, Face.ROMAN, Face.ITALIC)), int(rng.integers(29, 34))),
        initials=tuple(initials),
        headpiece=_commission(Kind.HEADPIECE, rng, MEASURE),
        tailpiece=_commission(Kind.TAILPIECE, rng, rng.uniform(240, 300)),
        device=_commission(Kind.DEVICE, rng, rng.uniform(380, 440)),
        illustration=_commission(Kind.ILLUSTRATION, rng, rng.uniform(430, 500), tallest=520),
        fleurons=_commission(Kind.FLEURON, rng, MEASURE),
        figures=tuple(_commission(Kind.ILLUSTRATION, rng, 290, tallest=400, figure=True) for _ in range(2)),
    )


def _commission(
    kind: Kind,
    rng: Generator,
    size: float,
    letter: str | None = None,
    tallest: float = 560,
    figure: bool = False,
) -> StockBlock:
    """Return a new block of this size, or as large as fits the page."""
    block = cut_block(draw_design(kind, rng, letter, figure=figure), rng)
    height, width = block.face.shape
    return StockBlock(block, min(size, np.sqrt(width * height) * min(MEASURE / width, tallest / height)))


# -- What stands on each page of a book.


def compose_book(book: Book, shop: SpecimenShop, pages: int, rng: Generator) -> Iterator[Forme]:
    """Yield a title page, and then in turn an opening, a picture, the end of a part and a dialogue."""
    compositor = _Compositor(book, shop, rng)
    layouts = cycle((compositor.opening, compositor.picture, compositor.ending, compositor.dialogue))
    for number in range(pages):
        forme = Forme(shop.fount, number % 2 == 0, rng)
        (next(layouts) if number else compositor.title)(forme)
        yield forme


class _Compositor:
    def __init__(self, book: Book, shop: SpecimenShop, rng: Generator) -> None:
        self.book, self.shop, self.rng = book, shop, rng
        self.initials = cycle(shop.initials)
        self.parts = self.chapters = 0

    def title(self, forme: Forme) -> None:
        first, *rest = capitals(self.book.title).split()
        forme.y += 30
        forme.heading(first, 96)
        forme.heading(" ".join(rest), 52)
        forme.heading(capitals(f"{noun(self.rng)} {noun(self.rng)} libri III."), 32)
        forme.y += 20
        words = [noun(self.rng).capitalize(), *prose(self.rng, 40)]
        fount = Fount(Face.ITALIC, 31)
        for share in (0.95, 0.7, 0.45):
            forme.heading(take_line(words, fount, share * MEASURE), fount.size, fount.face)
        forme.y += 45
        forme.centre(self.shop.device)
        forme.y += max(0, forme.room - 170)
        forme.heading("IN VTOPIA," if self.book.printer else "IN VTOPIA.", 38)
        if self.book.printer:
            forme.heading(self.book.printer + ".", 31, Face.ITALIC)
            forme.heading(roman_numeral(int(self.book.date)) + ".", 32)

    def opening(self, forme: Forme) -> None:
        self.parts += 1
        forme.centre(self.shop.headpiece)
        forme.y += 14
        forme.heading(capitals(f"{noun(self.rng)} {noun(self.rng)}"), 58)
        forme.heading(f"LIBER {roman_numeral(self.parts)}.", 34)
        forme.y += 14
        forme.paragraph(int(self.rng.integers(9, 12)), next(self.initials))
        self._chapter(forme, next(self.initials))
        self._fill(forme)

    def picture(self, forme: Forme) -> None:
        self._running_head(forme)
        forme.paragraph(int(self.rng.integers(2, 5)), pick(self.rng, INITIALS))
        forme.y += 18
        forme.centre(self.shop.illustration)
        self._chapter(forme, next(self.initials))
        self._fill(forme)

    def ending(self, forme: Forme) -> None:
        self._running_head(forme)
        forme.paragraph(int(self.rng.integers(3, 6)))
        forme.y += 18
        forme.centre(self.shop.fleurons)
        self._chapter(forme, next(self.initials))
        forme.y += 24
        forme.heading("FINIS.", 34)
        forme.y += 24
        forme.centre(self.shop.tailpiece)

    def dialogue(self, forme: Forme) -> None:
        forme.heading("DIALOGVS.", 48)
        forme.y += 14
        forme.centre(*self.shop.figures)
        self._chapter(forme, next(self.initials))
        self._fill(forme)

    def _running_head(self, forme: Forme) -> None:
        forme.heading(capitals(self.book.title), 25)
        forme.y += 8

    def _chapter(self, forme: Forme, initial: StockBlock) -> None:
        self.chapters += 1
        forme.y += 16
        forme.heading(f"De {noun(self.rng)}. Caput {roman_numeral(self.chapters)}.", 30, Face.ITALIC)
        forme.y += 6
        forme.paragraph(int(self.rng.integers(9, 12)), initial)

    def _fill(self, forme: Forme) -> None:
        while forme.room >= forme.fount.leading:
            forme.paragraph(int(self.rng.integers(5, 10)))
        forme.sign("A ij" if forme.recto else "")


# -- A small library from several shops, with the truth about every ornament in it.

_GENRES = ("Speculum", "Hortus", "Theatrum", "Historia", "Thesaurus", "Fasciculus", "Lexicon")
_SUBJECTS = ("nubium", "somniorum", "umbrarum", "ventorum", "cochlearum", "nugarum", "ranarum", "fabularum")


@dataclass(frozen=True, slots=True, eq=False)
class SpecimenBook:
    book: Book
    pages: tuple[SpecimenPage, ...]


def make_library(
    rng: Generator,
    printers: int = 2,
    books_each: int = 2,
    pages_each: int = 4,
    unsigned: Collection[int] = (),
) -> list[SpecimenBook]:
    """Return each printer's books in order of date. A page is 1000 x 1500 pixels.

    A shop uses the same blocks in all its books, and no block passes between shops. Its initials, headpiece
    and device suffer one more mishap with each book. Each shop but the first owns a recut copy of an initial
    of the one before: both appear on the second page of their books. Four pages show every kind of ornament.
    A fifth has unframed figures side by side, and from there on blocks recur within a book.

    The books whose places in the list are among `unsigned` have neither printer nor date.
    """
    if min(printers, books_each, pages_each) < 1:
        raise UsageError("A specimen library needs at least one printer, one book each and one page each.")
    books: list[SpecimenBook] = []
    shop = None
    for number in range(printers):
        shop = found_shop(number, shop, rng)
        year = int(rng.integers(1525, 1545))
        for earlier in range(books_each):
            book = _catalogue(len(books), shop, year, signed=len(books) not in unsigned)
            books.append(_print_book(book, shop.aged(min(earlier, MISHAPS)), pages_each, rng))
            year += int(rng.integers(2, 7))
    return books


def _catalogue(number: int, shop: SpecimenShop, year: int, signed: bool) -> Book:
    # The lists' lengths have no common factor, so every pairing comes before any comes again.
    title = f"{_GENRES[number % len(_GENRES)]} {_SUBJECTS[number % len(_SUBJECTS)]}"
    edition = number // (len(_GENRES) * len(_SUBJECTS))
    name = f"{title.lower().replace(' ', '-')}-{year if signed else 'unsigned'}"
    book = Book(name + (f"-{edition + 1}" if edition else ""), title=title, place="Utopia")
    return replace(book, printer=shop.name, date=str(year)) if signed else book


def _print_book(book: Book, shop: SpecimenShop, pages: int, rng: Generator) -> SpecimenBook:
    # One page more is set than is kept if need be, so that every leaf has a back to show through.
    formes = list(compose_book(book, shop, pages + pages % 2, rng))
    paper = Presswork.random(rng).paper
    printed = []
    for number, forme in enumerate(formes[:pages]):
        other_side = formes[number + 1 if forme.recto else number - 1]
        printed.append(
            forme.print(f"p{number + 1:03}", other_side, replace(Presswork.random(rng), paper=paper))
        )
    return SpecimenBook(book, tuple(printed))
