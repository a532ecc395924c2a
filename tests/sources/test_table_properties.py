import csv
import io
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oakgall.errors import InputError
from oakgall.sources.tables import read_table

seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)
COLUMNS = ["book", "title", "date"]
cells = st.text("ab Z09é葉,;|\t\n\"'`-.[]=\\", max_size=12).map(str.strip)
tables = st.lists(st.tuples(cells.filter(bool), cells, cells), min_size=1, max_size=5)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.csv"

    def save_and_read(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, ["book"])

    return save_and_read


@seeded
@given(
    tables,
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_a_spreadsheet_wrote_is_read_back(read, rows, separator, encoding, quoting):
    csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting).writerows([COLUMNS, *rows])
    assert [tuple(map(row.text, COLUMNS)) for row in read(text.getvalue().encode(encoding))] == rows


@seeded
@given(st.sampled_from([b"", b"book,date\n", b"sep=", b"\xff\xfe", b"PK\3\4"]), st.binary(max_size=40))
def test_any_bytes_give_rows_or_a_message(read, start, rest):
    with suppress(InputError):
        assert all(row.line > 1 for row in read(start + rest))


@seeded
@given(st.integers(-(10**9), 10**9), st.sampled_from([",.", ".,", " ,", "'.", "\u202f,"]))
def test_a_number_is_read_rightly_in_any_locale(read, hundredths, marks):
    written = f"{hundredths / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert read(f'book;x\na;"{written}"\n')[0].number("x") == hundredths / 100


@pytest.mark.parametrize(
    "text",
    [
        "```csv\r\nbook,date\r\na,1540\r\nb,1541\r\n```\r\n",
        "| book | date |\n|:-----|---:|\n| a | 1540 |\n| b | 1541 |\n",
        "book,date\na,1540\nb,1541\nTotal,3081\n",
        "book,date\na,1540\nb,1541\n\nSumme:,2\n",
    ],
)
def test_fences_rules_and_totals_are_no_rows(read, text):
    assert [(row.text("book"), row.text("date")) for row in read(text)] == [("a", "1540"), ("b", "1541")]


@pytest.mark.parametrize("text", ["a,1540\nb,1541\nTotal,1542", "a,1540\nTotal,1540", "a,1540\nTotal,"])
def test_a_book_may_be_called_total(read, text):
    assert read(f"book,date\n{text}\n")[-1].text("book") == "Total"
