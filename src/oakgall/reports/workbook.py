"""Tables as a workbook, which opens alike in every Excel, whatever its language."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

import xlsxwriter

from oakgall.reports.tables import Table

ROWS_OF_A_SHEET = 1_048_575  # Excel's limit, less the heading
WIDEST = 50  # characters
SAMPLED = 200  # rows, which decide the width of a column
_NUMBERS = (int, float)


def write_workbook(tables: Mapping[str, Table], path: Path) -> None:
    """Write a sheet for each table, or several for a long one. Text is only ever written as text."""
    with (
        path.open("wb") as file,
        xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True}) as book,
    ):
        bold = book.add_format({"bold": True})
        for name, table in tables.items():
            rows = iter(table.rows)
            for part in count(1):
                first = list(islice(rows, min(SAMPLED, ROWS_OF_A_SHEET)))
                if part > 1 and not first:
                    break
                sheet = book.add_worksheet(name if part == 1 else f"{name} {part}")
                _head(sheet, table.columns, first, bold)
                _fill(sheet, islice(chain(first, rows), ROWS_OF_A_SHEET))


def _head(sheet: Any, columns: Sequence[str], first: Sequence[Sequence[object]], bold: Any) -> None:
    sheet.freeze_panes(1, 0)
    for column, heading in enumerate(columns):
        sample = [heading, *(row[column] for row in first)]
        sheet.set_column(column, column, min(WIDEST, 2 + max(len(str(value)) for value in sample)))
        sheet.write_string(0, column, heading, bold)


def _fill(sheet: Any, rows: Iterable[Sequence[object]]) -> None:
    for line, row in enumerate(rows, start=1):
        for column, value in enumerate(row):
            if isinstance(value, _NUMBERS):
                sheet.write_number(line, column, value)
            elif value:
                sheet.write_string(line, column, str(value))
