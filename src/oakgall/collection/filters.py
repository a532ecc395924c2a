"""Turn a reader's filters into SQL. The values are always bound, never written into it."""

import json
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from oakgall.collection import Collection
from oakgall.collection.books import printer_namer
from oakgall.collection.decisions import Action
from oakgall.collection.descriptions import said_of_blocks
from oakgall.sources.imprints import Years, read_years
from oakgall.vision.detection import Kind

NO_LETTER = "none"  # as a filter: the blocks that have not been given one

HELD = "EXISTS (SELECT 1 FROM pages WHERE pages.book = books.id)"  # not so a volume that was divided up

_years = lru_cache(maxsize=4096)(read_years)


@dataclass(frozen=True, slots=True)
class Filters:
    """All that are given must hold. A book whose date cannot be read is in no span of years."""

    text: str = ""  # in a book's catalogue data or, in a list of blocks, in a block's name or note
    book: str = ""
    printer: str = ""
    earliest: int | None = None
    latest: int | None = None
    kind: Kind | None = None
    letter: str = ""


@dataclass(frozen=True, slots=True)
class Choices:
    """The values by which a collection can be filtered."""

    printers: list[str]
    letters: list[str]
    has_books: bool


@dataclass(frozen=True, slots=True)
class Condition:
    """SQL with the values of its question marks. Without any, it lets all through."""

    sql: str = "TRUE"
    values: tuple[object, ...] = ()

    def __bool__(self) -> bool:
        return self.sql != "TRUE"

    def __and__(self, other: "Condition") -> "Condition":
        if not (self and other):
            return self or other
        return Condition(f"({self.sql}) AND ({other.sql})", self.values + other.values)

    def inside(self, template: str) -> "Condition":
        return Condition(template.format(self.sql), self.values) if self else self


def among(column: str, numbers: Iterable[int]) -> Condition:
    return Condition(f"{column} IN (SELECT value FROM json_each(?))", (json.dumps(list(numbers)),))


def on_books(collection: Collection, filters: Filters, column: str) -> Condition:
    """Dates and printers are free text, so each book's are read here. Books are few beside their pages."""
    dated = filters.earliest is not None or filters.latest is not None
    if not (filters.text or filters.book or filters.printer or dated):
        return Condition()
    name_of, span = printer_namer(collection), Years(filters.earliest, filters.latest)
    rows = collection.execute(
        """SELECT id, printer, date, printf('%s %s %s %s %s %s %s', name, title, printer, publisher, place,
        date, shelfmark) FROM books WHERE ?1 IN ('', name)""",
        (filters.book,),
    )
    printer = name_of(filters.printer).text.casefold()
    kept = (
        book
        for book, spelling, date, described in rows
        if (not filters.printer or name_of(spelling).text.casefold() == printer)
        and (not dated or ((years := _years(date)) and not years.gap_to(span)))
        and _holds_words(described, filters.text)
    )
    return among(column, kept)


def on_ornaments(collection: Collection, filters: Filters, kind_seen: str = "kind") -> Condition:
    """Select by `block`. A kind that a person gave outranks `kind_seen`, which is SQL for the detector's."""
    condition = Condition()
    if filters.kind:
        kinds = _said(collection, Action.KIND)
        given = among("block", (block for block, kind in kinds.items() if kind == filters.kind))
        seen = among("block", kinds).inside("NOT {}") & Condition(f"{kind_seen} = ?", (filters.kind,))
        condition = Condition(f"{given.sql} OR ({seen.sql})", given.values + seen.values)
    if filters.letter == NO_LETTER:
        return among("block", _said(collection, Action.LETTER)).inside("NOT {}") & condition
    if wanted := filters.letter.upper():
        letters = _said(collection, Action.LETTER)
        return (
            among("block", (block for block, letter in letters.items() if letter.upper() == wanted))
            & condition
        )
    return condition


def on_names(collection: Collection, text: str) -> Condition:
    """Select the blocks with these words in their name or note, and the one with this number."""
    if not text:
        return Condition()
    said = said_of_blocks(collection, [Action.NAME, Action.NOTE])
    named = [block for block, given in said.items() if _holds_words(" ".join(given.values()), text)]
    cited = collection.execute("SELECT block FROM impressions WHERE id = ?", (text,))
    return among("block", [*named, *(block for (block,) in cited)])


def read_choices(collection: Collection) -> Choices:
    name_of = printer_namer(collection)
    spellings = [row[0] for row in collection.execute(f"SELECT DISTINCT printer FROM books WHERE {HELD}")]
    printers = {name.casefold(): name for spelling in spellings if (name := name_of(spelling).text)}
    # Any that was ever given: to work out which still stand would cost more than the list itself.
    letters = collection.execute("SELECT DISTINCT value FROM decisions WHERE action = ?", (Action.LETTER,))
    given = {letter.upper() for (letter,) in letters if letter}
    return Choices(sorted(printers.values(), key=_plain), sorted(given), bool(spellings))


def _said(collection: Collection, action: Action) -> dict[int, str]:
    return {
        block: said[action] for block, said in said_of_blocks(collection, [action]).items() if said[action]
    }


def _holds_words(text: str, words: str) -> bool:
    return all(word in _plain(text) for word in _plain(words).split())


@lru_cache(maxsize=8192)
def _plain(text: str) -> str:
    """Without case or accents, so that `etienne` finds Étienne."""
    return "".join(
        char for char in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(char)
    )
