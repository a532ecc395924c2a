"""The one reader of users' tables: CSV as any Excel saves it, and workbooks."""

import csv
import datetime
import io
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from types import MappingProxyType

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from oakgall.errors import InputError
from oakgall.sources.encodings import decode_text

# -- A CSV file or a workbook as lines of cells, before any of them is known as the heading.

MAX_TABLE_BYTES = 200_000_000  # a catalogue of a million books is about half of this
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .ods; .xls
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
        sheets = [_csv_lines(path, decode_text(path, data), is_heading)]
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
            separator: _line(0, next(csv.reader([text], delimiter=separator, skipinitialspace=True)))
            for separator in separators
        }
        if fitting := [candidate for candidate, line in parted.items() if is_heading(line)]:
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


_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_GROUPED = re.compile(
    r"[+-]?[1-9]\d{0,2}(?P<group>[ '\u2019.,])\d{3}((?P=group)\d{3})*((?!(?P=group))[.,]\d+)?"
)
# As spreadsheets label the row that sums the others.
_TOTAL = re.compile("(grand_)?totals?|sum|totale|totaal|somme|summe|gesamt|ergebnis")
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True, slots=True)
class Row:
    """A row of a table. Columns are asked for in lower case, with `_` between words."""

    path: Path
    line: int  # from 1, as an editor or a spreadsheet shows it
    cells: Mapping[str, str | float] = field(hash=False)  # only a workbook has floats
    headings: Mapping[str, str] = field(hash=False)  # as the user wrote them

    def text(self, column: str) -> str:
        """Return the cell's text, which is empty if the cell is, or if there is no such column."""
        cell = self.cells.get(column, "")
        return cell if isinstance(cell, str) else f"{cell:.15g}"

    def required_text(self, column: str) -> str:
        if not self.text(column):
            raise self.error(f"{column} is empty. Fill it in, or remove the row.")
        return self.text(column)

    def number(self, column: str) -> float:
        """Return a number written with a decimal point or comma. `1,234` could be either, and is refused."""
        cell = self.cells.get(column, "")
        if not isinstance(cell, str):
            return cell
        text = unicodedata.normalize("NFKC", self.required_text(column)).replace("\u2212", "-")
        if _AMBIGUOUS.fullmatch(text):
            whole, decimal = re.sub("[.,]", "", text), f"{text}0"
            raise self.error(f"{column} is '{cell}', which can be read two ways. Write {whole} or {decimal}.")
        if grouped := _GROUPED.fullmatch(text):
            text = text.replace(grouped["group"], "")
        if not _NUMBER.fullmatch(text) or not math.isfinite(value := float(text.replace(",", "."))):
            raise self.error(f"{column} is '{cell}', which is not a number. Write digits only, with no unit.")
        return value

    def optional_number(self, column: str) -> float | None:
        return self.number(column) if self.text(column) else None

    def others(self, known: Sequence[str]) -> dict[str, str]:
        """Return the filled cells of every other column, under the user's own headings."""
        columns = [column for column in self.cells if column not in known and self.text(column)]
        return {self.headings[column]: self.text(column) for column in columns}

    def error(self, problem: str) -> InputError:
        """Return an error that names this row's file and line."""
        return InputError(f"{self.path}, line {self.line}: {problem}")


def read_table(
    path: Path, required: Sequence[str], aliases: Mapping[str, str] = MappingProxyType({})
) -> list[Row]:
    """Return the rows below the first line that names all the `required` columns.

    `aliases` maps another heading to the column that it stands for, where that column is absent.
    """

    def is_heading(line: Line) -> bool:
        return set(required) <= set(_columns(line, aliases))

    grids = read_grids(path, is_heading)
    for grid in grids:
        for index, line in enumerate(grid):
            if is_heading(line):
                return _rows(path, line, _columns(line, aliases), grid[index + 1 :])
    lines = [line for grid in grids for line in grid]
    if not lines:
        raise InputError(f"{path} is empty. It needs a heading row with {', '.join(required)}.")
    nearest = max(lines[:20], key=lambda line: len(set(required) & set(_columns(line, aliases))))
    missing = [column for column in required if column not in _columns(nearest, aliases)]
    raise InputError(
        f"{path} has no column named {' or '.join(missing)}. Line {nearest.number} has: "
        f"{', '.join(map(str, nearest.cells))[:200]}. Add or rename a heading."
    )


def _key(heading: str | float) -> str:
    return "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", str(heading)).casefold()))


def _columns(line: Line, aliases: Mapping[str, str]) -> list[str]:
    keys = [_key(cell) for cell in line.cells]
    meant = {_key(alias): column for alias, column in aliases.items() if column not in keys}
    return [meant.get(key, key) for key in keys]


def _rows(path: Path, header: Line, columns: list[str], lines: list[Line]) -> list[Row]:
    for column in filter(None, columns):
        if columns.count(column) > 1:
            raise InputError(f"{path}, line {header.number}: two columns give {column}. Rename one.")
    keys = [column or f"column {place}" for place, column in enumerate(columns, 1)]
    headings = {key: str(cell) or key for key, cell in zip(keys, header.cells, strict=True)}
    rows = []
    for line in lines:
        row = Row(path, line.number, dict(zip(keys, line.cells, strict=False)), headings)
        if surplus := [cell for cell in line.cells[len(keys) :] if cell != ""]:
            raise row.error(f"'{surplus[0]}' is under no heading. Put quotes round text with a separator.")
        if line.cells != header.cells:  # tables pasted together repeat their headings
            rows.append(row)
    return rows[:-1] if len(rows) > 1 and _is_total(rows[-1], rows[:-1]) else rows


def _is_total(last: Row, above: list[Row]) -> bool:
    """A book or a region may be called `total`, so the word is not enough: the figures have to add up."""
    word, *figures = [column for column in last.cells if last.text(column)]
    if not _TOTAL.fullmatch(_key(last.text(word))) or not figures:
        return False
    return all(_sums_up(last, above, column) for column in figures)


def _sums_up(last: Row, above: list[Row], column: str) -> bool:
    """Tell whether a cell is the count or the sum of those above it."""
    filled = [row for row in above if row.text(column)]
    with suppress(InputError):
        given = last.number(column)
        return given == len(filled) or (
            len(filled) > 1 and math.isclose(given, sum(row.number(column) for row in filled))
        )
    return False
