"""Rows in padded columns, for people. Nothing is cut: a shortened path could not be copied or cited."""

import shutil
import textwrap
from collections.abc import Callable, Iterable, Sequence
from tempfile import SpooledTemporaryFile
from typing import TextIO

MOST_IN_MEMORY = 20_000_000  # bytes of a table
GAP = "  "
NARROW = 24  # characters; a column of this width or less stays in its row
NAMES = ("book", "printer", "earlier", "later")  # these say what a row is about, and stay in it
SENTENCES = ("reason", "note", "detail", "cause")  # these may be wrapped, as a path may not


def write_table(columns: Sequence[str], rows: Iterable[Sequence[object]], file: TextIO) -> None:
    """The widths are known only after the last row. Until then, a long table waits on the disk."""
    filled = [0] * len(columns)
    with SpooledTemporaryFile(MOST_IN_MEMORY, "w+", encoding="utf-8", newline="\n") as waiting:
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
