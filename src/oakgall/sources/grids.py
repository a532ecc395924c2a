"""A CSV file or a workbook as lines of cells, before any of them is known as the heading."""

import csv
import datetime
import io
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from oakgall.errors import InputError

MAX_TABLE_BYTES = 200_000_000  # a catalogue of a million books is about half of this
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .ods; .xls
# What spreadsheets write. Among all that chardet knows, a short table is misread more often.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman", "cp437", "cp850"),
    *(f"cp{page}" for page in (*range(1250, 1259), 874, 932, 949)),
    *("gb18030", "big5"),
)
# A table that was copied from a chat or a README: the fences round it, and the rule under its headings.
_MARKDOWN = re.compile(r"^```\w* *(?=\r?$)|^\|[-:| ]*\| *(?=\r?$)", re.MULTILINE)
_SAMPLE = 20_000  # characters, from which the separator is found


@dataclass(frozen=True, slots=True)
class Line:
    number: int  # from 1
    cells: tuple[str | float, ...]


def read_grids(path: Path, is_heading: Callable[[Line], bool]) -> list[list[Line]]:
    """Return the lines that hold anything, for each sheet."""
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise InputError(
                f"{path} is over the limit of {MAX_TABLE_BYTES // 10**6} MB for a table. Split it."
            )
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}.") from error
    if data.startswith(_WORKBOOK_SIGNATURES):
        sheets = _sheets(path, data)
    else:
        sheets = [_csv_lines(path, _text(path, data), is_heading)]
    return [[line for line in lines if any(cell != "" for cell in line.cells)] for lines in sheets]


def _sheets(path: Path, data: bytes) -> list[list[Line]]:
    tells_merges = b"opendocument" not in data[:100]  # calamine cannot list them in an .ods
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [
            sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible
        ]
        sheets = [workbook.get_sheet_by_name(name, load_merged_cells=tells_merges) for name in names]
    except CalamineError as error:
        raise InputError(f"{path} cannot be read as a workbook: {error}. Save it again as .xlsx.") from error
    return [_sheet_lines(sheet) for sheet in sheets]


def _sheet_lines(sheet: CalamineSheet) -> list[Line]:
    rows = sheet.to_python(skip_empty_area=False)
    # A cell that is merged down a column, such as one printer for several books, holds for each row.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row) and any(cell != "" for cell in row):
                row[left] = rows[top][left]
    return [_line(number, cells) for number, cells in enumerate(rows, 1)]


def _text(path: Path, data: bytes) -> str:
    import chardet

    encoding = chardet.detect(data, max_bytes=MAX_TABLE_BYTES, include_encodings=_ENCODINGS)["encoding"]
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not a table in a known encoding. Save it as CSV UTF-8.") from error
    if "\0" in text:
        raise InputError(f"{path} holds null bytes, so is damaged or is no table. Save it as CSV UTF-8.")
    return text


def _csv_lines(path: Path, text: str, is_heading: Callable[[Line], bool]) -> list[Line]:
    if _MARKDOWN.match(text.lstrip()) or text.lstrip().startswith("|"):
        text = _MARKDOWN.sub("", text)
    if hint := re.match(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', text):  # Excel's own way to name the separator
        separator, text = hint[1], text[hint.end() :]
    else:
        separator = _separator(text[:_SAMPLE], is_heading)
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


def _separator(sample: str, is_heading: Callable[[Line], bool]) -> str:
    """The one that parts the headings is certain. A guess from the cells can be misled by their text."""
    separators = [",", ";", "\t", "|"]
    for text in sample.splitlines():
        parted = {
            one: _line(0, next(csv.reader([text], delimiter=one, skipinitialspace=True)))
            for one in separators
        }
        if fitting := [one for one, line in parted.items() if is_heading(line)]:
            if len(fitting) == 1:
                return fitting[0]
            break
    import clevercsv

    dialect = clevercsv.Detector().detect(sample, delimiters=separators)
    return (dialect and dialect.delimiter) or ","


def _line(number: int, cells: Iterable[object]) -> Line:
    return Line(number, tuple(map(_cell, cells)))


def _cell(value: object) -> str | float:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value)
    if isinstance(value, datetime.datetime):
        value = value.isoformat(" ").removesuffix(" 00:00:00")
    return unicodedata.normalize("NFC", str(value)).replace("\N{NO-BREAK SPACE}", " ").strip()
