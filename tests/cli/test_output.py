import json

import pytest
from python_calamine import CalamineWorkbook

from oakgall import UsageError
from oakgall.cli.options import Format
from oakgall.cli.output import show

ROWS = [("木版", None), ("a\tb\nc", 12345), ("", 1)]


def test_a_table_that_waited_on_the_disk_is_aligned(capsys, monkeypatch):
    monkeypatch.setattr("oakgall.cli.output.MAX_IN_MEMORY", 1)
    show(("name", "n"), iter(ROWS))
    assert capsys.readouterr().out.splitlines() == [
        "name   n",
        "-----  -----",
        "木版",
        "a b c  12345",
        "       1",
    ]


def test_json_is_whole_with_any_number_of_rows(capsys):
    for count in range(3):
        show(("name", "n"), iter(ROWS[:count]), Format.JSON)
        assert json.loads(capsys.readouterr().out) == [{"name": name, "n": n} for name, n in ROWS[:count]]


def test_rows_that_come_once_run_on_over_several_sheets(tmp_path, monkeypatch):
    monkeypatch.setattr("oakgall.reports.tables.MAX_SHEET_ROWS", 2)
    show(("n",), ((n,) for n in range(4)), output=tmp_path / "rows.xlsx")
    book = CalamineWorkbook.from_path(tmp_path / "rows.xlsx")
    sheets = [book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names]
    assert sheets == [[["n"], [0], [1]], [["n"], [2], [3]]]


@pytest.mark.parametrize("name", ["oakgall.sqlite", "decisions.jsonl"])
def test_rows_never_replace_a_database_or_its_backup(tmp_path, name):
    (tmp_path / name).write_text("years of work")
    with pytest.raises(UsageError, match="part of a collection"):
        show(("name", "n"), ROWS, output=tmp_path / name)
    assert (tmp_path / name).read_text() == "years of work"


def test_a_wide_table_fits_a_terminal_and_loses_nothing(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    path = "/scans/of a book/with a long name/f1.jpg"
    show(("id", "file", "name", "reason"), [(1, path, None, "The fine cuts coincide, all of them.")])
    assert capsys.readouterr().out.splitlines() == [
        "id",
        "--",
        "1",
        f"    file: {path}",
        "    reason: The fine cuts",
        "      coincide, all of them.",
    ]


@pytest.mark.parametrize("name", ["leaf.hdr", "leaf.img", "report.html"])
def test_rows_replace_neither_a_cube_nor_a_report(tmp_path, name):
    for target in ("leaf.hdr", name):
        (tmp_path / target).write_text("kept")
    with pytest.raises(UsageError, match=name):
        show(("name", "n"), ROWS, output=tmp_path / name)
    assert (tmp_path / name).read_text() == "kept"
