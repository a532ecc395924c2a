"""Put books in order by the damage to their blocks."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain

from oakgall.collection import Collection
from oakgall.collection.blocks import blocks_in, blocks_in_several_books, read_block
from oakgall.collection.books import book_name, find_book, read_books
from oakgall.collection.pictures import Jpegs
from oakgall.errors import as_number
from oakgall.ornaments.wear.decided import Examined, as_decided
from oakgall.ornaments.wear.order import (
    Study,
    bound_book,
    editions_of,
    find_obstacle,
    order_editions,
    study_block,
)
from oakgall.ornaments.wear.result import BookWear, CollectionWear, Edition, Wear
from oakgall.parallel import Workers, start_workers
from oakgall.paths import DEFAULT_COLLECTION, Location
from oakgall.reports.figures import check_figure_path, save_plot
from oakgall.sources.books import Book
from oakgall.sources.imprints import read_years
from oakgall.vision.damage.marks import examine_pictures
from oakgall.vision.damage.stack import BATCH

# How many impressions of other blocks are examined for one block's sake: so many for each of its own, or
# the floor if that is more.
COMPANION_SHARE, COMPANION_FLOOR = 3, 120
WORTH_WORKERS = 80  # impressions. Starting a worker takes as long as examining twenty


def wear(
    block: int,
    *,
    collection: Location = DEFAULT_COLLECTION,
    figure: Location | None = None,
    jobs: int | None = None,
) -> Wear:
    """Return a block's lasting damage, and the order of books that it implies.

    `figure` names a PNG, SVG or PDF file in which to picture each step and its marks.
    """
    check_figure_path(figure)
    with _examiner(collection, jobs) as examiner:
        found = examiner.wear(as_number(block))
    save_plot(found, figure)
    return found


def wear_of_book(
    book: str,
    *,
    collection: Location = DEFAULT_COLLECTION,
    figure: Location | None = None,
    jobs: int | None = None,
) -> BookWear:
    """Return the books that this one follows and precedes, by the damage to all of its blocks."""
    check_figure_path(figure)
    with _examiner(collection, jobs) as examiner:
        found = examiner.wear_of_book(book)
    save_plot(found, figure)
    return found


def wear_of_collection(
    *, collection: Location = DEFAULT_COLLECTION, jobs: int | None = None
) -> CollectionWear:
    """Return every order of books that the damage to any block implies."""
    with _examiner(collection, jobs) as examiner:
        return examiner.wear_of_collection()


class Examiner:
    """Answers questions about one state of a collection, and looks at each block only once."""

    def __init__(self, collection: Collection, books: Iterable[Book], workers: Workers) -> None:
        self._collection = collection
        self._workers = workers
        self._books = {book.name: book for book in books}
        years = {name: read_years(book.date) for name, book in self._books.items()}
        self._editions = editions_of(self._books.values(), years)
        self._studies: dict[int, Study] = {}
        self._costs: dict[int, int] = {}
        self._blocks: dict[Edition, set[int]] = {}

    def wear(self, block: int) -> Wear:
        (study,) = self._study([block])
        return order_editions(study, self._study(self._companions(study)) if study.marks else [])

    def wear_of_book(self, name: str) -> BookWear:
        name = book_name(self._collection, find_book(self._collection, name))
        numbers = sorted(self._blocks_of(self._editions[name]))
        return bound_book(self._books[name], self.wear_of_blocks(numbers), self._editions)

    def wear_of_collection(self) -> CollectionWear:
        numbers = [
            number for number in sorted(blocks_in_several_books(self._collection)) if self._cost(number)
        ]
        return CollectionWear(self.wear_of_blocks(numbers))

    def wear_of_blocks(self, numbers: list[int]) -> tuple[Wear, ...]:
        self._study(numbers)  # together, so that they share the workers
        return tuple(map(self.wear, numbers))

    def _companions(self, study: Study) -> list[int]:
        """Return the other blocks that share most editions with this one, as many as keep the cost linear."""
        shared = Counter(block for edition in study.editions for block in self._blocks_of(edition))
        allowance = max(COMPANION_FLOOR, COMPANION_SHARE * len(study.block.impressions))
        companions = []
        for number in sorted(shared.keys() - {study.block.number}, key=lambda block: (-shared[block], block)):
            if shared[number] < 2 or allowance < 2:
                break
            if 0 < (cost := self._cost(number)) <= allowance:
                allowance -= cost
                companions.append(number)
        return companions

    def _cost(self, number: int) -> int:
        """Return how many impressions there are to examine: none, if the block can order nothing."""
        if number not in self._costs:
            block = read_block(self._collection, number)
            self._costs[number] = 0 if find_obstacle(block, self._editions) else len(block.impressions)
        return self._costs[number]

    def _blocks_of(self, edition: Edition) -> set[int]:
        if edition not in self._blocks:
            self._blocks[edition] = blocks_in(self._collection, (book.name for book in edition.books))
        return self._blocks[edition]

    def _study(self, numbers: list[int]) -> list[Study]:
        """Small blocks are examined side by side, and a large one a batch at a time."""
        waiting = [number for number in numbers if number not in self._studies]
        if self._workers.jobs > 1 and sum(map(self._cost, waiting)) >= WORTH_WORKERS:
            self._workers.in_process = False
        small = [block for block in waiting if self._cost(block) <= BATCH]
        large = [block for block in waiting if self._cost(block) > BATCH]
        examined = chain(
            self._workers.map(examine_pictures, map(self._jpegs, small)),
            (examine_pictures(self._jpegs(block), self._workers.map) for block in large),
        )
        for number, read in zip([*small, *large], examined, strict=True):
            block = read_block(self._collection, number)
            found = as_decided(self._collection, block, Examined(*read))
            self._studies[number] = study_block(block, found.marks, found.laid, self._editions)
        return [self._studies[number] for number in numbers]

    def _jpegs(self, number: int) -> dict[int, bytes]:
        """One scan that was added twice is one witness."""
        if not self._cost(number):
            return {}
        block, jpegs = read_block(self._collection, number), Jpegs(self._collection)
        distinct = {jpegs[impression.id]: impression.id for impression in reversed(block.impressions)}
        return {impression: jpeg for jpeg, impression in distinct.items()}


@contextmanager
def _examiner(collection: Location, jobs: int | None) -> Iterator[Examiner]:
    with Collection(collection).reading() as opened, start_workers(jobs) as workers:
        workers.in_process = True
        yield Examiner(opened, read_books(opened), workers)
