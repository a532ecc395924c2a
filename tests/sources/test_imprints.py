import pytest

from oakgall.sources.books import read_books_table
from oakgall.sources.imprints import Name, Years, read_name, read_years


@pytest.mark.parametrize(
    ("date", "expected"),
    [
        ("1532", (1532, 1532, False)),
        ("[1532?]", (1532, 1532, True)),
        ("[ca. 1560]", (1555, 1565, True)),
        ("c1560", (1555, 1565, True)),
        ("1530-1535", (1530, 1535, False)),
        ("1530\u201335", (1530, 1535, False)),
        ("[1538/1544]", (1538, 1544, True)),
        ("1538/9", (1538, 1539, False)),
        ("[between 1530 and 1535]", (1530, 1535, True)),
        ("1532 [i.e. 1533]", (1533, 1533, True)),
        ("12 March 1532", (1532, 1532, False)),
        ("12.03.1532", (1532, 1532, False)),
        ("1502-05-12", (1502, 1502, False)),
        ("1502-05", (1502, 1505, False)),
        ("1532-05", (1532, 1532, False)),
        ("M.D.XXXIV.", (1534, 1534, False)),
        ("Anno MCCCCLXXXiij", (1483, 1483, False)),
        ("[153-?]", (1530, 1539, True)),
        ("1530s", (1530, 1539, True)),
        ("[15--]", (1500, 1599, True)),
        ("16th century", (1501, 1600, True)),
        ("2nd half of the 16th century", (1501, 1600, True)),
        ("15th-16th century", (1401, 1600, True)),
        ("15./16. Jh.", (1401, 1600, True)),
        ("late 15th or early 16th c.", (1401, 1600, True)),
        ("1530s-1540s", (1530, 1549, True)),
        ("1500s", (1500, 1599, True)),
        ("M.D.XXC.", (1580, 1580, False)),
        ("M.D.XIIX.", (1518, 1518, False)),
        ("M.D.LXXXXIIX", (1598, 1598, False)),
        ("M. CCCC. XC. IX.", (1499, 1499, False)),
        ("CIↃ. IↃ. XCV.", (1595, 1595, False)),
        ("MDXXXII. Id. Maii", (1532, 1532, False)),
        ("M.D.XL. die X. Maii", (1540, 1540, False)),
        ("VI. Kal. Dec. MDXX", (1520, 1520, False)),
        ("1141 [1729]", (1729, 1729, True)),
        ("545 [1785 or 1786]", (1785, 1786, True)),
        ("1530-[1575]", (1530, 1575, True)),
        ("Anno 1532, 500 copies", (1532, 1532, False)),
        ("1532, 624 pp.", (1532, 1532, False)),
        ("[1532 or 33]", (1532, 1533, True)),
        ("XVIe siècle", (1501, 1600, True)),
        ("15320312", (1532, 1532, False)),
        ("1699/00", (1699, 1700, False)),
        ("before 1540", (None, 1540, True)),
        ("[not before 1540]", (1540, None, True)),
        ("[not after 1540]", (None, 1540, True)),
    ],
)
def test_dates_as_cataloguers_write_them(date, expected):
    assert read_years(date) == Years(*expected)


@pytest.mark.parametrize("date", ["", "n.d.", "[s.a.]", "45123", "mid reign", "32", "M.D.XXX. V. Id. Maii"])
def test_what_is_no_date_gives_no_years(date):
    assert read_years(date) is None


def test_the_gap_is_the_least_that_the_dates_allow():
    assert Years(1538, 1544).gap_to(Years(1555, 1565)) == Years(1555, 1565).gap_to(Years(1538, 1544)) == 11
    assert Years(1538, 1544).gap_to(Years(1540, None)) == 0


@pytest.mark.parametrize(
    ("printer", "expected"),
    [
        ("Jean  Michel", Name("Jean Michel")),
        ("[Jean Michel]", Name("Jean Michel", inferred=True)),
        ("Jean Michel?", Name("Jean Michel", inferred=True)),
        ("J[ean] Michel", Name("Jean Michel")),
        ("[s.n.]", Name("")),
        ("Jean Michel.", Name("Jean Michel")),
        ("J. M.", Name("J. M.")),
        ("George l\u2019Oiselet", Name("George l'Oiselet")),
    ],
)
def test_a_name_in_brackets_stays_marked(printer, expected):
    assert read_name(printer) == expected


def test_every_date_of_a_real_catalogue_is_read(real_data):
    dates = [book.date for book in read_books_table(real_data / "ornaments" / "books.csv") if book.date]
    assert len(dates) > 20
    assert all(1480 < read_years(date).earliest < 1800 for date in dates)
