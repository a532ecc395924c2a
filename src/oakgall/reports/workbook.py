"""Tables as a workbook, which opens alike in every Excel, whatever its language."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import xlsxwriter

from oakgall.reports.tables import Table

ROWS_OF_A_SHEET = 1_048_575  # Excel's limit, less the heading
WIDEST = 50  # characters


def write_workbook(tables: Mapping[str, Table], path: Path) -> None:
    """Write a sheet for each table, or several for a long one. Text is only ever written as text."""
    with (
        path.open("wb") as file,
        xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True}) as book,
    ):
        bold = book.add_format({"bold": True})
        for name, table in tables.items():
            for part, start in enumerate(range(0, len(table.rows) or 1, ROWS_OF_A_SHEET), start=1):
                sheet = book.add_worksheet(name if part == 1 else f"{name} {part}")
                _fill(sheet, Table(table.columns, table.rows[start : start + ROWS_OF_A_SHEET]), bold)


def _fill(sheet: Any, table: Table, bold: Any) -> None:
    sheet.freeze_panes(1, 0)
    for column, heading in enumerate(table.columns):
        sample = [heading, *(row[column] for row in table.rows[:200])]
        sheet.set_column(column, column, min(WIDEST, 2 + max(len(str(value)) for value in sample)))
        sheet.write_string(0, column, heading, bold)
    for line, row in enumerate(table.rows, start=1):
        for column, value in enumerate(row):
            if isinstance(value, int | float):
                sheet.write_number(line, column, value)
            elif value:
                sheet.write_string(line, column, str(value))
