"""Results as flat rows, for a data frame."""

from collections.abc import Sequence
from enum import Enum
from typing import Any

from oakgall.errors import UsageError
from oakgall.ornaments.sharing import Link
from oakgall.records.attribution import Attribution
from oakgall.records.books import Book, Page
from oakgall.records.decisions import OpenPair
from oakgall.records.ink_types import InkTyping
from oakgall.records.inks import InkComparison
from oakgall.records.ornaments import Block, Impression
from oakgall.records.survey import InkSurvey
from oakgall.records.wear import BookWear, Wear
from oakgall.reports import ink_listings, listings
from oakgall.reports.attribution import attribution_table
from oakgall.reports.tables import Table
from oakgall.reports.wear import orderings_table
from oakgall.workflows.search.run import SearchResults

_TABLES: dict[type, Any] = {
    Attribution: attribution_table,
    Wear: lambda found: orderings_table(found.orderings()),
    BookWear: lambda found: orderings_table(found.orderings),
    SearchResults: lambda found: listings.matches_table(found.matches),
    InkComparison: lambda found: ink_listings.pairs_table(found.pairs, found.settings),
    InkSurvey: ink_listings.passages_table,
    InkTyping: ink_listings.types_table,
}
_TABLES_OF_LISTS: dict[type, Any] = {
    Book: listings.books_table,
    Page: listings.pages_table,
    Impression: listings.impressions_table,
    Block: listings.blocks_table,
    Link: listings.links_table,
    OpenPair: listings.review_table,
}


def rows(result: object) -> list[dict[str, object]]:
    """Return a result as the rows that its command lists, each a dict of plain values.

    `pandas.DataFrame` takes them as they are. The result is that of `books`, `pages`, `impressions`,
    `blocks`, `links`, `review`, `search`, `attribute`, `wear`, `wear_of_book`, `compare_inks`,
    `survey_inks` or `type_inks`.
    """
    table = _table(result)
    return [dict(zip(table.columns, map(_plain, row), strict=True)) for row in table.rows]


def _table(result: object) -> Table:
    if isinstance(result, Sequence) and not result:
        return Table((), ())
    tables, kind = (
        (_TABLES_OF_LISTS, type(result[0])) if isinstance(result, Sequence) else (_TABLES, type(result))
    )
    if kind not in tables:
        raise UsageError(f"There are no rows for {kind.__name__}. See help(oakgall.rows).")
    return tables[kind](result)


def _plain(value: object) -> object:
    return value.value if isinstance(value, Enum) else value
