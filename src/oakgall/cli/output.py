"""Write rows as a table for people, or as CSV or JSON for programs."""

import io
import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from oakgall.cli.columns import write_table
from oakgall.cli.options import Format
from oakgall.errors import UsageError
from oakgall.records.books import COLLECTION_FILE
from oakgall.records.checks import BACKUP_FILE
from oakgall.reports.tables import Table, save_csv, write_csv

Rows = Iterable[Sequence[object]]
NO_TABLES = (".html", ".pdf", ".png", ".svg", ".jpg", ".tif", ".xls", ".ods", ".docx")


def show(
    columns: Sequence[str], rows: Rows, format: Format | None = None, output: Path | None = None
) -> None:
    """Write the rows to a file or to standard output. None is an empty cell."""
    if output and output.is_file():
        _check_replaceable(output)
    if output and format is None and output.suffix.lower() in NO_TABLES:
        raise UsageError(f"{output} does not name a kind of table. End it with .csv, .json, .xlsx or .txt.")
    if output and output.suffix.lower() == ".xlsx" and format is None:
        from oakgall.reports.workbook import write_workbook

        write_workbook({"oakgall": Table(columns, rows)}, output)
        return
    if format is None:
        endings = {".csv": Format.CSV, ".json": Format.JSON}
        format = endings.get(output.suffix.lower() if output else "", Format.TABLE)
    write = {Format.TABLE: write_table, Format.CSV: write_csv, Format.JSON: _write_json}[format]
    if output and format is Format.CSV:
        save_csv(columns, rows, output)
    elif output:
        with output.open("w", encoding="utf-8") as file:
            write(columns, rows, file)
    else:
        if format is not Format.TABLE and isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        write(columns, rows, sys.stdout)


def _check_replaceable(path: Path) -> None:
    from oakgall.sources.envi import header_of
    from oakgall.sources.images.formats import holds_picture

    if header_of(path):
        raise UsageError(f"{path} is part of a cube, and is never written over. Give the rows another name.")
    if holds_picture(path):
        raise UsageError(f"{path} is an image, and is never written over. Give the rows another name.")
    if path.name.lower() in (COLLECTION_FILE, BACKUP_FILE.name):
        raise UsageError(f"{path} is a part of a collection. Give the rows another name.")


def _write_json(columns: Sequence[str], rows: Rows, file: TextIO) -> None:
    """Write an array with an object to a line."""
    encode, before = json.JSONEncoder(ensure_ascii=False).encode, "\n"
    file.write("[")
    for row in rows:
        file.write(before + encode(dict(zip(columns, row, strict=True))))
        before = ",\n"
    file.write("\n]\n")
