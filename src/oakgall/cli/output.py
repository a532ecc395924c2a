"""Write rows as a table for people, or as CSV or JSON for programs."""

import io
import json
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import TextIO

from oakgall.cli.options import Format
from oakgall.errors import UsageError
from oakgall.paths import BACKUP_FILE, COLLECTION_FILE
from oakgall.reports.tables import Table, save_csv, write_csv

Rows = Iterable[Sequence[object]]
NO_TABLES = (".html", ".pdf", ".png", ".svg", ".jpg", ".tif", ".xls", ".ods", ".docx")

MAX_IN_MEMORY = 20_000_000  # bytes of a table
GAP = "  "
NARROW = 24  # characters; a column of this width or less stays in its row
NAMES = ("book", "printer", "earlier", "later")  # these say what a row is about, and stay in it
SENTENCES = ("reason", "note", "detail", "cause")  # these may be wrapped, as a path may not


def show(
    columns: Sequence[str], rows: Rows, format: Format | None = None, output: Path | None = None
) -> None:
    """Write the rows to a file or to standard output. None is an empty cell."""
    if output and output.is_file():
        _check_replaceable(output)
    if output and format is None and output.suffix.lower() in NO_TABLES:
        raise UsageError(f"{output} does not name a kind of table. End it with .csv, .json, .xlsx or .txt.")
    if output and output.suffix.lower() == ".xlsx" and format is None:
        from oakgall.reports.tables import write_workbook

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


def write_table(columns: Sequence[str], rows: Iterable[Sequence[object]], file: TextIO) -> None:
    """The widths are known only after the last row. Until then, a long table waits on the disk."""
    filled = [0] * len(columns)
    with SpooledTemporaryFile(MAX_IN_MEMORY, "w+", encoding="utf-8", newline="\n") as waiting:
        for row in rows:
            cells = _plain(row)
            waiting.write(line := "\t".join(cells) + "\n")
            filled = list(map(max, filled, map(_measure(line), cells)))
        headings = _plain(columns)
        widths = {at: max(filled[at], _measure(name)(name)) for at, name in enumerate(headings)}
        room = shutil.get_terminal_size().columns
        staying = {at for at, name in enumerate(headings) if name in NAMES}
        below = _make_fit(widths, filled, staying, room) if file.isatty() and any(filled) else []
        file.write(_padded(headings, widths) + GAP.join("-" * width for width in widths.values()) + "\n")
        waiting.seek(0)
        for line in waiting:
            cells = line[:-1].split("\t")
            file.write(_padded(cells, widths))
            file.writelines(_beneath(headings[at], cells[at], room) for at in below if cells[at])


def _make_fit(widths: dict[int, int], filled: Sequence[int], staying: set[int], room: int) -> list[int]:
    """Take out the empty columns and then the widest, while the rest is too wide. Return those taken."""
    taken = []
    for at in sorted(widths.keys() - staying, key=lambda at: (filled[at] > 0, -widths[at])):
        is_too_wide = sum(widths.values()) + len(GAP) * (len(widths) - 1) > room
        if is_too_wide and len(widths) > 1 and not 0 < filled[at] <= NARROW:
            del widths[at]
            taken.append(at)
    return sorted(taken)


def _padded(cells: Sequence[str], widths: dict[int, int]) -> str:
    width_of = _measure("".join(cells))
    padded = [cells[at] + " " * (width - width_of(cells[at])) for at, width in widths.items()]
    return GAP.join(padded).rstrip() + "\n"


def _beneath(heading: str, cell: str, room: int) -> str:
    line = f"    {heading}: {cell}"
    return (textwrap.fill(line, room, subsequent_indent=" " * 6) if heading in SENTENCES else line) + "\n"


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
