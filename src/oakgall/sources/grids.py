"""A CSV file or a workbook as lines of cells, before any of them is known as the heading."""

import csv
import datetime
import io
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from oakgall.errors import InputError

MAX_TABLE_BYTES = 200_000_000  # a catalogue of a million books is about half of this
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .ods; .xls
_SAMPLE = 20_000  # characters, from which the separator is found


@dataclass(frozen=True, slots=True)
class Line:
    number: int  # from 1
    cells: tuple[str | float, ...]


def read_grids(path: Path) -> list[list[Line]]:
    """Return the lines that hold anything, for each sheet."""
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_TABLE_BYTES // 10**6} MB for a table.")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}.") from error
    sheets = _sheets(path, data) if data.startswith(_WORKBOOK_SIGNATURES) else [_csv_lines(path, data)]
    return [[line for line in lines if any(cell != "" for cell in line.cells)] for lines in sheets]


def _sheets(path: Path, data: bytes) -> list[list[Line]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [
            sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible
        ]
        sheets = [workbook.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in names]
    except CalamineError as error:
        raise InputError(f"{path} cannot be read as a workbook: {error}. Save it again as .xlsx.") from error
    return [[_line(number, cells) for number, cells in enumerate(sheet, 1)] for sheet in sheets]


def _csv_lines(path: Path, data: bytes) -> list[Line]:
    import chardet
    import clevercsv

    encoding = chardet.detect(data, max_bytes=len(data))["encoding"] if data else "ascii"
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not a table in a known encoding. Save it as CSV UTF-8.") from error
    if hint := re.match(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', text):  # Excel's own way to name the separator
        separator, text = hint[1], text[hint.end() :]
    else:
        dialect = clevercsv.Detector().detect(text[:_SAMPLE], delimiters=[",", ";", "\t", "|"])
        separator = (dialect and dialect.delimiter) or ","
    reader = csv.reader(
        io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True
    )
    lines, number = [], 1
    try:
        for cells in reader:
            lines.append(_line(number, cells))
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {number}: {error}. Check its quotation marks.") from error
    return lines


def _line(number: int, cells: Iterable[object]) -> Line:
    return Line(number, tuple(map(_cell, cells)))


def _cell(value: object) -> str | float:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value)
    if isinstance(value, datetime.datetime):
        value = value.isoformat(" ").removesuffix(" 00:00:00")
    return unicodedata.normalize("NFC", str(value)).strip()
