"""A small library from several shops, with the truth about every ornament in it."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from numpy.random import Generator

from oakgall.errors import UsageError
from oakgall.records.books import Book
from oakgall.specimens.printed.damage import MISHAPS
from oakgall.specimens.printed.forme import SpecimenPage
from oakgall.specimens.printed.layout import compose_book
from oakgall.specimens.printed.press import Presswork
from oakgall.specimens.printed.shops import Shop, found_shop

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


def _catalogue(number: int, shop: Shop, year: int, signed: bool) -> Book:
    # The lists' lengths have no common factor, so every pairing comes before any comes again.
    title = f"{_GENRES[number % len(_GENRES)]} {_SUBJECTS[number % len(_SUBJECTS)]}"
    edition = number // (len(_GENRES) * len(_SUBJECTS))
    name = f"{title.lower().replace(' ', '-')}-{year if signed else 'unsigned'}"
    book = Book(name + (f"-{edition + 1}" if edition else ""), title=title, place="Utopia")
    return replace(book, printer=shop.name, date=str(year)) if signed else book


def _print_book(book: Book, shop: Shop, pages: int, rng: Generator) -> SpecimenBook:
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
