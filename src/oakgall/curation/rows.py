"""Any result as flat rows, for a data frame."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from typing import Any

from oakgall.collection.blocks import Block
from oakgall.collection.decisions import Decision
from oakgall.collection.impressions import Impression
from oakgall.curation.decide.log import decisions_table
from oakgall.curation.listings import blocks_table, books_table, impressions_table, pages_table
from oakgall.curation.review import OpenPair, review_table
from oakgall.errors import Failure, UsageError
from oakgall.ornaments.links import Link, links_table
from oakgall.ornaments.queries import Match
from oakgall.ornaments.search import matches_table
from oakgall.ornaments.wear.result import Ordering, orderings_table
from oakgall.reports.tables import Table
from oakgall.sources.books import Book, Page

# A result that answers a question has a `table` of its own. These records come in lists.
_LISTINGS: dict[type, Callable[[Any], Table]] = {
    Book: books_table,
    Page: pages_table,
    Impression: impressions_table,
    Block: blocks_table,
    Link: links_table,
    Match: matches_table,
    OpenPair: review_table,
    Ordering: orderings_table,
    Decision: decisions_table,
}


def rows(result: object) -> list[dict[str, object]]:
    """Return a result as the rows that its command lists, each a dict of plain values.

    `pandas.DataFrame` takes them as they are. The result is that of any function here, or any record or list
    of records within it. One that no command lists gives its main fields.
    """
    if hasattr(result, "table"):
        return result.table().as_dicts()
    if isinstance(result, Mapping):  # from `printers`
        return Table(("printer", "books"), result.items()).as_dicts()
    records = result if isinstance(result, list | tuple) else [result]
    if records and (listing := _LISTINGS.get(type(records[0]))):
        return listing(records).as_dicts()
    if records is result:
        return [row for record in records for row in rows(record)]
    if not is_dataclass(result):
        raise UsageError(f"There are no rows for {type(result).__name__}. See help(oakgall.rows).")
    return [{field.name: _cell(getattr(result, field.name)) for field in fields(result) if field.repr}]


def _cell(value: object) -> object:
    if isinstance(value, Sequence) and not isinstance(value, str):
        return "; ".join(str(_cell(item)) for item in value)
    if isinstance(value, Failure):
        return value.cause
    return value if value is None or isinstance(value, int | float) else str(value)
