"""Rows as CSV or as a workbook, which a spreadsheet opens without running any of it."""

import csv
import math
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum
from itertools import chain, count, islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

MAX_SHEET_ROWS = 1_048_575  # Excel's limit, less the heading
MAX_COLUMN_WIDTH = 50  # characters
SAMPLED = 200  # rows, which decide the width of a column
_NUMBERS = (int, float)


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Iterable[Sequence[object]]  # those of a long table can be read only once

    def as_dicts(self) -> list[dict[str, object]]:
        """Return each row as plain values by their columns."""
        plain = ([cell.value if isinstance(cell, Enum) else cell for cell in row] for row in self.rows)
        return [dict(zip(self.columns, row, strict=True)) for row in plain]


def save_csv(columns: Sequence[str], rows: Iterable[Sequence[object]], path: Path) -> None:
    # Without the byte order mark, Excel reads the file in the system's old code page.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        write_csv(columns, rows, file)


def write_csv(columns: Sequence[str], rows: Iterable[Sequence[object]], file: TextIO) -> None:
    """Write the rows. Text that a spreadsheet would take for a formula gets an apostrophe before it."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(_inert(columns))
    writer.writerows(map(_inert, rows))


def _inert(row: Sequence[object]) -> list[object]:
    return [
        f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell for cell in row
    ]


def write_workbook(tables: Mapping[str, Table], path: Path) -> None:
    """Write a sheet for each table, or several for a long one. Text is only ever written as text."""
    import xlsxwriter  # which a listing on the screen need not wait for

    with (
        path.open("wb") as file,
        xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True}) as book,
    ):
        bold = book.add_format({"bold": True})
        for name, table in tables.items():
            rows = iter(table.rows)
            for part in count(1):
                first = list(islice(rows, min(SAMPLED, MAX_SHEET_ROWS)))
                if part > 1 and not first:
                    break
                sheet = book.add_worksheet(name if part == 1 else f"{name} {part}")
                _head(sheet, table.columns, first, bold)
                _fill(sheet, islice(chain(first, rows), MAX_SHEET_ROWS))


def _head(sheet: Any, columns: Sequence[str], first: Sequence[Sequence[object]], bold: Any) -> None:
    sheet.freeze_panes(1, 0)
    for column, heading in enumerate(columns):
        sample = [heading, *(row[column] for row in first)]
        sheet.set_column(column, column, min(MAX_COLUMN_WIDTH, 2 + max(len(str(value)) for value in sample)))
        sheet.write_string(0, column, heading, bold)


def _fill(sheet: Any, rows: Iterable[Sequence[object]]) -> None:
    for line, row in enumerate(rows, start=1):
        for column, value in enumerate(row):
            if isinstance(value, _NUMBERS):
                sheet.write_number(line, column, value)
            elif value:
                sheet.write_string(line, column, str(value))


def rounded(value: float | None, places: int = 3) -> float | None:
    return None if value is None or math.isnan(value) else round(float(value), places)
