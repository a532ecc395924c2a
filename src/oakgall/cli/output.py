"""Write rows as a table for people, or as CSV or JSON for programs."""

import io
import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from oakgall.cli.options import Format
from oakgall.errors import UsageError
from oakgall.reports.tables import Table, save_csv, write_csv

Rows = Iterable[Sequence[object]]


def show(
    columns: Sequence[str], rows: Rows, format: Format | None = None, output: Path | None = None
) -> None:
    """Write the rows to a file or to standard output. None is an empty cell."""
    if output and output.exists():
        from oakgall.sources.images.formats import holds_picture

        if output.is_file() and holds_picture(output):
            raise UsageError(f"{output} is an image, and is never written over. Give the rows another name.")
    if output and output.suffix.lower() == ".xlsx" and format is None:
        from oakgall.reports.workbook import write_workbook

        write_workbook({"oakgall": Table(columns, list(rows))}, output)
        return
    if format is None:
        endings = {".csv": Format.CSV, ".json": Format.JSON}
        format = endings.get(output.suffix.lower() if output else "", Format.TABLE)
    write = {Format.TABLE: _write_table, Format.CSV: write_csv, Format.JSON: _write_json}[format]
    if output and format is Format.CSV:
        save_csv(columns, rows, output)
    elif output:
        with output.open("w", encoding="utf-8") as file:
            write(columns, rows, file)
    else:
        if format is not Format.TABLE and isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        write(columns, rows, sys.stdout)


def _write_json(columns: Sequence[str], rows: Rows, file: TextIO) -> None:
    json.dump([dict(zip(columns, row, strict=True)) for row in rows], file, ensure_ascii=False, indent=1)
    file.write("\n")


def _write_table(columns: Sequence[str], rows: Rows, file: TextIO) -> None:
    """Pad the columns and cut nothing: a shortened path or number could not be copied or cited."""
    from rich.cells import cell_len

    lines = [list(columns), *([_plain(value) for value in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        cells = (cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        file.write("  ".join(cells).rstrip() + "\n")


def _plain(value: object) -> str:
    text = "" if value is None else str(value)
    return text if text.isprintable() else "".join(char if char.isprintable() else " " for char in text)
