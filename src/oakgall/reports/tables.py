"""Rows as CSV that a spreadsheet opens without running any of it."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, TextIO

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Iterable[Sequence[object]]  # those of a long table can be read only once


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
    return [f"'{one}" if isinstance(one, str) and one.startswith(_FORMULA_STARTS) else one for one in row]
