"""Which books have a page from one setting of type: copies of one edition, and its reissues."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING

from oakgall.collection import Collection
from oakgall.collection.books import book_name, find_book, printer_namer, read_books
from oakgall.collection.pages import read_page
from oakgall.collection.settings import read_page_picture, read_settings, separate_editions
from oakgall.errors import UsageError
from oakgall.paths import DEFAULT_COLLECTION, Location
from oakgall.reports.figures import TEXT_WIDTH, VERMILION, Plotted, check_figure_path, new_figure, save_plot
from oakgall.reports.tables import Table
from oakgall.reports.wording import yes_or_no
from oakgall.sources.books import Book, Page
from oakgall.sources.imprints import Name, read_name, read_years

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from oakgall.vision.matching.picture import Part
    from oakgall.vision.setting import PrintedPage


@dataclass(frozen=True, slots=True)
class Twins(Plotted):
    """Two books, and their pages that were printed from one setting of type."""

    a: Book
    b: Book
    pages: tuple[tuple[Page, Page], ...] = field(repr=False)
    differences: tuple[str, ...]  # what their imprints disagree on: printer, publisher, place or date
    overruled: bool  # a person has ruled them two editions all the same
    _folder: Path = field(repr=False, compare=False)
    _first: tuple[int, int] = field(repr=False, compare=False)  # the ids of the first two pages

    def _draw(self) -> "Figure":
        with Collection(self._folder).reading() as collection:
            return _draw_collation(self, *(printed_page(collection, page) for page in self._first))


@dataclass(frozen=True, slots=True)
class Editions:
    """The pairs of books that have a page from one setting of type."""

    twins: tuple[Twins, ...]

    def table(self) -> Table:
        def row(twins: Twins) -> tuple[object, ...]:
            labels = "; ".join(f"{a.label} = {b.label}" for a, b in twins.pages)
            noted = ", ".join(twins.differences), yes_or_no(twins.overruled)
            return twins.a.name, twins.b.name, len(twins.pages), labels, *noted

        return Table(("a", "b", "pages", "labels", "imprints_differ", "overruled"), map(row, self.twins))

    def remarks(self) -> list[str]:
        """Return what a table of pairs leaves unsaid."""
        return [
            f"{twins.a.name} and {twins.b.name} share a setting of type, but not their imprint: "
            + "; ".join(
                f"“{getattr(twins.a, part)}” and “{getattr(twins.b, part)}”" for part in twins.differences
            )
            + ". One may be a reissue, or have a false imprint."
            for twins in self.twins
            if twins.differences
        ]


def editions(
    *books: str, collection: Location = DEFAULT_COLLECTION, figure: Location | None = None
) -> Editions:
    """Return the pairs of books that share a setting of type: all, one book's, or those among several.

    `figure` names a PNG, SVG or PDF file in which to lay a page of two books on one another.
    """
    check_figure_path(figure)
    if figure is not None and len(set(books)) != 2:
        raise UsageError("A figure is of two books. Name them.")
    with Collection(collection).reading() as opened:
        named = {book_name(opened, find_book(opened, book)) for book in books}
        found = [
            twins
            for twins in read_twins(opened)
            if len(named & {twins.a.name, twins.b.name}) >= min(len(named), 2)
        ]
    if figure is not None:
        if not found:
            raise UsageError(f"No page of {books[0]} was found to be from a setting of {books[1]}.")
        save_plot(found[0], figure)
    return Editions(tuple(found))


def read_twins(collection: Collection) -> Iterator[Twins]:
    books = {book.name: book for book in read_books(collection)}
    place = {name: number for number, name in enumerate(books)}
    shared: dict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
    pages: dict[int, Page] = {}
    for group in _connected((setting.a, setting.b) for setting, _, _ in read_settings(collection)):
        pages |= {page: read_page(collection, page) for page in group}
        for a, b in combinations(sorted(group, key=lambda page: (place[pages[page].book], page)), 2):
            if pages[a].book != pages[b].book:
                shared[pages[a].book, pages[b].book].append((a, b))
    name_of, overruled = printer_namer(collection), separate_editions(collection)
    for names in sorted(shared, key=lambda names: (place[names[0]], place[names[1]])):
        one, other, pairs = books[names[0]], books[names[1]], sorted(shared[names])
        both = tuple((pages[a], pages[b]) for a, b in pairs)
        differences = _differences(one, other, name_of)
        yield Twins(one, other, both, differences, frozenset(names) in overruled, collection.folder, pairs[0])


def _connected(pairs: Iterable[tuple[int, int]]) -> set[frozenset[int]]:
    group_of: dict[int, frozenset[int]] = {}
    for a, b in pairs:
        joined = group_of.get(a, frozenset([a])) | group_of.get(b, frozenset([b]))
        group_of |= dict.fromkeys(joined, joined)
    return set(group_of.values())


def _differences(a: Book, b: Book, name_of: Callable[[str], Name]) -> tuple[str, ...]:
    """A blank is no difference, since a catalogue may merely be silent."""
    readers = {"printer": name_of, "publisher": name_of, "place": read_name}
    found = [
        part
        for part, read in readers.items()
        if len({read(getattr(book, part)).text.casefold() for book in (a, b)} - {""}) == 2
    ]
    here, there = read_years(a.date), read_years(b.date)
    return (*found, "date") if here and there and here.gap_to(there) else tuple(found)


def ornaments_on(collection: Collection, page: int) -> dict[int, "Part"]:
    from oakgall.vision.matching.picture import Part  # a listing needs no image library

    rows = collection.execute(
        """SELECT own.id, x, y, own.width, own.height, pages.width, pages.height
        FROM impressions AS own JOIN pages ON pages.id = page WHERE page = ?""",
        (page,),
    )
    return {
        number: Part(x / across, y / down, (x + width) / across, (y + height) / down)
        for number, x, y, width, height, across, down in rows
    }


def printed_page(collection: Collection, page: int) -> "PrintedPage":
    from oakgall.vision.setting import PrintedPage

    return PrintedPage(read_page_picture(collection, page), list(ornaments_on(collection, page).values()))


def _draw_collation(twins: Twins, a: "PrintedPage", b: "PrintedPage") -> "Figure":
    from matplotlib.patches import Rectangle

    from oakgall.ornaments.compare import two_colours
    from oakgall.vision.setting import collate, lay_page_over

    collation = collate(a, b)
    count = 3 if collation else 2
    figure = new_figure(TEXT_WIDTH, 1.1 + min(a.grey.shape[0] / a.grey.shape[1], 2) * TEXT_WIDTH / count)
    figure.suptitle("One setting of type", fontsize=11)
    panels = figure.subplots(1, count)
    for panel, letter, page, shown in zip(panels, "AB", twins.pages[0], (a, b), strict=False):
        panel.imshow(shown.grey, cmap="gray", interpolation="bicubic")
        panel.set_title(f"{letter}: {page.book}, {page.label}", fontsize=8, wrap=True)
    if collation:
        panels[2].imshow(two_colours(lay_page_over(a, b, collation)), interpolation="bicubic")
        panels[2].set_title("A blue, B orange, both black", fontsize=8)
        for tile in collation.differing():
            panels[2].add_patch(
                Rectangle((tile.x, tile.y), tile.width, tile.height, fill=False, color=VERMILION, lw=0.8)
            )
    for panel in panels:
        panel.set_axis_off()
    note = "Outlined: where the type differs, or where one has a stamp or a stain."
    figure.supxlabel(
        note if collation else "They are linked through a third copy, and could not be laid together.",
        fontsize=7,
    )
    return figure
