import pytest

from oakgall import Box, Impression, InputError, Kind, Page
from oakgall.ornaments.evaluate import read_labels


@pytest.fixture
def read(tmp_path):
    files = ["a/1.png", "b/1.png", "b/e\u0301.png", "b/page.png", "b/page.png", "old/a/1.png"]
    impressions = [
        Impression(number, Page("b", "p", str(tmp_path / file), 0, 9, 9), Box(0, 0, 9, 9), Kind.INITIAL, 1)
        for number, file in enumerate(files, start=1)
    ]

    def read_text(text):
        (tmp_path / "labels.csv").write_text(text, "utf-8")
        return read_labels(tmp_path / "labels.csv", impressions)

    return read_text


def test_impressions_are_named_by_number_path_or_the_end_of_a_path(read):
    table = "ID;File;Label\n;a/1.png;x\n;b\\1.png;x\n;\u00e9.png;y\n4;page.png;y\n5;page.png;\n"
    assert read(table) == {1: "x", 2: "x", 3: "y", 4: "y"}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (",1.png,x", "fits 3 impressions"),
        (",b/page.png,x", "fits 2 impressions"),
        (",c/1.png,x", "no impression from"),
        ("9,,x", "no impression 9"),
        ("1.5,,x", "no impression 1.5"),
        (",,x", "no impression is named"),
        (",a/1.png,y", "already labelled 'x'"),
    ],
)
def test_a_doubtful_row_is_refused_with_its_line(read, row, message):
    with pytest.raises(InputError, match=f"line 3: .*{message}"):
        read(f"impression,file,block\n1,,x\n{row}\n")
