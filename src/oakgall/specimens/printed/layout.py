"""What stands on each page of a book."""

from collections.abc import Iterator
from itertools import cycle

from numpy.random import Generator

from oakgall.records.books import Book
from oakgall.specimens.chance import pick
from oakgall.specimens.latin import INITIALS, capitals, noun, prose, roman_numeral
from oakgall.specimens.printed.fonts import Face
from oakgall.specimens.printed.forme import MEASURE, Forme, StockBlock
from oakgall.specimens.printed.shops import Shop
from oakgall.specimens.printed.typesetting import Fount, take_line


def compose_book(book: Book, shop: Shop, pages: int, rng: Generator) -> Iterator[Forme]:
    """Yield a title page, and then in turn an opening, a picture, the end of a part and a dialogue."""
    compositor = _Compositor(book, shop, rng)
    layouts = cycle((compositor.opening, compositor.picture, compositor.ending, compositor.dialogue))
    for number in range(pages):
        forme = Forme(shop.fount, number % 2 == 0, rng)
        (next(layouts) if number else compositor.title)(forme)
        yield forme


class _Compositor:
    def __init__(self, book: Book, shop: Shop, rng: Generator) -> None:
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
