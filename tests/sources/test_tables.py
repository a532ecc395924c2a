import csv
import datetime
import io

import pytest
import xlsxwriter

from oakgall.errors import InputError
from oakgall.sources.books import Book, read_books_table
from oakgall.sources.tables import read_table

ROWS = [
    ["book", "title", "printer", "date", "Notes"],
    ["007", 'Les "Œuvres", revues; augmentées', "[Étienne Dolet]", "[ca. 1540]", "reliure très usée"],
    ["b", "Première partie\nde l'épître", "François Juste", "1532", ""],
]
BOOKS = [
    Book(name, title, printer, date=date, other={"Notes": note} if note else {})
    for name, title, printer, date, note in ROWS[1:]
]


@pytest.fixture
def table(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "table.csv").write_bytes(text.encode(encoding))
        return tmp_path / "table.csv"

    return save


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252", "mac_roman"])
@pytest.mark.parametrize("above", [[], [["Books seen in Lyon, 2024"], []]])
def test_a_table_reads_the_same_however_excel_saved_it(table, separator, encoding, above):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([*above, *ROWS, [""] * 5])
    assert read_books_table(table(text.getvalue(), encoding)) == BOOKS


def test_headings_may_differ_in_case_spacing_and_name(table):
    path = table("sep=;\n Capture ;Wavelength (nm);W;;\nf1;940;3;;\n")
    (row,) = read_table(path, ["capture", "wavelength_nm", "width"], {"w": "width"})
    assert (row.line, row.text("capture"), row.number("wavelength_nm"), row.number("width")) == (
        3,
        "f1",
        940,
        3,
    )
    assert (row.text("absent"), row.optional_number("absent")) == ("", None)


def test_an_alias_gives_way_to_the_column_itself(table):
    assert read_books_table(table("book,year,date\na,1540,[1540?]\n")) == [
        Book("a", date="[1540?]", other={"year": "1540"})
    ]


def test_a_workbook_keeps_years_dates_and_merged_cells(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "books.xlsx") as workbook:
        workbook.add_worksheet().write(0, 0, "Read me")
        sheet = workbook.add_worksheet()
        for line, row in enumerate([["Book", "Date", "Printer", "Scale"], [12, 1532, "", 1.234], ["b"]], 2):
            sheet.write_row(line, 1, row)
        sheet.write_datetime(4, 2, datetime.date(1923, 4, 1), workbook.add_format({"num_format": "d/m/yyyy"}))
        sheet.merge_range(3, 3, 4, 3, "Dolet")
    books = read_books_table(tmp_path / "books.xlsx")
    assert [(book.name, book.date, book.printer) for book in books] == [
        ("12", "1532", "Dolet"),
        ("b", "1923-04-01", "Dolet"),
    ]
    row = read_table(tmp_path / "books.xlsx", ["scale"])[0]
    assert (row.line, row.number("scale")) == (4, 1.234)


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("12,5", 12.5),
        ("0,125", 0.125),
        ("1234.567", 1234.567),
        ("1\u202f234", 1234),
        ("1'234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1,234,567", 1234567),
        ("\u22123", -3),
        ("9,4E+02", 940),
    ],
)
def test_numbers_are_read_in_any_locale(table, text, number):
    assert read_table(table(f'name;x\na;"{text}"\n'), ["x"])[0].number("x") == number


@pytest.mark.parametrize("text", ["1,234", "1.234", "nan", "1e999", "12 cm", "1,2,3", "1_0"])
def test_a_doubtful_number_is_refused_by_line_and_value(table, text):
    (row,) = read_table(table(f'name;x\n\na;"{text}"\n'), ["x"])
    with pytest.raises(InputError, match=f"table.csv, line 3: x is '{text}'"):
        row.number("x")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("title,printer\na,b\n", "no column named book. Line 1 has: title, printer"),
        ("book,date,Date\na,1,2\n", "line 1: two columns give date"),
        ("book,printer\na,b\nc,Dolet, Étienne\nd,e\n", "line 3: 'Étienne' is under no heading"),
        ('book,title\na,"Open\nb,Shut\n', "line 2: .* quotation marks"),
        ("book,date\n,1540\n", "line 2: book is empty"),
        ("book,date\na,1540\na,1541\n", "line 3: 'a' is also on line 2"),
        ("book,date\na,15\0\0", "null bytes"),
        ("PK\3\4 cut short", "cannot be read as a workbook"),
    ],
)
def test_a_faulty_catalogue_is_refused_with_its_cause(table, text, cause):
    with pytest.raises(InputError, match=cause):
        read_books_table(table(text))


def test_tables_pasted_together_read_as_one(table):
    assert read_books_table(table("book\na\nbook\na\nb\n")) == [Book("a"), Book("b")]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Jean Crespin à Genève", "cp1252"),
        ("Niccolò Zoppino", "cp1252"),
        ("Sébastien Gryphe", "mac-roman"),
        ("Łazarz Andrysowicz", "cp1250"),
        ("Иван Фёдоров", "cp1251"),
    ],
)
def test_a_short_table_in_an_old_code_page_has_its_letters(table, name, encoding):
    assert read_books_table(table(f"book;printer\r\nb;{name}\r\n", encoding))[0].printer == name


def test_letters_that_may_be_read_two_ways_are_refused(table):
    with pytest.raises(InputError, match=r"old code page.*“Gdańsk” may be “Gdañsk”"):
        read_books_table(table("book;printer\r\nb;Gdańsk\r\n", "cp1250"))
