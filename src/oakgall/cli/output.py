"""Write rows as a table for people, or as CSV or JSON for programs."""

import io
import json
import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import TextIO

from oakgall.cli.options import Format
from oakgall.errors import UsageError
from oakgall.records.books import COLLECTION_FILE
from oakgall.records.checks import BACKUP_FILE
from oakgall.reports.tables import Table, save_csv, write_csv

Rows = Iterable[Sequence[object]]
MOST_IN_MEMORY = 20_000_000  # bytes of a table


def show(
    columns: Sequence[str], rows: Rows, format: Format | None = None, output: Path | None = None
) -> None:
    """Write the rows to a file or to standard output. None is an empty cell."""
    if output and output.is_file():
        _check_replaceable(output)
    if output and output.suffix.lower() == ".xlsx" and format is None:
        from oakgall.reports.workbook import write_workbook

        write_workbook({"oakgall": Table(columns, rows)}, output)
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


def _check_replaceable(path: Path) -> None:
    from oakgall.sources.images.formats import holds_picture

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


def _write_table(columns: Sequence[str], rows: Rows, file: TextIO) -> None:
    """Pad the columns and cut nothing: a shortened path or number could not be copied or cited.

    The widths are known only after the last row. Until then, a long table waits on the disk.
    """
    widths = [0] * len(columns)
    with SpooledTemporaryFile(MOST_IN_MEMORY, "w+", encoding="utf-8", newline="\n") as waiting:
        for row in chain([columns], rows):
            cells = _plain(row)
            waiting.write(line := "\t".join(cells) + "\n")
            widths = list(map(max, widths, map(_measure(line), cells)))
        waiting.seek(0)
        for number, line in enumerate(waiting):
            cells, width_of = line[:-1].split("\t"), _measure(line)
            padded = [
                cell + " " * (width - width_of(cell)) for cell, width in zip(cells, widths, strict=True)
            ]
            file.write("  ".join(padded).rstrip() + "\n")
            if not number:
                file.write("  ".join("-" * width for width in widths) + "\n")


def _measure(line: str) -> Callable[[str], int]:
    """Return what gives the width on a terminal of this line's cells."""
    if line.isascii():
        return len
    from rich.cells import cell_len

    return cell_len


def _plain(row: Sequence[object]) -> list[str]:
    cells = ["" if value is None else str(value) for value in row]
    if "".join(cells).isprintable():
        return cells
    return ["".join(char if char.isprintable() else " " for char in cell) for cell in cells]
